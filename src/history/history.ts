import { openDataset } from '../dataset/dataset.js';
import { getWalkPath, readMetadata } from '../dataset/paths.js';
import { PhiloError } from '../errors.js';
import { type History, isLargeEvent, mergeSeries, type SampleCheck } from '../graph/timeline.js';
import { measureIfOutdated } from '../measure/measure-again.js';
import type { MeasureOptions } from '../measure/measurer.js';
import type { WalkProgress } from '../measure/progress.js';
import { walk } from '../measure/walk.js';
import { updateEditors } from '../revisions/editors.js';
import { MIN_LOGGED_SHARE, openRevisionCache } from '../revisions/edits.js';
import { Timeline } from '../revisions/timeline.js';
import { getHistoryEnd, requireHistory } from '../sources/history.js';
import { parseWiki, SAMPLE } from '../sources/spec.js';
import { listMeasurementPoints, loadHistory, saveHistory } from '../store/history.js';
import { followAndCheck } from './sample-check.js';
import { createProgressReporter, resolveMinShare, resolveSince, type SpanOptions } from './span.js';

export interface HistoryOptions extends Omit<MeasureOptions, 'onProgress'>, SpanOptions {
  /**
   * List the edits that move the share by this many points. On a live wiki, also follow the pages that ever carry this
   * percentage of the walks; on a dump, every page is followed. Default 5.
   */
  minShare?: number;
  /** Called while the file's links are revalidated. */
  onWalkProgress?: (progress: WalkProgress) => void;
}

export interface HistoryReport extends History {
  db: string;
  /** Why the run is unfinished, unless the signal stopped it. */
  failure: string | null;
}

/**
 * The share of a walk file's starts that reached the target over time, and the edits that moved it. It is stored in the
 * file. If the wiki fails or the signal aborts while it follows pages, it returns what it has, with those `pending`.
 * Throws a UsageError if the options don't fit the file or the source has no histories, and a PhiloError without walks.
 */
export async function history(options: HistoryOptions = {}): Promise<HistoryReport> {
  const minShare = resolveMinShare(options);
  const measureOptions = { ...options, onProgress: options.onWalkProgress };
  await walkSample(measureOptions);
  using dataset = await openDataset(options, 'update');
  const { file, source } = dataset;
  const wikiHistory = await requireHistory(source);
  const since = resolveSince(options, await getHistoryEnd(source));
  await measureIfOutdated(dataset, 'history', measureOptions);
  const until = await getHistoryEnd(source);

  using cache = openRevisionCache(file, wikiHistory, {
    ...options,
    since,
    onProgress: createProgressReporter(options),
  });
  // Reading a dump is free, so every page is followed.
  const busyPercent = wikiHistory.getEndTime ? 0 : minShare;
  const timeline = new Timeline(file, cache, { busyPercent, changedPercent: 0 });
  const isListed = (event: History['events'][number]): boolean => isLargeEvent(event, minShare);
  let sampleCheck: SampleCheck | null = null;
  let failure: string | null = null;
  try {
    await cache.prefetch(cache.options.store?.listTitles() ?? []);
    sampleCheck = await followAndCheck(timeline, cache, busyPercent);
    await updateEditors(
      file,
      cache,
      timeline.replay().events.filter((event) => isLargeEvent(event, Math.min(minShare, MIN_LOGGED_SHARE))),
    );
  } catch (error) {
    if (error instanceof PhiloError && !options.signal?.aborted) failure = error.message;
    else if (!options.signal?.aborted) throw error;
  }

  const { caption, target, measurement } = timeline.measured;
  const { series, events, gaps } = timeline.replay();
  const measurements = listMeasurementPoints(file, until).filter(({ time }) => time >= since);
  const span = { since, until, reconstructed: { since, until } };
  const coverage = { minShare, measurement, ...timeline.getCoverage(), sampleCheck };
  const replayed: History = { caption, target, ...span, ...coverage, series, measurements, events, gaps };
  const stored = loadHistory(file);
  // An unfinished run does not replace a finished one.
  if ((failure === null && !options.signal?.aborted) || !stored?.reconstructed || stored.pending.length > 0)
    saveHistory(
      file,
      replayed,
      timeline.pages.entries().map(([title, { intervals }]) => [title, intervals]),
    );
  return { ...replayed, series: mergeSeries(replayed), events: events.filter(isListed), db: file.path, failure };
}

/** The sample is there to try philo out, and walking it takes no time. */
async function walkSample(options: MeasureOptions): Promise<void> {
  if (options.wiki === undefined || parseWiki(options.wiki).id !== SAMPLE || readMetadata(getWalkPath(options))) return;
  const { db } = await walk({ ...options, seed: 1 });
  options.onNotice?.(`There were no walks of the sample yet, so they were made first, in ${db}.`);
}
