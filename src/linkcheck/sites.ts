import { getDomain } from 'tldts';
import { isWikimedia } from '../urls.js';

/** The registrable domain, by the Public Suffix List with its private section. `localhost` and IP addresses are their own. */
export const getSite = ({ hostname }: URL): string =>
  getDomain(hostname, { allowPrivateDomains: true, validateHostname: false }) ?? hostname;

/** The key for rate limits: the site, except that all of Wikimedia's sites count as one. */
export const getHostKey = (url: URL): string => (isWikimedia(url) ? 'wikimedia' : getSite(url));

export const isHttp = ({ protocol }: URL): boolean => protocol === 'http:' || protocol === 'https:';

/** A link as a browser resolves it, without its fragment. Null if it is invalid. */
export function resolveLink(href: string, base?: URL | string): URL | null {
  const url = URL.parse(href, base?.toString());
  if (url?.href.includes('#')) url.hash = '';
  return url;
}
