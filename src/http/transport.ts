import { setMaxListeners } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';
import axios, { Axios } from 'axios';
import { PhiloError } from '../errors.js';
import { decodePercentEscapes, removeCredentials } from '../urls.js';
import { createPublicLookup } from './addresses.js';
import { Exchange } from './exchange.js';
import type { ResponseHead } from './headers.js';
import { NetworkError } from './network-error.js';
import { getProxyConfig } from './proxy.js';
import { type HttpResponse, readBody } from './response.js';

export const MAX_BODY_BYTES = 32 * 2 ** 20;
/** Draining a body of this size is cheaper than a new connection. */
const DRAIN_BYTES = 64 * 2 ** 10;

export const HTTP_LIBRARY = `axios/${axios.VERSION}`;

export interface TransportRequest {
  url: URL;
  /** For the whole request. With a `sink`, it is an idle timeout. */
  timeoutMs: number;
  connectTimeoutMs?: number;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  form?: URLSearchParams;
  /** By default every body is read. */
  shouldReadBody?: (head: ResponseHead) => boolean;
  /** Streams the body, of any size, in place of `HttpResponse.body`. A PhiloError that it throws is passed on. */
  sink?: (head: ResponseHead, chunks: AsyncIterable<Buffer>) => Promise<void>;
  rejectPrivate?: boolean;
  /** Accepts malformed headers, as browsers do. The body's length is then unreliable, so only link checks use it. */
  lenient?: boolean;
}

interface Listeners {
  onSent(): void;
  onHead(head: ResponseHead): void;
}

/** Sends requests through axios. It applies no rate limits, and follows no redirects. */
export class Transport {
  private readonly axios = new Axios({
    adapter: 'http',
    responseType: 'stream',
    decompress: false,
    maxRedirects: 0,
    validateStatus: null,
  });
  private readonly closeController = new AbortController();
  /** Guarded requests have their own sockets, so they never reuse one to a private address. */
  private readonly agents = {
    open: createAgents(this.closeController.signal),
    guarded: createAgents(this.closeController.signal),
  };
  private readonly exchanges = new Set<Exchange>();
  private readonly credentials = new Map<string, { username: string; password: string }>();

  constructor(
    private readonly userAgent: string,
    private readonly lookup: LookupFunction,
  ) {
    setMaxListeners(0, this.closeController.signal);
  }

  /** Stores the user name and password of `url` for its origin, and returns it without them. */
  extractCredentials(url: URL): URL {
    const [username, password] = [url.username, url.password].map(decodePercentEscapes);
    if (username || password) this.credentials.set(url.origin, { username, password });
    return new URL(removeCredentials(url.href));
  }

  close(): void {
    this.closeController.abort();
    for (const exchange of this.exchanges) exchange.abort();
  }

  /** Resolves for any status. Throws a NetworkError if there is no complete response. */
  async send(request: TransportRequest, { onSent, onHead }: Listeners): Promise<HttpResponse> {
    // A request may have passed its rate limiter just before the close. Its socket would fail before anything listens.
    this.closeController.signal.throwIfAborted();
    const { url, form, rejectPrivate, sink } = request;
    const lookup = rejectPrivate ? createPublicLookup(this.lookup) : this.lookup;
    const agents = this.agents[rejectPrivate ? 'guarded' : 'open'];
    // A proxy would resolve the name itself, which bypasses the check for private addresses.
    const proxy = !rejectPrivate && getProxyConfig(url);
    const exchange = new Exchange({ ...request, lookup, isProxied: Boolean(proxy), onSent });
    this.exchanges.add(exchange);
    const startedAt = performance.now();
    try {
      const { data: stream } = await this.axios.request<IncomingMessage>({
        url: url.href,
        method: form ? 'POST' : 'GET',
        data: form?.toString(),
        headers: {
          'User-Agent': this.userAgent,
          Accept: 'text/html,application/xhtml+xml,*/*;q=0.8',
          'Accept-Encoding': sink ? 'identity' : 'gzip, br',
          ...request.headers,
        },
        proxy,
        auth: this.credentials.get(url.origin),
        transport: exchange,
        ...agents,
      });
      exchange.assertNotFromProxy(stream);
      const mayBeFromProxy = Boolean(proxy) && url.protocol === 'http:';
      // Set-Cookie is the only header that Node returns as an array.
      const { 'set-cookie': cookies, ...headers } = stream.headers;
      const head = { url, status: stream.statusCode ?? 0, headers: headers as ResponseHead['headers'], mayBeFromProxy };
      onHead(head);
      const shouldRead = request.shouldReadBody?.(head) ?? true;
      if (shouldRead && sink) await sink(head, exchange.streamBody(stream));
      const body = await (shouldRead && !sink ? readBody(stream, MAX_BODY_BYTES) : discardBody(stream));
      // A body without a length ends when the timeout aborts it, and would look complete.
      if (exchange.timeoutError) throw exchange.timeoutError;
      return { ...head, body, cookies, durationMs: performance.now() - startedAt };
    } catch (error) {
      if (!(error instanceof PhiloError) || error instanceof NetworkError) throw exchange.toNetworkError(error);
      exchange.abort();
      throw error;
    } finally {
      exchange.clearTimers();
      this.exchanges.delete(exchange);
    }
  }
}

/** The signal closes every socket, also those to a proxy, for which axios makes an agent from these options. */
function createAgents(signal: AbortSignal): { httpAgent: http.Agent; httpsAgent: https.Agent } {
  // Idle sockets close, or a run over thousands of hosts would run out of them.
  const idle = { keepAlive: true, timeout: 15_000 };
  // By default Node drops an address after 250 ms to try the next, which fails a distant host on a network without IPv6.
  const options = { ...idle, signal, autoSelectFamilyAttemptTimeout: 2000 };
  return { httpAgent: new http.Agent(options), httpsAgent: new https.Agent(options) };
}

/** Keeps the connection if the body has already arrived, and otherwise closes it. */
async function discardBody(stream: IncomingMessage): Promise<Buffer> {
  if (stream.complete && !stream.destroyed) await readBody(stream, DRAIN_BYTES).catch(() => {});
  stream.destroy();
  return Buffer.alloc(0);
}
