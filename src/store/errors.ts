import { getErrorCode, getErrorMessage, type OptionFormatter, PhiloError } from '../errors.js';

/** The code and hint of an error about a file that is not what the command needs. */
export const WRONG_FILE = {
  code: 'wrong_file',
  hint: (option: OptionFormatter): string => `Name another file with ${option('db')}.`,
};

export const createDamagedFileError = (path: string, cause?: unknown): PhiloError =>
  new PhiloError(`${path} is damaged.`, {
    code: 'damaged_file',
    hint: (option) => `Restore it from a copy, or name another file with ${option('db')}.`,
    cause,
  });

/** Converts an error of SQLite or the system about a file. Other errors are returned unchanged. */
export function toPhiloError(cause: unknown, path: string): unknown {
  const code = getErrorCode(cause);
  if (code === 'SQLITE_NOTADB') return new PhiloError(`${path} is not a database.`, { ...WRONG_FILE, cause });
  if (code.startsWith('SQLITE_CORRUPT')) return createDamagedFileError(path, cause);
  if (/^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT|EFBIG)/.test(code)) {
    const hint = 'Free some space and run the same command again.';
    return new PhiloError(`Can't write ${path}: the disk is full or failing.`, { code: 'disk_full', hint, cause });
  }
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|ENOENT)/.test(code)) {
    const hint = 'Check that its directory is writable, or name another file.';
    return new PhiloError(`Can't use ${path} (${getErrorMessage(cause)}).`, { code: 'file_access', hint, cause });
  }
  if (!code.startsWith('SQLITE_BUSY')) return cause;
  const hint = 'Try again when it has finished.';
  return new PhiloError(`Another program is writing ${path}.`, { code: 'locked', hint, cause });
}
