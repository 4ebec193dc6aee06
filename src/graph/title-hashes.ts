import { UNKNOWN } from './outcomes.js';

/**
 * The pages of two censuses are matched by 64-bit hashes of their titles, because reading millions of titles would take half a minute.
 * For two censuses of English Wikipedia, the probability of any false match is about 1 in 300,000.
 * Census files store these hashes, so they must never change.
 */

/** Writes a title's hash to the indexes `2 * page` and `2 * page + 1`. */
export function writeTitleHash(hashes: Int32Array, page: number, title: string): void {
  let [a, b] = [0x811c9dc5 | 0, title.length];
  for (let i = 0; i < title.length; i++) {
    const code = title.charCodeAt(i);
    a = Math.imul(a ^ code, 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul(b ^ code, 0x85ebca6b);
    b ^= b >>> 13;
  }
  hashes[2 * page] = a;
  hashes[2 * page + 1] = b;
}

/** For each page of `oldHashes`, the page of `newHashes` with the same title, or UNKNOWN. */
export function matchByHashes(oldHashes: Int32Array, newHashes: Int32Array): Int32Array {
  // Open addressing. A slot holds a page's id plus 1.
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(newHashes.length + 2)));
  const mask = slots.length - 1;
  for (let page = 0; page < newHashes.length / 2; page++) {
    let slot = newHashes[2 * page] & mask;
    while (slots[slot] !== 0) slot = (slot + 1) & mask;
    slots[slot] = page + 1;
  }
  const findPage = (a: number, b: number): number => {
    for (let slot = a & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const page = slots[slot] - 1;
      if (newHashes[2 * page] === a && newHashes[2 * page + 1] === b) return page;
    }
    return UNKNOWN;
  };
  const matches = new Int32Array(oldHashes.length / 2);
  for (let page = 0, expectedPage = 0; page < matches.length; page++) {
    const [a, b] = [oldHashes[2 * page], oldHashes[2 * page + 1]];
    // Two dumps have their pages in much the same order.
    matches[page] =
      newHashes[2 * expectedPage] === a && newHashes[2 * expectedPage + 1] === b ? expectedPage : findPage(a, b);
    if (matches[page] >= 0) expectedPage = matches[page] + 1;
  }
  return matches;
}
