import type { GraphAnalysis, RankedPage } from './analysis.js';
import type { Bin } from './histogram.js';
import { type Basis, type Confirmation, NOT_SURE, type Origin, PARTLY_READ, SURE } from './link-graph.js';
import { computeEndpoints, DEAD_END, NO_TARGET } from './outcomes.js';
import { selectTopIndexes, selectTopItems } from './ranking.js';
import {
  computeWilsonInterval,
  countWalks,
  type DistanceSummary,
  summarizeDistances,
  type WalkCounts,
} from './statistics.js';
import { countWalksThrough } from './traffic.js';

const LIST_LENGTH = 5;
const MAX_LOOP_MEMBERS = 100;

export interface Stats extends Origin, DistanceSummary {
  /** The article that the target's title leads to. Null if the file has no such page. */
  targetArticle: string | null;
  targetKnown: boolean;
  basis: Basis;
  /** The SQL condition that selected the starts, if there was one. */
  where?: string;
  /** Finished walks. */
  walks: number;
  unfinished: number;
  reached: number;
  loop: number;
  deadEnd: number;
  /** Of the finished walks, from 0 to 1. So are the shares in `loops`, `deadEnds` and `gateway`. */
  share: number;
  /** Wilson's 95% interval; null unless the starts are a random sample. */
  interval: [number, number] | null;
  /** The share of all walks if none, and if all, of the unfinished ones reach the target. Null if all are finished. */
  possible: [number, number] | null;
  /** The number of walks that reach the target, for each distance. */
  histogram: Record<string, number>;
  /** The histogram in bins, if `binWidth` was set. */
  bins?: Bin[];
  /** The five loops, and the five dead ends, at which the most walks end. */
  loops: Loop[];
  deadEnds: RankedPage[];
  /** The page from which the most walks reach the target in one click. */
  gateway: RankedPage | null;
  /** Pages that count as dead ends because their lead has no link, in a source that has only leads. */
  leadOnlyDeadEnds: number;
  /** Null if every link was read from a rendered page. */
  wikitext: WikitextStats | null;
}

export interface WikitextStats {
  pages: number;
  notSure: number;
  notSureShare: number;
  /** The share of the walks that follow at least one link that is not sure. */
  affectedShare: number;
  /** Of the pages whose link is not sure, those with the most traffic. */
  busiestNotSure: RankedPage[];
  confirmation: Confirmation | null;
}

export interface Loop {
  /** In link order, from the member at which most walks enter; at most 100. */
  members: string[];
  size: number;
  walks: number;
  share: number;
  /** The members at which walks enter the loop, by their number. */
  entries: RankedPage[];
}

/** A set of walks. `inflow` need only be right at their endpoints (see `computeEndpoints`). */
type WalkSet = Pick<GraphAnalysis, 'counts' | 'inflow'>;

export function computeStats(analysis: GraphAnalysis): Stats {
  return createStatsBuilder(analysis)(analysis, analysis.graph.unreadStartCount);
}

/** The stats of each group of starts. The time for a group depends on its size, not on that of the graph. */
export function computeGroupStats(analysis: GraphAnalysis, groups: readonly Int32Array[]): Stats[] {
  const buildStats = createStatsBuilder(analysis);
  const endpoints = computeEndpoints(analysis.outcomes);
  const inflow = new Int32Array(endpoints.length);
  return groups.map((startIds) => {
    for (let index = 0; index < startIds.length; index++) inflow[endpoints[startIds[index]]]++;
    const stats = buildStats({ counts: countWalks(analysis.outcomes, startIds), inflow }, 0);
    for (let index = 0; index < startIds.length; index++) inflow[endpoints[startIds[index]]] = 0;
    return stats;
  });
}

/** Computes once what does not depend on the set of walks, and returns a function that adds the rest. */
function createStatsBuilder(analysis: GraphAnalysis): (walkSet: WalkSet, unreadStartCount: number) => Stats {
  const { graph, outcomes } = analysis;
  const gateways: number[] = [];
  const deadEnds: number[] = [];
  for (let page = 0; page < graph.next.length; page++) {
    if (outcomes.outcomeCodes[page] === 1) gateways.push(page);
    else if (graph.next[page] === DEAD_END) deadEnds.push(page);
  }
  const targetKnown = outcomes.target !== NO_TARGET;
  const targetArticle = targetKnown ? analysis.getTitle(outcomes.target) : null;
  const leadOnlyDeadEnds = deadEnds.filter((page) => graph.linkConfidence[page] === PARTLY_READ).length;
  const walkDeadEnds = deadEnds.filter((page) => page !== outcomes.target);
  const wikitext = computeWikitextStats(analysis);

  return (walkSet, unreadStartCount) => {
    const { counts, inflow } = walkSet;
    const { walks, reached, loop, deadEnd } = counts;
    const unfinished = counts.unfinished + unreadStartCount;
    const rankEndpoints = (pages: number[], limit: number): RankedPage[] =>
      selectTopItems(pages, limit, (page) => inflow[page]).map((page) => describeEndpoint(analysis, walkSet, page));
    return {
      ...graph.origin,
      target: analysis.target,
      targetArticle,
      targetKnown,
      basis: graph.basis,
      ...(graph.filter && { where: graph.filter.where }),
      walks,
      unfinished,
      reached,
      loop,
      deadEnd,
      share: walks && reached / walks,
      interval: computeInterval(analysis, counts),
      possible: unfinished > 0 ? [reached / (walks + unfinished), (reached + unfinished) / (walks + unfinished)] : null,
      ...summarizeDistances(counts),
      histogram: buildHistogram(counts),
      loops: rankLoops(analysis, LIST_LENGTH, walkSet),
      deadEnds: rankEndpoints(walkDeadEnds, LIST_LENGTH),
      gateway: rankEndpoints(gateways, 1).at(0) ?? null,
      leadOnlyDeadEnds,
      wikitext,
    };
  };
}

