import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { UsageError } from '../errors.js';
import type { Article, PageSource } from '../traversal/page-source.js';
import type { DumpFile, DumpOptions, ScanOptions, ScanResult } from './dump-scan.js';
import { ZIM_MAGIC } from './zim/container.js';
import { listZimParts, ZIM_EXTENSION } from './zim/split-file.js';

/** A file format that holds a wiki. Each loads its readers on first use. */
interface DumpFormat {
  /** The approximate size of a census, relative to that of its compressed input. */
  outputSizeRatio: number;
  /** Maps each of the paths that make up one logical file to the path that opens it. */
  getCanonicalPath(path: string): string;
  /** Throws a UsageError if `paths` cannot be read together, or as of the time `at`. */
  checkInputs(paths: readonly string[], at?: string): void;
  openSource(path: string, id: string, signal?: AbortSignal): Promise<PageSource>;
  readArticles(paths: readonly string[], titles: Iterable<string>, options: DumpOptions): Promise<Map<string, Article>>;
  scan(files: readonly DumpFile[], options: ScanOptions): Promise<ScanResult>;
}

const XML: DumpFormat = {
  outputSizeRatio: 0.15,
  getCanonicalPath: (path) => path,
  checkInputs() {},
  openSource: async (...args) => (await import('./xml/dump-source.js')).DumpSource.load(...args),
  readArticles: async (...args) => (await import('./xml/articles.js')).readXmlArticles(...args),
  scan: async (...args) => new (await import('./xml/scan.js')).XmlScan(...args).run(),
};

const ZIM: DumpFormat = {
  outputSizeRatio: 0.4,
  getCanonicalPath: (path) => listZimParts(path)[0],
  checkInputs(paths, at) {
    if (new Set(paths.map((path) => path.replace(ZIM_EXTENSION, '.zim'))).size > 1)
      throw new UsageError(`${paths.find(isZim)} is a ZIM file, which holds a whole wiki.`, { hint: 'Name it alone.' });
    if (at !== undefined)
      throw new UsageError('A ZIM file has no revision histories.', {
        hint: (option) => `Leave out ${option('at')}, or name an XML dump with histories.`,
      });
  },
  openSource: async (path, id) => (await import('./zim/zim-source.js')).ZimSource.open(path, id),
  readArticles: async ([path], titles) => (await import('./zim/zim-source.js')).readZimArticles(path, titles),
  scan: async (...args) => (await import('./zim/scan.js')).scanZim(...args),
};

function isZim(path: string): boolean {
  if (ZIM_EXTENSION.test(path)) return true;
  try {
    // Reading from a pipe would consume its bytes.
    if (!statSync(path).isFile()) return false;
    const [descriptor, magic] = [openSync(path, 'r'), Buffer.alloc(ZIM_MAGIC.length)];
    readSync(descriptor, magic);
    closeSync(descriptor);
    return magic.toString('latin1') === ZIM_MAGIC;
  } catch {
    // The reader that opens the file next reports the cause.
    return false;
  }
}

/** Detects the format by the files' extensions or first bytes. */
export const detectFormat = (paths: readonly string[]): DumpFormat => (paths.some(isZim) ? ZIM : XML);

/** Opens a dump or ZIM file as a page source. `id` is what a database records as its wiki. */
export const openFileSource = (path: string, id: string, signal?: AbortSignal): Promise<PageSource> =>
  detectFormat([path]).openSource(path, id, signal);

/** Reads articles by their exact titles, from a dump of any size. The result omits titles that are not articles. */
export const readArticles = (
  paths: readonly string[],
  titles: Iterable<string>,
  options: DumpOptions = {},
): Promise<Map<string, Article>> => detectFormat(paths).readArticles(paths, titles, options);
