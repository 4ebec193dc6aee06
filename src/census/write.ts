import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { splitRange, WorkerPool } from '../sources/worker-pool.js';
import type { SourceFile } from '../store/census-sources.js';
import { CensusWriter } from '../store/census-writer.js';
import { type CensusData, runWriteTask, type WriterJobs, type WriteTask } from './worker.js';

/** A census of at most this many pages is written without workers, which would take longer to start. */
const MAX_PAGES_WITHOUT_WORKERS = 50_000;
const PAGES_PER_SHARD = 15_000;

/** Writes a census to a new file in the empty `directory`, and returns its path. */
export async function buildCensusFile(
  directory: string,
  data: CensusData,
  sources: readonly SourceFile[],
  signal?: AbortSignal,
): Promise<string> {
  const path = join(directory, 'census');
  using writer = new CensusWriter(path, data.metadata);
  await using pool = new WorkerPool<WriterJobs>('dist/census/worker.js');
  const pageCount = data.next.length;
  let shardCount = 0;
  /** Resolves to the path of a shard that must be merged, if the task has written one. */
  const runTask = async (task: WriteTask): Promise<string | undefined> => {
    if (pageCount <= MAX_PAGES_WITHOUT_WORKERS) return void runWriteTask(writer, data, task);
    const shardPath = join(directory, `shard-${++shardCount}`);
    await pool.run('writeShard', { path: shardPath, data, task });
    return shardPath;
  };
  // SQLite blocks the event loop, so each step is followed by a chance to handle Ctrl-C.
  const checkSignal = () => setImmediate(undefined, { signal });

  const ranges = splitRange(0, pageCount, PAGES_PER_SHARD);
  for await (const shardPath of pool.map(ranges, (range) => runTask({ kind: 'pages', ...range }))) {
    if (shardPath) writer.mergeShard(shardPath);
    await checkSignal();
  }
  // These run while the main thread indexes the pages.
  const otherShards = Promise.all([runTask({ kind: 'redirects' }), runTask({ kind: 'graph' })]);
  // A failure is thrown where it is awaited.
  otherShards.catch(() => {});
  for (const _ of writer.createIndexes()) await checkSignal();
  for (const shardPath of await otherShards) if (shardPath) writer.mergeShard(shardPath);
  writer.finish(pageCount, sources);
  await checkSignal();
  return path;
}
