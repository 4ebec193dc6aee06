import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { report } from '../../src/explorer/report/report.js';
import { history } from '../../src/history/history.js';
import { census, confirm, stats, walk } from '../../src/index.js';
import { browserPath } from '../support/browser.js';
import { createCensus, runJson, stripBidi, useBrowser, writeReport } from '../support/explorer.js';
import {
  CONTACT,
  createSkippingClock,
  createStarWiki,
  createTempDirectory,
  createTempFile,
  DAY,
  runPhilo,
  setUpWiki,
  startTestServer,
} from '../support/helpers.js';
import { startHistoryWiki } from '../support/history-wiki.js';
import { readReportData, readReportFile } from '../support/report.js';
import { reply } from '../support/server.js';
import { buildZimWiki } from '../support/zim.js';

const open = useBrowser();
const hasLibrsvg = spawnSync('rsvg-convert', ['--version']).status === 0;

async function createWalkWithHistory() {
  const { db } = await walk({ wiki: 'sample', db: createTempFile(), seed: 1 });
  await history({ db });
  return db;
}

test('writes the page, each figure with its numbers, and the methods', async () => {
  const [db, out] = [await createWalkWithHistory(), createTempDirectory()];
  const { files } = await runJson('report', '--db', db, '--out', out);
  const figures = ['busiest-pages', 'loops', 'outcomes', 'path-lengths', 'river', 'timeline'];
  expect(files).toEqual(
    [...figures.flatMap((name) => [`${name}.csv`, `${name}.svg`]), 'index.html', 'methods.md', 'starts.txt'].sort(),
  );
  expect(statSync(join(out, 'index.html')).size).toBeLessThan(600_000);
  const own = await runJson('stats', '--db', db);
  expect(readReportFile(out, 'outcomes.csv')).toContain(`reached,${own.reached},${own.share},${own.interval}\n`);
  for (const [clicks, walks] of Object.entries(own.histogram))
    expect(readReportFile(out, 'path-lengths.csv')).toContain(`\n${clicks},${clicks},${walks}\n`);
  expect(readReportFile(out, 'path-lengths.svg')).toContain(`arrive: ${own.reached} of 500`);
  expect(readReportFile(out, 'methods.md')).toMatch(
    /Wiki:.*Dates:.*500 articles, drawn.*Rule \(strict\).*Wilson.*philo \d.*Not sure: \d.*philo walk.*philo history.*Credit/s,
  );
  for (const name of hasLibrsvg ? figures : [])
    expect(spawnSync('rsvg-convert', [join(out, `${name}.svg`)]).status).toBe(0);
});

test('several files get an overview, a comparison and a report each', async () => {
  const { db } = await walk({ wiki: 'sample', db: createTempFile('a b.sqlite'), count: 20 });
  const [other, out] = [(await census(['sample'], { db: createTempFile('A-b.sqlite') })).db, createTempDirectory()];
  await runJson('report', '--db', db, '--db', other, '--out', out);
  for (const [directory, caption] of [
    ['a-b', '20 random starts'],
    ['a-b-2', 'all 612 articles'],
  ]) {
    expect(readReportFile(out, 'index.html')).toContain(`href="${directory}/`);
    expect(readReportFile(out, `${directory}/index.html`)).toContain(caption);
  }
  const { walks, reached, share } = stats({ db: other });
  expect(readReportFile(out, 'comparison.csv')).toContain(`,${walks},0,${reached},${share},`);
});

test('refuses to report listed starts that the file does not have', async () => {
  const [{ db }, out] = [
    await walk({ wiki: 'sample', db: createTempFile(), count: 5 }),
    join(createTempDirectory(), 'report'),
  ];
  const { code, stderr } = await runPhilo(['report', '--db', db, '--listed', '--out', out]);
  expect([code > 0, stderr, existsSync(out)]).toEqual([true, expect.stringMatching(/no listed starts/), false]);
});

test('words the rule, and names the source file of a census', async () => {
  const dump = createTempFile('wiki dump.xml', dumpXml([{ title: 'Philosophy', text: 'It is.' }]));
  const { db } = await census([dump], { db: createTempFile(), rule: 'italics,nth=2' });
  expect(readReportFile(writeReport({ db }), 'methods.md')).toMatch(
    /Source:\*\* wiki dump\.xml .*second link.*Links in parentheses do not count.*philo census 'wiki dump\.xml' --rule italics,nth=2/s,
  );
});

