import type { ChangeCause } from '../graph/timeline.js';
import {
  type CachedRevision,
  getKeyTime,
  type Move,
  PRESENT_KEY,
  type RevisionKey,
  type TitleHistory,
  toKeyAfter,
} from '../sources/revision.js';
import { DataUnavailableError } from '../traversal/page-source.js';
import type { LogEntry } from '../traversal/wiki-history.js';
import type { Cursor } from './cursor.js';
import { findRevisionIndex, listRevisionsIn, type RevisionCache } from './revision-cache.js';

/** Which page had a title at a time, inferred from the summaries of moves and from the logs. */

/** The maximum time between the log entries and the revisions of one move. */
const MOVE_WINDOW_MS = 10_000;
const MAX_RELATED_TITLES = 20;
const LOG_CAUSES: Partial<Record<LogEntry['action'], ChangeCause>> = { deleted: 'deletion', restored: 'restoration' };

/** A page, a redirect whose revisions are gone, or nothing. */
export type TitleOwner = { page: TitleHistory } | { redirect: string } | null;

/** Returns a title's history, and narrows the cursor to the next creation, move or log entry in it. */
export async function loadTitle(cache: RevisionCache, title: string, cursor: Cursor): Promise<TitleHistory> {
  const page = await cache.getTitle(title, cursor.key !== PRESENT_KEY);
  cursor.narrow(page.revisions[0]?.key, title);
  for (const { key } of page.moves) cursor.narrow(key, title);
  for (const { time, action } of page.log ?? [])
    cursor.narrow(toKeyAfter(time), title, LOG_CAUSES[action] ?? 'unknown');
  return page;
}

/**
 * Returns the revision at the cursor, read up to `count` candidates, or not read at all if that is null. It narrows the
 * cursor to the next revision that is not `isEquivalent`.
 */
export async function loadRevision(
  cache: RevisionCache,
  page: TitleHistory,
  cursor: Cursor,
  count: number | null,
  isEquivalent?: (current: CachedRevision, later: CachedRevision) => boolean,
): Promise<CachedRevision> {
  // Another page's link waits for this read, so it goes before the pages that have yet to begin.
  if (count !== null) await cache.read(page, [cursor.key, cursor.end], count, true);
  const [current, ...later] = listRevisionsIn(page, [cursor.key, cursor.end]);
  cursor.narrow(later.find((revision) => !isEquivalent?.(current, revision))?.key, page.title);
  return current;
}

/** The title that a page had at `key`, ignoring deletions. Null before its creation. */
function getTitleAt({ title, revisions, moves }: TitleHistory, key: RevisionKey): string | null {
  return revisions[0]?.key <= key ? (moves.find((move) => move.key > key)?.from ?? title) : null;
}

/** The title that a page had at the cursor. Null before its creation, and while it was deleted. */
export async function findTitle(cache: RevisionCache, page: TitleHistory, cursor: Cursor): Promise<string | null> {
  const title = getTitleAt(page, cursor.key);
  if (title === null) return null;
  const log = (title === page.title ? page : await loadTitle(cache, title, cursor)).log ?? [];
  const index = log.findLastIndex(({ time }) => toKeyAfter(time) <= cursor.key);
  const isDeleted =
    log[index]?.action === 'deleted' &&
    page.revisions[findRevisionIndex(page, cursor.key)].time <= log[index].time &&
    log.slice(index).some(({ action }) => action === 'restored');
  return isDeleted ? null : title;
}

/** What was under a title at the cursor. Throws a DataUnavailableError if that may be a page that can't be read. */
export async function findTitleOwner(cache: RevisionCache, title: string, cursor: Cursor): Promise<TitleOwner> {
  const pages = [await loadTitle(cache, title, cursor)];
  for (const page of pages) {
    if (getTitleAt(page, cursor.key) === title && (await findTitle(cache, page, cursor))) return { page };
    for (const related of listRelatedTitles(page, cursor.key))
      if (pages.length < MAX_RELATED_TITLES && !pages.some((known) => known.title === related))
        pages.push(await loadTitle(cache, related, cursor));
  }
  return inferLostOwner(pages, cursor.key);
}

/** The titles that the moves after `key` lead to, or come from. */
function listRelatedTitles({ revisions, moves, movedTo, log }: TitleHistory, key: RevisionKey): string[] {
  return [
    ...(movedTo !== null && revisions[0]?.key > key ? [movedTo] : []),
    ...(log ?? []).flatMap((entry) => (entry.action === 'moved' && toKeyAfter(entry.time) > key ? entry.to : [])),
    ...moves.flatMap((move) => (move.key > key ? move.from : [])),
  ];
}

const areOneMove = (a: RevisionKey, b: RevisionKey): boolean =>
  Math.abs(Date.parse(getKeyTime(a)) - Date.parse(getKeyTime(b))) <= MOVE_WINDOW_MS;

/** Infers what was under the first page's title, given that none of `pages` was. */
function inferLostOwner(pages: readonly TitleHistory[], key: RevisionKey): TitleOwner {
  const [{ title, moves }] = pages;
  const log = pages[0].log ?? [];
  const toRedirect = (page: TitleHistory): TitleOwner => {
    const redirect = getTitleAt(page, key);
    return redirect === null ? null : { redirect };
  };
  const findMovedPage = (
    time: string,
    matches: (move: Move, page: TitleHistory) => boolean,
  ): TitleHistory | undefined =>
    pages.find((page) => page.moves.some((move) => areOneMove(move.key, time) && matches(move, page)));
  const findDeparted = (time: string) => findMovedPage(time, ({ from }) => from === title);
  const findArriving = (time: string) =>
    findMovedPage(time, (move, page) => move.key > key && getTitleAt(page, move.key) === title);

  // A move creates its redirect an instant after it has moved the page.
  const isAboutToBeCreated = (page: TitleHistory): boolean => {
    const firstKey = page.revisions[0]?.key;
    return firstKey > key && areOneMove(firstKey, key) && getTitleAt(page, firstKey) === title;
  };
  const justDeparted = pages.some(isAboutToBeCreated) && findDeparted(key);
  if (justDeparted) return toRedirect(justDeparted);
  // A move, and a deletion that makes way for one, take effect with the move's revision rather than with the log entry.
  const next = log.find(({ time, action }) => {
    const isLater = toKeyAfter(time) > key;
    if (action === 'moved') return isLater && !findMovedPage(time, (move) => move.from === title && move.key <= key);
    return isLater || (['deleted', 'overwritten'].includes(action) && findArriving(time));
  });
  // Without a log, a page that was moved away and back is assumed to have left a redirect in between.
  const isAway = log.length === 0 && moves.some((move) => move.from === title && move.key <= key);
  if (!next) return isAway ? toRedirect(pages[0]) : null;
  const { action, time } = next;
  if (action === 'created' || action === 'restored' || (action === 'moved' && findDeparted(time))) return null;
  const arriving = action === 'overwritten' && findArriving(time);
  if (arriving) return toRedirect(arriving);
  const outcome = action === 'moved' ? "moved to where it can't be found" : 'deleted';
  throw new DataUnavailableError(`the page "${title}" was ${outcome} on ${time.slice(0, 10)}`);
}
