// All the links behind a figure are of one date.

import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { confirm, refresh, stats, walk } from '../../src/index.js';
import { setUpBrokenWiki } from '../support/broken-wiki.js';
import {
  computeNaiveOutcomes,
  createStarWiki,
  createTempFile,
  DAY,
  queryRows,
  readStoredOutcomes,
  runPhilo,
  setUpWiki,
} from '../support/helpers.js';
import { createDumpXml } from '../support/links-dump.js';
import { reply } from '../support/server.js';

test('a second walk first brings the file up to date, in batches, and says what changed', async () => {
  const { wiki, db, options } = await setUpBrokenWiki();
  const [notices, requestCount] = [[], wiki.pageRequests().length];
  await walk({ ...options, count: 10, quick: false, onNotice: (text) => notices.push(text) });
  expect(stats({ db })).toMatchObject({ walks: 20, reached: 0 });
  expect(notices.join()).toMatch(/from 100.0% to 0.0%.*Hub: Philosophy → Via S29/s);
  expect(wiki.pageRequests().slice(requestCount)).not.toContain('S1');
  const [oldest, newest] = stats({ db }).dates.map(Date.parse);
  expect(newest - oldest).toBeLessThan(DAY);
});

test('the same starts, walked again into the same file a month later, are a whole new measurement', async () => {
  const { wiki, db: base, options, clock } = await setUpBrokenWiki();
  const repeatOptions = { ...options, startsFrom: base, db: createTempFile() };
  await walk(repeatOptions);
  expect(stats({ db: repeatOptions.db }).share).toBe(0);
  await clock.sleep(30 * DAY);
  wiki.set('Hub', 'Philosophy');
  await walk(repeatOptions);
  expect(stats({ db: repeatOptions.db })).toMatchObject({ walks: 10, share: 1 });
});

test.each([{}, { maxAgeHours: 0 }])('a dump that was replaced is read anew (%o)', async (overrides) => {
  const links = { A: 'Hub', B: 'Hub', C: 'Hub', Hub: 'Philosophy', Philosophy: null };
  const options = { wiki: createTempFile('wiki.xml', createDumpXml(links)), db: createTempFile(), ...overrides };
  await walk(options);
  writeFileSync(options.wiki, createDumpXml({ ...links, Hub: 'A' }));
  await walk(options);
  expect(stats({ db: options.db })).toMatchObject({ walks: 5, reached: 1 });
});

test('a target that was a redirect for a while is the target again', async () => {
  const { wiki, db, options } = await setUpWiki({ A: 'Philosophy', Philosophy: null, Egg: null });
  await walk(options);
  wiki.set('Philosophy', { redirect: 'Egg' });
  const notices = [];
  await refresh({ ...options, onNotice: (text) => notices.push(text) });
  expect(notices.join()).toMatch(/"Philosophy" is a redirect to "Egg"/);
  wiki.set('Philosophy', null);
  await refresh(options);
  expect(stats({ db })).toMatchObject({ target: 'Philosophy', targetArticle: 'Philosophy', walks: 3, reached: 2 });
  expect(readStoredOutcomes(db)).toEqual(computeNaiveOutcomes({ A: 'Philosophy', Philosophy: null, Egg: null }));
});

test.each([
  ['a broken redirect gets its target', { R: { redirect: 'New' } }, ['New', null]],
  ['a missing page is written', {}, ['R', null]],
  ['a redirect back to the page leads elsewhere', { R: { redirect: 'A' }, New: null }, ['R', { redirect: 'New' }]],
])('a page is read again when %s', async (_, overrides, [title, article]) => {
  const { wiki, options } = await setUpWiki(
    { A: ['R', 'Philosophy'], Philosophy: null, ...overrides },
    { starts: ['A'] },
  );
  await walk(options);
  wiki.set(title, article);
  expect(await refresh(options)).toMatchObject({ changes: [{ title: 'A', oldLink: 'Philosophy', flipped: 1 }] });
});

