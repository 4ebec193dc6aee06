import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { addAbortSignal } from 'node:stream';
import { PhiloError, UsageError } from '../../errors.js';
import type { Site } from '../../titles/titles.js';
import { withFileName } from '../dump-error.js';
import type { DumpOptions } from '../dump-scan.js';
import type { WorkerPool } from '../worker-pool.js';
import { splitIntoBatches } from './batches.js';
import { decompress } from './decompress.js';
import { parseSiteInfo } from './header.js';

export const STDIN = '-';

/** The name of a dump file at the start of a message. */
export const getInputName = (path: string): string => (path === STDIN ? 'The input' : path);

export interface Batch {
  /** Holds complete pages only. */
  xml: Buffer;
  site: Site;
}

interface ReadOptions extends DumpOptions {
  pool: WorkerPool;
  /** Buffers of processed batches, for reuse. */
  freeBuffers?: ArrayBufferLike[];
  onBytes?: (byteCount: number) => void;
}

/** The size of a dump file; null for a pipe. */
export function getDumpSize(path: string): number | null {
  if (path === STDIN) return null;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new PhiloError(`There is no file ${path}.`);
  if (stats.isDirectory())
    throw new PhiloError(`${path} is a directory.`, { hint: 'Name one file, or run "philo census" on the directory.' });
  return stats.isFile() ? stats.size : null;
}

/** Streams one dump file through `processBatch`, which may run on several batches concurrently. */
export async function* readDump<Result>(
  path: string,
  options: ReadOptions,
  processBatch: (batch: Batch) => Promise<Result>,
): AsyncGenerator<Result> {
  const name = getInputName(path);
  let site: Site | undefined;
  try {
    yield* options.pool.map(readBatches(path, options), (xml) => {
      site ??= parseHeader(xml) ?? options.site;
      if (site) return processBatch({ xml, site });
      throw new UsageError(`${name} has no header that names its wiki.`, {
        hint: (option) => `Run "philo census" on it with ${option('wiki')}, as in ${option('wiki')} en.`,
      });
    });
  } catch (error) {
    options.signal?.throwIfAborted();
    throw withFileName(error, name);
  }
}

/** Reads the first batch of a file, to check that it is a dump. Returns its wiki, or null if it has no header. */
export async function peekDump(path: string, options: ReadOptions): Promise<Site | null> {
  try {
    for await (const xml of readBatches(path, options)) return parseHeader(xml);
    return null;
  } catch (error) {
    throw withFileName(error, path);
  }
}

const readBatches = (path: string, options: ReadOptions): AsyncIterable<Buffer> =>
  splitIntoBatches(decompress(readInput(path, options), options.pool), options);

const parseHeader = (xml: Buffer): Site | null =>
  parseSiteInfo(xml.toString('utf8', 0, Math.max(xml.indexOf('</siteinfo>'), 0)));

async function* readInput(path: string, { signal, onBytes }: ReadOptions): AsyncGenerator<Buffer> {
  const openStdin = (): AsyncIterable<Buffer> => (signal ? addAbortSignal(signal, process.stdin) : process.stdin);
  for await (const chunk of path === STDIN ? openStdin() : readChunks(path)) {
    signal?.throwIfAborted();
    onBytes?.(chunk.length);
    yield chunk;
  }
}

/** Every chunk reuses one buffer. A stream would allocate new ones, which costs more than the reads. */
async function* readChunks(path: string): AsyncGenerator<Buffer> {
  await using file = await open(path);
  const buffer = Buffer.allocUnsafeSlow(2 ** 21);
  for (;;) {
    const { bytesRead } = await file.read(buffer, 0, buffer.length);
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}
