import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { census, firstLink, PhiloError, paths, stats, walk, why } from '../../src/index.js';
import { stripTableContents } from '../../src/sources/zim/markup.js';
import { ZimSource } from '../../src/sources/zim/zim-source.js';
import {
  computeNaiveOutcomes,
  createTempDirectory,
  createTempFile,
  queryRows,
  readStoredLinks,
  readStoredOutcomes,
  runPhilo,
} from '../support/helpers.js';
import { selectSize } from '../support/sizes.js';
import { buildZimFile, buildZimWiki, toZimHref, updateChecksum } from '../support/zim.js';

const EGG_LINKS = ['Yolk', 'Egg white', 'Portail:Eggs', 'Shell/Hard', 'IPhone'];
const EGG = `<p>An egg has ${EGG_LINKS.map((title) => `<a href="${toZimHref(title, 'Egg')}">${title}</a>`)}.</p>`;
const PAGES = [
  { title: 'Philosophy', links: ['AC/DC'] },
  { title: 'AC/DC', links: ['AC/DC/Tours'] },
  { title: 'AC/DC/Tours', links: ["Why? R&D's 100% Ça#Top"] },
  { title: "Why? R&D's 100% Ça", links: ['Thinking'] },
  { title: 'Thinking', redirect: 'Philosophy' },
  { title: 'Egg', body: EGG },
  { title: 'Yolk', redirect: 'Egg#Yolk' },
  { title: 'Egg white', redirect: 'Egg' },
  { title: 'Portail:Eggs', namespace: 100, links: ['Egg'] },
  { title: 'Shell/Hard', redirect: "Why? R&D's 100% Ça#Shells" },
  { title: 'IPhone', shownAs: 'iPhone', links: ['Ovum'] },
  { title: 'Ovum', shownAs: 'Egg', body: EGG },
  {
    title: 'UTC+05:30',
    body: '<table><tr><td><p><a href="Egg">a</a></p></td></tr></table><p>(<a href="Egg">b</a>)</p>',
  },
  { title: 'index', html: '<html><body><p><a href="Egg">A list of pages</a></p></body></html>' },
];
const LINKS = {
  Philosophy: 'AC/DC',
  'AC/DC': 'AC/DC/Tours',
  'AC/DC/Tours': "Why? R&D's 100% Ça",
  "Why? R&D's 100% Ça": 'Philosophy',
  Egg: "Why? R&D's 100% Ça",
  IPhone: 'Egg',
  'UTC+05:30': null,
};
const createZim = (pages, options) =>
  createTempFile('wiki.zim', buildZimWiki(pages, { base: 'https://en.wikipedia.org/wiki/', ...options }));
const takeCensus = (path, options) => census([path], { db: createTempFile(), ...options });
const hasXz = !spawnSync('xz', ['--version']).error;

test.for([
  { compression: 'zstd' },
  { compression: 'zstd', clusterBytes: 1, wide: true },
  { compression: 'none', layout: 'old' },
  { compression: 'xz', layout: 'old', clusterBytes: 2000 },
])('a census and a walk give the same sure links, with %j', async (format, { skip }) => {
  skip(format.compression === 'xz' && !hasXz);
  const wiki = createZim(PAGES, format);
  for (const { db } of [await takeCensus(wiki), await walk({ wiki, db: createTempFile(), count: 100 })]) {
    expect(readStoredLinks(db)).toEqual(LINKS);
    expect(readStoredOutcomes(db)).toEqual(computeNaiveOutcomes(LINKS));
    expect(queryRows(db, 'SELECT DISTINCT markup, sure FROM pages')).toEqual([{ markup: 'html', sure: 1 }]);
    expect(queryRows(db, "SELECT url, revision FROM pages WHERE title = 'AC/DC'")).toEqual([
      { url: 'https://en.wikipedia.org/wiki/AC/DC', revision: 2 },
    ]);
    expect(stats({ db })).toMatchObject({ walks: 7, scope: null, wikitext: null });
  }
});

test('why lists the links in tables, which a walk never parses', async () => {
  const { passedOver } = await why('UTC+05:30', { wiki: createZim(PAGES) });
  expect(passedOver.map(({ text }) => text)).toEqual(['a', 'b']);
});

test('a census and a walk agree on any wiki, under any rule', async () => {
  const name = fc.constantFrom('A', 'B', 'C/D', 'E F', 'É', 'G', 'H');
  const kinds = fc.array(
    fc.oneof(
      { weight: 2, arbitrary: fc.array(name, { maxLength: 5 }) },
      fc.tuple(name, fc.boolean()).map(([to, section]) => (section ? `${to}#S` : to)),
    ),
    { minLength: 7, maxLength: 7 },
  );
  await fc.assert(
    fc.property(kinds, fc.constantFrom('strict', 'loose', 'nth=2', 'italics,nth=3'), async (all, rule) => {
      const pages = ['A', 'B', 'C/D', 'E F', 'É', 'G', 'H'].map((title, index) => ({
        title,
        [Array.isArray(all[index]) ? 'links' : 'redirect']: all[index],
      }));
      const wiki = createZim([...pages, { title: 'Philosophy', body: '<p><i><a href="A">A</a></i></p>' }], {
        clusterBytes: 1500,
      });
      const walked = await walk({ wiki, rule, db: createTempFile(), count: 100 });
      expect(readStoredLinks((await takeCensus(wiki, { rule })).db)).toEqual(readStoredLinks(walked.db));
    }),
    { numRuns: 8, seed: 2 },
  );
});

