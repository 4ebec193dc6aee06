import { PhiloError } from '../errors.js';
import { freeBuffer } from '../memory.js';
import { prefetch } from '../prefetch.js';
import { asBuffer, countLines, type Lines, toLines } from '../sources/lines.js';

/** Lists of millions of items. They are in shared memory, which workers can read. */

/** The sizes of address space that a list reserves in turn. Within each, it grows without a copy. */
const RESERVATIONS = [2 ** 23, 2 ** 30, 2 ** 32 - 8];

type NumberArray = Uint8Array | Int32Array | Uint32Array | Float64Array;

interface ArrayType<Values> {
  new (buffer: SharedArrayBuffer, byteOffset: number, length: number): Values;
  BYTES_PER_ELEMENT: number;
}

export const createSharedArray = <Values>(Type: ArrayType<Values>, length: number): Values =>
  new Type(new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT), 0, length);

export function copyToSharedArray(values: Int32Array): Int32Array {
  const copy = createSharedArray(Int32Array, values.length);
  copy.set(values);
  return copy;
}

/** An array that grows as it is written. Unwritten elements are 0. */
export class NumberList<Values extends NumberArray> {
  /** May be longer than `length`. */
  values: Values;
  length = 0;
  private buffer = new SharedArrayBuffer(0, { maxByteLength: RESERVATIONS[0] });

  constructor(private readonly Type: ArrayType<Values>) {
    this.values = new Type(this.buffer, 0, 0);
  }

  /** Sets `length`, and returns `values`. */
  resize(length: number): Values {
    if (length > this.values.length) this.grow(length * this.Type.BYTES_PER_ELEMENT);
    this.length = length;
    return this.values;
  }

  push(value: number): void {
    const index = this.length;
    this.resize(index + 1)[index] = value;
  }

  private grow(minBytes: number): void {
    const maxByteLength = RESERVATIONS.find((size) => size >= minBytes);
    if (!maxByteLength) throw new PhiloError('The wiki is too large for a census: its titles or links take over 4 GB.');
    const mustMove = maxByteLength > this.buffer.maxByteLength;
    if (mustMove) this.buffer = new SharedArrayBuffer(0, { maxByteLength });
    this.buffer.grow(Math.min(minBytes * 2, maxByteLength));
    const values = new this.Type(this.buffer, 0, this.buffer.byteLength / this.Type.BYTES_PER_ELEMENT);
    if (mustMove) values.set(this.values);
    this.values = values;
  }
}

export class LineList {
  protected readonly bytes = new NumberList(Uint8Array);
  protected readonly starts = new NumberList(Uint32Array);

  constructor() {
    this.starts.push(0);
  }

  get length(): number {
    return this.starts.length - 1;
  }

  /** A view of the lines so far. */
  toLines(): Lines {
    return { bytes: this.bytes.values, starts: this.starts.values.subarray(0, this.starts.length) };
  }

  getLine(index: number): string {
    const starts = this.starts.values;
    return asBuffer(this.bytes.values).toString('utf8', starts[index], starts[index + 1] - 1);
  }

  append({ bytes, starts }: Lines): void {
    const [offset, byteCount] = [this.bytes.length, starts[starts.length - 1]];
    this.bytes.resize(offset + byteCount).set(bytes.subarray(0, byteCount), offset);
    for (let index = 1; index < starts.length; index++) this.starts.push(offset + starts[index]);
  }
}

/** Gives each title an id. A Map holds at most 17 million entries, and English Wikipedia has more titles than that. */
export class TitleInterner extends LineList {
  /** An open-addressing hash table. Each slot is a pair: a title's hash, and its id plus 1. */
  private slots = new Int32Array(2 ** 12);

  internTitle(title: string): number {
    return this.internLines(toLines([title]))[0];
  }

