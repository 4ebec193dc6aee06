import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { insertRows } from '../../src/store/bulk-insert.js';

test('stores every value, whichever columns the rows of a statement share', async () => {
  const arbitraryValue = fc.constantFrom(null, 0, 1, '', '1', "'@a");
  const arbitraryRun = fc.tuple(fc.record({ a: arbitraryValue, b: arbitraryValue }), fc.integer({ min: 1, max: 150 }));
  const check = (runs) => {
    const rows = runs.flatMap(([{ a, b }, length]) => Array.from({ length }, (_, index) => ({ a, b, c: index })));
    const db = new Sqlite(':memory:').exec('CREATE TABLE items (a, b, c)');
    insertRows(db, 'items', rows);
    expect(db.prepare('SELECT * FROM items ORDER BY rowid').all()).toEqual(rows);
    db.close();
  };
  await fc.assert(fc.property(fc.array(arbitraryRun, { maxLength: 5 }), check), { seed: 1, numRuns: 50 });
});
