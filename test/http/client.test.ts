import { once } from 'node:events';
import { createServer } from 'node:net';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HttpClient } from '../../src/http/client.js';
import { getRetryAfterMs } from '../../src/http/headers.js';
import { formatUserAgent } from '../../src/http/user-agent.js';
import { CONTACT, runPhilo, startTestServer } from '../support/helpers.js';
import { reply } from '../support/server.js';

async function send(handler, options) {
  const url = new URL((await startTestServer(handler)).origin);
  const client = new HttpClient({});
  onTestFinished(client.close);
  return client.send({ url, timeoutMs: 20_000, ...options });
}

test('the User-Agent follows the policy, and a contact stays text', () => {
  expect(formatUserAgent('zoë@example.org', 'axios/1')).toMatch(
    /^philo-bot\/[\d.]+ \(zo%C3%AB@example.org\) axios\/1$/,
  );
  for (const contact of ['github.com/me', 'a@example.org\r\nX: 1'])
    expect(() => formatUserAgent(contact, '')).toThrow(/contact must be/);
});

test('a client that closes at any step of a request ends it, and leaves no error unhandled', async () => {
  const url = new URL((await startTestServer(() => true)).origin);
  for (const nextStep of [() => {}, () => new Promise(setImmediate)])
    for (let steps = 0; steps < 60; steps++) {
      const client = new HttpClient({});
      const result = client.send({ url, timeoutMs: 20_000 }).catch((error) => error);
      for (let step = 0; step < steps; step++) await nextStep();
      client.close();
      expect(await result).toMatchObject({ name: 'AbortError' });
    }
});

test('a slowly sent body times out', async () => {
  const sendSlowly = (_, response) => {
    const timer = setInterval(() => response.write('x'), 20);
    response.on('close', () => clearInterval(timer));
  };
  await expect(send(sendSlowly, { timeoutMs: 300 })).rejects.toMatchObject({ kind: 'read-timeout' });
});

test.each([
  ['a gzip bomb', gzipSync(Buffer.alloc(40 * 2 ** 20)), 'gzip', 'too-large'],
  ['a huge body', Buffer.alloc(40 * 2 ** 20), 'identity', 'too-large'],
  ['an encoding that was not requested', 'x', 'zstd', 'malformed'],
  ['99 nested encodings', gzipSync('x'), 'gzip,'.repeat(99), 'malformed'],
  ['a truncated gzip stream', gzipSync('words '.repeat(9999)).subarray(0, 60), 'gzip', 'malformed'],
])('%s is a failure', async (_, body, encoding, kind) => {
  await expect(
    send((_, response) => reply(response, 200, body, { 'content-encoding': encoding })),
  ).rejects.toMatchObject({ kind });
});

test.each([
  ['deflate', deflateSync('words')],
  ['deflate', deflateRawSync('words')],
  ['deflate', gzipSync('words')],
  ['gzip, br', brotliCompressSync(gzipSync('words'))],
])('a body encoded as %s is read as browsers read it', async (encoding, body) => {
  const response = await send((_, response) => reply(response, 200, body, { 'content-encoding': encoding }));
  expect(response.body.toString()).toBe('words');
});

test('malformed headers are accepted only if the request is lenient', async () => {
  const sendMalformed = ({ socket }) => socket.end('HTTP/1.1 200 OK\nX-Odd: a\x01b\nContent-Length: 0\n\n');
  await expect(send(sendMalformed)).rejects.toMatchObject({ kind: 'malformed' });
  expect(await send(sendMalformed, { lenient: true })).toMatchObject({ status: 200 });
});

test.each([
  ['me@example.org', true],
  ['https://example.org/me', true],
  ['wikipedia:de; User:Me', true],
  ['User:Me', false],
  ['me@163.com', false],
])('the higher rate on Wikimedia, for the contact %s: %s', (contact, isRecognized) => {
  const client = new HttpClient({ contact });
  expect(client.hasContactFor(new URL('https://de.wikipedia.org'))).toBe(isRecognized);
  expect(client.hasContactFor(new URL('https://wiki.invalid'))).toBe(true);
});

test.each([
  ['7', 7000],
  ['Sat, 02 Jan 2027 12:00:10 GMT', 10_000],
  ['Saturday, 02-Jan-27 12:00:10 GMT', 10_000],
  ['Sat Jan  2 12:00:10 2027', 10_000],
  ['-1', undefined],
  ['soon', undefined],
])('Retry-After: %s means %s ms, in any time zone', (value, ms) => {
  vi.stubEnv('TZ', 'America/New_York');
  onTestFinished(vi.unstubAllEnvs);
  expect(getRetryAfterMs({ headers: { 'retry-after': value } }, Date.UTC(2027, 0, 2, 12))).toBe(ms);
});

/** A proxy that sends one response to every request. `requests` holds the requests. */
async function startProxy(response, credentials = '') {
  const requests = [];
  const proxy = createServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', (data) => requests.push(String(data)) && response && socket.end(response)),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close());
  const url = `http://${credentials}127.0.0.1:${proxy.address().port}`;
  return { requests, env: { https_proxy: url, http_proxy: url, no_proxy: '', NO_PROXY: '' } };
}

const formatErrorResponse = (status) => `HTTP/1.1 ${status} No\r\nContent-Length: 0\r\n\r\n`;
const walkViaProxy = ({ env }, wiki = 'https://wiki.invalid') =>
  runPhilo(['walk', '--wiki', wiki, '--contact', CONTACT], { env });

test.each([
  ['never answers', '', /proxy .*connection timed out/],
  ['requires authentication', formatErrorResponse(407), /proxy refused/],
  ['forbids the host', formatErrorResponse(403), /proxy .*HTTP 403/],
])('a proxy that %s is named, and the command ends', async (_, response, message) => {
  expect(await walkViaProxy(await startProxy(response))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
});

test.each(['https', 'http'])("a proxy's password is decoded, for %s", async (scheme) => {
  const proxy = await startProxy(formatErrorResponse(407), 'me%40work:p%40ss%2Fw%23rd@');
  await walkViaProxy(proxy, `${scheme}://wiki.invalid`);
  expect(proxy.requests[0]).toContain(`Proxy-Authorization: Basic ${btoa('me@work:p@ss/w#rd')}\r\n`);
});

test("a proxy's invalid URL is not printed", async () => {
  const { code, stderr } = await walkViaProxy(await startProxy('', 'me:sec/ret@'));
  expect([code, /percent-encode/.test(stderr), stderr.includes('sec/ret')]).toEqual([1, true, false]);
});

test.each(['https', 'http'])("a crawl does not blame a proxy's 403 on the site, over %s", async (scheme) => {
  const { env } = await startProxy(formatErrorResponse(403));
  const { code, stderr } = await runPhilo(['crawl', `${scheme}://site.invalid`, '--allow-private'], { env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/proxy .*403|403.* proxy/)]);
});
