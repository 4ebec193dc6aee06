import { formatCount, formatDuration, formatPercent } from '../format.js';
import { GraphAnalysis } from '../graph/analysis.js';
import { compareAnalyses, type Diff } from '../graph/compare.js';
import { listStartTitles } from '../store/draws.js';
import { loadGraph } from '../store/graph.js';
import type { ResultsFile } from '../store/results-file.js';

export interface ComparisonOptions {
  /** How many changed links to list. Default 20. */
  limit?: number;
  /** Compare the listed starts, or every known page, instead of the random starts. */
  basis?: 'listed' | 'all-pages';
}

/** Compares two measurements of one file: on its random starts, its listed ones, or else on all its pages. */
export function compareMeasurements(before: ResultsFile, after: ResultsFile, options: ComparisonOptions = {}): Diff {
  const { random, listed } = listStartTitles(before);
  const basis = options.basis ?? (random.length > 0 ? undefined : listed.length > 0 ? 'listed' : 'all-pages');
  const analyze = (file: ResultsFile): GraphAnalysis => new GraphAnalysis(loadGraph(file, basis));
  return compareAnalyses(analyze(before), analyze(after), options.limit);
}

/** Says what revalidation found, and how old the links are that it did not check. Empty if there is nothing to say. */
export function describeRevalidation(hasCheckedAll: boolean, diff: Diff | null, uncheckedAgesMs: number[]): string {
  const lines = diff ? describeChanges(diff) : [];
  if (!hasCheckedAll && lines.length === 0 && uncheckedAgesMs.length === 0) return '';
  const scope = hasCheckedAll ? 'All stored links' : 'The stored links that carry 1% of the walks';
  lines.unshift(`${scope} were checked against the wiki.${lines.length === 0 ? ' None had changed.' : ''}`);
  if (uncheckedAgesMs.length > 0) {
    const maxAge = formatDuration(uncheckedAgesMs.reduce((max, ms) => Math.max(max, ms / 1000), 1));
    lines.push(
      `Reused without a check: ${formatCount(uncheckedAgesMs.length, 'other link')}, read up to ${maxAge} ago.`,
    );
  }
  return lines.join('\n');
}

function describeChanges({ changedLinks, changes: [change], shared, leftOut, before, after }: Diff): string[] {
  const lines = [];
  if (change) {
    const share = `the share went from ${formatPercent(before.share)} to ${formatPercent(after.share)}`;
    lines.push(
      `${formatCount(changedLinks, 'link')} had changed, and on ${formatCount(shared, 'earlier start')} ${share}.`,
      `The change that mattered most: ${change.title}: ${change.oldLink ?? '(no link)'} → ${change.newLink ?? '(no link)'}`,
    );
  }
  if (leftOut > 0) lines.push(`Not compared, because deleted or unfinished: ${formatCount(leftOut, 'earlier start')}.`);
  return lines;
}
