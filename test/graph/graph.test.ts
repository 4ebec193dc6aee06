import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatShare } from '../../src/graph/headline.js';
import { binHistogram, formatBinLabel } from '../../src/graph/histogram.js';
import { computeOutcomes, DEAD_END, decodeOutcome, NO_TARGET, UNKNOWN } from '../../src/graph/outcomes.js';
import { computePageMetrics } from '../../src/graph/page-metrics.js';
import { createSeededRandom, shuffleIndexes } from '../../src/graph/random.js';
import { selectTopIndexes } from '../../src/graph/ranking.js';
import { computeWilsonInterval, countWalks, listStartIds, summarizeDistances } from '../../src/graph/statistics.js';
import { computeInflow, computeTraffic, countWalksThrough, createReachabilityTest } from '../../src/graph/traffic.js';
import { tracePath } from '../support/graph.js';
import { computeNaiveOutcomes } from '../support/helpers.js';

const graphs = fc
  .integer({ min: 1, max: 30 })
  .chain((size) => fc.array(fc.integer({ min: DEAD_END, max: size - 1 }), { minLength: size, maxLength: size }));
const markAllPages = (next) => new Uint8Array(next.length).fill(1);

test('outcomes and traffic equal following each path by itself', async () => {
  await fc.assert(
    fc.property(graphs, (links) => {
      const next = Int32Array.from(links);
      const outcomes = computeOutcomes(next, 0);
      const expected = computeNaiveOutcomes(
        Object.fromEntries(links.map((to, page) => [page, to < 0 ? null : String(to)])),
        '0',
      );
      expect(
        [...outcomes.outcomeCodes].map((code) => ({ outcome: decodeOutcome(code), distance: code < 0 ? null : code })),
      ).toEqual(Object.values(expected));
      const paths = links.map((_, start) => tracePath(next, start, 0));
      expect([...computeTraffic(outcomes, computeInflow(outcomes, markAllPages(next)))]).toEqual(
        links.map((_, page) => paths.filter((path) => path.includes(page)).length),
      );
      const isOdd = (page) => page % 2 === 1;
      expect(countWalksThrough(outcomes, markAllPages(next), isOdd)).toBe(
        paths.filter((path) => path.some(isOdd)).length,
      );
      const passesThrough = createReachabilityTest(outcomes);
      expect(links.map((_, start) => [...links.keys()].filter((page) => passesThrough(start, page)))).toEqual(
        paths.map((path) => path.toSorted((a, b) => a - b)),
      );
    }),
    { numRuns: 500, seed: 1 },
  );
});

test('a chain of a million pages does not overflow the stack', () => {
  const next = Int32Array.from({ length: 1_000_000 }, (_, page) => page - 1);
  expect(summarizeDistances(countWalks(computeOutcomes(next, 0), listStartIds(markAllPages(next))))).toEqual({
    mean: 499_999.5,
    median: 499_999.5,
    p90: 899_999,
    longest: 999_999,
  });
});

test("Wilson's interval", () => {
  expect(computeWilsonInterval(475, 500).map((end) => end.toFixed(4))).toEqual(['0.9272', '0.9659']);
  expect([computeWilsonInterval(0, 10)[0], computeWilsonInterval(10, 10)[1]]).toEqual([0, 1]);
});

const binDistances = (histogram, options) => {
  const reached = Object.values(histogram).reduce((sum, walks) => sum + walks, 0);
  return binHistogram({ histogram, reached, longest: reached ? Math.max(...Object.keys(histogram)) : null }, options);
};

test('bins are equal and consecutive, except for an open-ended last one, and lose no walk', async () => {
  const histograms = fc.dictionary(fc.nat(500).map(String), fc.integer({ min: 1, max: 100_000 }), { minKeys: 1 });
  const check = (histogram, binWidth) => {
    const bins = binDistances(histogram, { binWidth, maxBins: 16 });
    expect(bins.length).toBeLessThanOrEqual(16);
    expect(bins.slice(0, -1).filter(({ openEnded }) => openEnded)).toEqual([]);
    const width = binWidth ?? bins[0].to - bins[0].from + 1;
    for (const [index, { from, to, walks, openEnded }] of bins.entries()) {
      expect(from).toBe(bins[0].from + index * width);
      if (!openEnded) expect(to).toBe(from + width - 1);
      const entries = Object.entries(histogram).filter(([distance]) => from <= +distance && +distance <= to);
      expect(walks).toBe(entries.reduce((sum, [, count]) => sum + count, 0));
    }
    expect(bins[0].from).toBeLessThanOrEqual(Math.min(...Object.keys(histogram)));
    expect(bins.at(-1).to).toBeGreaterThanOrEqual(Math.max(...Object.keys(histogram)));
  };
  await fc.assert(fc.property(histograms, fc.option(fc.integer({ min: 1, max: 60 }), { nil: undefined }), check), {
    seed: 1,
  });
});

test('each distance has a bin of its own if they fit, and a few long walks do not widen the bins', () => {
  expect(binDistances({ 1: 1, 30: 1 })).toHaveLength(30);
  expect(binDistances({ 2: 500, 3: 500, 365: 1 }).map(formatBinLabel)).toEqual(['2', '3', '4+']);
});

test('the headline is a range if unfinished walks could move the share by over a point', () => {
  expect(formatShare({ share: 1, possible: [0.1, 1] })).toBe('10.0% to 100.0%');
  expect(formatShare({ share: 1, possible: [0.99, 1] })).toBe('100.0%');
  expect(formatShare({ share: 0, possible: [0, 0.011] })).toBe('0.0% to 1.1%');
});

test('page metrics equal following each path to its end', async () => {
  const check = (links) => {
    const next = Int32Array.from(links, (link, page) => (link === page ? UNKNOWN : link));
    const paths = links.map((_, page) => tracePath(next, page, NO_TARGET));
    const metrics = computePageMetrics(next, markAllPages(next));
    expect([...metrics.clicksToEnd]).toEqual(
      paths.map((path) => (next[path.at(-1)] === UNKNOWN ? -1 : path.length - 1)),
    );
    expect([...metrics.funnels]).toEqual(
      links.map((_, page) => paths.filter((path) => next[path.at(-1)] === page).length),
    );
  };
  await fc.assert(fc.property(graphs, check), { seed: 3 });
});

test('the highest values equal a full sort', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(50), { maxLength: 3000, size: 'max' }), (values) => {
      const sorted = [...values.keys()].filter((index) => values[index] > 0).sort((a, b) => values[b] - values[a]);
      expect(selectTopIndexes(values, 7)).toEqual(sorted.slice(0, 7));
    }),
    { numRuns: 30, seed: 1 },
  );
});

test('in a shuffle, each item is equally likely at each index', () => {
  const random = createSeededRandom(1);
  const counts = Array(30).fill(0);
  for (let round = 0; round < 10_000; round++)
    for (const [index, item] of [...shuffleIndexes(10, random)].slice(0, 3).entries()) counts[index * 10 + item]++;
  // Each count has a mean of 1,000 and a standard deviation of 30.
  expect(counts.filter((count) => Math.abs(count - 1000) > 120)).toEqual([]);
});
