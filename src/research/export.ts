import { openDataset } from '../dataset/dataset.js';
import type { GraphAnalysis } from '../graph/analysis.js';
import { NOT_SURE, RENDERED, SURE } from '../graph/link-graph.js';
import { decodeOutcome, type Outcome } from '../graph/outcomes.js';
import type { Markup } from '../graph/page.js';
import { computePageMetrics } from '../graph/page-metrics.js';
import { type PageColumns, readPageColumns } from '../store/graph.js';
import type { SqlValue } from '../store/query.js';
import type { ResultsFile } from '../store/results-file.js';
import { analyzeFile, type StudyOptions } from './analysis.js';
import { escapeCsvCell, serializeRecords } from './serialize.js';

const PAGES_PER_BATCH = 200;

/** One page. docs/research.md describes the fields. */
export interface ExportRow {
  title: string;
  url: string;
  link_title: string | null;
  next_url: string | null;
  outcome: Outcome | null;
  distance: number | null;
  walks: number;
  start: number;
  revision: number | null;
  read_at: string;
  markup: Markup;
  sure: number;
  in_degree: number;
  clicks_to_end: number | null;
  end_loop_url: string | null;
  end_loop_size: number | null;
  visits: number;
  funnel: number;
}

/** The fields of a row, in order, with their GraphML types. */
const FIELD_TYPES: Record<keyof ExportRow, 'string' | 'int' | 'long'> = {
  title: 'string',
  url: 'string',
  link_title: 'string',
  next_url: 'string',
  outcome: 'string',
  distance: 'int',
  walks: 'int',
  start: 'int',
  revision: 'long',
  read_at: 'string',
  markup: 'string',
  sure: 'int',
  in_degree: 'int',
  clicks_to_end: 'int',
  end_loop_url: 'string',
  end_loop_size: 'int',
  visits: 'int',
  funnel: 'int',
};

type ExportedPage = [id: number, row: ExportRow];

/** The exported part of a graph. Both iterators are lazy. */
interface ExportedGraph {
  batches: IteratorObject<ExportedPage[]>;
  links: Iterable<[from: number, to: number]>;
}

const SERIALIZERS = {
  csv: serializeCsv,
  json: (graph: ExportedGraph) => serializeRecords(iterateRows(graph)),
  graphml: serializeGraphml,
  dot: serializeDot,
};

export type ExportFormat = keyof typeof SERIALIZERS;

export interface ExportRowsOptions extends StudyOptions {
  /** Leave out pages that fewer walks pass through. */
  minWalks?: number;
}

export interface ExportOptions extends ExportRowsOptions {
  /** Default `csv`. */
  format?: ExportFormat;
}

/**
 * Yields every page with its link and figures, as chunks of text. The file stays open until the iteration ends. The first
 * step of the iteration throws like `stats`.
 */
export function* exportPages(options: ExportOptions = {}): Iterable<string> {
  using dataset = openDataset(options, 'read');
  yield* SERIALIZERS[options.format ?? 'csv'](selectGraph(dataset.file, options));
}

/** Like `exportPages`, but yields an object for each page. */
export function* exportRows(options: ExportRowsOptions = {}): Iterable<ExportRow> {
  using dataset = openDataset(options, 'read');
  yield* iterateRows(selectGraph(dataset.file, options));
}

const iteratePages = (batches: ExportedGraph['batches']): IteratorObject<ExportedPage> =>
  batches.flatMap((pages) => pages.values());

const iterateRows = ({ batches }: ExportedGraph): Iterable<ExportRow> => iteratePages(batches).map(([, row]) => row);

function selectGraph(file: ResultsFile, options: ExportRowsOptions): ExportedGraph {
  const { minWalks = 0 } = options;
  const analysis = analyzeFile(file, options);
  const { traffic, graph } = analysis;
  const isIncluded = (page: number): boolean => traffic[page] >= minWalks;
  const buildRow = createRowBuilder(analysis);
  function* iterateBatches(): Generator<ExportedPage[]> {
    const batchSize = minWalks > 0 ? 1 : PAGES_PER_BATCH;
    for (let firstId = 0; firstId < traffic.length; firstId += batchSize) {
      if (isIncluded(firstId))
        yield readPageColumns(file, firstId, firstId + batchSize).map((columns) => [columns[0], buildRow(columns)]);
    }
  }
  return {
    batches: iterateBatches(),
    links: graph.next.entries().filter(([from, to]) => to >= 0 && isIncluded(from) && isIncluded(to)),
  };
}

