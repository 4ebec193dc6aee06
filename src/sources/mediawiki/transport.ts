import type { MonotonicClock } from '../../http/clock.js';
import type { ResponseHead } from '../../http/headers.js';
import type { RateLimiter } from '../../http/rate-limiter.js';
import type { Delay } from '../../http/usage.js';
import type { RequestClass } from '../../http/wikimedia.js';

export interface WikiRequest {
  url: URL;
  requestClass: RequestClass;
  timeoutMs: number;
  connectTimeoutMs: number;
  /** Makes it a POST request. */
  form?: URLSearchParams;
  headers?: Record<string, string>;
}

export interface WikiResponse extends ResponseHead {
  body: Uint8Array;
  durationMs: number;
}

/** Sends single requests within a wiki's limits. In Node it is the `HttpClient`; in a browser, a `BrowserTransport`. */
export interface WikiTransport {
  readonly clock: MonotonicClock;
  /** Aborts every request and delay. */
  readonly signal: AbortSignal;
  readonly wikiLimiters: {
    get(url: URL, requestClass: RequestClass): RateLimiter;
    isWikimedia(url: URL): boolean;
    reportDelay(url: URL, delay: Delay): void;
  };
  /** Makes one attempt. Returns a response of any status, or throws a NetworkError. */
  send(request: WikiRequest): Promise<WikiResponse>;
  /** Delays all requests to the host of `request`. */
  pause(request: WikiRequest, ms: number): void;
  /** Tells a user interface of a delay of `ms` that begins now. */
  reportWait(message: string, ms: number): void;
  /** Reports a notice, unless one with the same `topic` was just reported. */
  notify(topic: string, message: string): void;
  hasContactFor(url: URL): boolean;
}
