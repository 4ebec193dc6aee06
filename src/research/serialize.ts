import { csvFormatValue } from 'd3-dsv';
import type { ResultSet, SqlValue } from '../store/query.js';

const FORMULA_START = /^[=+\-@\t\r＝＋－＠]/;
/** One test for both kinds of escaping, because few cells need either. */
const SPECIAL_TEXT = new RegExp(`${FORMULA_START.source}|[",\\n\\r]`);

/** Text that a spreadsheet would run as a formula gets a `'` in front. */
export const escapeCsvCell = (value: SqlValue): SqlValue =>
  typeof value === 'string' && SPECIAL_TEXT.test(value)
    ? csvFormatValue(FORMULA_START.test(value) ? `'${value}` : value)
    : value;

export function* serializeCsv({ columns, rows }: ResultSet): Generator<string> {
  const formatLine = (row: SqlValue[]): string => `${row.map(escapeCsvCell).join(',')}\n`;
  yield formatLine(columns);
  for (const row of rows) yield formatLine(row);
}

export const serializeJson = (resultSet: ResultSet): Iterable<string> => serializeRecords(toRecords(resultSet));

/** A JSON array of objects, one on each line. */
export function* serializeRecords(records: Iterable<object>): Generator<string> {
  let separator = '';
  yield '[';
  for (const record of records) {
    yield `${separator}\n${JSON.stringify(record)}`;
    separator = ',';
  }
  yield '\n]\n';
}

/** Converts each row to an object. Columns with the same name become `title`, `title_3` and so on, by their position. */
export function* toRecords({ columns, rows }: ResultSet): Generator<Record<string, SqlValue>> {
  const makeUnique = (name: string, suffix: string): string =>
    columns.includes(name) ? makeUnique(name + suffix, suffix) : name;
  const keys = columns.map((name, index) =>
    columns.indexOf(name) === index ? name : makeUnique(name, `_${index + 1}`),
  );
  const template = Object.fromEntries<SqlValue>(keys.map((key) => [key, null]));
  for (const row of rows) {
    const record = { ...template };
    for (let index = 0; index < keys.length; index++) record[keys[index]] = row[index];
    yield record;
  }
}
