import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { crawl } from '../../src/index.js';
import {
  createSkippingClock,
  createTempDirectory,
  createTempFile,
  queryRows,
  runPhilo,
  startPhilo,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { createStatusHandler, formatLinks, loadFixture, startSite } from '../support/site.js';

test('Ctrl-C gives the partial report, and --resume continues; a broken link gives exit 1', async () => {
  const routes = {
    '/': formatLinks(...Array.from({ length: 30 }, (_, i) => `/slow${i}`)),
    '/robots.txt': '',
    '*': () => {},
  };
  const [server, cwd] = [await startSite(routes), createTempDirectory()];
  const { child, done } = startPhilo(['crawl', server.origin], { cwd });
  await vi.waitFor(() => expect(server.requests).toHaveLength(10), 30_000);
  child.kill('SIGINT');
  expect(await done).toMatchObject({
    code: 130,
    stdout: expect.stringMatching(/^200 http.*30 {2}the crawl was stopped/s),
  });
  routes['*'] = createStatusHandler(404);
  const { code, stdout } = await runPhilo(['crawl', server.origin, '--resume', '--json'], { cwd });
  expect([code, JSON.parse(stdout).totals]).toEqual([1, { 200: 1, 404: 30 }]);
  expect(server.requests.filter(({ url }) => url === '/')).toHaveLength(1);
});

test('a crawl that a closed pipe ends has not passed', async () => {
  const held = [];
  const server = await startSite({
    '/': formatLinks('/a', '/never'),
    '/a': (_, response) => held.push(response),
    '/never': () => {},
  });
  const { child, done } = startPhilo(['crawl', server.origin]);
  // Its output can't be read to the end.
  done.catch(() => {});
  await vi.waitFor(() => expect(held).toHaveLength(1), 30_000);
  await once(child.stdout.destroy(), 'close');
  reply(held[0], 200);
  expect(await once(child, 'close')).toEqual([1, null]);
});

test('a file that could not keep a stopped crawl is refused at the start', async () => {
  const server = await startSite({ '/': '' });
  await expect(crawl(server.origin, { db: createTempFile('notes.txt', 'x'.repeat(999)) })).rejects.toThrow(
    /not a database/,
  );
  expect(server.requests).toEqual([]);
});

const readSavedChanges = (db) => JSON.stringify(queryRows(db, 'SELECT changes FROM crawl_steps'));

test.each(['SIGKILL', 'SIGHUP', 'SIGTERM'])('after %s, twice, --resume gives the whole report', async (signal) => {
  const routes = {
    '/': formatLinks('/gone', '/a#lost'),
    '/a': formatLinks('/b#lost', '/b#kept'),
    '/b': '<p id=kept>',
  };
  const [server, cwd] = [await startSite(routes), createTempDirectory()];
  const command = ['crawl', server.origin, '--fragments', '--json', '--resume', '--header', 'X-Key: s3cret'];
  const db = join(cwd, 'data/crawl.sqlite');
  for (const path of ['/a', '/b']) {
    const page = routes[path];
    routes[path] = () => {};
    const { child, done } = startPhilo(command, { cwd });
    await vi.waitFor(() => expect(readSavedChanges(db)).toContain(server.origin + path), 30_000);
    child.kill(signal);
    await done;
    routes[path] = page;
  }
  expect(JSON.stringify(queryRows(db, 'SELECT * FROM crawls, crawl_steps'))).not.toContain('s3cret');
  const resumed = await runPhilo(command, { cwd });
  expect(server.requests.filter(({ url }) => url === '/')).toHaveLength(1);
  expect([resumed.code, resumed.stdout]).toEqual([1, (await runPhilo(command)).stdout]);
  expect(readdirSync(cwd)).toEqual([]);
});

/** Stops a crawl once its start is read. */
async function stopCrawl(origin, options) {
  const stop = new AbortController();
  const report = await crawl(origin, { ...options, signal: stop.signal, onUrl: () => stop.abort() });
  expect(report).toMatchObject({ stopped: true, passed: false });
}

test('a stopped crawl is not resumed with options that it lacked, nor when it is old', async () => {
  const routes = { '/': formatLinks('/a'), '/a': '' };
  const { origin } = await startSite(routes);
  const options = { db: createTempFile(), clock: createSkippingClock() };
  await stopCrawl(origin, options);
  await expect(crawl(origin, { ...options, resume: true, assets: true })).rejects.toHaveProperty(
    'hint',
    expect.stringContaining('ran without `assets`'),
  );
  await options.clock.sleep(30 * 86_400_000);
  routes['/'] = formatLinks('/gone');
  expect((await crawl(origin, { ...options, resume: true })).totals).toEqual({ 200: 1, 404: 1 });
  expect(queryRows(options.db, 'SELECT * FROM crawl_steps')).toEqual([]);
});

test('on resuming, new options excuse old failures, and a wider limit finds anchors missing', async () => {
  const routes = {
    '/': formatLinks('/gone', '/moved', '/410', '/cut', '/a', '/slow'),
    '/moved': createStatusHandler(301, { location: '/410' }),
    '/410': createStatusHandler(410),
    '/cut': (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(Buffer.alloc(33 * 2 ** 20)),
    '/a': formatLinks('/deep#lost'),
    '/deep': '',
    '/slow': () => {},
  };
  const { origin } = await startSite(routes);
  const stop = new AbortController();
  const options = { db: createTempFile(), fragments: true, concurrency: 1 };
  const onUrl = ({ url }) => url.endsWith('/deep') && setImmediate(() => stop.abort());
  await crawl(origin, { ...options, maxDepth: 1, signal: stop.signal, onUrl });
  routes['/slow'] = '';
  const { urls, incomplete } = await crawl(origin, { ...options, resume: true, exclude: [/gone|cut/], accept: [410] });
  const broken = urls.filter(({ verdict }) => verdict === 'broken').map(({ url }) => url);
  expect([broken, incomplete]).toEqual([[`${origin}/deep#lost`], []]);
});

test('two crawls share a file, and one that finishes leaves the other to be resumed', async () => {
  const servers = await Promise.all([0, 1].map(() => startSite({ '/': formatLinks('/a'), '/a': '' })));
  const db = createTempFile();
  await Promise.all(servers.map(({ origin }) => stopCrawl(origin, { db })));
  for (const { origin, requests } of servers) {
    expect((await crawl(origin, { db, resume: true })).passed).toBe(true);
    expect(requests.filter(({ url }) => url === '/')).toHaveLength(1);
  }
});

test('a crawl continues where nothing can be saved', async () => {
  const slow = (_, response) => setTimeout(() => reply(response, 200), 1500);
  const { origin } = await startSite({ '/': formatLinks('/a'), '/a': slow });
  expect((await runPhilo(['crawl', origin], { before: 'touch data;' })).code).toBe(0);
});

test.each([
  ['crawl-1', Date.now()],
  ['crawl-2', Date.parse('2027-01-05')],
])('the stopped crawl in the format of %s is resumed', async (name, now) => {
  const { origin, requests } = await startSite({ '/slow': '' });
  const clock = { ...createSkippingClock(), now: () => now };
  const report = await crawl(origin, { db: loadFixture(name, origin), clock, resume: true, ignoreRobots: true });
  expect(report).toMatchObject({ totals: { 200: 3, 404: 1 }, incomplete: [] });
  expect([report.urls[2].referrers, requests.map(({ url }) => url)]).toEqual([[`${origin}/`], ['/slow']]);
});
