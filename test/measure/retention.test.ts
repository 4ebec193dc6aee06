// No measurement is lost to a later, failed or killed command.

import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { diff, query, refresh, stats, walk } from '../../src/index.js';
import { setUpBrokenWiki } from '../support/broken-wiki.js';
import {
  createStarWiki,
  createTempDirectory,
  createTempFile,
  queryRows,
  runPhilo,
  setUpWiki,
  startPhilo,
} from '../support/helpers.js';
import { createDumpXml } from '../support/links-dump.js';
import { reply } from '../support/server.js';

test('each offline command, and SQL, still gives the earlier measurement', async () => {
  const { db, options, january, bytes } = await setUpBrokenWiki();
  const copy = createTempFile('january.sqlite', bytes);
  await walk({ ...options, count: 5 });
  expect(stats({ db, at: january })).toEqual(stats({ db: copy }));
  for (const command of [['top'], ['loops'], ['whatif'], ['whatif', 'Hub', 'S1'], ['export']]) {
    const earlierResult = await runPhilo([...command, '--db', db, '--at', january.slice(0, 10)]);
    expect(earlierResult).toEqual(await runPhilo([...command, '--db', copy]));
  }
  const sql =
    'SELECT count(*) AS walks, count(distance) AS reached, version FROM measured_walks JOIN measurements ON id = measurement GROUP BY id';
  const version = expect.stringMatching(/^\d+\.\d+/);
  expect(query(sql, { db })).toEqual([
    { walks: 10, reached: 10, version },
    { walks: 15, reached: 0, version },
  ]);
  expect(diff(copy, db).changes).toMatchObject([{ title: 'Hub' }]);
  expect(() => stats({ db, at: '2001-01-01' })).toThrow(/no measurement at or before 2001-01-01/);
  expect(() => stats({ db, at: '2027-02-30' })).toThrow(/is no date/);
});

test.each([[[]], [['--db', 'wiki.sqlite']]])('a census of another date keeps the one before it (%j)', async (db) => {
  const cwd = createTempDirectory();
  for (const [day, link] of Object.entries({ 20260101: 'Philosophy', 20260201: null })) {
    const dump = createTempFile(`xxwiki-${day}-pages-articles.xml`, createDumpXml({ A: link, Philosophy: null }));
    expect((await runPhilo(['census', dump, ...db], { cwd })).code).toBe(0);
  }
  const readShare = async (...at) =>
    JSON.parse((await runPhilo(['stats', '--json', ...db, ...at], { cwd })).stdout).share;
  expect([await readShare('--at', '2026-01-15'), await readShare('--at', '2026-02-01'), await readShare()]).toEqual([
    1, 0.5, 0.5,
  ]);
});

test('another request first finishes the draw that was left unfinished', async () => {
  const { wiki, db, options } = await setUpWiki(...createStarWiki(60));
  wiki.intercept = ({ url }, response) => /Via_S[1-3]$/.test(url) && reply(response, 500);
  await walk({ ...options, count: 10, quick: false });
  expect(stats({ db })).toMatchObject({ walks: 7, unfinished: 3 });
  wiki.intercept = undefined;
  await walk({ ...options, seen: 40 });
  expect(queryRows(db, 'SELECT count(outcome) AS n FROM walks WHERE run = 1')).toEqual([{ n: 10 }]);
});

test('a failed confirmation exits 1 and marks the figure, and the same command finishes it', async () => {
  const [articles, draw] = createStarWiki(60);
  const { wiki, db, flags } = await setUpWiki(
    { ...articles, 'Via S0': { links: [], wikitext: "'''It''' is [[Hub]]." } },
    draw,
  );
  wiki.intercept = ({ url }, response) => url === '/wiki/Via_S0' && reply(response, 404, 'nginx');
  const command = ['walk', '--count', '20', ...flags];
  expect(await runPhilo(command)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/· unconfirmed\n.*Unconfirmed/s),
  });
  wiki.intercept = undefined;
  expect((await runPhilo(command)).code).toBe(0);
  expect(stats({ db })).toMatchObject({ walks: 20, reached: 19, unconfirmed: false });
});

test.each(['startsFrom', 'margin', 'seen'])(
  'with %s, no run is complete while walks stay unfinished',
  async (optionName) => {
    const { wiki, db: base, options } = await setUpWiki(...createStarWiki(300));
    await walk({ ...options, count: 20 });
    wiki.intercept = ({ url }, response) => /Via_S\d*[05]$/.test(url) && reply(response, 400);
    const commandOptions = {
      ...options,
      db: createTempFile(),
      quick: false,
      [optionName]: { startsFrom: base, margin: 10, seen: 60 }[optionName],
    };
    for (let attempt = 0; attempt < 3; attempt++) expect(await walk(commandOptions)).toMatchObject({ complete: false });
  },
);

test('a seed that a live wiki refuses leaves the file as it was', async () => {
  const { db, options, bytes } = await setUpBrokenWiki();
  await expect(walk({ ...options, seed: 1 })).rejects.toThrow(/takes no seed/);
  expect(readFileSync(db).equals(bytes)).toBe(true);
});

test('a wiki that has moved is named, with a hint', async () => {
  const { wiki, options } = await setUpBrokenWiki();
  wiki.intercept = ({ url }, response) => reply(response, 301, '', { location: `https://new.invalid${url}` });
  await expect(refresh(options)).rejects.toMatchObject({
    message: expect.stringContaining('moved to https://new.invalid/w/api.php'),
    hint: expect.stringContaining('`startsFrom`'),
  });
});

test('a kill loses no page that was read a second before', async () => {
  const { wiki, db, flags } = await setUpWiki(...createStarWiki(8));
  wiki.intercept = ({ url }) => url.startsWith('/wiki/Via');
  const command = ['walk', '--count', '8', '--no-quick', ...flags];
  const { child, done } = startPhilo(command);
  await vi.waitFor(() => expect(queryRows(db, "SELECT 1 FROM drafts WHERE title LIKE 'S_'")).toHaveLength(8), 30_000);
  child.kill('SIGKILL');
  await done;
  wiki.intercept = undefined;
  expect((await runPhilo(command)).code).toBe(0);
  expect(wiki.pageRequests().filter((title) => /^S/.test(title))).toHaveLength(8);
});
