import type { Transform } from 'node:stream';
import { constants, createGunzip, createZstdDecompress } from 'node:zlib';
import { getErrorCode, getErrorMessage } from '../../errors.js';
import { createCorruptError, createTruncatedError } from '../dump-error.js';
import type { WorkerPool } from '../worker-pool.js';
import { decompressBzip2 } from './bzip2-blocks.js';

const CHUNK_BYTES = 2 ** 20;
const ZSTD_MAGIC = '\x28\xb5\x2f\xfd';
/** pzstd puts a skippable frame before each real one. */
const PZSTD_MAGIC = '\x50\x2a\x4d\x18';

/** Detects gzip, bzip2 or zstd by the first bytes, since stdin has no name. Anything else passes through. */
export async function* decompress(input: AsyncIterable<Buffer>, pool: WorkerPool): AsyncGenerator<Buffer> {
  const chunks = input[Symbol.asyncIterator]();
  let start: Buffer = Buffer.alloc(0);
  while (start.length < 32) {
    const step = await chunks.next();
    if (step.done) break;
    start = Buffer.concat([start, step.value]);
  }
  async function* readAll(): AsyncGenerator<Buffer> {
    yield start;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  const magic = start.toString('latin1', 0, 4);
  if (magic.startsWith('\x1f\x8b')) yield* decode(readAll(), createGunzip({ chunkSize: CHUNK_BYTES }), 'gzip');
  else if (magic.startsWith('BZh')) yield* decompressBzip2(readAll(), pool);
  else if (magic === ZSTD_MAGIC || magic === PZSTD_MAGIC) yield* decompressZstdStream(readAll());
  else yield* readAll();
}

async function* decompressZstdStream(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  // Archivists often use a window of 2 GB, which is rejected by default.
  const decoder = createZstdDecompress({ chunkSize: CHUNK_BYTES, params: { [constants.ZSTD_d_windowLogMax]: 31 } });
  let size = 0;
  async function* countBytes(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      size += chunk.length;
      yield chunk;
    }
  }
  yield* decode(countBytes(), decoder, 'zstd');
  // The decoder ends silently at a frame whose header is damaged.
  if (decoder.bytesWritten < size) throw createCorruptError('zstd: a frame is damaged');
}

async function* decode(chunks: AsyncIterable<Buffer>, decoder: Transform, format: string): AsyncGenerator<Buffer> {
  writeChunks(chunks, decoder).catch((error) => decoder.destroy(error));
  try {
    yield* decoder;
  } catch (error) {
    if (!/^Z(STD)?_/.test(getErrorCode(error))) throw error;
    throw getErrorCode(error) === 'Z_BUF_ERROR'
      ? createTruncatedError()
      : createCorruptError(`${format}: ${getErrorMessage(error)}`);
  }
}

/**
 * Writes each chunk and waits until it is consumed, because the reader reuses its memory. It rejects only if the
 * input fails: a decoder that fails reports its own error.
 */
async function writeChunks(chunks: AsyncIterable<Buffer>, decoder: Transform): Promise<void> {
  let resume = (): void => {};
  decoder.on('error', () => {}).on('close', () => resume());
  try {
    for await (const chunk of chunks) {
      if (decoder.destroyed) return;
      await new Promise<void>((resolve) => {
        resume = resolve;
        decoder.write(chunk, () => resolve());
      });
    }
  } finally {
    decoder.end();
  }
}
