import { basename, extname } from 'node:path';
import { openDataset } from '../../dataset/dataset.js';
import { findResultsPath } from '../../dataset/paths.js';
import { PhiloError } from '../../errors.js';
import { formatInteger } from '../../format.js';
import { computeStats } from '../../graph/summary.js';
import type { StudyOptions } from '../../research/analysis.js';
import { serializeCsv } from '../../research/serialize.js';
import { listSourceFiles } from '../../store/census-sources.js';
import type { ResultsFile } from '../../store/results-file.js';
import { buildComparisonFigure, buildFigures, type Figure } from '../figures/figures.js';
import { PRINT_WIDTH, toSvg } from '../figures/print.js';
import { getColumnCount } from '../figures/river-layout.js';
import { readOverviewEntry } from '../overview/entry.js';
import { renderOverview } from '../overview/overview.js';
import { MAX_COLUMNS } from '../view/river.js';
import { type View, ViewBuilder, type ViewSource } from '../view/view-builder.js';
import { INITIAL_STATE } from '../view/view-state.js';
import { loadViewSource } from '../view-source.js';
import type { OutputFile } from './directory.js';
import { renderHtml } from './html.js';
import { formatMethods, getStartsFileName, type MeasurementSummary } from './methods.js';
import { buildHeader, packInline } from './pack.js';
import { splitCensus } from './split.js';

/** A census of more articles than this is split into data files. */
const MAX_INLINE_PAGES = 20_000;

export interface RenderOptions extends StudyOptions {
  /** Leave out the buttons with which a reader follows an article on the live wiki. */
  offline?: boolean;
}

/** Generates the files of one results file's report, with `prefix` before each name. */
export function* renderReport(options: RenderOptions, prefix = ''): Generator<OutputFile, MeasurementSummary> {
  using dataset = openDataset(options, 'read');
  const { file } = dataset;
  const source = loadViewSource(dataset, options);
  const builder = new ViewBuilder(source);
  const view = builder.build(INITIAL_STATE, getColumnCount(PRINT_WIDTH));
  const summary = summarizeMeasurement(file, source, view);
  for (const figure of buildFigures(view)) yield* renderFigure(figure, prefix);
  yield* renderMethods([summary], prefix);

  const pageCount = source.analysis.graph.next.length;
  const isSplit = file.metadata.kind === 'census' && pageCount > MAX_INLINE_PAGES;
  if (isSplit)
    options.onNotice?.(
      `Splitting ${formatInteger(pageCount)} articles into small files. Millions take a minute or two.`,
    );
  const header = buildHeader(file, source.analysis, options.offline ?? false);
  const data = isSplit
    ? yield* splitCensus(header, file, source, builder.build(INITIAL_STATE, MAX_COLUMNS), prefix)
    : packInline(header, file, source);
  yield [`${prefix}index.html`, renderHtml(data, view)];
  return summary;
}

/** Generates a report for each of several files in a subdirectory, and an overview and a comparison of them all. */
export function* renderComparison(options: RenderOptions, otherPaths: readonly string[]): Generator<OutputFile> {
  const paths = [findResultsPath(options), ...otherPaths];
  const directories = nameDirectories(paths);
  // This fails for a bad file before any long work has begun.
  const entries = paths.map((db, index) =>
    readOverviewEntry({ ...options, db, onCaption: undefined }, directories[index]),
  );
  const summaries: MeasurementSummary[] = [];
  for (const [index, db] of paths.entries())
    summaries.push(yield* renderReport({ ...options, db }, `${directories[index]}/`));
  yield* renderFigure(buildComparisonFigure(summaries));
  yield* renderMethods(summaries);
  yield ['index.html', renderOverview(entries)];
}

/** Names each directory after its file, such as `en` for data/en.sqlite, and numbers the duplicates. */
function nameDirectories(paths: readonly string[]): string[] {
  const names = new Set<string>();
  for (const path of paths) {
    const stem = basename(path, extname(path))
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, '-');
    let name = stem;
    for (let number = 2; names.has(name); number++) name = `${stem}-${number}`;
    names.add(name);
  }
  return [...names];
}

/** Throws a PhiloError if the measurement has no starts. */
function summarizeMeasurement(file: ResultsFile, { analysis }: ViewSource, view: View): MeasurementSummary {
  const { graph } = analysis;
  const stats = computeStats(analysis);
  const isListed = stats.basis === 'listed';
  if (stats.walks + stats.unfinished === 0)
    throw new PhiloError(`${file.path} has no ${isListed ? 'listed starts' : 'walks'} to report.`, {
      code: 'no_starts',
      hint: (option) => `Add some with "philo walk"${isListed ? ` and ${option('from')}` : ''}.`,
    });
  const isCensus = file.metadata.kind === 'census';
  return {
    stats,
    overview: view.overview,
    credit: view.credit,
    sourceFiles: isCensus ? listSourceFiles(file) : null,
    confirmation: graph.confirmation,
    history: view.history,
    starts: isCensus ? null : [...graph.iterateTitles()].flatMap(([id, title]) => (graph.starts[id] ? title : [])),
  };
}

const renderFigure = (figure: Figure, prefix = ''): OutputFile[] => [
  [`${prefix}${figure.name}.svg`, toSvg(figure)],
  [`${prefix}${figure.name}.csv`, [...serializeCsv(figure)].join('')],
];

function* renderMethods(summaries: readonly MeasurementSummary[], prefix = ''): Generator<OutputFile> {
  yield [`${prefix}methods.md`, formatMethods(summaries)];
  for (const [index, { starts }] of summaries.entries())
    if (starts) yield [prefix + getStartsFileName(index), starts.map((title) => `${title}\n`).join('')];
}
