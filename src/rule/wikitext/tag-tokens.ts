/** Tokens for markup in angle brackets: hand-written HTML, and the tags of extensions, such as `<ref>`. */
import { BLOCK_TAGS, classifyElement, isItalic, toWordSet } from '../elements.js';
import type { NonProseKind } from '../events.js';
import type { Cursor } from './cursor.js';
import { UNCLOSED } from './ends.js';
import { decodeEntities } from './links.js';
import { canSkipExtension, canSkipInline } from './skipping.js';

const TAG = /<(\/?)([a-z][a-z\d]*)(\s[^<>]*)?\/?>/iy;
const FOOTNOTE = /<ref\b/iy;
const INLINE_TAGS = toWordSet(`abbr b bdi bdo big cite code data del dfn em font i ins kbd mark
  q rb rp rt rtc ruby s samp small span strike strong sub sup time tt u var`);

export function readTag(cursor: Cursor): void {
  const end = cursor.ends.findExtensionEnd(cursor.offset);
  if (end === UNCLOSED) cursor.readMalformed(1);
  else if (end !== undefined && cursor.findMatchEnd(FOOTNOTE) >= 0) cursor.skipNonProse('footnote', end);
  else {
    const tag = cursor.match(TAG);
    if (!tag) cursor.readMalformed(1);
    else if (end === undefined) readElement(cursor, tag);
    else readExtension(cursor, tag, end);
  }
}

function readExtension(cursor: Cursor, tag: RegExpExecArray, end: number): void {
  const [start, name, content] = [cursor.offset, tag[2].toLowerCase(), getContent(cursor, tag, end)];
  if (name === 'nowiki') {
    cursor.push({ type: 'text', text: decodeEntities(content) });
    cursor.offset = end;
    return;
  }
  if (!canSkipExtension(name, content)) cursor.markAmbiguous('markup');
  cursor.skipNonProse(name === 'references' ? 'footnote' : 'figure', end);
  if (!/^(math|chem|ce)$/.test(name)) cursor.markMaybeInvisible(start);
}

/** Of hand-written HTML, only line breaks and plain inline tags are modelled. Other elements are ambiguous. */
function readElement(cursor: Cursor, tag: RegExpExecArray): void {
  const [markup, slash, rawName, attributeText = ''] = tag;
  const [name, closing, empty] = [rawName.toLowerCase(), slash !== '', markup.endsWith('/>')];
  const [inline, block] = [INLINE_TAGS.has(name), BLOCK_TAGS.has(name)];
  const isBreak = /^w?br$/.test(name) && !cursor.inTerm;
  if (!isBreak && (!inline || empty || /[{[\n&]|''/.test(attributeText))) cursor.markAmbiguous('markup');
  const attributes = readAttributes(attributeText);
  const kind = (inline || block) && !closing && !empty ? classifyElement(name, attributes) : undefined;
  if (kind && skipElement(cursor, tag, name, kind)) return;
  if (inline) cursor.push({ type: 'tag', name, closing, italic: isItalic(name, attributes) });
  else if (block) cursor.push({ type: 'html block', name, closing });
  else if (name === 'br') cursor.push({ type: 'text', text: ' ' });
  cursor.offset += markup.length;
}

/** An unclosed block runs to the end of the page. Returns false for an unclosed inline element. */
function skipElement(cursor: Cursor, tag: RegExpExecArray, name: string, kind: NonProseKind): boolean {
  const end = cursor.ends.findElementEnd(cursor.offset, name);
  if (end === UNCLOSED || !canSkipInline(getContent(cursor, tag, end))) cursor.markAmbiguous('markup');
  if (end === UNCLOSED && INLINE_TAGS.has(name)) return false;
  cursor.skipNonProse(kind, end === UNCLOSED ? cursor.text.length : end);
  if (BLOCK_TAGS.has(name)) cursor.push({ type: 'html block', name, closing: true });
  return true;
}

/** Returns the text between an opening tag and the closing tag that ends at `end`. */
function getContent(cursor: Cursor, [markup]: RegExpExecArray, end: number): string {
  return cursor.text.slice(cursor.offset + markup.length, cursor.text.lastIndexOf('<', end - 1));
}

function readAttributes(text: string): Record<string, string> {
  const matches = text.matchAll(/(?<![\w-])(class|id|role|style)\s*=\s*(?:"([^"]*)"?|'([^']*)'?|(\S+))/gi);
  return Object.fromEntries([...matches].map(([, name, ...values]) => [name.toLowerCase(), values.join('')]));
}
