import { findDistanceAtRank } from './statistics.js';

/** About as many rows as a terminal shows. */
const DEFAULT_MAX_BINS = 40;
const MAX_BINS_OF_FIXED_WIDTH = 1000;
/** If the distances do not fit into `maxBins`, those above this quantile may go into the open-ended bin. */
const TAIL_QUANTILE = 0.99;

/** The walks whose distance is between `from` and `to`, inclusive. */
export interface Bin {
  from: number;
  to: number;
  walks: number;
  /** True for a last bin that holds all the longer walks, and so has a different width. Its `to` is the longest distance. */
  openEnded: boolean;
}

export interface BinOptions {
  /** The number of distances in each bin. By default, the smallest with which the bins fit into `maxBins`. */
  binWidth?: number;
  maxBins?: number;
}

interface Distribution {
  /** The number of walks for each distance. */
  histogram: Record<number, number>;
  reached: number;
  longest: number | null;
}

/** Groups a histogram into consecutive bins of equal width, followed by at most one open-ended bin. */
export function binHistogram({ histogram, reached, longest }: Distribution, options: BinOptions = {}): Bin[] {
  if (longest === null) return [];
  const { binWidth, maxBins = binWidth ? MAX_BINS_OF_FIXED_WIDTH : DEFAULT_MAX_BINS } = options;
  const shortest = findDistanceAtRank(1, histogram);
  const tailStart = findDistanceAtRank(reached * TAIL_QUANTILE, histogram);
  const countBinsUpTo = (distance: number, width: number): number =>
    Math.floor(distance / width) - Math.floor(shortest / width) + 1;
  const fitsWholly = (width: number): boolean => countBinsUpTo(longest, width) <= maxBins;

  let width = binWidth ?? 1;
  while (!binWidth && !fitsWholly(width) && countBinsUpTo(tailStart, width) >= maxBins) width++;
  const binCount = fitsWholly(width)
    ? countBinsUpTo(longest, width)
    : Math.min(countBinsUpTo(tailStart, width) + 1, maxBins);

  return Array.from({ length: binCount }, (_, index) => {
    const from = (Math.floor(shortest / width) + index) * width;
    const openEnded = index === binCount - 1 && !fitsWholly(width);
    const to = openEnded ? longest : from + width - 1;
    let walks = 0;
    for (let distance = from; distance <= Math.min(to, longest); distance++) walks += histogram[distance] ?? 0;
    return { from, to, walks, openEnded };
  });
}

export function formatBinLabel({ from, to, openEnded }: Bin): string {
  if (openEnded) return `${from}+`;
  return from === to ? `${from}` : `${from}–${to}`;
}
