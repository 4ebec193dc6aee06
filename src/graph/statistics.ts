import { DEAD_END, getLoopIndex, type Outcomes, UNKNOWN } from './outcomes.js';

export interface WalkCounts {
  /** Finished walks. */
  walks: number;
  unfinished: number;
  reached: number;
  loop: number;
  deadEnd: number;
  /** The walks that reach the target, indexed by their distance. */
  walksByDistance: Int32Array;
  /** The walks that end in each loop. */
  walksByLoop: Int32Array;
}

/** The ids of the pages at which `starts` is not 0. */
export function listStartIds(starts: Uint8Array): Int32Array {
  const ids = new Int32Array(starts.length);
  let count = 0;
  for (let page = 0; page < starts.length; page++) if (starts[page]) ids[count++] = page;
  return ids.subarray(0, count);
}

export function countWalks({ outcomeCodes, loops }: Outcomes, startIds: Int32Array): WalkCounts {
  let maxDistance = -1;
  for (let index = 0; index < startIds.length; index++)
    maxDistance = Math.max(maxDistance, outcomeCodes[startIds[index]]);
  const walksByDistance = new Int32Array(maxDistance + 1);
  const walksByLoop = new Int32Array(loops.length);
  let [reached, loop, deadEnd, unfinished] = [0, 0, 0, 0];
  for (let index = 0; index < startIds.length; index++) {
    const code = outcomeCodes[startIds[index]];
    if (code >= 0) {
      reached++;
      walksByDistance[code]++;
    } else if (code === DEAD_END) deadEnd++;
    else if (code === UNKNOWN) unfinished++;
    else {
      loop++;
      walksByLoop[getLoopIndex(code)]++;
    }
  }
  return { walks: reached + loop + deadEnd, unfinished, reached, loop, deadEnd, walksByDistance, walksByLoop };
}

export interface DistanceSummary {
  mean: number | null;
  median: number | null;
  /** The 90th percentile. */
  p90: number | null;
  longest: number | null;
}

/** The distance of the walk with this `rank`, where the shortest walk has rank 1. */
export function findDistanceAtRank(rank: number, histogram: Record<number, number>): number {
  let distance = 0;
  for (let total = histogram[0] ?? 0; total < rank; total += histogram[distance] ?? 0) distance++;
  return distance;
}

export function summarizeDistances({ walksByDistance, reached }: WalkCounts): DistanceSummary {
  if (reached === 0) return { mean: null, median: null, p90: null, longest: null };
  const findDistance = (rank: number): number => findDistanceAtRank(rank, walksByDistance);
  let totalDistance = 0;
  for (let distance = 0; distance < walksByDistance.length; distance++)
    totalDistance += distance * walksByDistance[distance];
  return {
    mean: totalDistance / reached,
    median: (findDistance(Math.ceil(reached / 2)) + findDistance(Math.floor(reached / 2) + 1)) / 2,
    p90: findDistance(Math.ceil((reached * 9) / 10)),
    longest: walksByDistance.length - 1,
  };
}

const Z_95 = 1.959963984540054;

/** Wilson's 95% interval for a share. If the size of the `population` is known, the finite population correction applies. */
export function computeWilsonInterval(
  successes: number,
  trials: number,
  population: number | null = null,
): [number, number] {
  const share = successes / trials;
  if (population !== null && trials >= population) return [share, share];
  const weight = Z_95 ** 2 / (population === null ? trials : (trials * (population - 1)) / (population - trials));
  const center = share + weight / 2;
  const halfWidth = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4);
  return [
    successes === 0 ? 0 : (center - halfWidth) / (1 + weight),
    share === 1 ? 1 : (center + halfWidth) / (1 + weight),
  ];
}

/** The minimum number of walks for which the interval lies within `margin` of `share`. Both run from 0 to 1. */
function computeSampleSize(share: number, margin: number, population: number | null = null): number {
  const isWithinMargin = (walks: number): boolean => {
    const [low, high] = computeWilsonInterval(share * walks, walks, population);
    return Math.max(share - low, high - share) <= margin;
  };
  let [lowerBound, upperBound] = [0, 1];
  while (!isWithinMargin(upperBound)) [lowerBound, upperBound] = [upperBound, upperBound * 2];
  while (upperBound - lowerBound > 1) {
    const middle = Math.floor((lowerBound + upperBound) / 2);
    if (isWithinMargin(middle)) upperBound = middle;
    else lowerBound = middle;
  }
  return upperBound;
}

const MAX_FIRST_ROUND_SIZE = 200;

/**
 * The number of walks to add before the interval is checked again; 0 once it is within `margin`. Checking after every
 * walk would bias the estimate (optional stopping), so each round completes the sample size that the current share needs.
 */
export function computeNextRoundSize(
  reached: number,
  walks: number,
  margin: number,
  population: number | null,
): number {
  const firstRoundSize = Math.min(MAX_FIRST_ROUND_SIZE, computeSampleSize(0.5, margin, population));
  if (walks < firstRoundSize) return firstRoundSize - walks;
  const remaining = computeSampleSize(reached / walks, margin, population) - walks;
  return remaining <= 0 ? 0 : Math.max(remaining, Math.ceil(walks / 50));
}
