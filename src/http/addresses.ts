import { lookup as dnsLookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { NetworkError } from './network-error.js';

export const systemLookup: LookupFunction = dnsLookup;

function isPrivate(address: string): boolean {
  const parsed = ipaddr.process(address);
  // IPv6-only networks reach IPv4 hosts through addresses that embed the IPv4 address.
  if (parsed.range() === 'rfc6052') return isPrivate(parsed.toByteArray().slice(12).join('.'));
  return parsed.range() !== 'unicast';
}

/** Whether the host is a private IP address or localhost. Another host name may still resolve to a private address. */
export function isPrivateLiteral({ hostname }: URL): boolean {
  const host = hostname.replace(/^\[|\]$|\.$/g, '');
  return ipaddr.isValid(host) ? isPrivate(host) : /(^|\.)localhost$/.test(host);
}

/** Fails for private addresses. It checks the addresses that the socket will use, which prevents DNS rebinding. */
export function createPublicLookup(lookup: LookupFunction): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, options, (error, result, family) => {
      const addresses = typeof result === 'string' ? [result] : (result ?? []).map(({ address }) => address);
      callback(error ?? (addresses.some(isPrivate) ? new NetworkError('private') : null), result, family);
    });
}

export function resolvesToPrivate(url: URL, lookup: LookupFunction): Promise<boolean> {
  if (isPrivateLiteral(url)) return Promise.resolve(true);
  return new Promise((resolve) => {
    createPublicLookup(lookup)(url.hostname, { all: true }, (error) => resolve(error instanceof NetworkError));
  });
}