test('a retargeted redirect is an edit, also after a quick walk', async () => {
  const starts = Array.from({ length: 300 }, (_, i) => `S${i}`);
  const articles = { ...Object.fromEntries(starts.map((title) => [title, 'R'])), Philosophy: null, End: null };
  const { wiki, db, options } = await setUpWiki({ ...articles, R: { redirect: 'Philosophy' } }, { starts });
  await walk(options);
  wiki.set('R', { redirect: 'End' });
  await refresh({ ...options, quick: false });
  expect(queryRows(db, 'SELECT cause, count(*) AS n FROM changes GROUP BY cause')).toEqual([{ cause: 'edit', n: 300 }]);
});

test.each([{ redirect: 'Egg' }, undefined])(
  'the next walk sees at once that the target is back from %o',
  async (replacement) => {
    const { wiki, db, options } = await setUpWiki(
      { A: 'Philosophy', B: 'A', Philosophy: null, Egg: null },
      { starts: ['A', 'B'] },
    );
    await walk({ ...options, count: 1 });
    replacement ? wiki.set('Philosophy', replacement) : wiki.pages.delete('Philosophy');
    await refresh(options);
    wiki.set('Philosophy', null);
    await walk({ ...options, count: 1 });
    expect(stats({ db })).toMatchObject({ targetArticle: 'Philosophy', histogram: { 1: 1, 2: 1 } });
  },
);

test('a link to a dump that now points at an older file is read anew', async () => {
  const dumps = ['Philosophy', null].map((link) =>
    createTempFile('wiki.xml', createDumpXml({ A: link, Philosophy: null })),
  );
  const options = { wiki: createTempFile('latest.xml'), db: createTempFile() };
  for (const [at, dump] of dumps.entries()) {
    rmSync(options.wiki, { force: true });
    symlinkSync(dump, options.wiki);
    await walk(options);
    expect(stats({ db: options.db }).reached).toBe(2 - at);
  }
});

test('confirm says what changed, and so does a walk that follows a failed one', async () => {
  for (const next of [confirm, walk]) {
    const { wiki, options } = await setUpBrokenWiki();
    const notices = [];
    const commandOptions = { ...options, ...(next === walk && { count: 1 }), onNotice: (text) => notices.push(text) };
    wiki.intercept = ({ url }, response) => url === '/wiki/Hub' && reply(response, 400);
    if (next === walk) expect(await walk(commandOptions)).toMatchObject({ complete: false, moved: { leftOut: 10 } });
    wiki.intercept = undefined;
    await next(commandOptions);
    expect(notices.join()).toMatch(/from 100.0% to 0.0%/);
    expect(notices.join()).not.toMatch(/None had changed/);
  }
});

test('a margin still holds after a repair has moved the share', async () => {
  const [articles, draw] = createStarWiki(600);
  for (let i = 0; i < 600; i += 2) articles[`Via S${i}`] = 'Other hub';
  const misleading = { links: [], wikitext: "{{Odd}}\n'''It''' is [[Philosophy]]." };
  const { db, options } = await setUpWiki({ ...articles, 'Other hub': misleading }, draw);
  await walk({ ...options, margin: 5 });
  const { share: readShare, interval } = stats({ db });
  expect(readShare).toBeCloseTo(0.5, 1);
  expect(interval[1] - interval[0]).toBeLessThanOrEqual(0.1);
});

test('refresh compares listed starts', async () => {
  const { wiki, options } = await setUpWiki(...createStarWiki(3));
  await walk({ ...options, titles: ['S0', 'S1'] });
  wiki.set('S1', null);
  expect(await refresh(options)).toMatchObject({ shared: 2, before: { share: 1 }, after: { share: 0.5 } });
});

test('refresh says how many starts are gone, and fails if all are', async () => {
  const { wiki, flags, options } = await setUpWiki(...createStarWiki(2));
  await walk(options);
  for (const [title, code] of [
    ['S0', 0],
    ['S1', 1],
  ]) {
    wiki.pages.delete(title);
    expect(await runPhilo(['refresh', ...flags])).toMatchObject({
      code,
      stdout: expect.stringMatching(/Not compared: 1 walk/),
    });
  }
});

test('repeating starts that are all gone is a failure', async () => {
  const { wiki, db, options } = await setUpWiki(...createStarWiki(2));
  await walk(options);
  for (const title of ['S0', 'S1']) wiki.pages.delete(title);
  await expect(walk({ ...options, startsFrom: db, db: createTempFile() })).rejects.toThrow(/None of the 2 starts/);
});