function createRowBuilder({ graph, outcomes, traffic }: GraphAnalysis): (columns: PageColumns) => ExportRow {
  const { loops, inDegrees, clicksToEnd, visits, funnels, getEndLoop } = computePageMetrics(graph.next, graph.starts);
  const loopUrls = loops.map((members) => members.map((page) => graph.getPage(page).url).sort()[0]);
  return ([id, title, url, link_title, next_url, revision, read_at]) => {
    const confidence = graph.linkConfidence[id];
    const [code, loop] = [outcomes.outcomeCodes[id], getEndLoop(id)];
    return {
      title,
      url,
      link_title,
      next_url,
      outcome: decodeOutcome(code),
      distance: code < 0 ? null : code,
      walks: traffic[id],
      start: graph.starts[id],
      revision,
      read_at,
      markup: confidence === SURE || confidence === NOT_SURE ? 'wikitext' : 'html',
      sure: Number(confidence === SURE || confidence === RENDERED),
      in_degree: inDegrees[id],
      clicks_to_end: clicksToEnd[id] < 0 ? null : clicksToEnd[id],
      end_loop_url: loop < 0 ? null : loopUrls[loop],
      end_loop_size: loop < 0 ? null : loops[loop].length,
      visits: visits[id],
      funnel: funnels[id],
    };
  };
}

function* serializeCsv({ batches }: ExportedGraph): Generator<string> {
  yield `${Object.keys(FIELD_TYPES).join(',')}\n`;
  for (const pages of batches) yield pages.map(formatCsvLine).join('');
}

/** Escapes only the fields that can need it, which is twice as fast as the general CSV serializer. */
function formatCsvLine([, row]: ExportedPage): string {
  const page = `${escapeCsvCell(row.title)},${escapeCsvCell(row.url)}`;
  const link = `${escapeCsvCell(row.link_title ?? '')},${escapeCsvCell(row.next_url ?? '')}`;
  const walks = `${row.outcome ?? ''},${row.distance ?? ''},${row.walks},${row.start}`;
  const source = `${row.revision ?? ''},${row.read_at},${row.markup},${row.sure}`;
  const ending = `${row.clicks_to_end ?? ''},${escapeCsvCell(row.end_loop_url ?? '')},${row.end_loop_size ?? ''}`;
  return `${page},${link},${walks},${source},${row.in_degree},${ending},${row.visits},${row.funnel}\n`;
}

/** XML can't hold control characters, U+FFFE or U+FFFF, even as entities. The page's URL still has them. */
const escapeXml = (value: SqlValue): string =>
  String(value)
    .replace(/[\p{Cc}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function* serializeGraphml({ batches, links }: ExportedGraph): Generator<string> {
  // Gephi shows the attribute that is named "label".
  const toKey = (field: string): string => (field === 'title' ? 'label' : field);
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n';
  for (const [field, type] of Object.entries(FIELD_TYPES))
    yield `<key id="${toKey(field)}" for="node" attr.name="${toKey(field)}" attr.type="${type}"/>\n`;
  yield '<graph edgedefault="directed">\n';
  for (const [id, row] of iteratePages(batches)) {
    const elements = Object.entries(row).map(([field, value]) =>
      value === null ? '' : `<data key="${toKey(field)}">${escapeXml(value)}</data>`,
    );
    yield `<node id="n${id}">${elements.join('')}</node>\n`;
  }
  for (const [from, to] of links) yield `<edge source="n${from}" target="n${to}"/>\n`;
  yield '</graph>\n</graphml>\n';
}

function* serializeDot({ batches, links }: ExportedGraph): Generator<string> {
  yield 'digraph philo {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n';
  for (const [id, { title, walks, distance }] of iteratePages(batches)) {
    // Graphviz interprets entities and backslash escapes in a label.
    const label = title.replaceAll('&', '&amp;').replace(/["\\]/g, '\\$&');
    yield `  n${id} [label="${label}", walks=${walks}${distance === 0 ? ', peripheries=2' : ''}];\n`;
  }
  for (const [from, to] of links) yield `  n${from} -> n${to};\n`;
  yield '}\n';
}
