import { MIMEType } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { decodeHTML } from 'entities/decode';
import type { ResponseHead } from '../../http/headers.js';
import type { HttpResponse } from '../../http/response.js';
import { resolveLink } from '../sites.js';
import { extractCssLinks } from './css-links.js';
import { type Attributes, visitTags } from './tags.js';

const LINK_TAGS = new Set(['a', 'area', 'link', 'base']);
const ASSET_TAGS = new Set('img source script audio video track embed iframe frame object input'.split(' '));
const ASSET_ATTRIBUTES = new Set(['src', 'srcset', 'poster', 'data', 'alt']);
const SVG_ASSET_TAGS = new Set(['use', 'image']);
/** Connection hints, and endpoints that take only POST. */
const IGNORED_RELS = /\b(preconnect|dns-prefetch|pingback|webmention)\b/i;
const NON_PAGE_EXTENSION =
  /\.(png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|ogg|wav|woff2?|[ot]tf|m?js|json|txt|csv|pdf|zip|t?gz|xz|bz2|exe|dmg|iso)$/i;
const TEXT_SEARCH_BYTES = 2000;
const MAX_TEXT_LENGTH = 100;

export interface ParseOptions {
  /** Also check images, scripts, media, and the `url()` of styles. */
  assets?: boolean;
  /** Also check that each link's fragment names an existing anchor. */
  fragments?: boolean;
}

export interface ParsedPage {
  /** The URL that the links are relative to. */
  base: URL;
  /** As written. They are slices, which keep the page in memory. */
  links: string[];
  /** The text of the link at an index. */
  getLinkText?: (index: number) => string;
  /** Undefined unless `fragments` is set and the page does not redirect. */
  anchors?: string[];
}

/** Returns undefined for a missing or invalid Content-Type. */
function parseContentType({ headers }: ResponseHead): MIMEType | undefined {
  try {
    return new MIMEType(headers['content-type'] ?? '');
  } catch {
    return undefined;
  }
}

/** The kind of document by its Content-Type. For `unknown`, browsers sniff the body. */
export function getDocumentType(head: ResponseHead): 'html' | 'css' | 'unknown' | 'other' {
  const { essence, subtype } = parseContentType(head) ?? { essence: '', subtype: 'unknown' };
  if (essence === 'text/html' || essence === 'application/xhtml+xml') return 'html';
  if (essence === 'text/css') return 'css';
  return subtype === 'unknown' || subtype === '*' ? 'unknown' : 'other';
}

/** The response to expect for a URL that did not respond. It is a page, unless its extension shows otherwise. */
export function predictHead(url: URL): ResponseHead {
  const type = /\.css$/i.test(url.pathname) ? 'text/css' : 'text/html';
  const contentType = NON_PAGE_EXTENSION.test(url.pathname) ? 'application/octet-stream' : type;
  return { url, status: 200, headers: { 'content-type': contentType } };
}

export function isHtml(response: HttpResponse): boolean {
  const type = getDocumentType(response);
  return type === 'unknown' ? /^\s*<[a-z!?]/i.test(legacyHookDecode(response.body.subarray(0, 1024))) : type === 'html';
}

export function parseStyleSheet({ url, body }: HttpResponse): ParsedPage {
  return { base: url, links: extractCssLinks(legacyHookDecode(body)) };
}

