import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  census,
  confirm,
  diff,
  exportPages,
  loops,
  query,
  refresh,
  stats,
  top,
  walk,
  weakLinks,
  whatIf,
} from '../../src/index.js';
import {
  computeNaiveOutcomes,
  createTempFile,
  queryRows,
  readStoredLinks,
  readStoredOutcomes,
  setUpWiki,
} from '../support/helpers.js';
import { createDump } from '../support/research.js';

const LINKS = {
  A: 'Mid',
  B: 'Mid',
  Mid: 'Hub',
  C: 'Hub',
  Hub: 'Philosophy',
  Philosophy: 'Hub',
  D: 'X',
  X: 'Y',
  Y: 'X',
  End: null,
};
const isInstalled = (program) => !spawnSync(program, ['-V']).error;

async function setUpWalk(links = LINKS) {
  const setup = await setUpWiki(links);
  await walk({ ...setup.options, quick: false });
  return setup;
}

describe.each([
  ['walks', setUpWalk],
  ['a census', () => census([createDump(LINKS)], { db: createTempFile() })],
])('on %s', (_, createFile) => {
  test('top, loops and weak links', async () => {
    const { db } = await createFile();
    expect(top({ db, limit: 1 })).toMatchObject({
      traffic: [{ title: 'Hub', walks: 5 }],
      gateways: [{ title: 'Hub' }],
      funnels: [{ title: 'Hub', walks: 5 }],
      links: [{ title: 'Hub', links: 3 }],
      distance: [{ distance: 3 }],
    });
    expect(loops({ db })).toMatchObject([
      {
        members: ['X', 'Y'],
        share: 0.3,
        entries: [
          { title: 'X', walks: 2 },
          { title: 'Y', walks: 1 },
        ],
      },
    ]);
    expect(weakLinks({ db, limit: 1 })).toMatchObject([{ title: 'Hub', link: 'Philosophy', shareWithout: 0.1 }]);
  });

  test('whatif leaves the file alone, and refuses unknown pages', async () => {
    const { db } = await createFile();
    const bytes = readFileSync(db);
    expect(whatIf('hub', 'Mid', { db })).toMatchObject({ before: stats({ db }), after: { reached: 1, loop: 8 } });
    expect(() => whatIf('Hub', 'Nope', { db })).toThrow(/no page "Nope"/);
    expect(readFileSync(db).equals(bytes)).toBe(true);
  });

  test('the views agree with the library, and queries only read', async () => {
    const { db } = await createFile();
    expect(query("SELECT step, title FROM steps WHERE start = 'D'", { db }).map(Object.values)).toEqual([
      [0, 'D'],
      [1, 'X'],
      [2, 'Y'],
    ]);
    const trafficRows = query('SELECT title, walks FROM traffic', { db });
    expect(trafficRows).toEqual(
      expect.arrayContaining(top({ db }).traffic.map(({ title, walks }) => ({ title, walks }))),
    );
    expect(query('SELECT members, walks, share FROM loops', { db })).toEqual([
      { members: 'X > Y', walks: 3, share: 0.3 },
    ]);
    expect(Object.fromEntries(query('SELECT * FROM histogram', { db }).map(Object.values))).toEqual(
      stats({ db }).histogram,
    );
    expect(query('SELECT 9007199254740993 AS a, 2 AS a, 3 AS a_2', { db })).toEqual([
      { a: '9007199254740993', a_2_2: 2, a_2: 3 },
    ]);
    for (const sql of [
      'DELETE FROM pages RETURNING 1',
      `VACUUM INTO '${db}2'`,
      'SELECT 1; SELECT 2',
      'SELEC',
      "SELECT 1 LIMIT 'a'",
    ])
      expect(() => query(sql, { db })).toThrow(/query/);
  });
});

