import { randomUUID } from 'node:crypto';
import type { GraphAnalysis } from '../../graph/analysis.js';
import { getLoopIndex } from '../../graph/outcomes.js';
import { selectTopIndexes } from '../../graph/ranking.js';
import { countTitles, iterateTitlesByFoldedText, loadTitlesById } from '../../store/all-titles.js';
import type { ResultsFile } from '../../store/results-file.js';
import { foldText } from '../../titles/fuzzy-search.js';
import { listWalks } from '../view/overview.js';
import { getPath } from '../view/river.js';
import type { View, ViewSource } from '../view/view-builder.js';
import {
  type CensusRow,
  DATA_CALLBACK,
  DATA_DIRECTORY,
  type DataHeader,
  type SplitData,
  type TitleEntry,
} from './data.js';
import type { OutputFile } from './directory.js';
import { packJson } from './pack.js';

/** Together they stay under the 20,000 files that static hosts allow. */
const MAX_PAGE_FILES = 10_000;
const MAX_TITLE_FILES = 8_000;
const MIN_ROWS_PER_FILE = 500;
const CORE_PAGE_COUNT = 5000;
/** A very long chain carries many walks at each of its pages, but few paths share it. */
const MAX_CORE_DISTANCE = 100;

/** Generates the data files of a census, and returns the data that `initialView` needs. */
export function* splitCensus(
  header: DataHeader,
  file: ResultsFile,
  source: ViewSource,
  initialView: View,
  prefix: string,
): Generator<OutputFile, SplitData> {
  const { analysis } = source;
  const reportId = randomUUID().slice(0, 8);
  const toFile = (name: string, content: unknown): OutputFile => [
    `${prefix}${DATA_DIRECTORY}/${name}.js`,
    `${DATA_CALLBACK}("${name}","${packJson({ reportId, content })}")\n`,
  ];
  const { overview } = initialView;
  for (const bin of overview.lengths?.bins ?? []) yield toFile(`clicks-${bin.from}`, listWalks(analysis, bin));

  const numbering = numberPages(analysis);
  const { pages, numbers } = numbering;
  const getRow = createRowGetter(file, source, numbering);
  const pagesPerFile = Math.max(MIN_ROWS_PER_FILE, Math.ceil(pages.length / MAX_PAGE_FILES));
  for (let offset = 0; offset < pages.length; offset += pagesPerFile)
    yield toFile(`pages-${offset / pagesPerFile}`, Array.from(pages.subarray(offset, offset + pagesPerFile), getRow));
  const core = selectCorePages(analysis, initialView).map((page): SplitData['core'][0] => [
    numbers[page],
    getRow(page),
  ]);

  const firstKeys: string[] = [];
  for (const [firstKey, entries] of chunkTitles(file, numbers))
    yield toFile(`titles-${firstKeys.push(firstKey) - 1}`, entries);
  return { kind: 'split', ...header, reportId, overview, pagesPerFile, core, firstKeys };
}

interface Numbering {
  /** The page ids in their new order, and for each id its index in that order. */
  pages: Int32Array;
  numbers: Int32Array;
  firstPredecessors: Int32Array;
}

/**
 * Numbers a page's predecessors consecutively, and then the subtree of each, busiest first. So one file holds a page's
 * predecessors, and a path leaves its file only where it joins a much busier branch.
 */
function numberPages({ outcomes, predecessors, inflow }: GraphAnalysis): Numbering {
  const size = outcomes.next.length;
  const [pages, numbers, firstPredecessors] = [0, -1, 0].map((value) => new Int32Array(size).fill(value));
  let nextNumber = 0;
  const stack: number[] = [];
  const numberSiblings = (siblings: readonly number[]): void => {
    for (const page of siblings) {
      numbers[page] = nextNumber;
      pages[nextNumber++] = page;
    }
    for (let index = siblings.length - 1; index >= 0; index--) stack.push(siblings[index]);
  };
  for (let root = 0; root < size; root++) {
    if (numbers[root] >= 0 || predecessors.getParent(root) >= 0) continue;
    numberSiblings(outcomes.loops[getLoopIndex(outcomes.outcomeCodes[root])] ?? [root]);
    for (let page = stack.pop(); page !== undefined; page = stack.pop()) {
      firstPredecessors[page] = nextNumber;
      numberSiblings(predecessors.list(page).sort((a, b) => inflow[b] - inflow[a]));
    }
  }
  return { pages, numbers, firstPredecessors };
}

/** The busiest pages and those of the initial view, each with its path. */
function selectCorePages(analysis: GraphAnalysis, { river, overview }: View): number[] {
  const { outcomeCodes, next, target } = analysis.outcomes;
  const titles = [...river.nodes, ...overview.top].map(({ title }) => title);
  const loopTitles = overview.loops.map(({ members }) => members[0]);
  const visible = [...titles, ...loopTitles].map((title) => analysis.requireId(title));
  const busiest = selectTopIndexes(analysis.traffic, CORE_PAGE_COUNT, (page) => outcomeCodes[page] < MAX_CORE_DISTANCE);
  return [...new Set([...visible, ...busiest, next[target] ?? -1].flatMap((page) => getPath(analysis, page)))];
}

function createRowGetter(
  file: ResultsFile,
  { analysis, getFallback }: ViewSource,
  { numbers, firstPredecessors }: Numbering,
): (page: number) => CensusRow {
  const { outcomes, graph, inflow, predecessors } = analysis;
  const getTitle = loadTitlesById(file);
  const renumber = (link: number): number => (link < 0 ? link : numbers[link]);
  return (page) => {
    const predecessorCount = predecessors.count(page);
    return [
      getTitle(page),
      renumber(outcomes.next[page]),
      renumber(getFallback(page)),
      graph.linkConfidence[page],
      inflow[page],
      outcomes.outcomeCodes[page],
      predecessorCount && firstPredecessors[page],
      predecessorCount,
    ];
  };
}

/**
 * Splits the sorted titles into chunks, each with the shortest key that separates it from the previous one. Titles that
 * differ only in case or accents stay in one chunk.
 */
function* chunkTitles(file: ResultsFile, numbers: Int32Array): Generator<[firstKey: string, entries: TitleEntry[]]> {
  const chunkSize = Math.max(MIN_ROWS_PER_FILE, Math.ceil(countTitles(file) / MAX_TITLE_FILES));
  let firstKey = '';
  let entries: TitleEntry[] = [];
  for (const [title, to] of iterateTitlesByFoldedText(file)) {
    if (entries.length >= chunkSize) {
      const [previousKey, key] = [entries[entries.length - 1][0], title].map((text) => [...foldText(text)]);
      const mismatchIndex = key.findIndex((letter, index) => letter !== previousKey[index]);
      if (mismatchIndex >= 0) {
        yield [firstKey, entries];
        firstKey = key.slice(0, mismatchIndex + 1).join('');
        entries = [];
      }
    }
    entries.push([title, typeof to === 'number' ? numbers[to] : to]);
  }
  yield [firstKey, entries];
}
