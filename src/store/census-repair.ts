import { GraphAnalysis } from '../graph/analysis.js';
import { getLinkConfidence } from '../graph/link-graph.js';
import { computeOutcomes, DEAD_END, getLoopIndex, NO_TARGET, type Outcomes, UNKNOWN } from '../graph/outcomes.js';
import type { PageRecord } from '../graph/page.js';
import { putPacked, storePacked } from './census-graph.js';
import { storeStats } from './census-stats.js';
import { loadGraph, loadPackedIntegers } from './graph.js';
import { createOutcomeColumnGetter, updateOutcomeColumns } from './outcomes.js';
import type { PageRow, StoredLink } from './pages.js';
import { upsertPage } from './walk-events.js';
import type { WritableFile } from './writable-file.js';

export interface RepairedPage extends PageRecord {
  /** Where the page leads without its link: a title, or null for nowhere. Undefined keeps the stored fallback. */
  fallback?: string | null;
}

export type LinkTarget = Pick<PageRow, 'id' | 'title'>;

/**
 * Replaces `pages` of a census, and fills in unknown links from `linkTargets`, which is by page id.
 * Millions of pages may lie upstream of one, so it recomputes outcomes from the array.
 */
export function repairCensus(
  file: WritableFile,
  pages: readonly RepairedPage[],
  linkTargets: ReadonlyMap<number, LinkTarget> = new Map(),
): void {
  file.transaction(() => {
    const graph = loadGraph(file);
    const { next, linkConfidence, findPageId } = graph;
    const fallbacks = loadPackedIntegers(file, 'fallback');
    const toPageId = (title: string | null): number => (title === null ? DEAD_END : (findPageId(title) ?? UNKNOWN));
    const before = computeOutcomes(next.slice(), findPageId(file.metadata.target) ?? NO_TARGET);
    for (const page of pages) {
      const id = toPageId(page.title);
      // Filling in an unknown link is not a change to record.
      if (next[id] === UNKNOWN) file.putPage(page);
      else upsertPage(file, page);
      next[id] = toPageId(page.next);
      linkConfidence[id] = getLinkConfidence(page);
      if (fallbacks && page.fallback !== undefined) fallbacks[id] = toPageId(page.fallback);
    }
    for (const [id, target] of linkTargets) next[id] = target.id;
    const analysis = new GraphAnalysis(graph);
    updatePageRows(file, linkTargets, before, analysis.outcomes);
    if (fallbacks) putPacked(file.db, 'fallback', fallbacks);
    storePacked(file.db, analysis.outcomes, linkConfidence, (id) => file.getRowById(id).url, before);
    storeStats(file, analysis);
  });
}

/** One pass in the order of the ids writes each block of the table once. */
function updatePageRows(
  file: WritableFile,
  linkTargets: ReadonlyMap<number, LinkTarget>,
  before: Outcomes,
  after: Outcomes,
): void {
  const getUrl = (id: number): string => file.getRowById(id).url;
  const [getOldColumns, getNewColumns] = [before, after].map((state) => createOutcomeColumnGetter(state, getUrl));
  for (let id = 0; id < after.next.length; id++) {
    const target = before.next[id] === UNKNOWN && linkTargets.get(id);
    if (target) updateLinkTarget(file, id, target);
    // Equal codes of a loop may stand for different loops.
    if (before.outcomeCodes[id] === after.outcomeCodes[id] && getLoopIndex(after.outcomeCodes[id]) < 0) continue;
    const [oldColumns, newColumns] = [getOldColumns(id), getNewColumns(id)];
    if (newColumns.some((value, index) => value !== oldColumns[index])) updateOutcomeColumns(file, id, newColumns);
  }
}

function updateLinkTarget(file: WritableFile, id: number, target: LinkTarget): void {
  const row = file.getRowById(id);
  const setTarget = (link: StoredLink) => (link[1] === row.link_title ? link.with(-1, target.id) : link);
  const links = row.links && JSON.stringify(JSON.parse(row.links).map(setTarget));
  file.prepare('UPDATE pages SET next_url = ?, links = ? WHERE id = ?').run(file.getUrl(target.title), links, id);
}
