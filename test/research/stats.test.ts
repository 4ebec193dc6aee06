import { describe, expect, test } from 'vitest';
import { formatCaption } from '../../src/graph/caption.js';
import { census, refresh, stats, top, walk } from '../../src/index.js';
import { createTempFile, DAY, runPhilo, SMALL_WIKI, setUpWiki } from '../support/helpers.js';
import { createCensusFile, createWalkFile } from '../support/research.js';
import { buildZimWiki } from '../support/zim.js';

describe('stats of several files', () => {
  test('stand side by side, as a table, an array or CSV', async () => {
    const files = [await createWalkFile(SMALL_WIKI), await createCensusFile({ ...SMALL_WIKI, Craft: 'A' })];
    const { stdout } = await runPhilo(['stats', ...files]);
    expect(stdout).toMatch(
      /37\.5% +37\.5% to 37\.5% +1 +\S+ +B \(25\.0%\) +Artist → Craft → Artist \(50\.0%\)\n +87\.5% +- +3 /,
    );
    expect(stdout).toContain(`${files[1]}: Test wiki (wiki.invalid) · all 8 articles`);
    expect(JSON.parse((await runPhilo(['stats', ...files, '--json'])).stdout)).toMatchObject(
      files.map((db) => ({ ...stats({ db }), db, gateway: { title: 'B' } })),
    );
    const csv = (await runPhilo(['stats', ...files, '--csv'])).stdout.trim().split('\n');
    const share = csv[0].split(',').indexOf('share');
    expect(csv.map((line) => line.split(',')[share])).toEqual(['share', '0.375', '0.875']);
  });

  test('a repeated --db shows every file', async () => {
    const files = [await createWalkFile(SMALL_WIKI), await createCensusFile(SMALL_WIKI)];
    const { stdout } = await runPhilo(['stats', '--db', files[0], '--db', files[1], '--json']);
    expect(JSON.parse(stdout).map(({ db }) => db)).toEqual(files);
  });

  test('print nothing if one is missing, and refuse --db', async () => {
    const db = await createCensusFile(SMALL_WIKI);
    expect(await runPhilo(['stats', db, 'gone.sqlite'])).toMatchObject({ code: 1, stdout: '' });
    expect((await runPhilo(['stats', db, '--db', db])).code).toBe(2);
  });
});

test('--bin-width sets the width of every bin', async () => {
  const db = await createCensusFile({ Philosophy: null, A: 'Philosophy', B: 'A', C: 'B', D: 'C' });
  expect((await runPhilo(['stats', '--db', db, '--bin-width', '2'])).stdout).toMatch(
    / 0–1 +2 .*\n +2–3 +2 .*\n +4–5 +1 /,
  );
  expect((await runPhilo(['stats', '--db', db, '--bin-width', '0'])).code).toBe(2);
});

test('when few walks reach the target, stats leads with where they end', async () => {
  const db = await createCensusFile({ Philosophy: null, End: null, A: 'End', B: 'End', Stub: null });
  expect(stats({ db }).deadEnds).toMatchObject([{ title: 'End', walks: 3, share: 0.6 }, { title: 'Stub' }]);
  const [, , lead, ...rest] = (await runPhilo(['stats', '--db', db])).stdout.split('\n');
  expect(lead).toBe('80.0% of the walks end at a dead end, most often "End" (60.0%).');
  expect(rest.join('\n')).toMatch(/Main dead ends\n +60\.0% +3 +End\n/);
});

test('the caveat on wikitext gives the share of the walks that it affects', async () => {
  const db = await createCensusFile({
    Philosophy: null,
    Hub: { text: 'A {{x}} [[Philosophy]].' },
    A: 'Hub',
    B: 'Philosophy',
  });
  expect((await runPhilo(['stats', '--db', db])).stdout).toContain('50.0% of the walks could end elsewhere');
  expect((await runPhilo(['stats', '--db', await createCensusFile({ Philosophy: null })])).stdout).not.toContain(
    'elsewhere',
  );
});

test("a walk of a dump is captioned with the dump's date", async () => {
  const article = { text: 'None.', timestamp: '2017-03-04T05:06:07Z' };
  const db = await createWalkFile({ Philosophy: article });
  for (const command of ['stats', 'top', 'loops'])
    expect((await runPhilo([command, '--db', db])).stdout).toMatch(/^.* · dump of 2017-03-04\n/);
});

test('with unfinished walks, the headline is a range, no share exceeds 100%, and path names the missing title', async () => {
  const pages = [
    { title: 'Philosophy', links: [] },
    { title: 'Near', links: ['Philosophy'] },
    { title: 'Hub', links: ['Absent'] },
    ...Array.from({ length: 17 }, (_, index) => ({ title: `S${index}`, links: ['Hub'] })),
  ];
  const { db } = await census([createTempFile('wiki.zim', buildZimWiki(pages))], { db: createTempFile() });
  const [, , headline] = (await runPhilo(['stats', '--db', db])).stdout.split('\n');
  expect(headline).toBe('10.0% to 100.0% reach Philosophy (18 walks unfinished)');
  expect((await runPhilo(['stats', db, db])).stdout).toContain('10.0% to 100.0%');
  expect(top({ db }).traffic[0]).toMatchObject({ title: 'Hub', walks: 18, share: 0.9 });
  expect((await runPhilo(['path', 'S1', '--db', db])).stdout).toContain(
    '"Hub" links to "Absent", which the census lacks',
  );
});

test('a caption says when the starts were drawn, if that was before their links were read', async () => {
  const { db, clock, options } = await setUpWiki(SMALL_WIKI, { daysAgo: 30 });
  await walk({ ...options, quick: false });
  expect(formatCaption(stats({ db }))).not.toContain('drawn');
  const { drawnAt } = stats({ db });
  await clock.sleep(30 * DAY);
  await refresh(options);
  expect(formatCaption(stats({ db }))).toContain(`8 random starts drawn ${drawnAt.slice(0, 10)} ·`);
});
