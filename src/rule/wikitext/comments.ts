import { EndFinder, UNCLOSED } from './ends.js';
import { findLastTag, findMatchEnd } from './scanning.js';

const MAY_BE_REMOVED = /<(?:!--|\/?(?:no|only)?include)/iy;
/** Group 1 opens a comment, and group 2 text for other pages only. Group 3 is a tag whose content is kept. */
const MARKER = /(<!--)|(<includeonly[\s>])|(<\/?(?:no|only)include\s*\/?>)|<(?=[a-z])/gi;
const SPACES = /[ \t]*/y;

/**
 * Removes what MediaWiki removes before it reads a page: comments, and the tags that control transclusion.
 * If `text` is only a prefix, the result ends before a line whose markup may close after it.
 */
export function removeComments(text: string, isComplete: boolean): string {
  const lastOffset = findLastTag(text, MAY_BE_REMOVED);
  if (lastOffset < 0) return text;
  const ends = new EndFinder(text);
  let [output, copiedTo] = ['', 0];
  MARKER.lastIndex = 0;
  for (let match = MARKER.exec(text); match && match.index <= lastOffset; match = MARKER.exec(text)) {
    const { 1: comment, 2: includeOnly, 3: tag, index } = match;
    const [start, end] = comment
      ? findCommentRange(text, index)
      : [index, ends.findExtensionEnd(index) ?? MARKER.lastIndex];
    if (end === UNCLOSED && !isComplete) {
      const lines = output + text.slice(copiedTo, index);
      return lines.slice(0, lines.lastIndexOf('\n') + 1);
    }
    if (comment || includeOnly || tag) {
      output += text.slice(copiedTo, start);
      copiedTo = end === UNCLOSED ? text.length : end;
    }
    MARKER.lastIndex = Math.max(MARKER.lastIndex, copiedTo, end);
  }
  return output + text.slice(copiedTo);
}

/**
 * Returns the range that is removed with the comment at `offset`. A line of only comments is removed with its line
 * break, so it does not end a paragraph as an empty line does.
 */
function findCommentRange(text: string, offset: number): [number, number] {
  let lineStart = offset;
  while (text[lineStart - 1] === ' ' || text[lineStart - 1] === '\t') lineStart--;
  let after = offset;
  while (text[lineStart - 1] === '\n' && text.startsWith('<!--', after)) {
    const end = findCommentEnd(text, after);
    if (end === UNCLOSED) break;
    after = findMatchEnd(SPACES, text, end);
  }
  return text[after] === '\n' ? [lineStart, after + 1] : [offset, findCommentEnd(text, offset)];
}

function findCommentEnd(text: string, start: number): number {
  const closer = text.indexOf('-->', start + '<!--'.length);
  return closer < 0 ? UNCLOSED : closer + '-->'.length;
}
