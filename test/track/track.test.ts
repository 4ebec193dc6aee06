import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { track } from '../../src/index.js';
import { readFeed, readSummary } from '../support/feed.js';
import { CONTACT, createTempDirectory, DAY, queryRows, runPhilo, startPhilo } from '../support/helpers.js';
import { reply } from '../support/server.js';
import { createTrackOptions, startTrackedWiki } from '../support/tracked-wiki.js';

/** A wiki after its first run. `runNextDay` applies `edits` an hour apart, and tracks the wiki again. */
async function setUpTracking(trackOptions) {
  const {
    wiki,
    options: { clock },
  } = await startTrackedWiki();
  const { cwd, options } = createTrackOptions(clock);
  const run = (overrides) => track([wiki.api], { ...options, ...trackOptions, ...overrides });
  const runNextDay = async (edits, overrides) => {
    for (const [title, link] of edits) {
      await clock.sleep(600_000);
      wiki.edit(title, link);
    }
    await clock.sleep(DAY);
    return (await run(overrides)).wikis[0];
  };
  const [first] = (await run()).wikis;
  return { wiki, cwd, out: options.out, first, runNextDay };
}

const CUT = ['Hub', 'Trap'];
const REPAIR = ['Hub', 'Philosophy'];

test('later runs measure the same starts, and report each change once, brief ones too', async () => {
  const { first, out, runNextDay } = await setUpTracking({ baseUrl: 'https://example.org/philo' });
  expect([first.error, first.alerts, readFeed(out).entries]).toEqual([null, [], []]);
  expect((await runNextDay([CUT, REPAIR])).alerts).toMatchObject([
    { after: 0.2, brief: true },
    { after: 1, brief: true },
  ]);
  const { id, entries } = readFeed(out);
  expect((await runNextDay([CUT], { count: 3 })).alerts).toMatchObject([{ before: 1, after: 0.2, brief: false }]);
  expect((await runNextDay([['S9', 'Reason']])).alerts).toEqual([]);

  expect(readSummary(out)).toMatchObject([{ walks: 10, share: 0.2 }]);
  expect(queryRows(first.db, 'SELECT id FROM runs')).toHaveLength(1);
  const feed = readFeed(out);
  expect([feed.id, ...feed.entries.slice(1).map((entry) => entry.id)]).toEqual([
    id,
    ...entries.map((entry) => entry.id),
  ]);
  expect(JSON.stringify(feed.entries[0].title)).toContain('fell from 100.0% to 20.0% (Hub)');
  expect(feed.entries[0].links[0].href).toMatch(/^https:\/\/example\.org\/philo\/127[^/]+\/index\.html$/);
  expect(readFileSync(join(out, 'index.html'), 'utf8')).toMatch(/random starts drawn \d{4}-/);
});

test('the first run reads no history, and the next one reports the edits that were made during it', async () => {
  const {
    wiki,
    options: { clock },
  } = await startTrackedWiki();
  const { options } = createTrackOptions(clock);
  const revisions = [];
  wiki.interfere = (request, response) => {
    if (request.url === '/wiki/Hub' && revisions.length === 0)
      response.on('finish', () => revisions.push(wiki.edit(...CUT), wiki.edit(...REPAIR)));
  };
  expect((await track([wiki.api], options)).wikis).toMatchObject([{ error: null, alerts: [] }]);
  expect(wiki.requests.filter(({ url }) => /sha1|logevents/.test(url))).toEqual([]);
  await clock.sleep(DAY);
  expect((await track([wiki.api], options)).wikis[0].alerts.map(({ revision }) => revision)).toEqual(revisions);
  expect(revisions).toHaveLength(2);
});

test('a change below minShare is neither an alert nor in the feed', async () => {
  const { out, runNextDay } = await setUpTracking({ minShare: 25 });
  expect((await runNextDay([['Side', null]])).alerts).toEqual([]);
  expect([readSummary(out)[0].share, readFeed(out).entries]).toEqual([0.8, []]);
});

test('since fills in the past once, without alerts, and later runs keep it', async () => {
  const {
    wiki,
    options: { clock },
  } = await startTrackedWiki();
  wiki.edit(...CUT, '2026-03-01');
  wiki.edit(...REPAIR, '2026-04-01');
  const { options } = createTrackOptions(clock);
  const requestCounts = [];
  for (const since of ['2026-01-01', '2026-01-01', '2026-01-01', undefined]) {
    wiki.requests.length = 0;
    expect((await track([wiki.api], { ...options, since })).wikis).toMatchObject([{ error: null, alerts: [] }]);
    expect(readFeed(options.out).entries).toHaveLength(2);
    requestCounts.push(wiki.requests.length);
    await clock.sleep(DAY);
  }
  expect(requestCounts[2]).toBe(requestCounts[3]);
});

