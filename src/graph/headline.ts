import { formatCount, formatInterval, formatPercent } from '../format.js';
import type { Stats } from './summary.js';

/** One percentage point, plus a tolerance for rounding errors. */
const MAX_SHARE_ERROR = 0.01 + 1e-12;

type Share = Pick<Stats, 'share' | 'possible'>;

/** Whether the unfinished walks could move the share by more than a percentage point. */
export const isShareUncertain = ({ share, possible }: Share): boolean =>
  possible?.some((bound) => Math.abs(bound - share) > MAX_SHARE_ERROR) ?? false;

export const formatRange = ([low, high]: [number, number]): string => `${formatPercent(low)} to ${formatPercent(high)}`;

/** The figure to lead with: the share, or the range that it lies in if the unfinished walks make it uncertain. */
export const formatShare = (stats: Share): string =>
  stats.possible && isShareUncertain(stats) ? formatRange(stats.possible) : formatPercent(stats.share);

/** What qualifies the figure of `formatShare`: the cause of its range, or its 95% interval. Null if it is exact. */
export function formatShareQualifier(stats: Share & Pick<Stats, 'interval' | 'unfinished'>): string | null {
  if (isShareUncertain(stats)) return `${formatCount(stats.unfinished, 'walk')} unfinished`;
  return stats.interval && formatInterval(stats.interval);
}
