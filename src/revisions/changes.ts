import type { ChangeCause, Gap, LinkChange, LinkInterval } from '../graph/timeline.js';
import { getKeyRevision, getKeyTime, type RevisionKey, toKeyAfter } from '../sources/revision.js';
import type { Observation } from '../store/measured-links.js';
import { DataUnavailableError } from '../traversal/page-source.js';
import type { LogEntry } from '../traversal/wiki-history.js';
import { Cursor } from './cursor.js';
import type { LinkHistory } from './link-history.js';
import { findRevisionIndex, type RevisionCache } from './revision-cache.js';

const BRIEF_CHANGE_MS = 3_600_000;
/** An edit this close to a page's recorded read time may have come before or after the response. */
const READ_TOLERANCE_MS = 60_000;

const UNEXPLAINED_REASON = 'a measurement saw a link that its revisions do not explain';

const isBlank = ({ unknown, link }: LinkInterval): boolean => unknown !== null && link === null;

/**
 * Corrects a page's intervals by the links that measurements saw. An unknown link takes the observed one. Where a
 * rendered page contradicts the revisions, the rendered page wins, and the cause of that change is unknown.
 */
export async function applyObservations(
  intervals: readonly LinkInterval[],
  observations: readonly Observation[],
  links: LinkHistory,
): Promise<LinkInterval[]> {
  const correct = async (interval: LinkInterval, index: number): Promise<LinkInterval[]> => {
    const isRelevant = ({ time, isRendered }: Observation): boolean =>
      (isRendered || isBlank(interval)) &&
      toKeyAfter(time) >= interval.from &&
      !(toKeyAfter(time) >= intervals[index + 1]?.from);
    const relevant = interval.kind === 'article' ? observations.filter(isRelevant) : [];
    const parts = relevant.map(async (observation, position): Promise<LinkInterval> => {
      const part = await applyObservation(intervals, index, observation, links);
      return position === 0 ? part : { ...part, from: toKeyAfter(observation.time), cause: 'unknown' };
    });
    return relevant.length > 0 ? Promise.all(parts) : [interval];
  };
  return observations.length === 0 ? [...intervals] : (await Promise.all(intervals.map(correct))).flat();
}

/** Returns the interval at `index`, with the observed link if it lacks or contradicts that. */
async function applyObservation(
  intervals: readonly LinkInterval[],
  index: number,
  observation: Observation,
  links: LinkHistory,
): Promise<LinkInterval> {
  const interval = intervals[index];
  const hasSameLink =
    observation.next === interval.next || (interval.link !== null && observation.link === interval.link);
  if (hasSameLink && !isBlank(interval)) return interval;
  const next = await resolveObservation(observation, links);
  if (isBlank(interval)) return { ...interval, link: next, next };
  // A wiki renders the pages that use a template again only some time after its edit.
  const isLate = interval.cause === 'template' && next === intervals[index - 1]?.next;
  if (isLate || listNearbyLinks(intervals, observation.time).includes(next)) return interval;
  return { ...interval, link: next, next, cause: 'unknown', unknown: UNEXPLAINED_REASON };
}

/** The articles that a page led to at about `time`. */
function listNearbyLinks(intervals: readonly LinkInterval[], time: string): (string | null)[] {
  const [from, to] = [-1, 1].map((sign) => new Date(Date.parse(time) + sign * READ_TOLERANCE_MS).toISOString());
  return intervals
    .filter((interval, index) => !isBlank(interval) && interval.from <= to && !(intervals[index + 1]?.from < from))
    .map(({ next }) => next);
}

/** The current title of the article that was observed. */
async function resolveObservation({ time, next }: Observation, links: LinkHistory): Promise<string | null> {
  try {
    const destination = next === null ? undefined : await links.locate(next, new Cursor(toKeyAfter(time)), true);
    return destination && 'article' in destination ? destination.article : next;
  } catch (error) {
    if (error instanceof DataUnavailableError) return next;
    throw error;
  }
}

/**
 * Gives an interval whose link is unknown the previous known link, or else the next one, and joins equal neighbours.
 * The edit that ends such an interval is not blamed, because the link may have changed at any time during it.
 */
