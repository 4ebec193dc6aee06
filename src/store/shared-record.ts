import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import envPaths from 'env-paths';
import { getErrorCode, getErrorMessage } from '../errors.js';

interface Connection {
  db: Sqlite.Database;
  select: Sqlite.Statement<[string], string>;
  replace: Sqlite.Statement<[{ key: string; json: string }]>;
}

/**
 * Small JSON values that all philo processes of one user and machine share. It uses SQLite for its locks, which the
 * system releases however a process ends. If a directory fails, it moves to the next; after the last, to memory.
 */
export class SharedRecord<Value> {
  private readonly directories = listDirectories();
  private readonly fileName: string;
  /** The values as last seen, which carry over to the next directory. */
  private readonly values = new Map<string, Value>();
  private connection?: Connection;
  private hasReplacedFile = false;

  constructor(
    name: string,
    private readonly createValue: () => Value,
    private readonly onUnshared: (reason: string) => void,
  ) {
    // Several machines may mount one home directory.
    this.fileName = `${name}-${encodeURIComponent(hostname())}.sqlite`;
  }

  /** Runs `change` once, in a transaction, and stores the values that it has read. */
  update<Result>(change: (getValue: (key: string) => Value) => Result): Result {
    while (this.directories.length > 0 && !this.connection?.db.inTransaction) this.begin();
    const touched = new Map<string, Value>();
    try {
      return change((key) => touched.getOrInsertComputed(key, () => this.load(key)));
    } finally {
      this.execute(({ db, replace }) => {
        for (const [key, value] of touched) replace.run({ key, json: JSON.stringify(value) });
        db.exec('COMMIT');
      });
    }
  }

  /** Later updates stay in memory. */
  close(): void {
    this.directories.length = 0;
    this.disconnect();
  }

  private begin(): void {
    try {
      this.connection ??= connect(this.directories[0], this.fileName);
      this.connection.db.exec('BEGIN IMMEDIATE');
    } catch (error) {
      this.recover(error);
    }
  }

  private load(key: string): Value {
    this.execute(({ select }) => {
      const json = select.get(key);
      if (json !== undefined) this.values.set(key, JSON.parse(json));
    });
    return this.values.getOrInsertComputed(key, this.createValue);
  }

  private execute(operation: (connection: Connection) => void): void {
    try {
      if (this.connection) operation(this.connection);
    } catch (error) {
      this.recover(error);
    }
  }

  private recover(error: unknown): void {
    this.disconnect();
    const path = join(this.directories[0], this.fileName);
    // A power failure can corrupt the file, and it holds nothing of lasting value.
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(getErrorCode(error)) && !this.hasReplacedFile) {
      this.hasReplacedFile = true;
      try {
        rmSync(path, { force: true });
        return;
      } catch {
        // The directory is read-only.
      }
    }
    this.directories.shift();
    if (this.directories.length === 0) this.onUnshared(`Can't use ${path}: ${getErrorMessage(error)}.`);
  }

  private disconnect(): void {
    this.connection?.db.close();
    this.connection = undefined;
  }
}

/** The user's cache directory, then the temporary ones. An empty HOME gives a relative path, which is not shared. */
function listDirectories(): string[] {
  const temporary = [tmpdir(), '/tmp'].map((parent) => join(parent, `philo-${process.getuid?.() ?? 'cache'}`));
  return [...new Set([envPaths('philo', { suffix: '' }).cache, ...temporary])].filter(isAbsolute);
}

function connect(directory: string, fileName: string): Connection {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  // Any user can create a directory of this name in /tmp.
  if (process.getuid && lstatSync(directory).uid !== process.getuid()) throw new Error('another user owns it');
  const db = new Sqlite(join(directory, fileName));
  try {
    db.exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = TRUNCATE;
      CREATE TABLE IF NOT EXISTS record (key TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID`);
  } catch (error) {
    db.close();
    throw error;
  }
  const select = db.prepare<[string], string>('SELECT json FROM record WHERE key = ?').pluck();
  return { db, select, replace: db.prepare('REPLACE INTO record (key, json) VALUES (@key, @json)') };
}
