import { openDataset } from '../dataset/dataset.js';
import { findResultsPath } from '../dataset/paths.js';
import { Wiki, type WikiOptions } from '../dataset/wiki.js';
import { PhiloError, UsageError } from '../errors.js';
import { formatDuration } from '../format.js';
import { getEventId, type HistoryEvent } from '../graph/timeline.js';
import { deduplicateNotices } from '../notices.js';
import { logEvents, openRevisionCache } from '../revisions/edits.js';
import { getHistoryEnd, requireHistory } from '../sources/history.js';
import { getTimeBeforeSecond } from '../sources/revision.js';
import { syncSeries } from '../store/history.js';
import { loadEvents, loadWatchState, saveWatchState, upsertEvent, type WatchState } from '../store/history-events.js';
import { getFirstReadTime, listObservations, loadMeasuredGraph } from '../store/measured-links.js';
import { listMeasurements } from '../store/measurements.js';
import type { Metadata } from '../store/metadata.js';
import type { ResultsFile } from '../store/results-file.js';
import { WritableFile } from '../store/writable-file.js';
import type { PageSource } from '../traversal/page-source.js';
import { resolveMinShare } from './span.js';

const DEFAULT_INTERVAL_SECONDS = 300;
const MAX_INTERVAL_SECONDS = 7 * 86_400;
/** Each check starts this long before the previous one, since a lagging replica may show an edit late. */
const OVERLAP_MS = 3_600_000;

export interface AlertOptions extends Omit<WikiOptions, 'maxAgeHours' | 'target'> {
  /** Watch the pages that carry this percentage of the walks, for edits that move the share as much. Default 5. */
  minShare?: number;
}

export interface WatchOptions extends AlertOptions {
  /** The time from one check to the next. Default 300. */
  everySeconds?: number;
  /** Check once, and return. */
  once?: boolean;
  /** Called once for each event, however often the file is watched. */
  onEvent?: (event: HistoryEvent) => void;
}

export interface Alerts {
  events: HistoryEvent[];
  /** Records that the events have been delivered. Until then, every call of `findAlerts` returns them again. */
  acknowledge(): void;
}

/**
 * Looks for edits that have moved the share of a walk file since it was last watched, or else first measured, and logs
 * them there. With `once` it returns them, or throws a PhiloError if the wiki fails or the file is locked. Otherwise it
 * reports such failures to `onNotice` and goes on, until the signal aborts, which makes it throw.
 */
export async function watch(options: WatchOptions = {}): Promise<HistoryEvent[]> {
  const { everySeconds = DEFAULT_INTERVAL_SECONDS, signal, onNotice, onEvent } = options;
  resolveMinShare(options);
  if (!(everySeconds >= 1 && everySeconds <= MAX_INTERVAL_SECONDS))
    throw new UsageError('The time between checks must be from a second to a week.');
  const db = findResultsPath(options, 'live');
  const metadata = checkFile({ ...options, db });
  using wiki = new Wiki(options, metadata);
  if (metadata.kind === 'live' && wiki.spec.kind === 'file')
    throw new UsageError('Only a live wiki gets new edits.', { hint: 'For those in a dump, run "philo history".' });
  const checkOptions = { ...options, db, onNotice: deduplicateNotices(onNotice) };

  async function check(): Promise<HistoryEvent[]> {
    using dataset = await openDataset(checkOptions, 'update', wiki);
    const { file, source } = dataset;
    const { events, state } = await findNewEvents(file, source, checkOptions);
    for (const event of events) {
      onEvent?.(event);
      upsertEvent(file, 'watch_events', event);
    }
    saveWatchState(file, state);
    return events;
  }

  if (options.once) return await check();
  for (let isFailing = false; ; await wiki.clock.sleep(everySeconds * 1000, signal)) {
    try {
      await check();
      if (isFailing) onNotice?.('Watching again.');
      isFailing = false;
    } catch (error) {
      if (signal?.aborted || !(error instanceof PhiloError) || error instanceof UsageError) throw error;
      if (!isFailing)
        onNotice?.(`${error.message} Trying again every ${formatDuration(everySeconds)}; no edit is missed.`);
      isFailing = true;
    }
  }
}

/** Refuses a file that has no walks or does not match the options now, rather than at every check. */
function checkFile(options: WatchOptions): Metadata {
  using dataset = openDataset(options, 'read');
  if (dataset.file.metadata.kind === 'live') loadMeasuredGraph(dataset.file);
  return dataset.file.metadata;
}

/** One check of `watch`, for a caller that delivers the alerts later. It can share an open `wiki`. */
export async function findAlerts(options: AlertOptions, wiki?: Wiki): Promise<Alerts> {
  using dataset = await openDataset(options, 'update', wiki);
  const { path, metadata } = dataset.file;
  const { events, state } = await findNewEvents(dataset.file, dataset.source, options);
  // With nothing to deliver, the check is complete now.
  if (events.length === 0) saveWatchState(dataset.file, state);
  const acknowledge = (): void => {
    if (events.length === 0) return;
    using file = WritableFile.acquire(path, metadata);
    file.transaction(() => {
      for (const event of events) upsertEvent(file, 'watch_events', event);
      saveWatchState(file, state);
    });
  };
  return { events, acknowledge };
}

async function findNewEvents(
  file: WritableFile,
  source: PageSource,
  options: AlertOptions,
): Promise<{ events: HistoryEvent[]; state: WatchState }> {
  const previous = loadWatchState(file);
  const overlapStart = previous ? Date.parse(previous.until) - OVERLAP_MS : 0;
  const since = getTimeBeforeSecond(new Date(Math.max(overlapStart, Date.parse(getFirstReadTime(file)))).toISOString());
  using cache = openRevisionCache(file, await requireHistory(source), { ...options, since });
  await cache.prefetch(previous?.titles ?? []);
  const until = await getHistoryEnd(source);
  const { events } = await logEvents(file, cache, resolveMinShare(options));
  syncSeries(file);
  const deliveredIds = new Set(loadEvents(file, 'watch_events').map(getEventId));
  const isNew = (event: HistoryEvent): boolean => !deliveredIds.has(getEventId(event)) && !predatesFile(file, event);
  return { events: events.filter(isNew), state: { until, titles: cache.listTitles() } };
}

/** Whether the file's first measurement already saw the edit. */
function predatesFile(file: ResultsFile, { time, edited, revision }: HistoryEvent): boolean {
  if (edited === null || revision === null || time > listMeasurements(file)[0].measured_at) return false;
  return revision <= (listObservations(file, edited)[0]?.revision ?? 0);
}
