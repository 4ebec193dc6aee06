import { formatDuration } from '../../format.js';

/** There is no estimate until this fraction is done, or this much time has passed. */
const MIN_FRACTION = 0.05;
const MAX_DELAY_MS = 60_000;

/**
 * Returns a function that formats the time left, given the fraction that is done. It uses the rate of the later part of
 * the run or, with `useAverageRate`, of the whole run, which suits work that comes in bursts.
 */
export function createTimeEstimator({ useAverageRate = false } = {}): (fraction: number) => string {
  let startTime: number | undefined;
  let baseline = { ms: 0, fraction: 0 };
  let nextBaseline = baseline;
  return (fraction) => {
    startTime ??= performance.now();
    const ms = performance.now() - startTime;
    if (!useAverageRate && ms >= 1.5 * nextBaseline.ms) [baseline, nextBaseline] = [nextBaseline, { ms, fraction }];
    if (fraction <= baseline.fraction || (fraction < MIN_FRACTION && ms < MAX_DELAY_MS)) return '';
    return ` · ${formatDuration(((1 - fraction) * (ms - baseline.ms)) / (fraction - baseline.fraction) / 1000)} left`;
  };
}