export function parsePage(response: HttpResponse, { assets, fragments }: ParseOptions): ParsedPage {
  const { url, body } = response;
  const type = parseContentType(response);
  const transportLayerEncodingLabel = type?.params.get('charset') ?? undefined;
  // Only a byte order mark can overrule the header.
  const maxBytes = transportLayerEncodingLabel?.toLowerCase() === 'utf-8' ? 3 : undefined;
  const encoding = getEncoding(body, { transportLayerEncodingLabel, defaultEncoding: 'utf-8', maxBytes });
  const utf8 = /^utf-8$/i.test(encoding) ? body : Buffer.from(legacyHookDecode(body, encoding));
  const isUnicode = /^utf/i.test(encoding);
  const links: string[] = [];
  /** For each link, its text or the offset at which that begins. */
  const texts: (string | number)[] = [];
  let anchors: string[] | undefined = fragments ? [] : undefined;
  let base: URL | undefined;
  const add = (link: string | undefined, text: string | number = ''): void => {
    if (link === undefined) return;
    links.push(isUnicode ? link : encodeQuery(encoding, link));
    texts.push(text);
  };
  const addStyle = (css: string): void => {
    for (const link of extractCssLinks(css)) add(link);
  };
  const isRelevant = (tag: string, name: string): boolean => {
    if (name === 'href' || name === 'xlink:href')
      return LINK_TAGS.has(tag) || (assets === true && SVG_ASSET_TAGS.has(tag));
    if (name === 'id' || (name === 'name' && tag === 'a')) return fragments === true;
    if (tag === 'meta') return name === 'http-equiv' || name === 'content';
    if (tag === 'link') return name === 'rel';
    return assets === true && (name === 'style' || (ASSET_TAGS.has(tag) && ASSET_ATTRIBUTES.has(name)));
  };
  const addLinks = ({ href, src, poster, data, srcset, alt, rel = '' }: Attributes): void => {
    if (IGNORED_RELS.test(rel)) return;
    for (const link of [href, src, poster, data, ...parseSrcset(srcset)]) add(link, alt);
  };
  const addRefresh = (target: string | undefined): void => {
    add(target);
    // The page redirects, so its own anchors are irrelevant to a link's fragment.
    if (target) anchors = undefined;
  };
  const onTag = (tag: string, attributes: Attributes, end: number): void => {
    const { 'xlink:href': xlink, href = xlink, style, id, name } = attributes;
    if (id) anchors?.push(id);
    if (name) anchors?.push(name);
    if (style) addStyle(style);
    if (tag === 'a') add(href, end);
    else if (tag === 'meta') addRefresh(parseRefreshTarget(attributes));
    // A script may insert the element that `<use href="#icon">` names.
    else if (SVG_ASSET_TAGS.has(tag)) add(href?.split('#')[0] || undefined);
    else if (tag !== 'base') addLinks(attributes);
    else if (href !== undefined) base ??= resolveLink(href, url) ?? url;
  };
  visitTags(utf8, type?.subtype.endsWith('xml') ?? false, {
    isRelevant,
    onTag,
    onStyle: assets ? addStyle : undefined,
  });
  const getLinkText = (index: number): string => {
    const text = texts[index];
    return normalizeText(typeof text === 'number' ? extractLinkText(utf8, text) : structuredClone(text));
  };
  return { base: base ?? url, links, getLinkText, anchors: structuredClone(anchors) };
}

const parseSrcset = (srcset: string | undefined): string[] =>
  srcset ? Array.from(srcset.matchAll(/([^\s,](?:\S*[^\s,])?)(?:\s[^,]*)?/g), ([, link]) => link) : [];

/** The text of the `<a>` whose content begins at an offset. An image counts as its `alt`. */
function extractLinkText(page: Buffer, offset: number): string {
  const rest = page.subarray(offset, offset + TEXT_SEARCH_BYTES);
  const end = rest.indexOf('</a>');
  const [html] = rest.toString('utf8', 0, end < 0 ? undefined : end).split(/<\/?a[\s>]/i, 1);
  return decodeHTML(html.replace(/<[a-z/!][^>]*>?/gi, (tag) => /\salt=(["']?)(.*?)\1[\s/>]/is.exec(tag)?.[2] ?? ''));
}

const normalizeText = (text: string): string => text.trim().split(/\s+/).join(' ').slice(0, MAX_TEXT_LENGTH);

/** Static sites redirect with `<meta http-equiv="refresh" content="0; url=…">`. */
function parseRefreshTarget({ 'http-equiv': header, content = '' }: Attributes): string | undefined {
  if (header?.toLowerCase() !== 'refresh') return undefined;
  const [, quote, rest = ''] = /^\s*[\d.]+[\s;,]+(?:url\s*=\s*)?(['"]?)(.*)/is.exec(content) ?? [];
  const target = quote ? rest.split(quote, 1)[0] : rest;
  return target || undefined;
}

/** Browsers send a query in the charset of the page that holds the link. */
function encodeQuery(encoding: string, link: string): string {
  return link.replace(/^([^?#]*)(\?[^#]*)/, (_, path: string, query: string) => {
    return path + query.replace(/[^\0-\x7f]+/g, (text) => percentEncodeAfterEncoding(encoding, text, ''));
  });
}
