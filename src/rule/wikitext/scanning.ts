/** Searches that run on every page, and so avoid the cost of building a match. */

/** Returns the end offset of the next match of a sticky or global pattern, or -1. */
export function findMatchEnd(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/** Returns the offset of the last `<` at which a sticky pattern matches, or -1. */
export function findLastTag(text: string, pattern: RegExp): number {
  let last = -1;
  for (let offset = text.indexOf('<'); offset >= 0; offset = text.indexOf('<', offset + 1)) {
    if (findMatchEnd(pattern, text, offset) >= 0) last = offset;
  }
  return last;
}

/** Returns the length of the run of equal characters that begins at `start`. */
export function getRunLength(text: string, start: number): number {
  let end = start + 1;
  while (end < text.length && text.charCodeAt(end) === text.charCodeAt(start)) end++;
  return end - start;
}
