import { decodeHTML } from 'entities/decode';
import { readHtmlEvents } from '../../rule/html.js';
import { readHtmlProperties } from '../../rule/page-properties.js';
import { isInOtherNamespace, normalizeTitle, type Site, urlToTitle } from '../../titles/titles.js';
import type { PageContent } from '../../traversal/page-source.js';
import { BadResponseError } from './connection.js';

/** An error page, or a challenge for browsers, that came with status 200. */
export class ErrorPageError extends BadResponseError {
  override name = 'ErrorPageError';

  constructor() {
    super('HTTP 200, but an error page in place of the article');
  }
}

/** Parses a response with status 200 from the article URL of `requestedTitle`. */
export function parseRenderedPage(html: string, requestedTitle: string, site: Site): PageContent {
  const head = extractHead(html);
  const title = findOwnTitle(head, site) ?? requestedTitle;
  if (Number(readConfig(head, 'wgNamespaceNumber') ?? 0) !== 0 || isInOtherNamespace(title, site.namespaces))
    return { kind: 'none', miss: 'other namespace' };
  const pageId = readConfig(head, 'wgArticleId');
  if (pageId === 0 && html.includes('noarticletext')) return { kind: 'none', miss: 'red link' };
  if (!html.includes('mw-parser-output') && !(pageId && html.includes('mw-content-text'))) throw new ErrorPageError();
  // MediaWiki follows one redirect, and renders a double or broken one as a page.
  if (readConfig(head, 'wgIsRedirect') === true) return parseRedirectPage(html, site);
  const revision = readConfig(head, 'wgRevisionId') ?? readConfig(head, 'wgCurRevisionId');
  return toArticle(html, title, typeof revision === 'number' ? revision : null, site);
}

/** Parses a response with status 200 from the REST API's `/page/TITLE/html`. */
export function parseRestPage(html: string, requestedTitle: string, site: Site): PageContent {
  const head = extractHead(html);
  if (!html.includes('mw-parser-output')) throw new ErrorPageError();
  const ownUrl = findLinkHref(head, 'dc:isVersionOf');
  const title = (ownUrl && urlToTitle(ownUrl, site)) || requestedTitle;
  if (isInOtherNamespace(title, site.namespaces)) return { kind: 'none', miss: 'other namespace' };
  const redirectHref = findLinkHref(html, 'mw:PageProp/redirect');
  if (redirectHref !== undefined) return toRedirect(redirectHref, site);
  const revision = /\sabout="[^"]*\/revision\/(\d+)"/.exec(head)?.[1];
  return toArticle(html, title, revision ? Number(revision) : null, site);
}

function toArticle(html: string, title: string, revision: number | null, site: Site): PageContent {
  const events = () => readHtmlEvents(html, { site, title });
  return { kind: 'article', title, revision, markup: 'html', ...readHtmlProperties(html), events };
}

function toRedirect(href: string, site: Site): PageContent {
  const to = urlToTitle(href, site);
  return to === null ? { kind: 'none', miss: 'other wiki' } : { kind: 'redirect', to };
}

/** Returns the HTML before the body. Throws a BadResponseError if the document is truncated. */
function extractHead(html: string): string {
  const head = html.slice(0, Math.max(html.indexOf('<body'), 0) || html.length);
  if (/<html[\s>]/.test(head) && !html.includes('</html>')) throw new BadResponseError('the page is cut off');
  return head;
}

/** Reads a value of the page's JavaScript configuration. */
function readConfig(head: string, name: string): unknown {
  const value = new RegExp(
    `"${name}":\\s*("(?:[^"\\\\\\n]|\\\\["\\\\/]|\\\\u[\\da-fA-F]{4})*"|-?\\d+|true|false|![01])`,
  ).exec(head)?.[1];
  return value?.startsWith('!') ? value === '!0' : value && JSON.parse(value);
}

/** Returns the `href` of the first `<link>` with the given `rel`. */
function findLinkHref(html: string, rel: string): string | undefined {
  const tag = new RegExp(`<link\\s[^<>]*rel="${rel}"[^<>]*`).exec(html)?.[0];
  const href = /\shref="([^"]*)"/.exec(tag ?? '')?.[1];
  return href && decodeHTML(href);
}

function findOwnTitle(head: string, site: Site): string | null {
  const pageName = readConfig(head, 'wgPageName');
  if (typeof pageName === 'string') return normalizeTitle(pageName);
  const href = findLinkHref(head, 'canonical');
  return href ? urlToTitle(href, site) : null;
}

function parseRedirectPage(html: string, site: Site): PageContent {
  const index = html.indexOf('redirectText');
  const href = index < 0 ? undefined : /href="([^"]*)"/.exec(html.slice(index, index + 4000))?.[1];
  if (href === undefined) throw new BadResponseError('a redirect page that names no target');
  return toRedirect(decodeHTML(href), site);
}
