import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { crawl } from '../../src/index.js';
import { createTempDirectory, createTempFile, runPhilo } from '../support/helpers.js';
import { reply } from '../support/server.js';
import {
  crawlSite,
  createRedirectHandler,
  createStatusHandler,
  createTypedHandler,
  formatLinks,
  listBroken,
  startRestartingSite,
  startSite,
} from '../support/site.js';
import { selectSize } from '../support/sizes.js';

const sendTruncated = (_, response) =>
  response.writeHead(200, { 'content-type': 'text/html' }).write('<p>', () => response.destroy());

test.each([
  ['answers 401', { '/': createStatusHandler(401) }, /HTTP 401/],
  ['answers 403', { '/': createStatusHandler(403) }, /HTTP 403/],
  ['resets', { '/': (_, response) => response.destroy() }, /connection was reset/],
  ['is truncated', { '/': sendTruncated }, /connection was reset/],
  ['is forbidden by robots.txt', { '/': '', '/robots.txt': 'User-agent: *\nDisallow: /' }, /robots\.txt/],
  ['redirects to a login', { '/': createRedirectHandler('/in'), '/in': createStatusHandler(401) }, /HTTP 401/],
  ['is no page', { '/': createTypedHandler('application/json', '{}') }, /neither an HTML page nor/],
  ['is excluded', { '/': '' }, /excluded/, ['--exclude', '.']],
  ['answers an accepted 403', { '/': createStatusHandler(403) }, /HTTP 403/, ['--accept', '403']],
  ['links to nothing under --within', { '/': formatLinks('/a'), '/a': '' }, /--within \/dcos/, ['--within', '/dcos']],
])('a start that %s gives exit 1, with the cause', async (_, routes, cause, flags = []) => {
  const { code, stderr } = await runPhilo(['crawl', (await startSite(routes)).origin, '--quiet', ...flags]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
});

test('a start that redirects to another site has not been crawled', async () => {
  const other = await startSite({ '/': formatLinks('/gone') });
  const { incomplete } = await crawlSite({ '/': createRedirectHandler(`http://other.test:${other.port}/`) });
  expect(incomplete).toEqual([expect.stringMatching(/crawl http:\/\/other\.test/)]);
});

test('a page whose links were lost, or a site that blocks the crawl, fails it', async () => {
  expect((await crawlSite({ '/': formatLinks('/a'), '/a': sendTruncated })).incomplete).toEqual([
    expect.stringMatching(/links of 1 unreadable page.*\/a/),
  ]);
  const untyped = (_, response) => response.write('<p>', () => response.destroy());
  expect((await crawlSite({ '/': formatLinks('/a'), '/a': untyped })).passed).toBe(false);
  let requestCount = 0;
  const banning = (_, response) => reply(response, requestCount++ < 2 ? 200 : 403, formatLinks('/a', '/b', '/c'));
  expect((await crawlSite({ '*': banning }, { ignoreRobots: true })).incomplete).toEqual([
    expect.stringMatching(/HTTP 403/),
  ]);
  expect((await crawlSite({ '/': formatLinks('/a', '/b'), '*': createStatusHandler(403) })).passed).toBe(true);
});

describe.each([
  ['times out', () => {}],
  ['resets', (_, response) => response.destroy()],
  ['sends no HTTP', ({ socket }) => socket.end('nonsense')],
])('a URL that %s', (_, handler) => {
  const options = { timeoutSeconds: 1, ignoreRobots: true };

  test('makes the crawl incomplete if it is a page of the site, also after a redirect', async () => {
    const routes = { '/': formatLinks('/a', '/moved'), '/moved': createRedirectHandler('/b.html'), '*': handler };
    const { passed, incomplete } = await crawlSite(routes, options);
    expect([passed, incomplete]).toEqual([false, [expect.stringMatching(/2 unreadable pages.*\/a /)]]);
  });

  test('does not if the crawl would not have read it for links', async () => {
    const other = await startSite({ '*': handler });
    const home = formatLinks('/docs/a.png', '/docs/a.css', '/blog', `http://other.test:${other.port}/docs/`);
    const report = await crawlSite({ '/docs/': home, '*': handler }, { ...options, path: '/docs/', within: '/docs/' });
    expect(report).toMatchObject({ passed: true, totals: { none: 4 } });
  });
});

test("a default cap fails the crawl and names its option; the user's own limits don't", async () => {
  // The default of --max-series is 500.
  const page = ({ url }, response) => {
    const number = Number(/\d+/.exec(url) ?? 0);
    reply(response, 200, formatLinks(number < 520 ? `/page/${number + 1}` : '/gone'));
  };
  const { origin } = await startSite({ '/gone': createStatusHandler(404), '*': page });
  const run = (...flags) => runPhilo(['crawl', origin, '--quiet', ...flags]);
  expect(await run()).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('Set --max-series') });
  expect(await run('--max-series', '1000')).toEqual({ code: 1, stdout: expect.stringContaining('/gone'), stderr: '' });
  for (const limit of ['--max-series', '--max-urls', '--max-depth']) expect((await run(limit, '5')).code).toBe(0);
});

