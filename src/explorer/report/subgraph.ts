import { GraphAnalysis } from '../../graph/analysis.js';
import { type LinkGraph, RENDERED } from '../../graph/link-graph.js';
import { DEAD_END, UNKNOWN } from '../../graph/outcomes.js';
import { PredecessorIndex } from '../../graph/predecessors.js';
import type { WalkCounts } from '../../graph/statistics.js';
import { computeInflow } from '../../graph/traffic.js';
import type { ViewSource } from '../view/view-builder.js';
import { type CensusPage, type PackedPage, type SplitData, type TitleEntry, unpackGraph } from './data.js';

type OutcomeCounts = Pick<WalkCounts, 'reached' | 'loop' | 'deadEnd' | 'unfinished'>;

/** What a subgraph knows of the pages that it omits. */
interface OmittedCounts {
  /** For each page, its own walk and those that enter it from omitted predecessors. */
  walks: Int32Array;
  predecessors: Int32Array;
  /** The walks that pass through no page of the subgraph. */
  outside: OutcomeCounts;
}

/**
 * Some pages of a census, each with its path. Every walk is counted at the page where it enters the subgraph, so
 * traffic, shares and what-ifs equal those of the whole census. Only the lengths of the walks are unknown.
 */
class SubgraphAnalysis extends GraphAnalysis {
  private readonly totals: Pick<GraphAnalysis, 'inflow' | 'counts' | 'predecessors'>;

  constructor(
    graph: LinkGraph,
    target: string,
    private readonly omitted: OmittedCounts,
  ) {
    super(graph, target);
    // Live pages come after the census's own, and start no walk.
    const entering = Int32Array.from(graph.next, (_, page) => omitted.walks[page] ?? 0);
    const inflow = computeInflow(this.outcomes, entering);
    const predecessors = new PredecessorIndex(this.outcomes, inflow, omitted.predecessors);
    this.totals = { inflow, predecessors, counts: this.countOutcomes(inflow) };
  }

  override get inflow(): Int32Array {
    return this.totals.inflow;
  }

  override get counts(): WalkCounts {
    return this.totals.counts;
  }

  override get predecessors(): PredecessorIndex {
    return this.totals.predecessors;
  }

  private countOutcomes(inflow: Int32Array): WalkCounts {
    const { next, target, loops } = this.outcomes;
    const { outside } = this.omitted;
    const countEndingIn = (end: number): number =>
      inflow.reduce((sum, walks, page) => (next[page] === end && page !== target ? sum + walks : sum), 0);
    const walksByLoop = Int32Array.from(loops, (members) => members.reduce((sum, page) => sum + inflow[page], 0));
    const reached = outside.reached + (inflow[target] ?? 0);
    const loop = walksByLoop.reduce((sum, walks) => sum + walks, outside.loop);
    const deadEnd = outside.deadEnd + countEndingIn(DEAD_END);
    const unfinished = outside.unfinished + countEndingIn(UNKNOWN);
    const walks = reached + loop + deadEnd;
    // The distances are unknown, and SplitReader shows none. The histogram must still sum to `reached`.
    return { walks, reached, loop, deadEnd, unfinished, walksByLoop, walksByDistance: Int32Array.of(reached) };
  }
}

/** Returns the source for views of the `loaded` pages, which are keyed by their numbers. */
export function analyzeSubgraph(
  data: SplitData,
  loaded: ReadonlyMap<number, CensusPage>,
  redirects: TitleEntry[],
): ViewSource {
  const sorted = [...loaded].sort(([a], [b]) => a - b);
  const ids = new Map(sorted.map(([number], id) => [number, id]));
  const pages = sorted.map(([, page]) => page);
  const toId = (link: number): number => (link < 0 ? link : (ids.get(link) ?? UNKNOWN));
  const dumpDate = data.origin.dates?.[0] ?? '';
  const confirmDate = data.confirmation?.confirmed_at.slice(0, 10) ?? dumpDate;
  const packed = pages.map(({ title, next, confidence }): PackedPage => {
    return [title, toId(next), confidence, confidence === RENDERED ? confirmDate : dumpDate];
  });
  const graph = unpackGraph(data, packed, new Uint8Array(pages.length).fill(1), redirects);

  const walks = Int32Array.from(pages, (page) => page.inflow);
  const predecessors = Int32Array.from(pages, (page) => page.predecessorCount);
  for (const [number, page] of sorted) {
    const parent = ids.get(page.next);
    if (parent === undefined || !isPredecessor(number, pages[parent])) continue;
    walks[parent] -= page.inflow;
    predecessors[parent]--;
  }
  const outside = { reached: 0, loop: 0, deadEnd: 0, unfinished: 0 };
  const omitted = { walks, predecessors, outside };
  const inside = new SubgraphAnalysis(graph, data.target, omitted).counts;
  for (const kind of Object.keys(outside) as (keyof OutcomeCounts)[])
    outside[kind] = data.overview[kind] - inside[kind];

  const subgraph = new SubgraphAnalysis(graph, data.target, omitted);
  // The census knows the distance of a page whose path was too long to load.
  for (const [id, { outcomeCode }] of pages.entries())
    if (outcomeCode >= DEAD_END) subgraph.outcomes.outcomeCodes[id] = outcomeCode;
  return {
    analysis: subgraph,
    site: data.site,
    getFallback: (page) => toId(pages[page].fallback),
    analyze: (variant) => new SubgraphAnalysis(variant, data.target, omitted),
  };
}

/** The target and the members of loops have links too, but don't count as predecessors. */
const isPredecessor = (number: number, { firstPredecessor, predecessorCount }: CensusPage): boolean =>
  number >= firstPredecessor && number < firstPredecessor + predecessorCount;
