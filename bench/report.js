// The report of a wiki of English Wikipedia's size. CENSUS may name a census that is already there.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { query } from '../dist/index.js';
import { launchBrowser } from '../test/support/browser.js';
import { ARTICLE_COUNT, generateHugeDump, REDIRECT_COUNT } from './dumps.js';
import { BENCH_DIRECTORY, getFreshPath, measurePhilo, printReport } from './measure.js';

const LOOK_UPS = 30;

const db = process.env.CENSUS ?? getFreshPath('huge.sqlite');
if (!process.env.CENSUS)
  await measurePhilo(['census', generateHugeDump(ARTICLE_COUNT, REDIRECT_COUNT, 1_000_000), '--db', db]);
const out = join(BENCH_DIRECTORY, 'report');
const { seconds, megabytes } = await measurePhilo(['report', '--db', db, '--out', out], { quiet: true });
const sizes = readdirSync(out, { recursive: true }).map((name) => statSync(join(out, name)).size);
const getKilobytes = (path) => statSync(path).size / 1000;
printReport`report: ${seconds} s and ${megabytes} MB; ${sizes.length} files, of ${sizes.reduce((sum, size) => sum + size) / 1e6} MB`;
printReport`first view: ${getKilobytes(join(out, 'index.html'))} kB`;

// Evenly spaced titles, half of them redirects, each typed in capitals into a page that has loaded nothing yet.
const titles = ['pages', 'redirects'].flatMap((table) => {
  const step = `(SELECT max(rowid) / ${LOOK_UPS / 2} FROM ${table})`;
  const rowIds = Array.from({ length: LOOK_UPS / 2 }, (_, index) => `${index + 1} * ${step}`);
  return query(`SELECT title FROM ${table} WHERE rowid IN (${rowIds})`, { db }).map(({ title }) => title);
});
const browser = await launchBrowser();
const costs = [];
for (const title of browser ? titles : []) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(out, 'index.html')).href);
  let cost = 0;
  page.on('request', (request) => {
    cost += getKilobytes(fileURLToPath(request.url()));
  });
  await page.fill('#search input', title.toUpperCase());
  await page.press('#search input', 'Enter');
  await page.waitForSelector('#path');
  await page.close();
  costs.push(cost);
}
await browser?.close();
costs.sort((a, b) => a - b);
if (browser) printReport`a look-up: ${costs[costs.length >> 1]} kB in the median, ${costs.at(-1)} kB at most`;