test.each([1000, 5000])('a site that is down for %i ms has no broken links', async (downMs) => {
  const linkCount = selectSize(100, 1000);
  const home = formatLinks(...Array.from({ length: linkCount }, (_, i) => `/${i}`));
  const origin = await startRestartingSite((path) => (path === '/' ? home : ''), downMs);
  expect(await crawl(origin, { db: createTempFile() })).toMatchObject({ passed: true, totals: { 200: linkCount + 1 } });
});

const formatUrlset = (...paths) =>
  `<?xml version="1.0"?><urlset>${paths.map((path) => `<url><loc> ${path} </loc></url>`).join('')}</urlset>`;
const formatIndex = (...paths) =>
  `<s:sitemapindex xmlns:s="x">${paths.map((path) => `<s:sitemap><s:loc>${path}</s:loc></s:sitemap>`).join('')}</s:sitemapindex>`;

test('a sitemap gives the pages that it lists, through indexes', async () => {
  const { rows, incomplete } = await crawlSite(
    {
      '/sitemap.xml': createTypedHandler(
        'application/xml',
        `\ufeff<!-- <urlset> -->${formatIndex('/inner.xml', '/a.xml.gz', '/sitemap.xml')}`,
      ),
      '/inner.xml': createTypedHandler('text/plain', formatIndex('/moved.xml')),
      '/moved.xml': createRedirectHandler('/b.xml'),
      '/a.xml.gz': createTypedHandler(
        'application/gzip',
        gzipSync(formatUrlset('/lost?a=1&amp;b=2', '<![CDATA[/lost?c&d]]>')),
      ),
      '/b.xml': formatUrlset('/page').replace('</url>', '<image:loc>/no</image:loc><!--<loc>/no</loc>--></url>'),
      '/page': formatLinks('/gone'),
    },
    { path: '/sitemap.xml' },
  );
  expect([listBroken(rows), incomplete]).toEqual([['/gone', '/lost?a=1&b=2', '/lost?c&d'], []]);
});

test.each([
  ['lists nothing', formatUrlset(), /leads to no page/],
  ['is truncated', formatUrlset('/page').slice(0, -9), /complete XML sitemap/],
  ['lists a sitemap that is forbidden', formatIndex('/good.xml', '/403'), /sitemap .*403/],
  ['lists a page as a sitemap', formatIndex('/good.xml', '/page'), /page is not a complete XML sitemap/],
])('a sitemap that %s fails the crawl', async (_, xml, cause) => {
  const routes = {
    '/': createTypedHandler('text/xml', xml),
    '/good.xml': formatUrlset('/fine'),
    '/403': createStatusHandler(403),
    '*': '',
  };
  expect((await crawlSite(routes)).incomplete).toEqual([expect.stringMatching(cause)]);
});

test("a sitemap past the user's own limit does not fail the crawl", async () => {
  const routes = {
    '/': formatIndex('/1.xml', '/inner.xml'),
    '/1.xml': formatUrlset('/a'),
    '/inner.xml': formatIndex('/2.xml'),
    '/a': '',
  };
  const { rows, passed } = await crawlSite(routes, { maxUrls: 4, concurrency: 1 });
  expect([rows['/2.xml'].verdict, passed]).toEqual(['skipped', true]);
});

test('a flood of declarations is no sitemap', async () => {
  const { incomplete } = await crawlSite({ '/': createTypedHandler('text/xml', '<?a>'.repeat(7e6)) });
  expect(incomplete).toEqual([expect.stringMatching(/complete XML sitemap/)]);
});

test.each([
  ['/in', { '/': createRedirectHandler('/in'), '/in': '<form>' }],
  ['/', { '/': formatLinks('/a'), '/robots.txt': 'User-agent: *\nDisallow: /a' }],
])('a crawl that read only %s says so, even with --quiet', async (path, routes) => {
  const { origin } = await startSite(routes);
  expect((await runPhilo(['crawl', origin, '--quiet'])).stderr).toContain(`Only ${origin}${path} was read`);
});

