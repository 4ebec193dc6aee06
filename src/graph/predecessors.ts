import type { Outcomes } from './outcomes.js';
import { selectTopItems } from './ranking.js';

/** The reversed graph, as a forest. It leaves out the links of the target and of loop members, so these pages are roots. */
export class PredecessorIndex {
  private readonly firstChild: Int32Array;
  private readonly nextSibling: Int32Array;
  private readonly isRoot: Uint8Array;

  constructor(
    private readonly outcomes: Outcomes,
    private readonly inflow: Int32Array,
    /** For a subgraph: the number of each page's predecessors that it omits. */
    private readonly omittedCounts?: Int32Array,
  ) {
    const { next, target, loops } = outcomes;
    this.firstChild = new Int32Array(next.length).fill(-1);
    this.nextSibling = new Int32Array(next.length);
    this.isRoot = new Uint8Array(next.length);
    for (const page of [target, ...loops.flat()]) this.isRoot[page] = 1;
    for (let page = next.length - 1; page >= 0; page--) {
      const parent = this.getParent(page);
      if (parent < 0) continue;
      this.nextSibling[page] = this.firstChild[parent];
      this.firstChild[parent] = page;
    }
  }

  /** Negative for the target, a loop's member, and a page without a known link. */
  getParent(page: number): number {
    return this.isRoot[page] ? -1 : this.outcomes.next[page];
  }

  list(page: number): number[] {
    const predecessors: number[] = [];
    for (let child = this.firstChild[page]; child >= 0; child = this.nextSibling[child]) predecessors.push(child);
    return predecessors;
  }

  count(page: number): number {
    return this.list(page).length + (this.omittedCounts?.[page] ?? 0);
  }

  listByTraffic(page: number, limit: number): number[] {
    // Adding 1 keeps the predecessors that have no traffic.
    return selectTopItems(this.list(page), limit, (child) => this.inflow[child] + 1);
  }
}
