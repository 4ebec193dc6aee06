import { constants, type ZstdOptions, zstdDecompressSync } from 'node:zlib';
import { freeBuffer } from '../memory.js';

/** zstd and xz, for bytes that are all in memory. */

/** Holds a typical ZIM cluster, so that it is decoded in one step. */
const CHUNK_BYTES = 3 * 2 ** 20;
/** zstd outputs only complete blocks. This is about the size of one, compressed. */
const STEP_BYTES = 24 * 2 ** 10;

/** Undefined if the bytes are damaged, or hold more than `maxBytes`. */
export function decompressZstd(bytes: Uint8Array, maxBytes: number, options?: ZstdOptions): Buffer | undefined {
  try {
    return zstdDecompressSync(bytes, { chunkSize: CHUNK_BYTES, maxOutputLength: maxBytes, ...options });
  } catch {
    return undefined;
  }
}

/** Undefined if the bytes are damaged, or hold more than `maxBytes`. */
export async function decompressXz(bytes: Uint8Array, maxBytes: number): Promise<Buffer | undefined> {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of new XzReadableStream(new Blob([bytes as Uint8Array<ArrayBuffer>]).stream())) {
      size += chunk.length;
      if (size > maxBytes) return undefined;
      chunks.push(chunk);
    }
  } catch {
    return undefined;
  }
  return Buffer.concat(chunks);
}

/** Returns `length` bytes from `position`, or fewer at the end. */
export type ReadRange = (position: number, length: number) => Buffer;

/** Reads ranges of zstd content, and decodes little more than they need. Damaged content reads as empty. */
export class ZstdReader implements Disposable {
  private output?: Buffer;
  private inputLength = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly maxBytes: number,
  ) {}

  readonly read: ReadRange = (position, length) => {
    const { bytes, maxBytes } = this;
    for (
      let size = this.output?.length ?? 0;
      size < position + length && this.inputLength < bytes.length;
      size = this.output.length
    ) {
      // The decoder cannot resume, so estimate the input that is needed from the compression ratio so far.
      this.inputLength = STEP_BYTES + Math.ceil(this.inputLength * (size > 0 ? (position + length) / size : 2));
      this[Symbol.dispose]();
      this.output = decompressZstd(bytes.subarray(0, this.inputLength), maxBytes, {
        finishFlush: constants.ZSTD_e_flush,
      });
      if (!this.output) break;
    }
    return Buffer.copyBytesFrom(this.output ?? new Uint8Array(), position, length);
  };

  /** Left to the garbage collector, the content would cost a fifth of a walk's CPU time. */
  [Symbol.dispose](): void {
    if (this.output) freeBuffer(this.output);
  }
}
