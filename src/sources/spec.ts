import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UsageError } from '../errors.js';
import { getPackagePath } from '../package.js';
import type { Site } from '../titles/titles.js';
import { removeCredentials } from '../urls.js';
import { isUrlOfWiki, parseWikiUrl } from './mediawiki/wiki-url.js';

/** What the `wiki` option names. `name` is for file names, and `id` is what a database records. */
export type WikiSpec = { name: string; id: string } & ({ kind: 'live'; url: URL } | { kind: 'file'; path: string });

export const DEFAULT_WIKI = 'en';
export const SAMPLE = 'sample';
const FILE_EXTENSION = /(\.(xml|gz|bz2|zst|zim|zimaa))+$/i;
const HOST_NAME = /^([a-z\d-]+\.)+[a-z]{2,}(\/|$)/i;

export const getSamplePath = (): string => getPackagePath('data/sample.xml');

/** Parses a language code, a URL, a file's path or `sample`, with no request. Throws a UsageError for anything else. */
export function parseWiki(input: string): WikiSpec {
  const text = input.trim();
  if (text.toLowerCase() === SAMPLE) return { kind: 'file', name: SAMPLE, id: SAMPLE, path: getSamplePath() };
  const isFile = existsSync(text) || FILE_EXTENSION.test(text);
  const url = parseWikiUrl(!isFile && HOST_NAME.test(text) ? `https://${text}` : text);
  if (url) return { kind: 'live', name: getWikiName(url), id: removeCredentials(url.href), url };
  if (isFile) return { kind: 'file', name: basename(text).replace(FILE_EXTENSION, ''), id: resolve(text), path: text };
  throw new UsageError(`"${text}" is not a wiki.`, {
    hint: 'Give a language code such as en, a URL, a dump or ZIM file, or sample.',
  });
}

/** Returns `en` for English Wikipedia, and the host for a wiki that is not a Wikipedia. */
export function getWikiName(url: URL): string {
  return url.host.replace(/\.wikipedia\.org$/, '').replace(/[^\w.-]+/g, '-');
}

/** What a database records about its wiki. */
interface StoredWiki {
  kind: 'live' | 'as-of' | 'census';
  wiki: string;
  address: string | null;
  site: Site;
}

/** Whether `spec` names the wiki of a database, as far as that can be told without a request. */
export function matchesWiki(spec: WikiSpec, { kind, wiki, address, site }: StoredWiki): boolean {
  if (spec.id === wiki || spec.id === address) return true;
  if (spec.kind === 'file' || !URL.canParse(wiki)) return false;
  if (kind !== 'census') return isUrlOfWiki(spec.url, new URL(wiki), site);
  // A dump records its article URL but not its API, which is most likely in the same directory or in `w` there.
  const directory = site.articleUrl.replace(/(wiki\/|title\/|index\.php.*)?\$1$/, '');
  return ['api.php', 'w/api.php'].some((path) => isUrlOfWiki(spec.url, new URL(path, directory), site));
}
