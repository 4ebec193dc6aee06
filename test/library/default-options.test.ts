import { expect, test } from 'vitest';
import { census, exportPages, pageHistory, paths, stats, walk, why } from '../../src/index.js';
import { createTempDirectory } from '../support/helpers.js';

test('a function that reads finds the newest file in `directory`', async () => {
  const directory = createTempDirectory();
  expect(() => stats({ directory })).toThrow(`There are no results in ${directory}/.`);
  await walk({ wiki: 'sample', directory, count: 7, seed: 1 });
  expect(stats({ directory }).walks).toBe(7);
});

test('exportPages writes CSV by default', async () => {
  const { db } = await walk({ wiki: 'sample', directory: createTempDirectory(), count: 1, seed: 1 });
  expect([...exportPages({ db })]).toEqual([...exportPages({ db, format: 'csv' })]);
});

test('census rejects `directory`, which it would ignore', async () => {
  await expect(census(['sample'], { directory: createTempDirectory() })).rejects.toThrow('no option "directory"');
});

test("why and pageHistory take the rule of the wiki's walk file, as paths does", async () => {
  const options = { wiki: 'sample', directory: createTempDirectory() };
  await walk({ ...options, rule: 'loose', count: 1, seed: 1 });
  const [{ hops }] = await paths(['Cat'], options);
  expect(await why('Cat', options)).toMatchObject({ rule: 'loose', link: { article: hops[0].next } });
  expect(await pageHistory('Cat', options)).toMatchObject({ rule: 'loose' });
});
