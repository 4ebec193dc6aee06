import type { MonotonicClock } from './clock.js';
import { type Bucket, countTokens, createFullBucket, getSendTime, returnToken, takeToken } from './throttle.js';
import { type ClassUsage, createHostUsage, type Delay, getClassUsage, type HostUsage, type Limits } from './usage.js';

/** There is no event for the end of another process's request, so the limiter polls. */
const POLL_MS = 20;
/** A suspended process keeps its slots for no longer than this. */
const SLOT_TIMEOUT_MS = 40_000;

export interface RateLimiterOptions {
  requestClass: string;
  clock: MonotonicClock;
  /** Runs `change` atomically on the host's usage. */
  update<Result>(change: (usage: HostUsage) => Result): Result;
  /** Set if other processes share the usage. */
  processes?: { pid: number; isAlive(pid: number): boolean };
  getLimits(usage: HostUsage, queueLength: number): Limits;
  /** Called before each delay. For 'other process', whose end is unknown, `ms` is the time waited so far. */
  onDelay?(delay: Delay): void;
}

interface State {
  usage: HostUsage;
  classUsage: ClassUsage;
  limits: Limits;
  bucket?: Bucket;
  now: number;
}

/** Admits the requests of one class to a host within its limits, first in, first out. */
export class RateLimiter {
  private queueLength = 0;
  private queueTail: Promise<unknown> = Promise.resolve();
  /** The start time of each of this limiter's requests in flight. */
  private readonly active: number[] = [];
  private minIntervalMs = 0;
  private onRelease?: () => void;
  private readonly pid: number;

  constructor(private readonly options: RateLimiterOptions) {
    this.pid = options.processes?.pid ?? 0;
  }

  /** `request` calls `onSent` once its bytes are written, because the limits count from then and not from connecting. */
  async schedule<Result>(request: (onSent: () => void) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    this.queueLength++;
    const acquired = this.queueTail.then(() => this.acquire(signal)).finally(() => this.queueLength--);
    this.queueTail = acquired.catch(() => {});
    const startedAt = await acquired;
    try {
      return await request(() => this.recordSent(startedAt));
    } finally {
      this.release(startedAt);
    }
  }

  releaseAll(): void {
    for (const startedAt of [...this.active]) this.release(startedAt);
  }

  /** Delays all request classes of the host. */
  pause(ms: number): void {
    this.update(({ usage, now }) => {
      usage.pausedUntil = Math.max(usage.pausedUntil, now + ms);
    });
  }

  /** Records a pause that is too long to wait for. It delays nothing: callers check `getBlockedMs`, and fail. */
  block(ms: number): void {
    this.update(({ usage }) => {
      usage.block = { startedAt: this.options.clock.now(), ms };
    });
  }

  getBlockedMs(): number {
    const now = this.options.clock.now();
    return this.update(({ usage: { block } }) => {
      if (!block) return 0;
      // Setting the clock back must not extend the block.
      block.startedAt = Math.min(block.startedAt, now);
      return Math.max(block.startedAt + block.ms - now, 0);
    });
  }

  setMinInterval(intervalMs: number): void {
    this.minIntervalMs = Math.max(this.minIntervalMs, intervalMs);
  }

  /** Corrects the token bucket after a response. 'uncounted' is a request from before the CDN was detected. */
  correctBucket(outcome: 'cache hit' | 'rejected' | 'uncounted'): void {
    this.update(({ bucket, limits: { throttle }, now }) => {
      if (!bucket || !throttle) return;
      if (outcome === 'cache hit') returnToken(bucket);
      else if (outcome === 'rejected') Object.assign(bucket, { tokens: 0, usedAt: now });
      else takeToken(bucket, throttle, now);
    });
  }

  /** The delay that a request would get now. */
  getNextDelay(): Delay {
    return this.update(getLongestDelay);
  }

  /** The tokens in the throttle's bucket, or Infinity if the host has no throttle. */
  countTokens(): number {
    return this.update(({ bucket, limits: { throttle }, now }) =>
      bucket && throttle ? countTokens(bucket, throttle, now) : Infinity,
    );
  }

