import { type OutputFile, writeDirectory, writeDirectoryAsync } from './directory.js';
import { type RenderOptions, renderComparison, renderReport } from './render.js';

const DEFAULT_DIRECTORY = 'report';

export interface ReportOptions extends RenderOptions {
  /** The output directory. Default `report`. */
  out?: string;
  /** More results files. Each file then gets its report in a subdirectory, and `index.html` is an overview of all. */
  compare?: readonly string[];
}

export interface Report {
  out: string;
  /** The names of the files, and of a large census's data directory, relative to `out`. */
  files: string[];
}

/**
 * Writes the explorer with its data, each figure as SVG and CSV, and `methods.md`. It makes no request, and replaces
 * only the files of an earlier report. Throws like `stats`, a UsageError if it would overwrite another file, or a
 * PhiloError if the directory is locked or can't be written.
 */
export function report(options: ReportOptions = {}): Report {
  const { out = DEFAULT_DIRECTORY } = options;
  return { out, files: writeDirectory(out, renderFiles(options)) };
}

const renderFiles = ({ compare = [], ...options }: ReportOptions): Iterable<OutputFile> =>
  compare.length > 0 ? renderComparison(options, compare) : renderReport(options);

/** Like `report`. Aborting `signal` leaves the output directory as it was. */
export async function writeReportAsync(options: ReportOptions, signal: AbortSignal): Promise<Report> {
  const { out = DEFAULT_DIRECTORY } = options;
  return { out, files: await writeDirectoryAsync(out, renderFiles(options), signal) };
}
