import type { Site } from '../../titles/titles.js';
import { type EndFinder, UNCLOSED } from './ends.js';
import { findLastTag } from './scanning.js';
import { readTemplate } from './templates.js';

/** A template on its own line, and then a line that is not part of a table. */
const CLOSING_TEMPLATE = /^\{\{[^{}\n]*\}\}[ \t]*(?=\n+[^\s|!{])/gm;
const HTML_TABLE = /<\/?(?:table|tr|td|th|caption|blockquote)\b/gi;
const HTML_TABLE_HERE = new RegExp(HTML_TABLE, 'iy');
/** Footnotes may contain unclosed tags, and an unexpanded call renders its pipes, which then split the cell. */
const MAY_BREAK_CELL = /^<references|\{\{subst:/i;
/** Placeholders for templates in a table's outline. */
const [BOX, OTHER] = ['{{box}}', '{{other}}'];
const ONLY_TEMPLATES = /^(?:\{\{(?:box|other)\}\}\s*)+$/;

/** Returns the end of the table at `start`, and whether all of its text certainly renders inside it. */
export function measureTable(text: string, start: number, ends: EndFinder, site: Site): { end: number; sure: boolean } {
  const end = ends.findTableEnd(start);
  if (end !== UNCLOSED) return { end, sure: staysInCells(getOutline(text, start, end, ends, site)) };
  CLOSING_TEMPLATE.lastIndex = start;
  return { end: CLOSING_TEMPLATE.test(text) ? CLOSING_TEMPLATE.lastIndex : text.length, sure: false };
}

/** Whether the HTML tables in a box's arguments are balanced, so that they do not close the box's own table. */
export function closesItsTables(wikitext: string): boolean {
  if (findLastTag(wikitext, HTML_TABLE_HERE) < 0) return true;
  let depth = 0;
  for (const tag of wikitext.match(HTML_TABLE) ?? []) {
    if (/table/i.test(tag)) depth += tag[1] === '/' ? -1 : 1;
    if (depth < 0 || (depth === 0 && /<\/t[dhr]/i.test(tag))) return false;
  }
  return depth === 0;
}

/** Returns the table's text, with placeholders for its templates and extension tags. */
function getOutline(text: string, start: number, end: number, ends: EndFinder, site: Site): string {
  let [output, copiedTo] = ['', start];
  for (const { index } of text.slice(start, end).matchAll(/\{\{+|</g)) {
    const offset = start + index;
    const after = offset < copiedTo ? offset : ends.skipMarkup(offset);
    if (after <= offset + 1) continue;
    output += text.slice(copiedTo, offset);
    output += getPlaceholder(text.slice(offset, after), site);
    copiedTo = after;
  }
  return output + text.slice(copiedTo, end);
}

function getPlaceholder(markup: string, site: Site): string {
  if (MAY_BREAK_CELL.test(markup)) return '<table>';
  if (markup[0] === '<') return '<>';
  if (!closesItsTables(markup)) return '<table>';
  return readTemplate(markup, site)?.behaviour === 'box' ? BOX : OTHER;
}

/** A browser moves text outside the cells out of the table, and a template may end a cell or the whole table. */
function staysInCells(table: string): boolean {
  if (table.search(HTML_TABLE) >= 0) return false;
  let inCell = false;
  // A box outside the cells is some of the table's rows, or else a table of its own, which ends this one.
  let mayHaveEnded = false;
  for (const line of table.split('\n').slice(1)) {
    const text = line.trim();
    const onlyTemplates = ONLY_TEMPLATES.test(text);
    if (mayHaveEnded && !onlyTemplates && text.includes('[[')) return false;
    mayHaveEnded ||= onlyTemplates && !inCell;
    if (/^[|!]/.test(text)) inCell = !text.startsWith('|-');
    else if (!inCell && (onlyTemplates ? text.includes(OTHER) : text !== '')) return false;
    else if (onlyTemplates || /^:*\s*\{\|/.test(text)) inCell = false;
  }
  return true;
}