  /** Waits for a slot, and returns the request's start time. */
  private async acquire(signal?: AbortSignal): Promise<number> {
    const { clock, onDelay } = this.options;
    for (let polledMs = 0; ;) {
      signal?.throwIfAborted();
      const result = this.update((state) => this.tryAcquire(state));
      if (typeof result === 'number') return result;
      if (result === 'full') await new Promise<void>((resolve) => (this.onRelease = resolve));
      else {
        polledMs = result.cause === 'other process' ? polledMs + result.ms : 0;
        onDelay?.({ cause: result.cause, ms: polledMs || result.ms });
        await clock.sleep(result.ms, signal);
      }
    }
  }

  private tryAcquire(state: State): number | 'full' | Delay {
    const { classUsage, limits, bucket, now } = state;
    if (this.active.length >= limits.concurrency) return 'full';
    const delay = getLongestDelay(state);
    if (delay.ms > 0) return delay;
    if (classUsage.active.length >= limits.concurrency)
      classUsage.active = classUsage.active.filter(
        ({ pid, startedAt }) => now - startedAt < SLOT_TIMEOUT_MS && (this.options.processes?.isAlive(pid) ?? true),
      );
    const { active, recent } = classUsage;
    if (active.length >= limits.concurrency) return { cause: 'other process', ms: POLL_MS };
    this.active.push(now);
    active.push({ pid: this.pid, startedAt: now });
    recent.push(now);
    while (recent.length > 1 && recent[0] < now - (limits.window?.ms ?? 0)) recent.shift();
    if (bucket && limits.throttle) takeToken(bucket, limits.throttle, now);
    return now;
  }

  private recordSent(startedAt: number): void {
    this.update(({ classUsage: { recent }, bucket, now }) => {
      const index = recent.lastIndexOf(startedAt);
      if (index >= 0) recent.splice(index, 1);
      recent.push(now);
      if (bucket) bucket.usedAt = now;
    });
  }

  private release(startedAt: number): void {
    if (!this.active.includes(startedAt)) return;
    this.active.splice(this.active.indexOf(startedAt), 1);
    this.update(({ classUsage, limits: { cooldown }, now }) => {
      const index = classUsage.active.findIndex((slot) => slot.pid === this.pid && slot.startedAt === startedAt);
      if (index >= 0) classUsage.active.splice(index, 1);
      if (cooldown && now - startedAt > cooldown.afterMs) classUsage.cooldownUntil = now + cooldown.forMs;
    });
    this.onRelease?.();
  }

  private update<Result>(change: (state: State) => Result): Result {
    const { options, queueLength, minIntervalMs } = this;
    return options.update((usage) => {
      const now = options.clock.monotonicNow();
      // The monotonic clock restarts at a reboot.
      if (usage.updatedAt > now) Object.assign(usage, createHostUsage());
      usage.updatedAt = now;
      const hostLimits = options.getLimits(usage, queueLength);
      const limits = { ...hostLimits, intervalMs: Math.max(hostLimits.intervalMs, minIntervalMs) };
      const { throttle } = limits;
      if (throttle) usage.buckets[throttle.bucket] ??= createFullBucket();
      const bucket = throttle && usage.buckets[throttle.bucket];
      return change({ usage, classUsage: getClassUsage(usage, options.requestClass), limits, bucket, now });
    });
  }
}

function getLongestDelay({ usage, classUsage: { recent, cooldownUntil }, limits, bucket, now }: State): Delay {
  const { intervalMs, window, throttle } = limits;
  const windowEnd = window && (recent.at(-window.requests) ?? -Infinity) + window.ms;
  const ends: [Delay['cause'], number][] = [
    ['rate', (recent.at(-1) ?? -Infinity) + intervalMs],
    ['pause', usage.pausedUntil],
    ['cooldown', cooldownUntil],
    ['window', windowEnd ?? 0],
  ];
  const [cause, end] = ends.reduce((longest, other) => (other[1] > longest[1] ? other : longest));
  const earliest = Math.max(end, now);
  const sendTime = bucket && throttle ? getSendTime(bucket, throttle, earliest) : earliest;
  return { cause: sendTime - earliest > earliest - now ? 'rate' : cause, ms: sendTime - now };
}