test.for(['zstd', 'xz'])('a walk over many %s clusters agrees with the census', async (compression, { skip }) => {
  skip(compression === 'xz' && !hasXz);
  const numberCount = selectSize(150, 1500);
  const filler = (i) =>
    `<p>${Array.from({ length: numberCount }, (_, j) => Math.sin(i * numberCount + j).toString(36))}</p>`;
  const pages = Array.from({ length: 200 }, (_, i) => ({
    title: i ? `P${i}` : 'Philosophy',
    body: `${filler(i)}<p><a href="P${(i >> 1) + 1}">a</a></p>`,
  }));
  const wiki = createZim(pages, { compression, clusterBytes: numberCount * 133 });
  const links = readStoredLinks((await walk({ wiki, db: createTempFile(), count: 200 })).db);
  expect(links).toMatchObject({ Philosophy: 'P1', P199: 'P100' });
  expect(links).toEqual(readStoredLinks((await takeCensus(wiki)).db));
});

test('reads a split file by any of its names, and misses a part', async () => {
  const [bytes, directory] = [buildZimWiki(PAGES, { base: 'https://en.wikipedia.org/wiki/' }), createTempDirectory()];
  const size = Math.ceil(bytes.length / 28);
  for (let index = 0; index * size < bytes.length; index++) {
    const letters = String.fromCharCode(97 + Math.floor(index / 26), 97 + (index % 26));
    writeFileSync(join(directory, `w.zim${letters}`), bytes.subarray(index * size, (index + 1) * size));
  }
  const all = readdirSync(directory).map((name) => join(directory, name));
  for (const names of [all, [directory], [join(directory, 'w.zim')]])
    expect(readStoredLinks((await census(names, { db: createTempFile() })).db)).toEqual(LINKS);
  expect((await paths(['IPhone'], { wiki: all[0] }))[0].distance).toBe(3);
  rmSync(all[5]);
  await expect(takeCensus(all[0])).rejects.toThrow(/w.zimaa is cut off: its part .zimaf is missing/);
});

test('marks what the file cannot show as unknown or not sure', async () => {
  const pages = [
    { title: 'Philosophy', links: [] },
    { title: 'A', links: ['Left out', 'Philosophy'] },
    { title: 'B', links: ['Failed'] },
    { title: 'Failed', html: '<link href="./download_error_placeholder.css"><p>Oops</p>' },
    { title: 'Short', links: [] },
  ];
  const wiki = createZim(pages, { metadata: { Flavour: 'mini' } });
  const { db } = await takeCensus(wiki);
  expect(
    queryRows(db, "SELECT title, link_title, outcome, sure FROM pages WHERE title <> 'Philosophy' ORDER BY title"),
  ).toEqual([
    { title: 'A', link_title: 'Left out', outcome: null, sure: 1 },
    { title: 'B', link_title: 'Failed', outcome: null, sure: 1 },
    { title: 'Failed', link_title: null, outcome: null, sure: 0 },
    { title: 'Short', link_title: null, outcome: 'dead_end', sure: 0 },
  ]);
  const walked = await walk({ wiki, db: createTempFile(), titles: ['A', 'B', 'Short'] });
  expect(walked.failures.map(({ reason }) => reason).sort()).toEqual([
    'it links to "Left out", which the file lacks',
    'the ZIM file lacks its text',
  ]);
  expect(queryRows(walked.db, "SELECT sure FROM pages WHERE title = 'Short'")).toEqual([{ sure: 0 }]);
  for (const file of [db, walked.db])
    expect(stats({ db: file })).toMatchObject({ leadOnlyDeadEnds: 2, wikitext: null });
  expect((await runPhilo(['stats', '--db', db])).stdout).toContain('Not sure: 2 dead ends');
  expect((await runPhilo(['why', 'Short', '--wiki', wiki])).stdout).toMatch(/dead end.*only its lead/s);
  await expect(why('A', { wiki })).rejects.toThrow(/the file lacks/);
  await expect(takeCensus(wiki, { at: '2020-01-01' })).rejects.toThrow(/no revision histories/);
});

test('every report on a selection says so, and it never replaces the whole', async () => {
  const [wiki, cwd] = [createZim(PAGES, { metadata: { Name: 'wikipedia_en_eggs' } }), createTempDirectory()];
  expect((await runPhilo(['census', wiki], { cwd })).stderr).toContain('en-census-2026-09-14-eggs.sqlite');
  for (const args of [['stats'], ['top'], ['loops'], ['walk', '--wiki', wiki, '--count', '5']])
    expect((await runPhilo(args, { cwd })).stdout).toMatch(/^A selection of Wikipedia/);
  const { db } = await takeCensus(createZim(PAGES));
  await expect(census([wiki], { db })).rejects.toThrow(/a selection of 7 must not replace/);
  expect(stats({ db }).scope).toBe(null);
});

