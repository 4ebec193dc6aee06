import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../errors.js';
import type { HttpClient } from '../../http/client.js';
import { isHttp, resolveLink } from '../sites.js';
import { StaticSite } from './static-site.js';

/** Where a crawl begins. */
export interface CrawlStart {
  url: URL;
  /** Set if the site is a directory on disk. */
  staticSite?: StaticSite;
  /** One of the crawl's URLs as users see it, which differs only for a directory's files. */
  toDisplayUrl(url: string): string;
}

/** `./site`, `/srv/www`, `C:\site` or `index.html`: none of these is a host name. */
const PATH_PATTERN = /^([.~\\]|\/(?!\/)|[a-z]:[\\/](?!\/))|^[^/:]+\.x?html?$/i;

/** Parses a URL, with or without its scheme, or a path. Throws a UsageError if it is neither. */
export function parseStart(input: string, client: HttpClient): CrawlStart {
  const path = toPath(input);
  if (existsSync(path)) {
    const staticSite = new StaticSite(path);
    return { url: staticSite.start, staticSite, toDisplayUrl: (url) => staticSite.toFileUrl(url) };
  }
  if (PATH_PATTERN.test(path)) throw new UsageError(`There is no file or directory ${path}.`);
  const scheme = /^(localhost|[\d.]+|\[::1\])(:|\/|$)/.test(input) ? 'http' : 'https';
  const url = resolveLink(input.includes('://') ? input : `${scheme}://${input}`);
  if (url && isHttp(url)) return { url: client.extractCredentials(url), toDisplayUrl: (href) => href };
  // A password with a `/` or `#` in it may be what makes the URL invalid, so everything before an `@` is hidden.
  const redacted = input.replace(/^(\w+:\/\/)?.*@/s, '$1');
  throw new UsageError(`"${redacted}" is not an http or https URL, a directory or an HTML file.`);
}

function toPath(input: string): string {
  try {
    return fileURLToPath(input);
  } catch {
    return input;
  }
}
