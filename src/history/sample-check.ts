import { reachesPercent, type SampleCheck } from '../graph/timeline.js';
import { Cursor } from '../revisions/cursor.js';
import { LinkHistory, type LinkState } from '../revisions/link-history.js';
import { WalkState } from '../revisions/replay.js';
import type { RevisionCache } from '../revisions/revision-cache.js';
import { hashValues } from '../revisions/revision-parser.js';
import type { Timeline } from '../revisions/timeline.js';

/** Each start costs about five requests. */
const SAMPLE_SIZE = 30;
const Z_95 = 1.96;
/** The sample also disagrees if it finds another link on unfollowed pages that together carry this much of the walks. */
const MAX_MISSED_PERCENT = 4;
/** Each disagreement divides the share from which pages are followed by this. */
const THRESHOLD_DIVISOR = 5;

/**
 * Follows the pages that carry `minShare` percent of the walks. The others keep their current link, so many small
 * changes can add up unseen. Therefore it also follows a random sample of the starts exactly at the start of the span,
 * and then ever quieter pages, until both agree. Returns null if it ends up following every page.
 */
export async function followAndCheck(
  timeline: Timeline,
  cache: RevisionCache,
  minShare: number,
): Promise<SampleCheck | null> {
  const { measured, pages } = timeline;
  // The order of hashes is random, yet the same in every run.
  const shuffled = Array.from(measured.starts, (title) => [hashValues(title), title]).sort();
  const sample = shuffled.slice(0, minShare > 0 ? SAMPLE_SIZE : 0).map(([, title]) => title);
  // Concurrently, so that their requests share batches.
  const [, states] = await Promise.all([timeline.follow(), readPaths(sample, measured.target, new LinkHistory(cache))]);
  const outcomes = sample.flatMap((title) => {
    const reaches = reachesTarget(title, measured.target, states);
    return reaches === undefined ? [] : { title, reaches };
  });
  const changedTitles = [...states].flatMap(([title, { kind, link, next, unknown }]) =>
    kind !== 'article' || unknown !== null || [link, next].includes(measured.links.get(title)?.link ?? null)
      ? []
      : title,
  );
  const getMargin = (mismatchCount: number): number =>
    (Z_95 * Math.sqrt(mismatchCount * (1 - sample.length / measured.starts.size))) / outcomes.length;

  for (let followedShare = minShare; timeline.getCoverage().kept > 0;) {
    const walks = new WalkState(measured, pages);
    const errors = outcomes.map(({ title, reaches }) => Number(walks.reachesTarget(title)) - Number(reaches));
    const difference = errors.reduce((sum, error) => sum + error, 0) / errors.length;
    const mismatchCount = errors.filter((error) => error !== 0).length;
    const missedWalkCount = changedTitles.reduce(
      (sum, title) => sum + (pages.has(title) ? 0 : walks.graph.getTraffic(title)),
      0,
    );
    const hasMissedMuch = reachesPercent(missedWalkCount / measured.starts.size, MAX_MISSED_PERCENT);
    // If no start of the sample existed yet, `difference` is NaN, which agrees with nothing.
    if (Math.abs(difference) <= getMargin(mismatchCount) && !hasMissedMuch) {
      // Two mismatches are added, so that a sample without any does not claim certainty.
      const margin = getMargin(mismatchCount + 2);
      return { time: cache.options.since, starts: outcomes.length, difference, margin, followedShare };
    }
    followedShare /= THRESHOLD_DIVISOR;
    await timeline.follow(followedShare);
  }
  return null;
}

/** The pages on the starts' paths at the start of the span. All paths advance together, so that batches are full. */
async function readPaths(starts: string[], target: string, links: LinkHistory): Promise<Map<string, LinkState>> {
  const states = new Map<string, LinkState>();
  for (let titles = new Set([target, ...starts]); titles.size > 0;) {
    const read = async (title: string) => states.set(title, await links.getState(title, new Cursor(links.startKey)));
    await Promise.all(Array.from(titles, read));
    const onward = [...titles].flatMap((title) =>
      title === target && states.get(title)?.kind === 'article' ? [] : (states.get(title)?.next ?? []),
    );
    titles = new Set(onward).difference(states);
  }
  return states;
}

/** Undefined if the start was not an article, or its outcome can't be known. */
function reachesTarget(start: string, target: string, states: ReadonlyMap<string, LinkState>): boolean | undefined {
  const targetState = states.get(target);
  const targetArticle = targetState?.kind === 'article' ? target : targetState?.next;
  const path = new Set([start]);
  for (const title of path) {
    if (title === targetArticle) return true;
    const state = states.get(title);
    if (state?.kind !== 'article' || (state.unknown !== null && state.next === null)) return undefined;
    if (state.next !== null) path.add(state.next);
  }
  return false;
}
