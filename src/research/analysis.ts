import type { ReadOptions } from '../dataset/options.js';
import { NoSuchArticle } from '../errors.js';
import { type FilteredGraph, GraphAnalysis } from '../graph/analysis.js';
import { formatAnalysisCaption } from '../graph/caption.js';
import type { Stats } from '../graph/summary.js';
import { loadStoredStats } from '../store/census-stats.js';
import { loadGraph } from '../store/graph.js';
import { selectPageIds } from '../store/query.js';
import type { ResultsFile } from '../store/results-file.js';
import { createTitleIndex, findPageByInput, requirePage } from '../store/title-search.js';
import { findMatches } from '../titles/user-input.js';

export interface StudyOptions extends ReadOptions {
  /** Compute the figures for this target instead of the file's. */
  target?: string;
  /** Count every known page, or the listed starts, instead of the random starts. */
  basis?: 'all-pages' | 'listed';
  /** Count only the walks from these titles or URLs. */
  titles?: readonly string[];
  /** Count only the starts whose row in `pages` satisfies this SQL condition. */
  where?: string;
  /** Called with the `titles` that the file lacks, which are not counted. Without it, they are a NoSuchArticle error. */
  onMissing?: (titles: string[], path: string) => void;
  /** Called with what the figures were measured on: wiki, starts, rule and dates. */
  onCaption?: (caption: string) => void;
}

/** Loads a file's links, and analyzes them for the target. Throws NoSuchArticle for a `target` that the file lacks. */
export function analyzeFile(file: ResultsFile, options: StudyOptions = {}): GraphAnalysis {
  const { target = file.metadata.target, basis, titles, where, onCaption, onNotice } = options;
  let graph: FilteredGraph = loadGraph(file, basis);
  if (titles)
    graph = { ...graph, basis: 'listed', starts: markListedStarts(titles, file, options), unreadStartCount: 0 };
  if (where !== undefined) graph = filterStarts(graph, file, where);
  const targetTitle = target === file.metadata.target ? target : requirePage(file, target, onNotice).title;
  const analysis = new GraphAnalysis(graph, targetTitle);
  onCaption?.(formatAnalysisCaption(analysis));
  return analysis;
}

/** A census's stored stats, if they are what `options` select. */
export function findStoredStats(file: ResultsFile, { target, titles, where }: StudyOptions): Stats | undefined {
  return (target ?? titles ?? where) === undefined ? loadStoredStats(file) : undefined;
}

function markListedStarts(
  titles: readonly string[],
  file: ResultsFile,
  { onNotice, onMissing }: StudyOptions,
): Uint8Array {
  const starts = new Uint8Array(file.getMaxPageId() + 1);
  const missingTitles: string[] = [];
  const index = createTitleIndex(file);
  for (const title of titles) {
    const row =
      findPageByInput(file, title) ??
      (findMatches(title, index).length === 1 ? requirePage(file, title, onNotice) : undefined);
    if (row) starts[row.id] = 1;
    else missingTitles.push(title);
  }
  if (missingTitles.length === titles.length) throw new NoSuchArticle(`${file.path} has none of the listed articles.`);
  if (missingTitles.length === 0) return starts;
  if (!onMissing) throw new NoSuchArticle(`${file.path} has no page "${missingTitles[0]}".`);
  onMissing(missingTitles, file.path);
  return starts;
}

/** A start that has not been read has no row in `pages`, so it never satisfies `where`. */
function filterStarts(graph: FilteredGraph, file: ResultsFile, where: string): FilteredGraph {
  const starts = new Uint8Array(graph.starts.length);
  for (const page of selectPageIds(file.db, where)) starts[page] = graph.starts[page];
  const totalStartCount = graph.starts.reduce((sum, isStart) => sum + isStart, 0);
  return { ...graph, starts, unreadStartCount: 0, filter: { where, totalStartCount } };
}
