import type { CookieJar } from 'tough-cookie';
import { isPrivateLiteral } from '../http/addresses.js';
import type { HttpClient } from '../http/client.js';
import { getRedirectLocation, getRetryAfterMs, MAX_PAUSE_MS, type ResponseHead } from '../http/headers.js';
import { NetworkError } from '../http/network-error.js';
import type { RateLimiter } from '../http/rate-limiter.js';
import { followRedirects, type RedirectStep } from '../http/redirects.js';
import type { HttpResponse } from '../http/response.js';
import { retry } from '../http/retry.js';
import { getHostKey } from './sites.js';
import {
  classifyBadRedirect,
  classifyNetworkError,
  classifyResponse,
  classifyUnrequestable,
  type LinkStatus,
  OK,
} from './verdicts.js';

const DEFAULT_TIMEOUT_SECONDS = 20;
const MAX_REDIRECTS = 20;
const MAX_429_ATTEMPTS = 3;
const DEFAULT_429_PAUSE_MS = 2000;
/** A host that has answered 429 this many times in a row gets no requests for the rest of the run. */
const MAX_CONSECUTIVE_429S = 24;
const RETRY_DELAY_MS = 2000;
/** If this many host names fail to resolve and no public host has answered, the local network is assumed to be down. */
const OFFLINE_HOSTNAME_COUNT = 5;

/** The result of one request. It has a `head` but no `response` if reading the body failed. */
interface CheckResult extends LinkStatus {
  head?: ResponseHead;
  response?: HttpResponse;
}

/** The result for a link, which is that of the last request of its redirect chain. */
export interface RedirectChain extends CheckResult {
  /** The link itself, then each redirect's target. `status` is null without a response. */
  urls: { url: URL; status: number | null; location?: string }[];
  endedAt: number;
}

export interface LinkCheckerOptions {
  getLimiter: (url: URL) => RateLimiter;
  getHeaders?: (url: URL) => Record<string, string> | undefined;
  timeoutSeconds?: number;
  allowPrivate?: boolean;
  /** Statuses that count as ok, besides 2xx. */
  accept?: readonly number[];
}

export interface CheckOptions {
  /** Called before each request. If it returns a status, the chain ends without that request. */
  precheck?: (url: URL, hasCookies: boolean) => Promise<LinkStatus | undefined>;
  /** Unless it returns true, the response is aborted after its headers. */
  shouldReadBody?: (head: ResponseHead) => boolean;
}

/** Checks links as a browser would open them: by GET, through redirects, with cookies. */
export class LinkChecker {
  private readonly pending = new Map<string, { result: Promise<CheckResult>; options: CheckOptions }>();
  /** The count for each host. */
  private readonly consecutive429s = new Map<string, number>();
  private readonly respondingOrigins = new Set<string>();
  private readonly unresolvedHostnames = new Set<string>();
  private hasNetwork = false;

  constructor(
    private readonly client: HttpClient,
    private readonly options: LinkCheckerOptions,
  ) {}

  /** A failed request is a verdict, not an error. Rejects only when the client's signal aborts. */
  async check(link: URL, options: CheckOptions = {}): Promise<RedirectChain> {
    const urls: RedirectChain['urls'] = [];
    let jar: CookieJar | undefined;
    const outcome = await followRedirects(link, MAX_REDIRECTS, async (url): Promise<RedirectStep<CheckResult>> => {
      this.client.signal.throwIfAborted();
      const cookie = jar?.getCookieStringSync(url.href) ?? '';
      const result: CheckResult =
        classifyUnrequestable(url) ??
        (await options.precheck?.(url, cookie !== '')) ??
        (await this.requestShared(url, cookie, options));
      const location = result.response && getRedirectLocation(result.response);
      urls.push({ url, status: result.head?.status ?? null, location });
      if (!result.response || location === undefined) return { result };
      jar = await storeCookies(jar, result.response);
      return { location };
    });
    const end = 'result' in outcome ? outcome.result : classifyBadRedirect(outcome);
    // A parked domain redirects every link to its home page, but so may a reorganized site, so the link stays ok.
    const isRedirectedHome =
      end.verdict === 'ok' && urls[urls.length - 1].url.pathname === '/' && link.pathname !== '/';
    const reason = isRedirectedHome ? 'redirects to the home page' : end.reason;
    return { ...end, reason, urls, endedAt: this.client.clock.monotonicNow() };
  }

