import http, { type ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';
import { TLSSocket } from 'node:tls';
import { NetworkError, toNetworkError } from './network-error.js';

const MAX_HEADER_BYTES = 256 * 2 ** 10;

interface ExchangeOptions {
  url: URL;
  lookup: LookupFunction;
  isProxied: boolean;
  lenient?: boolean;
  timeoutMs: number;
  connectTimeoutMs?: number;
  /** Called once the request has been written to the socket. */
  onSent: () => void;
}

/**
 * One request, as a transport for axios. It has a deadline for the whole request: axios's `timeout` is an idle
 * timeout, which a slowly sent body never reaches.
 */
export class Exchange {
  /** Set once the deadline has passed. */
  timeoutError?: NetworkError;
  private outgoing?: ClientRequest;
  private abortError?: NetworkError;
  private readonly timers: NodeJS.Timeout[];

  constructor(private readonly options: ExchangeOptions) {
    const { timeoutMs, connectTimeoutMs } = options;
    this.timers = [setTimeout(() => this.timeOut(), timeoutMs)];
    if (connectTimeoutMs) this.timers.push(setTimeout(() => this.isConnected || this.timeOut(), connectTimeoutMs));
  }

  readonly request = (base: RequestOptions, onResponse: (response: IncomingMessage) => void): ClientRequest => {
    // axios calls this asynchronously, so the client may have closed already.
    if (this.abortError) throw this.abortError;
    const { url, lookup, lenient = false, onSent } = this.options;
    // axios drops an empty query, but a server may redirect to one.
    const path = url.search === '' && url.href.endsWith('?') ? `${base.path?.replace(/\?$/, '')}?` : base.path;
    const merged = { ...base, path, lookup, maxHeaderSize: MAX_HEADER_BYTES, insecureHTTPParser: lenient };
    this.outgoing = (base.protocol === 'https:' ? https : http).request(merged, onResponse);
    // Node would otherwise drop this response silently, and the request would never end.
    this.outgoing.once('upgrade', (_, socket) => {
      socket.destroy();
      this.outgoing?.emit('error', new NetworkError('malformed', 'HTTP 101'));
    });
    return this.outgoing.once('finish', onSent);
  };

  /** Throws if a proxy has refused to open the tunnel, which would look like a response from the host. */
  assertNotFromProxy({ socket, statusCode }: IncomingMessage): void {
    const { url, isProxied } = this.options;
    // A 407 is unambiguous: only a proxy sends it.
    if (!isProxied || url.protocol !== 'https:' || socket instanceof TLSSocket || statusCode === 407) return;
    socket.destroy();
    throw new NetworkError('proxy', `it answered HTTP ${statusCode}`);
  }

  /** Yields the chunks of a download. Each restarts the timeout. */
  async *streamBody(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of body) {
      this.timers[0].refresh();
      yield chunk;
    }
  }

  abort(error = new NetworkError('reset')): void {
    const { outgoing } = this;
    this.abortError = error;
    outgoing?.destroy(error);
    // While it waits for a proxy's tunnel, a request has no socket, and emits no error when destroyed.
    if (outgoing && !outgoing.socket) outgoing.emit('error', error);
  }

  /** Classifies an error. With a proxy, a failure to connect is the proxy's and not the host's. */
  toNetworkError(cause: unknown): NetworkError {
    const error = this.timeoutError ?? toNetworkError(cause);
    const isConnectError = ['no-host', 'refused', 'connect-timeout'].includes(error.kind);
    return this.options.isProxied && isConnectError ? new NetworkError('proxy', error.message) : error;
  }

  clearTimers(): void {
    this.timers.forEach(clearTimeout);
  }

  private get isConnected(): boolean {
    return this.outgoing?.socket?.connecting === false;
  }

  private timeOut(): void {
    this.timeoutError = new NetworkError(this.isConnected ? 'read-timeout' : 'connect-timeout');
    this.abort(this.timeoutError);
  }
}
