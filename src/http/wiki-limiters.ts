import { getErrorCode } from '../errors.js';
import { isWikimedia } from '../urls.js';
import type { MonotonicClock } from './clock.js';
import type { ResponseHead } from './headers.js';
import { RateLimiter } from './rate-limiter.js';
import { type Delay, getClassUsage, type HostUsage, type Limits, type UsageStore } from './usage.js';
import { getCacheStatus, getOtherHostLimits, getWikiLimits, isWikimediaWiki, type RequestClass } from './wikimedia.js';

/** All of Wikimedia's wikis count as this one host. */
const WIKIMEDIA_KEY = 'wikimedia';
const API_IN_USE_MS = 1500;
const SLOWDOWN_FACTOR = 1.4;
const MAX_SLOWDOWN = 8;
/** A 429 that follows another within this many responses shows that the rate is still too high. */
const MIN_RESPONSES_BETWEEN_429S = 10;

interface WikiLimitersOptions {
  store: UsageStore;
  clock: MonotonicClock;
  /** The maximum number of pages a second. */
  rate?: number;
  hasContactFor(url: URL): boolean;
  onDelay(url: URL, delay: Delay): void;
  /** Messages with the same `topic` are not repeated in quick succession. */
  notify(topic: string, message: string): void;
}

/** The rate limiters for wikis and for Wikimedia's other hosts. All philo processes of a user share their state. */
export class WikiLimiters {
  private readonly limiters = new Map<string, RateLimiter>();
  /** Hosts, such as a mirror, that have sent the headers of Wikimedia's CDN. */
  private readonly cdnHosts = new Set<string>();
  private slowdown = 1;
  private slowedAt = -Infinity;
  private responsesSince429 = 0;

  constructor(private readonly options: WikiLimitersOptions) {}

  isWikimedia(url: URL): boolean {
    return isWikimedia(url) || this.cdnHosts.has(url.host);
  }

  get(url: URL, requestClass: RequestClass): RateLimiter {
    const limiterClass = isWikimedia(url) && !isWikimediaWiki(url) ? 'other' : requestClass;
    return this.limiters.getOrInsertComputed(`${limiterClass} ${url.host}`, () => this.create(url, limiterClass));
  }

  /** Detects Wikimedia's CDN, corrects the token bucket, and slows down after a 429. */
  recordResponse(head: ResponseHead, requestClass: RequestClass | undefined): void {
    const { url, status } = head;
    const cacheStatus = getCacheStatus(head);
    const hasCdnChanged = cacheStatus ? !this.isWikimedia(url) : status === 200 && this.cdnHosts.has(url.host);
    if (hasCdnChanged) this.setBehindCdn(url, cacheStatus !== undefined);
    if (!requestClass && !this.isWikimedia(url)) return;
    const limiter = this.get(url, requestClass ?? 'pages');
    if (hasCdnChanged) limiter.correctBucket('uncounted');
    if (cacheStatus === 'hit-front') limiter.correctBucket('cache hit');
    if (status !== 429) this.responsesSince429++;
    else {
      limiter.correctBucket('rejected');
      this.slowDown(url);
    }
  }

  reportDelay(url: URL, delay: Delay): void {
    this.options.onDelay(url, delay);
  }

  /** Releases the slots of the requests in flight, which the client is aborting. */
  releaseAll(): void {
    for (const limiter of this.limiters.values()) limiter.releaseAll();
  }

  private setBehindCdn({ host }: URL, isBehindCdn: boolean): void {
    this.cdnHosts[isBehindCdn ? 'add' : 'delete'](host);
    this.options.store.update((getUsage) => {
      const usage = getUsage(host);
      // The requests from before the CDN was detected count too.
      for (const [requestClass, { recent }] of isBehindCdn ? Object.entries(usage.classes) : []) {
        const shared = getClassUsage(getUsage(WIKIMEDIA_KEY), requestClass);
        shared.recent = [...shared.recent, ...recent].sort((a, b) => a - b);
      }
      Object.assign(usage, { isWikimedia: isBehindCdn, classes: {} });
    });
  }

  private slowDown({ host }: URL): void {
    const now = this.options.clock.monotonicNow();
    const isTooFast = this.slowdown === 1 || this.responsesSince429 < MIN_RESPONSES_BETWEEN_429S;
    this.responsesSince429 = 0;
    // The requests of one burst are rejected together, and count once.
    if (!isTooFast || now - this.slowedAt < 1000 || this.slowdown === MAX_SLOWDOWN) return;
    this.slowdown = Math.min(this.slowdown * SLOWDOWN_FACTOR, MAX_SLOWDOWN);
    this.slowedAt = now;
    const rate = `${Math.round(100 / this.slowdown)}% of the usual rate`;
    this.options.notify(rate, `${host} answered 429 (too many requests). Slowing down to ${rate} for this run.`);
  }

  private create(url: URL, requestClass: RequestClass | 'other'): RateLimiter {
    const { store, clock, rate, hasContactFor } = this.options;
    const update = <Result>(change: (usage: HostUsage) => Result): Result =>
      store.update((getUsage) => {
        // Another process may have detected the CDN.
        if (!isWikimedia(url) && getUsage(url.host).isWikimedia) this.cdnHosts.add(url.host);
        return change(getUsage(requestClass !== 'other' && this.isWikimedia(url) ? WIKIMEDIA_KEY : url.host));
      });
    const getLimits = (usage: HostUsage, queueLength: number): Limits => {
      if (requestClass === 'other') return getOtherHostLimits(url);
      const lastApiRequest = getClassUsage(usage, 'api').recent.at(-1) ?? -Infinity;
      return getWikiLimits(requestClass, {
        isWikimedia: this.isWikimedia(url),
        hasContact: hasContactFor(url),
        isApiInUse: clock.monotonicNow() - lastApiRequest < API_IN_USE_MS,
        slowdown: this.slowdown,
        rate,
        queueLength,
      });
    };
    const processes = { pid: process.pid, isAlive };
    const onDelay = (delay: Delay): void => this.reportDelay(url, delay);
    return new RateLimiter({ requestClass, clock, update, processes, getLimits, onDelay });
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) === 'EPERM';
  }
}
