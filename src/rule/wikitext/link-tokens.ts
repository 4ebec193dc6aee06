/** Tokens for links of all kinds: to pages, to files and to other sites. */

import { isInOtherNamespace, listSpellings, normalizeTitle } from '../../titles/titles.js';
import type { Link } from '../events.js';
import type { Cursor } from './cursor.js';
import { UNCLOSED } from './ends.js';
import { readLabel } from './labels.js';
import { createLink, decodeEntities, dependsOnSettings, isFile, mayBeInvisible } from './links.js';
import { canSkipCaption, canSkipInline } from './skipping.js';

const EXTERNAL = /\[((?:\/\/|[a-z]+:\/\/|mailto:|news:)[^\s[\]<>"]+)((?:[ <>"][^[\]\n]*)?)\]/iy;
const BARE_URL = /:\/\/[^\s[\]<>"{']*/y;
const TARGET = /[^[\]|\n]{0,400}/y;
const PLAIN_LINK = /\[\[([^[\]{}<>|\n:&_/%#]+)(?:\|([^[\]{<\n'&_]+))?\]\]/y;
const TRAIL = /\p{Ll}*/uy;
const LOWER_A = 'a'.charCodeAt(0);

/** The fast path, for a link without special characters. Returns false for any other link. */
export function readPlainLink(cursor: Cursor): boolean {
  const match = cursor.match(PLAIN_LINK);
  const normalized = match && normalizeTitle(match[1]);
  if (!match || !normalized) return false;
  const title = listSpellings(normalized, cursor.site)[0];
  const trail = readTrail(cursor, cursor.offset + match[0].length);
  const text = (match[2]?.trim() ?? match[1]) + trail;
  const miss = title === cursor.self ? 'same page' : undefined;
  cursor.push({ type: 'link', link: { title, text, italic: false, miss }, invisible: false });
  cursor.offset += match[0].length + trail.length;
  return true;
}

/** Returns the link trail at `end`: the letters that join a link, as in `[[village]]s`. */
function readTrail(cursor: Cursor, end: number): string {
  return cursor.text.charCodeAt(end) >= LOWER_A ? (cursor.match(TRAIL, end)?.[0] ?? '') : '';
}

/** Reads anything that starts with `[[`. */
export function readLink(cursor: Cursor): void {
  const end = cursor.ends.findBracketEnd(cursor.offset);
  const target = cursor.match(TARGET, cursor.offset + 2)?.[0] ?? '';
  const afterTarget = cursor.offset + 2 + target.length;
  const hasLabel = cursor.text[afterTarget] === '|';
  if (end === UNCLOSED || (!hasLabel && afterTarget !== end - 2)) cursor.readMalformed(2);
  else if (isFile(target)) readFigure(cursor, target, end);
  else if (!readPageLink(cursor, target, hasLabel ? cursor.text.slice(afterTarget + 1, end - 2) : undefined, end))
    cursor.readMalformed(2);
}

function readFigure(cursor: Cursor, target: string, end: number): void {
  const isFileName = normalizeTitle(target) !== null && !target.includes("''");
  const caption = cursor.text.slice(cursor.offset + 2 + target.length, end - 2);
  // If the prefix is not a namespace, the caption's links are prose.
  const mayBeProse = caption.includes('[[') && !isInOtherNamespace(target, cursor.site.namespaces);
  cursor.markAmbiguous(isFileName && !mayBeProse && canSkipCaption(caption) ? 'block' : 'markup');
  cursor.skipNonProse('figure', end);
}

function readPageLink(cursor: Cursor, target: string, label: string | undefined, end: number): boolean {
  // Of two links, one inside the other, only the inner one is a link.
  if (label === '' || label?.includes('[[') || /^ *([a-z]+:)?\/\//i.test(target)) return false;
  if (target.includes('__') || /__|'{6}/.test(label ?? '')) cursor.markAmbiguous('markup');
  const start = cursor.offset;
  const link = createLink(target, decodeEntities(label?.trim() ?? target.replace(/^:/, '')), cursor.site, cursor.self);
  if (!link) return false;
  if (dependsOnSettings(target, cursor.site)) cursor.markAmbiguous(target.includes('..') ? 'markup' : 'link');
  const invisible = mayBeInvisible(target, cursor.site);
  const trail = invisible ? '' : readTrail(cursor, end);
  if (label !== undefined && /''|[<[{\n]/.test(label)) applyLabel(cursor, link, label, end);
  link.text += trail;
  link.italic &&= trail === '';
  cursor.push({ type: 'link', link, invisible });
  cursor.offset = end + trail.length;
  if (invisible) cursor.markMaybeInvisible(start);
  return true;
}

function applyLabel(cursor: Cursor, link: Link, wikitext: string, end: number): void {
  const { text, italic, sideTokens } = readLabel(cursor.tokenizeFragment(wikitext));
  Object.assign(link, { text, italic });
  for (const token of sideTokens) cursor.push(token);
  // Each language has its own list of the letters that join a link, and those would not be italic.
  const mayHaveAffix =
    /\p{L}/u.test(cursor.text[cursor.offset - 1] ?? '') || /[^\s.,;:()<"']/.test(cursor.text[end] ?? '');
  if (italic && (mayHaveAffix || cursor.site.language === 'ca')) cursor.markAmbiguous('link');
}

/** Returns false if there is no link in single brackets at the cursor. */
export function readExternalLink(cursor: Cursor): boolean {
  const match = cursor.match(EXTERNAL);
  if (!match) return false;
  const [source, url, label] = match;
  if (url.includes("''") || !canSkipInline(source.slice(1))) cursor.markAmbiguous('markup');
  const link: Link = { title: url, text: label.trim(), italic: false, miss: 'external' };
  cursor.push({ type: 'link', link, invisible: false });
  cursor.offset += source.length;
  return true;
}

/** A bare URL is a link, so its parentheses do not count. A closing one at its end is not part of it. */
export function readBareUrl(cursor: Cursor): void {
  const [url] = cursor.match(BARE_URL) ?? [''];
  if (cursor.inTerm || /[(（）]|\)[^,;.:!?)]|&#/.test(url)) cursor.markAmbiguous('markup');
  cursor.readLiteral(url.length);
}
