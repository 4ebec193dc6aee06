// crawl against lychee on Python's documentation, and against linkinator on a generated site of large and small pages.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { reply, startServer } from '../test/support/server.js';
import {
  createSeededRandom,
  getFreshPath,
  getMedian,
  isInstalled,
  measureNode,
  measurePhilo,
  measureProgram,
  PHILO,
  printReport,
} from './measure.js';

const PYTHON_DOCS = '/usr/share/doc/python3/html';
const GNU_TIME = '/usr/bin/time';
const ROUNDS = 5;

const FILLER =
  '<p class="text">Some words, <em>stressed</em> and <span>plain</span>, to give the page its weight &amp; shape.</p>\n';

function startSite(size) {
  return startServer((request, response) => {
    const page = request.url === '/' ? 0 : Number(/^\/page\/(\d+)$/.exec(request.url)?.[1]);
    if (!(page < size)) return reply(response, 404, 'Not found');
    const random = createSeededRandom(page);
    const large = page % 20 === 0;
    const targets = [1, 2, 3, 4, 5]
      .flatMap((step) => [step, (page * 5 + step) % size])
      .concat(Array.from({ length: large ? 200 : 10 }, () => Math.floor(random() * size)));
    const links = targets.map((to) => `<li><a href="${to === 0 ? '/' : `/page/${to}`}">Page ${to}</a></li>`).join('');
    const broken = page % 500 === 7 ? `<a href="/gone/${page}">Gone</a>` : '';
    reply(
      response,
      200,
      `<!DOCTYPE html><html><body><ul>${links}</ul>${FILLER.repeat(large ? 2000 : 60)}${broken}</body></html>`,
    );
  });
}

async function onSite(size, run) {
  const site = await startSite(size);
  try {
    return await run(`${site.origin}/`);
  } finally {
    site.close();
  }
}

const crawl = (url) => measurePhilo(['crawl', url, '--json', '--max-urls', '200000']);

/** lychee is no Node program, so GNU time measures both. */
async function timed(command) {
  const usage = getFreshPath('usage');
  const { stdout } = await measureProgram(GNU_TIME, ['--quiet', '-o', usage, '-f', '%U %S %M', ...command]);
  const [user, system, kilobytes] = readFileSync(usage, 'utf8').split(' ').map(Number);
  return { found: JSON.parse(stdout), cpu: user + system, megabytes: kilobytes / 1024 };
}

async function againstLychee({ origin }) {
  // lychee doesn't crawl, so it gets the list of pages.
  const pages = readdirSync(PYTHON_DOCS, { recursive: true }).filter((name) => name.endsWith('.html'));
  const list = getFreshPath('pages.txt');
  writeFileSync(list, pages.map((name) => `${origin}/${name}\n`).join(''));
  const ownCommand = [process.execPath, PHILO, 'crawl', origin, '--no-external', '--fragments', '--json'];
  const peerCommand = [
    ...['lychee', '--files-from', list, '--include-fragments', '--format', 'json', '--no-progress'],
    ...['--exclude', '.*', '--include', `^${origin.replaceAll('.', '\\.')}/`, '--host-request-interval', '0ms'],
  ];
  const runs = [];
  for (let round = 0; round < ROUNDS; round++) runs.push([await timed(ownCommand), await timed(peerCommand)]);
  const [{ found: own }, { found: peer }] = runs[0];
  const ownBroken = own.urls.filter(({ verdict }) => verdict === 'broken').map(({ url }) => url);
  // lychee lists a missing page once for each fragment that is asked of it.
  const peerBroken = Object.values(peer.error_map)
    .flat()
    .map(({ url }) => ownBroken.find((page) => url.startsWith(`${page}#`)) ?? url);
  const read = own.urls.filter(({ url, status }) => status === 200 && url.endsWith('.html')).length;
  printReport`Python's documentation: philo finds ${read} of ${pages.length} pages, which lychee is given`;
  for (const url of new Set([...ownBroken, ...peerBroken])) {
    const finders = [ownBroken.includes(url) && 'philo', peerBroken.includes(url) && 'lychee'];
    printReport`broken, says ${finders.filter(Boolean).join(' and ')}: ${url.slice(origin.length)}`;
  }
  const medians = (key) => [0, 1].map((who) => getMedian(runs.map((run) => run[who][key])));
  const [[cpu, peerCpu], [memory, peerMemory]] = [medians('cpu'), medians('megabytes')];
  printReport`CPU: ${cpu} s against lychee's ${peerCpu} s (${cpu / peerCpu})`;
  printReport`memory: ${memory} MB against lychee's ${peerMemory} MB (${memory / peerMemory})`;
}

if (isInstalled('lychee') && [PYTHON_DOCS, GNU_TIME].every(existsSync)) {
  const docs = await startServer(async (request, response) => {
    const path = new URL(request.url, docs.origin).pathname.replace(/\/$/, '/index.html');
    const body = await readFile(join(PYTHON_DOCS, path)).catch(() => undefined);
    reply(response, body ? 200 : 404, body, path.endsWith('.html') ? {} : { 'content-type': 'text/plain' });
  });
  await againstLychee(docs).finally(docs.close);
} else printReport`The comparison with lychee needs lychee, GNU time and Debian's python3-doc.`;

await onSite(5000, async (url) => {
  const own = await crawl(url);
  const peer = await measureNode([
    'node_modules/linkinator/build/src/cli.js',
    url,
    '--recurse',
    '--concurrency',
    '8',
    '--format',
    'json',
  ]);
  const [ownUrls, peerUrls] = [JSON.parse(own.stdout).urls, JSON.parse(peer.stdout).links].map((rows) =>
    [...new Set(rows.map((row) => row.url))].sort(),
  );
  if (ownUrls.join() !== peerUrls.join())
    throw new Error(`The URLs differ, such as ${peerUrls.find((one) => !ownUrls.includes(one))}`);
  printReport`both find the same ${ownUrls.length} URLs`;
  printReport`CPU: ${own.cpu} s against linkinator's ${peer.cpu} s (${own.cpu / peer.cpu})`;
  printReport`memory: ${own.megabytes} MB against linkinator's ${peer.megabytes} MB (${own.megabytes / peer.megabytes})`;
});
const [small, large] = [await onSite(10_000, crawl), await onSite(100_000, crawl)];
printReport`100,000 pages: ${large.seconds} s and ${large.megabytes} MB; ${large.seconds / small.seconds} times 10,000 pages (${small.seconds} s)`;
