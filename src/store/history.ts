import { GraphAnalysis } from '../graph/analysis.js';
import {
  DEFAULT_MIN_SHARE,
  getEventId,
  type History,
  type HistoryEvent,
  isLargeEvent,
  type LinkInterval,
  type MeasurementPoint,
  mergeSeries,
  type SeriesPoint,
} from '../graph/timeline.js';
import { getFormatVersion } from './database.js';
import { loadGraph } from './graph.js';
import { insertEvent, loadEvents } from './history-events.js';
import { replaceLinkIntervals } from './history-links.js';
import { formatHistoryCaption } from './measured-links.js';
import { listMeasurements, loadMeasurement, type Measurement } from './measurements.js';
import type { ResultsFile } from './results-file.js';
import type { WritableFile } from './writable-file.js';

/** A measurement that has more of its walks unfinished has no share that can be drawn. */
const MAX_UNFINISHED_SHARE = 0.01;

interface HistoryRow
  extends Pick<History, 'caption' | 'target' | 'since' | 'until' | 'measurement' | 'followed' | 'kept'> {
  min_share: number;
  pending: string;
  sample_check?: string | null;
}

/**
 * A walk file's timeline: what `history` last replayed, if it has run, with every measurement and logged event. It
 * lists the events of at least `minShare` points. Null for a census, or if there is no point.
 */
export function loadHistory(file: ResultsFile, minShare?: number): History | null {
  if (file.metadata.kind === 'census' || getFormatVersion(file.db) === 1) return null;
  const row = file.prepare<HistoryRow>('SELECT * FROM history').get();
  const measurements = listMeasurementPoints(file, row?.until);
  const events = loadEvents(file, 'history_events');
  // The stored series includes the measurements, whose place among the events may have changed since.
  const measuredTimes = new Set(measurements.map(({ time }) => time));
  const replayed = file
    .prepare<SeriesPoint>('SELECT * FROM history_series WHERE time BETWEEN ? AND ? ORDER BY rowid')
    .all(row?.since ?? '', row?.until ?? '')
    .filter(({ time }) => !measuredTimes.has(time));
  const series = mergeSeries({ series: replayed, events, measurements });
  if (series.length === 0) return null;
  const times = [row?.since ?? [], row?.until ?? [], ...[...series, ...measurements].map(({ time }) => time)]
    .flat()
    .sort();
  const graph = row ? undefined : loadGraph(file);
  const threshold = minShare ?? row?.min_share ?? DEFAULT_MIN_SHARE;
  return {
    caption: graph ? formatHistoryCaption(graph) : (row?.caption ?? ''),
    target: row?.target ?? file.metadata.target,
    since: times[0],
    until: times[times.length - 1],
    reconstructed: row ? { since: row.since, until: row.until } : null,
    minShare: threshold,
    measurement: row?.measurement ?? graph?.origin.measurement?.id ?? 0,
    followed: row?.followed ?? 0,
    kept: row?.kept ?? 0,
    pending: JSON.parse(row?.pending ?? '[]'),
    sampleCheck: JSON.parse(row?.sample_check ?? 'null'),
    series,
    measurements,
    events: events.filter((event) => isLargeEvent(event, threshold)),
    gaps: file.prepare<History['gaps'][number]>('SELECT * FROM history_gaps ORDER BY rowid').all(),
  };
}

/** A measurement of a dump shows the wiki on the dump's last day, but not later than `dumpEnd`. */
export function listMeasurementPoints(file: ResultsFile, dumpEnd?: string): MeasurementPoint[] {
  const shares = loadCachedShares(file);
  return listMeasurements(file).flatMap((measurement) => {
    const { id, measured_at, dump, source_date } = measurement;
    const share = shares.has(id) ? shares.get(id) : computeShare(file, measurement);
    const dumpTimes = dump ? [source_date && `${source_date}T23:59:59.999Z`, dumpEnd] : [];
    const [time] = [measured_at, ...dumpTimes.filter((bound) => typeof bound === 'string')].sort();
    return typeof share === 'number' ? { id, time, share } : [];
  });
}

function loadCachedShares(file: ResultsFile): Map<number, number | null> {
  if (getFormatVersion(file.db) < 3) return new Map();
  return new Map(file.prepare<[number, number | null]>('SELECT * FROM history_measurements').raw().all());
}

function computeShare(file: ResultsFile, measurement: Measurement): number | null {
  using measured = loadMeasurement(file, measurement);
  const graph = loadGraph(measured);
  const { walks, reached } = new GraphAnalysis(graph).counts;
  const startCount = graph.starts.reduce((sum, isStart) => sum + isStart, graph.unreadStartCount);
  return walks > 0 && startCount - walks <= startCount * MAX_UNFINISHED_SHARE ? reached / walks : null;
}

/** Brings `history_series` up to date with the measurements and events, so that SQL shows what `loadHistory` does. */
export function syncSeries(file: WritableFile): void {
  file.transaction(() => {
    const shares = loadCachedShares(file);
    // The latest measurement may still change.
    for (const measurement of listMeasurements(file).slice(0, -1))
      if (!shares.has(measurement.id))
        file.insert('history_measurements', { measurement: measurement.id, share: computeShare(file, measurement) });
    const series = loadHistory(file)?.series ?? [];
    file.prepare('DELETE FROM history_series').run();
    for (const point of series) file.insert('history_series', point);
  });
}

/**
 * Replaces the replayed history. Of `history.events`, it stores those of at least `history.minShare` points, and those
 * that had been logged. Logged events from before `history.since` stay.
 */
export function saveHistory(
  file: WritableFile,
  history: History,
  intervalsByTitle: Iterable<[string, readonly LinkInterval[]]>,
): void {
  const { caption, target, since, until, minShare, measurement, followed, kept, pending, sampleCheck } = history;
  file.transaction(() => {
    const firstMeasuredAt = listMeasurements(file)[0].measured_at;
    const logged = loadEvents(file, 'history_events').filter(({ time }) => time >= firstMeasuredAt);
    const loggedIds = new Set(logged.map(getEventId));
    const events = history.events.filter((event) => isLargeEvent(event, minShare) || loggedIds.has(getEventId(event)));
    for (const suffix of ['', '_series', '_events', '_gaps']) file.prepare(`DELETE FROM history${suffix}`).run();
    file.insert('history', {
      caption,
      target,
      since,
      until,
      min_share: minShare,
      measurement,
      followed,
      kept,
      pending: JSON.stringify(pending),
      sample_check: sampleCheck && JSON.stringify(sampleCheck),
    } satisfies HistoryRow);
    const replayedIds = new Set(events.map(getEventId));
    const isOutside = (event: HistoryEvent): boolean =>
      event.time <= since || (pending.length > 0 && !replayedIds.has(getEventId(event)));
    const keptEvents = logged.filter(isOutside);
    for (const event of [...keptEvents, ...events]) insertEvent(file, 'history_events', event);
    for (const point of history.series) file.insert('history_series', point);
    for (const gap of history.gaps) file.insert('history_gaps', gap);
    replaceLinkIntervals(file, intervalsByTitle, new Set(keptEvents.map(({ title }) => title)));
    syncSeries(file);
  });
}