  /** Returns the id of each line. */
  internLines(lines: Lines): Int32Array {
    const { starts } = lines;
    const count = countLines(lines);
    while (this.length + count > this.slots.length * 0.38) this.rehash();
    const { slots } = this;
    const source = new DataView(lines.bytes.buffer, lines.bytes.byteOffset, lines.bytes.length);
    let byteCount = this.bytes.length;
    const target = new DataView(this.bytes.resize(byteCount + starts[count]).buffer, 0, byteCount + starts[count]);
    const hashes = new Int32Array(count);
    for (let index = 0; index < count; index++) hashes[index] = hashBytes(source, starts[index], starts[index + 1]);
    this.prefetchEntries(hashes);

    const ids = new Int32Array(count);
    for (let index = 0; index < count; index++) {
      const [start, end, hash] = [starts[index], starts[index + 1], hashes[index]];
      const ownStarts = this.starts.values;
      let slot = findSlot(slots, hash, hash << 1);
      while (slots[slot + 1] !== 0 && !areEqual(source, start, end, target, ownStarts[slots[slot + 1] - 1]))
        slot = findSlot(slots, hash, slot + 2);
      if (slots[slot + 1] === 0) {
        byteCount = copyBytes(source, start, end, target, byteCount);
        this.starts.push(byteCount);
        slots[slot] = hash;
        slots[slot + 1] = this.length;
      }
      ids[index] = slots[slot + 1] - 1;
    }
    this.bytes.resize(byteCount);
    return ids;
  }

  /** Frees the hash table, so that no title can be interned afterwards. The lines stay. */
  freeTable(): void {
    freeBuffer(this.slots);
  }

  /** A lookup would miss the CPU cache three times: for the slot, the line's offset, and its bytes. */
  private prefetchEntries(hashes: Int32Array): void {
    const [{ slots }, starts, count] = [this, this.starts.values, hashes.length];
    const indexes = new Int32Array(count);
    for (let index = 0; index < count; index++) indexes[index] = (hashes[index] << 1) & (slots.length - 1);
    prefetch(slots, indexes);
    for (let index = 0; index < count; index++)
      indexes[index] = Math.max(slots[findSlot(slots, hashes[index], indexes[index]) + 1] - 1, 0);
    for (let index = 0; index < count; index++) indexes[index] = starts[indexes[index]];
    prefetch(this.bytes.values, indexes);
  }

  private rehash(): void {
    const previous = this.slots;
    const slots = new Int32Array(previous.length * 2);
    for (let index = 0; index < previous.length; index += 2) {
      if (previous[index + 1] === 0) continue;
      let slot = (previous[index] << 1) & (slots.length - 1);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = previous[index];
      slots[slot + 1] = previous[index + 1];
    }
    this.slots = slots;
    freeBuffer(previous);
  }
}

/** Returns the first slot from `start` that is empty or has `hash`. */
function findSlot(slots: Int32Array, hash: number, start: number): number {
  let slot = start & (slots.length - 1);
  while (slots[slot] !== hash && slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
  return slot;
}

// For so few bytes, loops over 32-bit words are faster than calls to Buffer's methods.

function hashBytes(bytes: DataView, start: number, end: number): number {
  let hash = 0;
  for (let offset = start; offset < end; offset += offset + 4 <= end ? 4 : 1) {
    hash = Math.imul(hash ^ (offset + 4 <= end ? bytes.getInt32(offset, true) : bytes.getUint8(offset)), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** Lines end with a newline, so `other` differs before its end unless it has the same length. */
function areEqual(bytes: DataView, start: number, end: number, other: DataView, otherStart: number): boolean {
  const shift = otherStart - start;
  let offset = start;
  for (; offset + 4 <= end; offset += 4)
    if (bytes.getInt32(offset, true) !== other.getInt32(offset + shift, true)) return false;
  for (; offset < end; offset++) if (bytes.getUint8(offset) !== other.getUint8(offset + shift)) return false;
  return true;
}

/** Returns the offset after the copy. */
function copyBytes(bytes: DataView, start: number, end: number, target: DataView, targetStart: number): number {
  const shift = targetStart - start;
  let offset = start;
  for (; offset + 4 <= end; offset += 4) target.setInt32(offset + shift, bytes.getInt32(offset, true), true);
  for (; offset < end; offset++) target.setUint8(offset + shift, bytes.getUint8(offset));
  return end + shift;
}
