import { formatDuration } from '../../format.js';
import { createMonotonicClock, systemClock } from '../../http/clock.js';
import { NetworkError } from '../../http/network-error.js';
import { RateLimiter } from '../../http/rate-limiter.js';
import { createHostUsage, type Delay, getClassUsage, type Limits } from '../../http/usage.js';
import { getWikiLimits, type RequestClass } from '../../http/wikimedia.js';
import { isWikimedia } from '../../urls.js';
import { BadResponseError, ForbiddenError } from './connection.js';
import type { RouteState } from './rendered-pages.js';
import type { WikiRequest, WikiResponse, WikiTransport } from './transport.js';

const MIN_REPORTED_DELAY_MS = 900;
const SLOW_RESPONSE_MS = 1500;
/** Wikimedia's minimum pause after a 429 whose `Retry-After` is unknown. */
const HIDDEN_PAUSE_MS = 5000;
/** A browser gets the limits of a client with a contact. They keep it under the CDN's throttle too. */
const CONTEXT = { isWikimedia: false, hasContact: true, slowdown: 1, queueLength: 0, isApiInUse: false };
const API_LIMITS = getWikiLimits('api', CONTEXT);
/** Below the limits of 25 and 200, because the browser adds preflight delays and follows redirects on its own. */
const SHORT_WINDOW = { requests: 20, ms: 5000 };
const MINUTE_WINDOW = { requests: 195, ms: 60_000 };
/** Pages come from the REST API, which shares the limit for each minute with the Action API. */
const LIMITS = {
  api: { ...API_LIMITS, window: SHORT_WINDOW },
  pages: { concurrency: 3, intervalMs: API_LIMITS.intervalMs, window: SHORT_WINDOW },
  shared: { concurrency: Infinity, intervalMs: 0, window: MINUTE_WINDOW },
} satisfies Record<string, Limits>;

export interface Wait {
  /** A sentence that names the cause. */
  message: string;
  /** When the wait ends, in milliseconds since 1970, if that is known. */
  until?: number;
}

const clock = createMonotonicClock(systemClock, () => performance.now());
const createHostState = () => ({
  usage: createHostUsage(),
  pauseReason: '',
  route: 'undecided' as RouteState['route'],
});
/** All calls in a document share a host's limits, and Wikimedia's wikis count as one host. */
const hostStates = new Map<string, ReturnType<typeof createHostState>>();

/** Sends the requests of one call with `fetch`, within the Robot policy's limits. */
export class BrowserTransport implements WikiTransport {
  readonly clock = clock;
  readonly hostState: ReturnType<typeof createHostState>;
  readonly wikiLimiters = {
    get: (_: URL, requestClass: RequestClass): RateLimiter => this.limiters[requestClass],
    isWikimedia,
    reportDelay: (_: URL, delay: Delay): void => this.reportDelay(delay),
  };
  private readonly limiters = {
    api: this.createLimiter('api'),
    pages: this.createLimiter('pages'),
    shared: this.createLimiter('shared'),
  };
  private wait: Wait | null = null;
  private pendingCount = 0;
  private failureCount = 0;

  /** `onWait` is called when a request is delayed, and with null when it has been answered. */
  constructor(
    private readonly apiUrl: URL,
    readonly signal: AbortSignal,
    private readonly onWait?: (wait: Wait | null) => void,
  ) {
    const key = isWikimedia(apiUrl) ? 'wikimedia' : apiUrl.host;
    this.hostState = hostStates.get(key) ?? createHostState();
    hostStates.set(key, this.hostState);
  }

  async send(request: WikiRequest): Promise<WikiResponse> {
    const { limiters, signal } = this;
    const sendInClass = (onSent: () => void): Promise<WikiResponse> =>
      limiters[request.requestClass].schedule(() => {
        onSent();
        return this.fetchResponse(request);
      }, signal);
    this.pendingCount++;
    const response = await limiters.shared.schedule(sendInClass, signal).finally(() => this.pendingCount--);
    if (this.wait && this.pendingCount === 0 && (this.wait.until ?? 0) <= clock.now()) this.setWait(null);
    return response;
  }