function createDirectory(files) {
  const directory = createTempDirectory();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

async function listBrokenInDirectory(cwd, ...args) {
  const { code, stdout } = await runPhilo(['crawl', ...args, '--json'], { cwd });
  const broken = JSON.parse(stdout).urls.filter(({ verdict }) => verdict === 'broken');
  expect(code).toBe(broken.length > 0 ? 1 : 0);
  return broken.map(({ url }) => url.replace(/^file:.*?\/site\//, '')).sort();
}

test('a directory is checked as a static host serves it, orphans included', async () => {
  const outside = await startSite({});
  const cwd = createDirectory({
    'site/index.html': formatLinks(
      '/docs',
      'docs/',
      '/about',
      'about.html?x=1#team',
      'é %231%25.txt',
      '/empty/',
      '/about/',
      outside.origin,
    ),
    'site/about.html': '<p id=team><link rel=stylesheet href=a.css>',
    'site/a.css': 'p{background:url(lost.png)}',
    'site/é #1%.txt': '',
    'site/empty/x.txt': '',
    'site/docs/index.html': formatLinks('../about.html#lost', 'page.HTM', '../../../about'),
    'site/docs/page.HTM': formatLinks('./'),
    'site/deep/orphan.html': formatLinks('gone'),
  });
  const always = ['about/', 'deep/gone', 'empty/'];
  for (const start of ['./site', 'site', 'site/', join(cwd, 'site')])
    expect(await listBrokenInDirectory(cwd, start)).toEqual(always);
  expect(outside.requests).toEqual([]);
  expect(await listBrokenInDirectory(cwd, 'site', '--assets', '--fragments', '--allow-private')).toEqual(
    [...always, 'about.html#lost', 'lost.png', `${outside.origin}/`].sort(),
  );
  expect(await listBrokenInDirectory(cwd, 'site', '--within', '/deep/')).toEqual(['deep/gone']);
  expect(await listBrokenInDirectory(cwd, 'site/about.html')).toEqual([]);
  expect(readdirSync(cwd)).toEqual(['site']);
});

test('nothing outside the directory is read', async () => {
  const cwd = createDirectory({ 'site-private/index.html': formatLinks('/leak'), 'site/real.html': '' });
  const secret = 'site-private/index.html';
  const ways = [`../${secret}`, `/%2e%2e/${secret}`, `/..%2F${secret}`, 'out/', 'out.html', '/%00'];
  writeFileSync(join(cwd, 'site/index.html'), formatLinks(...ways, `file://${cwd}/${secret}`, 'in.html'));
  symlinkSync('../site-private', join(cwd, 'site/out'));
  symlinkSync(`../${secret}`, join(cwd, 'site/out.html'));
  symlinkSync('real.html', join(cwd, 'site/in.html'));
  expect(await listBrokenInDirectory(cwd, 'site')).toEqual(['%00', `..%2F${secret}`, 'out.html', 'out/', secret]);
});

test.each([
  ['README.md', 2, /neither a directory nor an HTML file/],
  ['./missing', 2, /no file or directory/],
  ['file:///a%2Fb', 2, /not an http or https URL/],
  ['missing.html', 2, /no file or directory/],
  ['example.test', 1, /leads to no page/],
])('the path %s is not taken for a host', async (start, code, message) => {
  const cwd = createDirectory({ 'README.md': '', 'example.test/x.txt': '' });
  expect(await runPhilo(['crawl', start], { cwd })).toMatchObject({ code, stderr: expect.stringMatching(message) });
});

test('--within may name a symbolic link, if that stays in the directory', async () => {
  const cwd = createDirectory({ 'site/v2/orphan.html': formatLinks('gone'), 'private/a.html': formatLinks('leak') });
  symlinkSync('v2', join(cwd, 'site/latest'));
  symlinkSync('../private', join(cwd, 'site/out'));
  expect(await listBrokenInDirectory(cwd, 'site', '--within', '/latest/')).toEqual(['latest/gone']);
  for (const within of ['/out/', '../private', '%2e%2e/private'])
    expect(await crawl(join(cwd, 'site'), { within, db: createTempFile() })).toMatchObject({ urls: [], passed: false });
});

test.each(['me:s3cret@127.0.0.1:99999', 'http://me:s3cret#1@127.0.0.1', 'ftp://me:s3cret@127.0.0.1'])(
  'the invalid start %s is refused without its password',
  (start) => expect(crawl(start)).rejects.toThrow(/^"(\w+:\/\/)?127\.0\.0\.1[:\d]*" is not/),
);
