import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census } from '../../src/index.js';
import {
  CONTACT,
  createSkippingClock,
  createTempDirectory,
  createTempFile,
  queryRows,
  runPhilo,
  startPhilo,
  startTestServer,
} from '../support/helpers.js';
import { getFailureText, readStats } from '../support/small-dump.js';
import { buildZimWiki } from '../support/zim.js';

const sha256 = (content) => createHash('sha256').update(content).digest('hex');
const ROOT = '/mirror/other/mediawiki_content_current/simplewiki/';
const createPart = (number) =>
  dumpXml(
    Array.from({ length: 20 }, (_, i) => ({
      title: number + i ? `P${number * 20 + i}` : 'Philosophy',
      text: '[[Philosophy]]',
    })),
    { base: 'https://simple.wikipedia.org/wiki/Main_Page' },
  );

/** A month's files, as Wikimedia lays them out. */
function createExport(month, { parts = 2, finished = true, root = ROOT } = {}) {
  const named = Array.from({ length: parts }, (_, index) => [
    `simplewiki-${month}-p${index * 20 + 1}p${index * 20 + 20}.xml`,
    createPart(index),
  ]);
  const list = named.map(([name, content]) => `${sha256(content)}  ${name}\n`).join('');
  const all = finished ? [...named, ['SHA256SUMS', list], ['_SUCCESS', '']] : named;
  return Object.fromEntries(all.map(([name, content]) => [`${root}${month}/xml/bzip2/${name}`, content]));
}
const FIRST = `${ROOT}2026-09-01/xml/bzip2/simplewiki-2026-09-01-p1p20.xml`;
const SECOND = FIRST.replace('p1p20', 'p21p40');

function writeHeaders(response, whole, range, size = whole.length) {
  const [, from = 0, to = size - 1] = /^bytes=(\d+)-(\d+)?$/.exec(range) ?? [];
  const body = whole.subarray(Number(from), Number(to) + 1);
  const headers = { 'Content-Length': body.length, ETag: `"${sha256(whole)}"` };
  response.writeHead(
    range ? 206 : 200,
    range ? { ...headers, 'Content-Range': `bytes ${from}-${to}/${size}` } : headers,
  );
  return { from: Number(from), body };
}

/** A static server. `server.intercept` may take over the download of a file, by returning true. */
async function startMirror(files, { ranges = true, listings = true } = {}) {
  const downloads = [];
  const server = await startTestServer(async (request, response) => {
    const { url, headers } = request;
    const below = Object.keys(files).filter((path) => url.endsWith('/') && path.startsWith(url));
    if (below.length > 0 && listings)
      return response.end(below.map((path) => `<a href="${path.slice(url.length).split('/')[0]}/">…</a>`).join('\n'));
    if (files[url] === undefined) return response.writeHead(404).end();
    if (files[url].status) return response.writeHead(files[url].status).end();
    if (files[url].location) return response.writeHead(302, files[url]).end();
    const { from, body } = writeHeaders(response, Buffer.from(files[url]), ranges && headers.range, server.claimedSize);
    const isDownload = headers.range !== 'bytes=0-0' && /\.(xml|zim)$/.test(url);
    if (isDownload) downloads.push({ url, from, agent: headers['user-agent'] });
    if (!(isDownload && (await server.intercept?.(url, body, response)))) response.end(body);
  });
  const [directory, notices] = [createTempDirectory(), []];
  const mirror = `${server.origin}/mirror`;
  const options = {
    mirror,
    downloads: directory,
    contact: CONTACT,
    clock: createSkippingClock(),
    onNotice: (text) => notices.push(text),
  };
  const run = (names = ['simple'], more = {}) => census(names, { db: createTempFile(), ...options, ...more });
  return Object.assign(server, { downloads, directory, notices, mirror, run });
}

const disconnectAfter = (bytes) => (_, body, response) => {
  if (body.length <= bytes) return false;
  response.write(body.subarray(0, bytes), () => setTimeout(() => response.destroy(), 100));
  return true;
};

