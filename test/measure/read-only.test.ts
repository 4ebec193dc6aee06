// A command that only reads never writes to the file.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { paths, refresh, walk, whatIfFetching } from '../../src/index.js';
import { setUpBrokenWiki } from '../support/broken-wiki.js';
import { createTempDirectory, runPhilo, setUpWiki } from '../support/helpers.js';

test("path shows today's path and where the file differs, and a refresh still finds the break", async () => {
  const { db, flags, options, bytes } = await setUpBrokenWiki();
  const { code, stdout } = await runPhilo(['path', 'S1', ...flags]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Never reaches Philosophy.*\nDiffers from the file: Hub leads to Via S29, but led to Philosophy/,
  );
  expect((await runPhilo(['why', 'Hub', ...flags])).stdout).toMatch(/^Hub → Via S29/);
  expect(readFileSync(db).equals(bytes)).toBe(true);
  expect(await refresh(options)).toMatchObject({
    before: { share: 1 },
    after: { share: 0 },
    changes: [{ title: 'Hub' }],
  });
});

test('whatif reads a page that the file lacks, and keeps it in memory', async () => {
  const { wiki, db, flags, options, bytes } = await setUpBrokenWiki();
  wiki.set('New', 'Newer');
  wiki.set('Newer', null);
  expect(await whatIfFetching('Hub', 'New', options)).toMatchObject({
    before: { reached: 10 },
    after: { deadEnd: 10 },
  });
  expect((await runPhilo(['whatif', 'Hub', 'S20', ...flags])).stdout).toMatch(/from 100.0% to 0.0%/);
  expect(readFileSync(db).equals(bytes)).toBe(true);
});

test('path makes no file, so stats still finds the census, and a rule picks among files', async () => {
  const cwd = createTempDirectory();
  await runPhilo(['census', 'sample'], { cwd });
  await runPhilo(['census', 'sample', '--rule', 'loose'], { cwd });
  for (const title of ['Cat', 'Nonesuch']) await runPhilo(['path', title, '--wiki', 'sample'], { cwd });
  expect(readdirSync(join(cwd, 'data'))).toHaveLength(2);
  for (const rule of ['strict', 'loose']) {
    const { stdout } = await runPhilo(['stats', '--rule', rule, '--wiki', 'sample', '--json'], { cwd });
    expect(JSON.parse(stdout)).toMatchObject({ basis: 'census', rule });
  }
});

test('path reports no article when a fresh start and its old next page are both gone', async () => {
  const { wiki, db, options } = await setUpWiki({ A: 'B', B: 'Philosophy', Philosophy: null });
  await walk({ ...options, titles: ['A'] });
  new Sqlite(db).exec("UPDATE pages SET read_at = '2020-01-01T00:00:00.000Z' WHERE title = 'B'").close();
  for (const title of 'AB') wiki.pages.delete(title);
  await expect(paths(['A'], options)).rejects.toThrow(/no article "A"/);
});

test('path takes another target, on fresh links and on old ones', async () => {
  const { options } = await setUpBrokenWiki();
  for (const maxAgeHours of [24, 9999])
    expect(await paths(['S1'], { ...options, target: 'Hub', maxAgeHours })).toMatchObject([{ distance: 2 }]);
});
