import type { Site } from '../../titles/titles.js';
import type { Ambiguity, Link, NonProseKind } from '../events.js';
import { EndFinder } from './ends.js';
import { decodeEntities, findPlainLinks } from './links.js';
import { findMatchEnd } from './scanning.js';
import type { Line, Token } from './tokens.js';

/** An offset in wikitext, and the tokens of the current line up to it. */
export abstract class Cursor {
  offset = 0;
  line: Line = { start: '', empty: false, tokens: [], rest: undefined };
  /** The offset up to which the line may render as nothing. */
  contentOffset = 0;
  /** Whether this is the term of `; term : definition`. */
  inTerm = false;
  readonly ends: EndFinder;

  /** `self` is the page's own title. */
  constructor(
    readonly text: string,
    readonly site: Site,
    readonly self: string,
  ) {
    this.ends = new EndFinder(text);
  }

  /** Tokenizes a link's label or a template's text. */
  abstract tokenizeFragment(wikitext: string): Token[];

  /**
   * The markup from `start` to `offset` may render as a block or as nothing. In the second case the text on both sides
   * is joined: quotes may form a longer run, and the next markup may become the start of the line.
   */
  markMaybeInvisible(start: number): void {
    this.markAmbiguous('block');
    const next = this.text.slice(this.offset, this.offset + 4);
    let before = start - 1;
    while (this.text[before] === ' ') before--;
    if (/['[]/.test(this.text[before] ?? '') && /^['[{_<]/.test(next)) this.markAmbiguous('markup');
    if (before >= this.contentOffset) return;
    this.contentOffset = this.offset;
    if (/^([*#:;=]| ?\{\||----)/.test(next)) this.markAmbiguous('markup');
    else if (next[0] === ' ' && this.line.start === '') this.line.start = ' ';
  }

  skipNonProse(kind: NonProseKind, end: number): void {
    const start = this.offset;
    const links = (): Link[] => findPlainLinks(this.text.slice(start + 2, end), this.site, this.self);
    this.push({ type: 'not-prose', kind, links });
    this.offset = end;
  }

  readLiteral(length: number): void {
    this.push({ type: 'text', text: decodeEntities(this.text.slice(this.offset, this.offset + length)) });
    this.offset += length;
  }

  /** MediaWiki renders such markup as text, or repairs it. */
  readMalformed(length: number): void {
    this.markAmbiguous('markup');
    this.readLiteral(length);
  }

  markAmbiguous(ambiguity: Ambiguity): void {
    this.push({ type: 'ambiguity', scope: ambiguity });
  }

  push(token: Token): void {
    this.line.tokens.push(token);
  }

  findMatchEnd(pattern: RegExp): number {
    return findMatchEnd(pattern, this.text, this.offset);
  }

  match(pattern: RegExp, offset = this.offset): RegExpExecArray | null {
    pattern.lastIndex = offset;
    return pattern.exec(this.text);
  }
}
