import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import { isMarkedAsUntransferable, type Transferable } from 'node:worker_threads';
import { Tinypool } from 'tinypool';
import { getPackagePath } from '../package.js';
import { InvalidDumpError } from './dump-error.js';
import type { JobReply, JobTable, ReaderJobs } from './worker.js';

const READER_WORKER_FILE = 'dist/sources/worker.js';
/** With queued jobs, a worker never waits for the main thread. */
const JOBS_PER_WORKER = 3;
/** The main thread processes this much input in less time than the workers take to start. */
export const MAX_MAIN_THREAD_BYTES = 64 * 2 ** 10;

/** One worker thread for each core, started on first use. A small input is processed on the main thread instead. */
export class WorkerPool<Jobs extends JobTable = ReaderJobs> {
  private readonly workerCount = availableParallelism();
  private pool?: Tinypool;
  private inputByteCount = 0;

  /** `workerFile` is a module of this package whose default export is `createJobRunner(jobs)`. */
  constructor(private readonly workerFile = READER_WORKER_FILE) {}

  /** Transfers `job.bytes`, if it has that member, so the caller can no longer use it. */
  async run<Name extends keyof Jobs>(
    name: Name,
    job: Parameters<Jobs[Name]>[0],
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    const { bytes } = job as { bytes?: Uint8Array };
    this.inputByteCount += bytes?.length ?? Infinity;
    if (this.workerFile === READER_WORKER_FILE && this.inputByteCount <= MAX_MAIN_THREAD_BYTES) {
      const jobs: JobTable = (await import('./worker.js')).READER_JOBS;
      return (await (jobs as Jobs)[name](job)) as Awaited<ReturnType<Jobs[Name]>>;
    }
    const buffer = bytes?.buffer;
    // Small Buffers share their memory, and so are copied.
    const transferList = buffer && !isMarkedAsUntransferable(buffer) ? [buffer as Transferable] : [];
    // Tinypool takes a list, but its types select the wrong overload of `postMessage`.
    const options = { transferList: transferList as never };
    const reply: JobReply<Awaited<ReturnType<Jobs[Name]>>> = await this.start().run({ name, job }, options);
    if ('result' in reply) return reply.result;
    const { message, code, hint } = reply.error;
    throw code === 'invalid_dump' ? new InvalidDumpError(message, hint) : Object.assign(new Error(message), { code });
  }

  /** Maps a stream in order, with enough pending jobs to keep every worker busy. */
  async *map<In, Out>(
    items: AsyncIterable<In> | Iterable<In>,
    runJob: (item: In) => Promise<Out>,
  ): AsyncGenerator<Out> {
    const pending: Promise<Out>[] = [];
    for await (const item of items) {
      const result = runJob(item);
      // A rejection is thrown when its result is yielded.
      result.catch(() => {});
      if (pending.push(result) > this.workerCount * JOBS_PER_WORKER) yield* pending.splice(0, 1);
    }
    yield* pending;
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private start(): Tinypool {
    this.pool ??= new Tinypool({
      filename: pathToFileURL(getPackagePath(this.workerFile)).href,
      minThreads: this.workerCount,
      maxThreads: this.workerCount,
      concurrentTasksPerWorker: JOBS_PER_WORKER,
      execArgv: [],
      // Most objects live for one page, and a small young generation stays in the CPU cache.
      resourceLimits: { maxYoungGenerationSizeMb: 24 },
    });
    return this.pool;
  }
}

/** Splits the indexes from `start` to `end` (exclusive) into ranges of at most `size`, one for each job. */
export function* splitRange(start: number, end: number, size: number): Generator<{ start: number; end: number }> {
  for (let index = start; index < end; index += size) yield { start: index, end: Math.min(index + size, end) };
}
