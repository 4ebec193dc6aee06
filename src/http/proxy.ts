import type { AxiosProxyConfig } from 'axios';
import { getProxyForUrl } from 'proxy-from-env';
import { decodePercentEscapes } from '../urls.js';
import { isPrivateLiteral } from './addresses.js';
import { NetworkError } from './network-error.js';

/**
 * The proxy that the environment names for a URL, or false. axios can read those variables too, but it sends
 * the password without decoding it. If the proxy's URL is invalid, throws a NetworkError that does not contain it.
 */
export function getProxyConfig(url: URL): AxiosProxyConfig | false {
  const proxyUrl = getProxyForUrl(url.href);
  // A proxy would reach its own loopback and private network, not this machine's.
  if (!proxyUrl || isPrivateLiteral(url)) return false;
  const proxy = URL.parse(proxyUrl);
  if (!proxy) throw new NetworkError('proxy', 'it is not a valid URL; percent-encode any / ? # in its password');
  const [username, password] = [proxy.username, proxy.password].map(decodePercentEscapes);
  return {
    protocol: proxy.protocol,
    host: proxy.hostname.replace(/^\[|\]$/g, ''),
    port: Number(proxy.port || (proxy.protocol === 'https:' ? 443 : 80)),
    auth: username || password ? { username, password } : undefined,
  };
}
