import { closeSync, createReadStream, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { createCorruptError, createTruncatedError, InvalidDumpError } from '../dump-error.js';

export const ZIM_EXTENSION = /\.zim([a-z]{2})?$/i;
const getPartExtension = (part: number): string =>
  `.zim${String.fromCharCode(97 + Math.floor(part / 26), 97 + (part % 26))}`;

/** The files that hold a ZIM file: itself, or `.zimaa`, `.zimab` and so on. `path` may name any of those. */
export function listZimParts(path: string): string[] {
  const isSplit = ZIM_EXTENSION.exec(path)?.[1] !== undefined || !existsSync(path);
  const parts: string[] = [];
  for (let number = 0; isSplit && number < 26 * 26; number++) {
    const part = path.replace(ZIM_EXTENSION, getPartExtension(number));
    if (!ZIM_EXTENSION.test(path) || !existsSync(part)) break;
    parts.push(part);
  }
  return parts.length > 0 ? parts : [path];
}

/** Reads several files as if they were concatenated. */
export class SplitFile {
  size = 0;
  private readonly parts: { path: string; descriptor: number; start: number; end: number }[] = [];

  constructor(paths: readonly string[]) {
    try {
      for (const path of paths) {
        const descriptor = openSync(path, 'r');
        const start = this.size;
        this.size += fstatSync(descriptor).size;
        this.parts.push({ path, descriptor, start, end: this.size });
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** The error for a file that ends too early. */
  createTruncationError(): InvalidDumpError {
    if (!/\.zimaa$/i.test(this.parts[0].path)) return createTruncatedError();
    return new InvalidDumpError(
      `is cut off: its part ${getPartExtension(this.parts.length)} is missing, or an earlier one is incomplete.`,
    );
  }

  /** Reads exactly `length` bytes, or throws an InvalidDumpError. */
  read(position: number, length: number): Buffer {
    const detail = 'it points past its own end';
    if (!(position >= 0 && length >= 0 && position + length <= this.size)) throw createCorruptError(detail);
    const bytes = Buffer.allocUnsafe(length);
    let readCount = 0;
    for (const { descriptor, start, end } of this.parts) {
      while (readCount < length && position + readCount < end) {
        const count = readSync(descriptor, bytes, readCount, length - readCount, position + readCount - start);
        if (count === 0) throw createCorruptError(detail);
        readCount += count;
      }
    }
    return bytes;
  }

  /** Streams the first `length` bytes. */
  async *stream(length: number): AsyncGenerator<Buffer> {
    for (const { path, start } of this.parts) {
      if (start < length) yield* createReadStream(path, { end: length - start - 1, highWaterMark: 2 ** 20 });
    }
  }

  close(): void {
    this.size = 0;
    for (const { descriptor } of this.parts.splice(0)) closeSync(descriptor);
  }
}
