import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import Sqlite from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { crawl } from '../../src/index.js';
import { createSkippingClock, createTempFile, lookUpLoopback, startTestServer } from './helpers.js';
import { reply } from './server.js';

export const formatLinks = (...hrefs) => hrefs.map((href) => `<a href="${href}">x</a>`).join('');
export const createStatusHandler = (code, headers) => (_, response) => reply(response, code, '', headers);
export const createRedirectHandler = (location, headers) => createStatusHandler(302, { location, ...headers });

/** A route is a page's HTML or a handler. Anything else is 404. */
export const startSite = (routes, options) =>
  startTestServer((request, response) => {
    const route = routes[request.url] ?? routes['*'] ?? createStatusHandler(404);
    return typeof route === 'string' ? reply(response, 200, route) : route(request, response);
  }, options);

/** Crawls a new site from `path`. `rows` has the report's URLs, without the site's origin. */
export async function crawlSite(routes, { path = '', ...options } = {}) {
  const clock = createSkippingClock();
  const server = await startSite(routes, { clock });
  const { urls, ...report } = await crawl(server.origin + path, {
    clock,
    lookup: lookUpLoopback,
    db: createTempFile(),
    ...options,
  });
  const short = (url) => url.replace(server.origin, '');
  return {
    ...server,
    ...report,
    rows: Object.fromEntries(urls.map((row) => [short(row.url), { ...row, referrers: row.referrers.map(short) }])),
  };
}

export const createFailOnceHandler = (first, later = createStatusHandler(200)) => {
  let requestCount = 0;
  return (request, response) => (requestCount++ === 0 ? first : later)(request, response);
};

export const createTypedHandler = (type, body) => (_, response) =>
  response.writeHead(200, type ? { 'content-type': type } : {}).end(body);

export const listBroken = (rows) =>
  Object.keys(rows)
    .filter((url) => rows[url].verdict === 'broken')
    .sort();

/** A site that refuses connections for a while, from its tenth request on. */
export async function startRestartingSite(pageFor, downMs) {
  let requestCount = 0;
  let timer;
  const server = http.createServer((request, response) => {
    if (++requestCount !== 10) return reply(response, 200, pageFor(request.url));
    server.close().closeAllConnections();
    timer = setTimeout(() => server.listen(port, '127.0.0.1'), downMs);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  onTestFinished(() => {
    clearTimeout(timer);
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${port}`;
}

/** A file from test/formats, about the site at `origin`. */
export function loadFixture(name, origin, path = createTempFile()) {
  new Sqlite(path)
    .exec(readFileSync(`test/formats/${name}.sql`, 'utf8').replaceAll('http://site.invalid', origin))
    .close();
  return path;
}
