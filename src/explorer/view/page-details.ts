import type { GraphAnalysis, RankedPage } from '../../graph/analysis.js';
import { decodeOutcome, getLoopIndex, type Outcome, UNKNOWN } from '../../graph/outcomes.js';
import { getPath, isInLoop, MAX_HOPS } from './river.js';

export const MAX_LISTED_PREDECESSORS = 12;

export interface PageDetails extends RankedPage {
  outcome: Outcome | null;
  distance: number | null;
  /** The article that its link leads to in this view. */
  next: string | null;
  /** The link as the file has it. */
  stored: { next: string | null; revision: number | null; readAt: string; sure: boolean };
  /** From the page to the target, the dead end, or once round the loop. */
  path: string[];
  /** The index in `path` of the page at which it enters its loop. */
  loopStartIndex: number | null;
  /** Whether the path is longer than MAX_HOPS. */
  isTruncated: boolean;
  /** The article at which the path stops because it has not been read. */
  unreadTitle: string | null;
  /** The number of known pages whose first link leads to it. `predecessors` has the busiest of them. */
  inDegree: number;
  predecessors: RankedPage[];
}

export function getPageDetails(analysis: GraphAnalysis, id: number): PageDetails {
  const { outcomes, traffic, predecessors, graph } = analysis;
  const { next, outcomeCodes, target, loops } = outcomes;
  const { readAt, sure, revision, next: storedNext } = graph.getPage(id);
  // A link that a walk read in a dump is as old as the dump. Only a dump's date has no time of day.
  const dumpDate = graph.basis === 'census' ? undefined : graph.origin.dates?.find((date) => !date.includes('T'));
  const getLinkTitle = (page: number): string | null => {
    if (next[page] >= 0) return analysis.getTitle(next[page]);
    return next[page] === UNKNOWN ? graph.getPage(page).next : null;
  };
  const path = getPath(analysis, id);
  const last = path[path.length - 1];
  const entry = path.findIndex((page) => isInLoop(analysis, page));
  const isTruncated = path.length === MAX_HOPS && last !== target && !path.includes(next[last]);
  // The predecessor index omits the target and the members of loops, though their links may lead here.
  const others = [target, ...(loops[getLoopIndex(outcomeCodes[id])] ?? [])].filter((page) => next[page] === id);
  return {
    ...analysis.toRankedPage(id, traffic[id]),
    outcome: decodeOutcome(outcomeCodes[id]),
    distance: outcomeCodes[id] >= 0 ? outcomeCodes[id] : null,
    next: getLinkTitle(id),
    stored: { next: storedNext, revision, readAt: dumpDate ?? readAt, sure },
    path: path.map((page) => analysis.getTitle(page)),
    loopStartIndex: entry < 0 || isTruncated ? null : entry,
    isTruncated,
    unreadTitle: outcomeCodes[id] === UNKNOWN && !isTruncated ? getLinkTitle(last) : null,
    inDegree: predecessors.count(id) + others.length,
    predecessors: [...predecessors.listByTraffic(id, MAX_LISTED_PREDECESSORS), ...others]
      .map((page) => analysis.toRankedPage(page, traffic[page]))
      .sort((a, b) => b.walks - a.walks),
  };
}
