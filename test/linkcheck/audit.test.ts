import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import * as addresses from '../../src/http/addresses.js';
import { audit } from '../../src/index.js';
import { formatResults } from '../../src/linkcheck/audit/result-files.js';
import {
  CONTACT,
  createSkippingClock,
  createTempDirectory,
  lookUpLoopback,
  queryRows,
  runPhilo,
  setUpWiki,
  startPhilo,
  startTestServer,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { loadFixture, startRestartingSite } from '../support/site.js';
import { selectSize } from '../support/sizes.js';
import { createVirtualClock } from '../support/virtual-time.js';

/** Options that keep every file in one new directory. With `pages`, the links come from a dump file. */
function createAuditFixture(pages, clock = createSkippingClock()) {
  const directory = createTempDirectory();
  const names = ['db', 'dumpFile', 'resultBrokenFile', 'resultNohttpsFile', 'resultUnverifiedFile'];
  const options = {
    ...Object.fromEntries(names.map((name) => [name, join(directory, name)])),
    clock,
    contact: CONTACT,
    allowPrivate: true,
    lookup: lookUpLoopback,
  };
  if (pages) writeFileSync(options.dumpFile, JSON.stringify(pages));
  return {
    options: { ...options, fromDumpFile: pages && options.dumpFile },
    directory,
    read: (name) => readFileSync(options[name], 'utf8'),
  };
}

const replyWithStatusInPath = ({ url }, response) => reply(response, Number(/\d{3}/.exec(url)?.[0] ?? 200));

test('lists a wiki without its translations, and writes the files', async () => {
  const { origin } = await startTestServer(replyWithStatusInPath);
  const page = (...paths) => ({ extlinks: paths.map((path) => origin + path) });
  const { wiki } = await setUpWiki({
    Zoo: page('/404#b', '/403'),
    Café: page('/ok', '/404'),
    'Café/fr': page('/410'),
    'Zoo (Français)': page('/410'),
    'No/fr': page('/ok'),
    Mail: { extlinks: ['mailto:a@example.org'] },
  });
  const { options, read } = createAuditFixture();
  expect(await audit({ ...options, wiki: wiki.api })).toMatchObject({
    links: 5,
    unique: 3,
    counts: { ok: 1, broken: 1, unverified: 1 },
  });
  expect(read('dumpFile')).toMatch(/^\[\n {4}\[\n {8}"Caf\\u00e9",\n {8}\[\n {12}"http/);
  expect(read('resultBrokenFile')).toBe(
    `== [[:Café]] ==\n\n[${origin}/404] : HTTP 404\n\n== [[:Zoo]] ==\n\n[${origin}/404#b] : HTTP 404\n\n`,
  );
  expect([read('resultUnverifiedFile'), read('resultNohttpsFile')]).toEqual([
    `== [[:Zoo]] ==\n\n[${origin}/403] : HTTP 403\n\n`,
    '',
  ]);
});

test("follows MediaWiki 1.19's continuation: links first, then pages", async () => {
  const { wiki } = await setUpWiki({});
  const page = (title, url) => ({ pages: { 1: { title, extlinks: [{ '*': url }] } } });
  const next = { allpages: { gapfrom: 'B' } };
  const answers = {
    ',': { query: page('A', 'http://a.invalid/1'), 'query-continue': { ...next, extlinks: { eloffset: 1 } } },
    ',1': { query: page('A', '//a.invalid/2'), 'query-continue': next },
    'B,': { query: page('B', 'http://a.invalid/3'), 'query-continue': { extlinks: { eloffset: 1 } } },
    'B,1': { query: page('B', 'http://a.invalid/3') },
  };
  wiki.intercept = ({ url }, response) => {
    const query = new URL(url, wiki.origin).searchParams;
    return (
      query.has('generator') &&
      reply(response, 200, JSON.stringify(answers[[query.get('gapfrom'), query.get('eloffset')].join()]))
    );
  };
  const { options, read } = createAuditFixture();
  await audit({ ...options, wiki: wiki.api });
  expect(JSON.parse(read('dumpFile'))).toEqual([
    ['A', ['http://a.invalid/1', '//a.invalid/2']],
    ['B', ['http://a.invalid/3']],
  ]);
});

test("asks the wiki's API about its own articles, 50 at a time", async () => {
  const titles = Array.from({ length: 99 }, (_, i) => `P${i}`);
  const { wiki } = await setUpWiki(Object.fromEntries(titles.map((title) => [title, null])));
  wiki.set('Index', { extlinks: [...titles, 'Missing'].map((title) => `${wiki.origin}/wiki/${title}`) });
  expect((await audit({ ...createAuditFixture().options, wiki: wiki.api })).counts).toMatchObject({
    ok: 99,
    broken: 1,
  });
  expect(wiki.requests.filter(({ url }) => url.includes('titles='))).toHaveLength(2);
  expect(wiki.pageRequests()).toEqual(['Missing']);
});

test('skips private addresses: by literal, by name and by redirect', async () => {
  const inner = await startTestServer(replyWithStatusInPath);
  const outer = await startTestServer((_, response) => reply(response, 302, '', { location: `${inner.origin}/` }));
  // Only loopback may be used, so one name is let through as if it were public.
  const { createPublicLookup } = addresses;
  const spy = vi.spyOn(addresses, 'createPublicLookup').mockImplementation(
    (lookup) =>
      (name, ...rest) =>
        (name === 'public.test' ? lookup : createPublicLookup(lookup))(name, ...rest),
  );
  const hosts = ['127.0.0.1', '2130706433', '[::1]', '[::ffff:127.0.0.1]', 'localhost', 'intranet.test'];
  const urls = [
    ...hosts.map((host) => `http://${host}:${inner.port}/${host.length}`),
    `http://public.test:${outer.port}/`,
  ];
  const { counts } = await audit({ ...createAuditFixture([['A', urls]]).options, allowPrivate: false });
  spy.mockRestore();
  expect([counts.skipped, outer.requests.length, inner.requests.length]).toEqual([7, 1, 0]);
});

test('a later run asks only what is due, and says since when a link is broken', async () => {
  const server = await startTestServer(replyWithStatusInPath);
  const { options, read } = createAuditFixture([['A', ['/ok', '/404'].map((path) => server.origin + path)]]);
  const today = new Date().toISOString().slice(0, 10);
  await audit(options);
  await options.clock.sleep(20 * 86_400_000);
  await audit(options);
  expect(read('resultBrokenFile')).toContain(`HTTP 404 (broken since ${today})`);
  await options.clock.sleep(20 * 86_400_000);
  await audit(options);
  expect(server.requests.map(({ url }) => url)).toEqual(['/ok', '/404', '/404', '/ok', '/404']);
});

test('a stopped run keeps the old results, and resumes', async () => {
  let stuck = true;
  const server = await startTestServer(
    (request, response) => (stuck && request.url === '/410') || replyWithStatusInPath(request, response),
  );
  const { directory: cwd } = createAuditFixture([['A', ['/404', '/410'].map((path) => server.origin + path)]]);
  const results = join(cwd, 'result_broken.mediawiki');
  writeFileSync(results, 'old');
  const command = ['audit', '--from-dump-file', 'dumpFile', '--wait-time', '0', '--allow-private'];
  const { child, done } = startPhilo(command, { cwd });
  await vi.waitFor(() => expect(server.requests).toHaveLength(2), 30_000);
  child.kill('SIGINT');
  expect([(await done).code, readFileSync(results, 'utf8')]).toEqual([130, 'old']);
  stuck = false;
  expect(await runPhilo(command, { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/1 to check.*2 {2}broken/s),
  });
  expect((await runPhilo([...command, '--fail-on-broken'], { cwd })).code).toBe(1);
  expect((await runPhilo(command.slice(0, -1), { cwd })).stdout).toMatch(/2 {2}private address \(--allow-private/);
});

test.each([
  ['[\n  ["A", ["http://a.invalid/" "x"]]\n]', /line 2, column 30/],
  ['[["A", []], ["B", ["x", 7]]]', /entry 2, link 2/],
  ['{}', /top level/],
])('a malformed dump file is refused with its location: %j', async (text, location) => {
  const { options } = createAuditFixture([]);
  writeFileSync(options.dumpFile, `\ufeff${text}`);
  await expect(audit(options)).rejects.toThrow(location);
});

test("a URL or title can't break out of its markup", () => {
  expect(formatResults([["a]] ''\n{{b}}", ["http://a.invalid/] {{x}}''<b>\n~~~~"]]], () => 'why')).toBe(
    '== [[:a&#93;&#93; &#39;&#39;&#10;&#123;&#123;b&#125;&#125;]] ==\n\n[http://a.invalid/%5D%20%7B%7Bx%7D%7D%27%27%3Cb%3E%0A%7E%7E%7E%7E] : why\n\n',
  );
});

test("with Gentoo's skew no host is asked early, the run ends at the floor, and a second run is far faster", async () => {
  const clock = createVirtualClock(400);
  // A good http link would be tried as https too, which this server doesn't speak; the first try shows that.
  const server = await startTestServer(({ url }, response) => reply(response, url.endsWith('0') ? 404 : 200), {
    clock,
  });
  // The number of links to each host. A tenth of Gentoo's has the same skew.
  const sizes = selectSize([550, 120, 70, ...Array(56).fill(10)], [5500, 1160, 670, ...Array(567).fill(10)]);
  const urls = sizes.flatMap((size, host) =>
    Array.from({ length: size }, (_, i) => `http://www.host${host}.test:${server.port}/${i}`),
  );
  const { options } = createAuditFixture([['A', urls]], clock);
  const timeAudit = async () => {
    const startedAt = clock.now();
    expect((await audit(options)).counts).toMatchObject({ ok: urls.length * 0.9, broken: urls.length / 10 });
    return clock.now() - startedAt;
  };
  const first = await timeAudit();
  const last = new Map();
  for (const { headers, at } of server.requests) {
    expect(at - (last.get(headers.host) ?? 0)).toBeGreaterThanOrEqual(10_000);
    last.set(headers.host, at);
  }
  expect(first / ((sizes[0] - 1) * 10_000)).toBeLessThan(1.02);
  expect(first / (await timeAudit())).toBeGreaterThan(5);
}, 240_000);

test('an audit that was stopped long ago starts again', async () => {
  const server = await startTestServer(replyWithStatusInPath);
  const { options } = createAuditFixture([['A', ['/404', '/410'].map((path) => server.origin + path)]]);
  const stop = new AbortController();
  await expect(audit({ ...options, signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(/abort/);
  await options.clock.sleep(9 * 86_400_000);
  expect(await audit(options)).toMatchObject({ toCheck: 2 });
});

const FROM_DUMP = ['audit', '--from-dump-file', 'dumpFile', '--wait-time', '0'];

test('--fail-on-broken trusts no old verdict unless told to, and the summary says what broke or healed', async () => {
  const statuses = { '/a': 200, '/b': 404, '/c': 200 };
  const { origin } = await startTestServer(({ url }, response) => reply(response, statuses[url]));
  const { directory: cwd } = createAuditFixture([
    ['One', [`${origin}/a`, `${origin}/b`, 'mailto:a@example.org']],
    ['Two', [`${origin}/a#x`, `${origin}/a#y`, `${origin}/c`]],
  ]);
  const run = (...flags) => runPhilo([...FROM_DUMP, '--allow-private', ...flags], { cwd });
  expect((await run()).stdout).toMatch(
    /0 verdicts remembered.*\nLeft out: 0 translated pages, 1 non-web link, 0 skipped/,
  );
  Object.assign(statuses, { '/a': 404, '/b': 200 });
  expect(await run('--fail-on-broken', '--recheck-after', '7')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Working again since the last run .*\n.*\/b {2}on One\n.*2 verdicts remembered/s),
  });
  const { code, stdout } = await run('--fail-on-broken', '--json');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { remembered: 0, problems: [{ pages: ['One', 'Two'] }], changes: { broke: [{ url: `${origin}/a` }], healed: [] } },
  ]);
  expect(JSON.parse((await run('--json')).stdout).changes).toMatchObject({ broke: [], healed: [] });
});

test("an audit that must pass doesn't trust a stopped one", async () => {
  let status = 200;
  const { origin } = await startTestServer((_, response) => reply(response, status));
  const { options } = createAuditFixture([['A', [`${origin}/a`, `${origin}/b`]]]);
  const stop = new AbortController();
  await expect(audit({ ...options, signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(/abort/);
  status = 404;
  expect((await audit({ ...options, failOnBroken: true })).counts.broken).toBe(2);
});

test.each([
  ['all are private', ['/ok'], []],
  ['none can be verified', ['/403'], ['--allow-private']],
  ['there are no links', [], []],
])('--fail-on-broken fails if %s', async (_, paths, flags) => {
  const { origin } = await startTestServer(replyWithStatusInPath);
  const { directory: cwd } = createAuditFixture([['A', paths.map((path) => origin + path)]]);
  expect((await runPhilo([...FROM_DUMP, ...flags], { cwd })).code).toBe(0);
  expect(await runPhilo([...FROM_DUMP, ...flags, '--fail-on-broken'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/No link could be checked/),
  });
});

const FILLER = Array.from({ length: 99 }, (_, i) => `Page ${i}`);

test.each([
  [['Democratic Party', 'Democratic Party (Indonesia)'], []],
  [['Grammar', 'Grammar (Esperanto)'], []],
  [['Zoo', 'Zoo (Deutsch)', ...FILLER], []],
  [
    ['Zoo', 'Zoo (Deutsch)', 'Zoo (Esperanto)', 'Zoo (Indonesia)', 'Lone (Deutsch)'],
    ['Zoo (Deutsch)', 'Zoo (Esperanto)'],
  ],
  [
    ['A/B', 'A (Dansk)/B (Dansk)', 'A (Suomi)/B', 'A/B/fr', 'A/B/xx'],
    ['A (Dansk)/B (Dansk)', 'A (Suomi)/B', 'A/B/fr'],
  ],
])('tells translations from other pages, case %#', async (titles, translations) => {
  const { origin } = await startTestServer(replyWithStatusInPath);
  const { wiki } = await setUpWiki(
    Object.fromEntries(titles.map((title) => [title, { extlinks: [`${origin}/gone404`] }])),
  );
  const { leftOut, problems } = await audit({ ...createAuditFixture().options, wiki: wiki.api });
  expect([leftOut.translations, problems[0].pages.length]).toEqual([translations, titles.length - translations.length]);
});

test('--namespaces takes names, numbers and all', async () => {
  const { origin } = await startTestServer(replyWithStatusInPath);
  const { wiki } = await setUpWiki({ A: { extlinks: [`${origin}/404`] } });
  const help = { query: { pages: [{ title: 'Help:B', extlinks: [{ url: `${origin}/404` }] }] } };
  wiki.intercept = ({ url }, response) => url.includes('gapnamespace=12') && reply(response, 200, JSON.stringify(help));
  const command = ['audit', '--wiki', wiki.api, '--contact', CONTACT, '--wait-time', '0', '--allow-private', '--json'];
  const run = (list) => runPhilo([...command, '--namespaces', list]);
  const results = await Promise.all(['help', '12, main', 'all'].map(run));
  expect(results.map(({ stdout }) => JSON.parse(stdout).problems[0].pages)).toEqual([
    ['Help:B'],
    ['A', 'Help:B'],
    ['A', 'Help:B'],
  ]);
  expect(await run('Hlep')).toMatchObject({ code: 2, stderr: expect.stringContaining('It has: main, ') });
});

test('a host that restarts during an audit has no broken links', async () => {
  const origin = await startRestartingSite(() => '', 1000);
  const { options } = createAuditFixture([['A', Array.from({ length: 50 }, (_, i) => `${origin}/${i}`)]]);
  expect((await audit({ ...options, clock: undefined, waitSeconds: 0 })).counts.ok).toBe(50);
});

test('a file of format 1 keeps its verdicts and dates', async () => {
  const { origin } = await startTestServer((_, response) => reply(response, 200));
  const clock = createSkippingClock();
  const { options } = createAuditFixture([['A', ['/ok', '/404'].map((path) => origin + path)]], clock);
  const shift = Date.parse('2027-01-06') - Date.now();
  const before = queryRows(loadFixture('audit-1', origin, options.db), 'SELECT * FROM links');
  expect(await audit({ ...options, clock: { ...clock, now: () => clock.now() + shift } })).toMatchObject({
    remembered: 1,
    changes: { since: '2027-01-04T21:05:20.488Z', healed: [{ url: `${origin}/404` }] },
  });
  expect(queryRows(options.db, 'SELECT * FROM links')).toMatchObject([before[0], { verdict: 'ok' }, before[2]]);
});

test("a title or a link can't begin a line of the summary", async () => {
  const { directory: cwd, options } = createAuditFixture([]);
  await runPhilo(FROM_DUMP, { cwd });
  writeFileSync(options.dumpFile, JSON.stringify([['A\n::error::a', ['http://[\n::error::b']]]));
  expect((await runPhilo(FROM_DUMP, { cwd })).stdout).toContain('  http://[ ::error::b  on A ::error::a\n');
});
