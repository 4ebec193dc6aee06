import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { formatTimeForFileName } from '../dates.js';
import { getErrorCode, getErrorMessage, PhiloError, UsageError } from '../errors.js';
import { toPhiloError, WRONG_FILE } from './errors.js';
import { findLastConfirmation } from './graph.js';
import { lockForWriting, resolveSymlinks } from './lock.js';
import type { CensusMetadata } from './metadata.js';
import { ResultsFile } from './results-file.js';

/** Replaces a census file atomically, and without losing anything that the previous one holds. */

/** SQLite's files beside a database. The log may hold committed transactions. */
const JOURNAL_SUFFIXES = ['-wal', '-shm', '-journal'];

export interface ExistingCensus extends CensusMetadata {
  articleCount: number;
  isConfirmed: boolean;
  hasLinks: boolean;
  markup?: string;
}

type NewCensus = CensusMetadata & Pick<ExistingCensus, 'hasLinks' | 'markup'>;

/** A census's date in a file name. A date with a time is that of an earlier state of the wiki, not of its dump. */
export const formatDateSuffix = (date: string): string =>
  date.includes('T') ? `at-${formatTimeForFileName(date)}` : date;

export const addFileSuffix = (path: string, suffix: string): string =>
  `${path.replace(/\.sqlite$/, '')}-${suffix}.sqlite`;

/** Undefined if there is no such file. Throws a PhiloError unless it is a census of `wiki`, if given, under `rule`. */
export function readExistingCensus(
  path: string,
  { rule, wiki }: { rule: string; wiki?: string },
): ExistingCensus | undefined {
  using file = ResultsFile.openIfExists(path);
  if (!file) return undefined;
  const { metadata } = file;
  if (metadata.kind !== 'census')
    throw new PhiloError(`${path} holds walks, which a census would overwrite.`, WRONG_FILE);
  if (rule !== metadata.rule)
    throw new UsageError(`${path} holds links under the ${metadata.rule} rule, not the ${rule} rule.`, WRONG_FILE);
  if (wiki !== undefined && wiki !== metadata.wiki)
    throw new UsageError(`${path} is a census of another wiki, ${metadata.wiki}.`, WRONG_FILE);
  const pages = file.prepare<{ markup: string; links?: string | null }>('SELECT * FROM pages LIMIT 100').all();
  // Only `confirm` adds dated redirects. If it was interrupted, they are its only trace.
  const lastRedirect = file.prepare('SELECT read_at FROM redirects ORDER BY rowid DESC LIMIT 1').pluck().get();
  return {
    ...metadata,
    articleCount: Number(file.prepare('SELECT max(id) + 1 FROM pages').pluck().get()),
    isConfirmed: findLastConfirmation(file) !== null || Boolean(lastRedirect),
    hasLinks: pages.some(({ links }) => links),
    markup: pages[0]?.markup,
  };
}

/**
 * `build` writes the new file in a temporary directory beside `path`, and returns its path. The previous census survives
 * any failure. If it holds something that the new one lacks, it is renamed, and its new path is returned.
 */
export async function replaceCensusFile(
  path: string,
  census: NewCensus,
  build: (directory: string) => Promise<string>,
): Promise<string | undefined> {
  using stack = new DisposableStack();
  stack.defer(lockForWriting(path));
  const realPath = resolveSymlinks(path);
  const directory = `${realPath}.partial`;
  const removeDirectory = (): void => rmSync(directory, { recursive: true, force: true });
  const previous = readExistingCensus(path, census);
  let newPath: string;
  try {
    removeDirectory();
    mkdirSync(directory);
    newPath = await build(directory);
    const descriptor = openSync(newPath, 'r+');
    fsyncSync(descriptor);
    closeSync(descriptor);
  } catch (error) {
    removeDirectory();
    if (getErrorCode(error) !== 'SQLITE_FULL') throw toPhiloError(error, path);
    throw new PhiloError(`Can't write ${path}: its disk is full, or that of the temporary directory.`, {
      code: 'disk_full',
      hint: 'Free some space, or name another directory in SQLITE_TMPDIR.',
    });
  }
  const suffix = previous && getArchiveSuffix(previous, census);
  const archivePath = suffix ? findUnusedPath(realPath, suffix) : undefined;
  moveIntoPlace(newPath, realPath, archivePath);
  removeDirectory();
  return archivePath;
}

/** Returns the file name suffix for the previous census, or undefined if `next` supersedes it. */
function getArchiveSuffix(previous: ExistingCensus, next: NewCensus): string | undefined {
  if (previous.date && previous.date !== next.date) return formatDateSuffix(previous.date);
  if (previous.isConfirmed) return 'confirmed';
  // A wiki's ZIM files of one date differ in how much of each article they hold.
  const [zimName, nextZimName] = [previous, next].map(
    ({ address }) => /^(.*)\.zim(aa)?$/i.exec(basename(address ?? ''))?.[1],
  );
  if (zimName && zimName !== nextZimName) return zimName;
  if (previous.markup !== next.markup) return previous.markup;
  return previous.hasLinks && !next.hasLinks ? 'links' : undefined;
}

function findUnusedPath(path: string, suffix: string): string {
  for (let number = 1; ; number++) {
    const candidate = addFileSuffix(path, number === 1 ? suffix : `${suffix}-${number}`);
    if (!existsSync(candidate)) return candidate;
  }
}

/** Windows refuses while another program has the previous file open. The error then says where the new one is. */
function moveIntoPlace(newPath: string, path: string, archivePath?: string): void {
  try {
    for (const suffix of ['', ...JOURNAL_SUFFIXES]) {
      if (archivePath && existsSync(path + suffix)) renameSync(path + suffix, archivePath + suffix);
      // SQLite would apply a leftover log to the file that takes its name.
      else if (suffix) for (const base of [path, archivePath ?? path]) rmSync(base + suffix, { force: true });
    }
    renameSync(newPath, path);
  } catch (error) {
    throw new PhiloError(`Can't replace ${path} (${getErrorMessage(error)}).`, {
      hint: `The new census is complete in ${newPath}. Rename it.`,
    });
  }
}
