import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { PhiloError, UsageError } from '../errors.js';
import { detectFormat } from '../sources/dump-format.js';
import { getSamplePath, parseWiki, SAMPLE } from '../sources/spec.js';
import {
  checkFiles,
  comparePartPaths,
  DUMP_EXTENSION,
  EXPORT_DIRECTORY,
  rejectUnsupportedArchives,
} from '../sources/xml/parts.js';
import { getDumpSize, STDIN } from '../sources/xml/reader.js';
import { isWikimedia } from '../urls.js';
import type { DownloadOptions, Inputs } from './download.js';

/** Files that are published beside a dump's parts, or left there by a download. */
const AUXILIARY_FILE = /^[._]|sums(\.txt)?$|-index\d*\.txt|\.(sha256|md5|json|html|torrent|meta4|part|lock)$/i;

/** Checks that the files in `names` exist and form one dump, or starts the download of the URLs or the wiki in it. */
export async function openInputs(names: readonly string[], options: DownloadOptions): Promise<Inputs> {
  if (names.length === 0) throw new UsageError('Name a wiki, or at least one dump file.');
  const urls = names.flatMap((name) => parseUrl(name) ?? []);
  if (urls.length === 0) return openLocalInputs(names);
  if (urls.length < names.length) throw new UsageError('Name either files, or URLs, or one wiki.');
  return (await import('./download.js')).startDownloads(urls, options);
}

/** Returns a file's URL, or that of the Wikimedia wiki that a name such as `simple` stands for. */
function parseUrl(name: string): URL | undefined {
  if (/^https?:\/\//i.test(name) && URL.canParse(name)) return new URL(name);
  if (existsSync(name) || !/^([a-z]{2,3}(-[a-z]+){0,2}|simple|[a-z.-]+\.org)$/i.test(name)) return undefined;
  const spec = parseWiki(name);
  return spec.kind === 'live' && isWikimedia(spec.url) ? spec.url : undefined;
}

function openLocalInputs(names: readonly string[]): Inputs {
  const allPaths = names.flatMap(expandName);
  const dumpPaths = allPaths.filter((path) => !AUXILIARY_FILE.test(basename(path)));
  // If only auxiliary files are named, they are read, so that the error can say what they are.
  const canonicalPaths = (dumpPaths.length > 0 ? dumpPaths : allPaths).map((path) =>
    detectFormat([path]).getCanonicalPath(path),
  );
  const paths = [...new Map(canonicalPaths.map((path) => [resolve(path), path])).values()].sort(comparePartPaths);
  const files = paths.map((path) => ({ path, size: getDumpSize(path) }));
  const completeness = checkFiles(paths);
  // A directory stands for a complete dump, so even a single part in it is a mistake.
  if (completeness.is === 'piece' && names.some(isDirectory))
    throw new PhiloError(`${dirname(paths[0])} does not hold a whole dump: ${completeness.reason}.`);
  return { files, completeness, [Symbol.asyncDispose]: async () => {} };
}

const isDirectory = (name: string): boolean => statSync(name, { throwIfNoEntry: false })?.isDirectory() ?? false;

function expandName(name: string): string[] {
  if (name === SAMPLE) return [getSamplePath()];
  if (name === STDIN || !isDirectory(name)) return [name];
  for (const directory of [name, join(name, EXPORT_DIRECTORY)].filter(isDirectory)) {
    const files = readdirSync(directory).filter((file) => DUMP_EXTENSION.test(file) && !AUXILIARY_FILE.test(file));
    if (files.length > 0) return files.map((file) => join(directory, file));
  }
  rejectUnsupportedArchives(readdirSync(name));
  throw new PhiloError(`The directory ${name} holds no dump or ZIM file.`);
}
