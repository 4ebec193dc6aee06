import { getErrorCode, getErrorMessage, PhiloError } from '../errors.js';

/** A defect of a dump or ZIM file. `message` is a predicate, such as "is empty."; `withFileName` adds the subject. */
export class InvalidDumpError extends PhiloError {
  override name = 'InvalidDumpError';

  constructor(message: string, hint?: string) {
    super(message, { code: 'invalid_dump', hint });
  }
}

const DOWNLOAD_HINT = 'Download it again.';

export const createTruncatedError = (): InvalidDumpError => new InvalidDumpError('is cut off.', DOWNLOAD_HINT);
export const createCorruptError = (detail: string): InvalidDumpError =>
  new InvalidDumpError(`is corrupt (${detail}).`, DOWNLOAD_HINT);

/** Converts an error that was thrown while the file `name` was read to one for the user. */
export function withFileName(error: unknown, name: string): unknown {
  if (error instanceof InvalidDumpError)
    return new PhiloError(`${name} ${error.message}`, { code: error.code, hint: error.rawHint });
  if (!/^E[A-Z]+$/.test(getErrorCode(error))) return error;
  return new PhiloError(`Can't read ${name}: ${getErrorMessage(error)}.`, { code: 'file_access', cause: error });
}
