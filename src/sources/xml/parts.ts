import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PhiloError } from '../../errors.js';
import { computeWilsonInterval } from '../../graph/statistics.js';
import { readUserFile } from '../../user-file.js';

/** Whether some files are a whole dump, or only a piece of one. */

interface Part {
  name: string;
  /** Its name without the extension of any compression. */
  baseName: string;
  number: number | null;
  pageIds: [number, number] | null;
  /** For a part that holds some of one page's history. */
  firstRevision: number;
}

export const CHECKSUM_FILE = 'SHA256SUMS';
/** The directory of a month's export that holds its files. */
export const EXPORT_DIRECTORY = 'xml/bzip2/';
export const DUMP_EXTENSION = /\.(xml(-p\d+p\d+)?|gz|bz2|zst|zim([a-z]{2})?)$/i;
const PART_NUMBER = /(?<=articles|multistream|current|history|part)[-_]?(\d{1,3})(?=\.xml|[-.]p\d)/;
const PAGE_IDS = /[-.]p(\d+)(?:p(\d+)|r(\d+)r\d+)(?=\.|$)/;
/** Deleted pages leave small gaps between the id ranges of neighbouring parts. */
const MAX_PAGE_ID_GAP = 10_000;
/** Even in a small wiki with many red links, a larger share of the articles' first candidates exist. */
const MIN_COVERAGE = 1 / 3;

function parsePart(path: string): Part {
  const name = basename(path);
  const [number, ids] = [PART_NUMBER.exec(name), PAGE_IDS.exec(name)];
  return {
    name,
    baseName: name.replace(/\.(gz|bz2|zst|7z)$/i, ''),
    number: number && Number(number[1]),
    pageIds: ids && [Number(ids[1]), Number(ids[2] ?? ids[1])],
    firstRevision: Number(ids?.[3] ?? 0),
  };
}

const isPart = ({ number, pageIds }: Part): boolean => number !== null || pageIds !== null;

const compareParts = (a: Part, b: Part): number =>
  (a.number ?? 0) - (b.number ?? 0) ||
  (a.pageIds?.[0] ?? 0) - (b.pageIds?.[0] ?? 0) ||
  a.firstRevision - b.firstRevision;

/** Compares the paths of two parts, for sorting them into the dump's order. */
export const comparePartPaths = (a: string, b: string): number => compareParts(parsePart(a), parsePart(b));

export type Completeness =
  | { is: 'whole' }
  /** `label` distinguishes it from the other parts of its set. */
  | { is: 'piece'; reason: string; label: string }
  /** A part's name does not say whether more follow. `lastPart` is unset if the files are not named as parts. */
  | { is: 'unknown'; lastPart?: string };

/** `checkParts` for files on disk. */
export function checkFiles(paths: readonly string[]): Completeness {
  const list = join(dirname(paths[0]), CHECKSUM_FILE);
  return checkParts(paths, existsSync(list) ? [...parseChecksums(readUserFile(list)).keys()] : []);
}

/**
 * Infers completeness from file names. `listedNames` are the names in a SHA256SUMS file beside them. One part alone is a piece.
 * Throws a PhiloError for several parts with one missing, which is more likely a mistake, and for files of several dates.
 */
export function checkParts(paths: readonly string[], listedNames: readonly string[] = []): Completeness {
  const dates = [...new Set(paths.flatMap((path) => parseDateInName(path) ?? []))];
  if (dates.length > 1)
    throw new PhiloError(`These files are from different dumps: ${dates.join(', ')}.`, {
      hint: 'Name the parts of one.',
    });
  const parts = paths.map(parsePart).filter(isPart).sort(compareParts);
  if (parts.length === 0) return { is: 'unknown' };
  const duplicateIndex = parts.findIndex(({ baseName }, index) => baseName === parts[index - 1]?.baseName);
  if (duplicateIndex > 0)
    throw new PhiloError(`${parts[duplicateIndex - 1].name} and ${parts[duplicateIndex].name} are the same part.`, {
      hint: 'Name each part once.',
    });
  const getSetName = ({ baseName }: Part): string => baseName.replace(PART_NUMBER, '').replace(PAGE_IDS, '');
  const set = listedNames.map(parsePart).filter((part) => isPart(part) && getSetName(part) === getSetName(parts[0]));
  const isListed = listMissing(set, parts).length === 0;
  const missing = isListed
    ? describeMissing(listMissing(parts, set))
    : parts.map((part, index) => describeGap(part, parts[index - 1])).find(Boolean);
  if (missing && paths.length > 1)
    throw new PhiloError(`The dump lacks ${missing}.`, { hint: 'Name every part of the set.' });
  const [{ name, number }] = parts;
  const label = PAGE_IDS.exec(name)?.[0].slice(1) ?? `part${number}`;
  if (missing) return { is: 'piece', reason: `it lacks ${missing}`, label };
  if (isListed) return { is: 'whole' };
  if (paths.length === 1 && number !== null) return { is: 'piece', reason: 'it is part 1 of a set', label };
  return { is: 'unknown', lastPart: parts[parts.length - 1].name };
}

