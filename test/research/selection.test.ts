// --from, --where and --by, which select the starts that a figure counts.

import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { computeWilsonInterval } from '../../src/graph/statistics.js';
import { loops, stats, statsBy, top, walk } from '../../src/index.js';
import { createTempFile, runPhilo, SMALL_WIKI } from '../support/helpers.js';
import { createCensusFile, FILE_KINDS } from '../support/research.js';

describe.each(FILE_KINDS)('on %s', (_, createFile) => {
  test('--from counts only the listed articles, each once, however the list was saved', async () => {
    const db = await createFile({ ...SMALL_WIKI, 'Smith, Jo': 'A' });
    const list = '\ufeff# people\r\n"Smith, Jo"\r\nSMITH\r\n\r\nsmith\r\nhttps://wiki.invalid/wiki/End\r\n';
    const { code, stdout } = await runPhilo([
      'stats',
      '--db',
      db,
      '--from',
      createTempFile('list.txt', list),
      '--json',
    ]);
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      basis: 'listed',
      walks: 3,
      reached: 1,
      loop: 1,
      interval: null,
      median: 3,
    });
    const withMissingTitle = await runPhilo(['loops', '--db', db, '--from', '-'], { input: 'Art\nNobody\n' });
    expect(withMissingTitle).toMatchObject({ code: 1, stderr: expect.stringContaining('1 listed title: "Nobody"') });
    expect(withMissingTitle.stdout).toContain('100.0% (1 walk)');
    expect(() => stats({ db, titles: ['Art', 'Nobody'] })).toThrow(/no page "Nobody"/);
  });

  test('each group of --by equals the same selection by --where', async () => {
    const db = await createFile(SMALL_WIKI);
    const groups = statsBy('substr(title, 1, 1)', { db });
    expect(groups.map(({ group, walks }) => `${group}${walks}`).sort()).toEqual(['A3', 'B1', 'C1', 'E1', 'P1', 'S1']);
    for (const { group, db: _, ...groupStats } of groups) {
      const where = `title LIKE '${group}%' -- a comment`;
      expect(stats({ db, where })).toEqual({ ...groupStats, where, wikitext: expect.anything() });
    }
    expect(statsBy('distance', { db, where: "title LIKE 'A%'" })).toMatchObject([
      { group: null, walks: 2, loop: 2 },
      { group: 2, walks: 1, share: 1 },
    ]);
    expect(statsBy("json_array(title < 'B')", { db }).map(({ group }) => group)).toEqual(['[0]', '[1]']);
    expect(loops({ db, where: "title = 'Smith'" })).toMatchObject([{ share: 1, entries: [{ title: 'Craft' }] }]);
    expect(
      top({ db, where: "title = 'A'" })
        .traffic.map(({ title }) => title)
        .sort(),
    ).toEqual(['A', 'B']);
    const { stdout } = await runPhilo(['stats', '--db', db, '--by', "outcome = 'reached'"]);
    expect(stdout).toMatch(/\n +5 +0\.0% .*\n +3 +100\.0% /);
  });
});

test('invalid SQL in --where or --by is a usage error that names the cause, and changes nothing', async () => {
  const db = await createCensusFile(SMALL_WIKI);
  const bytes = readFileSync(db);
  for (const [expression, cause] of [
    ['kind = 1', 'no such column: kind'],
    ['1) OR (1', 'syntax error'],
    ['title =', 'syntax error'],
    ['count(*) > 1', 'misuse of aggregate'],
    ['1); DELETE FROM pages; SELECT (1', ''],
    ['title = ?', 'parameter'],
  ]) {
    const expected = expect.objectContaining({ name: 'UsageError', message: expect.stringContaining(cause) });
    expect(() => stats({ db, where: expression })).toThrow(expected);
    expect(() => statsBy(expression, { db })).toThrow(expected);
  }
  expect(await runPhilo(['top', '--db', db, '--where', 'kind = 1'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/no such column: kind.*wikidata_id/s),
  });
  expect(readFileSync(db).equals(bytes)).toBe(true);
});

test('--by refuses over 1,000 groups', async () => {
  const db = await createCensusFile(
    Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`P${index}`, null])),
  );
  expect(() => statsBy('title', { db })).toThrow('over 1,000 different values');
});

test('a subset of a random sample keeps an interval', async () => {
  const { db } = await walk({ wiki: 'sample', count: 200, seed: 1, db: createTempFile() });
  const [all, subset] = [stats({ db }), stats({ db, where: 'length(title) > 8' })];
  expect(subset.walks).toBeLessThan(all.walks);
  const population = (all.articles * subset.walks) / all.walks;
  expect(subset.interval).toEqual(computeWilsonInterval(subset.reached, subset.walks, population));
  expect(stats({ db, where: '1' }).interval).toEqual(all.interval);
});
