import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { refresh, walk } from '../../src/index.js';
import {
  createStarWiki,
  createTempDirectory,
  createTempFile,
  queryRows,
  readStoredLinks,
  runPhilo,
  setUpWiki,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { anchor } from '../support/wiki.js';

const listStarts = (db) => queryRows(db, 'SELECT title FROM starts ORDER BY title').map(({ title }) => title);

/** Every start has the first link Hub, and the second link End. */
function createTwoLinkWiki(count) {
  const [, draw] = createStarWiki(count);
  const starts = Object.fromEntries(draw.starts.map((title) => [title, ['Hub', 'End']]));
  return [{ ...starts, Hub: 'Philosophy', End: null, Philosophy: null }, draw];
}

describe.each([true, false])('one rule (quick: %s)', (quick) => {
  const MIXED_PAGE = {
    wikitext: "'''It''' ([[P]]) ''[[I]]'' is [[Red]], [[R]], [[B]] or [[C]].",
    html: `<p>It (${anchor('P')}) <i>${anchor('I')}</i> is ${['Red', 'R', 'B', 'C'].map(anchor).join(', ')}.</p>`,
  };
  const starts = Array.from({ length: 120 }, (_, index) => `S${index}`);
  const setUpMixedWiki = () =>
    setUpWiki(
      {
        ...Object.fromEntries(starts.map((title) => [title, MIXED_PAGE])),
        ...{ P: null, I: null, R: { redirect: 'B' }, B: null, C: null, Philosophy: null },
      },
      { starts },
    );
  const listTargets = (db) => [
    ...new Set(Object.entries(readStoredLinks(db)).flatMap(([title, next]) => (starts.includes(title) ? [next] : []))),
  ];

  test.each([
    ['strict', 'B'],
    ['parentheses', 'P'],
    ['italics', 'I'],
    ['nth=2', 'C'],
    ['loose,nth=3', 'B'],
    ['nth=3', null],
  ])('%s chooses %s, and an unchanged page is not read again', async (rule, expected) => {
    const { db, options } = await setUpMixedWiki();
    await walk({ ...options, rule, quick });
    expect(listTargets(db)).toEqual([expected]);
    expect(await refresh(options)).toMatchObject({ changedLinks: 0, pagesRead: 0 });
  });

  test('the second link changes when an earlier one is retargeted', async () => {
    const { wiki, db, options } = await setUpMixedWiki();
    await walk({ ...options, rule: 'nth=2', quick });
    wiki.set('R', { redirect: 'P' });
    await refresh(options);
    expect(listTargets(db)).toEqual(['B']);
  });

  test("a page's links are stored, and only those up to the chosen one are resolved", async () => {
    const { wiki, db, options } = await setUpMixedWiki();
    await walk({ ...options, quick });
    const columns = 'position, title, in_parentheses, italic, sure, target_url';
    const rows = queryRows(db, `SELECT ${columns}, count(*) FROM links GROUP BY ${columns}`);
    expect(rows.map(Object.values)).toEqual([
      [1, 'P', 1, 0, 1, null, 120],
      [2, 'I', 0, 1, 1, null, 120],
      [3, 'Red', 0, 0, 1, null, 120],
      [4, 'R', 0, 0, 1, `${wiki.origin}/wiki/B`, 120],
      [5, 'B', 0, 0, 1, null, 120],
      [6, 'C', 0, 0, 1, null, 120],
    ]);
    expect(wiki.requests.filter(({ url }) => /\b[PIC]\b/.test(decodeURIComponent(url)))).toEqual([]);
  });
});

describe('several rules', () => {
  test('walk the same starts, fetch each page once, and write a file each', async () => {
    const { wiki, db, options } = await setUpWiki(...createTwoLinkWiki(30));
    const reports = await walk({ ...options, rule: ['strict', 'nth=2'], count: 10, quick: false });
    expect(reports).toMatchObject([
      { db, complete: true, stats: { rule: 'strict', walks: 10, reached: 10 } },
      { db: join(dirname(db), 'test-nth2.sqlite'), complete: true, stats: { rule: 'nth=2', walks: 10, deadEnd: 10 } },
    ]);
    expect(listStarts(reports[1].db)).toEqual(listStarts(db));
    expect(wiki.pageRequests()).toEqual([...new Set(wiki.pageRequests())]);
  });

  test('in batches, request no lead twice', async () => {
    const { wiki, options } = await setUpWiki(...createTwoLinkWiki(200));
    await walk({ ...options, rule: ['strict', 'nth=2', 'loose'] });
    const titles = wiki.requests.flatMap(
      ({ url }) => URL.parse(url, wiki.origin).searchParams.get('titles')?.split('|') ?? [],
    );
    expect(titles.length).toBeGreaterThan(150);
    expect(titles).toEqual([...new Set(titles)]);
  });

  test('give files that had different starts the same ones', async () => {
    const db = createTempFile();
    const options = { wiki: 'sample', count: 10 };
    await walk({ ...options, db, seed: 1 });
    await walk({ ...options, db: join(dirname(db), 'test-loose.sqlite'), rule: 'loose', seed: 2 });
    const [strict, loose] = await walk({ ...options, db, rule: ['strict', 'loose'], seed: 3 });
    expect(listStarts(loose.db)).toEqual(listStarts(strict.db));
    expect([strict.stats.walks, loose.stats.walks]).toEqual([30, 30]);
  });

  test('resume the same draw after the second rule has failed', async () => {
    const { wiki, options } = await setUpWiki(...createTwoLinkWiki(30));
    const request = { ...options, rule: ['strict', 'nth=2'], count: 10, quick: false };
    wiki.intercept = ({ url }, response) => url === '/wiki/End' && reply(response, 400);
    expect(await walk(request)).toMatchObject([{ complete: true }, { complete: false }]);
    wiki.intercept = undefined;
    expect(await walk(request)).toMatchObject(Array(2).fill({ complete: true, stats: { walks: 10 } }));
  });

  test('each keep the margin', async () => {
    const reports = await walk({ wiki: 'sample', db: createTempFile(), rule: ['strict', 'loose'], margin: 4, seed: 1 });
    for (const { stats } of reports) expect(stats.interval[1] - stats.interval[0]).toBeLessThanOrEqual(0.08);
    expect(reports[0].stats.walks).toBe(reports[1].stats.walks);
  });

  test('are printed side by side, or as a JSON array, and a later command finds each file', async () => {
    const cwd = createTempDirectory();
    const command = ['walk', '--wiki', 'sample', '--seed', '1', '--count', '50'];
    const rules = ['--rule', 'strict', '--rule', 'italics,nth=2'];
    expect((await runPhilo([...command, ...rules], { cwd })).stdout).toMatch(/strict.*italics,nth=2/s);
    const { stdout } = await runPhilo([...command, ...rules, '--json'], { cwd });
    expect(JSON.parse(stdout)).toMatchObject([
      { rule: 'strict', walks: 50 },
      { rule: 'italics,nth=2', walks: 50 },
    ]);
    expect((await runPhilo([...command, ...rules.slice(2)], { cwd })).code).toBe(0);
    expect(readdirSync(join(cwd, 'data')).sort()).toEqual(['sample-italics-nth2.sqlite', 'sample.sqlite']);
  });

  test.each([[['strict', 'nth=11']], [[]]])('%j is refused before any file is created', async (rule) => {
    const db = createTempFile();
    await expect(walk({ wiki: 'sample', db, rule })).rejects.toMatchObject({ code: 'usage' });
    expect(existsSync(db)).toBe(false);
  });
});
