/** A dump has fewer titles than one for each kilobyte, even compressed. */
const DUMP_BYTES_PER_WORD = 1000;
/** With English Wikipedia's 18 million titles, about 1% of lookups are then false positives. */
const MAX_WORD_COUNT = 2 ** 23;

/**
 * A Bloom filter, shared by all threads, of the titles that are known to lead to an article. It tells a worker when it
 * can stop reading a page. The main thread checks that against its exact table, and rereads the page if it was wrong.
 * A title's three bits are in one word, so that a lookup costs one cache miss.
 */
export class TitleFilter {
  private readonly words: Int32Array;

  constructor(memory: SharedArrayBuffer) {
    this.words = new Int32Array(memory);
  }

  /** `dumpSize` is in bytes, or null if unknown. */
  static allocate(dumpSize: number | null): SharedArrayBuffer {
    const wordCount = Math.min(Math.ceil((dumpSize ?? Infinity) / DUMP_BYTES_PER_WORD) + 2 ** 16, MAX_WORD_COUNT);
    // Writing at once avoids two page faults for each page: one for the first read, and one for the first write.
    return new Int32Array(new SharedArrayBuffer(wordCount * 4)).fill(0).buffer;
  }

  add(title: string): void {
    const hash = hashTitle(title);
    this.words[hash % this.words.length] |= getMask(hash);
  }

  mayContain(title: string): boolean {
    const hash = hashTitle(title);
    return (~this.words[hash % this.words.length] & getMask(hash)) === 0;
  }
}

/** FNV-1a. */
function hashTitle(title: string): number {
  let hash = 0;
  for (let i = 0; i < title.length; i++) hash = Math.imul(hash ^ title.charCodeAt(i), 0x01000193);
  return (hash ^ (hash >>> 15)) >>> 0;
}

function getMask(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17));
}
