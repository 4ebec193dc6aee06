import type { WritableDataset } from '../dataset/writable-dataset.js';
import type { ComparisonOptions } from './comparison.js';
import { type MeasureOptions, Measurer } from './measurer.js';

/** A measurer for the file's own starts. By default it reads pages in the way that they were read before. */
export function createRepeatMeasurer(
  dataset: WritableDataset,
  command: string,
  { quick = dataset.file.hasWikitextLinks(), ...options }: MeasureOptions & ComparisonOptions,
): Measurer {
  return new Measurer(dataset, command, { ...options, quick });
}

/** Makes a new measurement only if a stored link is stale, or a busy page has changed on the wiki. */
export async function measureIfOutdated(
  dataset: WritableDataset,
  command: string,
  options: MeasureOptions,
): Promise<void> {
  using measurer = createRepeatMeasurer(dataset, command, options);
  if (!(await measurer.revalidate({ onlyIfOutdated: true }))) return;
  await measurer.verify();
  await measurer.finish();
}
