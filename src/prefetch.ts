/** Keeps the compiler from removing the loads. */
const sink = new Int32Array(1);

/**
 * Loads `values` at `indexes` into the CPU cache; a negative index is read as 0. In this loop the cache misses overlap.
 * In a loop that branches on each value they occur one at a time, which doubles its time on arrays of millions.
 */
export function prefetch(values: ArrayLike<number>, indexes: Int32Array): void {
  let bits = 0;
  for (let index = 0; index < indexes.length; index++) bits ^= values[Math.max(indexes[index], 0)];
  sink[0] = bits;
}
