import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { getErrorMessage, PhiloError } from './errors.js';

/** A text file that a user saved, or stdin for `-`. It is UTF-8, unless a byte order mark says UTF-16. */
export function readUserFile(path: string): string {
  try {
    return legacyHookDecode(readFileSync(path === '-' ? 0 : path), 'utf-8');
  } catch (error) {
    throw new PhiloError(`Can't read ${path}: ${getErrorMessage(error)}.`);
  }
}
