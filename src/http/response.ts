import type { IncomingMessage } from 'node:http';
import { brotliDecompressSync, inflateRawSync, unzipSync } from 'node:zlib';
import type { ResponseHead } from './headers.js';
import { NetworkError } from './network-error.js';

const MAX_CODINGS = 3;

export interface HttpResponse extends ResponseHead {
  /** Decompressed. Empty if `shouldReadBody` returned false. */
  body: Buffer;
  /** The values of the `Set-Cookie` headers. */
  cookies?: string[];
  /** Excludes the delay of the rate limiter. */
  durationMs: number;
}

/** Decompresses here and not in axios, which accepts a truncated gzip stream as complete. */
export async function readBody(stream: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const raw = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) stream.destroy(new NetworkError('too-large'));
      else chunks.push(chunk);
    });
    stream.on('error', reject).on('end', () => resolve(Buffer.concat(chunks.splice(0), size)));
  });
  // Some servers send a charset as the encoding.
  const codings = stream.headers['content-encoding']?.toLowerCase().match(/gzip|deflate|\bbr\b|zstd|compress/g) ?? [];
  if (codings.length > MAX_CODINGS) throw new NetworkError('malformed', `compressed ${codings.length} times`);
  return raw.length === 0 ? raw : [...codings].reduceRight((body, coding) => decompress(body, coding, maxBytes), raw);
}

function decompress(body: Buffer, coding: string, maxOutputLength: number): Buffer {
  if (coding === 'br') return brotliDecompressSync(body, { maxOutputLength });
  // "deflate" should begin with a zlib or gzip header, but browsers also accept a raw stream.
  const isRaw = coding === 'deflate' && body[0] !== 0x1f && (body[0] & 0x0f) !== 8;
  if (isRaw) return inflateRawSync(body, { maxOutputLength });
  if (coding === 'gzip' || coding === 'deflate') return unzipSync(body, { maxOutputLength });
  throw new NetworkError('malformed', `compressed as ${coding}, which was not requested`);
}
