import type { Clock } from './clock.js';

/** The outcome of one attempt: the result, or the delay before the next attempt. */
export type Attempt<Result> = { result: Result } | { retryInMs: number };

/** Calls `attempt` with its number, from 1, until it returns a result or throws. */
export async function retry<Result>(
  { clock, signal }: { clock: Clock; signal?: AbortSignal },
  attempt: (attemptNumber: number) => Promise<Attempt<Result>>,
): Promise<Result> {
  for (let attemptNumber = 1; ; attemptNumber++) {
    const outcome = await attempt(attemptNumber);
    if ('result' in outcome) return outcome.result;
    if (outcome.retryInMs > 0) await clock.sleep(outcome.retryInMs, signal);
  }
}
