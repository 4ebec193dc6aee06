import { getErrorCode, getErrorMessage, PhiloError } from '../errors.js';

const DESCRIPTIONS = {
  'no-host': 'no such host',
  refused: 'connection refused',
  /** The local network has failed, not the host. */
  network: 'the network is unreachable',
  proxy: 'the proxy that https_proxy or http_proxy names failed',
  reset: 'the connection was reset',
  'connect-timeout': 'connection timed out',
  'read-timeout': 'the response timed out',
  'too-large': 'the response is too large',
  malformed: 'the response is truncated or malformed',
  handshake: 'the TLS handshake failed',
  certificate: 'bad certificate',
  'incomplete-chain': 'incomplete certificate chain',
  private: 'private address',
} as const;

export type NetworkErrorKind = keyof typeof DESCRIPTIONS;

/** A request that got no complete response. */
export class NetworkError extends PhiloError {
  override name = 'NetworkError';

  constructor(
    readonly kind: NetworkErrorKind,
    detail?: string,
  ) {
    super(detail ? `${DESCRIPTIONS[kind]} (${detail})` : DESCRIPTIONS[kind], { code: 'network' });
  }
}

const KINDS_BY_CODE: [RegExp, NetworkErrorKind][] = [
  [/^(ENOTFOUND|ENODATA|EAI_NODATA|EAI_NONAME)$/, 'no-host'],
  [/^(ECONNREFUSED|EHOSTUNREACH)$/, 'refused'],
  [/^(EAI_|ENETUNREACH|ENETDOWN|EADDRNOTAVAIL|EMFILE|ENFILE|ENOBUFS|EPERM|EACCES)/, 'network'],
  [/^ETIMEDOUT$/, 'connect-timeout'],
  [/^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/, 'incomplete-chain'],
  [/^(?!ERR_SSL_).*CERT|^INVALID_(CA|PURPOSE)$/, 'certificate'],
  [/^(ERR_(TLS|SSL)_|EPROTO$)/, 'handshake'],
  [/^ERR_BUFFER_TOO_LARGE$/, 'too-large'],
  [/^(Z_|HPE_|ERR__)/, 'malformed'],
];

export function toNetworkError(error: unknown): NetworkError {
  const cause = error instanceof Error && error.cause instanceof NetworkError ? error.cause : error;
  if (cause instanceof NetworkError) return cause;
  const code = getErrorCode(error);
  const kind = KINDS_BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? 'reset';
  return new NetworkError(kind, code || getErrorMessage(error));
}
