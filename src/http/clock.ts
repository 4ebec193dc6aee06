export interface Clock {
  /** Milliseconds since 1970. It jumps when the system's time is set. */
  now(): number;
  /** Rejects with the reason of `signal` when that aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const settle = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', settle);
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      const timer = setTimeout(settle, ms);
      signal?.addEventListener('abort', settle);
    }),
};

export interface MonotonicClock extends Clock {
  /** Milliseconds since an arbitrary time. It never decreases. */
  monotonicNow(): number;
}

/** Adds a monotonic time to `clock`, which stands still across a backward jump of `getTime`. */
export function createMonotonicClock(clock: Clock, getTime = (): number => clock.now()): MonotonicClock {
  let [latest, offset] = [-Infinity, 0];
  const monotonicNow = (): number => {
    const time = getTime();
    offset = Math.max(offset, latest - time);
    latest = time + offset;
    return latest;
  };
  return { now: () => clock.now(), sleep: (ms, signal) => clock.sleep(ms, signal), monotonicNow };
}

/** The current time in ISO 8601, as the databases store it. */
export const getTimestamp = (clock: Clock): string => new Date(clock.now()).toISOString();
