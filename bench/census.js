// The census against the floor that decompression sets, and a ZIM file against an export.
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { load } from 'cheerio';
import { ZimWiki } from '../dist/sources/zim/zim-wiki.js';
import { generatePlainDump, generateRealisticDump, generateRealisticExport, generateRealisticZim } from './dumps.js';
import {
  getFreshPath,
  getMedian,
  isInstalled,
  measureMedian,
  measurePhilo,
  measureProgram,
  preloadFile,
  printReport,
} from './measure.js';

const census = (dump, ...flags) =>
  measurePhilo(['census', preloadFile(dump), ...flags, '--db', getFreshPath('census.sqlite')]);
const floorTool = isInstalled('lbzip2') ? 'lbzip2' : 'bzip2';

async function compare(articles, roundCount) {
  const [compressed, plain] = [generateRealisticDump(articles), generatePlainDump(articles)];
  const megabytes = statSync(plain).size / 1e6;
  // The runs alternate, so that a slow period of the machine affects all alike.
  const rounds = [];
  for (let round = 0; round < roundCount; round++) {
    rounds.push({
      floor: (await measureProgram(floorTool, ['-dc', preloadFile(compressed)], { quiet: true })).seconds,
      compressed: (await census(compressed)).seconds,
      plain: (await census(plain)).seconds,
    });
  }
  printReport`${megabytes} MB of XML, ${statSync(compressed).size / 1e6} MB compressed; ${floorTool} -dc takes ${getMedian(rounds.map(({ floor }) => floor))} s on ${availableParallelism()} cores`;
  printReport`census: ${getMedian(rounds.map((round) => round.compressed))} s, ${getMedian(rounds.map((round) => round.compressed / round.floor))} times the floor`;
  const seconds = getMedian(rounds.map(({ plain }) => plain));
  printReport`census of plain XML: ${seconds} s, ${megabytes / seconds / availableParallelism()} MB/s for each core`;
  const withLinks = await census(plain, '--links');
  printReport`with --links: ${withLinks.seconds / seconds} times as long, ${withLinks.megabytes} MB`;
}

/** The CPU seconds that cheerio takes to parse one of a ZIM file's articles. */
async function measureParseTime(path) {
  using wiki = await ZimWiki.open(path);
  const pages = [];
  for (let index = wiki.range[1] - 1; pages.length < 1000; index--) {
    const page = await wiki.readPage(wiki.container.readEntry(index));
    if (page.kind === 'article') pages.push(page.html);
  }
  for (const html of pages) load(html);
  const before = process.cpuUsage();
  for (const html of pages) load(html);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6 / pages.length;
}

async function compareZim(leads, articles) {
  const [zim, exported] = [generateRealisticZim(leads), generateRealisticExport(articles)];
  const floor = await measureProgram('lbzip2', ['-dc', preloadFile(exported)], { quiet: true });
  const [exportRun, zimRun] = [await census(exported), await census(zim)];
  const [zimRate, exportRate] = [leads / zimRun.seconds, articles / exportRun.seconds];
  printReport`export in one stream, ${statSync(exported).size / articles / 1000} kB an article: ${Math.round(exportRate)} articles/s, ${exportRun.seconds / floor.seconds} times the floor`;
  printReport`ZIM file of ${leads} leads: ${Math.round(zimRate)} articles/s, ${zimRate / exportRate} times the export; ${zimRun.megabytes} MB`;
  printReport`its CPU time is ${zimRun.cpu / leads / (await measureParseTime(zim))} of cheerio.load's on each page`;
  const walk = () =>
    measurePhilo(['walk', '--wiki', zim, '--count', '500', '--seed', '1', '--db', getFreshPath('zim.sqlite')]);
  const { stderr, cpu, megabytes } = await walk();
  printReport`500 walks in it: ${await measureMedian(3, walk)} s, ${cpu} s of CPU, ${megabytes} MB, ${/[\d,]+ pages\./.exec(stderr)?.[0]}`;
}

if (isInstalled('bzip2')) {
  await compare(56_000, 5);
  await compare(224_000, 3);
} else console.log('Skipped: making the dump needs bzip2.');
if (isInstalled('lbzip2')) await compareZim(300_000, 50_000);
else console.log('Skipped: the comparison with a ZIM file needs lbzip2.');
