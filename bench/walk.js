// philo against a walker that reads one page at a time and parses all of it, with a 250 ms round trip.
import axios from 'axios';
import { load } from 'cheerio';
import { firstLink } from '../dist/index.js';
import { anchor, startWiki } from '../test/support/wiki.js';
import { createSeededRandom, getFreshPath, measurePhilo, printReport } from './measure.js';

const START_COUNT = 250;
const random = createSeededRandom(1);
const getTitle = (page) => (page === 0 ? 'Philosophy' : `Page ${page}`);
// Links lead to lower numbers, so paths merge as Wikipedia's do.
const articles = Object.fromEntries(
  Array.from({ length: 20_000 }, (_, page) => [getTitle(page), getTitle(page === 0 ? 1 : Math.floor(page * random()))]),
);
const starts = Array.from({ length: START_COUNT }, (_, i) => getTitle(19_999 - i * 37));
const paragraphs = Array.from(
  { length: 3000 },
  (_, i) => `<p>More is said of ${anchor(getTitle(i))} in <i>this</i> part.</p>`,
);
const getPadding = (title) => paragraphs.slice(0, 600 + ((parseInt(title.slice(5) || 0, 10) || 0) % 24) * 100).join('');
const wiki = await startWiki(articles, { latencyMs: 250, starts, padding: getPadding });

async function walkSequentially() {
  const startTime = performance.now();
  const visitedPaths = new Set();
  const fetchPath = async (path) => (await axios.get(wiki.origin + path, { proxy: false })).data;
  for (const { title } of (await fetchPath(`/w/api.php?list=random&rnlimit=${START_COUNT}`)).query.random) {
    for (let path = `/wiki/${title.replace(' ', '_')}`; path && !visitedPaths.has(path);) {
      visitedPaths.add(path);
      path = load(await fetchPath(path))('.mw-parser-output p a').attr('href');
    }
  }
  return { pages: visitedPaths.size, seconds: (performance.now() - startTime) / 1000 };
}

const runWalk = (...flags) =>
  measurePhilo([
    'walk',
    '--count',
    `${START_COUNT}`,
    '--wiki',
    wiki.api,
    '--rate',
    '20',
    '--contact',
    'bench@example.org',
    '--db',
    getFreshPath('walk.sqlite'),
    ...flags,
  ]);
const rendered = await runWalk('--no-quick');
const [pages, requests] = [wiki.pageRequests().length, wiki.requests.length];
const quick = await runWalk();
const quickRequests = wiki.requests.length - requests;
const sequential = await walkSequentially();
printReport`walk --no-quick: ${pages} pages in ${rendered.seconds} s (${pages / rendered.seconds} a second) and ${rendered.megabytes} MB`;
printReport`one page at a time: ${sequential.pages} pages in ${sequential.seconds} s; philo is ${sequential.seconds / rendered.seconds} times as fast`;
printReport`walk: ${quick.seconds} s, ${sequential.seconds / quick.seconds} times as fast as one page at a time, with ${(100 * quickRequests) / requests}% of the requests of --no-quick`;

const url = `${wiki.origin}/wiki/Page_12`;
const { data: html } = await axios.get(url, { proxy: false });
const measureCpuMs = (read) => {
  const before = process.cpuUsage();
  for (let i = 0; i < 100; i++) read();
  return process.cpuUsage(before).user / 100_000;
};
const [firstLinkMs, cheerioMs] = [
  measureCpuMs(() => firstLink(html, { url, namespaces: [] })),
  measureCpuMs(() => load(html)),
];
printReport`firstLink: ${firstLinkMs} ms of CPU on a page of ${html.length >> 10} kB; cheerio.load takes ${cheerioMs / firstLinkMs} times as much`;
wiki.close();
