import { UsageError } from '../errors.js';
import { parseLinkTarget } from '../rule/wikitext/links.js';
import type { Site } from '../titles/titles.js';
import type { PageSource } from '../traversal/page-source.js';
import type { Revision, WikiHistory } from '../traversal/wiki-history.js';

export const NO_HISTORY_MESSAGE = 'This source has no revision histories, so its past is not known.';

/** Throws a UsageError if the source has no revision histories. */
export async function requireHistory({ history }: PageSource): Promise<WikiHistory> {
  if (!history) throw new UsageError(NO_HISTORY_MESSAGE);
  await history.getEndTime?.();
  return history;
}

/** The time of a dump's last edit, or the current time by a live wiki's own clock. */
export async function getHistoryEnd(source: PageSource): Promise<string> {
  const history = await requireHistory(source);
  return history.getEndTime?.() ?? new Date(((await source.getClock?.()) ?? Date).now()).toISOString();
}

/** A placeholder for revisions that the source lacks. It is older than any other. */
export const UNRECORDED_REVISION: Revision = {
  id: 0,
  time: '1970-01-01T00:00:00.000Z',
  user: null,
  comment: null,
  sha1: null,
};

/** Another spelling of a title behaves like a redirect that has always existed. */
export const createAliasRevision = (title: string): Revision => ({ ...UNRECORDED_REVISION, redirect: title });

/** Parses text that looks like a redirect. The caller checks that `word` is one of the wiki's redirect keywords. */
export function parseRedirect(wikitext: string, site: Site): { word: string; to: string } | undefined {
  const [, word, target] = /^\s*([#＃][^\s:[]+)\s*(?::\s*)?\[\[([^[\]|\n]+)/.exec(wikitext) ?? [];
  return word === undefined ? undefined : { word, to: parseLinkTarget(target, site) ?? '' };
}
