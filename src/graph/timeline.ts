/** The history of first links. Pages go by their current titles, and times are ISO 8601. */

/** What changed a link: an edit or move of an article or redirect, an edit of a template, or a logged action. */
export type ChangeCause = 'edit' | 'template' | 'deletion' | 'restoration' | 'unknown';

/** What a page was, from one revision key until its next interval. */
export interface LinkInterval {
  from: string;
  /** What began the interval, and on which page. */
  cause: ChangeCause;
  edited: string | null;
  kind: 'article' | 'redirect' | 'absent';
  /** The page that it linked or redirected to, which may be a redirect, and the article that this led to. */
  link: string | null;
  next: string | null;
  /** Why the link can't be known, if so. The interval then has a measured link, or else that of a neighbour. */
  unknown: string | null;
}

/** A change of the article that a page leads to. */
export interface LinkChange {
  time: string;
  title: string;
  from: string | null;
  to: string | null;
  /** Whether the page is a redirect after the change. */
  redirect: boolean;
  cause: ChangeCause;
  /** The page that was edited, deleted or restored. It may be a template, or the target of a red link. */
  edited: string | null;
  /** Null unless the cause is an edit or a template. */
  revision: number | null;
  /** Each is null if the wiki hides it, or the cause is unknown. */
  user: string | null;
  summary: string | null;
  diffUrl: string | null;
  /** When the page's link changed again. Null if it has not. */
  until: string | null;
  /** Whether the old link was back within an hour. The edit that brought it back is brief too. */
  brief: boolean;
  /** False if the link just before can't be known, so that the change may be older. */
  exact: boolean;
}

/** A change that moved the share. Shares are from 0 to 1, and both are of the starts that exist after the change. */
export interface HistoryEvent extends LinkChange {
  before: number;
  after: number;
  /** The loop of which the page is a member after the change, and the one before. Each starts with the page. */
  newLoop: string[] | null;
  oldLoop: string[] | null;
}

/** A share holds until the next point. `unknown` is the share of walks that pass a page whose link can't be known. */
export interface SeriesPoint {
  time: string;
  share: number;
  unknown: number;
}

export interface MeasurementPoint {
  id: number;
  time: string;
  share: number;
}

/** A period in which a page's link can't be known. */
export interface Gap {
  title: string;
  time: string;
  until: string | null;
  reason: string;
}

/** The series' error at `time`, measured by following a random sample of the starts exactly. */
export interface SampleCheck {
  time: string;
  starts: number;
  /** The series minus the exact share on that sample, and the half-width of its 95% interval, from 0 to 1. */
  difference: number;
  margin: number;
  /** The percentage of the walks from which pages were followed. It is below `minShare` if the sample disagreed. */
  followedShare: number;
}

export interface History {
  /** The wiki, the starts and the rule. */
  caption: string;
  target: string;
  since: string;
  until: string;
  /** The span that was replayed from revisions. Outside it, only measurements and logged events are known. */
  reconstructed: { since: string; until: string } | null;
  /** In percent of the walks. */
  minShare: number;
  /** The id of the measurement whose starts were replayed. */
  measurement: number;
  /** How many pages had their revisions followed, and how many others on the walks keep their measured link. */
  followed: number;
  kept: number;
  /** Pages that were still to be followed when the run stopped, busiest first. Empty if the history is complete. */
  pending: string[];
  /** Null if every page was followed, or the run stopped before the check. */
  sampleCheck: SampleCheck | null;
  /** All four are oldest first. A gap's `share` is the greatest share of the walks that passed the page during it. */
  series: SeriesPoint[];
  measurements: MeasurementPoint[];
  events: HistoryEvent[];
  gaps: (Gap & { share: number })[];
}

/** In percent of the walks. */
export const DEFAULT_MIN_SHARE = 5;
/** How long before its end a measurement is assumed to have read a link, at most. */
const MAX_MEASUREMENT_MS = 600_000;
/** Shares are quotients, so one that equals a threshold may come out just below it. */
const ROUNDING_ERROR = 1e-9;

/** Whether a share, from 0 to 1, is above 0 and at least `percent`. */
export const reachesPercent = (share: number, percent: number): boolean =>
  share > 0 && share >= percent / 100 - ROUNDING_ERROR;

export const isLargeEvent = ({ before, after }: HistoryEvent, minShare: number): boolean =>
  reachesPercent(Math.abs(after - before), minShare);

/** Identifies an event within a wiki. It is the same in every run that finds the event. */
export const getEventId = ({ time, revision }: Pick<LinkChange, 'time' | 'revision'>): string =>
  revision === null ? time : String(revision);

/** Appends a point, unless it changes nothing. It replaces an earlier point of the same time. */
export function appendPoint(series: SeriesPoint[], point: SeriesPoint): void {
  if (series.at(-1)?.time === point.time) series.pop();
  const last = series.at(-1);
  if (last?.share !== point.share || last.unknown !== point.unknown) series.push(point);
}

/** Returns the series that also passes through every event and measurement. */
export function mergeSeries({
  series,
  events,
  measurements,
}: Pick<History, 'series' | 'events' | 'measurements'>): SeriesPoint[] {
  const points: { time: string; share: number; unknown?: number }[] = [
    ...events.map(({ time, after }) => ({ time, share: after })),
    ...series,
    ...measurements.map((measurement) => placeMeasurement(measurement, events)),
  ];
  const merged: SeriesPoint[] = [];
  for (const { time, share, unknown } of points.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)))
    appendPoint(merged, { time, share, unknown: unknown ?? merged.at(-1)?.unknown ?? 0 });
  return merged;
}

/** A measurement is dated by its end, so it may have missed an event shortly before. Its point then goes before that. */
function placeMeasurement(measurement: MeasurementPoint, events: readonly HistoryEvent[]): MeasurementPoint {
  const { time, share } = measurement;
  const event = events.findLast((candidate) => candidate.time <= time);
  const isRecent = event && Date.parse(time) - Date.parse(event.time) < MAX_MEASUREMENT_MS;
  if (!isRecent || Math.abs(share - event.after) <= Math.abs(share - event.before)) return measurement;
  return { ...measurement, time: new Date(Date.parse(event.time) - 1).toISOString() };
}
