import { NoSuchArticle } from '../errors.js';
import type { LinkGraph } from './link-graph.js';
import { computeOutcomes, NO_TARGET, type Outcomes } from './outcomes.js';
import { PredecessorIndex } from './predecessors.js';
import { countWalks, listStartIds, type WalkCounts } from './statistics.js';
import { computeInflow, computeTraffic } from './traffic.js';

/** A page, with a number of walks and their share, from 0 to 1. */
export interface RankedPage {
  title: string;
  url: string;
  walks: number;
  share: number;
}

export interface FilteredGraph extends LinkGraph {
  /** Set if `starts` holds only those that match the SQL condition `where`. `totalStartCount` includes the others. */
  filter?: { where: string; totalStartCount: number };
}

/** A graph's figures for one target. Each is computed on first use, and cached. */
export class GraphAnalysis {
  private readonly cache: {
    outcomes?: Outcomes;
    counts?: WalkCounts;
    inflow?: Int32Array;
    traffic?: Int32Array;
    predecessors?: PredecessorIndex;
  } = {};

  constructor(
    readonly graph: FilteredGraph,
    readonly target = graph.origin.target,
    private readonly targetId = graph.findPageId(target) ?? NO_TARGET,
  ) {}

  get outcomes(): Outcomes {
    this.cache.outcomes ??= computeOutcomes(this.graph.next, this.targetId);
    return this.cache.outcomes;
  }

  get counts(): WalkCounts {
    this.cache.counts ??= countWalks(this.outcomes, listStartIds(this.graph.starts));
    return this.cache.counts;
  }

  get inflow(): Int32Array {
    this.cache.inflow ??= computeInflow(this.outcomes, this.graph.starts);
    return this.cache.inflow;
  }

  get traffic(): Int32Array {
    this.cache.traffic ??= computeTraffic(this.outcomes, this.inflow);
    return this.cache.traffic;
  }

  get predecessors(): PredecessorIndex {
    this.cache.predecessors ??= new PredecessorIndex(this.outcomes, this.inflow);
    return this.cache.predecessors;
  }

  /** Throws NoSuchArticle if `title` is neither a page of the graph nor a redirect to one. */
  requireId(title: string): number {
    const id = this.graph.findPageId(title);
    if (id === undefined) throw new NoSuchArticle(`The results have no page "${title}".`);
    return id;
  }

  getTitle(page: number): string {
    return this.graph.getPage(page).title;
  }

  /** `walks` as a share of all walks. These include the unfinished ones, as a page's traffic does. */
  toShare(walks: number): number {
    return walks && walks / (this.counts.walks + this.counts.unfinished + this.graph.unreadStartCount);
  }

  toRankedPage(page: number, walks: number): RankedPage {
    const { title, url } = this.graph.getPage(page);
    return { title, url, walks, share: this.toShare(walks) };
  }

  /** The analysis of the same graph, but with `page` linking to `link`: a page, DEAD_END or UNKNOWN. */
  withLink(page: number, link: number): GraphAnalysis {
    return new GraphAnalysis({ ...this.graph, next: this.graph.next.with(page, link) }, this.target);
  }
}