  pause(_: WikiRequest, ms: number, reason = `${this.apiUrl.host} has asked for a pause`): void {
    this.hostState.pauseReason = reason;
    this.limiters.shared.pause(ms);
  }

  reportWait(message: string, ms: number): void {
    if (ms >= MIN_REPORTED_DELAY_MS) this.setWait({ message, until: clock.now() + ms });
  }

  /** A page has no log, and `reportWait` covers every delay. */
  notify(): void {}

  hasContactFor(): boolean {
    return true;
  }

  private async fetchResponse(request: WikiRequest): Promise<WikiResponse> {
    const url = new URL(request.url);
    if (request.requestClass === 'api') url.searchParams.set('origin', '*');
    // It is meant for unattended work, and a reader is waiting.
    url.searchParams.delete('maxlag');
    const startedAt = clock.monotonicNow();
    const timeout = AbortSignal.timeout(request.timeoutMs);
    const timer = setTimeout(() => this.setWait({ message: `Waiting for ${url.host} to answer.` }), SLOW_RESPONSE_MS);
    try {
      const response = await fetch(url, {
        headers: { 'Api-User-Agent': `philo-browser (${getDocumentOrigin() ?? 'local file'})` },
        credentials: 'omit',
        signal: AbortSignal.any([this.signal, timeout]),
        ...(request.form && { method: 'POST', body: request.form }),
      });
      // The browser followed the redirect with a second request, which counts too.
      for (const name of response.redirected ? [request.requestClass, 'shared'] : [])
        getClassUsage(this.hostState.usage, name).recent.push(clock.monotonicNow());
      const body = new Uint8Array(await response.arrayBuffer());
      const [headers, durationMs] = [Object.fromEntries(response.headers), clock.monotonicNow() - startedAt];
      this.failureCount = 0;
      return { url: new URL(response.url || url), status: response.status, headers, body, durationMs };
    } catch {
      this.signal.throwIfAborted();
      throw timeout.aborted ? new NetworkError('read-timeout') : this.handleOpaqueFailure(request);
    } finally {
      clearTimeout(timer);
    }
  }

  /** `fetch` does not tell a network failure from a response without CORS headers. */
  private handleOpaqueFailure(request: WikiRequest): Error {
    const { url, requestClass } = request;
    // Wikimedia's 429 has no CORS headers for a local file.
    if (!getDocumentOrigin()) {
      const reason = `${url.host} is unreachable or has asked for a pause`;
      this.pause(request, HIDDEN_PAUSE_MS * 2 ** Math.min(this.failureCount++, 2), reason);
    }
    // By default, MediaWiki's REST API refuses other origins. This error switches to the Action API.
    if (requestClass === 'pages' && this.hostState.route === 'undecided' && !isWikimedia(url))
      return new ForbiddenError(`Can't reach ${url.host}.`, { hint: 'Check the network, and try again.' });
    return new BadResponseError('there is no network, or the browser blocked the response');
  }

  private createLimiter(requestClass: keyof typeof LIMITS): RateLimiter {
    return new RateLimiter({
      requestClass,
      clock,
      update: (change) => change(this.hostState.usage),
      getLimits: () => LIMITS[requestClass],
      onDelay: (delay) => this.reportDelay(delay),
    });
  }

  private reportDelay({ cause, ms }: Delay): void {
    const { host } = this.apiUrl;
    if (cause !== 'other process') {
      const reason =
        cause === 'pause' ? `because ${this.hostState.pauseReason}` : `to stay within the limits of ${host}`;
      this.reportWait(`Waiting ${formatDuration(ms / 1000)}, ${reason}.`, ms);
    } else if (ms >= SLOW_RESPONSE_MS && !this.wait) this.setWait({ message: `Waiting for ${host} to answer.` });
  }

  private setWait(wait: Wait | null): void {
    this.wait = wait;
    this.onWait?.(wait);
  }
}

/** Returns undefined for a local file or a sandboxed frame. */
function getDocumentOrigin(): string | undefined {
  const origin: unknown = Reflect.get(globalThis, 'origin');
  return typeof origin === 'string' && origin.startsWith('http') ? origin : undefined;
}
