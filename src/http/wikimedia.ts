import { isWikimedia } from '../urls.js';
import type { ResponseHead } from './headers.js';
import type { Throttle } from './throttle.js';
import type { Limits } from './usage.js';

/** Wikimedia's Robot policy, its API's rate limits and its CDN's throttle. They apply to all its wikis together. */

export type RequestClass = 'pages' | 'api';

export const PAGE_CONCURRENCY = 9;
export const MAX_PAGES_PER_SECOND = 20;
const DEFAULT_PAGES_PER_SECOND = 5;
/** The limits are exclusive, and the network can shorten the interval between two requests. */
const MARGIN = 1.01;
const BURST_MARGIN = 1.06;
/** With this many queued requests, throughput matters more than latency. */
const MIN_BACKLOG = 4;
/** The pauses between bursts. A burst has at most one API request, so they are shorter while the API is in use. */
const PAUSE_MS = {
  api: 200,
  /** Two full bursts a second stay within the maximum page rate. A third would be nearly empty. */
  backlog: 500,
  /** This gains the tokens for a full burst, since some of its pages are cache hits. */
  scarceWithApi: 700,
  max: 2000,
};

/** False for Wikimedia's other hosts, such as Gerrit, Phabricator and the download server. */
export function isWikimediaWiki(url: URL): boolean {
  const mayBeOther = /(^|\.)wikimedia\.org\.?$|^query\./.test(url.hostname);
  return isWikimedia(url) && (!mayBeOther || /^\/(wiki\/|w\/(api|index)\.php)/.test(url.pathname));
}

/** The cache status from Wikimedia's CDN, such as `hit-front`. Other caches send one of these headers, but not both. */
export function getCacheStatus({ headers }: ResponseHead): string | undefined {
  const status = headers['x-cache-status'];
  return headers['server-timing']?.includes(`cache;desc="${status}"`) ? status : undefined;
}

interface LimitContext {
  isWikimedia: boolean;
  hasContact: boolean;
  /** Pages a second, if the user has set a rate. */
  rate?: number;
  /** The factor for all intervals: 1, or more after a 429. */
  slowdown: number;
  /** Queued requests of this class. */
  queueLength: number;
  isApiInUse: boolean;
}

/** The limits for a wiki. Other wikis get Wikimedia's too, except for its throttle and its page rate. */
export function getWikiLimits(requestClass: RequestClass, context: LimitContext): Limits {
  const { hasContact, rate, slowdown } = context;
  const throttle = context.isWikimedia ? getThrottle(requestClass, context) : undefined;
  if (requestClass === 'api') {
    const window = { requests: hasContact ? 200 : 10, ms: 60_000 * MARGIN };
    const cooldown = { afterMs: 1000, forMs: 5000 };
    return { concurrency: 1, intervalMs: 200 * MARGIN * slowdown, window, cooldown, throttle };
  }
  const concurrency = PAGE_CONCURRENCY;
  if (!throttle) return { concurrency, intervalMs: (1000 / (rate ?? DEFAULT_PAGES_PER_SECOND)) * MARGIN * slowdown };
  // The throttle needs bursts, so the rate applies to a window of a second and not to each interval.
  const perSecond = Math.min(rate ?? Infinity, MAX_PAGES_PER_SECOND) / slowdown;
  const requests = Math.max(Math.floor(perSecond), 1);
  const window = { requests, ms: (requests / perSecond) * 1000 * BURST_MARGIN };
  return { concurrency, intervalMs: 0, window, throttle };
}

function getThrottle(requestClass: RequestClass, context: LimitContext): Throttle {
  const { hasContact, slowdown, queueLength, isApiInUse } = context;
  const msPerToken = (hasContact ? 100 : 500) * slowdown;
  const involvesApi = requestClass === 'api' || isApiInUse;
  const hasBacklog = queueLength >= MIN_BACKLOG;
  const latencyPauseMs = involvesApi ? PAUSE_MS.api : 0;
  // A longer pause would gain more tokens than one burst can use.
  const fullBurstMs = Math.min(Math.min(queueLength, PAGE_CONCURRENCY) * msPerToken, PAUSE_MS.max);
  return {
    bucket: hasContact ? 'contact' : 'address',
    msPerToken,
    pauseMs: hasBacklog ? PAUSE_MS.backlog : latencyPauseMs,
    scarcePauseMs: Math.max(Math.min(fullBurstMs, involvesApi ? PAUSE_MS.scarceWithApi : Infinity), latencyPauseMs),
    // One API request replaces up to 50 page requests, so it must not find the bucket empty.
    reserve: requestClass === 'pages' && isApiInUse ? 1 : 0,
  };
}

/** The limits for a Wikimedia host that is not a wiki. */
export const getOtherHostLimits = ({ hostname }: URL): Limits => ({
  concurrency: hostname === 'dumps.wikimedia.org' ? 3 : 1,
  intervalMs: 1000 * MARGIN,
});