describe('no alert is lost', () => {
  test('if it could not be delivered', async () => {
    const { runNextDay } = await setUpTracking();
    await expect(runNextDay([CUT], { onAlert: () => Promise.reject(new Error('No mail')) })).rejects.toThrow('No mail');
    expect((await runNextDay([])).alerts).toHaveLength(1);
  });

  test('if the site could not be written, which leaves the previous one', async () => {
    const { out, runNextDay } = await setUpTracking();
    const [overview, onAlert] = [readFileSync(join(out, 'index.html'), 'utf8'), vi.fn()];
    writeFileSync(join(out, 'feed.xml'), 'edited');
    await expect(runNextDay([CUT], { onAlert })).rejects.toThrow(/feed.xml/);
    expect(onAlert).toHaveBeenCalledOnce();
    expect([readFileSync(join(out, 'index.html'), 'utf8'), readSummary(out)[0].share]).toEqual([overview, 1]);
  });

  test('if the wiki fails in the middle of a measurement, which keeps the last complete figure', async () => {
    const { wiki, out, runNextDay } = await setUpTracking();
    const { intercept } = wiki;
    wiki.intercept = (request, response) =>
      /rvsection|\/wiki\/Hub/.test(request.url) ? reply(response, 500) : intercept(request, response);
    expect((await runNextDay([CUT])).error).not.toBeNull();
    expect(readSummary(out)).toMatchObject([{ share: 1, walks: 10, unfinished: 0, stale: true }]);
    wiki.intercept = intercept;
    expect(await runNextDay([])).toMatchObject({ error: null, alerts: [{ after: 0.2 }] });
    expect(readSummary(out)[0]).not.toHaveProperty('stale');
  });
});

describe('the command', () => {
  const createArguments = (...wikis) => [
    'track',
    ...wikis.map(({ api }) => api),
    '--count',
    '10',
    '--rate',
    '1000',
    '--contact',
    CONTACT,
  ];

  test('is silent with exit 0, prints a change with exit 3, and publishes the other wikis with exit 1', async () => {
    const wikis = (await Promise.all([startTrackedWiki(), startTrackedWiki()])).map(({ wiki }) => wiki);
    const cwd = createTempDirectory();
    const run = (...flags) => runPhilo([...createArguments(...wikis), ...flags], { cwd });
    expect(await run()).toEqual({ code: 0, stdout: '', stderr: '' });
    wikis[1].edit(...CUT);
    const stdout = expect.stringMatching(/^127\S+ .*Hub: Philosophy → Trap\n +100.0% → 20.0%/);
    expect(await run()).toEqual({ code: 3, stdout, stderr: '' });
    wikis[0].close();
    wikis[1].edit(...REPAIR);
    const result = await run('--json');
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`${wikis[0].port}: Can't reach`) });
    expect(JSON.parse(result.stdout)).toMatchObject({ wiki: `127.0.0.1-${wikis[1].port}`, after: 1 });
    const printedStats = JSON.parse((await runPhilo(['stats', '--wiki', wikis[1].api, '--json'], { cwd })).stdout);
    expect(readSummary(join(cwd, 'site'))).toEqual([expect.objectContaining({ share: 1, stale: true }), printedStats]);
  });

  test('refuses a second run, and resumes the draw after a kill', async () => {
    const { wiki } = await startTrackedWiki();
    const [cwd, { intercept }] = [createTempDirectory(), wiki];
    const { promise: hasHung, resolve } = Promise.withResolvers();
    wiki.intercept = (request, response) => (request.url.includes('S9') ? !resolve() : intercept(request, response));
    const { child, done } = startPhilo(createArguments(wiki), { cwd });
    await hasHung;
    expect(await runPhilo(createArguments(wiki), { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Another philo/),
    });
    child.kill('SIGKILL');
    await done;
    expect(existsSync(join(cwd, 'site/index.html'))).toBe(false);
    wiki.intercept = intercept;
    expect((await runPhilo(createArguments(wiki), { cwd })).code).toBe(0);
    expect(readSummary(join(cwd, 'site'))).toMatchObject([{ walks: 10 }]);
  });

  test.skipIf(!existsSync('/dev/full'))('repeats an alert that stdout did not take', async () => {
    const [{ wiki }, cwd] = [await startTrackedWiki(), createTempDirectory()];
    await runPhilo(createArguments(wiki), { cwd });
    wiki.edit(...CUT);
    expect((await runPhilo(createArguments(wiki), { cwd, before: 'exec >/dev/full;' })).code).toBe(1);
    expect((await runPhilo(createArguments(wiki), { cwd })).code).toBe(3);
  });

  test("shows the sample offline, beside a wiki that has never been measured, and keeps the user's files", async () => {
    const [{ wiki }, cwd] = [await startTrackedWiki(), createTempDirectory()];
    wiki.close();
    mkdirSync(join(cwd, 'www'));
    writeFileSync(join(cwd, 'www/CNAME'), 'example.org');
    const flags = ['--out', 'www', '--data', 'db', '--contact', CONTACT];
    expect(await runPhilo(['track', wiki.api, 'sample', ...flags], { cwd })).toMatchObject({ code: 1, stdout: '' });
    expect(readSummary(join(cwd, 'www'))).toMatchObject([
      { wiki: wiki.api, share: null, stale: true },
      { wiki: 'sample' },
    ]);
    const { entries } = readFeed(join(cwd, 'www'));
    expect(entries.length).toBeGreaterThan(3);
    expect(await runPhilo(['track', 'sample', ...flags], { cwd })).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(readFeed(join(cwd, 'www')).entries).toEqual(entries);
    expect(readdirSync(join(cwd, 'www'))).toEqual(expect.arrayContaining(['CNAME', 'index.html', 'sample']));
    expect(readdirSync(join(cwd, 'db'))).toContain('sample.sqlite');
  });

  test.each([
    [['sample'], /one wiki/],
    [['no wiki'], /no wiki/],
    [['--base-url', 'example.org'], /not an http/],
    [['--since', '2999-01-01'], /not in the past/],
    [['--min-share', '101'], /percent/],
    [['--contact', 'me'], /contact must be/],
  ])('refuses %j before it writes anything', async (args, message) => {
    const cwd = createTempDirectory();
    expect(await runPhilo(['track', 'sample', ...args], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });
});
