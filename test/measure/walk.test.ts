import { existsSync, readFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { stats, walk } from '../../src/index.js';
import {
  computeNaiveOutcomes,
  createStarWiki,
  createTempFile,
  queryRows,
  readStoredLinks,
  readStoredOutcomes,
  runPhilo,
  SMALL_WIKI,
  setUpWiki,
} from '../support/helpers.js';
import { createDumpXml } from '../support/links-dump.js';

describe('walk', () => {
  test('stores every outcome, fetches no page twice, and says when the wiki runs out', async () => {
    const { wiki, db, options } = await setUpWiki(SMALL_WIKI, { latencyMs: 5 });
    const notices = [];
    await walk({ ...options, count: 50, onNotice: (text) => notices.push(text) });
    expect(readStoredOutcomes(db)).toEqual(computeNaiveOutcomes(SMALL_WIKI));
    expect(wiki.pageRequests().sort()).toEqual(Object.keys(SMALL_WIKI).sort());
    expect(notices.join()).toMatch(/only 8 articles/);
    expect(stats({ db })).toMatchObject({
      walks: 8,
      reached: 3,
      loop: 4,
      deadEnd: 1,
      histogram: { 0: 1, 1: 1, 2: 1 },
      loops: [{ members: ['Artist', 'Craft'], walks: 4 }],
    });
    expect(stats({ db, target: 'craft' })).toMatchObject({ reached: 4, loop: 3 });
  });

  test('does not escape a loop by skipping a visited link', async () => {
    const { db, options } = await setUpWiki({ A: 'B', B: ['A', 'Philosophy'], Philosophy: null });
    await walk({ ...options, count: 1 });
    expect(readStoredOutcomes(db).A.outcome).toBe('loop');
  });

  test('a redirect is its article, unless it leads back, away, nowhere or in a circle', async () => {
    const redirectTo = (redirect) => ({ redirect });
    const { db, options } = await setUpWiki({
      A: ['Self', 'Shortcut', 'Broken', 'Ring', 'Gone', 'Twice'],
      B: 'Mill',
      Mill: 'Philosophical',
      Philosophy: null,
      'Help:X': 'B',
      Self: redirectTo('A'),
      Shortcut: redirectTo('Help:X'),
      Broken: redirectTo('Gone'),
      Ring: redirectTo('Ring 2'),
      'Ring 2': redirectTo('Ring'),
      Twice: redirectTo('Mills'),
      Mills: redirectTo('Mill'),
      Philosophical: redirectTo('Philosophy'),
    });
    await walk(options);
    expect(readStoredLinks(db)).toEqual({ A: 'Mill', B: 'Mill', Mill: 'Philosophy', Philosophy: null });
    expect(queryRows(db, "SELECT link_title, distance FROM pages WHERE title < 'C' ORDER BY title")).toEqual([
      { link_title: 'Twice', distance: 2 },
      { link_title: 'Mill', distance: 2 },
    ]);
  });

  test('titles with reserved characters are encoded once, and case keeps pages apart', async () => {
    const links = {
      'Z++': 'Why?',
      'Why?': 'R&D',
      'R&D': '100%',
      '100%': 'Red dwarf',
      'Red dwarf': 'Red Dwarf',
      'Red Dwarf': 'Philosophy',
      Philosophy: null,
    };
    const { db, options } = await setUpWiki(links);
    await walk({ ...options, count: 1 });
    expect(readStoredLinks(db)).toEqual(links);
  });

  test('a later run adds new starts along one continued draw', async () => {
    const { wiki, db, options } = await setUpWiki(...createStarWiki(700));
    await walk({ ...options, count: 10 });
    await walk({ ...options, count: 600 });
    expect(stats({ db }).walks).toBe(610);
    expect(wiki.requests.flatMap(({ url }) => /rnlimit.*/.exec(url) ?? [])).toEqual([
      'rnlimit=10',
      'rnlimit=500',
      'rnlimit=100&rncontinue=500',
      'rnlimit=500&rncontinue=600',
    ]);
  });

  test('a fresh link does not hide a stale one further on', async () => {
    const { wiki, db, options, clock } = await setUpWiki({
      A: 'B',
      Z: 'A',
      B: 'C',
      C: 'Philosophy',
      Philosophy: null,
      D: 'B',
    });
    await walk({ ...options, titles: ['B', 'D'] });
    await clock.sleep(20 * 3_600_000);
    await walk({ ...options, titles: ['A'] });
    await clock.sleep(5 * 3_600_000);
    wiki.set('C', 'B');
    await walk({ ...options, titles: ['Z'] });
    expect(wiki.pageRequests().filter((title) => title === 'A')).toHaveLength(1);
    expect(readStoredOutcomes(db)).toMatchObject({ Z: { outcome: 'loop' }, D: { outcome: 'loop', distance: null } });
  });

  test('seen stops early, and leaves no walk unfinished', async () => {
    const { db, options } = await setUpWiki(...createStarWiki(200));
    await walk({ ...options, seen: 50 });
    expect(stats({ db })).toMatchObject({ unfinished: 0 });
    expect(stats({ db, basis: 'all-pages' })).toMatchObject({ walks: expect.toBeOneOf([50, 52]), interval: null });
  });

  test('listed titles are no random starts', async () => {
    const { wiki, db, options } = await setUpWiki(SMALL_WIKI);
    const report = await walk({ ...options, titles: ['a', `${wiki.origin}/wiki/Art`, 'Smith', 'Nope'] });
    expect(report).toMatchObject({ complete: false, missing: ['Nope'] });
    expect(queryRows(db, 'SELECT * FROM starts')).toEqual([]);
    expect(stats({ db })).toMatchObject({ basis: 'listed', walks: 3, interval: null });
  });

  test('a listed URL of a revision gives its page, with a notice', async () => {
    const { wiki, db, options } = await setUpWiki(SMALL_WIKI);
    const notices = [];
    await walk({
      ...options,
      titles: [`${wiki.origin}/w/index.php?title=A&oldid=1`],
      onNotice: (text) => notices.push(text),
    });
    expect([stats({ db }).reached, notices]).toEqual([1, [expect.stringMatching(/not its revision/)]]);
  });

  test('a second list gets its own figure, and stats --listed has both', async () => {
    const { flags, db } = await setUpWiki({ ...SMALL_WIKI, Alias: { redirect: 'Art' } });
    const walkList = async (input) =>
      JSON.parse((await runPhilo(['walk', '--from', '-', '--json', ...flags], { input })).stdout);
    expect(await walkList('A\nB\n')).toMatchObject({ basis: 'listed', walks: 2, reached: 2 });
    expect(await walkList('Alias\nArt\nB\nEnd\n')).toMatchObject({ basis: 'listed', walks: 3, reached: 1 });
    expect(stats({ db, basis: 'listed' })).toMatchObject({ walks: 4, reached: 2 });
  });

  test('a listed start that fails counts as unfinished in the figure of its list', async () => {
    const { wiki, options } = await setUpWiki(SMALL_WIKI);
    wiki.intercept = ({ url }, response) => url === '/wiki/Art' && response.writeHead(400).end();
    const report = await walk({ ...options, titles: ['A', 'Art'], quick: false });
    expect(report).toMatchObject({ complete: false, stats: { walks: 1, unfinished: 1 } });
  });

  test('counts distinct pages, also where some are read both as wikitext and rendered', async () => {
    const [articles, draw] = createStarWiki(100);
    const { db, options } = await setUpWiki({ ...articles, S1: ['Red', 'R'], R: { redirect: 'Hub' } }, draw);
    expect((await walk(options)).pagesRead).toBe(Object.keys(readStoredLinks(db)).length);
  });

  test("a walk of a dump has the dump's date", async () => {
    const dump = createTempFile('xxwiki-20170301-pages-articles.xml', createDumpXml(SMALL_WIKI));
    const db = createTempFile();
    for (const command of [['walk', '--wiki', dump], ['refresh'], ['stats'], ['top']]) {
      const { stdout } = await runPhilo([...command, '--db', db]);
      expect(stdout).toContain('2017-03-01');
      expect(stdout).not.toContain(new Date().toISOString().slice(0, 10));
    }
  });

  test('a start that no round can store is an error', async () => {
    const { db, options } = await setUpWiki(SMALL_WIKI);
    await walk({ ...options, count: 1 });
    new Sqlite(db).exec("UPDATE starts SET url = url || '#section'").close();
    await expect(walk({ ...options, count: 1 })).rejects.toMatchObject({ code: 'no_progress' });
  });

  test.each([
    [{ category: 'Cats' }, /Only a live wiki can list a category/],
    [{ depth: 1 }, /needs a category/],
    [{ category: 'Cats', count: 5 }, /more than one way/],
  ])('%j is refused on the sample, before a file is created', async (options, message) => {
    const db = createTempFile();
    await expect(walk({ ...options, wiki: 'sample', db })).rejects.toThrow(message);
    expect(existsSync(db)).toBe(false);
  });

  test('a deleted start is replaced, and a moved one is not counted twice', async () => {
    const { db, options } = await setUpWiki(
      { ...SMALL_WIKI, Moved: { redirect: 'A' } },
      { starts: ['Deleted', 'A', 'Moved', 'B', 'End', 'Art'] },
    );
    await walk({ ...options, count: 3 });
    expect(queryRows(db, 'SELECT title FROM starts ORDER BY title').map(({ title }) => title)).toEqual([
      'A',
      'B',
      'End',
    ]);
  });

  test('refuses a missing target before making a file, and another wiki, rule or target after', async () => {
    const { db, options } = await setUpWiki(SMALL_WIKI);
    await expect(walk({ ...options, target: 'Philo' })).rejects.toThrow(
      /no article "Philo".*Did you mean "Philosophy"/,
    );
    expect(existsSync(db)).toBe(false);
    await walk({ ...options, count: 1 });
    await expect(walk({ ...options, target: 'Art' })).rejects.toThrow(/has the target "Philosophy"/);
    await expect(walk({ ...options, rule: 'loose' })).rejects.toThrow(/strict rule/);
    await expect(walk({ ...options, wiki: 'sample' })).rejects.toThrow(/another wiki/);
  });

  test('credentials in the URL are sent, but not stored', async () => {
    const { wiki, options, db } = await setUpWiki(SMALL_WIKI);
    for (let attempt = 0; attempt < 2; attempt++)
      await walk({ ...options, wiki: wiki.api.replace('//', '//me:secret@'), count: 2 });
    expect(new Set(wiki.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Basic ${btoa('me:secret')}`]),
    );
    expect(readFileSync(db).includes('secret')).toBe(false);
  });

  test.each(['/', '/wiki/Art'])('finds the API from %s', async (path) => {
    const { wiki, db, options } = await setUpWiki(SMALL_WIKI);
    await walk({ ...options, wiki: wiki.origin + path, count: 1 });
    expect(stats({ db }).wiki).toBe(wiki.api);
  });
});

test('a repeated sample counts its lost starts alike on each run', async () => {
  const { wiki, db, options } = await setUpWiki({ Gone: null, Old: null, Merged: null, Philosophy: null });
  await walk(options);
  wiki.pages.delete('Gone');
  wiki.set('New', null);
  wiki.set('Old', { redirect: 'New' });
  wiki.set('Merged', { redirect: 'Philosophy' });
  const notices = [];
  const repeat = { ...options, db: createTempFile(), startsFrom: db, onNotice: (text) => notices.push(text) };
  await walk(repeat);
  await walk(repeat);
  expect(notices).toEqual(Array(2).fill('2 of the starts have been deleted or merged since.'));
});

test('results are never kept in memory alone', async () => {
  await expect(walk({ wiki: 'sample', db: ':memory:' })).rejects.toThrow(/need a file/);
});
