import type { Site } from '../../titles/titles.js';
import { Cursor } from './cursor.js';
import { readBareUrl, readExternalLink, readLink, readPlainLink } from './link-tokens.js';
import { balanceQuotes, getOpenQuotes, parseQuotes, type Quotes } from './quotes.js';
import { getRunLength } from './scanning.js';
import { PLAIN_PROSE } from './skipping.js';
import { measureTable } from './tables.js';
import { readTag } from './tag-tokens.js';
import { readTemplateCall } from './template-tokens.js';
import { type Line, mayHideQuotes, type Token } from './tokens.js';

/** The first character of anything that is not plain text. */
const MARKER =
  /\n|<(?=[a-zA-Z/])|\{(?=\{)|\[(?=\[|\/\/|[a-zA-Z]{2,12}:)|\](?=\])|\}(?=\})|'(?=')|_(?=_)|-(?=\{(?!\{))|:(?=\/\/)/g;
const LINE_START = /[ \t]*(?::+[ \t]*)?\{\||[*#:;]+|=|-{4,}|[ \t]*\|[-}]+(?=[ \t]*\n)|[ |!]/y;
const EMPTY_LINE = /[ \t\r]*(?:\n|$)/y;
const SWITCH = /__\p{L}[\p{L}\p{M}\d_]{1,40}?__/uy;
/** Markup for Chinese and other languages with several scripts, if it contains nothing that affects the rule. */
const PLAIN_CONVERSION = /-\{[^[\]{}<'()（）&\n]*\}-/y;
/** A category or language link at the start of a line joins it to the previous line, and then their quotes pair up. */
const JOINED_QUOTES = /(?:\s{0,9}\[\[[^[\]:\n]{1,40}:[^[\]\n]*\]\]){1,9}[^\n]*''/y;
/** The maximum nesting of templates and links that is tokenized. */
const MAX_DEPTH = 6;

/** Splits wikitext without comments into lines of tokens. A box, table or footnote is one token, however long. */
export class Tokenizer extends Cursor {
  private quotes: Quotes[] = [];
  /** Where the last search for a plain rest of a line ended. */
  private plainProseEnd = 0;

  constructor(
    text: string,
    site: Site,
    self: string,
    private readonly depth = 0,
  ) {
    super(text, site, self);
  }

  /** Whether any markup was left open. If the text is only a prefix, that markup may close after it. */
  get hasUnclosed(): boolean {
    return this.ends.hasUnclosed;
  }

  readLine(): Line | undefined {
    if (this.offset >= this.text.length) return undefined;
    const start = this.match(LINE_START)?.[0] ?? '';
    const empty = this.findMatchEnd(EMPTY_LINE) >= 0;
    this.line = { start: start.endsWith('{|') ? '{|' : start, empty, tokens: [], rest: undefined };
    this.inTerm = start.endsWith(';');
    if (this.line.start === '{|') this.readTable();
    else this.offset += start.length;
    this.contentOffset = this.offset;
    this.readToEndOfLine();
    return this.line;
  }

  private readToEndOfLine(): void {
    this.quotes = [];
    while (this.readStep());
    if (this.quotes.length === 0) return;
    if (!balanceQuotes(this.quotes, this.line.tokens.some(mayHideQuotes)) || this.findMatchEnd(JOINED_QUOTES) >= 0)
      this.markAmbiguous('markup');
  }

  tokenizeFragment(wikitext: string): Token[] {
    if (this.depth >= MAX_DEPTH) return [{ type: 'ambiguity', scope: 'markup' }];
    const inner = this.createInner(wikitext.replaceAll('\n', ' '));
    inner.readToEndOfLine();
    if (wikitext.includes('\n')) inner.markAmbiguous('markup');
    return inner.line.tokens;
  }

  /** Returns a tokenizer for a fragment from the middle of a line. */
  private createInner(wikitext: string): Tokenizer {
    const inner = new Tokenizer(wikitext, this.site, this.self, this.depth + 1);
    inner.contentOffset = -1;
    return inner;
  }

  /** Yields the tokens of plain prose in groups that end with a link, since no later token can change their meaning. */
  private *readLinkByLink(): Generator<Token[], undefined> {
    const { line } = this;
    while (this.readStep()) if (line.tokens.at(-1)?.type === 'link') yield line.tokens.splice(0);
    yield line.tokens;
  }

  /** Reads through the next marker. Returns false at the end of the line. */
  private readStep(): boolean {
    const markerEnd = this.findMatchEnd(MARKER);
    const end = markerEnd < 0 ? this.text.length : markerEnd - 1;
    if (end > this.offset) this.readPlainText(end);
    if (markerEnd < 0) return false;
    const marker = this.text[end];
    if (marker === '\n') this.offset++;
    else this.readMarkup(marker, getRunLength(this.text, end));
    return marker !== '\n';
  }

  /** Reads the markup that starts with a run of `length` characters `marker`. */
  private readMarkup(marker: string, length: number): void {
    if (marker === '[' && length === 2) this.readAnyLink();
    else if (marker === '{' && length === 2) readTemplateCall(this);
    else if (marker === "'") this.readQuoteRun(length);
    else if (marker === '<') readTag(this);
    else if (marker === ':') readBareUrl(this);
    else if (marker === '_') this.readBehaviourSwitch(length);
    else if (marker === '-' && this.match(PLAIN_CONVERSION)) this.readLiteral(2);
    else if (!readExternalLink(this)) this.readMalformed(length);
  }

  private readPlainText(end: number): void {
    const colon = this.inTerm ? this.text.slice(this.offset, end).indexOf(':') : -1;
    if (colon >= 0) {
      this.readLiteral(colon);
      this.push({ type: 'definition' });
      this.inTerm = false;
      this.offset++;
    }
    this.readLiteral(end - this.offset);
  }

  private readQuoteRun(length: number): void {
    const quotes = parseQuotes(this.text, this.offset, length);
    this.push(quotes);
    this.quotes.push(quotes);
    this.offset += length;
  }

  private readTable(): void {
    const { end, sure } = measureTable(this.text, this.offset, this.ends, this.site);
    if (!sure) this.markAmbiguous('markup');
    this.skipNonProse('table', end);
  }

  private readAnyLink(): void {
    if (!readPlainLink(this)) readLink(this);
    else if (this.offset > this.plainProseEnd && this.depth === 0 && this.line.start === '') this.deferRest();
  }

  /** Most callers stop at one of a paragraph's first links, so a plain rest of the line is read only on demand. */
  private deferRest(): void {
    const [start, end] = [this.offset, this.findMatchEnd(PLAIN_PROSE)];
    this.plainProseEnd = end;
    if (end < this.text.length && this.text[end] !== '\n') return;
    const { italic, bold } = getOpenQuotes(this.quotes);
    if (italic || bold || this.line.tokens.some(({ type }) => type === 'tag')) return;
    this.line.rest = this.createInner(this.text.slice(start, end)).readLinkByLink();
    this.offset = end;
  }

  /** Each language has its own names for `__NOTOC__` and the like. */
  private readBehaviourSwitch(underscoreCount: number): void {
    const [start, match] = [this.offset, this.match(SWITCH)];
    if (!match) this.readLiteral(Math.max(underscoreCount - 2, 1));
    else {
      this.offset += match[0].length;
      this.markMaybeInvisible(start);
    }
  }
}
