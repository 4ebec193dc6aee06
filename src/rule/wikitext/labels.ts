import { ItalicsTracker } from './italics.js';
import type { Token } from './tokens.js';

export interface Label {
  text: string;
  /** Whether all of the text is italic. */
  italic: boolean;
  /** The label's templates, and ambiguities, which belong to the line. */
  sideTokens: Token[];
}

const AMBIGUOUS_MARKUP: Token = { type: 'ambiguity', scope: 'markup' };

/** Reads the tokens after the pipe of a link. */
export function readLabel(tokens: Token[]): Label {
  const italics = new ItalicsTracker();
  const sideTokens: Token[] = [];
  let [text, hasUprightText, isModelled] = ['', false, true];
  for (const token of tokens) {
    if (token.type === 'text') {
      text += token.text;
      hasUprightText ||= !italics.isItalic && token.text.trim() !== '';
    } else if (token.type === 'quotes' || token.type === 'tag') italics.apply(token);
    else if (token.type === 'template') {
      sideTokens.push(token);
      // The template may italicize its text.
      if (!hasUprightText) sideTokens.push({ type: 'ambiguity', scope: 'link' });
    } else if (token.type === 'ambiguity' && token.scope === 'link') sideTokens.push(token);
    else isModelled &&= token.type === 'not-prose' && token.kind === 'template';
  }
  if (!isModelled || !italics.isWellNested || italics.inTag) sideTokens.push(AMBIGUOUS_MARKUP);
  return { text: text.trim(), italic: !hasUprightText && text.trim() !== '', sideTokens };
}
