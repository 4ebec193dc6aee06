import type { Statement } from 'better-sqlite3';
import type { Database } from './database.js';

const ROWS_PER_STATEMENT = 64;

/**
 * Inserts or replaces many rows with each statement, which halves the time. All must have the same keys, in the same
 * order. Binding a value costs more than storing it, so one that all of a statement's rows share is bound once.
 */
export function insertRows(db: Database, table: string, rows: Iterable<object>): void {
  const statements = new Map<string, Statement<unknown[]>>();
  let firstRow: object = {};
  let values: unknown[] = [];
  let rowCount = 0;
  const flush = (): void => {
    const columns = Object.keys(firstRow);
    const isShared = columns.map((_, offset) => isRepeated(values, offset, columns.length));
    const tuple = `(${columns.map((column, offset) => (isShared[offset] ? `@${column}` : '?'))})`;
    const statement = statements.getOrInsertComputed(rowCount + tuple, () =>
      db.prepare(`REPLACE INTO ${table} (${columns}) VALUES ${Array(rowCount).fill(tuple)}`),
    );
    statement.run(
      values.filter((_, index) => !isShared[index % columns.length]),
      firstRow,
    );
    [values, rowCount] = [[], 0];
  };
  for (const row of rows) {
    if (rowCount === 0) firstRow = row;
    for (const column in row) values.push(row[column as keyof object]);
    if (++rowCount === ROWS_PER_STATEMENT) flush();
  }
  if (rowCount > 0) flush();
}

/** Whether the value at `offset` recurs after every `step` values. */
function isRepeated(values: readonly unknown[], offset: number, step: number): boolean {
  for (let index = offset + step; index < values.length; index += step)
    if (values[index] !== values[offset]) return false;
  return true;
}

/** Returns the row with this `id`, or undefined if the table has none. */
export type RowGetter = (id: number) => Record<string, number | null> | undefined;

/** Makes `table` hold the rows of `getRow` for the ids below `idCount`. It skips those that equal `getStoredRow`'s. */
export function updateRows(
  db: Database,
  table: string,
  idCount: number,
  getRow: RowGetter,
  getStoredRow?: RowGetter,
): void {
  const deleteRow = db.prepare(`DELETE FROM ${table} WHERE id = ?`);
  function* listChangedRows(): Generator<object> {
    for (let id = 0; id < idCount; id++) {
      const [row, stored] = [getRow(id), getStoredRow?.(id)];
      if (row && !(stored && hasSameValues(row, stored))) yield row;
      else if (stored && !row) deleteRow.run(id);
    }
  }
  insertRows(db, table, listChangedRows());
}

function hasSameValues(row: Record<string, unknown>, other: Record<string, unknown>): boolean {
  for (const column in row) if (row[column] !== other[column]) return false;
  return true;
}
