import { type Hint, PhiloError } from '../../errors.js';
import { formatCount, formatDuration } from '../../format.js';
import { getRedirectLocation, getRetryAfterMs, MAX_PAUSE_MS } from '../../http/headers.js';
import { NetworkError } from '../../http/network-error.js';
import { followRedirects, type RedirectStep } from '../../http/redirects.js';
import { type Attempt, retry } from '../../http/retry.js';
import type { RequestClass } from '../../http/wikimedia.js';
import { AccessDeniedError, ConnectionError } from '../../traversal/page-source.js';
import type { WikiRequest, WikiResponse, WikiTransport } from './transport.js';

const TIMEOUTS = { timeoutMs: 30_000, connectTimeoutMs: 5000 };
const MAX_REDIRECTS = 5;
const MAX_ATTEMPTS = 4;
/** A response with `Retry-After` says nothing against the page, so it gets more attempts. */
const MAX_ATTEMPTS_WITH_RETRY_AFTER = 7;
const REPLICATION_LAG_TIMEOUT_MS = 5 * 60_000;
const INITIAL_BACKOFF_MS = 1000;
const DEFAULT_PAUSE_MS = 5000;
/** A mistaken `Retry-After` must not block a host permanently. */
const MAX_BLOCK_MS = 86_400_000;
const RETRY_NOTICE_THRESHOLD_MS = 2500;
const CONNECT_FAILURES = new Set(['no-host', 'refused', 'network', 'proxy', 'handshake', 'connect-timeout']);
const PERMANENT_FAILURES = new Set(['too-large', 'certificate', 'incomplete-chain', 'private']);

/** An invalid response that a retry may cure. */
export class BadResponseError extends PhiloError {
  override name = 'BadResponseError';
}

/** The wiki's database replicas lag, and it asks robots to wait. */
export class ReplicationLagError extends BadResponseError {
  override name = 'ReplicationLagError';
}

/** A 401, a 403, or a challenge for browsers. */
export class ForbiddenError extends AccessDeniedError {
  override name = 'ForbiddenError';
}

export const readText = ({ body }: WikiResponse): string => new TextDecoder().decode(body);

type ResponseParser<Result> = (response: WikiResponse) => Result;

interface FailedAttempt {
  error: PhiloError;
  response?: WikiResponse;
  attempt: number;
  /** The time since the first attempt failed. */
  elapsedMs: number;
}

/** The retry policy for requests to one wiki. */
export class Connection {
  private hasConnected = false;

  constructor(readonly transport: WikiTransport) {}

  /** Retries until `parse` accepts a response. It rejects one with a BadResponseError, and never sees a 429 or 5xx. */
  get<Result>(
    url: URL,
    requestClass: RequestClass,
    parse: ResponseParser<Result>,
    options: Pick<WikiRequest, 'form' | 'headers'> = {},
  ): Promise<Result> {
    const { transport } = this;
    const request = { url, requestClass, ...TIMEOUTS, ...options };
    let firstFailureTime: number | undefined;
    return retry(transport, async (attempt): Promise<Attempt<Result>> => {
      const blockedMs = transport.wikiLimiters.get(url, requestClass).getBlockedMs();
      if (blockedMs > 0) throw createBlockedError(url, blockedMs);
      let response: WikiResponse | undefined;
      try {
        response = await transport.send(request);
        this.checkStatus(response);
        return { result: parse(response) };
      } catch (cause) {
        const error = this.requireRetryable(cause, url);
        firstFailureTime ??= transport.clock.monotonicNow();
        const elapsedMs = transport.clock.monotonicNow() - firstFailureTime;
        return { retryInMs: this.backOff(request, { error, response, attempt, elapsedMs }) };
      }
    });
  }

  /** Like `get`, but follows redirects. */
  async follow<Result>(startUrl: URL, requestClass: RequestClass, parse: ResponseParser<Result>): Promise<Result> {
    const toStep = (response: WikiResponse): RedirectStep<Result> => {
      const location = getRedirectLocation(response);
      return location === undefined ? { result: parse(response) } : { location };
    };
    const outcome = await followRedirects(startUrl, MAX_REDIRECTS, (url) => this.get(url, requestClass, toStep));
    if ('result' in outcome) return outcome.result;
    throw new BadResponseError('it keeps redirecting');
  }