describe('the commands in methods.md', () => {
  async function runCommands(options, commandPattern = /./, extraArguments = []) {
    const { out } = report({ ...options, out: createTempDirectory() });
    for (const [, line] of readReportFile(out, 'methods.md').matchAll(/^ {4}philo (.*)/gm))
      if (commandPattern.test(line)) {
        const { code, stderr } = await runPhilo([...line.split(' '), ...extraArguments], { cwd: out });
        expect(code, stderr).toBe(0);
      }
    const { reached, histogram } = stats({ db: options.db, basis: options.basis });
    expect(stats({ db: join(out, 'same-results.sqlite') })).toMatchObject({ reached, histogram });
    return out;
  }

  test('repeat the measurement, its timeline and a comparison', async () => {
    const { db } = await walk({ wiki: 'sample', db: createTempFile(), count: 612 });
    await history({ db, since: '2026-03-09T15:00', minShare: 60 });
    const out = await runCommands({ db, compare: [(await census(['sample'], { db: createTempFile() })).db] });
    const readEvents = (name) =>
      readReportFile(out, name)
        .split('\n')
        .filter((line) => line.includes(',edit,'));
    expect(readEvents('report/results/timeline.csv')).toEqual(readEvents('test/timeline.csv'));
    expect(readEvents('test/timeline.csv')).not.toEqual([]);
    expect(readReportFile(out, 'report/comparison.csv')).toContain('all 612 articles');
  });

  test('repeat the figures of all pages', async () => {
    const { db } = await walk({ wiki: 'sample', db: createTempFile(), count: 20 });
    await runCommands({ db, basis: 'all-pages' }, /same-results/);
  });

  test('confirm a census that was confirmed', async () => {
    const links = { Philosophy: 'A', A: 'Philosophy' };
    const { options, db } = await setUpWiki(links);
    await createCensus(db, links);
    const getMethods = () => readReportFile(report({ db, out: createTempDirectory() }).out, 'methods.md');
    expect(getMethods()).not.toContain('philo confirm');
    await confirm({ ...options, db });
    expect(getMethods()).toMatch(/philo census test.sqlite.xml.*\n +philo confirm --db results.sqlite\n +philo report/);
  });

  test('repeat a walk of a wiki that has been edited since', async () => {
    const { wiki, db, options } = await startHistoryWiki({ Philosophy: 'Hub', Hub: 'Philosophy', A: 'Hub' });
    const clock = createSkippingClock(30);
    const { intercept } = wiki;
    wiki.intercept = (request, response) =>
      intercept(request, response.setHeader('date', new Date(clock.now()).toUTCString()));
    await walk({ ...options, count: 3, clock });
    wiki.intercept = intercept;
    wiki.edit('Hub', 'A', Date.now() - DAY);
    await runCommands({ db }, /same-results/, ['--rate', '1000', '--contact', CONTACT]);
  });
});

test('says so if the timeline is of other starts than the figures', async () => {
  const { db } = await walk({ wiki: 'sample', db: createTempFile(), count: 30 });
  await history({ db });
  const getMethods = () => readReportFile(report({ db, out: createTempDirectory() }).out, 'methods.md');
  expect(getMethods()).toMatch(/Timeline:\*\* the same starts/);
  await walk({ wiki: 'sample', db, count: 20 });
  expect(getMethods()).toMatch(/Timeline:\*\* the starts of an earlier measurement .*30 random starts/);
});

test('dates a walk of a dump by the dump, and knows a Wikipedia by its address, whatever its name', async () => {
  const pages = [{ title: 'Philosophy', text: 'It is.' }];
  const getMethodsFor = async (header) => {
    const wiki = createTempFile('old.xml', dumpXml(pages, header));
    const { db } = await walk({ wiki, db: createTempFile(), count: 1, target: 'Philosophy' });
    return readReportFile(report({ db, out: createTempDirectory() }).out, 'methods.md');
  };
  expect(await getMethodsFor({ name: 'Википедия', base: 'https://ru.wikipedia.org/wiki/Main' })).toMatch(
    /a dump of \d{4}-.*--wiki old\.xml.*CC BY-SA/s,
  );
  for (const header of [{ name: 'Wikipals' }, { name: 'Wikinews', base: 'https://en.wikinews.org/wiki/Main' }])
    expect(await getMethodsFor(header)).toContain("under that wiki's licence");
});

