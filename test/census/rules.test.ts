import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { DEAD_END, UNKNOWN } from '../../src/graph/outcomes.js';
import { census, stats, walk } from '../../src/index.js';
import {
  computeNaiveOutcomes,
  createTempDirectory,
  createTempFile,
  queryRows,
  readStoredLinks,
  readStoredOutcomes,
  runPhilo,
} from '../support/helpers.js';
import { article } from '../support/small-dump.js';
import { buildZimWiki, toZimHref } from '../support/zim.js';

const RULES = ['strict', 'loose', 'parentheses', 'italics,nth=2', 'nth=3'];
const TITLES = ['Philosophy', 'B', 'C', 'Éa', 'E', 'F', 'G'];

/** Each page's fallback: a title, null for a dead end, or undefined if unknown. */
function readFallbacks(db) {
  const [{ bytes }] = queryRows(db, "SELECT bytes FROM packed WHERE name = 'fallback'");
  const titles = queryRows(db, 'SELECT title FROM pages ORDER BY id').map(({ title }) => title);
  const names = { ...titles, [DEAD_END]: null, [UNKNOWN]: undefined };
  return Object.fromEntries(titles.map((title, id) => [title, names[bytes.readInt32LE(id * 4)]]));
}

/** Returns the index of the link that `rule` chooses, and the article that it leads to. */
function chooseNaively(pages, { title, links }, rule) {
  const resolve = (name, depth = 0) => {
    const page = pages.find((other) => other.title === name);
    return page?.redirect && depth < 20 ? resolve(page.redirect, depth + 1) : page?.links && name;
  };
  const articles = new Set();
  for (const [index, { to, inParentheses, italic }] of links.entries()) {
    if ((inParentheses && !/loose|parentheses/.test(rule)) || (italic && !/loose|italics/.test(rule))) continue;
    const next = resolve(to);
    if (next && next !== title && articles.add(next).size === Number(/\d/.exec(rule) ?? 1)) return { index, next };
  }
  return { index: -1, next: null };
}

const wrap = (text, { inParentheses, italic }, [open, close]) => {
  const styled = italic ? open + text + close : text;
  return inParentheses ? `(${styled})` : styled;
};
const FORMATS = {
  xml: (pages) => {
    const formatLink = (link) =>
      wrap(`[[${link.to.replace(/^[A-Z]/, (first) => first.toLowerCase())}]]`, link, ["''", "''"]);
    const toPage = (page) => (page.links ? { ...page, text: `It is ${page.links.map(formatLink).join(', ')}.` } : page);
    return createTempFile('wiki.xml', dumpXml(pages.map(toPage)));
  },
  zim: (pages) => {
    const formatLink = (link) => wrap(`<a href="${toZimHref(link.to, '')}">it</a>`, link, ['<i>', '</i>']);
    const toPage = ({ title, links, redirect }) =>
      links ? { title, body: `<p>It is ${links.map(formatLink).join(', ')}.</p>` } : { title, redirect };
    return createTempFile('wiki.zim', buildZimWiki(pages.map(toPage)));
  },
};

test.each(['xml', 'zim'])('in %s, links, fallbacks and stored links equal a naive reading', async (format) => {
  const name = fc.constantFrom(...TITLES);
  const flag = fc.nat(3).map((value) => value === 0);
  const link = fc.record({ to: name, inParentheses: flag, italic: flag });
  const articleBody = fc.record({ links: fc.array(link, { maxLength: 16, size: 'max' }) });
  const body = fc.oneof({ weight: 3, arbitrary: articleBody }, fc.record({ redirect: name }));
  const wikis = fc
    .tuple(articleBody, ...TITLES.slice(1).map(() => body))
    .map((bodies) => bodies.map((page, index) => ({ title: TITLES[index], ...page })));
  await fc.assert(
    fc.property(wikis, async (pages) => {
      const options = { db: createTempFile(), rule: RULES, links: true, whole: true };
      for (const [ruleIndex, { db }] of (await census([FORMATS[format](pages)], options)).entries()) {
        const [links, fallbacks, rule] = [readStoredLinks(db), readFallbacks(db), RULES[ruleIndex]];
        const rows = queryRows(db, 'SELECT pages.title AS page, links.* FROM links JOIN pages USING (url)');
        for (const page of pages.filter(({ links }) => links)) {
          const { index, next } = chooseNaively(pages, page, rule);
          const unlinked = { ...page, links: page.links.filter((_, other) => other !== index) };
          expect([links[page.title], fallbacks[page.title]]).toEqual([next, chooseNaively(pages, unlinked, rule).next]);
          const expectedRows = page.links
            .filter(({ to }) => to !== page.title)
            .filter((link, position) => position < 10 || link === page.links[index])
            .map(({ inParentheses, italic }) => ({ in_parentheses: Number(inParentheses), italic: Number(italic) }));
          expect(rows.filter((row) => row.page === page.title)).toMatchObject(expectedRows);
        }
      }
    }),
    { numRuns: 4, seed: 1 },
  );
});

