import { PROSE_TAGS } from '../elements.js';
import type { Ambiguity, Link, PageEvent } from '../events.js';
import { ItalicsTracker } from './italics.js';
import { isSelfContained } from './skipping.js';
import { TemplateLog } from './template-log.js';
import { hasOnlyUnnamedArguments, mayBeBox, type Template } from './templates.js';
import { isVisibleText, type Line, type Token } from './tokens.js';

/** Turns lines into blocks, and classifies an unknown template by its position. */
export class Layout {
  private events: PageEvent[] = [];
  private italics = new ItalicsTracker();
  private readonly log = new TemplateLog();
  private isFirstLine = true;
  private inParagraph = false;
  /** Before the first visible text no parenthesis is open, so block boundaries do not matter. */
  private hasSeenText = false;
  /** Whether any line but a hand-written hatnote has had visible text. */
  private hasProseBegun = false;
  /** The last template of the previous line, if it is an assumed box. */
  private lastAssumedBox?: Template;
  /** Whether the previous line may contain a block, and so may not be part of a paragraph. */
  private afterBlock = false;
  /** MediaWiki pairs quotes and makes paragraphs line by line, so unmodelled markup makes its whole line ambiguous. */
  private isLineAmbiguous = false;

  readLineEvents(line: Line): PageEvent[] {
    // A template before an empty line may be a paragraph.
    if (line.empty && this.lastAssumedBox && hasOnlyUnnamedArguments(this.lastAssumedBox)) this.markAmbiguous('markup');
    this.lastAssumedBox = undefined;
    if (line.empty) this.inParagraph = this.afterBlock = false;
    else {
      const firstTextIndex = line.tokens.findIndex(isVisibleText);
      this.hasSeenText ||= firstTextIndex >= 0;
      this.beginLine(line, firstTextIndex >= 0);
      this.addTokens(line, firstTextIndex);
      this.endLine();
    }
    return this.takeEvents();
  }

  /** Returns the events of a part of a line's `rest`, which has only text, links, italics and footnotes. */
  readRestEvents(tokens: Token[]): PageEvent[] {
    for (const token of tokens) {
      if (token.type === 'link') this.addLink(token.link, true);
      else if (token.type !== 'template' && token.type !== 'definition') this.addToken(token);
    }
    return this.takeEvents();
  }

  private takeEvents(): PageEvent[] {
    const { events } = this;
    if (this.isLineAmbiguous) events.unshift({ type: 'ambiguity', scope: 'markup' });
    this.events = [];
    this.isLineAmbiguous = false;
    return events;
  }

  private beginLine(line: Line, hasText: boolean): void {
    const { start, tokens } = line;
    // A line with a block in it is neither preformatted, nor part of the paragraphs around it.
    const mayHoldBlock = tokens.some(mayBeBlock);
    const mayBePreformatted = start === ' ' && mayHoldBlock;
    const isParagraph = start === '' || mayBePreformatted || start === '|' || start === '!';
    if (mayBePreformatted || !isModelled(line) || (!this.isFirstLine && startsInvisibly(line)))
      this.markAmbiguous(hasText ? 'markup' : 'block');
    else if (isParagraph && (this.afterBlock || (this.inParagraph && mayHoldBlock))) this.markAmbiguous('block');
    if (!isParagraph || !this.inParagraph) this.events.push({ type: 'block', prose: isParagraph || isProse(line) });
    else if (this.hasSeenText) this.events.push({ type: 'text', text: '\n' });
    this.inParagraph = isParagraph;
    this.afterBlock = isParagraph ? mayHoldBlock : start === '{|' || start.startsWith('-');
  }

