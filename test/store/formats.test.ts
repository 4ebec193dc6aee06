import { readdirSync, readFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { readMetadata } from '../../src/dataset/paths.js';
import { census, exportPages, loops, query, refresh, stats, top, walk, weakLinks } from '../../src/index.js';
import { WritableFile } from '../../src/store/writable-file.js';
import { createTempFile, DAY, queryRows, setUpWiki } from '../support/helpers.js';
import { readHistory } from '../support/stored-history.js';

const FIXTURES = readdirSync('test/formats').filter((name) => /^(live-|history-)?(walk|census)-\d+\.sql$/.test(name));

function loadFixture(name, origin = 'http://wiki.invalid') {
  const db = createTempFile();
  new Sqlite(db).exec(readFileSync(`test/formats/${name}`, 'utf8').replaceAll('http://wiki.invalid', origin)).close();
  return db;
}

const getResults = (db) => ({
  stats: stats({ db }),
  top: top({ db }),
  weak: weakLinks({ db }),
  events: readHistory(db)?.events ?? [],
  csv: [...exportPages({ db, format: 'csv' })].join(''),
  views: ['walks', 'steps', 'traffic', 'loops', 'histogram'].map((view) =>
    query(`SELECT * FROM ${view} ORDER BY 1, 2`, { db }),
  ),
});
const listNames = (db, type) =>
  queryRows(db, `SELECT name FROM sqlite_schema WHERE type = '${type}' ORDER BY name`).map(({ name }) => name);
const readTables = (db) =>
  Object.fromEntries(listNames(db, 'table').map((name) => [name, queryRows(db, `SELECT * FROM ${name}`)]));
const readLayout = (db) => ({
  indexes: listNames(db, 'index'),
  views: queryRows(db, "SELECT sql FROM sqlite_schema WHERE type = 'view' ORDER BY name").map(({ sql }) =>
    sql.replace(/\s+/g, ' '),
  ),
  columns: [...listNames(db, 'table'), ...listNames(db, 'view')].map((name) => [
    name,
    queryRows(db, `SELECT name, type, "notnull" FROM pragma_table_info('${name}')`),
  ]),
});
const migrate = (db) => WritableFile.acquire(db, readMetadata(db)).close();

test.each(FIXTURES)('%s is read unchanged, and migrates whole to the layout of a new file', async (name) => {
  const db = loadFixture(name);
  const bytes = readFileSync(db);
  const [results, tables] = [getResults(db), readTables(db)];
  expect(readFileSync(db).equals(bytes)).toBe(true);
  if (name.startsWith('live')) {
    const released = JSON.parse(readFileSync('test/formats/live-walk-answers.json', 'utf8'));
    const listed = stats({ db, basis: 'listed' });
    expect({ stats: results.stats, listed, top: top({ db, limit: 2 }), loops: loops({ db }) }).toMatchObject(released);
  } else expect(results.stats).toMatchObject({ walks: 5, reached: 2, loop: 2, deadEnd: 1 });

  migrate(db);
  expect(getResults(db)).toEqual(results);
  expect(query('SELECT count(*) AS n FROM page_metrics', { db })).toEqual([{ n: tables.pages.length }]);
  // Whether a start had been walked follows from `pages`.
  for (const start of tables.starts ?? []) delete start.walked;
  // Only a live wiki said which pages are disambiguation pages.
  if (!name.startsWith('live'))
    for (const page of [...tables.pages, ...(tables.past_pages ?? [])]) page.disambiguation ||= null;
  // These two tables are caches, and are read again.
  for (const cache of name.endsWith('-2.sql') ? ['openings', 'revision_titles'] : []) delete tables[cache];
  expect(readTables(db)).toMatchObject(tables);
  const fresh = await (name.startsWith('census')
    ? census(['sample'], { db: createTempFile() })
    : walk({ wiki: 'sample', count: 1, db: createTempFile() }));
  expect(readLayout(db)).toEqual(readLayout(fresh.db));
});

test.each(['history-walk-2.sql', 'history-walk-3.sql'])('%s keeps its history and its earlier measurement', (name) => {
  const db = loadFixture(name);
  const [{ at }] = query('SELECT measured_at AS at FROM measurements WHERE id = 1', { db });
  const getPast = () => ({ events: readHistory(db).events, first: stats({ db, at }) });
  const past = getPast();
  expect(past.events).toMatchObject([{ title: 'Logic', from: 'Egg', to: 'Philosophy', user: 'Editor' }]);
  expect(past.first).toMatchObject({ walks: 2, measurement: { id: 1 } });
  migrate(db);
  expect(getPast()).toEqual(past);
});

test('a migration that fails leaves the file as it was', () => {
  const db = loadFixture('live-walk-1.sql');
  new Sqlite(db).exec('CREATE TABLE past_listed (mine)').close();
  const tables = readTables(db);
  expect(() => migrate(db)).toThrow(/past_listed/);
  expect([readTables(db), queryRows(db, 'PRAGMA user_version')]).toEqual([tables, [{ user_version: 1 }]]);
});

test.each(FIXTURES.filter((name) => name.startsWith('live')))(
  '%s takes a new measurement, and keeps its own',
  async (name) => {
    const links = {
      A: 'R',
      R: { redirect: 'Hub' },
      B: 'Hub',
      C: 'Hub',
      End: null,
      Hub: 'Philosophy',
      Philosophy: 'Hub',
    };
    const { wiki, options, clock } = await setUpWiki({
      ...links,
      Listed: 'B',
      Late: 'Down',
      Down: 'Hub',
      Egg: null,
      Hen: null,
    });
    const db = loadFixture(name, wiki.origin);
    const before = stats({ db });
    await clock.sleep(Math.max(Date.parse(before.measurement.time) - clock.now(), 0) + 30 * DAY);
    for (const page of [...wiki.pages.values()]) wiki.set(page.title, page);
    expect(await refresh({ ...options, db })).toMatchObject({ complete: true });
    expect(stats({ db })).toMatchObject({ walks: 5, reached: 4, unfinished: 0 });
    expect(stats({ db, at: before.measurement.time })).toEqual(before);
  },
);
