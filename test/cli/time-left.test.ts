import { afterEach, expect, test, vi } from 'vitest';
import { createTimeEstimator } from '../../src/cli/print/time-left.js';

afterEach(() => vi.restoreAllMocks());

/** Returns the estimate at each second of a run. */
function listEstimates(seconds, getFraction, options) {
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const estimateTimeLeft = createTimeEstimator(options);
  return Array.from({ length: seconds }, (_, second) => {
    now.mockReturnValue(second * 1000);
    return estimateTimeLeft(getFraction(second));
  });
}

test('the time left is withheld at first, and later ignores a slow start', () => {
  const shown = listEstimates(100, (second) => Math.max(second / 2000, (second - 20) / 80));
  expect([shown[10], shown[70]]).toEqual(['', ' · 30 s left']);
});

test('a long job gets an estimate after a minute', () => {
  expect(listEstimates(61, (second) => second / 7260).at(-1)).toBe(' · 2.0 h left');
});

test('with the average rate, a pause between bursts does not inflate the estimate', () => {
  const estimates = listEstimates(100, (second) => Math.ceil(second / 50) / 4, { useAverageRate: true });
  expect(estimates[89]).toBe(' · 89 s left');
});
