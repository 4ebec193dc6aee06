import { openDataset } from '../dataset/dataset.js';
import type { ReadOptions } from '../dataset/options.js';
import { UsageError } from '../errors.js';
import { type Database, type FileFormat, ForeignFileError, openExisting } from '../store/database.js';
import { type ResultSet, runQuery, type SqlParameters, type SqlValue } from '../store/query.js';
import { toRecords } from './serialize.js';

export interface QueryOptions extends ReadOptions {
  /** The values of the statement's placeholders. */
  params?: SqlParameters;
}

/**
 * Runs one read-only SQL statement on a walk or census file, and returns its rows. Throws a UsageError if the statement
 * is invalid or would write, and otherwise like `stats`.
 */
export function query(sql: string, options: QueryOptions = {}): Record<string, SqlValue>[] {
  using dataset = openDataset(options, 'read');
  return [...toRecords(runQuery(dataset.file.db, sql, options.params))];
}

/** Like `query`, but streams the rows through `serialize`. `db` may also name a file of `otherFormat`. */
export function* streamQueryText(
  sql: string,
  serialize: (resultSet: ResultSet) => Iterable<string>,
  options: QueryOptions,
  otherFormat: FileFormat,
): Generator<string> {
  const run = (db: Database): Iterable<string> => serialize(runQuery(db, sql, options.params));
  const otherDb = options.db === undefined ? null : openIfFormat(options.db, otherFormat);
  if (!otherDb) {
    using dataset = openDataset(options, 'read');
    return yield* run(dataset.file.db);
  }
  try {
    const unsupported = (['at', 'wiki', 'rule'] as const).find((name) => options[name] !== undefined);
    if (unsupported)
      throw new UsageError(`${otherDb.name} is ${otherFormat.description}.`, {
        hint: (option) => `Such a file takes no ${option(unsupported)}.`,
      });
    yield* run(otherDb);
  } finally {
    otherDb.close();
  }
}

function openIfFormat(path: string, format: FileFormat): Database | null {
  try {
    return openExisting(path, format, 'read');
  } catch (error) {
    if (error instanceof ForeignFileError) return null;
    throw error;
  }
}
