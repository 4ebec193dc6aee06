import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

/** Rejects cross-site requests, and requests for another host name (DNS rebinding). */
export const requireSameOrigin: MiddlewareHandler = async (context, next) => {
  const { host = '', origin = `http://${host}`, 'sec-fetch-site': site = 'none' } = context.req.header();
  const isCrossSiteCall = context.req.path.startsWith('/api/') && site !== 'same-origin' && site !== 'none';
  if (!LOOPBACK_HOST.test(host) || origin !== `http://${host}` || isCrossSiteCall) {
    return context.text('philo answers only its own page.', 403);
  }
  return next();
};

export const securityHeaders: MiddlewareHandler = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    imgSrc: ["'self'", 'data:'],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
});
