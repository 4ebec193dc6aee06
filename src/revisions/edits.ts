import { PhiloError } from '../errors.js';
import type { ChangedLink } from '../graph/compare.js';
import { DEFAULT_MIN_SHARE, type HistoryEvent, isLargeEvent, type LinkChange } from '../graph/timeline.js';
import { getTimeBeforeSecond } from '../sources/revision.js';
import { syncSeries } from '../store/history.js';
import { endEvents, upsertEvent } from '../store/history-events.js';
import { saveLinkIntervals } from '../store/history-links.js';
import { listChangedTitles } from '../store/measured-links.js';
import { RevisionStore } from '../store/revisions.js';
import type { WritableFile } from '../store/writable-file.js';
import type { PageSource } from '../traversal/page-source.js';
import type { WikiHistory } from '../traversal/wiki-history.js';
import { updateEditors } from './editors.js';
import { RevisionCache, type RevisionCacheOptions } from './revision-cache.js';
import { type FollowOptions, Timeline } from './timeline.js';

/** Events of this many points are logged whatever a command was asked to show. */
export const MIN_LOGGED_SHARE = 1;

/** `edit` gave the page its new link. It is null if it was not found. */
export type EditedLink = ChangedLink & { edit: LinkChange | null };

type RunOptions = Pick<RevisionCacheOptions, 'since' | 'signal' | 'onNotice' | 'onProgress'>;

/** A revision cache that is kept in the walk file. */
export function openRevisionCache(file: WritableFile, history: WikiHistory, options: RunOptions): RevisionCache {
  const { site, rule } = file.metadata;
  const { since, signal, onNotice, onProgress } = options;
  return new RevisionCache({
    history,
    site,
    rule,
    since,
    signal,
    onNotice,
    onProgress,
    store: new RevisionStore(file),
  });
}

/**
 * Adds the file's latest measurement to its timeline. If links have changed since `since`, it logs the edits that moved
 * the share, and returns the edit behind the current link of each of `titles`. A failure of the wiki is a notice.
 */
export async function logEdits(
  file: WritableFile,
  { history }: PageSource,
  options: Partial<RunOptions> & Pick<FollowOptions, 'titles'>,
): Promise<Map<string, LinkChange>> {
  const { titles = [], signal, onNotice } = options;
  const edits = new Map<string, LinkChange>();
  const since = options.since && getTimeBeforeSecond(options.since);
  // A dump's edits are older than any reading of it, so the read times say nothing about them.
  if (history && !history.getEndTime && since && listChangedTitles(file, since).size > 0) {
    try {
      using cache = openRevisionCache(file, history, { since, signal, onNotice });
      const { timeline } = await logEvents(file, cache, DEFAULT_MIN_SHARE, titles);
      for (const title of titles) {
        const next = file.findPage(title)?.next;
        const changes = timeline.listChanges(title).filter(({ to }) => to === next);
        // The revert of later vandalism brings the new link back, but did not introduce it.
        const edit = changes.findLast(({ brief }) => !brief) ?? changes.at(-1);
        if (edit && edit.cause !== 'unknown') edits.set(title, edit);
      }
    } catch (error) {
      if (signal?.aborted || !(error instanceof PhiloError)) throw error;
      onNotice?.(`The edits behind the changed links were not found. ${error.message} Run "philo history" for them.`);
    }
  }
  syncSeries(file);
  return edits;
}

/** Replays the cache's span, and adds its events to the file's. Returns those of at least `minShare` points. */
export async function logEvents(
  file: WritableFile,
  cache: RevisionCache,
  minShare: number,
  titles: readonly string[] = [],
): Promise<{ timeline: Timeline; events: HistoryEvent[] }> {
  const changedPercent = Math.min(minShare, MIN_LOGGED_SHARE);
  const timeline = new Timeline(file, cache, { busyPercent: minShare, changedPercent, titles });
  await timeline.follow();
  const events = timeline.replay().events.filter((event) => isLargeEvent(event, changedPercent));
  await updateEditors(file, cache, [...events, ...titles.flatMap((title) => timeline.listChanges(title))]);
  file.transaction(() => {
    for (const event of events) upsertEvent(file, 'history_events', event);
    for (const [title, { intervals, changes }] of timeline.pages) {
      if (intervals.length > 1) saveLinkIntervals(file, title, intervals);
      for (const change of changes.values()) endEvents(file, change);
    }
  });
  return { timeline, events: events.filter((event) => isLargeEvent(event, minShare)) };
}
