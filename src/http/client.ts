import { setMaxListeners } from 'node:events';
import type { LookupFunction } from 'node:net';
import { formatDuration } from '../format.js';
import { isPrivateLiteral, systemLookup } from './addresses.js';
import { type Clock, createMonotonicClock, type MonotonicClock, systemClock } from './clock.js';
import { getRetryAfterMs, MAX_PAUSE_MS, type ResponseHead } from './headers.js';
import { NetworkError } from './network-error.js';
import { RateLimiter } from './rate-limiter.js';
import type { HttpResponse } from './response.js';
import { HTTP_LIBRARY, Transport, type TransportRequest } from './transport.js';
import { createMemoryUsageStore, type Delay, type Limits, type UsageStore } from './usage.js';
import { formatUserAgent, hasWikimediaContact } from './user-agent.js';
import { WikiLimiters } from './wiki-limiters.js';
import type { RequestClass } from './wikimedia.js';

/** Requests to new hosts. Thousands at once would time out in the DNS resolver. */
const NEW_HOST_LIMITS: Limits = { concurrency: 32, intervalMs: 0 };
const NOTICE_REPEAT_MS = 15_000;
/** The minimum delay for `onNotice`. It is just under the 5 s of a cooldown, which must be reported. */
const NOTICE_DELAY_MS = 4900;
/** The minimum delay for `onWait`. */
const WAIT_DELAY_MS = 900;

/** All processes of a machine share this clock, and setting the system's time does not change it. */
const getUptimeMs = (): number => Number(process.hrtime.bigint() / 1_000_000n);

/** Times of different clocks can't be compared, so the clients of each injected clock share a store of their own. */
const injectedClocks = new WeakMap<Clock, { clock: MonotonicClock; store: UsageStore }>();

export interface ClientOptions {
  /** The operator's email address or URL, for the User-Agent. */
  contact?: string;
  /** The maximum number of pages a second from a wiki. */
  rate?: number;
  signal?: AbortSignal;
  /** Replaces the system's clock, for tests. The limits are then shared only with the clients of that clock. */
  clock?: Clock;
  /** Replaces the system's DNS resolver. */
  lookup?: LookupFunction;
  /** Called with messages that are not results, such as the reason for a long delay. */
  onNotice?: (message: string) => void;
  /** Called when a request is delayed by a second or more. `until` is in milliseconds since 1970. */
  onWait?: (wait: { message: string; until: number }) => void;
}

export interface HttpRequest extends TransportRequest {
  /** Set for a request to a wiki. Wikimedia's hosts get their limits even without it. */
  requestClass?: RequestClass;
  /** An additional rate limiter, from `getLimiter`. */
  limiter?: RateLimiter;
}

type RequestTarget = Pick<HttpRequest, 'url' | 'requestClass' | 'limiter'>;

/** Sends all of philo's requests. It follows no redirects, so that each one passes a rate limiter. */
export class HttpClient implements Disposable {
  readonly clock: MonotonicClock;
  /** Aborts when the caller's signal does, or when the client closes. */
  readonly signal: AbortSignal;
  readonly lookup: LookupFunction;
  readonly wikiLimiters: WikiLimiters;
  private readonly isContactRecognized: boolean;
  private readonly transport: Transport;
  private readonly closeController = new AbortController();
  private readonly localStore = createMemoryUsageStore();
  private readonly localLimiters = new Map<string, RateLimiter>();
  private readonly respondingHosts = new Set<string>();
  private readonly noticeTimes = new Map<string, number>();

  /** `sharedStore` holds the requests to wikis of all of a user's processes. The client closes it. */
  constructor(
    private readonly options: ClientOptions,
    private readonly sharedStore: UsageStore = createMemoryUsageStore(),
  ) {
    const { contact, rate, signal, clock, lookup = systemLookup } = options;
    const userAgent = formatUserAgent(contact, HTTP_LIBRARY);
    const shared = clock
      ? injectedClocks.getOrInsert(clock, { clock: createMonotonicClock(clock), store: createMemoryUsageStore() })
      : { clock: createMonotonicClock(systemClock, getUptimeMs), store: sharedStore };
    this.clock = shared.clock;
    this.signal = AbortSignal.any([this.closeController.signal, ...(signal ? [signal] : [])]);
    this.lookup = lookup;
    this.transport = new Transport(userAgent, lookup);
    this.isContactRecognized = hasWikimediaContact(userAgent);
    this.wikiLimiters = new WikiLimiters({
      store: shared.store,
      clock: this.clock,
      rate,
      hasContactFor: (url) => this.hasContactFor(url),
      onDelay: (url, delay) => this.reportDelay(url.host, delay, this.hasContactFor(url)),
      notify: this.notify,
    });
    setMaxListeners(0, this.signal);
    this.signal.addEventListener('abort', () => this.transport.close());
  }

