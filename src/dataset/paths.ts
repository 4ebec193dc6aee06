import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { formatTimeForFileName, parseDate } from '../dates.js';
import { PhiloError, UsageError } from '../errors.js';
import { DEFAULT_RULE, type Rule } from '../rule/terms.js';
import { DEFAULT_WIKI, matchesWiki, parseWiki } from '../sources/spec.js';
import { ForeignFileError } from '../store/database.js';
import { getFixedDate, type Metadata } from '../store/metadata.js';
import { NO_RESULTS, ResultsFile } from '../store/results-file.js';
import type { FileOptions, ReadOptions } from './options.js';

/** Which file a command's options mean. */

const DEFAULT_DIRECTORY = 'data';

/** Undefined if there is no such file yet. */
export function readMetadata(path: string): Metadata | undefined {
  using file = ResultsFile.openIfExists(path);
  return file?.metadata;
}

/**
 * The default path for a wiki: `data/NAME.sqlite`. If another wiki of the same name has that file, it is
 * `NAME-2.sqlite`, and so on. `isMatch` tells whether an existing file is this wiki's.
 */
export function getDefaultPath(
  name: string,
  isMatch: (metadata: Metadata) => boolean,
  directory = DEFAULT_DIRECTORY,
): string {
  const getPath = (suffix: number): string => join(directory, `${name}${suffix > 1 ? `-${suffix}` : ''}.sqlite`);
  const usedSuffixes = listDatabases(directory).map((path) => Number(/-(\d{1,2})\.sqlite$/.exec(path)?.[1] ?? 1));
  const suffixes = [1, ...usedSuffixes, ...usedSuffixes.map((suffix) => suffix + 1)].sort((a, b) => a - b);
  let unusedPath: string | undefined;
  for (const path of new Set(suffixes.map(getPath))) {
    const metadata = readMetadata(path);
    if (metadata && isMatch(metadata)) return path;
    if (!metadata) unusedPath ??= path;
  }
  return unusedPath ?? getPath(1);
}

/** The walk file that the options name, whether or not it exists. `wikiId` is the id of the wiki's source, if known. */
export function getWalkPath(options: FileOptions, asOf?: string, wikiId?: string): string {
  if (options.db !== undefined) return options.db;
  const spec = parseWiki(options.wiki ?? DEFAULT_WIKI);
  const isMatch = (metadata: Metadata): boolean =>
    metadata.kind !== 'census' && (metadata.wiki === wikiId || matchesWiki(spec, metadata));
  return getDefaultPath(
    asOf ? `${spec.name}-at-${formatTimeForFileName(asOf)}` : spec.name,
    isMatch,
    options.directory,
  );
}

/**
 * The walk file for one `rule`: `basePath` if that holds this rule, or else a path such as `data/en-nth2.sqlite`. A new
 * `basePath` goes to the strict rule if `isOneOfSeveral`, and otherwise to any rule that has no file of its own yet.
 */
export function getRulePath(basePath: string, rule: Rule, isOneOfSeveral: boolean): string {
  const { dir, name, ext } = parse(basePath);
  const rulePath = join(dir, `${name}-${formatRuleForFileName(rule)}${ext}`);
  const baseRule = readMetadata(basePath)?.rule ?? (isOneOfSeveral || existsSync(rulePath) ? DEFAULT_RULE : rule);
  return baseRule === rule ? basePath : rulePath;
}

export const formatRuleForFileName = (rule: Rule): string => rule.replace('=', '').replace(',', '-');

/** An existing file: the one named, the wiki's walk file, or else the newest that matches the options and `kind`. */
export function findResultsPath(options: ReadOptions, kind?: Metadata['kind']): string {
  const { db, wiki, at } = options;
  const expectedPath = db ?? (wiki === undefined ? undefined : getWalkPath(options));
  const latestPath = db ?? findNewestPath(options, expectedPath, kind);
  const path = at === undefined ? latestPath : findPathAt(latestPath, parseDate(at, 'end'), db !== undefined);
  if (path !== expectedPath) options.onNotice?.(`Reading ${path}.`);
  return path;
}

function findNewestPath(options: FileOptions, walkPath: string | undefined, kind?: Metadata['kind']): string {
  const { wiki, rule, directory = DEFAULT_DIRECTORY } = options;
  const spec = wiki === undefined ? undefined : parseWiki(wiki);
  const isMatch = (metadata: Metadata | undefined): metadata is Metadata =>
    metadata !== undefined && (rule ?? metadata.rule) === metadata.rule && (!spec || matchesWiki(spec, metadata));
  if (walkPath && isMatch(readMetadata(walkPath))) return walkPath;
  const paths = listDatabases(directory).sort((a, b) => getModificationTime(b) - getModificationTime(a));
  const newestPath = paths.find((path) => {
    const metadata = readMetadataUnlessForeign(path);
    return isMatch(metadata) && (kind ?? metadata.kind) === metadata.kind;
  });
  // Opening `walkPath` reports what is wrong with it.
  const path = newestPath ?? walkPath;
  if (path) return path;
  if (rule && paths.some(readMetadataUnlessForeign))
    throw new UsageError(`No file in ${directory}/ holds links under the ${rule} rule.`, {
      hint: (option) => `Name one with ${option('db')}.`,
    });
  throw new PhiloError(`There are no results in ${directory}/.`, NO_RESULTS);
}

/**
 * The file in the directory of `path` that holds the same wiki at `time`. A census holds one date, so this is the last
 * census up to `time`. For walks it is the as-of file of exactly that time, unless the user has named the file.
 */
function findPathAt(path: string, time: string, isNamed: boolean): string {
  const metadata = readMetadata(path);
  const isCensus = metadata?.kind === 'census';
  const coversTime = (other: Metadata): boolean =>
    other.kind === 'census' ? isCensus && other.date <= time : !isCensus && other.asOf === time;
  if (!metadata || coversTime(metadata) || (isNamed && !isCensus)) return path;
  const hasMatchingName = (name: string): boolean =>
    isCensus
      ? !isNamed || name.startsWith(`${basename(path, '.sqlite')}-`)
      : name.includes(`-at-${formatTimeForFileName(time)}`);
  const candidates = listDatabases(dirname(path)).flatMap((otherPath) => {
    const other = hasMatchingName(basename(otherPath)) && readMetadataUnlessForeign(otherPath);
    const isSameWiki = other && (['wiki', 'rule', 'scope'] as const).every((key) => other[key] === metadata[key]);
    return isSameWiki && coversTime(other) ? { path: otherPath, date: getFixedDate(other) ?? '' } : [];
  });
  return candidates.sort((a, b) => b.date.localeCompare(a.date))[0]?.path ?? path;
}

const listDatabases = (directory: string): string[] =>
  (existsSync(directory) ? readdirSync(directory) : [])
    .filter((name) => name.endsWith('.sqlite'))
    .map((name) => join(directory, name));

function getModificationTime(path: string): number {
  const [file, log] = [path, `${path}-wal`].map((name) => statSync(name, { throwIfNoEntry: false }));
  // A running walk writes to the write-ahead log. Readers create an empty one.
  return Math.max(file?.mtimeMs ?? 0, log?.size ? log.mtimeMs : 0);
}

function readMetadataUnlessForeign(path: string): Metadata | undefined {
  try {
    return readMetadata(path);
  } catch (error) {
    // Skipping a damaged or newer file would silently show older results.
    if (error instanceof ForeignFileError) return undefined;
    throw error;
  }
}