function buildHistogram({ walksByDistance }: WalkCounts): Stats['histogram'] {
  const distances: number[] = [];
  for (let distance = 0; distance < walksByDistance.length; distance++)
    if (walksByDistance[distance] > 0) distances.push(distance);
  // V8 adds sparse integer keys to an object far more slowly than it parses them.
  if (distances.length < walksByDistance.length / 2)
    return JSON.parse(`{${distances.map((distance) => `"${distance}":${walksByDistance[distance]}`)}}`);
  const histogram: Stats['histogram'] = {};
  for (const distance of distances) histogram[distance] = walksByDistance[distance];
  return histogram;
}

function computeInterval({ graph, counts: allCounts }: GraphAnalysis, counts: WalkCounts): Stats['interval'] {
  if (graph.basis !== 'random' || counts.walks === 0) return null;
  // A subset of a random sample covers the same fraction of its population as the whole sample does of the wiki.
  const totalStartCount = graph.filter?.totalStartCount ?? allCounts.walks + allCounts.unfinished;
  const { articles } = graph.origin;
  const population = articles && (articles * (counts.walks + counts.unfinished)) / totalStartCount;
  return computeWilsonInterval(counts.reached, counts.walks, population);
}

function computeWikitextStats(analysis: GraphAnalysis): WikitextStats | null {
  const { linkConfidence, confirmation } = analysis.graph;
  const pageCounts = new Int32Array(PARTLY_READ + 1);
  for (let page = 0; page < linkConfidence.length; page++) pageCounts[linkConfidence[page]]++;
  const notSure = pageCounts[NOT_SURE];
  const pages = pageCounts[SURE] + notSure;
  if (pages === 0) return null;
  const isNotSure = (page: number): boolean => linkConfidence[page] === NOT_SURE && page !== analysis.outcomes.target;
  return {
    pages,
    notSure,
    notSureShare: notSure / pages,
    affectedShare: analysis.toShare(countWalksThrough(analysis.outcomes, analysis.graph.starts, isNotSure)),
    busiestNotSure: rankByTraffic(analysis, LIST_LENGTH, isNotSure),
    confirmation,
  };
}

function describeEndpoint(analysis: GraphAnalysis, { counts, inflow }: WalkSet, page: number): RankedPage {
  return { ...analysis.toRankedPage(page, inflow[page]), share: inflow[page] / counts.walks };
}

/** The loops in which walks end, by the number of these walks. */
export function rankLoops(analysis: GraphAnalysis, limit: number, walkSet: WalkSet = analysis): Loop[] {
  const { walksByLoop, walks } = walkSet.counts;
  return selectTopIndexes(walksByLoop, limit).map((index) => {
    const members = analysis.outcomes.loops[index];
    const entries = selectTopItems(members, MAX_LOOP_MEMBERS, (page) => walkSet.inflow[page]);
    return {
      members: listLoopTitles(analysis, members, entries[0]),
      size: members.length,
      walks: walksByLoop[index],
      share: walksByLoop[index] / walks,
      entries: entries.map((page) => describeEndpoint(analysis, walkSet, page)),
    };
  });
}

/** The titles of a loop's `members` in link order, beginning with `firstPage`; at most 100. */
export function listLoopTitles(analysis: GraphAnalysis, members: readonly number[], firstPage: number): string[] {
  const firstIndex = members.indexOf(firstPage);
  const rotated = [...members.slice(firstIndex), ...members.slice(0, firstIndex)];
  return rotated.slice(0, MAX_LOOP_MEMBERS).map((page) => analysis.getTitle(page));
}

/** The pages that the most walks pass through, except the target. */
export function rankByTraffic(
  analysis: GraphAnalysis,
  limit: number,
  accept: (page: number) => boolean = () => true,
): RankedPage[] {
  const { traffic, outcomes } = analysis;
  const pages = selectTopIndexes(traffic, limit, (page) => page !== outcomes.target && accept(page));
  return pages.map((page) => analysis.toRankedPage(page, traffic[page]));
}