test('a name gives the latest finished export, and a second run downloads nothing', async () => {
  const files = {
    ...createExport('2026-08-01', { parts: 1 }),
    ...createExport('2026-09-01'),
    ...createExport('2026-10-01', { finished: false }),
  };
  const [{ mirror, downloads }, cwd] = [await startMirror(files), createTempDirectory()];
  const run = () => runPhilo(['census', 'simple', '--mirror', mirror, '--contact', CONTACT], { cwd });
  expect(await run()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('all 40 articles · strict rule · dump of 2026-09-01'),
    stderr: expect.stringMatching(
      /2026-10-01 is not finished.*Downloading \d+ kB in 2 files.*simple-census-2026-09-01/s,
    ),
  });
  expect(downloads.map(({ agent }) => agent.includes(CONTACT))).toEqual([true, true]);
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining('already in') });
  expect(downloads).toHaveLength(2);
  expect((await runPhilo(['census', 'data/dumps/simplewiki-current-2026-09-01'], { cwd })).stdout).toContain(
    'all 40 articles',
  );
});

test('finds the month on a mirror without listings, and names a wiki that has no export', async () => {
  const { run } = await startMirror(createExport(`${new Date().toISOString().slice(0, 7)}-01`), { listings: false });
  expect((await run(['simple.wikipedia.org'])).articles).toBe(40);
  await expect(run(['zh-min-nan'])).rejects.toThrow(/no finished export of zh_min_nanwiki/);
  await expect(run(['de.wiktionary.org'])).rejects.toThrow(/of dewiktionary/);
  await expect(run(['simple'], { mirror: 'nearby' })).rejects.toThrow(/"nearby" is not a URL/);
});

test('tells a mirror that refuses from an export that is not there', async () => {
  const { run, notices } = await startMirror({ [`${ROOT}2026-09-01/xml/bzip2/SHA256SUMS`]: { status: 403 } });
  await expect(run()).rejects.toThrow(/answers 403/);
  await expect(run(['de'])).rejects.toThrow(/no finished export/);
  expect(notices).toEqual([]);
});

test("takes a file of Wikimedia's server from the mirror", async () => {
  const { run } = await startMirror(createExport('2026-09-01'));
  expect((await run([FIRST.replace('/mirror', 'https://dumps.wikimedia.org')])).articles).toBe(20);
});

test('keeps parts that were copied in, and completes one that was cut', async () => {
  const { run, directory, downloads } = await startMirror(createExport('2026-09-01'));
  await run();
  const stored = join(directory, 'simplewiki-current-2026-09-01');
  for (const name of readdirSync(stored)) if (name.startsWith('.')) rmSync(join(stored, name));
  expect([(await run()).articles, downloads.length]).toEqual([40, 2]);
  truncateSync(join(stored, 'simplewiki-2026-09-01-p1p20.xml'), 3000);
  expect([(await run()).articles, downloads.slice(2)]).toMatchObject([40, [{ url: FIRST, from: 3000 }]]);
});

test('keeps the old version of a file if the new one is declined', async () => {
  const server = await startMirror({ '/latest.xml': createPart(0) });
  const run = (more) => server.run([`${server.origin}/latest.xml`], more);
  await run();
  server.claimedSize = 1.01e9;
  await expect(run({ confirmDownload: async () => false })).rejects.toThrow('Nothing was downloaded');
  server.claimedSize = undefined;
  expect([(await run()).articles, server.downloads.length]).toEqual([20, 1]);
});

test('a second run that meets the first says so, and harms nothing', async () => {
  const server = await startMirror(createExport('2026-09-01', { parts: 1 }));
  let second: unknown;
  server.intercept = async () => {
    second = await server.run().catch(String);
  };
  expect([(await server.run()).articles, second]).toEqual([20, expect.stringContaining('is downloading to')]);
});

test('a census of the past takes the export with histories', async () => {
  const { run } = await startMirror(createExport('2027-02-01', { root: ROOT.replace('current', 'history') }));
  expect(readStats(await run(['simple'], { at: '2027-01-15' }))).toMatchObject({
    walks: 40,
    asOf: expect.stringContaining('01-15'),
  });
});

test('resumes after each disconnection, however many there are', async () => {
  const server = await startMirror(createExport('2026-09-01', { parts: 1 }));
  server.intercept = disconnectAfter(1000);
  expect((await server.run()).articles).toBe(20);
  expect(server.downloads.length).toBeGreaterThan(6);
  expect(server.downloads.at(-1).from).toBeGreaterThan(5000);
});

test('starts again on a server without ranges', async () => {
  const server = await startMirror(createExport('2026-09-01', { parts: 1 }), { ranges: false });
  server.intercept = (...args) => server.downloads.length === 1 && disconnectAfter(3000)(...args);
  expect([(await server.run()).articles, server.downloads.length]).toEqual([20, 2]);
});

