import { expect, test } from 'vitest';
import { crawl } from '../../src/index.js';
import { getSite } from '../../src/linkcheck/sites.js';
import { reply } from '../support/server.js';
import { crawlSite, createFailOnceHandler, createStatusHandler, formatLinks, startSite } from '../support/site.js';

test('external pages are checked but not read, and a 429 pauses only its own host', async () => {
  const outside = await startSite({
    '/p': formatLinks('/deeper'),
    '/busy': createStatusHandler(429, { 'retry-after': '1' }),
  });
  const home = {
    '/': formatLinks(
      ...['p', 'busy'].map((path) => `http://other.test:${outside.port}/${path}`),
      'http://nowhere.invalid/',
    ),
  };
  const { rows } = await crawlSite(home);
  expect(Object.values(rows).map(({ verdict }) => verdict)).toEqual(['ok', 'ok', 'unverified', 'broken']);
  expect(Object.keys((await crawlSite(home, { external: false })).rows)).toEqual(['/']);
});

test('a site is a registrable domain', () => {
  expect(
    ['a.b.example.co.uk', 'me.github.io', 'localhost:8', '127.0.0.2'].map((host) => getSite(new URL(`http://${host}`))),
  ).toEqual(['example.co.uk', 'me.github.io', 'localhost', '127.0.0.2']);
});

test('obeys robots.txt, with its delay, unless told not to', async () => {
  const routes = {
    '/': formatLinks('/private', '/open'),
    '/private': '',
    '/open': '',
    '/robots.txt': 'User-agent: *\nDisallow: /private\nCrawl-delay: 5',
  };
  const { rows, requests } = await crawlSite(routes);
  expect(rows['/private']).toMatchObject({
    verdict: 'skipped',
    status: null,
    reason: expect.stringContaining('robots.txt'),
  });
  expect(requests[2].at - requests[1].at).toBeGreaterThan(4900);
  expect((await crawlSite(routes, { ignoreRobots: true })).rows['/private'].verdict).toBe('ok');
});

test('a robots.txt that fails once still counts, however it spells its paths', async () => {
  const paths = ['/s?f[0]=1', '/a|b', '/%7Ejoe', '/baz', '/é', '/%c3%a9t', '/a%7cb'];
  const rules = ['/*?f[', '/a|b', '/~joe', '/%62az', '/%c3%a9'].map((path) => `Disallow: ${path}\n`).join('');
  const robots = createFailOnceHandler(createStatusHandler(503), (_, response) =>
    reply(response, 200, `User-agent: *\n${rules}`),
  );
  const { requests } = await crawlSite({ '/': formatLinks(...paths), '/robots.txt': robots });
  expect(requests.map(({ url }) => url)).toEqual(['/robots.txt', '/robots.txt', '/']);
});

test('a login in the start goes to its origin alone, and stays out of the report', async () => {
  const outside = await startSite({ '*': '' });
  const home = await startSite({ '/': formatLinks('/a', outside.origin), '*': '' });
  const report = await crawl(home.origin.replace('//', '//me:se%40cret@'));
  expect(JSON.stringify(report)).not.toContain('cret');
  const logins = ({ requests }) => requests.map(({ headers }) => headers.authorization);
  expect(logins(home)).toEqual(Array(3).fill(`Basic ${btoa('me:se@cret')}`));
  expect(logins(outside)).toEqual([undefined, undefined]);
});

test('the rate is set by one option, and has no hidden throttle', async () => {
  const held = [];
  const hold = (_, response) => held.push(response) % 30 === 0 && held.splice(0).map((waiting) => reply(waiting, 200));
  const home = formatLinks(...Array.from({ length: 150 }, (_, i) => `/${i}`));
  expect((await crawlSite({ '/': home, '*': hold }, { concurrency: 30, ignoreRobots: true })).totals).toEqual({
    200: 151,
  });
  const { requests } = await crawlSite({ '/': home, '*': '' }, { rate: 2 });
  expect(requests.at(-1).at - requests[0].at).toBeGreaterThan(74_000);
});

test.each([
  [{}, 502, /looks endless/],
  [{ maxUrls: 9 }, 10, /`maxUrls` 9/],
  [{ maxDepth: 3 }, 5, /`maxDepth` 3/],
  [{ exclude: [/m=4/] }, 5, /excluded/],
])('an endless calendar stops at %j, and says what was left out', async (options, size, reason) => {
  const month = ({ url }, response) =>
    reply(response, 200, formatLinks(`/cal?m=${Number(url.split('=')[1] ?? 0) + 1}`));
  const rows = Object.values((await crawlSite({ '*': month }, options)).rows);
  expect(rows).toHaveLength(size);
  expect(rows.at(-1)).toMatchObject({ verdict: 'skipped', reason: expect.stringMatching(reason) });
});

test('a link on every page keeps few referrers, so memory follows URLs', async () => {
  const { rows } = await crawlSite({
    '/': formatLinks(...Array.from({ length: 99 }, (_, i) => `/${i}`)),
    '*': formatLinks('/'),
  });
  expect([rows['/'].referrers.length, rows['/'].referrerCount]).toEqual([20, 99]);
});

test('a depth is that of the shortest route, however slow', async () => {
  const slow = (_, response) => setTimeout(() => reply(response, 200, formatLinks('/x')), 200);
  const { rows } = await crawlSite(
    {
      '/': formatLinks('/slow', '/a'),
      '/slow': slow,
      '/a': formatLinks('/b'),
      '/b': formatLinks('/x'),
      '/x': formatLinks('/gone'),
    },
    { maxDepth: 3 },
  );
  expect(rows['/gone'].verdict).toBe('broken');
});
