// A wiki of English Wikipedia's size, and a tenth of it. It needs about 20 GB of disk.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { serve } from '../dist/index.js';
import { launchBrowser } from '../test/support/browser.js';
import { ARTICLE_COUNT, generateHugeDump, getTitle, REDIRECT_COUNT } from './dumps.js';
import { getFreshPath, measureMedian, measurePhilo, printReport } from './measure.js';

const getMegabytes = (path) => Math.round(statSync(path).size / 1e6);
const db = getFreshPath('huge.sqlite');
const tenth = await measurePhilo([
  'census',
  generateHugeDump(ARTICLE_COUNT / 10, REDIRECT_COUNT / 10, 100_000),
  '--db',
  db,
]);
const tenthExport = await measurePhilo(['export', '--db', db], { quiet: true });
const whole = await measurePhilo(['census', generateHugeDump(ARTICLE_COUNT, REDIRECT_COUNT, 1_000_000), '--db', db]);
printReport`census: ${whole.seconds} s and ${whole.megabytes} MB; ${whole.seconds / tenth.seconds} times a tenth of it (${tenth.seconds} s)`;

printReport`its serial part, the main thread's CPU time: ${whole.mainThreadCpu} s of ${whole.cpu} s; the file has ${getMegabytes(db)} MB`;

const linksDb = getFreshPath('huge-links.sqlite');
const withLinks = await measurePhilo([
  'census',
  generateHugeDump(ARTICLE_COUNT, REDIRECT_COUNT, 1_000_000),
  '--links',
  '--db',
  linksDb,
]);
printReport`census --links: ${withLinks.seconds / whole.seconds} times as long, ${withLinks.megabytes} MB; the file has ${getMegabytes(linksDb)} MB`;
rmSync(linksDb);

for (const command of [
  ['stats'],
  ['path', getTitle(ARTICLE_COUNT - 1)],
  ['stats', '--by', 'substr(title, -1)'],
  ['top'],
  ['loops'],
  ['whatif'],
  ['whatif', getTitle(3)],
  ['whatif', getTitle(3), getTitle(9)],
  ['query', `SELECT * FROM paths WHERE start = '${getTitle(5_000_000)}'`],
  ['query', `SELECT * FROM page_metrics WHERE title = '${getTitle(5_000_000)}'`],
  ...readFileSync('docs/database.md', 'utf8')
    .match(/^SELECT .*/gm)
    .map((recipe) => ['query', recipe]),
  ['export'],
]) {
  const run = () => measurePhilo([...command, '--db', db], { quiet: true });
  const first = await run();
  const seconds = first.seconds < 3 ? await measureMedian(5, run) : first.seconds;
  printReport`${command.join(' ')}: ${seconds} s (${first.seconds} s the first time), ${first.megabytes} MB`;
}
printReport`export of a tenth: ${tenthExport.seconds} s, ${tenthExport.megabytes} MB`;

async function reportDuration(label, operation) {
  const startTime = performance.now();
  const result = await operation();
  printReport`explorer, ${label}: ${performance.now() - startTime} ms`;
  return result;
}

const browser = await launchBrowser();
const explorer = await reportDuration('start', () => serve({ db, port: 0 }));
if (browser) {
  const page = await browser.newPage();
  await reportDuration('first view', () => page.goto(explorer.url).then(() => page.waitForSelector('figure')));
  await browser.close();
}
for (const route of [`suggest?text=the%20e`, `view?open=Philosophy&open=${getTitle(4)}`, `view?page=${getTitle(4)}`]) {
  await reportDuration(route.split('=')[0], async () => (await fetch(`${explorer.url}api/${route}`)).json());
}
explorer.close();