  /** A refused connection is retried only if that server has responded in this run. */
  isRetryable({ temporary, errorKind, urls }: RedirectChain): boolean {
    return errorKind === 'refused' ? this.respondingOrigins.has(urls[urls.length - 1].url.origin) : temporary === true;
  }

  /** Retries a failed check after a delay. Returns `first` if it is not retryable. */
  async recheck(first: RedirectChain, options?: CheckOptions): Promise<RedirectChain> {
    if (!this.isRetryable(first)) return first;
    const { clock, signal } = this.client;
    const delayMs = first.endedAt + RETRY_DELAY_MS - clock.monotonicNow();
    if (delayMs > 0) await clock.sleep(delayMs, signal);
    return this.check(first.urls[0].url, options);
  }

  /** Concurrent chains through one URL share its request. */
  private requestShared(url: URL, cookie: string, options: CheckOptions): Promise<CheckResult> {
    const key = `${url.href} ${cookie}`;
    const shared = this.pending.get(key);
    if (shared && shared.options.shouldReadBody === options.shouldReadBody) return shared.result;
    const result = this.requestWithRetries(url, cookie, options).finally(() => this.pending.delete(key));
    this.pending.set(key, { result, options });
    return result;
  }

  private requestWithRetries(url: URL, cookie: string, options: CheckOptions): Promise<CheckResult> {
    const host = getHostKey(url);
    return retry<CheckResult>(this.client, async (attempt) => {
      if ((this.consecutive429s.get(host) ?? 0) >= MAX_CONSECUTIVE_429S)
        return { result: { verdict: 'unverified', reason: 'HTTP 429', detail: 'the host keeps refusing' } };
      const result = await this.send(url, cookie, options);
      const { response, verdict } = result;
      if (!response) return { result };
      const pauseMs = getRetryAfterMs(response, this.client.clock.now());
      const isPauseTooLong = (pauseMs ?? 0) > MAX_PAUSE_MS;
      if (response.status === 503 && isPauseTooLong && verdict !== 'ok')
        return {
          result: { ...result, verdict: 'unverified', detail: 'unavailable for over 10 minutes', temporary: false },
        };
      const count = isPauseTooLong ? MAX_CONSECUTIVE_429S : (this.consecutive429s.get(host) ?? 0) + 1;
      this.consecutive429s.set(host, response.status === 429 ? count : 0);
      if (response.status !== 429 || verdict === 'ok' || isPauseTooLong || attempt === MAX_429_ATTEMPTS)
        return { result };
      // With a Retry-After, the client has paused the host already.
      if (pauseMs === undefined)
        this.client.pause({ url, limiter: this.options.getLimiter(url) }, DEFAULT_429_PAUSE_MS * 2 ** (attempt - 1));
      return { retryInMs: 0 };
    });
  }

  private async send(url: URL, cookie: string, { shouldReadBody }: CheckOptions): Promise<CheckResult> {
    const { getLimiter, getHeaders, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, allowPrivate, accept } = this.options;
    const headers = { ...getHeaders?.(url) };
    if (cookie) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
    let head: ResponseHead | undefined;
    try {
      const response = await this.client.send({
        url,
        limiter: getLimiter(url),
        timeoutMs: timeoutSeconds * 1000,
        headers,
        rejectPrivate: !allowPrivate,
        lenient: true,
        shouldReadBody: (received) => {
          head = received;
          if (!this.respondingOrigins.has(url.origin)) this.hasNetwork ||= !isPrivateLiteral(url);
          this.respondingOrigins.add(url.origin);
          return shouldReadBody?.(received) ?? false;
        },
      });
      return { ...(accept?.includes(response.status) ? OK : classifyResponse(response)), head, response };
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
      return { ...this.classifyError(error, url), head };
    }
  }

  private classifyError(error: NetworkError, url: URL): LinkStatus {
    if (error.kind !== 'no-host') return classifyNetworkError(error);
    if (this.hasNetwork) return { ...classifyNetworkError(error), temporary: this.respondingOrigins.has(url.origin) };
    const isOffline = this.unresolvedHostnames.add(url.hostname).size >= OFFLINE_HOSTNAME_COUNT;
    return { ...classifyNetworkError(isOffline ? new NetworkError('network') : error), temporary: true };
  }
}

async function storeCookies(
  jar: CookieJar | undefined,
  { url, cookies }: HttpResponse,
): Promise<CookieJar | undefined> {
  if (!cookies) return jar;
  const updated = jar ?? new (await import('tough-cookie')).CookieJar(undefined, { looseMode: true });
  for (const cookie of cookies) updated.setCookieSync(cookie, url.href, { ignoreError: true });
  return updated;
}
