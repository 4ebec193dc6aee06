import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatLoop } from '../../src/cli/print/stats.js';
import { walk } from '../../src/index.js';
import { createTempFile, runPhilo } from '../support/helpers.js';

const createSampleFile = async () => (await walk({ wiki: 'sample', db: createTempFile(), count: 100, seed: 1 })).db;

test.each([
  ['export'],
  ['query', 'SELECT * FROM pages'],
  ['top', '--json'],
  ['top', '--csv', '--limit', '99'],
  ['walk', '--help'],
])('%s %s exits 1 if the file that takes its output is full', async (...args) => {
  const db = await createSampleFile();
  const before = `ulimit -f 1; exec >${createTempFile('output')};`;
  expect(await runPhilo([...args, '--db', db], { before })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Can't write the output: EFBIG/),
  });
});

test.skipIf(!existsSync('/dev/full'))('a full device exits 1', async () => {
  const result = await runPhilo(['stats', '--db', await createSampleFile()], { before: 'exec >/dev/full;' });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/Can't write the output: ENOSPC/) });
});

test.each([
  ['watch', '--db', 'a', '--db', 'b'],
  ['top', '--target', 'A', '--target=B'],
  ['walk', '--wiki', 'sample', '--count', '1', '--count', '2'],
  ['walk', '--wiki', 'sample', '--quick', '--no-quick'],
  ['path', 'Cat', '--wiki', 'sample', '--rule', 'strict', '--rule', 'loose'],
])('%s refuses an option that is given twice: %s %s %s %s', async (...args) => {
  expect(await runPhilo(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/given twice/) });
});

test('the same value twice is no error', async () => {
  expect((await runPhilo(['path', 'Cat', '--wiki', 'sample', '--wiki', 'sample'])).code).toBe(0);
});

test('wide characters keep the columns aligned', async () => {
  const sql = "SELECT '東京都' AS title, 1 AS n UNION ALL SELECT 'Zürich', 22 UNION ALL SELECT 'e\u0301', 3";
  const { stdout } = await runPhilo(['query', sql, '--db', await createSampleFile()]);
  expect(stdout.split('\n').slice(2, 5)).toEqual(['東京都   1', 'Zürich  22', 'e\u0301        3']);
});

test('a loop is abbreviated only if that omits more than one title', () => {
  const loop = { members: ['A', 'B', 'C', 'D'], size: 4 };
  expect([formatLoop(loop, 3), formatLoop(loop, 2)]).toEqual(['A → B → C → D → A', 'A → B → 2 more → A']);
});
