import { computeOutcomes, DEAD_END, decodeOutcome, type Outcomes, UNKNOWN } from './outcomes.js';
import { computeInflow, createReachabilityTest } from './traffic.js';

/**
 * Whether the outcome of `page` would change if it linked to `link` (a page, DEAD_END or UNKNOWN) and all other links
 * stayed. Undefined if `link` is UNKNOWN.
 */
type OutcomeChangePredicate = (page: number, link: number) => boolean | undefined;

export function createOutcomeChangePredicate(outcomes: Outcomes): OutcomeChangePredicate {
  const { outcomeCodes } = outcomes;
  const passesThrough = createReachabilityTest(outcomes);
  return (page, link) => {
    if (link === UNKNOWN) return undefined;
    if (link === DEAD_END) return outcomeCodes[page] !== DEAD_END;
    const newOutcome = passesThrough(link, page) ? 'loop' : decodeOutcome(outcomeCodes[link]);
    return newOutcome !== decodeOutcome(outcomeCodes[page]);
  };
}

/**
 * Attributes each flipped walk to the first page on its path that is in `pageGroups[0]`. A walk that passes none of them
 * is attributed to a page of `pageGroups[1]`, and so on. Returns the number of walks for each of these pages.
 */
export function attributeFlips(
  { next, target }: Outcomes,
  flippedStarts: Uint8Array,
  pageGroups: number[][],
): Map<number, number> {
  const flipCounts = new Map<number, number>();
  let remainingStarts = flippedStarts;
  for (const pages of pageGroups) {
    // In this copy of the graph, a walk ends as UNKNOWN exactly if it reaches one of `pages`.
    const truncatedLinks = next.map((link) => (link === UNKNOWN ? DEAD_END : link));
    for (const page of pages) truncatedLinks[page] = UNKNOWN;
    const outcomes = computeOutcomes(truncatedLinks, target);
    const inflow = computeInflow(outcomes, remainingStarts);
    for (const page of pages) flipCounts.set(page, inflow[page]);
    remainingStarts = remainingStarts.map((isStart, page) => (outcomes.outcomeCodes[page] === UNKNOWN ? 0 : isStart));
  }
  return flipCounts;
}