test('links has the first ten links and the chosen one, with their targets, only if requested', async () => {
  const redLinks = Array.from({ length: 11 }, (_, index) => `Red ${index}`);
  const pages = [article('A', 'Alias', ...redLinks, 'éa', 'B'), { title: 'Alias', redirect: 'B' }];
  const dump = createTempFile('dump.xml', dumpXml([...pages, article('Éa', 'A'), article('B', 'A')]));
  const sql = "SELECT position, title, sure, target_url FROM links WHERE url LIKE '%/A'";
  const { db } = await census([dump], { db: createTempFile(), rule: 'nth=2', links: true });
  expect(queryRows(db, sql)).toEqual([
    { position: 1, title: 'Alias', sure: 1, target_url: 'https://wiki.invalid/wiki/B' },
    ...redLinks.slice(0, 9).map((title, index) => ({ position: index + 2, title, sure: 1, target_url: null })),
    { position: 13, title: 'Éa', sure: 1, target_url: 'https://wiki.invalid/wiki/%C3%89a' },
  ]);
  await census([dump], { db });
  expect(queryRows(db, sql)).toEqual([]);
  expect(readdirSync(dirname(db)).sort()).toEqual(['test-links.sqlite', basename(db)]);
});

test('a fallback is unknown at a missing title, and after the last link of a lead', async () => {
  const pages = [
    { title: 'Philosophy', links: ['A'] },
    { title: 'A', links: ['Philosophy', 'Missing', 'B'] },
    { title: 'B', links: ['Missing', 'A'] },
  ];
  const zim = createTempFile('wiki.zim', buildZimWiki(pages, { metadata: { Flavour: 'mini' } }));
  const [first, second] = await census([zim], { db: createTempFile(), rule: ['strict', 'nth=2'] });
  expect(readFallbacks(first.db)).toStrictEqual({ Philosophy: undefined, A: undefined, B: 'A' });
  // The missing title may be a redirect to B itself, or to A.
  expect(queryRows(second.db, "SELECT link_title, sure FROM pages WHERE title = 'B'")).toEqual([
    { link_title: 'A', sure: 0 },
  ]);
});

test('several rules write a file each, which equal walks, and print side by side', async () => {
  const cwd = createTempDirectory();
  const rules = ['strict', 'italics,nth=2'];
  const { code, stdout } = await runPhilo(['census', 'sample', '--json', ...rules.map((rule) => `--rule=${rule}`)], {
    cwd,
  });
  const results = JSON.parse(stdout);
  expect([code, results.map(({ rule }) => rule)]).toEqual([0, rules]);
  expect(results[1].db).toMatch(/sample-census-[\d-]+-italics-nth2\.sqlite$/);
  const walked = await walk({ wiki: 'sample', db: createTempFile(), count: 5000, rule: rules[1] });
  expect(readStoredLinks(join(cwd, results[1].db))).toEqual(readStoredLinks(walked.db));
  expect((await runPhilo(['census', 'sample', '--rule', 'strict', '--rule', 'nth=11'], { cwd })).code).toBe(2);
  expect(readdirSync(join(cwd, 'data'))).toHaveLength(2);
});

test('descriptions and disambiguation templates are read at either end of a text', async () => {
  const filler = `[[Philosophy]] ${'é '.repeat(2000)}`;
  const pages = [
    { title: 'Austin (disambiguation)', text: `${filler}\n{{disambiguation|geo}}\n[[Category:X]]` },
    { title: 'Cat', text: `{{Short description|Small\t&amp; furry}}\n${filler}` },
    { title: 'Philosophy', text: '<!-- {{disambiguation}} --> [[Cat]]' },
  ];
  const wiki = createTempFile('dump.xml', dumpXml(pages));
  for (const { db } of [await census([wiki], { db: createTempFile() }), await walk({ wiki, db: createTempFile() })]) {
    expect(queryRows(db, 'SELECT description, wikidata_id, disambiguation FROM pages ORDER BY title')).toEqual([
      { description: null, wikidata_id: null, disambiguation: 1 },
      { description: 'Small & furry', wikidata_id: null, disambiguation: null },
      { description: null, wikidata_id: null, disambiguation: null },
    ]);
  }
});

test('a census that is written in shards is complete and consistent', async () => {
  const count = 50_100;
  const getTitle = (index) => (index ? `P${index}` : 'Philosophy');
  const getNext = (index) => getTitle(index === 2 ? 5 : index >> 1 || 1);
  const pages = Array.from({ length: count }, (_, index) =>
    article(getTitle(index), index === 1 ? 'Alias' : getNext(index)),
  );
  const dump = createTempFile('dump.xml', dumpXml([...pages, { title: 'Alias', redirect: 'Philosophy' }]));
  const { db } = await census([dump], { db: createTempFile() });
  const links = { ...Object.fromEntries(pages.map(({ title }, index) => [title, getNext(index)])), P1: 'Philosophy' };
  // On 50,000 keys, toEqual takes seconds.
  assert.deepEqual(readStoredLinks(db), links);
  assert.deepEqual(readStoredOutcomes(db), computeNaiveOutcomes(links));
  expect(queryRows(db, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(queryRows(db, 'SELECT title, page_title FROM redirects')).toEqual([
    { title: 'Alias', page_title: 'Philosophy' },
  ]);
  expect(queryRows(db, "SELECT funnel FROM page_metrics WHERE title = 'P1'")[0].funnel).toBe(stats({ db }).reached - 1);
  expect(readdirSync(dirname(db))).toEqual([basename(db)]);
});
