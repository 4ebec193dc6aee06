// Results files for the tests of the explorer's page. Each `use` function builds one for a test file, and returns its path.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { beforeAll } from 'vitest';
import { census, history, walk } from '../../src/index.js';
import { createCensus, getFileUrl, startExplorer, writeReport } from './explorer.js';
import { createSuiteDirectory } from './helpers.js';

const LONG = 'Parliamentary constituencies of the United Kingdom of Great Britain';
export const JAPANESE = 'グレートブリテン及び北アイルランド連合王国の国会議事堂';
export const ARABIC = 'جامعة الملك عبد الله للعلوم والتقنية (2009)';
export const MARKUP = '"><img src=x onerror=alert(1)></script> & שלום';

/** A chain of 45 clicks, awkward titles, a loop that catches half the walks through three entries, and 30 small loops. */
function buildAwkwardLinks() {
  const links = { Philosophy: 'Step 1', [LONG]: 'Philosophy', [JAPANESE]: LONG, [ARABIC]: JAPANESE };
  for (let step = 1; step <= 45; step++) links[`Step ${step}`] = step > 1 ? `Step ${step - 1}` : 'Philosophy';
  for (let leaf = 120; leaf > 0; leaf--) links[`Leaf ${leaf}`] = 'Step 6';
  for (const title of ['Albert Einstein', 'Köln', 'Δυτική Σιβηρία', 'Red meat', 'Red Meat']) links[title] = 'Step 2';
  Object.assign(links, { Rock: 'Paper', Paper: 'Scissors', Scissors: 'Rock' });
  for (let n = 0; n < 240; n++) links[`Player ${n}`] = ['Rock', 'Paper', 'Scissors'][n % 3];
  for (let n = 0; n < 30; n++) Object.assign(links, { [`Ping ${n}`]: `Pong ${n}`, [`Pong ${n}`]: `Ping ${n}` });
  return links;
}

function useFile(build) {
  const db = join(createSuiteDirectory(), 'results.sqlite');
  beforeAll(async () => void (await build(db)));
  return db;
}

export const useSampleCensus = () => useFile((db) => census(['sample'], { db }));

export const useAwkwardCensus = () => useFile((db) => createCensus(db, buildAwkwardLinks(), { Cologne: 'Köln' }));

/** A walk of the sample with its history, and with MARKUP as a title, as each user and as each edit summary. */
export const useWalkWithHistory = () =>
  useFile(async (db) => {
    await walk({ wiki: 'sample', db, seed: 1 });
    await history({ db });
    const file = new Sqlite(db);
    file.prepare('UPDATE history_events SET summary = ?, user = ?').run(MARKUP, MARKUP);
    file.exec("UPDATE history_events SET edited = 'Another page' WHERE rowid = 1");
    file.prepare("UPDATE pages SET title = ? WHERE title = 'Biology'").run(MARKUP);
    file.close();
  });

const reports = new Map();
/** For each backend, a function that returns the URL of the page for a results file. */
export const URL_FACTORIES = {
  server: (db) => startExplorer({ db }),
  report: (db) => getFileUrl(reports.getOrInsertComputed(db, () => writeReport({ db, out: `${db}.report` }))),
};
