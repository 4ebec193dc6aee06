import { createCorruptError, createTruncatedError, InvalidDumpError } from '../dump-error.js';
import { asBuffer } from '../lines.js';
import type { WorkerPool } from '../worker-pool.js';

/**
 * The blocks of a bzip2 file decode independently, but start at any bit. This finds them by their 48-bit magic
 * numbers, so that any bzip2 file, multistream or not, decodes on all cores.
 */
const BLOCK_MAGIC = 0x314159265359n;
const STREAM_END_MAGIC = 0x177245385090n;
const MAGIC_BITS = 48;
const CRC_BITS = 32;
/** No compressed block is this long, not even one of random bytes. */
const MAX_BLOCK_BYTES = 2 * 2 ** 20;
/** A block that still fails after this many joins is corrupt. */
const MAX_JOIN_COUNT = 64;
/** A segment includes this many bytes of the next one, because the decoder reads ahead. */
const OVERLAP_BYTES = 5;

interface Marker {
  magic: bigint;
  bitOffset: number;
  /** The checksum of the block that starts here, or of the stream that ends here. */
  crc: number;
}

/** The bytes from one marker to the next. */
type Segment = Marker & { bytes: Buffer };

/** At any bit offset, a magic number covers five whole bytes. */
const SEARCH_PATTERNS = [BLOCK_MAGIC, STREAM_END_MAGIC].flatMap((magic) =>
  Array.from({ length: 8 }, (_, shift) => {
    const bytes = Buffer.alloc(8);
    bytes.writeBigUInt64BE(magic << BigInt(16 - shift));
    return { magic, shift, pattern: bytes.subarray(1, 6) };
  }),
);

function readBits(bytes: Uint8Array, bitOffset: number, count: number): bigint {
  let value = 0n;
  for (let i = 0; i < 8; i++) value = (value << 8n) | BigInt(bytes[(bitOffset >> 3) + i] ?? 0);
  return BigInt.asUintN(count, value >> BigInt(64 - count - (bitOffset & 7)));
}

function findMarkers(bytes: Buffer, start: number): Marker[] {
  const markers: Marker[] = [];
  for (const { magic, shift, pattern } of SEARCH_PATTERNS) {
    for (let index = bytes.indexOf(pattern, start + 1); index >= 0; index = bytes.indexOf(pattern, index + 1)) {
      const bitOffset = (index - 1) * 8 + shift;
      if (bitOffset + MAGIC_BITS + CRC_BITS <= bytes.length * 8 && readBits(bytes, bitOffset, MAGIC_BITS) === magic)
        markers.push({ magic, bitOffset, crc: Number(readBits(bytes, bitOffset + MAGIC_BITS, CRC_BITS)) });
    }
  }
  return markers.sort((a, b) => a.bitOffset - b.bitOffset);
}

async function* splitSegments(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Segment> {
  let buffer: Buffer = Buffer.alloc(0);
  let last: Marker | undefined;
  for await (const chunk of chunks) {
    const searchStart = Math.max(buffer.length - 11, 0);
    buffer = Buffer.concat([buffer, chunk]);
    for (const marker of findMarkers(buffer, searchStart)) {
      if (last && marker.bitOffset <= last.bitOffset) continue;
      const end = (marker.bitOffset >> 3) + OVERLAP_BYTES;
      if (last) yield { ...last, bitOffset: last.bitOffset & 7, bytes: buffer.subarray(last.bitOffset >> 3, end) };
      last = marker;
    }
    buffer = buffer.subarray((last?.bitOffset ?? 0) >> 3);
    if (last) last.bitOffset &= 7;
    if (buffer.length > MAX_BLOCK_BYTES) throw createCorruptError('a bzip2 block has no end');
  }
  if (last?.magic !== STREAM_END_MAGIC) throw createTruncatedError();
  yield { ...last, bytes: buffer };
}

/**
 * Compressed data can contain a magic number by chance, about once in 300 dumps of 46 GB. That splits a block in two,
 * so a block that fails to decode is joined with the next segment and tried again.
 */
export async function* decompressBzip2(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  pool: WorkerPool,
): AsyncGenerator<Buffer> {
  const decode = async (segment: Segment): Promise<Segment & { output?: Buffer; error?: Error }> => {
    if (segment.magic === STREAM_END_MAGIC) return segment;
    const block = { bytes: new Uint8Array(segment.bytes), bitOffset: segment.bitOffset + MAGIC_BITS };
    try {
      return { ...segment, output: asBuffer((await pool.run('decodeBzip2Block', block)).bytes), error: undefined };
    } catch (error) {
      if (error instanceof InvalidDumpError) return { ...segment, error };
      throw error;
    }
  };
  let failed: Awaited<ReturnType<typeof decode>> | undefined;
  let joinCount = 0;
  // A damaged magic number would hide a whole block, but the stream's checksum covers them all.
  let streamCrc = 0;
  for await (let segment of pool.map(splitSegments(chunks), decode)) {
    if (failed) {
      const bytes = Buffer.concat([failed.bytes.subarray(0, -OVERLAP_BYTES), segment.bytes]);
      if (++joinCount > MAX_JOIN_COUNT || bytes.length > MAX_BLOCK_BYTES) throw failed.error;
      segment = await decode({ ...failed, bytes });
    }
    failed = segment.error && segment;
    if (failed) continue;
    joinCount = 0;
    if (!segment.output && segment.crc !== streamCrc) throw createCorruptError('a bzip2 checksum is wrong');
    streamCrc = segment.output ? (((streamCrc << 1) | (streamCrc >>> 31)) ^ segment.crc) >>> 0 : 0;
    if (segment.output) yield segment.output;
  }
  if (failed) throw failed.error;
}
