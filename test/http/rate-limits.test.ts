import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openClient } from '../../src/dataset/client.js';
import { HttpClient } from '../../src/http/client.js';
import { getOtherHostLimits, getWikiLimits, isWikimediaWiki } from '../../src/http/wikimedia.js';
import { walk } from '../../src/index.js';
import {
  CDN_MISS,
  CONTACT,
  createSkippingClock,
  createStarWiki,
  createTempDirectory,
  createTempFile,
  PHILO_COMMAND,
  runPhilo,
  setUpWiki,
  startPhilo,
  startTestServer,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { createVirtualClock } from '../support/virtual-time.js';

const CDN_HIT = { 'x-cache-status': 'hit-front', 'server-timing': 'cache;desc="hit-front"' };

/** Sends a request for each entry of `requestClasses`: the first alone, and then all others at once. Returns the times at which they arrived. */
async function recordArrivalTimes(
  requestClasses,
  { headers = CDN_MISS, getStatus = () => 200, latencyMs = 100, clockJumpMs = 0, ...options } = {},
) {
  const clock = createVirtualClock(latencyMs);
  const server = await startTestServer(
    (_, response) => reply(response, getStatus(server.requests.length), '', headers),
    {
      clock,
    },
  );
  const now = () => clock.now() + (server.requests.length > 150 ? clockJumpMs : 0);
  const client = new HttpClient({ contact: CONTACT, clock: { ...clock, now }, ...options });
  onTestFinished(client.close);
  const send = (requestClass) => client.send({ url: new URL(server.origin), requestClass, timeoutMs: 20_000 });
  await send(requestClasses[0]);
  await Promise.all(requestClasses.slice(1).map(send));
  return server.requests.map(({ at }) => at - server.requests[0].at);
}

const getMinSpan = (times, count) => Math.min(...times.slice(count).map((time, index) => time - times[index]));

/** The minimum level of the CDN's bucket, which gains only whole tokens between two requests. */
function getMinTokens(times, msPerToken) {
  let [tokens, minTokens] = [100, 100];
  times.forEach((time, index) => {
    tokens = Math.min(tokens + Math.floor((time - times[Math.max(index - 1, 0)]) / msPerToken), 100) - 1;
    minTokens = Math.min(minTokens, tokens);
  });
  return minTokens;
}

describe("behind Wikimedia's CDN", () => {
  test.each([
    [CONTACT, 100],
    [undefined, 500],
  ])('with the contact %s, misses never empty the bucket, and use most of its refill', async (contact, msPerToken) => {
    const times = await recordArrivalTimes([...Array(9).fill('api'), ...Array(391).fill('pages')], { contact });
    expect(getMinTokens(times, msPerToken)).toBeGreaterThanOrEqual(0);
    expect(times.at(-1)).toBeLessThan(300 * msPerToken * 1.3);
  });

  test('neither jitter of 35 ms nor a dozen retransmitted requests empty the bucket', async () => {
    const times = await recordArrivalTimes(Array(600).fill('pages'));
    const delays = fc.array(fc.integer({ min: 0, max: 35 }), { minLength: times.length, maxLength: times.length });
    const retransmitted = fc.subarray([...times.keys()], { maxLength: 12 });
    await fc.assert(
      fc.property(delays, retransmitted, (delaysMs, indexes) => {
        const delayed = times.map((time, index) => time + (indexes.includes(index) ? 280 : delaysMs[index]));
        expect(
          getMinTokens(
            delayed.sort((a, b) => a - b),
            100,
          ),
        ).toBeGreaterThanOrEqual(0);
      }),
    );
  });

  test.each([-3000, -3_600_000])(
    'a clock that jumps by %i ms neither refills the bucket nor stalls',
    async (clockJumpMs) => {
      const times = await recordArrivalTimes(Array(300).fill('pages'), { clockJumpMs });
      expect(getMinTokens(times, 100)).toBeGreaterThanOrEqual(0);
      expect(times.at(-1)).toBeLessThan(28_000);
    },
  );

  test('a cache hit costs no token, and pages stay under 20 a second at any rate', async () => {
    const times = await recordArrivalTimes(Array(400).fill('pages'), {
      headers: CDN_HIT,
      contact: undefined,
      rate: 99,
    });
    expect(getMinSpan(times, 20)).toBeGreaterThan(1000);
    expect(times.at(-1)).toBeLessThan(25_000);
  });

  test.each([
    [CONTACT, 200],
    [undefined, 10],
  ])('with the contact %s, the API gets %i requests a minute, counting the first', async (contact, maxRequests) => {
    expect(
      getMinSpan(await recordArrivalTimes(Array(maxRequests + 5).fill('api'), { contact }), maxRequests),
    ).toBeGreaterThan(60_000);
  });

  test('the API pauses five seconds after a slow response', async () => {
    expect(getMinSpan(await recordArrivalTimes(Array(4).fill('api'), { latencyMs: 1500 }), 1)).toBeGreaterThanOrEqual(
      6500,
    );
  });

  test('after a 429 the rest of the run is slower, with a notice', async () => {
    const notices = [];
    const onNotice = (text) => notices.push(text);
    const times = await recordArrivalTimes(Array(300).fill('pages'), {
      headers: CDN_HIT,
      getStatus: (n) => (n === 50 ? 429 : 200),
      onNotice,
    });
    expect(times[299] - times[199]).toBeGreaterThan(7000);
    expect(notices).toEqual([expect.stringMatching(/429.*Slowing down/)]);
  });
});

test('another wiki gets 5 pages a second, or the requested rate', async () => {
  expect(getMinSpan(await recordArrivalTimes(Array(20).fill('pages'), { headers: {} }), 5)).toBeGreaterThan(1000);
  expect(getWikiLimits('pages', { isWikimedia: false, rate: 50, slowdown: 1 }).intervalMs).toBeCloseTo(20, 0);
});

test("Wikimedia's hosts that are not wikis get one request a second", () => {
  const hosts = [
    'gerrit.wikimedia.org/r',
    'upload.wikimedia.org/a.png',
    'commons.wikimedia.org/wiki/A',
    'de.wikipedia.org',
  ];
  const urls = hosts.map((host) => new URL(`https://${host}`));
  expect(urls.map(isWikimediaWiki)).toEqual([false, false, true, true]);
  expect(getOtherHostLimits(urls[0])).toEqual({ concurrency: 1, intervalMs: 1010 });
});

test.each([-86_400_000, -3000, 3000, 2 * 86_400_000])(
  "setting the system's time by %i ms changes no delay",
  (jumpMs) => {
    const url = new URL('https://wiki.invalid');
    using first = openClient({});
    first.pause({ url, requestClass: 'api' }, 600_000);
    const spy = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + jumpMs);
    onTestFinished(() => spy.mockRestore());
    using second = openClient({});
    for (const client of [first, second])
      expect(client.wikiLimiters.get(url, 'api').getNextDelay().ms).toSatisfy((ms) => ms > 597_500 && ms <= 600_000);
  },
);

