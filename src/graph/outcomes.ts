import { prefetch } from '../prefetch.js';

/**
 * A first-link graph is an array: `next[page]` is the id of the page that it links to, DEAD_END or UNKNOWN.
 * All algorithms on it are linear and iterative, for graphs of millions of pages.
 */
export const DEAD_END = -1;
/** The link, or the page that it leads to, has not been read. */
export const UNKNOWN = -2;
export const NO_TARGET = -1;

const FIRST_LOOP_CODE = -3;
/** Temporary outcome codes, used only inside `computeOutcomes`. */
const UNVISITED = 2 ** 31 - 1;
const ON_STACK = UNVISITED - 1;
const PREFETCH_COUNT = 1024;

export type Outcome = 'reached' | 'loop' | 'dead_end';

export interface Outcomes {
  next: Int32Array;
  /** Walks end here, so a cycle through the target is not in `loops`. */
  target: number;
  /** For each page: its distance to the target, DEAD_END, UNKNOWN, or a loop's code (see `getLoopIndex`). */
  outcomeCodes: Int32Array;
  /** The members of each loop, in link order. */
  loops: number[][];
  /** The pages outside loops, each before the page that it links to. */
  topologicalOrder: Int32Array;
}

/** Derives every page's outcome and distance from the links. Each page is visited once. */
export function computeOutcomes(next: Int32Array, target: number): Outcomes {
  const outcomeCodes = new Int32Array(next.length).fill(UNVISITED);
  const loops: number[][] = [];
  const stack = new Int32Array(next.length);
  const order = new Int32Array(next.length);
  let orderStart = next.length;
  if (target !== NO_TARGET) {
    outcomeCodes[target] = 0;
    order[--orderStart] = target;
  }
  for (let start = 0; start < next.length; start++) {
    if (start % PREFETCH_COUNT === 0) prefetch(outcomeCodes, next.subarray(start, start + PREFETCH_COUNT));
    let page = start;
    let stackSize = 0;
    for (; page >= 0 && outcomeCodes[page] === UNVISITED; page = next[page]) {
      outcomeCodes[page] = ON_STACK;
      stack[stackSize++] = page;
    }
    let code = page < 0 ? page : outcomeCodes[page];
    if (code === ON_STACK) {
      const members = Array.from(stack.subarray(stack.indexOf(page), stackSize));
      code = FIRST_LOOP_CODE - loops.length;
      for (const member of members) outcomeCodes[member] = code;
      loops.push(members);
      stackSize -= members.length;
    }
    while (stackSize > 0) {
      page = stack[--stackSize];
      outcomeCodes[page] = code < 0 ? code : ++code;
      order[--orderStart] = page;
    }
  }
  return { next, target, outcomeCodes, loops, topologicalOrder: order.subarray(orderStart) };
}

/** The index in `loops` that an outcome code stands for, or -1 if it is not a loop's code. */
export const getLoopIndex = (code: number): number => (code <= FIRST_LOOP_CODE ? FIRST_LOOP_CODE - code : -1);

export function decodeOutcome(code: number): Outcome | null {
  if (code >= 0) return 'reached';
  if (code === UNKNOWN) return null;
  return code === DEAD_END ? 'dead_end' : 'loop';
}

/**
 * For each page, the endpoint of its walk: the gateway (the last page before the target), the member at which it
 * enters a loop, or the last page that has no known link.
 */
export function computeEndpoints({ next, outcomeCodes, loops, topologicalOrder }: Outcomes): Int32Array {
  const endpoints = new Int32Array(next.length);
  for (const member of loops.flat()) endpoints[member] = member;
  for (let index = topologicalOrder.length - 1; index >= 0; index--) {
    const page = topologicalOrder[index];
    const isEndpoint = next[page] < 0 || outcomeCodes[page] === 0 || outcomeCodes[page] === 1;
    endpoints[page] = isEndpoint ? page : endpoints[next[page]];
  }
  return endpoints;
}
