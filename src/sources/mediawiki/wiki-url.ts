import { type Site, urlToTitle } from '../../titles/titles.js';
import { getDesktopHost, isWikimedia } from '../../urls.js';

const LANGUAGE_CODE = /^(simple|[a-z]{2,3}(-[a-z]+){0,2})$/i;

/** Parses a Wikipedia's language code or an HTTP URL of any wiki. Returns null for other text. */
export function parseWikiUrl(text: string): URL | null {
  const url = URL.parse(LANGUAGE_CODE.test(text) ? `https://${text}.wikipedia.org` : text);
  if (!url || !(LANGUAGE_CODE.test(text) || /^https?:\/\//i.test(text))) return null;
  if (isWikimedia(url)) return new URL(`https://${getDesktopHost(url)}/w/api.php`);
  if (url.pathname.endsWith('/api.php')) url.search = '';
  url.hash = '';
  return url;
}

/** Whether `url` is a wiki's API, its directory, or one of its pages. */
export function isUrlOfWiki(url: URL, apiUrl: URL, site: Pick<Site, 'articleUrl'>): boolean {
  const { pathname } = url;
  if (url.origin !== apiUrl.origin) return false;
  if (pathname.endsWith('/api.php')) return pathname === apiUrl.pathname;
  if (pathname.endsWith('/index.php')) return new URL('api.php', url).pathname === apiUrl.pathname;
  const directory = pathname.replace(/\/$/, '');
  const apiPaths = [`${directory}/api.php`, `${directory}/w/api.php`];
  // A census records its wiki as the article URL without a title.
  const isArticlePrefix = url.href === site.articleUrl.replace('$1', '');
  return apiPaths.includes(apiUrl.pathname) || isArticlePrefix || urlToTitle(url.href, site) !== null;
}