test('explains a link, suggests titles, and repeats a seeded draw', async () => {
  const wiki = createZim(PAGES);
  expect(await why('egg', { wiki })).toMatchObject({
    link: { title: 'Shell/Hard', article: "Why? R&D's 100% Ça" },
    passedOver: [{ reason: 'same page' }, { reason: 'same page' }, { reason: 'other namespace' }],
    permalink: 'https://en.wikipedia.org/w/index.php?oldid=6',
  });
  expect((await why('ac/dc/tours', { wiki })).title).toBe('AC/DC/Tours');
  await expect(paths(['Philosohpy'], { wiki })).rejects.toThrow(/Did you mean "Philosophy"/);
  const draw = async (seed) =>
    queryRows(
      (await walk({ wiki, db: createTempFile(), count: 4, seed })).db,
      'SELECT title FROM starts ORDER BY position',
    );
  expect(await draw(1)).toEqual(await draw(1));
  expect(await draw(1)).not.toEqual(await draw(2));
});

test.each([
  ['cut off', (bytes) => bytes.subarray(0, -1)],
  ['cut off', (bytes) => bytes.subarray(0, 40)],
  ['corrupt', (bytes) => bytes.fill(1, 200, 201)],
  [
    'corrupt .a cluster is damaged',
    (bytes) => Buffer.from(bytes.toString('hex').replaceAll('28b52ffd', '00000000'), 'hex'),
  ],
  ['checksum is wrong', (bytes) => bytes.fill(1, 8, 9)],
  ['not a ZIM file', () => ''],
  ['version 9', (bytes) => bytes.fill(9, 4, 5)],
  ['no MediaWiki articles', () => buildZimFile([{ namespace: 'C', path: 'index.html', content: '<p>Hello</p>' }])],
])('names a file that is %s', async (cause, damage) => {
  await expect(takeCensus(createTempFile('w.zim', damage(buildZimWiki(PAGES))))).rejects.toThrow(
    new RegExp(`w.zim .*${cause}`),
  );
});

test('refuses a ZIM file among others, or on stdin', async () => {
  await expect(census([createZim(PAGES), 'sample'], { db: createTempFile() })).rejects.toThrow(
    /ZIM file, which holds a whole wiki/,
  );
  expect((await runPhilo(['census', '-'], { input: buildZimWiki(PAGES) })).stderr).toMatch(/can't come through a pipe/);
});

test.for(['zstd', 'none', 'xz'])(
  'damage to a file with %s clusters gives pages or a PhiloError',
  async (compression, { skip }) => {
    skip(compression === 'xz' && !hasXz);
    const [bytes, path] = [
      buildZimWiki(PAGES, { compression, clusterBytes: compression === 'zstd' ? 1 : 3000 }),
      createTempFile('w.zim'),
    ];
    const outcomes = new Set();
    await fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 }),
        async (changes) => {
          const damaged = Buffer.from(bytes);
          for (const [index, value] of changes) damaged[index] = value;
          writeFileSync(path, updateChecksum(damaged));
          let source: ZimSource | undefined;
          try {
            source = await ZimSource.open(path, path);
            for await (const title of source.listRandomTitles(100, 1))
              await source.read(title).then((page) => [...(page.events?.() ?? [])]);
            await source.suggestTitles('Eg');
            outcomes.add('read');
          } catch (error) {
            if (!(error instanceof PhiloError)) throw error;
            outcomes.add('refused');
          } finally {
            source?.close();
          }
        },
      ),
      { numRuns: selectSize(50, 150), seed: 3 },
    );
    expect(outcomes.size).toBe(2);
  },
);

test('emptying tables never changes the first link', async () => {
  const { page } = fc.letrec((tie) => ({
    page: fc.array(tie('node'), { maxLength: 4 }).map((nodes) => nodes.join('')),
    node: fc.oneof(
      { maxDepth: 4 },
      fc.nat(99).map((number) => `<p><a href="/wiki/P${number}">p</a></p>`),
      fc.constantFrom('<p>(', '<!-- <table> -->', '<!-- </table> -->', '<p><i>'),
      tie('page').map((inner) => `<table class="x"><tr><td>${inner}</td></tr></table>`),
      tie('page').map((inner) => `<ul><li>${inner}</li></ul>`),
    ),
  }));
  const options = { url: 'https://wiki.invalid/wiki/X', namespaces: [] };
  await fc.assert(
    fc.property(
      page,
      (html) => void expect(firstLink(stripTableContents(html), options)).toEqual(firstLink(html, options)),
    ),
    { seed: 4 },
  );
  expect(stripTableContents('a<table x><table>b</table></table>c<table>d')).toBe('a<table></table>c<table>d');
});
