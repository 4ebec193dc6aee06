import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census, paths, stats, walk } from '../../src/index.js';
import { checkParts } from '../../src/sources/xml/parts.js';
import { createTempDirectory, createTempFile, queryRows, runPhilo } from '../support/helpers.js';
import { readStats } from '../support/small-dump.js';

const article = (title, ...links) => ({ title, text: `It is ${links.map((link) => `[[${link}]]`).join(', ')}.` });
/** Pages that each link to the one before, so that the first part holds all of its own links. */
const CHAIN = Array.from({ length: 90 }, (_, i) =>
  article(i ? `P${i}` : 'Philosophy', i > 1 ? `P${i - 1}` : i ? 'Philosophy' : 'P1'),
);
const EXPORT = ['p1p30', 'p31p60', 'p61p90'].map((range) => `xxwiki-2026-09-01-${range}.xml`);
const NUMBERED = [1, 2, 3].map((number) => `xxwiki-20260901-pages-articles${number}.xml`);

function writeParts(names, { listed } = {}) {
  const directory = createTempDirectory();
  for (const [index, name] of names.entries())
    writeFileSync(join(directory, name), dumpXml(CHAIN.slice(index * 30, index * 30 + 30)));
  if (listed) {
    writeFileSync(
      join(directory, 'SHA256SUMS'),
      `\ufeff${listed.map((name) => `${'a'.repeat(64)}  ./${name}\r\n`).join('')}`,
    );
    writeFileSync(join(directory, '_SUCCESS'), '');
  }
  return names.map((name) => join(directory, name));
}

test.each([
  ['an export', EXPORT, undefined],
  ['an export with its list', EXPORT, EXPORT],
  ['numbered parts', NUMBERED, undefined],
])('the census of %s is not replaced by its first part', async (_, names, listed) => {
  const [parts, cwd] = [writeParts(names, { listed }), createTempDirectory()];
  expect((await runPhilo(['census', ...parts], { cwd })).stdout).toContain('all 90 articles');
  const db = join(cwd, 'data', readdirSync(join(cwd, 'data'))[0]);
  const before = readFileSync(db);
  expect(await runPhilo(['census', parts[0]], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^A piece of .* its 30 articles/),
    stderr: expect.stringMatching(/2026-09-01(-p1p30|-part1)?-piece.sqlite/),
  });
  await expect(census([parts[0]], { db })).rejects.toThrow(/piece/);
  expect(readFileSync(db).equals(before)).toBe(true);
});

test('the pieces of one dump do not replace each other', async () => {
  const cwd = createTempDirectory();
  for (const part of writeParts(EXPORT, { listed: EXPORT })) await runPhilo(['census', part], { cwd });
  expect(readdirSync(join(cwd, 'data'))).toHaveLength(3);
});

test('a census is not replaced by fewer of its parts on stdin', async () => {
  const db = createTempFile();
  const runOnStdin = (pages) =>
    runPhilo(['census', '-', '--db', db], { input: dumpXml(CHAIN.slice(0, 30)) + dumpXml(pages) });
  await runOnStdin(CHAIN.slice(30));
  expect(await runOnStdin(CHAIN.slice(30, 85))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is a piece'),
  });
  expect(stats({ db }).walks).toBe(90);
});

test('a walk in a part has the scope piece, and one in two wikis is refused', async () => {
  const getWalkScope = async (wiki) => readStats(await walk({ wiki, db: createTempFile(), count: 5 })).scope;
  expect(await getWalkScope(writeParts(EXPORT, { listed: EXPORT })[0])).toBe('piece');
  expect(await getWalkScope(writeParts(NUMBERED)[0])).toBe('piece');
  expect(await getWalkScope(writeParts([EXPORT[0]], { listed: [EXPORT[0]] })[0])).toBe(null);
  const other = dumpXml([article('Z')], { base: 'https://other.invalid/wiki/Z' });
  await expect(getWalkScope(createTempFile('two.xml', dumpXml(CHAIN) + other))).rejects.toThrow(/another wiki/);
});

test('parts that were decompressed are still those of their list', async () => {
  const listed = EXPORT.map((name) => `${name}.bz2`);
  const takeCensus = (names) => census([dirname(writeParts(names, { listed })[0])], { db: createTempFile() });
  await expect(takeCensus(EXPORT.slice(0, 2))).rejects.toThrow(`lacks ${listed[2]}`);
  await expect(takeCensus([...EXPORT, listed[0]])).rejects.toThrow(/are the same part/);
  const parts = writeParts(NUMBERED);
  for (const [index, part] of parts.entries()) renameSync(part, `${part}-p${index * 30 + 1}p${index * 30 + 30}`);
  expect((await census([dirname(parts[0])], { db: createTempFile() })).articles).toBe(90);
});

test('a far smaller census is written beside the earlier one, unless it is said to be whole', async () => {
  const { db } = await census([createTempFile('a.xml', dumpXml(CHAIN))], { db: createTempFile() });
  const smaller = createTempFile('b.xml', dumpXml(CHAIN.slice(0, 40)));
  await expect(census([smaller], { db })).rejects.toThrow(/90 articles.*test-smaller.sqlite/);
  expect([db, db.replace('.sqlite', '-smaller.sqlite')].map((path) => stats({ db: path }).walks)).toEqual([90, 40]);
  expect(readStats(await census([smaller], { db, whole: true })).walks).toBe(40);
});

