import type { Bucket, Throttle } from './throttle.js';

export interface Limits {
  concurrency: number;
  /** The minimum time between two requests. */
  intervalMs: number;
  /** At most `requests` in any period of `ms`. */
  window?: { requests: number; ms: number };
  /** A pause of `forMs` after a request that took longer than `afterMs`. */
  cooldown?: { afterMs: number; forMs: number };
  throttle?: Throttle;
}

export interface Delay {
  cause: 'pause' | 'window' | 'cooldown' | 'rate' | 'other process';
  ms: number;
}

/** The recent requests to a host, as plain data that processes can share. Times are on the monotonic clock. */
export interface HostUsage {
  updatedAt: number;
  /** Whether its responses have the headers of Wikimedia's CDN. */
  isWikimedia?: boolean;
  pausedUntil: number;
  /** A pause that is too long to wait for. It must survive a reboot, so `startedAt` is on the wall clock. */
  block?: { startedAt: number; ms: number };
  /** By request class, such as pages or API. */
  classes: Record<string, ClassUsage>;
  buckets: Partial<Record<Throttle['bucket'], Bucket>>;
}

export interface ClassUsage {
  /** The requests in flight. */
  active: { pid: number; startedAt: number }[];
  /** The times of the latest requests, oldest first. */
  recent: number[];
  cooldownUntil: number;
}

export interface UsageStore {
  /** Runs `change` atomically, and stores what it does to the values that `getUsage` returns. */
  update<Result>(change: (getUsage: (host: string) => HostUsage) => Result): Result;
  close(): void;
}

export const createHostUsage = (): HostUsage => ({ updatedAt: 0, pausedUntil: 0, classes: {}, buckets: {} });

export function getClassUsage({ classes }: HostUsage, requestClass: string): ClassUsage {
  classes[requestClass] ??= { active: [], recent: [], cooldownUntil: 0 };
  return classes[requestClass];
}

/** A store that is private to this process. */
export function createMemoryUsageStore(): UsageStore {
  const hosts = new Map<string, HostUsage>();
  const getUsage = (host: string): HostUsage => hosts.getOrInsertComputed(host, createHostUsage);
  return { update: (change) => change(getUsage), close: () => {} };
}
