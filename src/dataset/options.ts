import { UsageError } from '../errors.js';
import type { Rule } from '../rule/terms.js';
import { matchesWiki, parseWiki } from '../sources/spec.js';
import { WRONG_FILE } from '../store/errors.js';
import type { Metadata } from '../store/metadata.js';

export interface FileOptions {
  /** The database's path. By default it is in `directory`, named after the wiki. */
  db?: string;
  /** The directory of the file, unless `db` names one. Default `data`. */
  directory?: string;
  /** A language code, a wiki's URL, a dump or ZIM file, or `sample`. */
  wiki?: string;
  rule?: Rule;
  /** Called with each message that is neither a result nor an error. */
  onNotice?: (message: string) => void;
}

export interface ReadOptions extends FileOptions {
  /** A day or a time, in UTC: read the file's last measurement at or before it. */
  at?: string;
}

export const createOtherWikiError = (path: string, { wiki }: Metadata): UsageError =>
  new UsageError(`${path} holds another wiki, ${wiki}.`, WRONG_FILE);

/** Throws a UsageError if the options name another rule or wiki than the file at `path` holds. */
export function checkFileMatches(path: string, metadata: Metadata, { wiki, rule }: FileOptions): void {
  if (rule !== undefined && rule !== metadata.rule)
    throw new UsageError(`${path} holds links under the ${metadata.rule} rule, not the ${rule} rule.`, WRONG_FILE);
  if (wiki !== undefined && !matchesWiki(parseWiki(wiki), metadata)) throw createOtherWikiError(path, metadata);
}
