import type { Link, PageEvent } from '../events.js';
import type { Tag } from './italics.js';
import type { Quotes } from './quotes.js';
import type { Template } from './templates.js';

export type Token =
  | Extract<PageEvent, { type: 'text' | 'not-prose' | 'ambiguity' }>
  /** `invisible` if it may be a category or a language link. */
  | { type: 'link'; link: Link; invisible: boolean }
  | Quotes
  | Tag
  | Template
  | { type: 'html block'; name: string; closing: boolean }
  /** The colon in `; term : definition`. */
  | { type: 'definition' };

export interface Line {
  /** The markup that starts the line, such as `*`, `=` or a space. */
  start: string;
  /** Whether it contains only spaces. */
  empty: boolean;
  tokens: Token[];
  /** Reads the end of the line in parts, if that was deferred. It cannot change the meaning of `tokens`. */
  rest: Iterable<Token[]> | undefined;
}

/** Whether a token certainly renders as text. */
export const isVisibleText = (token: Token): boolean =>
  token.type === 'text' ? token.text.trim() !== '' : token.type === 'link' && !token.invisible;

/** Whether a token's source, which the reader skips, may have quotes that MediaWiki pairs with the rest of the line. */
export function mayHideQuotes(token: Token): boolean {
  if (token.type === 'link') return token.link.miss === 'external';
  return token.type === 'template' || (token.type === 'not-prose' && token.kind !== 'footnote');
}
