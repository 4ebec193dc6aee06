import { parse } from 'node:path';
import { type OverviewEntry, readOverviewEntry } from '../explorer/overview/entry.js';
import { renderOverview } from '../explorer/overview/overview.js';
import type { OutputFile } from '../explorer/report/directory.js';
import { renderReport } from '../explorer/report/render.js';
import { parseWiki } from '../sources/spec.js';
import { listMeasurements } from '../store/measurements.js';
import { ResultsFile } from '../store/results-file.js';
import { renderFeed } from './feed.js';
import type { WikiUpdate } from './update.js';

interface SiteOptions {
  minShare: number;
  baseUrl?: string;
  /** The time of this run. */
  now: string;
}

/** Generates the site from the databases alone: a report on each wiki, the overview, the feed and the summary. */
export function* renderSite(
  updates: readonly WikiUpdate[],
  { minShare, baseUrl, now }: SiteOptions,
): Generator<OutputFile> {
  const entries: (OverviewEntry | undefined)[] = [];
  for (const { db, error } of updates) {
    const measurement = db === undefined ? undefined : selectCompleteMeasurement(db);
    const entry = measurement && readOverviewEntry({ ...measurement, minShare }, parse(measurement.db).name);
    entries.push(entry && { ...entry, isStale: error !== undefined });
    if (entry) for (const [name, content] of renderReport(measurement)) yield [`${entry.directory}/${name}`, content];
  }
  const specs = updates.map(({ wiki }) => parseWiki(wiki));
  const measured = entries.filter((entry) => entry !== undefined);
  const unmeasured = specs.filter((_, index) => !entries[index]).map(({ name }) => name);
  const summary = entries.map((entry, index) =>
    entry ? { ...entry.stats, stale: entry.isStale || undefined } : { wiki: specs[index].id, share: null, stale: true },
  );
  yield ['summary.json', `${JSON.stringify(summary, null, 2)}\n`];
  yield ['feed.xml', renderFeed(measured, { key: baseUrl ?? specs[0].id, updated: now, baseUrl })];
  yield ['index.html', renderOverview(measured, { unmeasured, feed: { baseUrl } })];
}

/** The options that read the last complete measurement of `db`, because a failed run may have left a partial one. */
function selectCompleteMeasurement(db: string): { db: string; at?: string } | undefined {
  using file = ResultsFile.open(db);
  const measurements = listMeasurements(file);
  const measurement = measurements.findLast(({ complete }) => complete);
  return measurement && { db, at: measurement === measurements.at(-1) ? undefined : measurement.measured_at };
}
