import { createCorruptError } from '../dump-error.js';

/**
 * Decodes one block of bzip2. libbz2 spends most of its time waiting for memory, as it follows one chain of pointers
 * through 3.6 MB. This follows several segments of the chain at once, and so takes about half as long.
 */

const MAX_BLOCK_BYTES = 900_000;
const MAX_CODE_BITS = 20;
const TABLE_BITS = 10;
const SYMBOLS_PER_GROUP = 50;
const CURSOR_COUNT = 4;
/** A segment of the chain starts at each multiple of 2 to the power of this. */
const SEGMENT_BITS = 12;
const SEGMENT_MASK = 2 ** SEGMENT_BITS - 1;
/** A loop copies fewer bytes than this faster than `set` does. */
const MIN_BULK_COPY_BYTES = 64;

const createBlockError = (): Error => createCorruptError('a bzip2 block is damaged');

/** Each thread reuses these for every block. */
const [lastColumn, sorted, chain] = [
  new Uint8Array(MAX_BLOCK_BYTES),
  new Uint8Array(MAX_BLOCK_BYTES),
  new Int32Array(MAX_BLOCK_BYTES),
];
const cursorBytes = new Uint8Array(CURSOR_COUNT * MAX_BLOCK_BYTES);

class BitReader {
  readonly view: DataView;