test('each figure carries its credit, and a comparison that of each wiki', async () => {
  const wiki = createTempFile(
    'wiki.zim',
    buildZimWiki([
      { title: 'Philosophy', links: ['A'] },
      { title: 'A', links: ['Philosophy'] },
    ]),
  );
  const { db } = await census([wiki], { db: createTempFile() });
  const { out, files } = report({ db: await createWalkWithHistory(), compare: [db], out: createTempDirectory() });
  for (const name of files.filter((name) => /^(comparison|test\/.*)\.svg$/.test(name)))
    expect(readReportFile(out, name)).toMatch(/A walk starts at.*Source: a sample wiki/);
  expect(readReportFile(out, 'comparison.svg')).toMatch(/contributors to Wikipedia, under CC BY-SA 4\.0 \(https:/);
});

test('tells of the doubts of a selection that has only leads', async () => {
  const pages = [
    { title: 'Philosophy', links: [] },
    { title: 'A', links: ['Philosophy'] },
    { title: 'B', links: [] },
  ];
  const wiki = createTempFile(
    'wiki.zim',
    buildZimWiki(pages, { metadata: { Name: 'wikipedia_en_eggs', Flavour: 'mini' } }),
  );
  const { out } = report({ db: (await census([wiki], { db: createTempFile() })).db, out: createTempDirectory() });
  for (const name of ['methods.md', 'outcomes.svg'])
    expect(readReportFile(out, name)).toMatch(/dead ends?\. The source has only the opening.*selection of articles/s);
});

test('names neither the contact nor a directory, and credits Wikipedia', async () => {
  const dump = `${await createCensus(createTempFile(), { Philosophy: 'A', A: 'Philosophy', '=1+1 *x*': 'A' })}.xml`;
  writeFileSync(dump, readFileSync(dump, 'utf8').replace('Test wiki', 'Wikipedia'));
  const { db } = await walk({ wiki: dump, db: createTempFile(), count: 3, contact: CONTACT });
  const out = createTempDirectory();
  await runPhilo(['report', '--db', db, '--out', out], { env: { PHILO_CONTACT: CONTACT } });
  const all = [
    ...readdirSync(out).map((name) => readReportFile(out, name)),
    JSON.stringify(readReportData(out)),
  ].join();
  for (const secret of [CONTACT, dirname(dump), dirname(db), out]) expect(all).not.toContain(secret);
  expect(readReportFile(out, 'methods.md')).toMatch(/contributors to Wikipedia.*CC BY-SA 4\.0/);
  expect(readReportFile(out, 'river.csv')).toContain("\n'=1+1");
});

test('tells of unfinished walks, reports an earlier measurement, and leaves an old file as it is', async () => {
  const [articles, { starts }] = createStarWiki(4);
  const { wiki, db, options, clock } = await setUpWiki(articles, { starts, daysAgo: 30 });
  wiki.intercept = (request, response) => /Via_S3/.test(request.url) && (reply(response, 503, 'Down') ?? true);
  await walk({ ...options, count: 4, quick: false });
  await clock.sleep(2 * DAY);
  const at = new Date(clock.now() - DAY).toISOString();
  wiki.intercept = undefined;
  await walk({ ...options, count: 4, quick: false });
  const bytes = readFileSync(db);
  const [then, now] = [at, undefined].map((time) => report({ db, at: time, out: createTempDirectory() }).out);
  for (const name of ['river.svg', 'outcomes.svg', 'path-lengths.svg', 'methods.md']) {
    expect(readReportFile(then, name)).toMatch(/1 unfinished walk not counted/);
    expect(readReportFile(now, name)).not.toMatch(/unfinished walk/);
  }
  for (const name of ['index.html', 'river.svg', 'methods.md'])
    expect(readReportFile(then, name)).toMatch(/75\.0% to 100\.0%( of 4 walks)? reach/);
  expect(readReportFile(then, 'outcomes.csv')).toMatch(/reached,3,0\.75,.*unfinished,1,0\.25/s);
  expect(readFileSync(db).equals(bytes)).toBe(true);
});

test('replaces an earlier report, and nothing else', async () => {
  const [db, out] = [await createWalkWithHistory(), createTempDirectory()];
  writeFileSync(join(out, 'notes.txt'), 'Mine');
  report({ db, out });
  report({ db, out, target: 'Science' });
  expect(['notes.txt', 'timeline.svg'].map((name) => existsSync(join(out, name)))).toEqual([true, false]);
  writeFileSync(join(out, 'timeline.svg'), 'Mine');
  const refused = await runPhilo(['report', '--db', db, '--out', out]);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/timeline.svg is not from a report.*--out/s),
  });
  expect([readReportFile(out, 'timeline.svg'), stripBidi(readReportFile(out, 'river.svg'))]).toEqual([
    'Mine',
    expect.stringContaining('reach Science'),
  ]);
  const failed = await runPhilo(['report', '--db', db, '--out', join(out, 'notes.txt')]);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/Can't write the report/) });
});

test('keeps a file of an earlier report that the user has edited', async () => {
  const [db, out] = [await createWalkWithHistory(), createTempDirectory()];
  report({ db, out });
  writeFileSync(join(out, 'river.csv'), readReportFile(out, 'river.csv').replaceAll('\n', '\r\n'));
  writeFileSync(join(out, 'timeline.svg'), 'Mine');
  report({ db, out, target: 'Science' });
  writeFileSync(join(out, 'methods.md'), 'Mine');
  expect(() => report({ db, out, target: 'Science' })).toThrow(/methods.md .*has been edited/);
  expect(['timeline.svg', 'methods.md'].map((name) => readReportFile(out, name))).toEqual(['Mine', 'Mine']);
});

test.skipIf(!browserPath)('works in a sandboxed frame, from a directory of a static host', async () => {
  const { out } = report({ db: await createWalkWithHistory(), out: createTempDirectory() });
  const { origin } = await startTestServer(({ url }, response) => {
    const frame = '<iframe src="/figures/philo/" sandbox="allow-scripts" width="600" height="500"></iframe>';
    reply(response, 200, url === '/' ? frame : readReportFile(out, 'index.html'), { 'content-type': 'text/html' });
  });
  const { page, expectText, enterTitle } = await open(origin);
  await enterTitle('cat');
  await expectText('#panel h2').toBe('Cat');
  await page.click('[aria-label="Switch between light and dark"]');
  expect(
    await page.evaluate(() => [window.history.length, document.documentElement.scrollWidth <= innerWidth]),
  ).toEqual([2, true]);
});
