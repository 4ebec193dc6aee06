import { gunzipSync } from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';

/** The maximum that the sitemap protocol allows. */
const MAX_BYTES = 50 * 2 ** 20;
/** The root element, after the XML prolog. */
const ROOT = /^\s*(?:(?:<!--(?:[^-]|-(?!->))*-->|<(?!!--)[?!][^>]*>)\s*)*<([\w-]+:|)(urlset|sitemapindex)\b[^>]*>/;
const MAX_PROLOG_LENGTH = 8192;

export interface Sitemap {
  /** Whether it lists other sitemaps, not pages. */
  isIndex: boolean;
  links: string[];
}

/** Parses an XML sitemap, which may be gzipped. Returns undefined if `file` is something else, or is truncated. */
export async function parseSitemap(file: Buffer): Promise<Sitemap | undefined> {
  const xml = decodeFile(file);
  const [startTag, prefix, name] = ROOT.exec(xml.slice(0, MAX_PROLOG_LENGTH)) ?? [];
  if (!startTag || !(startTag.endsWith('/>') || xml.includes(`</${prefix}${name}`))) return undefined;
  const $ = (await import('cheerio/slim')).load(xml, { xml: true });
  // The URL of an image or a video has another prefix, as in <image:loc>.
  const links = Array.from($(`${prefix.replace(':', '\\:')}loc`), (location) => $.text([location]).trim());
  return { isIndex: name === 'sitemapindex', links };
}

function decodeFile(file: Buffer): string {
  try {
    return legacyHookDecode(file[0] === 0x1f ? gunzipSync(file, { maxOutputLength: MAX_BYTES }) : file);
  } catch {
    return '';
  }
}
