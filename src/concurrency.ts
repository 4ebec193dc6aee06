import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import PQueue from 'p-queue';

/** Jobs that never wait would otherwise block Ctrl-C and timers. */
const JOBS_PER_TICK = 64;

/** Runs a job for each item, in order and `concurrency` at a time. The first error rejects at once, and no more begin. */
export function runConcurrently<Item>(
  items: Iterable<Item>,
  job: (item: Item) => Promise<unknown>,
  concurrency: number,
  signal?: AbortSignal,
): Promise<void> {
  const queue = new PQueue({ concurrency });
  const enqueueAll = async (): Promise<void> => {
    let startedCount = 0;
    for (const item of items) {
      signal?.throwIfAborted();
      if (queue.isPaused) return;
      // `onError` has the error.
      queue.add(() => job(item)).catch(() => {});
      await (++startedCount % JOBS_PER_TICK === 0 ? yieldToEventLoop() : undefined);
      await queue.onSizeLessThan(1);
    }
    await queue.onIdle();
    signal?.throwIfAborted();
  };
  queue.addEventListener('error', () => queue.pause());
  return Promise.race([queue.onError(), enqueueAll()]);
}