test('refresh and diff put the edit that flipped the walks before a harmless one', async () => {
  const { wiki, db, options } = await setUpWalk();
  const old = createTempFile('old.sqlite', readFileSync(db));
  wiki.set('Mid', 'C');
  wiki.set('Hub', 'D');
  const requestCount = wiki.pageRequests().length;
  const report = await refresh(options);
  expect(wiki.pageRequests().slice(requestCount).sort()).toEqual(['Hub', 'Mid']);
  expect(report).toMatchObject({
    shared: 10,
    after: { reached: 1 },
    changes: [
      { title: 'Hub', oldLink: 'Philosophy', newLink: 'D', flipped: 5 },
      { title: 'Mid', flipped: 0 },
    ],
  });
  expect(queryRows(db, 'SELECT title, cause FROM changes ORDER BY title')).toEqual([
    { title: 'Hub', cause: 'edit' },
    { title: 'Mid', cause: 'edit' },
  ]);
  const repeated = await walk({ ...options, db: createTempFile(), startsFrom: old });
  expect(diff(old, repeated.db).changes).toEqual(report.changes.map(({ edit: _, ...change }) => change));
});

test('refresh follows moves, deletions, touches and redirects that lead elsewhere', async () => {
  const { wiki, db, options } = await setUpWalk({
    A: 'Old',
    Old: 'Philosophy',
    B: ['Doomed', 'A'],
    Doomed: null,
    C: 'R',
    R: { redirect: 'A' },
    T: ['New', 'A'],
    Philosophy: null,
  });
  wiki.set('Moved', 'Philosophy');
  wiki.set('Old', { redirect: 'Moved' });
  wiki.pages.delete('Doomed');
  wiki.set('R', { redirect: 'B' });
  wiki.set('New', null);
  wiki.pages.get('T').touched = '2999-01-01T00:00:00Z';
  await refresh(options);
  const links = { A: 'Moved', Moved: 'Philosophy', B: 'A', C: 'B', T: 'New', New: null, Philosophy: null };
  expect(readStoredLinks(db)).toEqual(links);
  expect(readStoredOutcomes(db)).toEqual(computeNaiveOutcomes(links));
  expect(stats({ db })).toMatchObject({ walks: 6, unfinished: 0 });
});

describe('confirm', () => {
  test('confirm repairs a census from a mirror, and leaves changed pages alone', async () => {
    const { wiki, options } = await setUpWiki({ ...LINKS, Hub: 'D' });
    wiki.set('A', 'End');
    const { db } = await census([createDump(LINKS)], { db: createTempFile() });
    expect(await confirm({ ...options, db })).toMatchObject({
      checked: 9,
      repairs: [{ title: 'Hub', was: 'Philosophy', is: 'D' }],
      unconfirmable: ['A'],
    });
    expect(readStoredOutcomes(db)).toEqual(computeNaiveOutcomes({ ...LINKS, Hub: 'D' }));
    expect(stats({ db })).toMatchObject({ reached: 1, loop: 8, wikitext: { confirmation: { repaired: 1 } } });
    // Naming the target has the stats worked out, rather than read from the file.
    expect(stats({ db })).toEqual(stats({ db, target: 'Philosophy' }));
    expect(query("SELECT walks FROM traffic WHERE title = 'D'", { db })).toEqual([{ walks: 6 }]);
  });
});

describe('export', () => {
  const createCensusWithOddTitles = () =>
    census([createDump({ '=1+1': '"A" \\N & B', '"A" \\N & B': '=1+1' })], { db: createTempFile() });
  const exportText = (db, format) => [...exportPages({ db, format })].join('');

  test('titles stay text', async () => {
    const { db } = await createCensusWithOddTitles();
    expect(exportText(db, 'csv').split('\n')[1]).toMatch(/^'=1\+1,https:.*,"""A"" \\N & B",/);
    expect(JSON.parse(exportText(db, 'json'))).toMatchObject([
      { title: '=1+1', outcome: 'loop', walks: 2 },
      { link_title: '=1+1' },
    ]);
    expect(exportText(db, 'graphml')).toContain('<data key="label">"A" \\N &#38; B</data>');
  });

  test.skipIf(!isInstalled('dot'))('Graphviz draws the DOT file', async () => {
    expect(
      execFileSync('dot', ['-Tsvg'], { input: exportText((await createCensusWithOddTitles()).db, 'dot') }).toString(),
    ).toContain('>&quot;A&quot; \\N &amp; B<');
  });
});