export function mergeIntervals(intervals: readonly LinkInterval[]): LinkInterval[] {
  const knownByKind = new Map(
    intervals.toReversed().flatMap((interval) => (isBlank(interval) ? [] : [[interval.kind, interval]])),
  );
  const filled = intervals.map((interval, index): LinkInterval => {
    if (!isBlank(interval)) knownByKind.set(interval.kind, interval);
    const { link, next } = knownByKind.get(interval.kind) ?? interval;
    const followsBlank = index > 0 && isBlank(intervals[index - 1]);
    const isUnexplained = followsBlank && (interval.cause === 'edit' || interval.cause === 'template');
    return { ...interval, link, next, cause: isUnexplained ? 'unknown' : interval.cause };
  });
  const fields = ['kind', 'link', 'next', 'unknown'] as const;
  return filled.filter(
    (interval, index) => index === 0 || fields.some((field) => interval[field] !== filled[index - 1][field]),
  );
}

/** The changes between a page's merged intervals, oldest first, by key. */
export async function listChanges(
  title: string,
  intervals: readonly LinkInterval[],
  cache: RevisionCache,
): Promise<Map<RevisionKey, LinkChange>> {
  const changes = new Map<RevisionKey, LinkChange>();
  const wasRedirect: boolean[] = [];
  for (const [index, interval] of intervals.entries()) {
    const [previous, { from, kind, next }] = [intervals[index - 1], interval];
    if (!previous || [previous.kind, kind].includes('absent')) continue;
    if (previous.kind === kind && previous.next === next) continue;
    wasRedirect.push(previous.kind === 'redirect');
    changes.set(from, {
      time: getKeyTime(from),
      title,
      from: previous.next,
      to: next,
      redirect: kind === 'redirect',
      ...(await getAttribution(interval, cache)),
      until: null,
      brief: false,
      exact: previous.unknown === null,
    });
  }
  const list = [...changes.values()];
  for (const [index, change] of list.entries()) {
    change.until = list[index + 1]?.time ?? null;
    // An edit that ends one brief change does not begin another.
    for (const undone of change.brief ? [] : listUntilUndone(list, index, wasRedirect[index])) undone.brief = true;
  }
  return changes;
}

async function getAttribution(
  { from, cause, edited }: LinkInterval,
  cache: RevisionCache,
): Promise<Pick<LinkChange, 'cause' | 'edited' | 'revision' | 'user' | 'summary' | 'diffUrl'>> {
  if (cause === 'unknown' || edited === null)
    return { cause: 'unknown', edited: null, revision: null, user: null, summary: null, diffUrl: null };
  const [page, revision] = [await cache.getTitle(edited), getKeyRevision(from)];
  const action =
    revision === null ? findLogEntry(page.log, getKeyTime(from), cause) : page.revisions[findRevisionIndex(page, from)];
  const diffUrl = revision === null ? null : cache.options.history.getDiffUrl(revision);
  return { cause, edited, revision, user: action?.user ?? null, summary: action?.comment ?? null, diffUrl };
}

/** The log entry of a deletion or a restoration. */
export const findLogEntry = (log: readonly LogEntry[] | null, time: string, cause: ChangeCause): LogEntry | undefined =>
  log?.findLast((entry) => entry.time === time && entry.action === (cause === 'deletion' ? 'deleted' : 'restored'));

/** The changes from `first` to the one that brings the old link back, if that comes within BRIEF_CHANGE_MS. */
function listUntilUndone(changes: readonly LinkChange[], first: number, wasRedirect: boolean): LinkChange[] {
  const deadline = Date.parse(changes[first].time) + BRIEF_CHANGE_MS;
  for (let index = first + 1; index < changes.length && Date.parse(changes[index].time) <= deadline; index++)
    if (changes[index].to === changes[first].from && changes[index].redirect === wasRedirect)
      return changes.slice(first, index + 1);
  return [];
}

export function getGap(title: string, intervals: readonly LinkInterval[], index: number): Gap | undefined {
  const { from, unknown: reason } = intervals[index];
  const until = index + 1 < intervals.length ? getKeyTime(intervals[index + 1].from) : null;
  return reason === null ? undefined : { title, time: getKeyTime(from), until, reason };
}
