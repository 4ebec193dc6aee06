import type { GraphAnalysis } from './analysis.js';
import { selectTopItems } from './ranking.js';

/** A chain is a sequence of pages, each linking to the next, that the same walks pass through. */
export interface ChainIndex {
  isFirstPage(page: number): boolean;
  listPages(firstPage: number): number[];
}

/** Splits a graph into chains. A chain never includes the target, and is also split where `canJoin` returns false. */
export function indexChains(
  { outcomes, traffic, inflow }: GraphAnalysis,
  canJoin: (page: number, nextPage: number) => boolean = () => true,
): ChainIndex {
  const { next, target, loops } = outcomes;
  const isContinuation = new Uint8Array(next.length);
  const successors = new Int32Array(next.length).fill(-1);
  for (let page = 0; page < next.length; page++) {
    const nextPage = next[page];
    if (nextPage < 0 || traffic[page] === 0 || traffic[page] !== traffic[nextPage]) continue;
    if (page === target || nextPage === target || !canJoin(page, nextPage)) continue;
    successors[page] = nextPage;
    isContinuation[nextPage] = 1;
  }
  // A loop is a chain of its own, which begins where most walks enter it.
  const loopEntries = loops.flatMap((members) => selectTopItems(members, 1, (page) => inflow[page]));
  for (const entry of loopEntries) isContinuation[entry] = 0;
  return {
    isFirstPage: (page) => !isContinuation[page],
    listPages(firstPage) {
      const pages = [firstPage];
      for (let page = successors[firstPage]; page >= 0 && isContinuation[page]; page = successors[page])
        pages.push(page);
      return pages;
    },
  };
}
