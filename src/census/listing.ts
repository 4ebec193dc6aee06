import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PhiloError, UsageError } from '../errors.js';
import type { HttpClient } from '../http/client.js';
import { createStatusError, DownloadError, fetchText } from '../http/download.js';
import type { HttpResponse } from '../http/response.js';
import { isWikimediaWiki } from '../http/wikimedia.js';
import {
  CHECKSUM_FILE,
  DUMP_EXTENSION,
  EXPORT_DIRECTORY,
  parseChecksums,
  rejectUnsupportedArchives,
} from '../sources/xml/parts.js';
import { getDesktopHost } from '../urls.js';

/** Finds out which files on a server the URLs of a census stand for. */

const WIKIMEDIA_DUMPS = 'https://dumps.wikimedia.org/';
const MAX_MONTHS_TRIED = 4;
/** Kiwix's catalogue links to a Metalink or a torrent, beside the file that it describes. */
const CATALOGUE_SUFFIX = /(?<=\.zim)\.(meta4|metalink|torrent|magnet)$/i;

interface ListingOptions {
  at?: string;
  mirror?: string;
  downloads: string;
  onNotice?: (message: string) => void;
}

interface RemoteFiles {
  urls: URL[];
  /** The text of the SHA256SUMS file beside them, which may be empty. */
  checksums: string;
}

/** `directory` is where the files are to be stored. */
export type Listing = RemoteFiles & { directory: string };

export async function fetchListing(
  client: HttpClient,
  inputs: readonly URL[],
  options: ListingOptions,
): Promise<Listing> {
  const { mirror = WIKIMEDIA_DUMPS, downloads, at } = options;
  if (!/^https?:\/\//i.test(mirror) || !URL.canParse(mirror))
    throw new UsageError(`"${mirror}" is not a URL.`, {
      hint: (option) => `${option('mirror')} is the URL of a copy of ${WIKIMEDIA_DUMPS}.`,
    });
  const toDownloadUrl = (href: string): URL => {
    const url = new URL(href.replace(/^https?:\/\/dumps\.wikimedia\.org\//, () => mirror.replace(/\/*$/, '/')));
    url.pathname = url.pathname.replace(CATALOGUE_SUFFIX, '');
    return client.extractCredentials(url);
  };
  const urls = inputs.map(({ href }) => toDownloadUrl(href));
  const [url] = urls;
  if (urls.length > 1 && urls.some((other) => isWikiUrl(other) || other.pathname.endsWith('/')))
    throw new UsageError('A census is of one wiki.', { hint: 'Name one, or the URLs of the parts of one dump.' });
  const [databaseName, kind] = [isWikiUrl(url) && getDatabaseName(url), at === undefined ? 'current' : 'history'];
  const prefix = databaseName ? `${databaseName}-${kind}-` : getDirectoryName(url);
  const directory = join(downloads, prefix);
  try {
    if (databaseName) {
      const root = toDownloadUrl(`${WIKIMEDIA_DUMPS}other/mediawiki_content_${kind}/${databaseName}/`);
      const { month, ...files } = await findLatestExport(client, root, databaseName, options);
      return { ...files, directory: directory + month };
    }
    if (url.pathname.endsWith('/')) return { ...(await listDirectory(client, url)), directory };
    rejectUnsupportedArchives(urls.map(({ pathname }) => pathname));
    return { urls, checksums: String((await fetchChecksums(client, url)).body), directory };
  } catch (error) {
    if (!(error instanceof DownloadError && existsSync(downloads))) throw error;
    const earlier = readdirSync(downloads)
      .sort()
      .findLast((name) => name.startsWith(prefix));
    if (!earlier) throw error;
    const hint = `For a census of what was downloaded earlier, name its directory: ${join(downloads, earlier)}`;
    throw new PhiloError(error.message, { code: error.code, hint, cause: error });
  }
}

const isWikiUrl = (url: URL): boolean =>
  isWikimediaWiki(url) && !DUMP_EXTENSION.test(url.pathname) && !url.href.includes('Special:Export');

/** Wikimedia's name for a wiki's database, such as `enwiki` or `dewiktionary`. */
function getDatabaseName(wiki: URL): string {
  const [language, project] = getDesktopHost(wiki)
    .replace(/^www\.(\w+)/, '$1.wikipedia')
    .split('.');
  const prefix = language === 'be-tarask' ? 'be_x_old' : language.replaceAll('-', '_');
  return prefix + (project === 'wikipedia' || project === 'wikimedia' ? 'wiki' : project);
}

/** Two servers may each have a file of one name, so each remote directory has its own local one. */
function getDirectoryName(url: URL): string {
  const hash = createHash('sha256')
    .update(new URL('.', url).href + url.search)
    .digest('hex');
  return `${url.hostname.replace(/[^\w.-]/g, '')}-${hash.slice(0, 8)}`;
}

async function findLatestExport(
  client: HttpClient,
  root: URL,
  databaseName: string,
  { onNotice }: ListingOptions,
): Promise<RemoteFiles & { month: string }> {
  const months = await listMonths(client, root);
  let errorResponse: HttpResponse | undefined;
  for (const [index, month] of months.entries()) {
    const url = new URL(`${month}/${EXPORT_DIRECTORY}`, root);
    // The checksums appear only when the export is complete.
    const response = await fetchChecksums(client, url);
    if (response.status !== 200 && response.status !== 404) errorResponse ??= response;
    const files = parseListedFiles(response, url);
    if (!files) continue;
    for (const laterMonth of months.slice(0, index)) onNotice?.(`The export of ${laterMonth} is not finished.`);
    return { ...files, month };
  }
  if (errorResponse) throw createStatusError(errorResponse);
  throw new PhiloError(`There is no finished export of ${databaseName} at ${root.href}.`, {
    hint: (option) => `Check the wiki's name, or try another ${option('mirror')}.`,
  });
}

/** The months of a wiki's exports, newest first. If the server has no directory index, they are the last few. */
async function listMonths(client: HttpClient, root: URL): Promise<string[]> {
  const index = String((await fetchText(client, root)).body);
  const months = [...new Set(index.match(/\b\d{4}-\d\d-\d\d(?=\/)/g))].sort().reverse();
  if (months.length > 0) return months.slice(0, MAX_MONTHS_TRIED);
  const thisMonth = Temporal.PlainYearMonth.from(new Date(client.clock.now()).toISOString().slice(0, 7));
  return Array.from({ length: MAX_MONTHS_TRIED }, (_, months) => `${thisMonth.subtract({ months })}-01`);
}

async function listDirectory(client: HttpClient, url: URL): Promise<RemoteFiles> {
  for (const directory of [url, new URL(EXPORT_DIRECTORY, url)]) {
    const files = parseListedFiles(await fetchChecksums(client, directory), directory);
    if (files) return files;
  }
  throw new PhiloError(`${url.href} has no ${CHECKSUM_FILE} that lists the parts of a dump.`, {
    hint: 'Give the URL of each file.',
  });
}

const fetchChecksums = (client: HttpClient, base: URL): Promise<HttpResponse> =>
  fetchText(client, new URL(CHECKSUM_FILE, base));

/** Undefined if the response lists no dump. */
function parseListedFiles({ body }: HttpResponse, directory: URL): RemoteFiles | undefined {
  const checksums = String(body);
  const names = [...parseChecksums(checksums).keys()];
  const urls = names
    .filter((name) => DUMP_EXTENSION.test(name))
    .map((name) => new URL(encodeURIComponent(name), directory));
  if (urls.length > 0) return { checksums, urls };
  rejectUnsupportedArchives(names);
  return undefined;
}
