import { decodeEntities } from './links.js';

/** Whether the reader can skip a fragment of wikitext, and still know the state of the text after it. */

const MARKERS = /[()（）]|''+|<\/?[a-z][^<>]*>/gi;
const EMPTY_TAG = /^<\/?(w?br|hr)\b|^<(ref|nowiki)\b.*\/>$/is;

const WORDS = String.raw`[^\n<{}[\]'_:]+|'(?!')|:(?!//)`;
const LINK = String.raw`\[\[[^\s.#:<>{}[\]|'_&/%][^\n<>{}[\]|'_:&/%]{0,200}(?:\|[^\n<{[\]'_]+)?\]\]`;
const ITALICS = String.raw`''(?:[^\n<{}[\]'_:]+|${LINK})''(?!')`;
const FOOTNOTE = '<ref(?: [^<>]*)?(?:/>|(?<!/)>[^<]*</ref>)';
/** Matches as far as the text has only words, plain links, paired italics and footnotes. */
export const PLAIN_PROSE = new RegExp(`(?:${WORDS}|${LINK}|${ITALICS}|${FOOTNOTE}){0,200}`, 'y');

/** Whether wikitext closes every parenthesis, quote and tag that it opens, and no other. */
export function isSelfContained(wikitext: string): boolean {
  const stack: string[] = [];
  for (const marker of decodeEntities(wikitext).match(MARKERS) ?? []) {
    if (marker[0] === "'") {
      for (const quote of splitQuotes(marker, stack.at(-1))) {
        if (stack.at(-1) === quote) stack.pop();
        else stack.push(quote);
      }
    } else if (marker === '(' || marker === '（') stack.push('(');
    else if (marker[0] !== '<') {
      if (stack.pop() !== '(') return false;
    } else if (!applyTag(marker, stack)) return false;
  }
  return stack.length === 0;
}

/** Opens or closes the tag's element. Returns false if it closes one that is not the innermost. */
function applyTag(tag: string, stack: string[]): boolean {
  if (EMPTY_TAG.test(tag)) return true;
  const name = /\w+/.exec(tag)?.[0].toLowerCase() ?? '';
  if (tag[1] === '/') return stack.pop() === name;
  stack.push(name);
  return true;
}

function splitQuotes({ length }: string, innermost?: string): string[] {
  if (length < 5) return [length === 2 ? "''" : "'''"];
  return innermost === "''" ? ["''", "'''"] : ["'''", "''"];
}

/** For the inside of an external link or a hidden span, where parentheses don't count. */
export const canSkipInline = (content: string): boolean =>
  !/[\n{<]|\[\[|__/.test(content) && isSelfContained(content.replace(/[()（）]/g, ''));

/** A file's caption may contain links, but no nested link, and no block that could stay open after it. */
export function canSkipCaption(caption: string): boolean {
  if (/\[\[\[|<poem|'{6}|'__|\n[ \t]*(=|\{\||\|\}|----)/i.test(caption)) return false;
  const hasNestedLinks = caption.split(']]').some((part) => part.indexOf('[[') !== part.lastIndexOf('[['));
  return !hasNestedLinks && (!caption.includes('<') || isSelfContained(caption.replace(/[()（）]|''+/g, '')));
}

/** Where an extension is not installed, its content is parsed as wikitext. A list of references may be prose. */
export function canSkipExtension(name: string, content: string): boolean {
  if (name === 'gallery' || name === 'references') return name === 'gallery';
  return !/\[\[|\n/.test(content) && isSelfContained(content);
}