test('the clients of one injected clock share their limits', () => {
  const [url, clock] = [new URL('https://wiki.invalid'), createSkippingClock()];
  using first = openClient({ clock });
  using second = openClient({ clock });
  first.pause({ url, requestClass: 'api' }, 600_000);
  expect(second.wikiLimiters.get(url, 'api').getNextDelay().cause).toBe('pause');
});

test('onWait is called for a request that starts during a pause', async () => {
  const waits = [];
  const { options, wiki, clock } = await setUpWiki({});
  using client = new HttpClient({ ...options, onWait: (wait) => waits.push(wait) });
  const request = { url: new URL(`${wiki.origin}/wiki/A`), requestClass: 'api', timeoutMs: 20_000 };
  client.pause(request, 60_000);
  const until = clock.now() + 60_000;
  await client.send(request);
  expect(waits).toEqual([
    { message: expect.stringMatching(/127.* has asked for a pause/), until: expect.closeTo(until, -3) },
  ]);
});

describe('several processes', () => {
  const createArguments = (wiki) => [
    'walk',
    '--count',
    '9',
    '--no-quick',
    '--wiki',
    wiki.api,
    '--db',
    createTempFile(),
    '--rate',
    '1000',
    '--contact',
    CONTACT,
  ];

  test.each([
    ['a usable HOME', undefined],
    ['a HOME that is no directory', '/dev/null'],
    ['an empty HOME', ''],
  ])('share one concurrency limit with %s', async (_, HOME) => {
    const env = HOME === undefined ? {} : { HOME, XDG_CACHE_HOME: '', TMPDIR: createTempDirectory() };
    const { wiki } = await setUpWiki(...createStarWiki(9));
    const pending = [];
    wiki.intercept = ({ url }, response) => url.startsWith('/wiki/S') && pending.push(response);
    const first = startPhilo(createArguments(wiki), { env });
    await vi.waitFor(() => expect(pending).toHaveLength(9), 30_000);
    const second = startPhilo(createArguments(wiki), { env });
    let stderr = '';
    second.child.stderr.on('data', (text) => (stderr += text));
    await vi.waitFor(() => expect(stderr).toMatch(/Waiting for another philo/), 30_000);
    expect(pending).toHaveLength(9);

    // The killed process's requests no longer count.
    wiki.intercept = undefined;
    first.child.kill('SIGKILL');
    expect((await second.done).code).toBe(0);
  });
});

