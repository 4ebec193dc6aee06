import { formatTime, parseDate } from '../dates.js';
import { UsageError } from '../errors.js';
import { DEFAULT_MIN_SHARE } from '../graph/timeline.js';
import type { RevisionCacheOptions } from '../revisions/revision-cache.js';

/** The options that the commands on a wiki's past share. */

const TEXTS_PER_REQUEST = 50;

export interface SpanOptions {
  /** A day or a time, in UTC. By default it is a year ago or, for a dump, a year before its last edit. */
  since?: string;
  onProgress?: (progress: HistoryProgress) => void;
}

export interface HistoryProgress {
  /** Revisions that have been read, and that are known to be needed. More come up as old links are found. */
  done: number;
  total: number;
  titles: number;
  /** Of the requests that are known to be needed. */
  fraction: number;
}

/** Returns the start of the span. Throws a UsageError unless it is before `until`. */
export function resolveSince({ since }: SpanOptions, until: string): string {
  const time = parseDate(
    since ?? Temporal.PlainDate.from(until.slice(0, 10)).subtract({ years: 1 }).toString(),
    'start',
  );
  if (time < until) return time;
  throw new UsageError(`The wiki's history ends at ${formatTime(until)}.`, {
    hint: (option) => `Give an earlier ${option('since')}.`,
  });
}

/** Throws a UsageError unless `minShare` is a percentage. */
export function resolveMinShare({ minShare = DEFAULT_MIN_SHARE }: { minShare?: number }): number {
  if (minShare >= 0 && minShare <= 100) return minShare;
  throw new UsageError(`The minimum share ${minShare} is out of range.`, {
    hint: (option) => `${option('minShare')} is a percentage, from 0 to 100.`,
  });
}

/** Converts a revision cache's counts for `onProgress`. */
export function createProgressReporter({ onProgress }: SpanOptions): RevisionCacheOptions['onProgress'] {
  const countRequests = (listingCount: number, textCount: number): number =>
    listingCount + textCount / TEXTS_PER_REQUEST;
  return ({ titles, titlesListed, revisions, revisionsRead }) => {
    const fraction = countRequests(titlesListed, revisionsRead) / Math.max(countRequests(titles, revisions), 1);
    onProgress?.({ done: revisionsRead, total: revisions, titles: titlesListed, fraction });
  };
}
