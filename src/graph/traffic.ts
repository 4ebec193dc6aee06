import type { Outcomes } from './outcomes.js';

/**
 * For each page, the walks that arrive at it without having used a link of a loop. For a loop's member, these are the
 * walks that enter the loop there. `starts[page]` is the number of walks that start at the page.
 */
export function computeInflow({ next, target, topologicalOrder }: Outcomes, starts: ArrayLike<number>): Int32Array {
  const inflow = new Int32Array(starts);
  for (let index = 0; index < topologicalOrder.length; index++) {
    const page = topologicalOrder[index];
    if (page !== target && next[page] >= 0) inflow[next[page]] += inflow[page];
  }
  return inflow;
}

export function computeInDegrees(next: Int32Array): Int32Array {
  const inDegrees = new Int32Array(next.length);
  for (let page = 0; page < next.length; page++) if (next[page] >= 0) inDegrees[next[page]]++;
  return inDegrees;
}

/** For each page, the walks that pass through it. A walk that enters a loop passes through all its members. */
export function computeTraffic({ loops }: Outcomes, inflow: Int32Array): Int32Array {
  const traffic = inflow.slice();
  for (const members of loops) {
    const walkCount = members.reduce((sum, member) => sum + inflow[member], 0);
    for (const member of members) traffic[member] = walkCount;
  }
  return traffic;
}

/** The number of walks that pass through at least one page for which `matches` returns true. */
export function countWalksThrough(
  { next, target, loops, topologicalOrder }: Outcomes,
  starts: Uint8Array,
  matches: (page: number) => boolean,
): number {
  const leadsToMatch = new Uint8Array(next.length);
  for (const member of loops.filter((members) => members.some(matches)).flat()) leadsToMatch[member] = 1;
  for (let index = topologicalOrder.length - 1; index >= 0; index--) {
    const page = topologicalOrder[index];
    if (matches(page) || (page !== target && next[page] >= 0 && leadsToMatch[next[page]])) leadsToMatch[page] = 1;
  }
  let walkCount = 0;
  for (let page = 0; page < next.length; page++) walkCount += leadsToMatch[page] * starts[page];
  return walkCount;
}

/**
 * Returns a constant-time test of whether the walk from `start` passes through `page`. The pages are numbered in
 * preorder, so all the pages that lead to one page have the numbers right after its own.
 */
export function createReachabilityTest(outcomes: Outcomes): (start: number, page: number) => boolean {
  const { next, target, topologicalOrder, loops, outcomeCodes } = outcomes;
  const subtreeSizes = computeInflow(outcomes, new Uint8Array(next.length).fill(1));
  const preorder = new Int32Array(next.length);
  const subtreeEnds = new Int32Array(next.length);
  const isLoopMember = new Uint8Array(next.length);
  let nextRootNumber = 0;
  const assignNumber = (page: number): void => {
    const parent = page === target || isLoopMember[page] ? -1 : next[page];
    preorder[page] = parent < 0 ? nextRootNumber : subtreeEnds[parent];
    subtreeEnds[page] = preorder[page] + 1;
    if (parent < 0) nextRootNumber += subtreeSizes[page];
    else subtreeEnds[parent] += subtreeSizes[page];
  };
  for (const member of loops.flat()) {
    isLoopMember[member] = 1;
    assignNumber(member);
  }
  for (let index = topologicalOrder.length - 1; index >= 0; index--) assignNumber(topologicalOrder[index]);
  return (start, page) =>
    isLoopMember[page]
      ? outcomeCodes[start] === outcomeCodes[page]
      : preorder[start] >= preorder[page] && preorder[start] < subtreeEnds[page];
}
