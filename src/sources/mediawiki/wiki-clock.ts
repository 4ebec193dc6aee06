import type { MonotonicClock } from '../../http/clock.js';

/** Timestamps in responses are truncated to the second. */
const RESOLUTION_MS = 1000;

/** A lower bound on a wiki's time, so that no edit made after a request can seem to precede it. */
export class WikiClock {
  /** Relative to the monotonic time, so that setting the local clock has no effect. */
  private offsetMs?: number;

  constructor(private readonly localClock: MonotonicClock) {}

  get isSynchronized(): boolean {
    return this.offsetMs !== undefined;
  }

  now(): number {
    return this.offsetMs === undefined ? this.localClock.now() : this.localClock.monotonicNow() + this.offsetMs;
  }

  /** Takes the `timestamp` of a response that has just arrived, `durationMs` after its request was sent. */
  synchronize(timestamp: string, durationMs: number): void {
    const minOffsetMs = Date.parse(timestamp) - this.localClock.monotonicNow();
    if (Number.isNaN(minOffsetMs)) return;
    const previous = this.offsetMs ?? minOffsetMs;
    // An offset above the upper bound shows that the wiki's clock has been set back.
    const isPlausible = previous <= minOffsetMs + RESOLUTION_MS + durationMs;
    this.offsetMs = isPlausible ? Math.max(previous, minOffsetMs) : minOffsetMs;
  }
}
