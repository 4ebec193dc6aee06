import { describe, expect, test } from 'vitest';
import { loops, top } from '../../src/index.js';
import { runPhilo, SMALL_WIKI } from '../support/helpers.js';
import { createCensusFile, createWalkFile, FILE_KINDS } from '../support/research.js';

describe.each(FILE_KINDS)('on %s', (_, createFile) => {
  test('loops --all ignores the target', async () => {
    const db = await createFile(SMALL_WIKI);
    const { stdout } = await runPhilo(['loops', '--all', '--db', db]);
    expect(stdout).toMatch(
      /37\.5% \(3 walks\).*\n +B → Philosophy → B\n +25\.0% +2 +enter at B\n +12\.5% +1 +enter at Philosophy/,
    );
    expect(loops({ db })).toHaveLength(1);
  });
});

test('top and loops print CSV, with the caption apart and formulas made text', async () => {
  const db = await createCensusFile({ Philosophy: null, '=1+1': 'Philosophy', X: 'Y, Z', 'Y, Z': 'X', W: 'X' });
  const ranked = await runPhilo(['top', '--db', db, '--csv', '--limit', '1']);
  expect(ranked.stdout).toMatch(/^ranking,rank,title,url,value,share\n/);
  expect(ranked.stdout).toContain("\ngateways,1,'=1+1,https://wiki.invalid/wiki/%3D1%2B1,1,0.2\n");
  expect(ranked.stderr).toContain('all 5 articles');
  expect((await runPhilo(['loops', '--db', db, '--csv'])).stdout).toBe(
    'members,size,walks,share,main_entry,main_entry_walks\n"X → Y, Z → X",2,3,0.6,X,2\n',
  );
});

test('top prints a chain of pages with equal traffic as one row', async () => {
  const articles = { Philosophy: null, S: 'A', A: 'B', T: 'B', B: 'C', C: 'Philosophy', U: 'X', X: 'Y', Y: 'X' };
  const db = await createWalkFile(articles, { titles: ['S', 'T', 'U'] });
  expect(
    top({ db, chains: true })
      .traffic.map(({ chain }) => chain.join(''))
      .sort(),
  ).toEqual(['BC', 'SA', 'T', 'U', 'XY']);
  expect((await runPhilo(['top', '--db', db])).stdout).toMatch(/through\n +66\.7% +2 +B → C\n/);
  expect(top({ db }).traffic).toHaveLength(8);
});
