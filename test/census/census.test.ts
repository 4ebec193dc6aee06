import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dumpPage, dumpXml } from '../../scripts/dump-xml.js';
import { chooseLinks } from '../../src/census/choose-links.js';
import { PageTable } from '../../src/census/page-table.js';
import { census, paths, stats, walk } from '../../src/index.js';
import { InvalidDumpError } from '../../src/sources/dump-error.js';
import { readXmlBatch, readXmlLinks } from '../../src/sources/xml/candidates.js';
import { inferSite } from '../../src/sources/xml/header.js';
import { PageScanner } from '../../src/sources/xml/pages.js';
import {
  computeNaiveOutcomes,
  createTempFile,
  queryRows,
  readStoredLinks,
  readStoredOutcomes,
} from '../support/helpers.js';
import { article, getFailureText, readCensusLinks, readStats, SMALL, SMALL_LINKS } from '../support/small-dump.js';

test('the sample has its size, and its census equals a walk of it', async () => {
  const [report, walked] = [
    await census(['sample'], { db: createTempFile() }),
    await walk({ wiki: 'sample', db: createTempFile(), count: 5000 }),
  ];
  const links = readStoredLinks(report.db);
  expect(report.articles).toBeGreaterThanOrEqual(600);
  expect(readStoredLinks(walked.db)).toEqual(links);
  expect(readStoredOutcomes(report.db)).toEqual(computeNaiveOutcomes(links));
  expect(links).toMatchObject({
    Cat: 'Mammal',
    Okapi: 'Mammal',
    Recursion: 'Mathematics',
    'Choux pastry': 'Éclair',
    Ouroboros: 'Symbol',
    Silence: null,
  });
  expect(readStats(report)).toMatchObject({
    basis: 'census',
    interval: null,
    walks: report.articles,
    wikitext: { pages: report.articles },
  });
  expect(queryRows(report.db, 'SELECT * FROM walks')).toEqual(
    queryRows(
      report.db,
      'SELECT title, url, run, position, outcome, distance, loop_url FROM starts NATURAL JOIN pages ORDER BY id',
    ),
  );
  expect((await paths(['people'], { db: report.db }))[0]).toMatchObject({
    redirectedFrom: 'People',
    outcome: 'reached',
  });
});

test('skips any number of red links, and follows chains and loops of redirects', async () => {
  const redLinks = Array.from({ length: 500 }, (_, i) => `Red ${i}`);
  const chain = Array.from({ length: 50 }, (_, i) => ({ title: `R${i}`, redirect: i === 49 ? 'Éa' : `R${i + 1}` }));
  const otherRedirects = [
    { title: 'Back', redirect: 'A' },
    { title: 'X', redirect: 'Y' },
    { title: 'Y', redirect: 'X' },
  ];
  expect(
    await readCensusLinks(
      dumpXml([
        article('A', ...redLinks, 'Back', 'X', 'R0'),
        ...chain,
        ...otherRedirects,
        article('Éa'),
        article('B', 'éa'),
      ]),
    ),
  ).toEqual({ A: 'Éa', B: 'Éa', Éa: null });
});

test('the links are the same, whatever the title filter answers', async () => {
  const site = inferSite(new URL('https://wiki.invalid/'));
  const name = fc.constantFrom(...'ABCDEFGH');
  const page = fc.oneof(
    fc.record({ title: name, redirect: name }),
    fc.tuple(name, fc.array(name)).map(([title, links]) => article(title, ...links)),
  );
  const pages = fc.uniqueArray(page, { selector: ({ title }) => title });
  await fc.assert(
    fc.property(pages, fc.constantFrom('strict', 'nth=2', 'nth=3'), (pages, rule) => {
      const [xml, settings] = [Buffer.from(dumpXml(pages)), { site, rules: [rule] }];
      const [stoppingEarly, readingAll] = [true, false].map((response) => {
        const table = new PageTable(settings);
        const { batch, textRanges } = readXmlBatch(xml, settings, { add() {}, mayContain: () => response });
        table.add(batch, (index, title, identifyArticle) =>
          readXmlLinks(xml, textRanges.subarray(2 * index), title, settings, identifyArticle),
        );
        const resolved = table.resolve();
        const { next, fallback } = chooseLinks(resolved, resolved.linkLists[0], rule, { markup: 'wikitext' });
        return { next, fallback };
      });
      expect(stoppingEarly).toEqual(readingAll);
    }),
    { numRuns: 300, seed: 1 },
  );
});

