import { expect, test } from 'vitest';
import { createTempFile, runPhilo } from '../support/helpers.js';
import {
  crawlSite,
  createRedirectHandler,
  createStatusHandler,
  formatLinks,
  listBroken,
  startSite,
} from '../support/site.js';

test.each(['/docs/', '/docs', 'docs'])('within %s, other pages are checked but not read', async (within) => {
  const routes = {
    '/': formatLinks('/docs'),
    '/docs': formatLinks('/docs/a', '/docs-old', '/blog#here', '/blog#lost'),
    '/docs/a': formatLinks('/gone'),
    '/docs-old': formatLinks('/unseen'),
    '/blog': `<p id=here>${formatLinks('/unseen')}`,
  };
  expect(listBroken((await crawlSite(routes, { within, fragments: true })).rows)).toEqual(['/blog#lost', '/gone']);
});

test('--accept takes statuses and ranges', async () => {
  const { origin } = await startSite({
    '/': formatLinks('/a', '/b', '/c'),
    '/a': createStatusHandler(429),
    '/b': createStatusHandler(502),
    '/c': createRedirectHandler('/d'),
  });
  const run = (list) => runPhilo(['crawl', origin, '--json', '--accept', list]);
  const { code, stdout } = await run('404, 429,500-504');
  expect([code, JSON.parse(stdout).urls.map(({ verdict }) => verdict)]).toEqual([0, Array(5).fill('ok')]);
  expect((await run('302,429,502')).code).toBe(1);
  for (const bad of ['', '4xx', '504-500', '40']) expect((await run(bad)).code).toBe(2);
});

test("--header goes to the start's origin alone, and is never printed", async () => {
  const other = await startSite({ '*': '' });
  const home = await startSite({
    '/': formatLinks('/away', `${other.origin}/direct`),
    '/away': createRedirectHandler(`${other.origin}/moved`),
  });
  const run = (...headers) => runPhilo(['crawl', home.origin, ...headers.flatMap((line) => ['--header', line])]);
  const results = [await run('X-Key:  s3cret:1', 'user-agent: mine')];
  expect(home.requests.map(({ headers }) => [headers['x-key'], headers['user-agent']])).toEqual(
    Array(3).fill(['s3cret:1', 'mine']),
  );
  expect(other.requests.map(({ headers }) => headers['x-key'])).toEqual(Array(3).fill(undefined));
  for (const bad of ['s3cret', 'Bearer s3cret: x', 'A: s3cret\r\nB: c', 'A: s3cret€']) results.push(await run(bad));
  expect(results.map(({ code }) => code)).toEqual([0, 2, 2, 2, 2]);
  expect(JSON.stringify(results)).not.toContain('s3cret');
});

test('the values of a repeated --header are joined', async () => {
  const { origin, requests } = await startSite({ '/': '' });
  await runPhilo([
    'crawl',
    origin,
    ...['Cookie: a=1', 'cookie: b=2', 'X: 1', 'X: 2'].map((line) => `--header=${line}`),
  ]);
  expect(requests[0].headers).toMatchObject({ cookie: 'a=1; b=2', x: '1, 2' });
});

test('an exclusion excuses a missing anchor, and the page is still read', async () => {
  const routes = { '/': formatLinks('/api#op-1', '/api#lost'), '/api': formatLinks('/gone') };
  const { rows } = await crawlSite(routes, { fragments: true, exclude: [/#op-/] });
  expect([listBroken(rows), rows['/api#op-1'].reason]).toEqual([['/api#lost', '/gone'], 'excluded']);
});

test('--exclude-from reads a pattern from each line', async () => {
  const { origin } = await startSite({ '/': formatLinks('/a', '/bé', '/c', '/gone') });
  const run = (content) =>
    runPhilo(['crawl', origin, '--quiet', '--exclude', '/c$', '--exclude-from', createTempFile('skip', content)]);
  expect((await run('\ufeff/a$\r\n\r\n# a comment (\r\n  /bé$ \r\n')).stdout).toMatch(/^Broken\n.*\/gone .*\n.*\n$/);
  expect(await run('/a\n(')).toMatchObject({ code: 2, stderr: expect.stringContaining('skip, line 2') });
});

const MIXED = {
  '/': `${formatLinks('/403', '/old', '/for-now')}<a href=/gone> The <b>old</b>\n guide &amp; é</a><a href="/ok#lost"><img alt="A \`logo\` \x1b<"></a>`,
  '/403': createStatusHandler(403),
  '/old': createStatusHandler(301, { location: '/ok' }),
  '/for-now': createRedirectHandler('/ok'),
  '/ok': '',
};

async function runCrawlCommand(routes, ...flags) {
  const { origin } = await startSite(routes);
  const { code, stdout, stderr } = await runPhilo(['crawl', origin, '--fragments', ...flags]);
  return [code, stderr + stdout.replaceAll(origin, '')];
}

test('--quiet prints the failures, each with its page and text', async () => {
  expect(await runCrawlCommand(MIXED, '--quiet')).toEqual([
    1,
    `Broken
  404 /gone  (broken)
      from /  "The old guide & é"
  200 /ok#lost  (broken: no such anchor)
      from /  "A \`logo\` \ufffd<"
`,
  ]);
  expect(await runCrawlCommand({ ...MIXED, '/': formatLinks('/403', '/old') }, '--quiet')).toEqual([0, '']);
});

test("--markdown keeps a site's text inside code spans, and --redirects lists the permanent ones", async () => {
  const [code, text] = await runCrawlCommand(MIXED, '--markdown', '--redirects');
  expect([code, text]).toEqual([
    1,
    expect.stringMatching(/^## Link check failed\n\n4 ok, 2 broken, 1 unverified, 0 skipped/),
  ]);
  expect(text).toContain('- 200 `/ok#lost`  (broken: no such anchor)\n  - from `/`  `` "A `logo` \ufffd<" ``\n');
  expect(text).toMatch(/### Permanent redirects\n\n- 301 `\/old` → `\/ok`\n {2}- from `\/`\n$/);
  expect((await runCrawlCommand(MIXED))[1]).not.toContain('Permanent');
  expect((await runCrawlCommand({ '/': createStatusHandler(403) }, '--markdown'))[1]).toMatch(
    /failed.*Not everything was checked.*HTTP 403/s,
  );
});

test("a link's text survives indentation and any quoting of alt", async () => {
  const page = `<a href=/a>One${' '.repeat(200)}two</a><a href=/b><img alt='Say "a"'/> <img alt=b></a>`;
  expect((await runCrawlCommand({ '/': page }, '--quiet'))[1]).toMatch(/"One two".*"Say "a" b"/s);
});
