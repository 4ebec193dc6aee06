import type Sqlite from 'better-sqlite3';
import { toPhiloError } from './errors.js';

/** A prepared statement. A damaged file, a full disk or a lock makes it throw a PhiloError that names the file. */
export class Statement<Row> {
  constructor(private readonly statement: Sqlite.Statement<unknown[], Row>) {}

  /** Makes each row just its first column. */
  pluck(): this {
    this.statement.pluck();
    return this;
  }

  /** Makes each row an array. */
  raw(): this {
    this.statement.raw();
    return this;
  }

  run(...parameters: unknown[]): Sqlite.RunResult {
    return translateErrors(this.statement.database, () => this.statement.run(...parameters));
  }

  get(...parameters: unknown[]): Row | undefined {
    return translateErrors(this.statement.database, () => this.statement.get(...parameters));
  }

  all(...parameters: unknown[]): Row[] {
    return translateErrors(this.statement.database, () => this.statement.all(...parameters));
  }

  *iterate(...parameters: unknown[]): Generator<Row> {
    try {
      yield* this.statement.iterate(...parameters);
    } catch (error) {
      throw toPhiloError(error, this.statement.database.name);
    }
  }
}

export function translateErrors<Result>(db: Sqlite.Database, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    throw toPhiloError(error, db.name);
  }
}

/** Returns a function that prepares each statement once. */
export function createStatementCache(db: Sqlite.Database): <Row = unknown>(sql: string) => Statement<Row> {
  const statements = new Map<string, Statement<unknown>>();
  const prepare = (sql: string): Statement<unknown> => new Statement(translateErrors(db, () => db.prepare(sql)));
  return <Row>(sql: string) => statements.getOrInsertComputed(sql, prepare) as Statement<Row>;
}

/** The SQL that inserts `row` as named parameters. Its keys are the columns. */
export function formatInsert(table: string, row: object, onConflict: 'ABORT' | 'IGNORE' | 'REPLACE' = 'ABORT'): string {
  const columns = Object.keys(row);
  return `INSERT OR ${onConflict} INTO ${table} (${columns}) VALUES (${columns.map((column) => `@${column}`)})`;
}
