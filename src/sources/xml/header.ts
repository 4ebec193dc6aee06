import { decodeXML } from 'entities/decode';
import { PhiloError } from '../../errors.js';
import { inferArticleUrl, listStandardNamespaces, type Site } from '../../titles/titles.js';
import { isWikimedia } from '../../urls.js';
import { stripXmlComments } from './text.js';

/** Parses a dump's `<siteinfo>`. Returns null if it has no base URL. */
export function parseSiteInfo(xml: string): Site | null {
  const header = stripXmlComments(xml);
  const readField = (name: string): string => decodeXML(new RegExp(`<${name}>([^<]*)<`).exec(header)?.[1].trim() ?? '');
  if (!URL.canParse(readField('base'))) return null;
  const names = [...header.matchAll(/<namespace\s[^<>]*[^/<>]>([^<]+)</g)].map(([, name]) => decodeXML(name));
  const site = inferSite(new URL(readField('base')));
  return {
    ...site,
    name: readField('sitename') || site.name,
    language: isWikimedia(new URL(site.articleUrl)) ? site.language : (/xml:lang="([^"]+)"/.exec(header)?.[1] ?? 'en'),
    capitalised: readField('case') !== 'case-sensitive',
    namespaces: [...new Set([...names, ...site.namespaces])],
  };
}

/** Infers a wiki's settings from any of its URLs, without a request. */
export function inferSite(anyUrl: URL): Site {
  const url = /\/(api\.php)?$/.test(anyUrl.pathname) ? new URL('/wiki/Main_Page', anyUrl) : new URL(anyUrl);
  const isOnWikimedia = isWikimedia(url);
  // Old dumps say http, but a walk today gets https, and the two must share their keys.
  if (isOnWikimedia) url.protocol = 'https:';
  const isWikipedia = url.hostname.endsWith('.wikipedia.org');
  return {
    name: isWikipedia ? 'Wikipedia' : url.host,
    language: isOnWikimedia ? url.hostname.split('.')[0] : 'en',
    articleUrl: inferArticleUrl(url.href),
    capitalised: !url.hostname.endsWith('.wiktionary.org'),
    namespaces: listStandardNamespaces(url),
  };
}

/** Throws a PhiloError if the file `name` has the wiki `next` after a different one, `first`. */
export function requireSameWiki(first: Site, next: Site, name: string): void {
  const [firstUrl, nextUrl] = [first, next].map(({ articleUrl }) => articleUrl.replace('$1', ''));
  if (firstUrl !== nextUrl)
    throw new PhiloError(`${name} holds another wiki, ${nextUrl}, after ${firstUrl}.`, {
      hint: 'Name the files of one wiki.',
    });
}

/** A revision's URL. A dump does not give the path of index.php, so it is known only for Wikimedia's wikis. */
export function getPermalink(site: Site, revision: number): string | null {
  const url = new URL(`/w/index.php?oldid=${revision}`, site.articleUrl);
  return isWikimedia(url) ? url.href : null;
}
