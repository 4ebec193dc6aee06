import { openDataset } from '../dataset/dataset.js';
import { UsageError } from '../errors.js';
import { formatInteger } from '../format.js';
import { GraphAnalysis } from '../graph/analysis.js';
import { formatCaption } from '../graph/caption.js';
import { binHistogram } from '../graph/histogram.js';
import { NO_TARGET } from '../graph/outcomes.js';
import { computeGroupStats, computeStats, type Loop, rankLoops, type Stats } from '../graph/summary.js';
import { evaluateForPages, type SqlValue } from '../store/query.js';
import type { ResultsFile } from '../store/results-file.js';
import { analyzeFile, findStoredStats, type StudyOptions } from './analysis.js';

const MAX_GROUPS = 1000;
const DEFAULT_LOOP_LIMIT = 20;

export interface StatsOptions extends StudyOptions {
  /** Adds `bins` to the result: the histogram, with this many distances in each bin. */
  binWidth?: number;
}

export interface FileStats extends Stats {
  db: string;
}

export interface GroupStats extends FileStats {
  /** The value of the grouping expression for these starts. */
  group: SqlValue;
}

export interface LoopsOptions extends StudyOptions {
  /** Ignore the target, so that every walk continues to its loop or dead end. */
  all?: boolean;
  /** Default: 20; with `all`, no limit. */
  limit?: number;
}

/**
 * Returns the share of a file's walks that reach the target, their lengths, and where the others end. Throws a PhiloError if
 * there is no such file or measurement, NoSuchArticle if it lacks the `target`, and a UsageError if it holds another wiki or
 * rule, or if `where` is invalid.
 */
export function stats(options: StatsOptions = {}): Stats {
  using dataset = openDataset(options, 'read');
  return readStats(dataset.file, options);
}

/** The stats of each file; with no `paths`, of the file that the options select. Throws like `stats`. */
export function statsOfFiles(paths: readonly string[], options: StatsOptions = {}): FileStats[] {
  return (paths.length > 0 ? paths : [options.db]).map((db) => {
    using dataset = openDataset({ ...options, db }, 'read');
    return { db: dataset.file.path, ...readStats(dataset.file, options) };
  });
}

function readStats(file: ResultsFile, options: StatsOptions): Stats {
  const stored = findStoredStats(file, options);
  if (stored) options.onCaption?.(formatCaption(stored));
  return addBins(stored ?? computeStats(analyzeFile(file, options)), options);
}

const addBins = (stats: Stats, { binWidth }: StatsOptions): Stats =>
  binWidth === undefined ? stats : { ...stats, bins: binHistogram(stats, { binWidth }) };

/**
 * Groups the starts by the value of an SQL `expression` over their rows in `pages`, and returns the stats of each group,
 * largest first. Throws like `stats`, and a UsageError if the expression is invalid or has over 1,000 values.
 */
export function statsBy(expression: string, options: StatsOptions = {}): GroupStats[] {
  using dataset = openDataset(options, 'read');
  const { file } = dataset;
  const analysis = analyzeFile(file, options);
  const groups = [...groupStarts(file, analysis.graph.starts, expression)].sort(([, a], [, b]) => b.length - a.length);
  const groupStats = computeGroupStats(
    analysis,
    groups.map(([, startIds]) => new Int32Array(startIds)),
  );
  return groups.map(([group], index) => ({ db: file.path, group, ...addBins(groupStats[index], options) }));
}

function groupStarts(file: ResultsFile, starts: Uint8Array, expression: string): Map<SqlValue, number[]> {
  const groups = new Map<SqlValue, number[]>();
  const createGroup = (): number[] => {
    if (groups.size < MAX_GROUPS) return [];
    throw new UsageError(`"${expression}" has over ${formatInteger(MAX_GROUPS)} different values.`, {
      hint: 'Group by an expression with fewer values, or use GROUP BY in "philo query".',
    });
  };
  evaluateForPages(file.db, expression, (page, value) => {
    if (starts[page]) groups.getOrInsertComputed(value, createGroup).push(page);
  });
  return groups;
}

/** The loops in which walks end, by the number of these walks. Throws like `stats`. */
export function loops(options: LoopsOptions = {}): Loop[] {
  const { all, limit = all ? Number.POSITIVE_INFINITY : DEFAULT_LOOP_LIMIT } = options;
  using dataset = openDataset(options, 'read');
  const analysis = analyzeFile(dataset.file, options);
  return rankLoops(all ? new GraphAnalysis(analysis.graph, analysis.target, NO_TARGET) : analysis, limit);
}
