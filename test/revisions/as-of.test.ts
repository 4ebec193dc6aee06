import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { pageHistory } from '../../src/history/page-history.js';
import { paths, walk, why } from '../../src/index.js';
import { formatDay, SINCE_DATE } from '../support/edited-star.js';
import { createTempDirectory, createTempFile, queryRows, runPhilo } from '../support/helpers.js';
import { startHistoryWiki } from '../support/history-wiki.js';

describe('one page, and one date', () => {
  const ARTICLES = { Philosophy: null, Old: 'Philosophy', Pit: null, Cat: 'Old' };

  test("a page's history lists each change of its link, and writes nothing", async () => {
    const { wiki, options, flags } = await startHistoryWiki(ARTICLES);
    wiki.edit('Dog', ['Red', 'Cat'], formatDay(1));
    wiki.move('Dog', 'Hound', formatDay(2));
    const id = wiki.edit('Hound', 'Old', formatDay(3));
    const { db: _, ...noFile } = options;
    expect(await pageHistory('dog', { ...noFile, since: SINCE_DATE })).toMatchObject({
      title: 'Hound',
      first: { time: formatDay(1), to: 'Cat' },
      changes: [{ time: formatDay(3), revision: id, from: 'Cat', to: 'Old' }],
    });
    const cwd = createTempDirectory();
    const { stdout } = await runPhilo(['history', 'Hound', ...flags.toSpliced(2, 2), '--since', SINCE_DATE], { cwd });
    expect(stdout).toMatch(/began, on 2021-02-01, its first link was Cat.*Hound: Cat → Old\n +still stands/s);
    expect(() => readFileSync(join(cwd, 'data'))).toThrow(/ENOENT/);
  });

  test("a page's history follows the rule that is given", async () => {
    const { wiki, options } = await startHistoryWiki({ ...ARTICLES, Cat: ['Old', 'Pit'] });
    wiki.edit('Cat', ['Philosophy', 'Pit'], formatDay(1));
    const revision = wiki.edit('Cat', ['Philosophy', 'Red', 'Philosophy', 'Old'], formatDay(2));
    const { changes } = await pageHistory('Cat', { ...options, since: SINCE_DATE, rule: 'nth=2' });
    expect(changes).toMatchObject([{ revision, from: 'Pit', to: 'Old' }]);
  });

  test('a page of the past has the templates of then, also after a red link', async () => {
    const { wiki, options } = await startHistoryWiki({
      ...ARTICLES,
      'Template:Kind': 'Old',
      Cat: ['Red', 'Template:Kind'],
    });
    wiki.edit('Template:Kind', 'Pit', formatDay(2));
    expect(await why('Cat', { ...options, at: formatDay(1) })).toMatchObject({ link: { article: 'Old' } });
  });

  test('a redirect has a history of its own if it has changed, and else stands for its article', async () => {
    const { wiki, options } = await startHistoryWiki({
      ...ARTICLES,
      Alias: { redirect: 'Old' },
      Puss: { redirect: 'Cat' },
    });
    wiki.edit('Alias', { redirect: 'Cat' }, formatDay(1));
    wiki.edit('Pit', 'Old', formatDay(1));
    wiki.edit('Pit', { redirect: 'Cat' }, formatDay(2));
    const notices = [];
    const getHistory = (title) =>
      pageHistory(title, { ...options, db: undefined, since: SINCE_DATE, onNotice: (text) => notices.push(text) });
    expect(await getHistory('Alias')).toMatchObject({
      title: 'Alias',
      changes: [{ from: 'Old', to: 'Cat', redirect: true }],
    });
    expect(await getHistory('Pit')).toMatchObject({
      title: 'Pit',
      changes: [{ to: 'Old' }, { to: 'Cat', redirect: true }],
    });
    expect(await getHistory('Puss')).toMatchObject({ title: 'Cat', changes: [] });
    expect(notices).toEqual(['"Puss" is a redirect to "Cat".']);
  });

  test('a path of the past names that time, whether or not there is a file', async () => {
    const { wiki, options, flags } = await startHistoryWiki(ARTICLES);
    wiki.edit('Cat', 'Pit', formatDay(2));
    wiki.edit('Dog', 'Pit', formatDay(2));
    await walk({ ...options, count: 5 });
    expect((await runPhilo(['path', 'Cat', ...flags, '--at', formatDay(1)])).stdout).toMatch(
      /Old\n.*\n.*in 2 clicks.\n$/,
    );
    await expect(paths(['Dog'], { ...options, at: '2021-02-01' })).rejects.toThrow(
      'was no article "Dog" as of 2021-02-01',
    );
    expect(await runPhilo(['path', 'Cat', ...flags, '--at', '2999-01-01'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^2999-01-01 is not over yet/),
    });
  });

  test('a walk of the past has the titles of then, and replaces starts that were no articles yet', async () => {
    const { wiki, options } = await startHistoryWiki(
      { ...ARTICLES, Stub: { redirect: 'Pit' } },
      { starts: ['Late', 'Stub', 'New', 'Cat'] },
    );
    wiki.move('Old', 'New', formatDay(2));
    for (const title of ['Late', 'Stub']) wiki.edit(title, 'Pit', formatDay(3));
    const { db } = await walk({ ...options, at: formatDay(1), count: 2 });
    expect(queryRows(db, 'SELECT title, distance FROM walks ORDER BY position')).toEqual([
      { title: 'Old', distance: 1 },
      { title: 'Cat', distance: 2 },
    ]);
    await expect(why('New', { ...options, at: formatDay(1) })).rejects.toThrow('Did you mean "Old"?');
  });

  test('a walk of the past is found again by its date, and what is read from it says that date', async () => {
    const cwd = createTempDirectory();
    const run = (...args) => runPhilo([...args, '--wiki', 'sample'], { cwd });
    const [at, db] = ['2026-03-10', 'data/sample-at-2026-03-10.sqlite'];
    await run('walk', '--at', at, '--count', '100', '--seed', '1');
    await run('walk', '--count', '5');
    expect((await run('stats', '--at', at)).stdout).toContain(`100 random starts · strict rule · as of ${at}`);
    const stderr = expect.stringContaining(`this is the wiki as of ${at}`);
    expect(await run('path', 'Knowledge', '--db', db)).toMatchObject({
      stderr,
      stdout: expect.stringMatching(/Science → Knowledge.\n$/),
    });
    expect(await run('why', 'Knowledge', '--db', db)).toMatchObject({ stderr });
    expect(await run('watch', '--once')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Only a live wiki'),
    });
  });

  test('a URL with a revision means that revision', async () => {
    const { wiki, options } = await startHistoryWiki(ARTICLES);
    const [first, second] = [wiki.edit('Cat', 'Pit', formatDay(1)), wiki.edit('Cat', 'Philosophy', formatDay(1))];
    wiki.move('Cat', 'Feline', formatDay(2));
    wiki.edit('Feline', 'Old', formatDay(3));
    const getLink = async (url) => {
      const { title, link } = await why(wiki.origin + url, options);
      return `${title} > ${link.article}`;
    };
    const expected = {
      [`/w/index.php?title=Feline&oldid=${first}`]: 'Cat > Pit',
      [`/w/index.php?diff=prev&oldid=${first}`]: 'Cat > Pit',
      [`/w/index.php?diff=${second}&oldid=${first}`]: 'Cat > Philosophy',
      [`/w/index.php?diff=next&oldid=${first}`]: 'Cat > Philosophy',
      [`/w/index.php?diff=cur&oldid=${first}`]: 'Feline > Old',
      [`/wiki/Feline?oldid=${first}&direction=prev`]: 'Cat > Old',
      [`/wiki/Special:PermanentLink/${first}`]: 'Cat > Pit',
      [`/wiki/Special:Diff/${first}/${second}`]: 'Cat > Philosophy',
    };
    for (const [url, link] of Object.entries(expected)) expect(await getLink(url), url).toBe(link);
    const results = await paths([`${wiki.origin}/wiki/Cat?oldid=${first}`, 'Cat'], options);
    expect(results.map(({ outcome }) => outcome)).toEqual(['dead_end', 'reached']);
    await expect(getLink('/w/index.php?oldid=999')).rejects.toThrow('no revision 999');
  });

  test("a dump without histories is refused, and one that lacks a page's early revisions says so", async () => {
    const pages = [
      { title: 'Philosophy', text: 'It.' },
      { title: 'A', text: '[[Philosophy]]' },
    ];
    const plain = createTempFile('plain.xml', dumpXml(pages));
    await expect(pageHistory('A', { wiki: plain })).rejects.toThrow('no revision histories');
    await expect(walk({ wiki: plain, db: createTempFile(), at: SINCE_DATE })).rejects.toThrow('no revision histories');
    pages[1].earlier = [{ id: 7, text: 'None.', timestamp: formatDay(1) }];
    const truncated = createTempFile(
      'truncated.xml',
      dumpXml(pages).replace('<id>7</id>', '<id>7</id><parentid>6</parentid>'),
    );
    expect(await pageHistory('A', { wiki: truncated, since: SINCE_DATE })).toMatchObject({
      gaps: [{ until: formatDay(1) }],
      changes: [{ from: null, to: 'Philosophy' }],
    });
  });
});