test('takes the newest revision, also of a history too long for one batch', async () => {
  const revision = (year, text) =>
    `<revision><id>${year}</id><timestamp>${year}-01-01T00:00:00Z</timestamp><text>${text}</text></revision>`;
  const old = revision(2001, `[[A &amp; B]] ${'x'.repeat(500_000)}`).repeat(8);
  const history = `<page><title>H</title><ns>0</ns>${old}${revision(2020, '[[Ça]]')}${old}</page></mediawiki>`;
  expect((await readCensusLinks(SMALL.replace('</mediawiki>', history))).H).toBe('Ça');
});

test.each([
  ['gzip', gzipSync(SMALL)],
  ['a BOM and CRLF', `\ufeff${SMALL.replaceAll('\n', '\r\n')}`],
  ['no <ns>', SMALL.replaceAll('<ns>0</ns>', '')],
  ['CDATA', SMALL.replace(/>([^<]*[^<\s][^<]*)</g, (_, text) => `><![CDATA[${text.replaceAll('&amp;', '&')}]]><`)],
  ['comments around and in everything', SMALL.replace(/^|(?<=>)|(?<=\[\[)/g, '<!-- <page> [[Ça]]\n -->')],
  ['a page that is commented out', SMALL.replace('<page>', `<!-- ${dumpPage({ id: 9, ...article('X') })} --><page>`)],
])('reads %s', async (_, content) => expect(await readCensusLinks(content)).toEqual(SMALL_LINKS));

test('CDATA holds wikitext as it stands, and comments hold none', async () => {
  const pages = [article('Bs'), article('C'), { title: 'A', text: '1' }, { title: 'R', text: '2' }];
  const xml = dumpXml(pages)
    .replace('>1</text>', "><![CDATA['''A'''<ref>[[C]]</ref>]]> ''[[C]]<!--\n-->'' [[R]]</text>")
    .replace('>2</text>', '><![CDATA[#REDIRECT [[Bs]]]]></text>');
  expect(await readCensusLinks(xml)).toEqual({ A: 'Bs', Bs: null, C: null });
});

test.each(['bytes="9" sha1="x" />', 'deleted="deleted" />', 'bytes="900"></text>'])(
  'a text that is left out (%s) is no dead end',
  async (attributes) => {
    const pages = [
      article('A', 'Lost'),
      { title: 'Lost', text: '?' },
      { title: 'Template:T', text: '?' },
      article('B'),
    ];
    const dump = createTempFile('dump.xml', dumpXml(pages).replaceAll('xml:space="preserve">?</text>', attributes));
    const report = await census([dump], { db: createTempFile(), target: 'B' });
    expect(report.incomplete).toMatch(/lacks the text of 1 article.\n {2}"Lost" stops 2 walks/);
    expect(readStats(report)).toMatchObject({ walks: 1, reached: 1, unfinished: 2 });
    expect(await paths(['A'], { db: report.db, target: 'B' })).toMatchObject([{ outcome: null }]);
    const walked = await walk({ wiki: dump, db: createTempFile(), target: 'B', titles: ['A'] });
    expect(walked.failures).toEqual([{ title: 'Lost', reason: 'the dump lacks its text', lasting: true }]);
  },
);

test.each([
  ['sr', 0],
  ['hr', 1],
])('on %s.wikipedia, a link after a red one has sure = %i', async (language, sure) => {
  const xml = dumpXml([article('A', 'Filozofija', 'B'), article('B', 'A')], {
    base: `https://${language}.wikipedia.org/wiki/X`,
  });
  const { db } = await census([createTempFile('dump.xml', xml)], { db: createTempFile() });
  expect(queryRows(db, 'SELECT sure FROM pages ORDER BY title')).toEqual([{ sure }, { sure: 1 }]);
});

test.each([
  ['en', ['w:B', ':EN:B', ':w:en:B'], 'B'],
  ['simple', [':simple:B'], 'B'],
  ['simple', [':en:B', 'w:B'], null],
])('on %s.wikipedia, %j lead to %s', async (host, targets, expected) => {
  const pages = [article('B'), ...targets.map((target, index) => article(`A${index}`, target))];
  const { B, ...links } = await readCensusLinks(dumpXml(pages, { base: `https://${host}.wikipedia.org/wiki/X` }));
  expect(Object.values(links)).toEqual(targets.map(() => expected));
});

test('refuses a dump of another wiki than the one named', async () => {
  const run = (wiki) => census([createTempFile('dump.xml', SMALL)], { db: createTempFile(), wiki });
  await expect(run('de')).rejects.toThrow(/another wiki, https:\/\/wiki.invalid/);
  expect((await run('http://wiki.invalid/w/api.php')).articles).toBe(3);
});

test('a dump without a header needs the wiki', async () => {
  const headerless = SMALL.replace(/<siteinfo>.*<\/siteinfo>/s, '');
  expect(await getFailureText(readCensusLinks(headerless))).toMatch(/no header.*`wiki`/);
  const { db } = await census([createTempFile('bare.xml', headerless)], { db: createTempFile(), wiki: 'de' });
  expect(queryRows(db, 'SELECT url FROM pages WHERE id = 0')).toEqual([
    { url: 'https://de.wikipedia.org/wiki/A_%26_B' },
  ]);
  expect(stats({ db })).toMatchObject({ target: 'Philosophie', targetKnown: false, loop: 2 });
});

test.each([
  ['cut off', SMALL.slice(0, -30)],
  ['cut off', gzipSync(SMALL).subarray(0, 300)],
  ['corrupt', SMALL.replace('</text>', '')],
  ['corrupt', SMALL.slice(0, 700) + SMALL],
  ['not a MediaWiki XML dump', '<html></html>'],
  ['empty', ''],
  ['an archive', gzipSync(`${'dump.xml'.padEnd(257, '\0')}${'ustar'.padEnd(255, '\0')}${SMALL}`)],
  ['UTF-16', Buffer.from(`\ufeff${SMALL}`, 'utf16le')],
  ['not in UTF-8', Buffer.from(SMALL, 'latin1')],
  ['prefix', SMALL.replace(/<(\/?)(?=\w)/g, '<$1ns0:')],
  ['comment', SMALL.replace('<page>', '<!-- <page>')],
  ['stub', SMALL.replace(/<text .*<\/text>/, '<text bytes="9" id="1" />')],
])('names a dump that is %s, and keeps the earlier file', async (cause, content) => {
  const { db } = await census([createTempFile('good.xml', SMALL)], { db: createTempFile() });
  const before = readFileSync(db);
  await expect(census([createTempFile('bad.xml', content)], { db })).rejects.toThrow(cause);
  expect(readFileSync(db).equals(before)).toBe(true);
  expect(readdirSync(dirname(db))).toEqual(['test.sqlite']);
});

test('on damaged XML, the scanner throws an InvalidDumpError or reads the undamaged pages', async () => {
  const site = inferSite(new URL('https://wiki.invalid/'));
  const scan = (text) => {
    const xml = Buffer.from(text);
    return [...new PageScanner(xml, site).scanPages()].map(({ title, revision }) => [
      title,
      xml.toString('utf8', ...(revision.text ?? [0, 0])),
    ]);
  };
  const [allPages, spans] = [scan(SMALL), [...SMALL.matchAll(/<page>.*?<\/page>/gs)]];
  expect(allPages).toHaveLength(3);
  const inserts = fc.constantFrom('', '<', '>', '&', '<page>', '</revision>', '<text>', '\0', '&#x110000;');
  await fc.assert(
    fc.property(fc.nat(SMALL.length), fc.nat(40), inserts, (index, deletedCount, insertion) => {
      const untouched = allPages.filter(
        (_, page) => index + deletedCount < spans[page].index || index > spans[page].index + spans[page][0].length,
      );
      let scanned: unknown[];
      try {
        scanned = scan(SMALL.slice(0, index) + insertion + SMALL.slice(index + deletedCount));
      } catch (error) {
        return error instanceof InvalidDumpError;
      }
      expect(scanned).toEqual(expect.arrayContaining(untouched));
      return scanned.length <= allPages.length;
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ['#WEITERLEITUNG [[Vogel]]', 'Vogel'],
  ['#перенаправление[[vogel#Flug]]\n[[Category:X]]', 'Vogel'],
  ['#Swift, a [[vogel]]', 'R'],
  ['#Swift [[vogel]]\n#Lark', 'R'],
])('with no <redirect> element, a link to the page %j leads to %s', async (text, expected) => {
  expect((await readCensusLinks(dumpXml([article('A', 'R'), { title: 'R', text }, article('Vogel')]))).A).toBe(
    expected,
  );
});
