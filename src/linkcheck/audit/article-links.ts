import type { LiveWiki } from '../../sources/mediawiki/discover.js';
import { urlToTitle } from '../../titles/titles.js';
import { getDesktopHost, isWikimedia } from '../../urls.js';

export interface ArticleLink {
  /** The wiki's api.php. */
  api: string;
  title: string;
}

/**
 * The article that a link names, on the audited wiki or one of Wikimedia's. A Wikimedia host that is not a wiki may
 * have a /wiki/ path too. The API request then fails, and the link is checked like any other.
 */
export function parseArticleLink(url: URL, audited: LiveWiki | undefined): ArticleLink | undefined {
  if (url.search !== '') return undefined;
  const wikimediaOrigin = isWikimedia(url) && url.port === '' && `https://${getDesktopHost(url)}`;
  // An API that was reached over http can't show that an https link works.
  const isAuditedWiki = audited && (url.protocol === 'http:' || audited.api.url.protocol === 'https:');
  const wiki = wikimediaOrigin
    ? { api: `${wikimediaOrigin}/w/api.php`, articleUrl: `${wikimediaOrigin}/wiki/$1` }
    : isAuditedWiki && { api: audited.api.url.href, ...audited.site };
  const title = wiki && urlToTitle(url.href, wiki);
  return wiki && title ? { api: wiki.api, title } : undefined;
}
