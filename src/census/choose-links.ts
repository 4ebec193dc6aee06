import { getLinkConfidence } from '../graph/link-graph.js';
import { DEAD_END, UNKNOWN } from '../graph/outcomes.js';
import { LinkResolver } from '../rule/resolver.js';
import type { Rule } from '../rule/terms.js';
import type { DumpLimits } from '../sources/dump-scan.js';
import { getLinkPosition, LINK_SURE } from '../sources/page-batch.js';
import type { Destination } from '../titles/destination.js';
import { createSharedArray } from './lists.js';
import { type LinkList, NO_DESTINATION, type ResolvedPages } from './page-table.js';

const RED_LINK: Destination<number> = { miss: 'red link' };
export const NO_LINK = -1;

/** Each page's link under one rule, by page id. */
export interface ChosenLinks {
  /** The index of the chosen link in the rule's link list, or NO_LINK. */
  linkIndexes: Int32Array;
  next: Int32Array;
  /** Where the page would lead if its chosen link were plain text. */
  fallback: Int32Array;
  linkConfidence: Uint8Array;
}

/** Returns the index of one entry for each link of `row`: the first spelling that exists, or else the first. */
export function listLinkIndexes(
  { starts, titleIds, flags }: LinkList,
  row: number,
  destinations: Int32Array,
): number[] {
  const indexes: number[] = [];
  const isAbsent = (index: number): boolean => destinations[titleIds[index]] < NO_DESTINATION;
  for (let index = starts[row]; index < starts[row + 1]; index++) {
    const isOtherSpelling = indexes.length > 0 && getLinkPosition(flags[index]) === getLinkPosition(flags[index - 1]);
    if (!isOtherSpelling) indexes.push(index);
    else if (isAbsent(indexes[indexes.length - 1]) && !isAbsent(index)) indexes[indexes.length - 1] = index;
  }
  return indexes;
}

export function chooseLinks(pages: ResolvedPages, list: LinkList, rule: Rule, limits: DumpLimits): ChosenLinks {
  const { rows, destinations, hasText, ambiguousTitleIds } = pages;
  const { markup, leadsOnly, absentIsUnknown, redLinksAreUncertain } = limits;
  const [linkIndexes, next, fallback] = [0, 1, 2].map(() => createSharedArray(Int32Array, rows.length));
  const linkConfidence = createSharedArray(Uint8Array, rows.length);
  // A template, or the text after the lead, may hold a link that the reader does not see.
  const areDeadEndsSure = markup === 'html' && !leadsOnly;

  const getDestination = (index: number): number => destinations[list.titleIds[index]];
  const locate = (index: number): Destination<number> => {
    const article = getDestination(index);
    return article >= 0 || (absentIsUnknown && article !== NO_DESTINATION) ? { article } : RED_LINK;
  };
  const toNext = (index: number): number => (getDestination(index) >= 0 ? getDestination(index) : UNKNOWN);
  /** Whether the candidate at `index` may have been treated wrongly, given that the chosen one is at `chosenIndex`. */
  const isUncertain = (index: number, chosenIndex: number, page: number): boolean => {
    if (index > chosenIndex) return false;
    if (ambiguousTitleIds.has(list.titleIds[index])) return true;
    if (index === chosenIndex) return !(list.flags[index] & LINK_SURE);
    const destination = getDestination(index);
    // An absent title is counted as a distinct article, but may be a redirect to any other.
    if (absentIsUnknown && destination < NO_DESTINATION) return true;
    return redLinksAreUncertain && (destination < 0 || destination === page);
  };

  for (let page = 0; page < rows.length; page++) {
    const row = rows[page];
    const resolver = new LinkResolver(page, rule);
    const indexes = listLinkIndexes(list, row, destinations);
    const [chosenIndex = NO_LINK, fallbackIndex] = indexes.filter((index) => !resolver.checkNext(locate(index)));
    const withoutLink = hasText[row] ? DEAD_END : UNKNOWN;
    linkIndexes[page] = chosenIndex;
    next[page] = chosenIndex === NO_LINK ? withoutLink : toNext(chosenIndex);
    fallback[page] = fallbackIndex === undefined ? (leadsOnly ? UNKNOWN : withoutLink) : toNext(fallbackIndex);
    const sure =
      chosenIndex === NO_LINK
        ? areDeadEndsSure && withoutLink === DEAD_END
        : !indexes.some((index) => isUncertain(index, chosenIndex, page));
    linkConfidence[page] = getLinkConfidence({ markup, sure });
  }
  return { linkIndexes, next, fallback, linkConfidence };
}
