import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { getOptionsForInput } from '../../src/dataset/input-options.js';
import { census, NoSuchArticle, paths, stats, walk, whatIf, why } from '../../src/index.js';
import { findPathsForWords } from '../../src/research/path.js';
import { ResultsFile } from '../../src/store/results-file.js';
import { createTitleIndex } from '../../src/store/title-search.js';
import { suggestArticles } from '../../src/titles/user-input.js';
import {
  CONTACT,
  createSuiteDirectory,
  createTempDirectory,
  createTempFile,
  runPhilo,
  SMALL_WIKI,
  setUpWiki,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { buildZimWiki } from '../support/zim.js';

const TITLES = [
  'Albert Einstein',
  'Łódź',
  'Δυτική Σιβηρία',
  'Red dwarf',
  'Red Dwarf',
  'Volcano',
  'Cat',
  'Dog',
  'Cat Dog',
  '東京都庁舎',
  'Wilderness area',
  'Lake Zed Wilderness Area',
];
const REDIRECTS = { 'Albert EINSTEIN': 'Albert Einstein', 'Fire Mountain': 'Volcano' };
const PAGES = [
  { title: 'Philosophy', text: 'No link.' },
  ...TITLES.map((title) => ({ title, text: '[[Philosophy]]' })),
  ...Object.entries(REDIRECTS).map(([title, redirect]) => ({ title, redirect })),
];
const createDump = (extraPages = []) => createTempFile('wiki.xml', dumpXml([...PAGES, ...extraPages]));
const createZim = () =>
  createTempFile(
    'wiki.zim',
    buildZimWiki(PAGES.map(({ title, redirect }) => (redirect ? { title, redirect } : { title, links: [] }))),
  );
const createCensus = async (path) => ({ db: (await census([path], { db: createTempFile() })).db });
const listStarts = (results) => results.map(({ hops }) => hops[0].title);
const runOnSample = (...args) => runPhilo([...args, '--wiki', 'sample']);

const largeCensus = { db: join(createSuiteDirectory(), 'large.sqlite') };

beforeAll(async () => {
  const fillers = Array.from({ length: 20_001 }, (_, i) => ({ title: `Filler ${i}`, text: 'None.' }));
  writeFileSync(`${largeCensus.db}.xml`, dumpXml([...PAGES, ...fillers]));
  await census([`${largeCensus.db}.xml`], largeCensus);
});

const CENSUSES = [
  ['a census', () => createCensus(createDump())],
  ['a census too large to scan', async () => largeCensus],
];

describe.each([
  ['a dump', async () => ({ wiki: createDump() })],
  ['a ZIM file', async () => ({ wiki: createZim() })],
  ...CENSUSES,
])('user input for %s', (_, open) => {
  test('another case or accent is accepted, with one notice; an exact title wins; several are listed', async () => {
    const notices = [];
    const options = { ...(await open()), onNotice: (message) => notices.push(message) };
    const inputs = ['ALBERT einstein', 'ŁÓDŹ', 'lodz', 'δυτική σιβηρία', 'FIRE MOUNTAIN', 'Red Dwarf', 'red dwarf'];
    const results = await paths(inputs, options);
    expect(listStarts(results)).toEqual([
      TITLES[0],
      'Łódź',
      'Łódź',
      'Δυτική Σιβηρία',
      'Volcano',
      'Red Dwarf',
      'Red dwarf',
    ]);
    expect(results[0].redirectedFrom).toBeNull();
    expect(notices).toHaveLength(5);
    expect(notices[0]).toBe('Taking "ALBERT einstein" as "Albert Einstein".');
    const error = await paths(['RED DWARF'], options).catch((error) => error);
    expect(error).toBeInstanceOf(NoSuchArticle);
    expect(error.suggestions.toSorted()).toEqual(['Red Dwarf', 'Red dwarf']);
  });

  test('similar titles are suggested, by typo and by any word', async () => {
    const options = await open();
    const expectedSuggestions = {
      Volcnao: 'Volcano',
      einstein: TITLES[0],
      'Albret Einstien': TITLES[0],
      σιβηρία: 'Δυτική Σιβηρία',
      庁舎: '東京都庁舎',
    };
    for (const [input, title] of Object.entries(expectedSuggestions)) {
      const error = await paths([input], options).catch((error) => error);
      expect(error.suggestions, input).toContain(title);
    }
    await expect(paths(['%_'], options)).rejects.toMatchObject({ suggestions: [] });
  });

  test('words are one title if together they name an article, and not each alone; no words are a random article', async () => {
    const options = await open();
    const starts = async (...words) => listStarts(await findPathsForWords(words, options));
    expect(await starts('albert', 'einstein')).toEqual(['Albert Einstein']);
    expect(await starts('Cat', 'Dog')).toEqual(['Cat', 'Dog']);
    await expect(starts('albert', 'einstien')).rejects.toThrow(/"albert einstien". Did you mean .*"Albert Einstein"/);
    const drawn = new Set();
    for (let i = 0; i < 12 && drawn.size < 2; i++) drawn.add((await starts())[0]);
    expect(drawn.size).toBe(2);
  });
});

test.each(CENSUSES)('a search of %s also gives longer titles', async (_, open) => {
  using file = ResultsFile.open((await open()).db);
  expect(suggestArticles('wilderness area', createTitleIndex(file))).toEqual([
    'Wilderness area',
    'Lake Zed Wilderness Area',
  ]);
});

test('why, whatif and the target take another case too', async () => {
  const wiki = createDump();
  expect((await why('ŁÓDŹ', { wiki })).title).toBe('Łódź');
  const { db } = await walk({ wiki, db: createTempFile(), target: 'PHILOSOPHY' });
  expect(stats({ db }).target).toBe('Philosophy');
  expect(stats({ db, target: 'VOLCANO' }).target).toBe('Volcano');
  expect(whatIf('CAT', 'lodz', { db })).toMatchObject({ page: 'Cat', newLink: 'Łódź' });
});

test('a list to walk takes another case too', async () => {
  const titles = ['ALBERT EINSTEIN', 'lodz', 'Łódź', 'RED DWARF', 'Volcnao'];
  const { db, missing } = await walk({ wiki: createDump(), db: createTempFile(), titles });
  expect([missing, stats({ db }).walks]).toEqual([['RED DWARF', 'Volcnao'], 2]);
});

test('a file of format 1 answers another case and a typo, and is left as it was', async () => {
  const db = createTempFile();
  new Sqlite(db).exec(readFileSync('test/formats/census-1.sql', 'utf8')).close();
  const before = readFileSync(db);
  expect(listStarts(await paths(['PHILOSOPHY'], { db }))).toEqual(['Philosophy']);
  await expect(paths(['Philosohpy'], { db })).rejects.toThrow(/Did you mean "Philosophy"/);
  expect(readFileSync(db).equals(before)).toBe(true);
});

describe('on a live wiki', () => {
  test('another case is taken and a typo is named, and the search is asked once for each', async () => {
    const { wiki, options } = await setUpWiki({ 'Ada Zedley': null, Volcano: null, Philosophy: null });
    expect(listStarts(await findPathsForWords(['ADA', 'zedley'], { ...options, db: undefined }))).toEqual([
      'Ada Zedley',
    ]);
    expect(wiki.requests.filter(({ url }) => url.includes('search'))).toHaveLength(1);
    await expect(paths(['Volcnao'], options)).rejects.toThrow(/Did you mean "Volcano"/);
  });

  test('a URL leads to that page on that wiki', async () => {
    const [one, other] = [await setUpWiki(SMALL_WIKI), await setUpWiki({ Katze: 'Philosophy', Philosophy: null })];
    const [url, flags] = [`${other.wiki.origin}/wiki/Katze`, ['--rate', '1000', '--contact', CONTACT, '--json']];
    const alone = await runPhilo([url, ...flags]);
    expect(JSON.parse(alone.stdout)).toMatchObject({ distance: 1, hops: [{ url }, {}] });
    const mixed = await runPhilo(['path', 'A', url, `${one.wiki.origin}/wiki/B`, '--wiki', one.wiki.api, ...flags]);
    expect(listStarts(JSON.parse(mixed.stdout))).toEqual(['A', 'Katze', 'B']);
    expect(JSON.parse((await runPhilo(['why', url, ...flags])).stdout).url).toBe(url);
    await expect(paths([url], { wiki: 'sample' })).rejects.toThrow(/not the URL of a page of this wiki/);
  });

  test('a page that fails does not stop the other titles', async () => {
    const { wiki, options } = await setUpWiki(SMALL_WIKI);
    wiki.intercept = ({ url }, response) => url === '/wiki/Art' && (reply(response, 500) ?? true);
    const missed = [];
    const results = await findPathsForWords(['Art', 'A'], { ...options, onMiss: (_, input) => missed.push(input) });
    expect([missed, listStarts(results)]).toEqual([['Art'], ['A']]);
  });
});

test.each([
  ['en.wikipedia.org/wiki/Cat', undefined],
  ['https://en.m.wikipedia.org/wiki/Cat', undefined],
  ['de.wikipedia.org/wiki/Katze', 'https://de.wikipedia.org/wiki/Katze'],
  ['de.wikipedia.org/w/index.php?title=Katze', 'https://de.wikipedia.org/w/index.php?title=Katze'],
  ['Amazon.com', undefined],
  ['AC/DC', undefined],
])('%s is looked for on the default wiki, or on %s', (typed, wiki) => {
  expect(getOptionsForInput(typed, {}).wiki).toBe(wiki);
});

describe('the command', () => {
  test('a title alone gives its path, and writes nothing', async () => {
    const cwd = createTempDirectory();
    const { code, stdout } = await runPhilo(['Cat', '--wiki', 'sample'], { cwd });
    expect([code, stdout]).toEqual([0, (await runOnSample('path', 'Cat')).stdout]);
    expect(stdout).toMatch(/^ {2}0 {2}Cat\n/);
    expect(existsSync(join(cwd, 'data'))).toBe(false);
  });

  test('a near miss of a command suggests it, unless it has a capital', async () => {
    expect(await runOnSample('stast')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean "stats"?'),
    });
    expect((await runOnSample('History')).stdout).toMatch(/0 {2}History\n/);
  });

  test('path takes no title, and why takes words', async () => {
    expect(JSON.parse((await runOnSample('path', '--json')).stdout).hops[0].step).toBe(0);
    expect((await runOnSample('why', 'mount', 'fuji')).stdout).toMatch(/^Mount Fuji → Volcano/);
  });

  test('a miss among titles is named, the others have their paths, and the exit code is 1', async () => {
    const { code, stdout, stderr } = await runOnSample('path', 'Cat', 'Dgo', 'Volcano', '--json');
    expect([code, listStarts(JSON.parse(stdout))]).toEqual([1, ['Cat', 'Volcano']]);
    expect(stderr).toBe('There is no article "Dgo". Did you mean "Dog"?\n');
    expect((await runOnSample('path', 'Cat', 'Dgo', 'Volcano')).stdout.match(/^Reaches/gm)).toHaveLength(2);
  });

  test("path gives the links' age once", async () => {
    const { db } = await walk({ wiki: 'sample', db: createTempFile(), titles: ['Cat'] });
    expect((await runPhilo(['path', 'Cat', '--db', db])).stdout.match(/ ago/g)).toHaveLength(1);
  });

  test('the help groups the commands by purpose', async () => {
    const { stdout } = await runPhilo(['--help']);
    expect(stdout).toMatch(/Look at one article:\n {2}path .*Measure a wiki:\n {2}walk .*Check links:\n {2}audit /s);
    expect(stdout).not.toContain('Commands:');
  });
});
