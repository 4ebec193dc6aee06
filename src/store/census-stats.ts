import { GraphAnalysis } from '../graph/analysis.js';
import { computeStats, type Stats } from '../graph/summary.js';
import { VERSION } from '../package.js';
import { findLastConfirmation, getOrigin, loadGraph } from './graph.js';
import type { ResultsFile } from './results-file.js';

/** Computing the stats of millions of pages takes a second, so a census stores them. */

/** Another version of philo may have other figures, and recomputes them. */
const STATS_KEY = `stats ${VERSION}`;

/** Must follow every change of a census's links. */
export function storeStats(file: ResultsFile, analysis = new GraphAnalysis(loadGraph(file))): void {
  const json = JSON.stringify(computeStats(analysis));
  file.prepare("DELETE FROM packed WHERE name LIKE 'stats %'").run();
  file.prepare('INSERT INTO packed (name, bytes) VALUES (?, ?)').run(STATS_KEY, Buffer.from(json));
}

/** The stats of all of a census's articles, for its own target. Undefined if the file does not have them. */
export function loadStoredStats(file: ResultsFile): Stats | undefined {
  if (file.metadata.kind !== 'census') return undefined;
  const json = file.prepare<Buffer>('SELECT bytes FROM packed WHERE name = ?').pluck().get(STATS_KEY);
  if (!json) return undefined;
  const stats: Stats = JSON.parse(json.toString());
  return {
    ...stats,
    ...getOrigin(file),
    wikitext: stats.wikitext && { ...stats.wikitext, confirmation: findLastConfirmation(file) },
  };
}
