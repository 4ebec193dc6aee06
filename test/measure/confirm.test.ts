import { rmSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { census, confirm, stats } from '../../src/index.js';
import {
  computeNaiveOutcomes,
  createTempFile,
  queryRows,
  readStoredLinks,
  readStoredOutcomes,
  runPhilo,
  setUpWiki,
  startPhilo,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { buildZimWiki } from '../support/zim.js';

const toRedirects = (redirects) => Object.entries(redirects).map(([title, redirect]) => ({ title, redirect }));

async function takeCensus(articles, { redirects = {}, ...options } = {}) {
  const pages = Object.entries(articles).map(([title, links]) => ({ title, links: [links].flat() }));
  const zim = createTempFile('wiki.zim', buildZimWiki([...pages, ...toRedirects(redirects)]));
  return { zim, db: (await census([zim], { db: createTempFile(), ...options })).db };
}

/** Takes the census of a ZIM file of `articles`, and starts a wiki that has `redirects` too. */
async function setUpCensus(articles, redirects, censusOptions = {}) {
  const livePages = toRedirects(redirects).map(({ title, redirect }) => [title, { redirect }]);
  const { wiki, options } = await setUpWiki({ ...articles, ...Object.fromEntries(livePages), New: null });
  const { zim, db } = await takeCensus(articles, censusOptions);
  const listLookups = () =>
    wiki.requests
      .map(({ url }) => new URL(url, wiki.origin).searchParams)
      .filter((parameters) => parameters.get('prop') === 'info')
      .map((parameters) => parameters.get('titles').split('|'));
  const flags = ['confirm', '--wiki', wiki.api, '--db', db, '--contact', options.contact];
  return { wiki, zim, db, flags, listLookups, options: { ...options, db } };
}

/** 120 articles that each link through an absent redirect. S119 is on three walks and S118 on two. */
function setUpManyTitles() {
  const indexes = [...Array(120).keys()];
  const articles = { Philosophy: 'A', A: 'S119', B: 'S119', C: 'S118' };
  for (const index of indexes) articles[`S${index}`] = `Section ${index}`;
  return setUpCensus(articles, Object.fromEntries(indexes.map((index) => [`Section ${index}`, 'Philosophy'])));
}

test('resolves missing titles 50 in a request, the busiest first, and records their later date', async () => {
  const { wiki, db, options, listLookups } = await setUpManyTitles();
  expect(stats({ db }).unfinished).toBe(123);
  const progress = [];
  const report = await confirm({ ...options, onProgress: ({ done, total }) => progress.push(`${done}/${total}`) });
  expect(report).toMatchObject({ resolved: 120, unresolved: [], complete: true });
  expect(listLookups().map(({ length }) => length)).toEqual([50, 50, 20]);
  expect(listLookups()[0].slice(0, 2)).toEqual(['Section 119', 'Section 118']);
  expect(wiki.requests).toHaveLength(4);
  expect(progress).toEqual(expect.arrayContaining(['50/120', '120/120']));
  expect(stats({ db })).toMatchObject({ share: 1, unfinished: 0, dates: ['2026-09-14', '2026-09-14'] });
  expect(readStoredOutcomes(db)).toEqual(computeNaiveOutcomes(readStoredLinks(db)));
  expect(queryRows(db, "SELECT count(*) AS n FROM redirects WHERE read_at > '2026-09-15'")).toEqual([{ n: 120 }]);
  expect(queryRows(db, 'SELECT repaired FROM confirmations')).toEqual([{ repaired: 120 }]);

  expect(await confirm(options)).toMatchObject({ resolved: 0, complete: true });
  expect(listLookups()).toHaveLength(3);
});

test('keeps what it has after a failure, and continues from there', async () => {
  const { wiki, db, options, listLookups } = await setUpManyTitles();
  wiki.intercept = (_, response) => listLookups().length > 1 && reply(response, 403);
  await expect(confirm(options)).rejects.toThrow('403');
  expect(stats({ db }).unfinished).toBe(70);
  wiki.intercept = undefined;
  expect(await confirm(options)).toMatchObject({ resolved: 70, complete: true });
});

test('resumes after a kill, and asks for no title that was answered', async () => {
  const { wiki, db, flags, listLookups } = await setUpManyTitles();
  const { child, done } = startPhilo(flags);
  wiki.intercept = () => listLookups().length === 2 && child.kill('SIGKILL');
  await done;
  wiki.intercept = undefined;
  expect(await runPhilo(flags)).toMatchObject({ code: 0, stdout: expect.stringContaining('later than the file') });
  expect(listLookups().map(({ length }) => length)).toEqual([50, 50, 50, 20]);
  expect(stats({ db })).toMatchObject({ share: 1, unfinished: 0 });
});

test('a title that leads to no article of the file is reported, and stays unknown', async () => {
  const articles = { Philosophy: 'A', A: 'Deleted', B: 'A', C: 'New', D: 'To new', E: 'To help' };
  const { db, flags } = await setUpCensus(articles, { 'To new': 'New', 'To help': 'Help:Contents' });
  const { code, stdout } = await runPhilo(flags);
  expect(code).toBe(1);
  expect(stdout.split('\n').slice(1, 5)).toEqual([
    '  Deleted: stops 2 walks; the wiki has no such page',
    '  New: stops 1 walk; an article that the file lacks',
    '  To help: stops 1 walk; not an article: other namespace',
    '  To new: stops 1 walk; leads to "New", which the file lacks',
  ]);
  expect(stats({ db }).unfinished).toBe(5);
});

test('a redirect to a section of the same page is skipped, which takes the ZIM file', async () => {
  const articles = { Philosophy: 'A', A: ['History of A', 'Part of B', 'Philosophy'], B: 'Philosophy' };
  const redirects = { 'History of A': 'A', 'Part of B': 'B' };
  const present = await setUpCensus(articles, redirects);
  await confirm(present.options);
  expect(readStoredLinks(present.db).A).toBe('B');

  const gone = await setUpCensus(articles, redirects);
  rmSync(gone.zim);
  const unresolved = [{ title: 'History of A', reason: expect.stringContaining('source file') }];
  expect(await confirm(gone.options)).toMatchObject({ unresolved, complete: false });
});

test('a resolved title becomes the target of its rows in the view links', async () => {
  const articles = { Philosophy: 'A', A: ['Section', 'B'], B: 'Philosophy' };
  const { db, options } = await setUpCensus(articles, { Section: 'Philosophy' }, { links: true });
  const selectTargets = `SELECT links.title, target.title AS target FROM links JOIN pages AS page USING (url)
    LEFT JOIN pages AS target ON target.url = target_url WHERE page.title = 'A' ORDER BY position`;
  expect(queryRows(db, selectTargets)[0]).toEqual({ title: 'Section', target: null });
  await confirm(options);
  expect(queryRows(db, selectTargets)).toEqual([
    { title: 'Section', target: 'Philosophy' },
    { title: 'B', target: 'B' },
  ]);
});

test('under any rule, the result is the census of a file that has the redirects', async () => {
  const titles = ['Philosophy', 'A', 'B', 'C', 'D', 'E'];
  const redirects = Object.fromEntries(titles.map((title) => [`Part of ${title}`, title]));
  const links = fc.array(fc.constantFrom(...titles, ...Object.keys(redirects)), { maxLength: 6, size: 'max' });
  const wikis = fc.record(Object.fromEntries(titles.map((title) => [title, links])), { noNullPrototype: true });
  const query = 'SELECT title, link_title, next_url, outcome, distance, loop_url, sure FROM pages ORDER BY title';
  const property = fc.asyncProperty(wikis, fc.constantFrom('strict', 'nth=2', 'nth=3'), async (articles, rule) => {
    const { db, options } = await setUpCensus(articles, redirects, { rule });
    await confirm(options);
    expect(queryRows(db, query)).toEqual(queryRows((await takeCensus(articles, { rule, redirects })).db, query));
  });
  await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
});