test('a list of checksums shows a missing last part before anything is read', async () => {
  const parts = writeParts(EXPORT.slice(0, 2), { listed: EXPORT });
  for (const names of [parts, [dirname(parts[0])]])
    await expect(census(names, { db: createTempFile() })).rejects.toThrow(`lacks ${EXPORT[2]}, which SHA256SUMS lists`);
  const [alone] = writeParts(EXPORT.slice(0, 1), { listed: EXPORT });
  await expect(census([dirname(alone)], { db: createTempFile() })).rejects.toThrow(/not hold a whole dump.*and 1 more/);
});

test('takes an export by its directory, or by all the files in it', async () => {
  const directory = dirname(writeParts(EXPORT, { listed: EXPORT })[0]);
  for (const names of [
    [directory],
    readdirSync(directory)
      .map((name) => join(directory, name))
      .reverse(),
  ]) {
    const notices = [];
    const report = await census(names, { db: createTempFile(), onNotice: (text) => notices.push(text) });
    expect([readStats(report).reached, report.scope, notices]).toEqual([90, null, []]);
  }
  await expect(census([createTempDirectory()], { db: createTempFile() })).rejects.toThrow(/holds no dump/);
});

test.each([
  ['not a MediaWiki XML dump', gzipSync('notes')],
  ['another wiki', dumpXml([article('Z')], { base: 'https://other.invalid/wiki/Z' })],
])('a last file that is %s is refused before the first is read', async (cause, content) => {
  const progress = [];
  const names = [createTempFile('a.xml', dumpXml(CHAIN)), createTempFile('b.xml', content)];
  await expect(census(names, { db: createTempFile(), onProgress: (state) => progress.push(state) })).rejects.toThrow(
    cause,
  );
  expect(progress).toEqual([]);
});

test('refuses two snapshots of one wiki, and two wikis on stdin', async () => {
  const [old, recent] = [dumpXml(CHAIN.slice(0, 80)), dumpXml(CHAIN)];
  const backups = [createTempFile('backup-a.xml', old), createTempFile('backup-b.xml', recent)];
  await expect(census(backups, { db: createTempFile() })).rejects.toThrow(/two snapshots/);
  const runOnStdin = (input) => runPhilo(['census', '-'], { input });
  expect(await runOnStdin(old + recent)).toMatchObject({ code: 1, stderr: expect.stringContaining('two snapshots') });
  const other = dumpXml([article('Z')], { base: 'https://other.invalid/wiki/Z' });
  expect(await runOnStdin(old + other)).toMatchObject({ code: 1, stderr: expect.stringContaining('another wiki') });
  expect((await runOnStdin(old + dumpXml(CHAIN.slice(80)))).stdout).toContain('all 90 articles');
  expect((await census([backups[0], backups[0]], { db: createTempFile() })).articles).toBe(80);
});

test('in a dump that holds few of its links, an absent page is unknown and not red', async () => {
  const others = Array.from({ length: 30 }, (_, i) => article(`A${i}`, `Z${i}`));
  const dump = createTempFile(
    'x.xml',
    dumpXml([
      article('Alchemy', 'Old name', 'Asia'),
      article('Asia', 'To a category', 'Alchemy'),
      { title: 'Old name', redirect: 'Protoscience' },
      { title: 'To a category', redirect: 'Category:Asia' },
      ...others,
    ]),
  );
  const { db } = await census([dump], { db: createTempFile() });
  expect(stats({ db })).toMatchObject({ scope: 'piece', walks: 0, unfinished: 32, loops: [], articles: null });
  const [path] = await paths(['Asia'], { db });
  expect([path.outcome, path.hops.map(({ next }) => next)]).toEqual([null, ['Alchemy', 'Protoscience']]);
  for (const command of ['stats', 'top', 'loops'])
    expect((await runPhilo([command, '--db', db])).stdout).toMatch(/^A piece of/);

  const walked = await walk({ wiki: dump, db: createTempFile(), target: 'A0', titles: ['Asia'] });
  expect(walked.failures).toContainEqual({
    title: 'Alchemy',
    reason: 'it links to "Old name", which the file lacks',
    lasting: true,
  });
  expect(queryRows(walked.db, 'SELECT scope FROM about')).toEqual([{ scope: 'piece' }]);
  expect(readStats(await census([dump], { db: createTempFile(), whole: true }))).toMatchObject({
    scope: null,
    loop: 2,
  });
});

test('what the names of parts show', () => {
  const check = (...ranges) => checkParts(ranges.map((range) => `w-2026-09-01-${range}.xml.bz2`));
  expect(() => check('p10p100', 'p201p300')).toThrow(/pages 101 to 200/);
  expect(check('p1269p2402').is).toBe('unknown');
  expect(check('p41243p151573')).toMatchObject({ is: 'piece', reason: expect.stringContaining('pages 1 to 41242') });
  expect(check('p103r90r99', 'p104p200', 'p1p100', 'p103r1r80').lastPart).toContain('p104p200');
  expect(checkParts(['w-articles2.xml-p30304p88444.bz2', 'w-articles1.xml-p10p30302.bz2']).lastPart).toMatch(
    /articles2/,
  );
  expect(() => checkParts([NUMBERED[0], NUMBERED[2]])).toThrow(/lacks part 2/);
  expect(() => checkParts(['x-20260801-articles1.xml', 'x-20260901-articles2.xml'])).toThrow(/different dumps/);
});
