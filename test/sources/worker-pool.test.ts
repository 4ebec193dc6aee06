import { zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { InvalidDumpError } from '../../src/sources/dump-error.js';
import { MAX_MAIN_THREAD_BYTES, WorkerPool } from '../../src/sources/worker-pool.js';

/** A ZIM cluster with one blob, "Hi". */
const CLUSTER = zstdCompressSync(Buffer.from('08000000' + '0a000000' + '4869', 'hex'));

const decodeCluster = async (pool, bytes) =>
  Buffer.from((await pool.run('decodeZimBlob', { flags: 5, bytes, blob: 0 })).bytes).toString();

/** Runs a job that fails, and returns whether its input was transferred to a worker. */
async function runInvalidJob(pool, byteCount) {
  const bytes = new Uint8Array(byteCount);
  await expect(decodeCluster(pool, bytes)).rejects.toThrow(InvalidDumpError);
  return bytes.buffer.detached;
}

test('jobs run on the main thread until their total input exceeds the limit, and fail alike on a worker', async () => {
  await using pool = new WorkerPool();
  expect(await decodeCluster(pool, CLUSTER)).toBe('Hi');
  expect(await runInvalidJob(pool, MAX_MAIN_THREAD_BYTES - CLUSTER.length)).toBe(false);
  expect(await runInvalidJob(pool, 100)).toBe(true);
});

test('a cluster so small that it shares its memory is decoded on a thread', async () => {
  await using pool = new WorkerPool();
  expect(await runInvalidJob(pool, MAX_MAIN_THREAD_BYTES + 1)).toBe(true);
  expect(await decodeCluster(pool, Buffer.from([...CLUSTER]))).toBe('Hi');
});