  private addTokens(line: Line, firstTextIndex: number): void {
    const { start, tokens } = line;
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index];
      if (index === firstTextIndex && !this.hasProseBegun) this.beginProse(line, firstTextIndex);
      if (token.type === 'template') {
        const precedesText = firstTextIndex < 0 || (index < firstTextIndex && token.source.includes('\n'));
        this.addTemplate(token, precedesText && start.trim() === '');
      } else if (token.type === 'definition') this.addDefinition(tokens.slice(0, index));
      else if (token.type === 'link') this.addLink(token.link, firstTextIndex >= 0);
      else this.addToken(token);
    }
  }

  private endLine(): void {
    if (this.italics.inTag) this.markAmbiguous('markup');
    // Quotes close with their line.
    if (this.italics.isItalic) this.events.push({ type: 'italics', on: false });
    this.italics = new ItalicsTracker();
    this.isFirstLine = false;
  }

  /** If the first prose has no bold title, an assumed box may have written the real first sentence. */
  private beginProse({ start, tokens }: Line, firstTextIndex: number): void {
    const hasTitle = tokens.some(isBold);
    const isHatnote = !hasTitle && /^:*$/.test(start) && tokens[firstTextIndex - 1]?.type === 'quotes';
    this.hasProseBegun = !isHatnote;
    if (!hasTitle && !isHatnote && this.log.hasAssumedBox) this.markAmbiguous('markup');
  }

  private addLink(link: Link, lineHasText: boolean): void {
    const sure = lineHasText && (this.hasProseBegun || !this.log.hasAssumedBox);
    this.events.push({ type: 'link', link, sure, before: this.log.getSnapshot() });
  }

  private addToken(token: Exclude<Token, { type: 'template' | 'definition' | 'link' }>): void {
    // MediaWiki may omit the paragraph around an inline tag that contains a block.
    if (token.type === 'ambiguity')
      this.markAmbiguous(token.scope === 'block' && this.italics.inTag ? 'markup' : token.scope);
    else if (token.type === 'quotes' || token.type === 'tag') {
      const wasItalic = this.italics.isItalic;
      this.italics.apply(token);
      if (!this.italics.isWellNested) this.markAmbiguous('markup');
      if (this.italics.isItalic !== wasItalic) this.events.push({ type: 'italics', on: !wasItalic });
    } else if (token.type === 'html block') {
      const { name, closing } = token;
      this.inParagraph = false;
      this.events.push({ type: 'block', prose: closing || PROSE_TAGS.has(name) || name === 'blockquote' });
    } else this.events.push(token);
  }

  private addDefinition(term: Token[]): void {
    // MediaWiki ignores a colon that is inside any element.
    if (!term.every(({ type }) => type === 'text' || type === 'link')) this.markAmbiguous('markup');
    this.events.push({ type: 'block', prose: true });
  }

  private addTemplate(template: Template, hasOwnLine: boolean): void {
    const { name, behaviour, source } = template;
    const isAssumedBox = behaviour === undefined && hasOwnLine && !this.hasProseBegun && mayBeBox(template);
    if (!this.log.add({ name, source, isAssumedBox })) this.markAmbiguous('markup');
    this.lastAssumedBox = isAssumedBox ? template : undefined;
    if (isAssumedBox) {
      this.markAmbiguous('block');
      // A short call may be a hatnote, which small wikis write as an indented line of italic prose.
      if (!source.includes('\n')) this.markAmbiguous('italic link');
    } else if (behaviour === undefined || behaviour === 'links') {
      const mayBreakLine = hasOwnLine || source.includes('\n') || /box/i.test(name);
      this.markAmbiguous(mayBreakLine || !isSelfContained(source) ? 'markup' : 'link');
      this.events.push({ type: 'text', text: '…' });
    } else if (behaviour === 'box' && !hasOwnLine && !isSelfContained(source)) this.markAmbiguous('markup');
  }

  private markAmbiguous(ambiguity: Ambiguity): void {
    if (ambiguity === 'markup') this.isLineAmbiguous = true;
    else if (ambiguity !== 'block' || this.hasSeenText) this.events.push({ type: 'ambiguity', scope: ambiguity });
  }
}

const isBold = (token: Token): boolean =>
  token.type === 'quotes' ? token.bold : token.type === 'tag' && /^(b|strong|dfn)$/.test(token.name);

const mayBeBlock = (token: Token): boolean =>
  token.type === 'template'
    ? typeof token.behaviour !== 'object' && token.behaviour !== 'note'
    : token.type === 'ambiguity' && token.scope !== 'link';

/** MediaWiki removes a category at the start of a line together with the line breaks before it. */
function startsInvisibly({ start, tokens }: Line): boolean {
  const first = tokens.find((token) => token.type === 'link' || isVisibleText(token));
  return start.trim() === '' && first?.type === 'link' && first.invisible;
}

function isHeading({ start, tokens }: Line): boolean {
  const last = tokens.at(-1);
  const end = last?.type === 'text' ? last.text.trimEnd() : '';
  return start === '=' && end.endsWith('=') && (tokens.length > 1 || end.length > 1);
}

/** For a line outside a paragraph. Headings, terms and preformatted text are not prose. */
const isProse = (line: Line): boolean => !/^( |;+)$/.test(line.start) && !isHeading(line);

/** A line that starts like a table's cell may be in a table that a template opened. */
function isModelled(line: Line): boolean {
  if (line.start === '=') return isHeading(line) && !line.tokens.some(mayBeBlock);
  return line.start === '' || !/^[ \t]*[|!]|.;|;./.test(line.start);
}
