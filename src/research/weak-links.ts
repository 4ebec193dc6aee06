import { openDataset } from '../dataset/dataset.js';
import { formatCount } from '../format.js';
import type { RankedPage } from '../graph/analysis.js';
import { createOutcomeChangePredicate } from '../graph/attribution.js';
import { indexChains } from '../graph/chains.js';
import { UNKNOWN } from '../graph/outcomes.js';
import { selectTopIndexes } from '../graph/ranking.js';
import type { StudyOptions } from './analysis.js';
import { FallbackGraph, type WhatIfOptions } from './fallbacks.js';

const DEFAULT_LIMIT = 10;
/** Each fallback costs about five requests. */
const MAX_FETCHED_FALLBACKS = 100;
const FALLBACKS_PER_ROUND = 10;

/** What removing a page's link does to the walks that reach the target through it. They all have the same outcome. */
const [NO_LOSS, LOSS, UNKNOWN_LOSS] = [1, 2, 3];

export interface WeakLinkOptions {
  /** The length of the ranking. Default 10. */
  limit?: number;
  /** Merge consecutive pages with equal traffic and loss into one entry, which lists them in `chain`. */
  chains?: boolean;
}

interface RemovedLink {
  title: string;
  link: string;
  /** The link that would take over. Null if the page would be a dead end, or if `fallbackKnown` is false. */
  fallback: string | null;
  fallbackKnown: boolean;
}

export interface WeakLink extends RankedPage, RemovedLink {
  /** The walks that would no longer reach the target without this link: `walks` or 0. Null if the fallback's path is unknown. */
  lost: number | null;
  /** The share of the finished walks that would still reach the target. Null if `lost` is. */
  shareWithout: number | null;
  /** The range of that share, as in `Stats`. Null if all walks would be finished. */
  possible: [number, number] | null;
  chain?: RemovedLink[];
}

/** The pages of one entry, and the effect of removing the link of any of them. */
interface RankedChain {
  pages: number[];
  effect: number;
}

/**
 * Ranks links by the walks that would no longer reach the target if the link were removed and its fallback took over.
 * An unknown loss is ranked by its maximum, and links with no loss by their traffic. Throws like `stats`.
 */
export function weakLinks(options: StudyOptions & WeakLinkOptions = {}): WeakLink[] {
  using dataset = openDataset(options, 'read');
  const graph = new FallbackGraph(dataset, options);
  return describeRanking(graph, rankLinks(graph, options), options);
}

/** Like `weakLinks`, but reads from the wiki the fallbacks that a walk file lacks. It stops after 100, or `limit` if more. */
export async function weakLinksFetching(options: WhatIfOptions & WeakLinkOptions = {}): Promise<WeakLink[]> {
  using dataset = openDataset(options, 'read');
  const graph = new FallbackGraph(dataset, options);
  const maxFetchCount = Math.max(MAX_FETCHED_FALLBACKS, options.limit ?? 0);
  const attemptedPages = new Set<number>();
  let ranking = rankLinks(graph, options);
  // A fallback that turns out to be harmless moves its link down, and so brings another unknown one into the ranking.
  while (graph.canFetch) {
    const pages = ranking
      .flatMap(({ pages, effect }) => (effect === UNKNOWN_LOSS ? pages : []))
      .filter((page) => !attemptedPages.has(page))
      .slice(0, FALLBACKS_PER_ROUND);
    if (pages.length === 0) break;
    if (attemptedPages.size >= maxFetchCount) {
      options.onNotice?.(
        `Stopped after ${formatCount(attemptedPages.size, 'fallback link')}. "philo whatif PAGE" reads any other.`,
      );
      break;
    }
    if (attemptedPages.size === 0) options.onNotice?.('Reading the fallback links that the file lacks…');
    for (const page of pages) attemptedPages.add(page);
    if (!(await graph.fetchFallbacks(pages))) break;
    ranking = rankLinks(graph, options);
  }
  return describeRanking(graph, ranking, options);
}

function rankLinks(graph: FallbackGraph, { limit = DEFAULT_LIMIT, chains }: WeakLinkOptions): RankedChain[] {
  const { traffic, outcomes } = graph.analysis;
  const { outcomeCodes } = outcomes;
  const changesOutcome = createOutcomeChangePredicate(outcomes);
  const effects = new Uint8Array(traffic.length);
  const getEffect = (page: number): number => {
    if (effects[page] || outcomeCodes[page] <= 0) return effects[page];
    const fallback = graph.getFallback(page);
    if (fallback === UNKNOWN || outcomeCodes[fallback] === UNKNOWN) effects[page] = UNKNOWN_LOSS;
    else effects[page] = changesOutcome(page, fallback) ? LOSS : NO_LOSS;
    return effects[page];
  };
  const chainIndex = chains
    ? indexChains(graph.analysis, (page, next) => getEffect(page) === getEffect(next))
    : undefined;
  const selectPages = (...accepted: number[]): number[] =>
    selectTopIndexes(
      traffic,
      limit,
      (page) => chainIndex?.isFirstPage(page) !== false && accepted.includes(getEffect(page)),
    );
  return [...selectPages(LOSS, UNKNOWN_LOSS), ...selectPages(NO_LOSS)]
    .slice(0, limit)
    .map((page) => ({ pages: chainIndex?.listPages(page) ?? [page], effect: effects[page] }));
}

function describeRanking(graph: FallbackGraph, ranking: RankedChain[], { chains }: WeakLinkOptions): WeakLink[] {
  graph.warnIfFallbacksMissing();
  const { analysis } = graph;
  const { reached, walks: finished } = analysis.counts;
  const unfinished = analysis.counts.unfinished + analysis.graph.unreadStartCount;
  const describeLink = (page: number): RemovedLink => {
    const fallback = graph.getFallback(page);
    return {
      title: analysis.getTitle(page),
      link: analysis.getTitle(analysis.graph.next[page]),
      fallback: fallback < 0 ? null : analysis.getTitle(fallback),
      fallbackKnown: fallback !== UNKNOWN,
    };
  };
  return ranking.map(({ pages, effect }) => {
    const walks = analysis.traffic[pages[0]];
    const lost = effect === UNKNOWN_LOSS ? null : walks * Number(effect === LOSS);
    const [minReached, maxReached] = [reached - (lost ?? walks), reached - (lost ?? 0) + unfinished];
    return {
      ...analysis.toRankedPage(pages[0], walks),
      ...describeLink(pages[0]),
      lost,
      shareWithout: lost === null ? null : minReached / finished,
      possible: minReached < maxReached ? [analysis.toShare(minReached), analysis.toShare(maxReached)] : null,
      ...(chains && { chain: pages.map(describeLink) }),
    };
  });
}
