import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { NumberList, TitleInterner } from '../../src/census/lists.js';
import { toLines } from '../../src/sources/lines.js';

test('a list keeps its values when it outgrows its reserved memory', () => {
  const list = new NumberList(Float64Array);
  for (let index = 0; index < 1_100_000; index++) list.push(index);
  expect(list.values.subarray(0, list.length).every((value, index) => value === index)).toBe(true);
});

test('titles get the same ids as from a Map, in any batches', async () => {
  const title = fc.string({ unit: fc.constantFrom('a', 'b', 'é'), maxLength: 9 });
  await fc.assert(
    fc.property(fc.array(fc.array(title, { maxLength: 1500, size: 'max' })), (batches) => {
      const [interner, ids] = [new TitleInterner(), new Map()];
      for (const titles of batches)
        expect([...interner.internLines(toLines(titles))]).toEqual(
          titles.map((title) => ids.getOrInsert(title, ids.size)),
        );
      expect([...ids.values()].map((id) => interner.getLine(id))).toEqual([...ids.keys()]);
    }),
    { numRuns: 20, seed: 1 },
  );
});
