import { parseDate } from '../dates.js';
import { loadMeasurement, requireMeasurementAt } from '../store/measurements.js';
import { ResultsFile } from '../store/results-file.js';
import { checkFileMatches, type ReadOptions } from './options.js';
import { findResultsPath, getWalkPath } from './paths.js';
import { Wiki, type WikiOptions } from './wiki.js';
import type { WritableDataset, WriteIntent } from './writable-dataset.js';

export type DatasetOptions = ReadOptions & WikiOptions;

/** A file and its wiki, which is not contacted until its source is requested. Disposing of the dataset closes both. */
export interface Dataset<File = ResultsFile> extends Disposable {
  file: File;
  wiki: Wiki;
}

/**
 * Opens the file and the wiki that the options mean. Throws a UsageError if the options don't match the file, and a
 * PhiloError if a required file is missing.
 *
 * - `read`: an existing file's measurement at `options.at`, which can't change while the dataset is open.
 * - `browse`: the wiki, with its walk file if there is one. `options.at` is left to the caller.
 * - `walk`: a walk file, created if necessary. With `options.at` it holds the wiki as of that time.
 * - `update`: an existing walk file that follows the wiki as it changes.
 * - `confirm`: the same, or a census.
 *
 * The last three lock the file, and open the wiki's source. They can share an open `wiki`, which they leave open.
 */
export function openDataset(options: DatasetOptions, intent: 'read'): Dataset;
export function openDataset(options: DatasetOptions, intent: 'browse'): Dataset<ResultsFile | null>;
export function openDataset(options: DatasetOptions, intent: WriteIntent, wiki?: Wiki): Promise<WritableDataset>;
export function openDataset(
  options: DatasetOptions,
  intent: 'read' | 'browse' | WriteIntent,
  wiki?: Wiki,
): Dataset<ResultsFile | null> | Promise<WritableDataset> {
  if (intent !== 'read' && intent !== 'browse')
    return import('./writable-dataset.js').then((module) => module.openWritableDataset(options, intent, wiki));
  using resources = new DisposableStack();
  const file = intent === 'read' ? openMeasurement(options, resources) : openOptionalFile(options, resources);
  const dataset = { file, wiki: resources.use(new Wiki(options, file?.metadata)) };
  return Object.assign(resources.move(), dataset);
}

function openMeasurement(options: ReadOptions, resources: DisposableStack): ResultsFile {
  const file = resources.use(ResultsFile.open(findResultsPath(options)));
  file.beginSnapshot();
  return resources.use(selectMeasurement(file, options));
}

/** The file as it was at `options.at`, or as it is. The caller disposes of it. Throws if the options don't match it. */
export function selectMeasurement(file: ResultsFile, options: ReadOptions): ResultsFile {
  checkFileMatches(file.path, file.metadata, options);
  if (options.at === undefined) return file.borrow();
  return loadMeasurement(file, requireMeasurementAt(file, parseDate(options.at, 'end')));
}

function openOptionalFile(options: ReadOptions, resources: DisposableStack): ResultsFile | null {
  const { db, wiki, rule } = options;
  // If only `db` names the wiki, it must exist: a mistyped path must not send requests to the default wiki.
  const isRequired = db !== undefined && wiki === undefined;
  const file = resources.use(isRequired ? ResultsFile.open(db) : ResultsFile.openIfExists(getWalkPath(options)));
  if (!file || (db === undefined && rule !== undefined && rule !== file.metadata.rule)) return null;
  checkFileMatches(file.path, file.metadata, options);
  return file;
}