  constructor(
    bytes: Uint8Array,
    public offset: number,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Up to 24 bits. Throws a RangeError at the end. */
  read(count: number): number {
    const value = (this.view.getInt32(this.offset >> 3) << (this.offset & 7)) >>> (32 - count);
    this.offset += count;
    return value;
  }
}

export interface Block {
  /** The block, followed by at least four spare bytes. */
  bytes: Uint8Array;
  /** The position of its checksum, which follows its magic number. */
  bitOffset: number;
}

/** Throws an InvalidDumpError if the block is damaged or incomplete. */
export function decodeBlock({ bytes, bitOffset }: Block): Uint8Array {
  const bits = new BitReader(bytes, bitOffset);
  try {
    const checksum = (bits.read(16) << 16) | bits.read(16);
    if (bits.read(1)) throw createCorruptError('a bzip2 block is randomised, which no program has written since 1999');
    const origin = bits.read(24);
    const counts = new Int32Array(256);
    const length = readLastColumn(bits, counts);
    if (origin >= length || length > MAX_BLOCK_BYTES) throw createBlockError();
    const text = expandRuns(invertTransform(length, origin, counts));
    if (computeCrc(text) !== checksum) throw createBlockError();
    return text;
  } catch (error) {
    throw error instanceof RangeError ? createBlockError() : error;
  }
}

/** A Huffman code. An entry of `table` is a symbol times 32 plus its length, or 0 for a code of over TABLE_BITS. */
interface HuffmanCode {
  table: Int32Array;
  /** For each length: the first 20-bit value after its codes, and what to add to a code to get its index in `symbols`. */
  limits: Int32Array;
  shifts: Int32Array;
  symbols: Int32Array;
}

function readCode(bits: BitReader, symbolCount: number): HuffmanCode {
  const lengths = new Uint8Array(symbolCount);
  for (let symbol = 0, length = bits.read(5); symbol < symbolCount; symbol++) {
    while (bits.read(1)) length += bits.read(1) ? -1 : 1;
    if (length < 1 || length > MAX_CODE_BITS) throw createBlockError();
    lengths[symbol] = length;
  }
  const [table, limits, shifts, symbols] = [2 ** TABLE_BITS, 21, 21, symbolCount].map((size) => new Int32Array(size));
  for (let length = 1, code = 0, count = 0; length <= MAX_CODE_BITS; length++, code *= 2) {
    shifts[length] = count - code;
    for (let symbol = lengths.indexOf(length); symbol >= 0; symbol = lengths.indexOf(length, symbol + 1), code++) {
      symbols[count++] = symbol;
      const unusedBits = TABLE_BITS - length;
      if (unusedBits >= 0) table.fill(symbol * 32 + length, code << unusedBits, (code + 1) << unusedBits);
    }
    limits[length] = code << (MAX_CODE_BITS - length);
  }
  return { table, limits, shifts, symbols };
}

function decodeLongCode({ limits, shifts, symbols }: HuffmanCode, next: number): number {
  for (let length = TABLE_BITS + 1; length <= MAX_CODE_BITS; length++) {
    if (next < limits[length]) return symbols[(next >> (MAX_CODE_BITS - length)) + shifts[length]] * 32 + length;
  }
  throw createBlockError();
}

/** The bytes that occur, and the code for each group of 50 symbols. */
function readTables(bits: BitReader): { alphabet: number[]; groups: HuffmanCode[] } {
  const alphabet: number[] = [];
  for (let row = 0, rows = bits.read(16); row < 16; row++) {
    const present = rows & (0x8000 >> row) ? bits.read(16) : 0;
    for (let column = 0; column < 16; column++) if (present & (0x8000 >> column)) alphabet.push(row * 16 + column);
  }
  const moveToFrontList = Array.from({ length: bits.read(3) }, (_, number) => number);
  const selectors = new Uint8Array(bits.read(15));
  for (let group = 0; group < selectors.length; group++) {
    let selector = moveToFrontList[0];
    for (let index = 1; bits.read(1); index++) {
      if (index >= moveToFrontList.length) throw createBlockError();
      [selector, moveToFrontList[index]] = [moveToFrontList[index], selector];
    }
    moveToFrontList[0] = selectors[group] = selector;
  }
  if (alphabet.length === 0 || moveToFrontList[0] === undefined) throw createBlockError();
  const codes = moveToFrontList.map(() => readCode(bits, alphabet.length + 2));
  return { alphabet, groups: Array.from(selectors, (selector) => codes[selector]) };
}

/** Undoes the Huffman coding, the runs of zeros and the move-to-front step, into `lastColumn`. Returns its length, and counts its bytes. */
function readLastColumn(bits: BitReader, counts: Int32Array): number {
  const { alphabet, groups } = readTables(bits);
  const moveToFrontList = new Int32Array(64);
  for (const [index, byte] of alphabet.entries()) moveToFrontList[index >> 2] |= byte << ((index & 3) * 8);
  const { view } = bits;
  const column = lastColumn;
  const endSymbol = alphabet.length + 1;
  let { offset } = bits;
  let length = 0;
  let byte = alphabet[0];
  let run = 0;
  let digits = 0;
  for (const code of groups) {
    const { table } = code;
    for (let remaining = SYMBOLS_PER_GROUP; remaining > 0; remaining--) {
      const next = (view.getInt32(offset >> 3) << (offset & 7)) >>> (32 - MAX_CODE_BITS);
      const entry = table[next >> (MAX_CODE_BITS - TABLE_BITS)] || decodeLongCode(code, next);
      const symbol = entry >> 5;
      offset += entry & 31;
      if (symbol < 2) {
        // These two symbols are the digits of a run's length, lowest first.
        run += (symbol + 1) << digits++;
        if (length + run > MAX_BLOCK_BYTES) throw createBlockError();
        continue;
      }
      counts[byte] += run;
      for (; run > 0; run--) column[length++] = byte;
      digits = 0;
      if (symbol === endSymbol) return length;
      byte = moveToFront(moveToFrontList, symbol - 1);
      counts[byte]++;
      column[length++] = byte;
    }
  }
  throw createBlockError();
}

/** Moves a byte of a list to its front, and returns it. The list has four bytes in each number, lowest first. */
function moveToFront(list: Int32Array, index: number): number {
  const last = index >> 2;
  const shift = (index & 3) * 8;
  const word = list[last];
  const byte = (word >> shift) & 255;
  let carry = byte;
  for (let offset = 0; offset < last; offset++) {
    const earlier = list[offset];
    list[offset] = (earlier << 8) | carry;
    carry = earlier >>> 24;
  }
  const unchangedMask = -256 << shift;
  list[last] = (word & unchangedMask) | ((word << 8) & ~unchangedMask) | carry;
  return byte;
}

/** Undoes the Burrows-Wheeler transform. An entry of `chain` is the next row times 256, plus its output byte. */
function invertTransform(length: number, origin: number, counts: Int32Array): Uint8Array {
  const starts = new Int32Array(256);
  for (let byte = 1; byte < 256; byte++) starts[byte] = starts[byte - 1] + counts[byte - 1];
  linkRows(lastColumn, length, starts, chain);
  const segments = followSegments(length, origin & SEGMENT_MASK);
  for (let outputLength = 0, number = origin >> SEGMENT_BITS; outputLength < length; number = segments[number].next) {
    const { start, end } = segments[number];
    const segmentBytes = cursorBytes.subarray(start, Math.min(end, start + length - outputLength));
    sorted.set(segmentBytes, outputLength);
    outputLength += segmentBytes.length;
  }
  return sorted.subarray(0, length);
}

function linkRows(column: Uint8Array, length: number, starts: Int32Array, links: Int32Array): void {
  for (let row = 0; row < length; row++) {
    const byte = column[row];
    links[starts[byte]++] = (row << 8) | byte;
  }
}

interface Segment {
  /** Where its bytes are in `cursorBytes`. */
  start: number;
  end: number;
  /** The index of the segment that it leads into. */
  next: number;
}

/** Follows the chain from each row that ends in the bits `lowBits` to the next such row. Each cursor takes one segment after another. */
function followSegments(length: number, lowBits: number): Segment[] {
  const segments: Segment[] = [];
  const rows = new Int32Array(CURSOR_COUNT);
  const current: (Segment | undefined)[] = [];
  const hasUnvisited = (): boolean => ((segments.length << SEGMENT_BITS) | lowBits) < length;
  for (
    let step = 0;
    hasUnvisited() || current.some(Boolean);
    step = advanceCursors(chain, cursorBytes, rows, step, lowBits)
  ) {
    for (let cursor = 0; cursor < CURSOR_COUNT; cursor++) {
      const [segment, index] = [current[cursor], cursor * MAX_BLOCK_BYTES + step];
      if (segment && (rows[cursor] & SEGMENT_MASK) !== lowBits) continue;
      if (segment) [segment.end, segment.next] = [index, rows[cursor] >> SEGMENT_BITS];
      current[cursor] = undefined;
      // An idle cursor keeps advancing, and its output is ignored.
      if (!hasUnvisited()) continue;
      rows[cursor] = (segments.length << SEGMENT_BITS) | lowBits;
      current[cursor] = segments[segments.push({ start: index, end: index, next: 0 }) - 1];
    }
  }
  return segments;
}

/** Advances all cursors until one reaches a row that starts a segment. Returns the number of the next step. */
function advanceCursors(
  links: Int32Array,
  bytes: Uint8Array,
  rows: Int32Array,
  first: number,
  lowBits: number,
): number {
  let [a, b, c, d] = [rows[0], rows[1], rows[2], rows[3]];
  let step = first;
  do {
    a = links[a];
    b = links[b];
    c = links[c];
    d = links[d];
    bytes[step] = a;
    bytes[step + MAX_BLOCK_BYTES] = b;
    bytes[step + 2 * MAX_BLOCK_BYTES] = c;
    bytes[step + 3 * MAX_BLOCK_BYTES] = d;
    a >>= 8;
    b >>= 8;
    c >>= 8;
    d >>= 8;
    step++;
  } while (
    (a & SEGMENT_MASK) !== lowBits &&
    (b & SEGMENT_MASK) !== lowBits &&
    (c & SEGMENT_MASK) !== lowBits &&
    (d & SEGMENT_MASK) !== lowBits
  );
  rows.set([a, b, c, d]);
  return step;
}

/** After four equal bytes comes the number of further ones. */
function expandRuns(encoded: Uint8Array): Uint8Array {
  const counts: number[] = [];
  let size = encoded.length;
  for (let offset = 3; offset < encoded.length - 1;) {
    // A run that ends here or at one of the next two offsets has these two bytes in it.
    if (encoded[offset] !== encoded[offset - 1]) offset += 3;
    else if (encoded[offset] !== encoded[offset - 2] || encoded[offset] !== encoded[offset - 3]) offset++;
    else {
      counts.push(offset + 1);
      size += encoded[offset + 1] - 1;
      offset += 5;
    }
  }
  const text = new Uint8Array(size);
  let [from, to] = [0, 0];
  for (const offset of counts) {
    const length = offset - from;
    if (length < MIN_BULK_COPY_BYTES)
      for (let index = 0; index < length; index++) text[to + index] = encoded[from + index];
    else text.set(encoded.subarray(from, offset), to);
    to += length;
    for (let remaining = encoded[offset]; remaining > 0; remaining--) text[to++] = encoded[offset - 1];
    from = offset + 1;
  }
  text.set(encoded.subarray(from), to);
  return text;
}

/** Eight tables, so that eight bytes take one step. */
const CRC_TABLE = new Int32Array(2048);
for (let entry = 0; entry < CRC_TABLE.length; entry++) {
  let crc = entry < 256 ? entry << 24 : CRC_TABLE[entry - 256];
  for (let bit = 0; bit < 8; bit++) crc = crc < 0 ? (crc << 1) ^ 0x04c11db7 : crc << 1;
  CRC_TABLE[entry] = crc;
}

/** Looks up the bytes of `word` in the four tables from `start` on. */
const lookUpCrc = (word: number, start: number): number =>
  CRC_TABLE[start + 768 + (word >>> 24)] ^
  CRC_TABLE[start + 512 + ((word >> 16) & 255)] ^
  CRC_TABLE[start + 256 + ((word >> 8) & 255)] ^
  CRC_TABLE[start + (word & 255)];

function computeCrc(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer);
  let crc = -1;
  let offset = 0;
  for (; offset + 8 <= bytes.length; offset += 8)
    crc = lookUpCrc(crc ^ view.getInt32(offset), 1024) ^ lookUpCrc(view.getInt32(offset + 4), 0);
  for (; offset < bytes.length; offset++) crc = (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ bytes[offset]];
  return ~crc;
}
