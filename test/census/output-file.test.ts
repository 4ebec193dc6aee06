import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { writeTitleHash } from '../../src/graph/title-hashes.js';
import { census, confirm, diff, stats, walk } from '../../src/index.js';
import { createTempFile, queryRows, setUpWiki } from '../support/helpers.js';
import { article, readStats, SMALL } from '../support/small-dump.js';
import { buildZimWiki } from '../support/zim.js';

test('writes through a symbolic link', async () => {
  const [{ db }, link] = [
    await census([createTempFile('dump.xml', SMALL)], { db: createTempFile() }),
    createTempFile(),
  ];
  symlinkSync(db, link);
  await census([createTempFile('dump.xml', dumpXml([...'ABCD'].map((title) => article(title))))], { db: link });
  expect(stats({ db }).walks).toBe(4);
});

test('never overwrites walks', async () => {
  const { db } = await walk({ wiki: 'sample', db: createTempFile(), count: 3 });
  await expect(census(['sample'], { db })).rejects.toThrow(/holds walks/);
  expect(stats({ db }).walks).toBe(3);
});

test('never replaces a census of another wiki or rule', async () => {
  const { db } = await census(['sample'], { db: createTempFile() });
  await expect(census(['sample'], { db, rule: 'loose' })).rejects.toThrow(/strict rule/);
  await expect(census([createTempFile('dump.xml', SMALL)], { db })).rejects.toThrow(/another wiki/);
});

test("takes the file's rule and target", async () => {
  const { db } = await census(['sample'], { db: createTempFile(), rule: 'loose', target: 'Volcano' });
  expect(readStats(await census(['sample'], { db }))).toMatchObject({ rule: 'loose', target: 'Volcano' });
});

test('keeps an earlier census of another time of day', async () => {
  const db = createTempFile();
  const times = ['2026-03-09T10:00:00', '2026-03-09T18:00:00', '2026-03-10'];
  const reached = [];
  for (const at of times) reached.push(readStats(await census(['sample'], { db, at })).reached);
  expect(reached[0]).not.toBe(reached[1]);
  expect(times.map((at) => stats({ db, at }).reached)).toEqual(reached);
});

test('keeps an earlier census that was confirmed', async () => {
  const { options } = await setUpWiki({ A: 'Philosophy', Philosophy: 'A' });
  const dump = createTempFile('dump.xml', dumpXml([article('A', 'Philosophy'), article('Philosophy', 'A')]));
  const { db } = await census([dump], { db: createTempFile() });
  await confirm({ ...options, db });
  const confirmed = readFileSync(db);
  await census([dump], { db });
  expect(readFileSync(db.replace('.sqlite', '-confirmed.sqlite')).equals(confirmed)).toBe(true);
});

test('no census is lost to a rename, whatever its name collides with', async () => {
  const { options } = await setUpWiki({ A: 'Philosophy', Philosophy: 'A' });
  const [db, xml] = [createTempFile(), dumpXml([article('A', 'Philosophy'), article('Philosophy', 'A')])];
  const confirmedFiles = [];
  for (const month of ['08', '08', '09', '09', '08', '09']) {
    await census([createTempFile(`w-2026${month}01.xml`, xml)], { db });
    await confirm({ ...options, db });
    confirmedFiles.push(readFileSync(db, 'base64'));
  }
  const names = readdirSync(dirname(db)).filter((name) => name.endsWith('.sqlite'));
  expect(names).toEqual(expect.arrayContaining(['test-confirmed-2.sqlite', 'test-2026-08-01-2.sqlite']));
  expect(names.map((name) => readFileSync(join(dirname(db), name), 'base64')).sort()).toEqual(confirmedFiles.sort());
});

test('a renamed census keeps the transactions in its write-ahead log', async () => {
  const { db } = await census([createTempFile('w-20260801.xml', SMALL)], { db: createTempFile() });
  const killedWriter = `new (require('better-sqlite3'))(process.argv[1])
    .exec("PRAGMA journal_mode = WAL; UPDATE pages SET description = 'kept'"); process.kill(process.pid, 'SIGKILL')`;
  expect(spawnSync(process.execPath, ['-e', killedWriter, db]).signal).toBe('SIGKILL');
  await census([createTempFile('w-20260901.xml', SMALL)], { db });
  const readDescriptions = (path) => queryRows(path, 'SELECT DISTINCT description FROM pages');
  expect(readDescriptions(db.replace('.sqlite', '-2026-08-01.sqlite'))).toEqual([{ description: 'kept' }]);
  expect(readDescriptions(db)).toEqual([{ description: null }]);
});

test('a piece is not confirmed, which would make dead ends of its links to absent pages', async () => {
  const { options } = await setUpWiki({ A: 'Absent', Absent: 'Philosophy', Philosophy: 'A' });
  const dump = createTempFile('w-articles2.xml', dumpXml([article('A', 'Absent'), article('Philosophy', 'A')]));
  const { db } = await census([dump], { db: createTempFile() });
  const before = readFileSync(db);
  await expect(confirm({ ...options, db })).rejects.toThrow(/census of a piece/);
  expect(readFileSync(db).equals(before)).toBe(true);
});

test('keeps an earlier census of another ZIM file of the same date', async () => {
  const [db, zim] = [createTempFile(), buildZimWiki([{ title: 'Philosophy', links: [] }])];
  for (const name of ['nopic.zim', 'mini.zim', 'mini.zim']) await census([createTempFile(name, zim)], { db });
  expect(readdirSync(dirname(db)).sort()).toEqual(['test-nopic.sqlite', basename(db)]);
});

test('two censuses are paired by title, through a move, and whatever the order of their pages', async () => {
  const pages = [article('Philosophy', 'A'), article('A', 'Philosophy'), article('B', 'Old'), article('C', 'A')];
  const before = [...pages, article('Old', 'A'), article('Gone', 'A')];
  const after = [article('New', 'B'), { title: 'Old', redirect: 'New' }, ...pages.toReversed(), article('Born', 'A')];
  const [old, now] = await Promise.all(
    [before, after].map((all) => census([createTempFile('d.xml', dumpXml(all))], { db: createTempFile() })),
  );
  const result = diff(old.db, now.db);
  expect(result).toMatchObject({ shared: 5, changedLinks: 1, changes: [{ title: 'New', newLink: 'B', flipped: 2 }] });
  // A file of format 1 has no hashes of its titles.
  new Sqlite(old.db).exec("DELETE FROM packed WHERE name = 'title_hashes'").close();
  expect(diff(old.db, now.db)).toEqual(result);
});

test('the hash of a title, which files store, never changes', () => {
  const hashes = new Int32Array(2);
  writeTitleHash(hashes, 0, 'Philosophy');
  expect([...hashes]).toEqual([-1966307656, 1152786332]);
});

test('a mistyped target keeps the census, and gets near titles', async () => {
  const db = createTempFile();
  await expect(census(['sample'], { db, target: 'Volcnao' })).rejects.toThrow(/Did you mean "Volcano".*kept in/s);
  expect(stats({ db })).toMatchObject({ target: 'Philosophy', targetKnown: true });
  expect(readStats(await census(['sample'], { db, target: 'volcano' })).target).toBe('Volcano');
});