test('gives up on a server that keeps failing, and the next run resumes', async () => {
  const server = await startMirror(createExport('2026-09-01', { parts: 1 }));
  server.intercept = (...args) => disconnectAfter(server.downloads.length === 1 ? 3000 : 0)(...args);
  await expect(server.run()).rejects.toThrow(/Can't download .*p1p20/);
  server.intercept = undefined;
  expect([(await server.run()).articles, server.downloads.at(-1).from]).toEqual([20, 3000]);
  await server.close();
  expect(await getFailureText(server.run())).toMatch(/name its directory: .*simplewiki-current-2026-09-01/);
});

test('deletes a part with the wrong checksum, and keeps the others', async () => {
  const server = await startMirror(createExport('2026-09-01'));
  server.intercept = (url, body, response) => url === SECOND && response.end(body.fill(32, 900, 901).fill(9, 2, 3));
  await expect(server.run()).rejects.toThrow(/p21p40.xml has the wrong checksum/);
  const stored = readdirSync(join(server.directory, 'simplewiki-current-2026-09-01')).filter((name) =>
    /^simple/.test(name),
  );
  expect(stored).toEqual(['simplewiki-2026-09-01-p1p20.xml']);
  server.intercept = undefined;
  expect((await server.run()).articles).toBe(40);
  expect(server.downloads.map(({ url }) => url).sort()).toEqual([FIRST, SECOND, SECOND]);
});

test('checks the free space, and asks before a large download', async () => {
  const server = await startMirror(createExport('2026-09-01', { parts: 1 }));
  server.claimedSize = 9e15;
  await expect(server.run()).rejects.toThrow(/need .* GB, but .* free/);
  server.claimedSize = 1.01e9;
  const requestedSizes = [];
  const confirmDownload = async (bytes) => requestedSizes.push(bytes) === 0;
  await expect(server.run(['simple'], { confirmDownload })).rejects.toThrow('Nothing was downloaded');
  expect([requestedSizes, server.downloads]).toEqual([[1.01e9], []]);
});

test.skipIf(!existsSync('/dev/full'))('names a disk that fills up, and resumes once there is space', async () => {
  const server = await startMirror(createExport('2026-09-01', { parts: 1 }));
  const partial = join(server.directory, 'simplewiki-current-2026-09-01', 'simplewiki-2026-09-01-p1p20.xml.part');
  server.intercept = () => symlinkSync('/dev/full', partial);
  await expect(server.run()).rejects.toThrow(/the disk is full/);
  expect(server.downloads).toHaveLength(1);
  rmSync(partial);
  server.intercept = undefined;
  expect((await server.run()).articles).toBe(20);
});

test('Ctrl-C keeps the bytes received', async () => {
  const [server, cwd] = [await startMirror(createExport('2026-09-01', { parts: 1 })), createTempDirectory()];
  const args = ['census', 'simple', '--mirror', server.mirror];
  const partial = join(cwd, 'data/dumps/simplewiki-current-2026-09-01/simplewiki-2026-09-01-p1p20.xml.part');
  server.intercept = (_, body, response) => response.write(body.subarray(0, 3000)) || true;
  const { child, done } = startPhilo(args, { cwd });
  await expect.poll(() => existsSync(partial) && statSync(partial).size, { timeout: 30_000 }).toBe(3000);
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
  server.intercept = undefined;
  expect([(await runPhilo(args, { cwd })).code, server.downloads.at(-1).from]).toEqual([0, 3000]);
});

test('reads a part while others are on their way, three at most', async () => {
  const server = await startMirror(createExport('2026-09-01', { parts: 6 }));
  let [release, downloadCount] = [];
  const firstIsRead = new Promise((resolve) => {
    release = resolve;
  });
  server.intercept = (url) => url !== FIRST && firstIsRead.then(() => false);
  const onProgress = ({ stage }) => {
    if (stage !== 'reading') return;
    downloadCount ??= server.downloads.length;
    release();
  };
  expect((await server.run(['simple'], { onProgress })).articles).toBe(120);
  expect(downloadCount).toBeLessThanOrEqual(4);
});

test('takes the URL of a ZIM file through a redirect, with its checksum', async () => {
  const zim = buildZimWiki([{ title: 'Philosophy', links: [] }]);
  const files = {
    '/w.zim': { location: '/near/w.zim' },
    '/near/w.zim': zim,
    '/w.zim.sha256': `${sha256('other')}  w.zim`,
  };
  const { run, origin, downloads } = await startMirror(files);
  await expect(run([`${origin}/w.zim`])).rejects.toThrow(/wrong checksum/);
  files['/w.zim.sha256'] = sha256(zim);
  for (const _ of [1, 2])
    expect(readStats(await run([`${origin}/w.zim`]))).toMatchObject({ reached: 1, wikitext: null });
  expect(downloads).toHaveLength(2);
  await expect(run([`${origin}/none.zim`])).rejects.toThrow(/404/);
  await expect(run([`${origin}/w.zim`, `${origin}/near/x.zim`])).rejects.toThrow(/ZIM file, which holds a whole wiki/);
  await expect(run([`${origin}/near/w.zim`], { at: '2020-01-01' })).rejects.toThrow(/no revision histories/);
  expect(downloads).toHaveLength(2);
});

test("a URL from Kiwix's catalogue stands for its ZIM file", async () => {
  const files = { '/zim/w.zim': buildZimWiki([{ title: 'Philosophy', links: [] }]), '/zim/w.zim.meta4': '<metalink/>' };
  const { run, origin } = await startMirror(files);
  const { db } = await run([`${origin}/zim/w.zim.meta4`]);
  expect(queryRows(db, 'SELECT size, url FROM source_files')).toEqual([
    { size: files['/zim/w.zim'].length, url: `${origin}/zim/w.zim` },
  ]);
  await expect(run([createTempFile('w.zim.meta4', '<?xml version="1.0"?>\n<metalink>')])).rejects.toThrow(/Metalink/);
});

test('names 7z as the cause, and xml/bzip2/, before it downloads anything', async () => {
  const name = 'simplewiki-2026-09-01-p1p20.xml.7z';
  const files = { '/xml/7z/SHA256SUMS': `${sha256('7z')}  ${name}\n`, [`/xml/7z/${name}`]: '7z' };
  const { run, origin, directory } = await startMirror(files);
  for (const input of [`${origin}/xml/7z/`, `${origin}/xml/7z/${name}`, dirname(createTempFile(name, '7z'))])
    expect(await getFailureText(run([input]))).toMatch(/in 7z format.*xml\/bzip2\//);
  expect(readdirSync(directory)).toEqual([]);
});

test('downloads a file again when it has changed, and keeps files of one name apart', async () => {
  const files = { '/a/latest.xml': createPart(0), '/b/latest.xml': dumpXml([{ title: 'B', text: '' }]) };
  const { run, origin, downloads } = await startMirror(files);
  const countArticles = async (directory) => (await run([`${origin}/${directory}/latest.xml`])).articles;
  expect([await countArticles('a'), await countArticles('b'), await countArticles('a'), downloads.length]).toEqual([
    20, 1, 20, 2,
  ]);
  files['/a/latest.xml'] = files['/b/latest.xml'];
  expect(await countArticles('a')).toBe(1);
});

test("takes an export's directory or its parts by URL, and knows a single part for a piece", async () => {
  const { run, origin } = await startMirror(createExport('2026-09-01'));
  expect(await run([origin + FIRST])).toMatchObject({ articles: 20, scope: 'piece' });
  for (const names of [[SECOND, FIRST], [`${ROOT}2026-09-01/xml/bzip2/`], [`${ROOT}2026-09-01/`]])
    expect(await run(names.map((path) => origin + path))).toMatchObject({ articles: 40, scope: null });
  await expect(run([origin + FIRST, 'sample'])).rejects.toThrow(/either files, or URLs/);
});

test('without the server, names the directory of a file, where a part is still a piece', async () => {
  const server = await startMirror(createExport('2026-09-01'));
  await server.run([server.origin + FIRST]);
  await server.close();
  const directory = join(server.directory, readdirSync(server.directory)[0]);
  expect(await getFailureText(server.run([server.origin + FIRST]))).toContain(`name its directory: ${directory}`);
  await expect(server.run([directory])).rejects.toThrow(/does not hold a whole dump/);
});

test('a directory named like a language is read, not downloaded', async () => {
  const [{ mirror }, cwd] = [await startMirror({}), createTempDirectory()];
  mkdirSync(join(cwd, 'de'));
  expect((await runPhilo(['census', 'de', '--mirror', mirror], { cwd })).stderr).toContain('holds no dump');
});