  private checkStatus({ status, url, headers }: WikiResponse): void {
    this.hasConnected = true;
    const isChallenge = headers['cf-mitigated'] !== undefined;
    if (!isChallenge && (status === 429 || status >= 500)) throw new BadResponseError(`HTTP ${status}`);
    if (status === 407) {
      const hint = 'Check the credentials in https_proxy or http_proxy.';
      throw new AccessDeniedError('The proxy refused the request (HTTP 407).', { hint });
    }
    if (!isChallenge && status !== 401 && status !== 403) return;
    const hint: Hint = this.transport.hasContactFor(url)
      ? 'Check that your contact is a working email address or URL, and that the wiki is open to robots.'
      : (option) => `Wikis want to know who runs a robot: give your email address with ${option('contact')}.`;
    throw new ForbiddenError(`${url.host} refused the request (HTTP ${status}).`, { hint });
  }

  /** Returns `error` if another attempt may succeed, and otherwise throws. */
  private requireRetryable(error: unknown, { host }: URL): PhiloError {
    if (error instanceof BadResponseError) return error;
    if (!(error instanceof NetworkError) || PERMANENT_FAILURES.has(error.kind)) throw error;
    if (this.hasConnected || !CONNECT_FAILURES.has(error.kind)) return error;
    throw new ConnectionError(`Can't reach ${host}: ${error.message}.`, {
      hint: (option) => `Check the network and ${option('wiki')}, or try philo offline with ${option('wiki')} sample.`,
    });
  }

  /** Returns the delay before the next attempt, or pauses the whole host and returns 0. Throws after the last attempt. */
  private backOff(request: WikiRequest, { error, response, attempt, elapsedMs }: FailedAttempt): number {
    const { transport } = this;
    const { url, requestClass } = request;
    const retryAfterMs = response && getRetryAfterMs(response, transport.clock.now());
    if (retryAfterMs !== undefined && retryAfterMs > MAX_PAUSE_MS) {
      transport.wikiLimiters.get(url, requestClass).block(Math.min(retryAfterMs, MAX_BLOCK_MS));
      throw createBlockedError(url, retryAfterMs);
    }
    if (error instanceof ReplicationLagError) {
      if (elapsedMs > REPLICATION_LAG_TIMEOUT_MS) throw error;
      const remaining = formatDuration((REPLICATION_LAG_TIMEOUT_MS - elapsedMs) / 1000);
      if (attempt > 1)
        transport.notify('lag', `The databases of ${url.host} are behind (maxlag). Waiting for up to ${remaining}.`);
      transport.pause(request, Math.max(retryAfterMs ?? DEFAULT_PAUSE_MS, INITIAL_BACKOFF_MS));
      return 0;
    }
    if (attempt >= (retryAfterMs === undefined ? MAX_ATTEMPTS : MAX_ATTEMPTS_WITH_RETRY_AFTER)) throw error;
    const backoffMs = (response?.status === 429 ? DEFAULT_PAUSE_MS : INITIAL_BACKOFF_MS) * 2 ** (attempt - 1);
    const delayMs = Math.max(retryAfterMs ?? backoffMs, INITIAL_BACKOFF_MS);
    const message = `A request to ${url.host} failed: ${error.message}. Trying again in ${formatDuration(delayMs / 1000)}.`;
    if (elapsedMs + delayMs > RETRY_NOTICE_THRESHOLD_MS) transport.notify('retry', message);
    const affectsHost = retryAfterMs !== undefined || response?.status === 429 || response?.status === 503;
    if (affectsHost) transport.pause(request, delayMs);
    else transport.reportWait(message, delayMs);
    return affectsHost ? 0 : delayMs;
  }
}

const createBlockedError = ({ host }: URL, ms: number): AccessDeniedError =>
  new AccessDeniedError(`${host} asks for a pause of ${formatCount(Math.ceil(ms / 60_000), 'minute')}.`, {
    hint: 'Try again then.',
  });
