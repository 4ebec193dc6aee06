import { PhiloError, UsageError } from '../errors.js';
import { decodePercentEscapes } from '../urls.js';
import { readUserFile } from '../user-file.js';

const MAX_LINES = 1_000_000;
const DELIMITERS = ['\t', ',', ';'];
/** In order of preference. */
const TITLE_COLUMNS = ['title', 'article', 'page', 'url'];
/** A header may follow a few rows of captions. */
const MAX_HEADER_INDEX = 10;
/** Excel's `sep=` line, a code fence, or a comment. A first cell such as `#`, `#1` or `#N/A` begins no comment. */
const IGNORED_LINE = /^\s*("?sep=.\W*$|```|#(?![\dA-Z/!?]*[\t,;]\S))/;

interface TitleListOptions {
  /** The name or number, from 1, of the column that holds the titles. */
  column?: string;
  onNotice?(message: string): void;
}

type Row = string[];

/**
 * Reads titles or URLs from a list with one on each line, or from a table with commas, semicolons or tabs.
 * Throws a UsageError if it is not clear which column holds them, and a PhiloError if there are none.
 */
export function readTitleList(path: string, options: TitleListOptions = {}): string[] {
  const name = path === '-' ? 'the standard input' : path;
  const lines = readUserFile(path).split(/\r\n?|\n/);
  const garbledIndex = lines.findIndex((line) => /[\0\ufffd]/.test(line));
  if (garbledIndex >= 0)
    throw new PhiloError(`Line ${garbledIndex + 1} of ${name} is not UTF-8 text.`, { hint: 'Save it as UTF-8 CSV.' });
  if (lines.length > MAX_LINES)
    throw new PhiloError(`There are over a million lines in ${name}.`, { hint: 'For so many, run "philo census".' });
  const text = lines.filter((line) => !IGNORED_LINE.test(line)).join('\n');
  const table = findTable(text, options.column);
  const titles = (table ? selectColumn(table, name, options) : parseLines(text, name, options)).map(unwrapTitle);
  if (!titles.some(Boolean)) throw new PhiloError(`There are no titles in ${name}.`);
  return titles.filter(Boolean);
}

/** Splits `text` into rows. A quote that does not enclose a whole cell is literal, as in `"Weird Al" Yankovic`. */
function parseRows(text: string, delimiter: string): Row[] {
  const cell = new RegExp(`(?: *"([^"]*(?:""[^"]*)*)" *|([^${delimiter}\n]*))([${delimiter}\n])`, 'gy');
  const rows: Row[] = [[]];
  for (const [, quoted, unquoted, end] of `${text}\n`.matchAll(cell)) {
    rows[rows.length - 1].push(quoted?.replaceAll('""', '"') ?? unquoted);
    if (end === '\n') rows.push([]);
  }
  return rows;
}

const isFilled = (cell: string): boolean => cell.trim() !== '';
const countCells = (row: Row): number => row.filter(isFilled).length;
/** SPARQL results in TSV name a column `?article`. */
const toColumnName = (cell: string): string => cell.trim().replace(/^\?/, '').toLowerCase();
const listColumnNames = (column?: string): string[] => (column ? [toColumnName(column)] : TITLE_COLUMNS);
/** Whether a row may be one title that was split, such as "Page, Arizona" or "1,2-Dichloroethane". */
const isSplitTitle = (row: Row): boolean => /^\P{Ll}.*\0[ _]|^https?:.*\0_|\d\0\d[^\0]*\p{L}/u.test(row.join('\0'));

/** Returns the rows of a table with several columns, beginning with its header; undefined for a plain list. */
function findTable(text: string, column?: string): Row[] | undefined {
  const names = listColumnNames(column);
  const candidates = DELIMITERS.filter((delimiter) => text.includes(delimiter)).map((delimiter) => ({
    delimiter,
    rows: parseRows(text, delimiter).filter((row) => countCells(row) > 0),
  }));
  const isHeader = (row: Row): boolean =>
    row.length > 1 && row.some((cell) => names.includes(toColumnName(cell))) && (!!column || !isSplitTitle(row));
  for (const { rows } of candidates) {
    const headerIndex = rows.slice(0, MAX_HEADER_INDEX).findIndex(isHeader);
    if (headerIndex >= 0) return rows.slice(headerIndex);
  }
  for (const { delimiter, rows } of candidates) {
    // A line of a plain list may end in a stray tab, but no title holds one.
    const wideRows = rows.filter((row) => (delimiter === '\t' ? countCells(row) > 1 : row.length > 1));
    const isTable = delimiter === '\t' || wideRows.filter((row) => !isSplitTitle(row)).length > rows.length / 2;
    if (wideRows.length > 0 && isTable) return rows.slice(rows.indexOf(wideRows[0]));
  }
  return undefined;
}

function selectColumn(table: Row[], name: string, { column }: TitleListOptions): string[] {
  const [header] = table;
  const index = findColumn(table, name, column);
  const hasHeader = [...listColumnNames(column), ...TITLE_COLUMNS].includes(toColumnName(header[index]));
  const rows = hasHeader ? table.filter((row) => row.join() !== header.join()) : table;
  const overlongRow = rows.find((row) => row.slice(header.length).some(isFilled));
  if (overlongRow) {
    throw new PhiloError(`In ${name}, the row ${formatCells(overlongRow)} has more cells than the first row.`, {
      hint: 'Put double quotes around a title that contains the delimiter.',
    });
  }
  // PetScan writes a page's namespace in a column of its own.
  const namespaceIndex = header.map(toColumnName).indexOf('namespace');
  return rows.map(({ [index]: title = '', [namespaceIndex]: namespace = '' }) =>
    title && /^\p{L}/u.test(namespace) && !/^main$/i.test(namespace) ? `${namespace}:${title}` : title,
  );
}

function findColumn([header, ...rows]: Row[], name: string, column?: string): number {
  const indexes = [...header.keys()];
  const named = listColumnNames(column).flatMap((key) => indexes.filter((i) => toColumnName(header[i]) === key));
  const filled = indexes.filter((index) => isFilled(header[index]) || rows.some((row) => isFilled(row[index] ?? '')));
  const unnamed = column ? indexes.filter((index) => index + 1 === Number(column)) : filled;
  const [first, ...others] = named.length > 0 ? named : unnamed;
  // A title and a URL, as `philo export` writes them, name the same pages.
  const agrees = (other: number): boolean =>
    rows.filter((row) => isSamePage(row[first], row[other])).length >= rows.length / 2;
  if (first !== undefined && others.every((other) => named.length > 0 && agrees(other))) return first;
  throw createColumnError(header, name, first === undefined ? column : undefined);
}

function isSamePage(left = '', right = ''): boolean {
  const [a, b] = [left, right].map((cell) =>
    decodePercentEscapes(unwrapTitle(cell)).replaceAll('_', ' ').toLowerCase(),
  );
  return a.includes(b) || b.includes(a);
}

/** Reads a list with a single column, which may have a header. */
function parseLines(text: string, name: string, { column, onNotice }: TitleListOptions): string[] {
  // A spreadsheet writes an empty row as its delimiters.
  const lines = text.split('\n').map((line) => (/^[\s,;"]*$/.test(line) ? '' : line.trim()));
  const cells = lines.map((line) => /^"((?:[^"]|"")*)"[,;]*$/.exec(line)?.[1].replaceAll('""', '"') ?? line);
  const firstIndex = lines.findIndex(Boolean);
  // Further down, "Page" is more likely an article than a header below a caption.
  const mayBeHeader = (cell: string, index: number): boolean =>
    index === firstIndex || !!column || (lines[index - 1] === '' && /^\p{Ll}/u.test(cell));
  const headerIndex = cells
    .slice(0, firstIndex + MAX_HEADER_INDEX)
    .findIndex((cell, index) => listColumnNames(column).includes(toColumnName(cell)) && mayBeHeader(cell, index));
  if (headerIndex < 0 && column && column !== '1') throw createColumnError([cells[firstIndex] ?? ''], name, column);
  if (headerIndex < 0) {
    // A CSV writer quotes either all cells or those that need it. Other quotes belong to a title, as in "Heroes".
    const isAllQuoted = lines.every((line, index) => !line || line !== cells[index]);
    return cells.map((cell, index) => (isAllQuoted || /[\s,;"]/.test(cell) ? cell : lines[index]));
  }
  if (!column && /^\p{Lu}/u.test(cells[headerIndex]))
    onNotice?.(`"${cells[headerIndex]}" is taken for a header. For the article, write [[${cells[headerIndex]}]].`);
  return cells.slice(headerIndex + 1);
}

/** Removes the markup around a title: `[[Title|label]]`, `<URL>`, `"Title"@en`, or a spreadsheet's formula guard. */
function unwrapTitle(cell: string): string {
  const wrappers = /^(?:\*+\s*)?\[\[:?([^[\]|]+)(?:\|.*)?\]\]$|^<(.+)>$|^"(.+)"@[\w-]+$|^'([=+\-@＝＋－＠].*)$/;
  return (wrappers.exec(cell.trim())?.slice(1).find(Boolean) ?? cell).trim();
}

const formatCells = (row: Row): string => row.map((cell) => JSON.stringify(cell.trim())).join(', ');

function createColumnError(header: Row, name: string, missingColumn?: string): UsageError {
  const problem = missingColumn
    ? `There is no column "${missingColumn}" in ${name}`
    : `It is not clear which column of ${name} holds the titles`;
  return new UsageError(`${problem}. Its columns are ${formatCells(header)}.`, {
    hint: (option) => `Choose one with ${option('column')}, by its name or, if there is no header, by its number.`,
  });
}
