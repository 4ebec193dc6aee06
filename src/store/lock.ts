import { closeSync, existsSync, mkdirSync, openSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { getErrorCode, PhiloError, UsageError } from '../errors.js';
import { toPhiloError, WRONG_FILE } from './errors.js';

/** Another philo holds the file's lock. */
export class LockedError extends PhiloError {
  override name = 'Locked';
}

export const resolveSymlinks = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/**
 * Keeps other writers out until the returned function is called, or throws LockedError. The lock is a transaction
 * on a file beside the database, so the system frees it however the process ends.
 */
export function lockForWriting(path: string): () => void {
  if (path === ':memory:') throw new UsageError('Results need a file, not :memory:.', WRONG_FILE);
  const lockPath = `${resolveSymlinks(path)}.lock`;
  const getInode = (): number | undefined => statSync(lockPath, { throwIfNoEntry: false })?.ino;
  let lock: Sqlite.Database | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    // The last holder may remove the file between our opening and our locking. That lock would keep nobody out.
    for (let opened: number | undefined; opened === undefined || opened !== getInode();) {
      lock?.close();
      if (getInode() === undefined) closeSync(openSync(lockPath, 'a'));
      opened = getInode();
      lock = new Sqlite(lockPath, { timeout: 0 });
      lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    }
  } catch (error) {
    lock?.close();
    if (getErrorCode(error) !== 'SQLITE_BUSY') throw toPhiloError(error, path);
    throw new LockedError(`Another philo is writing ${path}.`, {
      code: 'locked',
      hint: (option) => `Wait until it ends, or name another file with ${option('db')}.`,
    });
  }
  return () => {
    // It is removed while it is still held. Windows can't do that, and the file may as well stay there.
    if (process.platform !== 'win32') rmSync(lockPath, { force: true });
    lock?.close();
  };
}
