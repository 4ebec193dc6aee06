import { findMatchEnd, getRunLength } from './scanning.js';

/** Tags whose content MediaWiki passes to an extension, and does not parse as the page's wikitext. */
const EXTENSION_TAGS =
  `ref references gallery nowiki pre math chem ce source syntaxhighlight timeline imagemap score graph
  mapframe maplink templatestyles templatedata includeonly hiero inputbox categorytree indicator`.split(/\s+/);
const EXTENSION_TAG = new RegExp(`<(${EXTENSION_TAGS.join('|')})(?:\\s[^<>]*)?/?>`, 'iy');
const CLOSING_TAGS = Object.fromEntries(EXTENSION_TAGS.map((name) => [name, new RegExp(`</${name}\\s*>`, 'gi')]));
/** The start of a template, a link, text in two scripts or an extension tag. Plain links and `<br>` change nothing. */
const OPENERS = String.raw`\{\{|\[\[(?![^[\]{}<\n]*\]\])|-\{(?!\{)|<[ac-zA-Z]`;
/**
 * What MediaWiki's preprocessor looks for inside each kind of markup, by the kind's first character: a template,
 * a link, text in two scripts, a heading. Every match is two characters long, so none has to be built.
 */
const MARKERS_INSIDE: Record<string, RegExp> = {
  '{': new RegExp(String.raw`\}\}|\n=(?==)|${OPENERS}`, 'g'),
  '[': new RegExp(String.raw`\]\]|\[\[|\n=(?==)|${OPENERS}`, 'g'),
  '-': new RegExp(String.raw`\}-|\n=(?==)|${OPENERS}`, 'g'),
  '\n': new RegExp(String.raw`\n[^]|${OPENERS}`, 'g'),
};

export const UNCLOSED = -1;

const patterns = new Map<string, RegExp>();

function compilePattern(source: string): RegExp {
  return patterns.getOrInsertComputed(source, () => new RegExp(source, 'gim'));
}

/** The end offsets found so far for one kind of markup, by start offset. */
interface PairCache {
  ends: Map<number, number>;
  scannedTo: number;
}

/**
 * Finds where nested markup ends, in wikitext without comments. Intermediate results are cached,
 * so the time is linear, however deep or unclosed the markup is.
 */
export class EndFinder {
  /** Whether anything was left open, which in a prefix may be due to the cut. */
  hasUnclosed = false;
  private bracketsScannedTo = 0;
  private bracketEnds?: Map<number, number>;
  private pairs?: Map<string, PairCache>;
  private unclosedTags?: Set<string>;

  constructor(private readonly text: string) {}

  /** Returns the end of the template or link at `start`. While one is open, the other's closing brackets are only text. */
  findBracketEnd(start: number): number {
    // Most text is scanned once, so nothing is cached until some is scanned again.
    if (start < this.bracketsScannedTo) this.bracketEnds ??= new Map();
    const end = this.bracketEnds?.get(start) ?? this.scanBrackets(start);
    this.bracketsScannedTo = Math.max(this.bracketsScannedTo, end === UNCLOSED ? this.text.length : end);
    this.hasUnclosed ||= end === UNCLOSED;
    return end;
  }

  /** `start` is the start of the line. */
  findTableEnd(start: number): number {
    return this.findPairEnd(start, '(^[ \\t]*(?::+[ \\t]*)?\\{\\|)|(^[ \\t]*\\|\\})');
  }

  findElementEnd(start: number, name: string): number {
    return this.findPairEnd(start, `(<${name}(?=[\\s>]))|(</${name}\\s*>)`);
  }

  /** Returns the end of the extension tag at `start`, with its content, or undefined if there is none. */
  findExtensionEnd(start: number): number | undefined {
    EXTENSION_TAG.lastIndex = start;
    const tag = EXTENSION_TAG.exec(this.text);
    if (!tag) return undefined;
    const contentStart = start + tag[0].length;
    if (this.text[contentStart - 2] === '/') return contentStart;
    const name = tag[1].toLowerCase();
    const end = this.unclosedTags?.has(name) ? UNCLOSED : findMatchEnd(CLOSING_TAGS[name], this.text, contentStart);
    if (end >= 0) return end;
    this.unclosedTags = (this.unclosedTags ?? new Set()).add(name);
    this.hasUnclosed = true;
    return UNCLOSED;
  }

  /** Returns the end of the template, link or extension tag at `start`, or else `start + 1`. */
  skipMarkup(start: number): number {
    const end = this.text[start] === '<' ? this.findExtensionEnd(start) : this.findBracketEnd(start);
    return end === undefined || end === UNCLOSED ? start + 1 : end;
  }

  private scanBrackets(start: number): number {
    const { text } = this;
    const openers: number[] = [];
    let offset = pushRun(openers, text, start);
    while (openers.length > 0) {
      const innermost = openers[openers.length - 1];
      offset = findMatchEnd(MARKERS_INSIDE[text[innermost]], text, offset) - 2;
      if (offset < 0) break;
      const marker = text[offset];
      if (marker === '<') offset = this.skipMarkup(offset);
      else if (marker === '}' || marker === ']' || (marker === '\n' && text[innermost] === marker)) {
        offset += getCloserLength(text, innermost, offset);
        this.bracketEnds?.set(innermost, offset);
        openers.pop();
      } else offset = pushRun(openers, text, offset);
    }
    for (const unclosed of openers) this.bracketEnds?.set(unclosed, UNCLOSED);
    return openers.length === 0 ? offset : UNCLOSED;
  }

  /** In `markers`, group 1 opens and group 2 closes. Neither counts inside a template or an extension tag. */
  private findPairEnd(start: number, markers: string): number {
    this.pairs ??= new Map();
    const cache = this.pairs.getOrInsertComputed(markers, () => ({ ends: new Map<number, number>(), scannedTo: 0 }));
    if (start >= cache.scannedTo)
      cache.scannedTo = this.scanPairs(start, compilePattern(`${markers}|<|\\{\\{+`), cache);
    this.hasUnclosed ||= !cache.ends.has(start);
    return cache.ends.get(start) ?? UNCLOSED;
  }

  private scanPairs(start: number, pattern: RegExp, { ends }: PairCache): number {
    const openers: number[] = [];
    pattern.lastIndex = start;
    for (let marker = pattern.exec(this.text); marker; marker = pattern.exec(this.text)) {
      if (marker[1]) openers.push(marker.index);
      else if (marker[2]) {
        ends.set(openers.pop() ?? UNCLOSED, pattern.lastIndex);
        if (openers.length === 0) return pattern.lastIndex;
      } else pattern.lastIndex = Math.max(pattern.lastIndex, this.skipMarkup(marker.index));
    }
    return this.text.length;
  }
}

/**
 * Pushes the offset of each opener in a run of opening brackets, and returns the run's end.
 * The innermost braces of a long run are grouped in threes.
 */
function pushRun(openers: number[], text: string, start: number): number {
  const end = start + getRunLength(text, start);
  if (text[start] === '[')
    for (let offset = start + ((end - start) % 2); offset < end; offset += 2) openers.push(offset);
  else if (text[start] !== '{') openers.push(start);
  else for (let offset = start; offset < end - 1; offset += (end - offset) % 3 === 0 ? 3 : 2) openers.push(offset);
  return end;
}

/** A heading ends before its line break, and a parameter takes three braces to close. */
function getCloserLength(text: string, opener: number, closer: number): number {
  if (text[opener] === '\n') return 0;
  return text[closer + 2] === '}' && text.startsWith('{{{', opener) && text[opener + 3] !== '{' ? 3 : 2;
}
