import { isMarkedAsUntransferable } from 'node:worker_threads';

/**
 * Frees a buffer at once, which leaves it empty. The garbage collector lets large buffers accumulate, and then takes
 * long. A buffer from Node's shared pool is left to it.
 */
export function freeBuffer({ buffer }: ArrayBufferView): void {
  if (buffer instanceof ArrayBuffer && !buffer.detached && !isMarkedAsUntransferable(buffer)) buffer.transfer(0);
}