  /** Returns this client's own rate limiter for `host`. Only the `limits` of the first call apply. */
  getLimiter(host: string, limits: Limits): RateLimiter {
    return this.localLimiters.getOrInsertComputed(
      host,
      () =>
        new RateLimiter({
          requestClass: 'any',
          clock: this.clock,
          update: (change) => this.localStore.update((getUsage) => change(getUsage(`local ${host}`))),
          getLimits: () => limits,
          onDelay: (delay) => delay.cause === 'pause' && this.reportDelay(host, delay),
        }),
    );
  }

  /** Whether the host of `url` will recognize the contact, and so allow the higher rate. */
  hasContactFor(url: URL): boolean {
    return this.wikiLimiters.isWikimedia(url) ? this.isContactRecognized : Boolean(this.options.contact);
  }

  /** Stores the user name and password of `url` for its origin. Returns it without them, safe to print and store. */
  extractCredentials(url: URL): URL {
    return this.transport.extractCredentials(url);
  }

  /** Delays all requests to the host of `request`. */
  pause(request: RequestTarget, ms: number): void {
    for (const limiter of this.listLimiters(request)) limiter.pause(ms);
  }

  /** Calls `onNotice`, unless it has just been called for the same `topic`. */
  readonly notify = (topic: string, message: string): void => {
    const now = this.clock.monotonicNow();
    if (now - (this.noticeTimes.get(topic) ?? -Infinity) < NOTICE_REPEAT_MS) return;
    this.noticeTimes.set(topic, now);
    this.options.onNotice?.(message);
  };

  /** Calls `onWait` for a delay of `ms`, unless it is short. */
  reportWait(message: string, ms: number): void {
    if (ms >= WAIT_DELAY_MS) this.options.onWait?.({ message, until: this.clock.now() + ms });
  }

  /** Makes one attempt, within the host's limits. Resolves for any status; throws a NetworkError if there is none. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    if (request.rejectPrivate && isPrivateLiteral(request.url)) throw new NetworkError('private');
    const schedule = ([limiter, ...rest]: RateLimiter[], sentListeners: (() => void)[]): Promise<HttpResponse> =>
      limiter
        ? limiter.schedule((onSent) => schedule(rest, [...sentListeners, onSent]), this.signal)
        : this.sendNow(request, sentListeners);
    const limiters = this.listLimiters(request);
    if (!this.respondingHosts.has(request.url.hostname)) limiters.push(this.getLimiter('new hosts', NEW_HOST_LIMITS));
    return schedule(limiters, []);
  }

  /** Aborts the requests in flight. */
  readonly close = (): void => {
    this.closeController.abort();
    this.wikiLimiters.releaseAll();
    this.sharedStore.close();
  };

  [Symbol.dispose](): void {
    this.close();
  }

  private listLimiters({ url, requestClass, limiter }: RequestTarget): RateLimiter[] {
    const limiters = limiter ? [limiter] : [];
    if (requestClass || this.wikiLimiters.isWikimedia(url))
      limiters.push(this.wikiLimiters.get(url, requestClass ?? 'pages'));
    return limiters;
  }

  private reportDelay(host: string, { cause, ms }: Delay, hasContact = true): void {
    if (ms < WAIT_DELAY_MS) return;
    const waiting = `Waiting ${formatDuration(ms / 1000)}`;
    const message = {
      pause: `${waiting}, because ${host} has asked for a pause.`,
      window: `${waiting} to stay within the rate limit of ${host}${hasContact ? '' : ', which is far lower without a contact'}.`,
      cooldown: `${waiting} after a slow response from ${host}, as Wikimedia's policy for robots requires.`,
      rate: `${waiting} between requests to ${host}, to stay within the rate limit.`,
      'other process': `Waiting for another philo process to finish a request to ${host}.`,
    }[cause];
    if (cause !== 'other process') this.reportWait(message, ms);
    if (ms >= NOTICE_DELAY_MS) this.notify(`${cause} ${host}`, message);
  }

  private async sendNow(request: HttpRequest, sentListeners: (() => void)[]): Promise<HttpResponse> {
    const { url, requestClass } = request;
    const reportSlowResponse = (): void => this.notify(`slow ${url.host}`, `Waiting for ${url.host} to answer.`);
    const timer = requestClass && setInterval(reportSlowResponse, NOTICE_DELAY_MS);
    const onSent = (): void => {
      for (const listener of sentListeners) listener();
    };
    const onHead = (head: ResponseHead): void => {
      this.respondingHosts.add(url.hostname);
      this.wikiLimiters.recordResponse(head, requestClass);
      const pauseMs = head.status === 429 || head.status === 503 ? getRetryAfterMs(head, this.clock.now()) : undefined;
      if (pauseMs && pauseMs <= MAX_PAUSE_MS) this.pause(request, pauseMs);
    };
    try {
      return await this.transport.send(request, { onSent, onHead });
    } catch (error) {
      this.signal.throwIfAborted();
      throw error;
    } finally {
      clearInterval(timer);
    }
  }
}
