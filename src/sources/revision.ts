import type { LogEntry, Revision } from '../traversal/wiki-history.js';

/** A time and a revision id, which orders the edits within one second. Keys sort as strings. */
export type RevisionKey = string;

/** From one key up to, but excluding, another. */
export type KeyRange = [from: RevisionKey, to: RevisionKey];

export const PRESENT_KEY: RevisionKey = '9';
export const MAX_KEY: RevisionKey = '~';

export const toRevisionKey = ({ time, id }: Pick<Revision, 'time' | 'id'>): RevisionKey =>
  `${time} ${String(id).padStart(12, '0')}`;

/** A key after those of all edits made at `time`. */
export const toKeyAfter = (time: string): RevisionKey => `${time} ~`;

export const getKeyTime = (key: RevisionKey): string => key.slice(0, key.indexOf(' '));

export const getKeyRevision = (key: RevisionKey): number | null => Number(key.split(' ')[1]) || null;

/** A wiki truncates timestamps to the second. Returns a time before every timestamp that can stand for `time`. */
export const getTimeBeforeSecond = (time: string): string =>
  new Date(Date.parse(`${time.slice(0, 19)}Z`) - 1).toISOString();

/** A page move, with the title that the page had before. */
export interface Move {
  key: RevisionKey;
  from: string;
}

/** The titles that a revision's summary links to. A move's summary links to the old title, then to the new one. */
export const listSummaryTitles = (revision: Revision | undefined): string[] =>
  Array.from(revision?.comment?.matchAll(/\[\[:?([^[\]|]+)\]\]/g) ?? [], ([, title]) => title.replaceAll('_', ' '));

/** Finds the moves, oldest first, among the revisions of the page that is now under `title`. A move changes no text. */
export function findMoves(title: string, revisions: readonly Revision[]): Move[] {
  const moves: Move[] = [];
  for (let index = revisions.length - 1, laterTitle = title; index > 0; index--) {
    const [previous, revision] = [revisions[index - 1], revisions[index]];
    const [from, to] = listSummaryTitles(revision);
    const changesText = previous.sha1 !== null && revision.sha1 !== null && previous.sha1 !== revision.sha1;
    if (to !== laterTitle || from === laterTitle || changesText) continue;
    moves.unshift({ key: toRevisionKey(revision), from });
    laterTitle = from;
  }
  return moves;
}

/** What a revision's wikitext contains under one rule. */
export interface ParsedRevision {
  redirect: string | null;
  /** An article's first distinct candidates, or the templates that a template calls. Null if the text is unavailable. */
  links: string[] | null;
  /** Whether the page has no candidates beyond `links`. */
  isComplete: boolean;
  /** Why `links` is missing or unreliable. */
  unknown: string | null;
  /** Null if templates cannot affect `links`, or the source cannot render. */
  dependencies: TemplateDependencies | null;
}

/** What the rendering of a revision's `links` depends on. */
export interface TemplateDependencies {
  /** A hash of the page's title, and of its text up to the end of the paragraph with the last of the links. */
  opening: string;
  scope: 'lead' | 'whole';
  /** Whether the wikitext gives the right links, provided that every template behaves as assumed. */
  sure: boolean;
  calls: { title: string; parameters: string[]; isAssumedBox: boolean }[];
}

export interface CachedRevision extends Revision {
  key: RevisionKey;
  /** Null until the text has been read. */
  parsed: ParsedRevision | null;
}

/** The page that is under a title now, and the title's log, from `since` on. */
export interface TitleHistory {
  title: string;
  since: string;
  /** Oldest first. Empty if there is no such page. */
  revisions: CachedRevision[];
  moves: Move[];
  /** If a move left this page behind as a redirect, the title that the moved page got. */
  movedTo: string | null;
  /** Oldest first. Empty if the page has had the title throughout; null if the wiki did not serve its logs. */
  log: LogEntry[] | null;
}