/** Returns the `expected` parts that are not in `available`. */
const listMissing = (available: readonly Part[], expected: readonly Part[]): Part[] =>
  expected.filter(({ baseName }) => !available.some((part) => part.baseName === baseName));

const describeMissing = ([first, ...others]: Part[]): string | undefined =>
  first && `${first.name}${others.length > 0 ? ` and ${others.length} more` : ''}, which ${CHECKSUM_FILE} lists`;

function describeGap({ name, number, pageIds, firstRevision }: Part, previous?: Part): string | undefined {
  const expected = (previous?.number ?? 0) + 1;
  if (number !== null && number > expected) return `part ${expected}, before ${name}`;
  if (!pageIds) return undefined;
  const firstId = (previous?.pageIds?.[1] ?? 0) + 1;
  // The one file of a small wiki may start well after page 1.
  const isComparable = (previous || number) && !firstRevision;
  const maxGap = Math.min(MAX_PAGE_ID_GAP, isComparable ? (pageIds[1] - pageIds[0]) / 2 : Infinity);
  return pageIds[0] - firstId > maxGap
    ? `the part with pages ${firstId} to ${pageIds[0] - 1}, before ${name}`
    : undefined;
}

/** Some links, and how many of them lead to a page in the dump. */
export interface LinkCoverage {
  linkCount: number;
  presentCount: number;
}

/**
 * Returns the coverage if so few linked pages are in the dump that it must be a piece. With only a few articles, that
 * takes five links of each, none of which is present.
 */
export function detectLowCoverage(measure: (linksPerArticle: number) => LinkCoverage): LinkCoverage | undefined {
  const isTooLow = ({ linkCount, presentCount }: LinkCoverage): boolean =>
    linkCount > 0 && computeWilsonInterval(presentCount, linkCount)[1] < MIN_COVERAGE;
  const first = measure(1);
  if (isTooLow(first)) return first;
  const extended = first.presentCount === 0 ? measure(5) : first;
  return extended.presentCount === 0 && isTooLow(extended) ? extended : undefined;
}

/** The SHA-256 of each file that a SHA256SUMS file lists, by the file's name. */
export function parseChecksums(text: string): Map<string, string> {
  const lines = text.matchAll(/^\s*([\da-f]{64})[ \t]+\*?(?:.*[\\/])?([^\\/\r\n]*[^\\/\s])/gim);
  return new Map([...lines].map(([, sum, name]) => [name, sum.toLowerCase()]));
}

/** The date in a dump's file name, as in enwiki-20260901-… or enwiki-2026-09-01-…. */
export function parseDateInName(path: string): string | undefined {
  const match = /(?<!\d)(20\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])(?!\d)/.exec(
    basename(path).replace(PAGE_IDS, ''),
  );
  return match?.slice(1).join('-');
}

/** The day on which a dump was made: the one in its file name, or else that of its newest revision. */
export const getDumpDate = (path: string, newestTimestamp: string): string =>
  parseDateInName(path) ?? (newestTimestamp || new Date().toISOString()).slice(0, 10);

/** Throws a PhiloError if one of `names` is in an archive format that philo cannot read. */
export function rejectUnsupportedArchives(names: readonly string[]): void {
  const format = names.map((name) => /\.(7z|xz|lz4|br|zip|rar|tar)$/i.exec(name)?.[1]).find(Boolean);
  if (!format) return;
  throw new PhiloError(`The dump is in ${format} format, which philo does not read.`, {
    code: 'invalid_dump',
    hint: `Use its bzip2 files, which Wikimedia's exports have in ${EXPORT_DIRECTORY}, or unpack it first.`,
  });
}
