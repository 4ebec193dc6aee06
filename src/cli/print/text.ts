import { createRequire } from 'node:module';

/** Text from a wiki or a server must not control the terminal. */
export const replaceControlCharacters = (text: string): string =>
  text.replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');

export const getTerminalWidth = (): number => Math.max(Math.min(process.stdout.columns || 80, 100), 30);

/** Latin letters, dashes, quotes, arrows and bars, each of which takes one terminal column. */
const SINGLE_WIDTH_TEXT = /^[ -\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u259f]*$/;
let stringWidth: typeof import('string-width').default | undefined;

/** The number of terminal columns that `text` takes. Loading the library doubles the time of a short command. */
function getDisplayWidth(text: string): number {
  if (SINGLE_WIDTH_TEXT.test(text)) return text.length;
  stringWidth ??= (createRequire(import.meta.url)('string-width') as typeof import('string-width')).default;
  return stringWidth(text);
}

/** Column widths follow from the first rows alone, so that a long table can be streamed. */
const MEASURED_ROW_COUNT = 1000;
const MAX_COLUMN_WIDTH = 80;

interface Layout<Cell> {
  isNumber(cell: Cell, columnIndex: number): boolean;
  /** Whether the first row is a heading, which gets a line under it. */
  hasHeading?: boolean;
}

/** Yields a line for each row, in columns, with numbers aligned to the right. */
export function* formatColumns<Cell>(rows: Iterable<readonly Cell[]>, layout: Layout<Cell>): Generator<string> {
  const toText = (cell: Cell): string => replaceControlCharacters(String(cell ?? '')).replaceAll('\n', ' ');
  using remainingRows = Iterator.from(rows);
  const measuredRows: (readonly Cell[])[] = [];
  const widths: number[] = [];
  while (measuredRows.length < MEASURED_ROW_COUNT) {
    const { done, value: row } = remainingRows.next();
    if (done) break;
    measuredRows.push(row);
    for (const [index, cell] of row.entries())
      widths[index] = Math.max(widths[index] ?? 0, Math.min(getDisplayWidth(toText(cell)), MAX_COLUMN_WIDTH));
  }
  const padCell = (cell: Cell, index: number): string => {
    const text = toText(cell);
    const padding = ' '.repeat(Math.max((widths[index] ?? 0) - getDisplayWidth(text), 0));
    return layout.isNumber(cell, index) ? padding + text : text + padding;
  };
  const formatRow = (row: readonly Cell[]): string => row.map(padCell).join('  ').trimEnd();
  const lines = measuredRows.map(formatRow);
  if (layout.hasHeading) lines.splice(1, 0, widths.map((width) => '─'.repeat(width)).join('  '));
  yield* lines;
  yield* remainingRows.map(formatRow);
}

/** An indented table, of which all but the last `textColumnCount` columns are numbers. */
export function formatTable(rows: readonly (readonly string[])[], textColumnCount = 1): string[] {
  const numberColumnCount = rows.reduce((max, row) => Math.max(max, row.length), 0) - textColumnCount;
  const lines = formatColumns(rows, { isNumber: (_, index) => index < numberColumnCount });
  return Array.from(lines, (line) => `  ${line}`.trimEnd());
}

/** Puts an empty line between sections. Empty sections are left out. */
export const joinSections = (...sections: (readonly string[])[]): string[] =>
  sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));

export const addHeading = (heading: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : [heading, ...lines];