test('a corrupt record of requests is replaced', async () => {
  const { flags } = await setUpWiki(...createStarWiki(1));
  mkdirSync(join(process.env.XDG_CACHE_HOME, 'philo'), { recursive: true });
  const path = join(process.env.XDG_CACHE_HOME, `philo/requests-${hostname()}.sqlite`);
  writeFileSync(path, 'noise '.repeat(999));
  expect(await runPhilo(['path', 'S0', ...flags])).toMatchObject({ code: 0, stderr: '' });
  expect(readFileSync(path, 'latin1')).toMatch(/^SQLite/);
});

describe('notices of delays', () => {
  test('a wiki that hangs is named on a pipe', async () => {
    const { origin } = await startTestServer(() => {});
    const { child } = startPhilo(['walk', '--wiki', origin, '--contact', CONTACT]);
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    await vi.waitFor(() => expect(stderr).toMatch(/Waiting for 127.0.0.1:\d+ to answer/), 25_000);
  });

  test('four minutes of maxlag are waited for, with notices', async () => {
    const { wiki, options, clock } = await setUpWiki(...createStarWiki(3));
    const [until, notices] = [clock.now() + 240_000, []];
    wiki.intercept = ({ url }, response) =>
      url.includes('random') &&
      clock.now() < until &&
      reply(response, 200, '{"error":{"code":"maxlag"}}', { 'retry-after': '5' });
    expect(await walk({ ...options, onNotice: (text) => notices.push(text) })).toMatchObject({ complete: true });
    expect(notices.filter((text) => /maxlag/.test(text)).length).toBeGreaterThan(5);
  });
});

describe('the contact', () => {
  const getContactPath = () => join(process.env.XDG_CONFIG_HOME, 'philo/contact.txt');
  const hasScript = process.platform === 'linux' && !spawnSync('script', ['-V']).error;

  test.skipIf(!hasScript)('is asked for once on a terminal, and remembered', async () => {
    const { wiki } = await setUpWiki(...createStarWiki(1));
    const line = `${PHILO_COMMAND} path S0 --wiki ${wiki.api} --rate 1000`;
    const runOnTerminal = async (inputs) => {
      const child = spawn('script', ['-qec', line, '/dev/null']);
      onTestFinished(() => child.kill('SIGKILL'));
      let output = '';
      child.stdout.on('data', (text) => {
        output += text;
        if (String(text).includes('for none):') && inputs.length > 0) child.stdin.write(`${inputs.shift()}\n`);
      });
      await new Promise((resolve) => child.on('close', resolve));
      return output;
    };
    expect(await runOnTerminal(['nonsense', CONTACT])).toMatch(
      /five times as fast.*must be your email.*Reaches Philosophy/s,
    );
    expect(readFileSync(getContactPath(), 'utf8')).toBe(`${CONTACT}\n`);
    expect(await runOnTerminal([])).toMatch(/^\s*0 {2}S0/);
    expect(wiki.requests.filter(({ headers }) => !headers['user-agent'].includes(CONTACT))).toEqual([]);
  });

  test('is never asked for on a pipe', async () => {
    const { wiki } = await setUpWiki(...createStarWiki(1));
    const { code, stderr } = await runPhilo(['path', 'S0', '--wiki', wiki.api, '--rate', '1000'], {
      input: `${CONTACT}\n`,
    });
    expect([code, stderr, existsSync(getContactPath())]).toEqual([
      0,
      expect.stringMatching(/^Without a contact/),
      false,
    ]);
  });
});
