import type { GraphAnalysis } from '../../graph/analysis.js';
import { DEAD_END, getLoopIndex, UNKNOWN } from '../../graph/outcomes.js';
import { selectTopIndexes } from '../../graph/ranking.js';

export const MAX_COLUMNS = 8;
/** The maximum number of pages shown of one path. The longest on English Wikipedia has fewer. */
export const MAX_HOPS = 400;
export const EXPANSION_SIZE = 5;
const MAX_INITIAL_DEPTH = 12;
/** The initial view omits branches with less than this fraction of the busiest root's walks. */
const MIN_TRAFFIC_RATIO = 0.015;
/** A loop or dead end at which this share of the walks ends gets its own tree. */
const MIN_ROOT_SHARE = 0.2;

export interface RiverNode {
  title: string;
  /** The index of its parent in the tree; null for a root. */
  parent: number | null;
  /** A loop is drawn as a chain. Its root is the member whose link leads back to the chain's start. */
  rootKind: 'target' | 'loop' | 'dead end' | 'unread' | 'cut' | null;
  /** The index of the page that its link leads to, if that is shown. Unlike `parent`, it is also set for a root. */
  next: number | null;
  inLoop: boolean;
  /** The walks that pass through it. */
  walks: number;
  /** The number of its predecessors that are not shown. */
  hiddenCount: number;
  /** How many highlighted paths pass through it. */
  highlightCount: number;
  /** Whether its link is that of a what-if. */
  isHypothetical: boolean;
  /** Whether it was read from the wiki for the reader, and is not in the results. */
  isLive: boolean;
}

/** Where several paths come together. Paths that enter one loop at different pages merge in the whole loop. */
export type Merge = { page: string } | { entries: string[] } | 'never' | 'unknown';

export interface River {
  nodes: RiverNode[];
  /** Null unless several paths are highlighted. */
  merge: Merge | null;
}

export interface RiverOptions {
  /** How many branches fit side by side. */
  columns: number;
  highlighted: readonly number[];
  expanded: readonly number[];
  hypothetical?: number;
  /** Ids from this one on belong to live pages. */
  storedCount: number;
}

/** The pages of a walk, up to the target, an end, or once round its loop. */
export function getPath({ outcomes: { next, target } }: GraphAnalysis, start: number): number[] {
  const path = new Set<number>();
  for (let page = start; page >= 0 && !path.has(page) && path.size < MAX_HOPS; page = next[page]) {
    path.add(page);
    if (page === target) break;
  }
  return [...path];
}

/** Merges the walks into trees, pruned to a readable size. */
export function buildRiver(analysis: GraphAnalysis, options: RiverOptions): River {
  const { predecessors, traffic, outcomes } = analysis;
  const highlighted = options.highlighted.map((page) => getPath(analysis, page));
  const shown = new Set(selectBusiestNodes(analysis, options.columns, highlighted.flat()));
  for (const page of options.expanded) {
    for (const successor of getPath(analysis, page)) shown.add(successor);
    const hidden = predecessors.listByTraffic(page, shown.size + EXPANSION_SIZE).filter((from) => !shown.has(from));
    for (const from of hidden.slice(0, Math.min(EXPANSION_SIZE, options.columns))) shown.add(from);
  }
  const members = [...shown].filter((page) => isInLoop(analysis, page));
  const loops = new Set(members.map((page) => getLoopIndex(outcomes.outcomeCodes[page])));
  const completeLoops = [...loops].filter((loop) => outcomes.loops[loop].every((page) => shown.has(page)));
  const entries = new Set(completeLoops.map((loop) => findBusiestEntry(analysis, loop)));
  const closesLoop = (page: number): boolean => isInLoop(analysis, page) && entries.has(outcomes.next[page]);
  const getRootKind = (page: number): RiverNode['rootKind'] => {
    if (page === outcomes.target) return 'target';
    if (closesLoop(page)) return 'loop';
    if (outcomes.next[page] === DEAD_END) return 'dead end';
    if (outcomes.next[page] === UNKNOWN) return outcomes.outcomeCodes[page] === UNKNOWN ? 'unread' : 'cut';
    return shown.has(outcomes.next[page]) ? null : 'cut';
  };
  const indexes = new Map([...shown].map((page, index) => [page, index]));
  const visibleParents = [...shown].map((page) => predecessors.getParent(page));
  const pages = [...shown].map((page): RiverNode => {
    const root = getRootKind(page);
    const next = indexes.get(outcomes.next[page]) ?? null;
    return {
      title: analysis.getTitle(page),
      parent: root ? null : next,
      rootKind: root,
      next,
      inLoop: isInLoop(analysis, page),
      walks: traffic[page],
      hiddenCount: predecessors.count(page) - visibleParents.filter((parent) => parent === page).length,
      highlightCount: highlighted.filter((path) => path.includes(page)).length,
      isHypothetical: page === options.hypothetical,
      isLive: page >= options.storedCount,
    };
  });
  return { nodes: pages, merge: highlighted.length > 1 ? findMerge(analysis, highlighted) : null };
}

