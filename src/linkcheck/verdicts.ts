import type { ResponseHead } from '../http/headers.js';
import type { NetworkError, NetworkErrorKind } from '../http/network-error.js';
import type { BadRedirect } from '../http/redirects.js';

/** `unverified` is for responses that prove nothing about the link, and `skipped` for links not requested. */
export type Verdict = 'ok' | 'broken' | 'unverified' | 'skipped';

export interface LinkStatus {
  verdict: Verdict;
  /** One of a few fixed phrases, such as `HTTP 404`. */
  reason: string | null;
  detail?: string;
  /** Whether the failure may be temporary, so that the link is retried late in the run. */
  temporary?: boolean;
  /** Set if there was no complete response. */
  errorKind?: NetworkErrorKind;
}

export const OK: LinkStatus = { verdict: 'ok', reason: null };
export const INVALID_URL: LinkStatus = { verdict: 'broken', reason: 'Invalid URL' };
const CONNECTION_ERROR = 'Connection error';
export const createSkipped = (reason: string): LinkStatus => ({ verdict: 'skipped', reason });

const BOT_BLOCKING_STATUSES = new Set([401, 403, 407, 408, 429]);

/** The verdict for a URL that must not be requested, or undefined. */
export function classifyUnrequestable({ pathname }: URL): LinkStatus | undefined {
  // It answers 404 by design: a script turns the link into a mailto: address.
  return pathname === '/cdn-cgi/l/email-protection'
    ? createSkipped('an email address that Cloudflare hides')
    : undefined;
}

/** The verdict on a redirect that can't be followed. */
export function classifyBadRedirect({ fault, location }: BadRedirect): LinkStatus {
  if (fault === 'not http') return createSkipped(`redirects to a ${new URL(location).protocol} address`);
  return fault === 'invalid' ? INVALID_URL : { verdict: 'broken', reason: 'Too many redirects' };
}

export function classifyResponse({ status, headers, mayBeFromProxy }: ResponseHead): LinkStatus {
  const reason = `HTTP ${status}`;
  if (headers['cf-mitigated'] || headers['x-amzn-waf-action'] || headers['x-vercel-mitigated']) {
    return { verdict: 'unverified', reason, detail: 'a bot challenge' };
  }
  if (status >= 200 && status < 300) return OK;
  if (status === 403 && mayBeFromProxy) return { verdict: 'unverified', reason, detail: 'from the proxy or the site' };
  if (status < 400 || status >= 600 || BOT_BLOCKING_STATUSES.has(status)) return { verdict: 'unverified', reason };
  return { verdict: 'broken', reason, temporary: status >= 500 };
}

const STATUS_BY_ERROR_KIND: Record<NetworkErrorKind, LinkStatus> = {
  'no-host': { verdict: 'broken', reason: CONNECTION_ERROR },
  refused: { verdict: 'broken', reason: CONNECTION_ERROR, temporary: true },
  certificate: { verdict: 'broken', reason: CONNECTION_ERROR },
  network: { verdict: 'unverified', reason: CONNECTION_ERROR, temporary: true },
  proxy: { verdict: 'unverified', reason: CONNECTION_ERROR, temporary: true },
  // Browsers accept some old servers that OpenSSL rejects.
  handshake: { verdict: 'unverified', reason: CONNECTION_ERROR, temporary: true },
  reset: { verdict: 'unverified', reason: CONNECTION_ERROR, temporary: true },
  malformed: { verdict: 'unverified', reason: CONNECTION_ERROR, temporary: true },
  'connect-timeout': { verdict: 'unverified', reason: 'Connect timeout' },
  'read-timeout': { verdict: 'unverified', reason: 'Read timeout' },
  'incomplete-chain': { verdict: 'unverified', reason: 'Certificate with an incomplete chain' },
  'too-large': { verdict: 'ok', reason: 'too large to read for links' },
  private: createSkipped('private address'),
};

export function classifyNetworkError({ kind, message }: NetworkError): LinkStatus {
  const status = STATUS_BY_ERROR_KIND[kind];
  return { ...status, errorKind: kind, detail: status.reason === CONNECTION_ERROR ? message : undefined };
}

export const formatReason = ({ reason, detail }: LinkStatus): string | null =>
  detail ? `${reason}: ${detail}` : reason;
