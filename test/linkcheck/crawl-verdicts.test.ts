import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createTempDirectory, runPhilo } from '../support/helpers.js';
import { reply } from '../support/server.js';
import {
  crawlSite,
  createFailOnceHandler,
  createRedirectHandler,
  createStatusHandler,
  formatLinks,
  startSite,
} from '../support/site.js';

test.each([
  ['a challenge', createStatusHandler(403, { 'cf-mitigated': 'challenge' }), 'unverified'],
  ['a challenge with 503', createStatusHandler(503, { 'cf-mitigated': 'challenge' }), 'unverified'],
  ['a plain 403', createStatusHandler(403), 'unverified'],
  ['999', createStatusHandler(999), 'unverified'],
  ['404', createStatusHandler(404), 'broken'],
  ['a 429 that persists', createStatusHandler(429, { 'retry-after': '10' }), 'unverified'],
  ['a 429 that passes', createFailOnceHandler(createStatusHandler(429, { 'retry-after': '10' })), 'ok'],
  ['a 503 that passes', createFailOnceHandler(createStatusHandler(503)), 'ok'],
  ['a reset that passes', createFailOnceHandler((_, response) => response.destroy()), 'ok'],
  ['a 500 that stays', createStatusHandler(500), 'broken'],
  [
    'a cookie first',
    (request, response) =>
      (request.headers.cookie === 'k=1'
        ? createStatusHandler(200)
        : createRedirectHandler('/p', { 'set-cookie': 'k=1' }))(request, response),
    'ok',
  ],
  ['a redirect to itself', createRedirectHandler('/p'), 'broken'],
  ['a wrong answer to HEAD', (request, response) => reply(response, request.method === 'HEAD' ? 404 : 200), 'ok'],
  ['a header of 20 kB', createStatusHandler(200, { 'content-security-policy': 'x'.repeat(20_000) }), 'ok'],
  [
    'a malformed header',
    (request) => request.socket.end('HTTP/1.1 200 OK\nX-Odd: a\x01b\nContent-Length: 0\n\n'),
    'ok',
  ],
  ['an endless download', (_, response) => response.writeHead(200, { 'content-type': 'video/mp4' }).write('x'), 'ok'],
  ['a 503 for an hour', createStatusHandler(503, { 'retry-after': '3600' }), 'unverified'],
  [
    '101',
    (request) => request.socket.write('HTTP/1.1 101 Hi\r\nUpgrade: x\r\nConnection: Upgrade\r\n\r\n'),
    'unverified',
  ],
  [
    'a page without a length that stalls',
    (request) => request.socket.write('HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\nx'),
    'unverified',
  ],
  [
    'an unsafe charset',
    (_, response) => reply(response, 200, 'x', { 'content-type': 'text/html; charset=iso-2022-kr' }),
    'ok',
  ],
  ['no answer', () => {}, 'unverified'],
  [
    'a page that never ends',
    (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).write('x'),
    'unverified',
  ],
])('classifies %s', async (_, route, verdict) => {
  expect((await crawlSite({ '/': formatLinks('/p'), '/p': route }, { timeoutSeconds: 2 })).rows['/p'].verdict).toBe(
    verdict,
  );
});

test('each redirect hop is a row with the verdict of the end', async () => {
  const { rows } = await crawlSite({
    '/': formatLinks('/a', '/old', '/parked'),
    '/a': createStatusHandler(301, { location: '/b' }),
    '/b': createRedirectHandler('/gone'),
    '/old': createRedirectHandler('/guide/error-codes'),
    '/guide/error-codes': '',
    '/parked': createRedirectHandler('/'),
  });
  expect(rows).toMatchObject({
    '/a': { status: 301, verdict: 'broken' },
    '/b': { status: 302, verdict: 'broken', referrers: ['/a'] },
    '/gone': { status: 404 },
    '/old': { verdict: 'ok', reason: null },
    '/parked': { verdict: 'ok', reason: 'redirects to the home page' },
  });
});

test('an empty query is sent, and a failed handshake proves nothing', async () => {
  const home = (request, response) => reply(response, 200, formatLinks('/a', `https://${request.headers.host}/`));
  const { rows, port } = await crawlSite({ '/': home, '/a': createRedirectHandler('/a?'), '/a?': '' });
  expect([rows['/a'].verdict, rows[`https://127.0.0.1:${port}/`].verdict]).toEqual(['ok', 'unverified']);
});

describe.skipIf(spawnSync('openssl', ['version']).error)('TLS', () => {
  test('a whole chain is ok, an incomplete one unverified, and a self-signed certificate broken', async () => {
    const cwd = createTempDirectory();
    const issue = (name, issuer, extension) => {
      const signer = issuer ? ['-CA', `${issuer}.pem`, '-CAkey', `${issuer}.key`] : [];
      execFileSync(
        'openssl',
        [
          'req',
          '-x509',
          '-newkey',
          'ec',
          '-pkeyopt',
          'ec_paramgen_curve:P-256',
          '-nodes',
          '-subj',
          `/CN=${name}`,
          '-keyout',
          `${name}.key`,
          '-out',
          `${name}.pem`,
          '-addext',
          extension,
          ...signer,
        ],
        { cwd, stdio: 'ignore' },
      );
      return { key: readFileSync(join(cwd, `${name}.key`)), cert: readFileSync(join(cwd, `${name}.pem`), 'utf8') };
    };
    issue('root', null, 'keyUsage=keyCertSign');
    const middle = issue('middle', 'root', 'keyUsage=keyCertSign');
    const [leaf, own] = [
      issue('leaf', 'middle', 'subjectAltName=IP:127.0.0.1'),
      issue('own', null, 'subjectAltName=IP:127.0.0.1'),
    ];
    const servers = await Promise.all(
      [{ ...leaf, cert: leaf.cert + middle.cert }, leaf, own].map((tls) => startSite({ '/': '' }, { tls })),
    );
    const home = await startSite({ '/': formatLinks(...servers.map(({ origin }) => origin)) });
    const { stdout } = await runPhilo(['crawl', home.origin, '--json'], {
      env: { NODE_EXTRA_CA_CERTS: join(cwd, 'root.pem') },
    });
    expect(JSON.parse(stdout).urls.slice(1)).toMatchObject([
      { verdict: 'ok' },
      { verdict: 'unverified', reason: expect.stringMatching(/incomplete chain/) },
      { verdict: 'broken' },
    ]);
  });
});

test('when no name resolves, the fault is assumed to be local', async () => {
  const { rows } = await crawlSite({ '/': formatLinks(...[...'abcdefg'].map((host) => `http://${host}.invalid/`)) });
  expect(Object.values(rows).filter(({ verdict }) => verdict === 'unverified')).toHaveLength(7);
});
