/** Tokens for a template's call. The layout classifies an unknown template later. */
import type { Cursor } from './cursor.js';
import { UNCLOSED } from './ends.js';
import { isSelfContained } from './skipping.js';
import { closesItsTables } from './tables.js';
import { expandTemplate, readTemplate, type Template } from './templates.js';

export function readTemplateCall(cursor: Cursor): void {
  const [start, end] = [cursor.offset, cursor.ends.findBracketEnd(cursor.offset)];
  const template = end === UNCLOSED ? null : readTemplate(cursor.text.slice(start, end), cursor.site);
  if (template) cursor.push(template);
  if (end === UNCLOSED) cursor.readMalformed(2);
  else if (typeof template?.behaviour === 'object') readTemplateText(cursor, template, template.behaviour.shows);
  else {
    if (!template || !closesItsTables(template.source)) cursor.markAmbiguous('markup');
    cursor.skipNonProse('template', end);
    const behaviour = template?.behaviour;
    if (behaviour === 'box' || (behaviour === undefined && start === cursor.contentOffset))
      cursor.markMaybeInvisible(start);
  }
}

/** A template may wrap its text in italics, among other things, so a link in that text is never sure. */
function readTemplateText(cursor: Cursor, template: Template, pattern: string): void {
  if (template.source.includes('\n') || !isSelfContained(template.source)) cursor.markAmbiguous('markup');
  expandTemplate(template, pattern).forEach((part, index) => {
    if (index > 0) cursor.markAmbiguous('link');
    if (/^[*#:;]/.test(part)) cursor.markAmbiguous('markup');
    for (const token of cursor.tokenizeFragment(part)) {
      if (token.type === 'link' && token.link.miss !== 'external') cursor.markAmbiguous('link');
      cursor.push(token);
    }
  });
  cursor.offset += template.source.length;
}
