import { chmodSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { getErrorCode, PhiloError } from '../errors.js';
import { createDamagedFileError, toPhiloError, WRONG_FILE } from './errors.js';
import { resolveSymlinks } from './lock.js';
import { translateErrors } from './statements.js';

export type Database = Sqlite.Database;

/** Identifies one kind of file. */
export interface FileFormat {
  description: string;
  applicationId: number;
  version: number;
  /** Entry n takes a file from version n + 1 to version n + 2. */
  migrations?: readonly ((db: Database) => void)[];
}

/** A database, but of another kind. */
export class ForeignFileError extends PhiloError {
  override name = 'ForeignFile';
}

/** Opens a file of this format without changing it. Null if there is none yet. */
export function openExisting(path: string, format: FileFormat, mode: 'read' | 'write'): Database | null {
  if (!existsSync(path)) return null;
  if (!statSync(path).isFile()) throw new PhiloError(`${path} is a directory, not a database.`, WRONG_FILE);
  let db: Database | undefined;
  try {
    db = new Sqlite(path, { readonly: mode === 'read', fileMustExist: true });
    if (hasFormat(db, format)) return db;
    db.close();
    return null;
  } catch (error) {
    db?.close();
    // A writer was killed halfway, and only another writer can roll its journal back.
    if (mode === 'write' || getErrorCode(error) !== 'SQLITE_READONLY_ROLLBACK') throw toPhiloError(error, path);
    openExisting(path, format, 'write')?.close();
    return openExisting(path, format, mode);
  }
}

/** False for an empty file, such as one whose creation was killed. */
function hasFormat(db: Database, format: FileFormat): boolean {
  const id = db.pragma('application_id', { simple: true });
  const version = getFormatVersion(db);
  if (id === 0 && version === 0 && !db.prepare('SELECT 1 FROM sqlite_schema').get()) return false;
  if (id !== format.applicationId || version < 1) {
    throw new ForeignFileError(`${db.name} is not ${format.description}.`, WRONG_FILE);
  }
  if (version > format.version) {
    throw new PhiloError(`${db.name} was written by a newer philo (format ${version}).`, {
      code: 'newer_format',
      hint: 'Upgrade philo to open it.',
    });
  }
  return true;
}

export const getFormatVersion = (db: Database): number => Number(db.pragma('user_version', { simple: true }));

export function writeFormatHeader(db: Database, format: FileFormat): void {
  db.pragma(`application_id = ${format.applicationId}`);
  db.pragma(`user_version = ${format.version}`);
}

/**
 * Opens or creates a file that others may read while it is written. The caller holds its lock. `initialize` fills a
 * new file, and an older one is migrated, each in one transaction.
 */
export function openForWriting(
  path: string,
  format: FileFormat,
  initialize: (db: Database) => void,
  onNotice?: (message: string) => void,
): Database {
  let db = openExisting(path, format, 'write');
  try {
    db ??= new Sqlite(path);
    if (!enableWriteAheadLog(db)) {
      db = replaceWithCopy(db);
      onNotice?.(`A query is running on ${path}, so the file was replaced by a copy. After that query, open it again.`);
      db.pragma('journal_mode = WAL');
    }
    db.pragma('synchronous = NORMAL');
    const version = getFormatVersion(db);
    const steps = version === 0 ? [initialize] : (format.migrations?.slice(version - 1) ?? []);
    db.transaction((opened: Database) => {
      for (const step of steps) step(opened);
      if (steps.length > 0) writeFormatHeader(opened, format);
    })(db);
    return db;
  } catch (error) {
    db?.close();
    throw toPhiloError(error, path);
  }
}

/** Switches to a write-ahead log, with which readers and the writer don't block each other. False if a reader prevents it. */
function enableWriteAheadLog(db: Database): boolean {
  try {
    db.pragma('busy_timeout = 1000');
    db.pragma('journal_mode = WAL');
    return true;
  } catch (error) {
    if (!getErrorCode(error).startsWith('SQLITE_BUSY')) throw error;
    // This throws if a writer, not a reader, holds the lock.
    db.exec('BEGIN IMMEDIATE; ROLLBACK');
    return false;
  } finally {
    db.pragma('busy_timeout = 5000');
  }
}

/** Replaces the file with a copy, and opens that. A long query continues on the file that it has open. */
function replaceWithCopy(db: Database): Database {
  const path = resolveSymlinks(db.name);
  const copy = `${path}.partial`;
  try {
    rmSync(copy, { force: true });
    db.prepare('VACUUM INTO ?').run(copy);
    db.close();
    chmodSync(copy, statSync(path).mode);
    renameSync(copy, path);
  } finally {
    rmSync(copy, { force: true });
  }
  return new Sqlite(db.name);
}

/** Leaves one self-contained file, which can be copied, or read in a read-only directory. */
export function closeAfterWriting(db: Database): void {
  try {
    // A reader that has the file open blocks the second step, so the first moves all that is in the log.
    db.pragma('wal_checkpoint(TRUNCATE)');
    db.pragma('busy_timeout = 0');
    db.pragma('journal_mode = DELETE');
  } catch {
    // A reader or a full disk leaves the log beside the file, which loses nothing.
  }
  db.close();
}

/** Throws if the file at `path` is damaged. */
export function checkIntegrity(path: string, format: FileFormat): void {
  using resources = new DisposableStack();
  const db = resources.adopt(openExisting(path, format, 'read'), (opened) => opened?.close());
  if (db && translateErrors(db, () => db.pragma('quick_check(1)', { simple: true })) !== 'ok')
    throw createDamagedFileError(path);
}
