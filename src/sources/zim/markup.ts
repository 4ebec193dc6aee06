import { decodeHTMLStrict } from 'entities/decode';
import { type PageProperties, readHtmlProperties } from '../../rule/page-properties.js';

/** The HTML that Kiwix's mwoffliner writes. */

export const CONTENT_START = /\sid=["']?mw-content-text\b/;
/** Starts the note on the source and the licence, which follows each article. */
export const FOOTER_START = '<!--htdig_noindex-->';
/** Marks the page that replaces an article which mwoffliner could not fetch. */
export const PLACEHOLDER = 'download_error_placeholder';
/** The target is not escaped, so it may contain quotation marks. A title never contains `>`. */
const META_REFRESH = /<meta\s(?=[^>]*http-equiv=["']?refresh)[^>]*?content="[^";]*;\s*url=(?:'([^>]*)'"|([^">]*)")/i;
const PROPERTY_MARKERS = ['"shortdescription', 'mw:PageProp/disambiguation'];

/** The last link of an article names its revision on the wiki. */
export function parseFooterLink(html: string): { url: string; revision: number } | undefined {
  const index = html.lastIndexOf('oldid=');
  const link = index < 0 ? '' : html.slice(html.lastIndexOf('"', index), index + 20);
  const [, url, revision] = /^"([^?]*)\?(?:.*[&;])?oldid=(\d+)/.exec(link) ?? [];
  return revision ? { url, revision: Number(revision) } : undefined;
}

/** A ZIM redirect cannot lead to a section, so a page with a meta refresh does. Returns its target as a valid href. */
export function parseRefreshHref(html: string): string | undefined {
  const [, quoted, href = quoted] = META_REFRESH.exec(html) ?? [];
  return href && decodeHTMLStrict(href).replace(/^(?!https?:).*/s, (path) => path.replaceAll('?', '%3F'));
}

/** Returns an article's paragraphs, without the parts of hrefs that depend on the page's own path. */
export const getParagraphs = (html: string): string | undefined =>
  html
    .match(/<p[\s>].*?<\/p>/gs)
    ?.join('')
    .replace(/(?<=href=")(\.\.?\/)+(A\/)?/g, '');

/** Passes on only the elements that hold a property, since matching the whole page would slow a census. */
export function readProperties(html: string): PageProperties {
  const excerpts = PROPERTY_MARKERS.map((marker) => {
    const index = html.indexOf(marker);
    return index < 0 ? '' : html.slice(html.lastIndexOf('<', index), html.indexOf('<', index));
  });
  const properties = readHtmlProperties(excerpts.join(''));
  // The disambiguation box is stripped, so its absence proves nothing.
  return { ...properties, disambiguation: properties.disambiguation || null };
}

/** An infobox is most of what precedes the first link, and no link in a table counts, so tables need no parsing. */
export function stripTableContents(html: string): string {
  let [result, start, depth, tableStart] = ['', 0, 0, 0];
  for (const { 1: slash, index } of html.matchAll(/<!--.*?-->|<(\/?)table[\s>]/gs)) {
    if (slash === '' && depth++ === 0) tableStart = index;
    else if (slash === '/' && depth > 0 && --depth === 0) {
      result += `${html.slice(start, tableStart)}<table>`;
      start = index;
    }
  }
  return result + html.slice(start);
}