/** Returns `expanded` without `title` and without the pages in the branches that lead to it. */
export function collapseSubtree({ nodes }: River, expanded: readonly string[], title: string): string[] {
  // The other members of a loop are drawn below its root, but are not in a branch of it.
  const isInSubtree = (node: RiverNode): boolean =>
    node.title === title || (!node.inLoop && node.parent !== null && isInSubtree(nodes[node.parent]));
  const subtree = new Set(nodes.filter(isInSubtree).map((node) => node.title));
  return expanded.filter((other) => !subtree.has(other));
}

export const isInLoop = ({ outcomes, predecessors }: GraphAnalysis, page: number): boolean =>
  getLoopIndex(outcomes.outcomeCodes[page]) >= 0 && predecessors.getParent(page) < 0;

const findBusiestEntry = ({ outcomes, inflow }: GraphAnalysis, loop: number): number =>
  outcomes.loops[loop].reduce((best, page) => (inflow[page] > inflow[best] ? page : best));

function findMerge(analysis: GraphAnalysis, paths: number[][]): Merge {
  const { outcomeCodes } = analysis.outcomes;
  // Inside a loop, the first shared page would depend on the order of the paths.
  const approaches = paths.map((path) => {
    const entry = path.findIndex((page) => isInLoop(analysis, page));
    return entry < 0 ? path : path.slice(0, entry + 1);
  });
  const shared = approaches[0].find((page) => approaches.every((approach) => approach.includes(page)));
  if (shared !== undefined) return { page: analysis.getTitle(shared) };
  if (approaches.some((approach) => approach.length === MAX_HOPS || outcomeCodes[approach[0]] === UNKNOWN))
    return 'unknown';
  const ends = [...new Set(approaches.map((approach) => approach[approach.length - 1]))].sort((a, b) => a - b);
  const inOneLoop = ends.every((page) => isInLoop(analysis, page) && outcomeCodes[page] === outcomeCodes[ends[0]]);
  return inOneLoop ? { entries: ends.map((page) => analysis.getTitle(page)) } : 'never';
}

/** The pages in `shown` that have a child in it. A loop is drawn as a chain whose leaf is its busiest entry. */
function findParents(analysis: GraphAnalysis, shown: readonly number[]): Set<number> {
  const { outcomes, predecessors } = analysis;
  const members = shown.filter((page) => isInLoop(analysis, page));
  const parents = new Set(members);
  for (const loop of new Set(members.map((page) => getLoopIndex(outcomes.outcomeCodes[page]))))
    parents.delete(findBusiestEntry(analysis, loop));
  for (const page of shown) parents.add(predecessors.getParent(page));
  return parents;
}

/** Each leaf takes one column. */
function countColumns(analysis: GraphAnalysis, shown: readonly number[]): number {
  const parents = findParents(analysis, shown);
  return new Set(shown.filter((page) => !parents.has(page))).size;
}

/** Grows the trees from their roots, busiest predecessor first, as far as they fit beside the highlighted paths. */
function selectBusiestNodes(analysis: GraphAnalysis, columns: number, highlighted: number[]): number[] {
  const { predecessors, inflow, traffic } = analysis;
  const roots: number[] = [];
  for (const root of selectRoots(analysis, columns))
    if (highlighted.includes(root) || countColumns(analysis, [...roots, ...highlighted]) < columns)
      roots.push(...getPath(analysis, root));
  const minWalks = Math.max(1, MIN_TRAFFIC_RATIO * Math.max(...roots.map((page) => traffic[page])));
  const shown = new Set([...roots, ...highlighted]);
  const parents = findParents(analysis, [...shown]);
  let usedColumns = countColumns(analysis, [...shown]);
  const candidates = roots
    .flatMap((page) => predecessors.listByTraffic(page, columns))
    .map((page) => ({ page, depth: 1 }));
  for (;;) {
    const best = candidates.sort((a, b) => inflow[a.page] - inflow[b.page]).pop();
    if (!best || inflow[best.page] < minWalks) return [...shown];
    const parent = predecessors.getParent(best.page);
    if (!shown.has(best.page) && parents.has(parent) && usedColumns++ >= columns) continue;
    shown.add(best.page);
    parents.add(parent);
    if (best.depth < MAX_INITIAL_DEPTH)
      candidates.push(
        ...predecessors.listByTraffic(best.page, columns).map((page) => ({ page, depth: best.depth + 1 })),
      );
  }
}

/** The target, and the loops and dead ends that catch many walks, or more than the target does. */
function selectRoots(analysis: GraphAnalysis, columns: number): number[] {
  const { outcomes, inflow, traffic, counts } = analysis;
  const limit = Math.ceil(columns / 3);
  const walksByLoop = Int32Array.from(outcomes.loops, ([member]) => traffic[member]);
  const loops = selectTopIndexes(walksByLoop, limit).map((loop) => ({
    page: findBusiestEntry(analysis, loop),
    walks: walksByLoop[loop],
  }));
  const ends = selectTopIndexes(inflow, limit, (page) => outcomes.next[page] === DEAD_END && page !== outcomes.target);
  const others = [...loops, ...ends.map((page) => ({ page, walks: inflow[page] }))]
    .filter(({ walks }) => walks >= counts.walks * MIN_ROOT_SHARE || walks > counts.reached)
    .sort((a, b) => b.walks - a.walks)
    .slice(0, limit)
    .map(({ page }) => page);
  return outcomes.target < 0 ? others : [outcomes.target, ...others];
}
