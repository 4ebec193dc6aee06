import { openDataset } from '../dataset/dataset.js';
import type { Diff } from '../graph/compare.js';
import type { EditedLink } from '../revisions/edits.js';
import { type ComparisonOptions, compareMeasurements } from './comparison.js';
import { createRepeatMeasurer } from './measure-again.js';
import type { MeasureOptions } from './measurer.js';
import type { Failure } from './scheduler.js';

export type RefreshOptions = Omit<MeasureOptions, 'maxAgeHours'> & ComparisonOptions;

export interface RefreshReport extends Diff {
  changes: EditedLink[];
  db: string;
  /** The number of titles that the wiki was asked about. */
  checked: number;
  /** Distinct pages. */
  pagesRead: number;
  /** False if a page could not be read, the confirmation could not be finished, or no start is left. */
  complete: boolean;
  failures: Failure[];
}

/**
 * Makes a new measurement of a walk file's starts, reading only what has changed on the wiki, and compares it with the
 * last complete one. On a live wiki it finds the edit behind each link that it lists. Throws a UsageError for a census,
 * or for a file of a past date.
 */
export async function refresh(options: RefreshOptions = {}): Promise<RefreshReport> {
  using dataset = await openDataset(options, 'update');
  const { file } = dataset;
  using measurer = createRepeatMeasurer(dataset, 'refresh', options);
  await measurer.revalidate({ force: true });
  await measurer.verify();
  const { status, failures, pagesRead, checked, edits, ...result } = await measurer.finish({ reportsDiff: true });
  const diff = result.diff ?? compareMeasurements(file, file, options);
  const complete = status === 'complete' && (diff.shared > 0 || diff.leftOut === 0);
  const changes = diff.changes.map((change) => ({ ...change, edit: edits.get(change.title) ?? null }));
  return { ...diff, changes, db: file.path, checked, pagesRead, complete, failures };
}
