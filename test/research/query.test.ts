import { expect, test } from 'vitest';
import { query } from '../../src/index.js';
import {
  CONTACT,
  createTempDirectory,
  createTempFile,
  runPhilo,
  SMALL_WIKI,
  startTestServer,
} from '../support/helpers.js';
import { createCensusFile, createWalkFile } from '../support/research.js';
import { reply } from '../support/server.js';

test('listed starts have a view', async () => {
  const db = await createWalkFile(SMALL_WIKI, { titles: ['A', 'Art'] });
  expect(query('SELECT title, outcome, distance FROM listed_walks ORDER BY title', { db })).toEqual([
    { title: 'A', outcome: 'reached', distance: 2 },
    { title: 'Art', outcome: 'loop', distance: null },
  ]);
});

test("query's table keeps every row and its columns, past the rows that it measures", async () => {
  const sql =
    "WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500) SELECT i AS number, 'a' || char(10) || 'b' AS t FROM n";
  const lines = (await runPhilo(['query', sql, '--db', await createCensusFile(SMALL_WIKI)])).stdout
    .trimEnd()
    .split('\n');
  expect([lines.length, lines[1], lines[2], lines.at(-1)]).toEqual([1502, '──────  ───', '     1  a b', '  1500  a b']);
});

test("query opens the link checkers' files too", async () => {
  const { origin } = await startTestServer((_, response) => reply(response, 404));
  const [cwd, links] = [
    createTempDirectory(),
    createTempFile('links.json', JSON.stringify([['Page', [`${origin}/gone`]]])),
  ];
  await runPhilo(['audit', '--from-dump-file', links, '--allow-private', '--wait-time', '0', '--contact', CONTACT], {
    cwd,
  });
  const runQuery = (sql, ...flags) => runPhilo(['query', sql, '--db', 'data/audit.sqlite', ...flags], { cwd });
  expect((await runQuery('SELECT url, verdict FROM links', '--csv')).stdout).toBe(
    `url,verdict\n${origin}/gone,broken\n`,
  );
  expect((await runQuery('DELETE FROM links')).code).toBe(2);
  expect(await runQuery('SELECT 1', '--at', '2026-01-01')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no --at'),
  });
});

test('query binds parameters', async () => {
  const db = await createCensusFile({ Philosophy: null, 1984: 'Philosophy', "E=mc'2": '1984' });
  const sql = 'SELECT distance FROM pages WHERE title = ';
  expect(query(`${sql}?`, { db, params: [1984] })).toEqual([{ distance: 1 }]);
  expect(query(`${sql}:title`, { db, params: { title: "' OR 1 --" } })).toEqual([]);
  const runQuery = (statement, ...params) =>
    runPhilo(['query', statement, '--db', db, '--csv', ...params.flatMap((param) => ['--param', param])]);
  expect((await runQuery(`${sql}?`, "E=mc'2")).stdout).toBe('distance\n2\n');
  expect((await runQuery('SELECT :n + 1 AS a, typeof(:n) AS b, @s AS c', 'n=2', 's=007')).stdout).toBe(
    'a,b,c\n3,integer,007\n',
  );
  for (const params of [[], ['other=1'], ['title=A', 'title=B'], ['title=A', 'other=1']])
    expect(await runQuery(`${sql}:title`, ...params)).toMatchObject({ code: 2, stdout: '' });
});
