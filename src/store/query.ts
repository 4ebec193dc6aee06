import { getErrorCode, getErrorMessage, UsageError } from '../errors.js';
import { type Database, getFormatVersion } from './database.js';
import { toPhiloError } from './errors.js';
import { FORMAT } from './format.js';

/** Runs SQL that a user wrote. It may only read. */

export type SqlValue = string | number | null;
export type SqlParameter = SqlValue | bigint | boolean;
/** An array for `?` placeholders, or an object for `:name`, `@name` and `$name`. */
export type SqlParameters = readonly SqlParameter[] | Readonly<Record<string, SqlParameter>>;

export interface ResultSet {
  columns: string[];
  rows: Iterable<SqlValue[]>;
}

const PAGES_PER_CHUNK = 50_000;
const OLD_FORMAT_HINT =
  'This file has an earlier format, which lacks the newer tables and columns. "philo refresh" migrates a walk file, and "philo confirm" a census.';

/** Runs one statement. `rows` is lazy. Throws a UsageError if the statement is invalid or would write. */
export function runQuery(db: Database, sql: string, parameters: SqlParameters = []): ResultSet {
  const convertError = (error: unknown): unknown =>
    toUsageError(
      error,
      db,
      "Can't run the query",
      'List the tables with: philo query "SELECT name, sql FROM sqlite_schema"',
    );
  try {
    const statement = db.prepare<unknown[], unknown[]>(sql);
    if (!statement.reader || !statement.readonly)
      throw new UsageError('A query may only read.', { hint: 'Begin it with SELECT or WITH.' });
    statement.bind(toBindings(parameters));
    function* iterateRows(): Generator<SqlValue[]> {
      try {
        for (const row of statement.safeIntegers().raw().iterate()) yield row.map(toSqlValue);
      } catch (error) {
        throw convertError(error);
      }
    }
    return { columns: statement.columns().map(({ name }) => name), rows: iterateRows() };
  } catch (error) {
    throw convertError(error);
  }
}

/** The ids of the rows of `pages` that satisfy the SQL `condition`. Throws a UsageError if it is invalid. */
export function selectPageIds(db: Database, condition: string): number[] {
  return evaluate(db, condition, () =>
    db
      .prepare<[], number>(`SELECT id FROM pages WHERE ${parenthesize(condition)}`)
      .pluck()
      .all(),
  );
}

/** Calls `onValue` with the value of the SQL `expression` for each row of `pages`. Throws a UsageError if it is invalid. */
export function evaluateForPages(
  db: Database,
  expression: string,
  onValue: (page: number, value: SqlValue) => void,
): void {
  // Passing the values as JSON arrays is several times as fast as passing them row by row.
  const readChunk = (sql: string, firstId: number): SqlValue[] => {
    const select = db.prepare<[number, number], string>(
      `SELECT json_group_array(${parenthesize(sql)}) FROM pages NOT INDEXED WHERE id >= ? AND id < ?`,
    );
    return JSON.parse(String(select.pluck().get(firstId, firstId + PAGES_PER_CHUNK)));
  };
  evaluate(db, expression, () => {
    const maxId = Number(db.prepare('SELECT max(id) FROM pages').pluck().get());
    for (let firstId = 0; firstId <= maxId; firstId += PAGES_PER_CHUNK) {
      const values = readChunk(expression, firstId);
      // The ids of a full chunk are consecutive.
      const ids = values.length < PAGES_PER_CHUNK ? readChunk('id', firstId) : undefined;
      for (let index = 0; index < values.length; index++)
        onValue(ids ? Number(ids[index]) : firstId + index, toScalar(values[index]));
    }
  });
}

/** SQLite nests the result of a JSON function in the array, instead of quoting it as text. */
const toScalar = (value: SqlValue | object): SqlValue =>
  typeof value === 'object' && value ? JSON.stringify(value) : value;

/** The line break ends a trailing `--` comment. */
const parenthesize = (expression: string): string => `(${expression}\n)`;

function evaluate<Result>(db: Database, expression: string, run: () => Result): Result {
  try {
    // Within parentheses alone, an unbalanced expression such as `1) OR (1` would be accepted.
    db.prepare(`SELECT CASE WHEN ${expression}\nTHEN 1 END FROM pages`);
    return run();
  } catch (error) {
    const columns = db.prepare("SELECT group_concat(name, ', ') FROM pragma_table_info('pages')").pluck().get();
    throw toUsageError(
      error,
      db,
      `Can't evaluate "${expression}"`,
      `Write an SQL expression over the columns of "pages": ${columns}.`,
    );
  }
}

/** Wraps an error that the user's SQL caused in a UsageError. Any other error is converted as usual. */
function toUsageError(error: unknown, db: Database, problem: string, hint: string): unknown {
  const isInvalidSql =
    /^SQLITE_(ERROR|MISMATCH|TOOBIG|RANGE|NOMEM|CONSTRAINT|AUTH)/.test(getErrorCode(error)) ||
    error instanceof RangeError ||
    error instanceof TypeError;
  if (!isInvalidSql) return toPhiloError(error, db.name);
  const message = getErrorMessage(error);
  const isOldFormat =
    db.pragma('application_id', { simple: true }) === FORMAT.applicationId && getFormatVersion(db) < FORMAT.version;
  const formatHint = isOldFormat && /^no such (table|column)/.test(message) ? `${OLD_FORMAT_HINT}\n` : '';
  return new UsageError(`${problem}: ${message}.`, { code: 'invalid_sql', hint: formatHint + hint, cause: error });
}

function toBindings(parameters: SqlParameters): unknown {
  // better-sqlite3 binds every number as REAL, and then 1984 would not equal the title '1984'.
  const toBinding = (value: SqlParameter): unknown =>
    typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(Number(value)) : value;
  if (Array.isArray(parameters)) return parameters.map(toBinding);
  return Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, toBinding(value)]));
}

/** A blob becomes hexadecimal text, and an integer beyond 2^53 decimal text. */
function toSqlValue(value: unknown): SqlValue {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString('hex') : (value as SqlValue);
}
