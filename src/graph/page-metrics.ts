import { computeOutcomes, getLoopIndex, NO_TARGET, type Outcomes, UNKNOWN } from './outcomes.js';
import { computeInDegrees, computeInflow, computeTraffic } from './traffic.js';

/** The measures of Ibrahim, Danforth and Dodds. Walks ignore the target: they end at a dead end, or before a repeat. */
export interface PageMetrics {
  loops: number[][];
  inDegrees: Int32Array;
  /** The walks that pass through each page. */
  visits: Int32Array;
  /** The walks that enter their loop at each page; 0 for a page on no loop. */
  funnels: Int32Array;
  /** The clicks from each page to the last page of its path; -1 if the path leads to a page that has not been read. */
  clicksToEnd: Int32Array;
  /** The index in `loops` of the loop in which the path from `page` ends, or -1. */
  getEndLoop(page: number): number;
}

export function computePageMetrics(next: Int32Array, starts: Uint8Array): PageMetrics {
  const outcomes = computeOutcomes(next, NO_TARGET);
  const inflow = computeInflow(outcomes, starts);
  return {
    loops: outcomes.loops,
    inDegrees: computeInDegrees(next),
    visits: computeTraffic(outcomes, inflow),
    funnels: computeFunnels(outcomes, inflow),
    clicksToEnd: computeClicksToEnd(outcomes),
    getEndLoop: (page) => getLoopIndex(outcomes.outcomeCodes[page]),
  };
}

export function computeFunnels({ loops }: Outcomes, inflow: Int32Array): Int32Array {
  const funnels = new Int32Array(inflow.length);
  for (const member of loops.flat()) funnels[member] = inflow[member];
  return funnels;
}

function computeClicksToEnd({ next, outcomeCodes, loops, topologicalOrder }: Outcomes): Int32Array {
  const clicks = new Int32Array(next.length);
  for (const members of loops) for (const member of members) clicks[member] = members.length - 1;
  for (let index = topologicalOrder.length - 1; index >= 0; index--) {
    const page = topologicalOrder[index];
    if (outcomeCodes[page] === UNKNOWN) clicks[page] = -1;
    else if (next[page] >= 0) clicks[page] = clicks[next[page]] + 1;
  }
  return clicks;
}
