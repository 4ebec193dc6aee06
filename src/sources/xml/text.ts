import { decodeXML } from 'entities/decode';
import { type PageProperties, readWikitextProperties } from '../../rule/page-properties.js';
import type { PrefixReader } from '../../rule/prefixes.js';

/** A start and an end offset in the XML. */
export type Range = [number, number];

/** Comments and CDATA sections. The last may be unterminated. */
const COMMENTS = /<!--.*?(?:-->|$)|<!\[CDATA\[(.*?)(?:\]\]>|$)/gs;
const BOLD = Buffer.from("'''");
/** Descriptions and disambiguation templates are searched for in this many bytes at each end of a text. */
const PROPERTY_SEARCH_BYTES = 500;

/** Returns the XML as MediaWiki would write it: without comments, and with CDATA as escaped text. */
export const stripXmlComments = (xml: string): string =>
  xml.replace(COMMENTS, (_, data = '') => data.replaceAll('&', '&amp;').replaceAll('<', '&lt;'));

export function unescapeXml(xml: string): string {
  const text = xml.includes('<') ? stripXmlComments(xml) : xml;
  return text.includes('&') ? decodeXML(text) : text;
}

export function decodeWikitext(xml: Buffer, start: number, end: number): string {
  const text = unescapeXml(xml.toString('utf8', start, end));
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

/** Decodes only as much as is requested. The first prefix ends after the bold title, which follows any infobox. */
export function createPrefixReader(xml: Buffer, [start, end]: Range): PrefixReader {
  const text = xml.subarray(start, end);
  return (minLength) => {
    const newline = text.indexOf(10, minLength || Math.max(text.indexOf(BOLD), 0));
    const length = newline < 0 ? text.length : newline + 1;
    const decoded = decodeWikitext(text, 0, length);
    const isComplete = length === text.length;
    // A newline inside an XML comment ends no line.
    return { text: isComplete ? decoded : decoded.slice(0, decoded.lastIndexOf('\n') + 1), isComplete, length };
  };
}

/** `text` is null if the dump lacks it. */
export function readProperties(xml: Buffer, text: Range | null): PageProperties {
  const [start, end] = text ?? [0, 0];
  if (end - start <= 2 * PROPERTY_SEARCH_BYTES) return readWikitextProperties(decodeWikitext(xml, start, end));
  const head = readWikitextProperties(decodeWikitext(xml, start, start + PROPERTY_SEARCH_BYTES));
  const tail = readWikitextProperties(decodeWikitext(xml, end - PROPERTY_SEARCH_BYTES, end));
  return {
    ...head,
    description: head.description ?? tail.description,
    disambiguation: head.disambiguation ?? tail.disambiguation,
  };
}
