import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census, confirm, walk } from '../../src/index.js';
import { fetchSite } from '../support/comparison.js';
import { generateWikitext, TEMPLATES } from '../support/generated-wikitext.js';
import {
  CONTACT,
  createSkippingClock,
  createTempDirectory,
  createTempFile,
  queryRows,
  readStoredLinks,
} from '../support/helpers.js';
import { LATGALIAN_DUMP, shared, startLatgalianWiki, startMediaWiki } from '../support/mediawiki.js';
import { chooseNaiveArticle, FILTERS, readNaiveLinks } from '../support/naive-rule.js';
import { read } from '../support/shared-data.js';

// PHILO_THOROUGH=1 takes all 40 rules.
const POSITIONS = process.env.PHILO_THOROUGH ? [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] : [1, 2, 10];
const RULES = FILTERS.flatMap((filter) => POSITIONS.map((nth) => ({ filter, nth, rule: `${filter},nth=${nth}` })));
const TIMEOUT_MS = 1_200_000;

const createOptions = ({ origin }) => ({ wiki: origin, contact: CONTACT, clock: createSkippingClock() });

/** Returns each article's naive prose links, and the article that each title leads to. */
async function readWiki(wiki) {
  const request = async (parameters) =>
    (await fetch(`${wiki.api}?${new URLSearchParams({ format: 'json', formatversion: '2', ...parameters })}`)).json();
  const { namespaces } = await fetchSite(wiki, '');
  const [pages, articles] = [new Map(), new Map()];
  for (let next = {}; next;) {
    const response = await request({ action: 'query', list: 'allpages', aplimit: 'max', ...next });
    for (const { title } of response.query.allpages) {
      const { parse } = await request({ action: 'parse', page: title, redirects: '1', prop: 'text' });
      if (!parse || parse.text.includes('redirectMsg') || namespaces.includes(/^(.*?):/.exec(parse.title)?.[1]))
        continue;
      articles.set(title, parse.title);
      if (title === parse.title) pages.set(title, readNaiveLinks(parse.text, title, namespaces));
    }
    next = response.continue;
  }
  // The installer's own main page replaces the dump's.
  pages.delete('Main Page');
  return { pages, articles };
}

/** Compares a file's chosen links, and its sure rows of `links`, with the naive reading. */
function compareFile(db, { filter, nth, rule }, { pages, articles }) {
  const storedLinks = readStoredLinks(db);
  const sureTitles = new Set(queryRows(db, 'SELECT title FROM pages WHERE sure').map(({ title }) => title));
  const wrongLinks = [...pages]
    .map(([title, links]) => ({
      rule,
      title,
      sure: sureTitles.has(title),
      actual: storedLinks[title],
      expected: chooseNaiveArticle(links, title, articles, filter, nth),
    }))
    .filter(({ actual, expected }) => actual !== expected);
  const rows = queryRows(db, 'SELECT pages.title AS page, links.* FROM links JOIN pages USING (url) WHERE links.sure');
  const wrongRows = rows.filter(({ page, position, title, in_parentheses, italic }) => {
    const expected = pages.get(page)?.[position - 1];
    const actualKey = [title.toLowerCase(), in_parentheses === 1, italic === 1].join();
    return (
      pages.has(page) && actualKey !== [expected?.title.toLowerCase(), expected?.inParentheses, expected?.italic].join()
    );
  });
  return { wrongLinks, wrongRows, sureCount: sureTitles.size, rowCount: rows.length };
}

/** Defines the tests of one wiki. `start` returns the running wiki, its dump and a target. */
function testEveryRule(start) {
  const context = {};
  beforeAll(async () => {
    Object.assign(context, await start());
    context.expected = await readWiki(context.wiki);
  }, TIMEOUT_MS);
  afterAll(() => context.wiki.close());

  test.for([true, false])(
    'a walk with quick = %s has the naive links under every rule',
    { timeout: TIMEOUT_MS },
    async (quick) => {
      const { wiki, target, expected } = context;
      const reports = await walk({
        ...createOptions(wiki),
        directory: createTempDirectory(),
        titles: [...expected.pages.keys()],
        rule: RULES.map(({ rule }) => rule),
        target,
        quick,
      });
      const results = RULES.map((rule, index) => compareFile(reports[index].db, rule, expected));
      expect(results.flatMap(({ wrongLinks }) => wrongLinks)).toEqual([]);
      expect(results.flatMap(({ wrongRows }) => wrongRows)).toEqual([]);
      expect(results[0].rowCount).toBeGreaterThan(expected.pages.size / 10);
    },
  );

  test.for(RULES)('a census under $rule has no sure link that is wrong', async (rule) => {
    const { dump, target, expected } = context;
    const { db } = await census([dump], { db: createTempFile(), rule: rule.rule, target, links: true });
    const { wrongLinks, wrongRows, sureCount, rowCount } = compareFile(db, rule, expected);
    expect(wrongLinks.filter(({ sure }) => sure)).toEqual([]);
    expect(wrongRows).toEqual([]);
    expect(rowCount).toBeGreaterThan(expected.pages.size / 10);
    if (rule.nth <= 2) expect(sureCount).toBeGreaterThan(expected.pages.size / 10);
  });
  return context;
}

describe('generated wikitext', () => {
  const ARTICLE_COUNT = 200;
  const directory = mkdtempSync(join(tmpdir(), 'philo-'));
  afterAll(() => rmSync(directory, { recursive: true }));

  testEveryRule(async () => {
    // Links go to few titles, so that many repeat an article, lead back to their page, are red or are redirects.
    const titles = [
      'Red',
      'Loop',
      ...[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11].flatMap((n) => [`Article ${n}`, `Alias ${n}`]),
    ];
    const targets = (
      await fc.sample(fc.constantFrom(...titles), { seed: 1, numRuns: 20_000, unbiased: true })
    ).values();
    const texts = await generateWikitext('en', ARTICLE_COUNT, 7);
    const pages = [
      ...texts.map((text, index) => ({
        title: `Article ${index}`,
        text: `${text}\n\n${'[[Page0]] '.repeat(index % 25)}`.replace(/Page\d+/g, () => targets.next().value),
      })),
      ...titles
        .filter((title) => title.startsWith('Alias'))
        .map((title) => ({ title, redirect: title.replace('Alias', 'Article') })),
      { title: 'Loop', redirect: 'Loop' },
      ...Object.entries(TEMPLATES).map(([name, text]) => ({
        title: `Template:${name === '*' ? 'Other' : name}`,
        text,
      })),
    ];
    const dump = join(directory, 'dump.xml');
    writeFileSync(dump, dumpXml(pages, { name: 'Wikipedia' }));
    return {
      wiki: await startMediaWiki(dump, "wfLoadExtensions( [ 'Poem', 'ImageMap' ] );"),
      dump,
      target: 'Article 0',
    };
  });
});

describe('the Latgalian Wikipedia', () => {
  const dump = shared(LATGALIAN_DUMP);
  const target = 'Zemisvierīņs';
  const context = testEveryRule(async () => ({ wiki: await startLatgalianWiki(), dump, target }));

  test('the naive reading and a census agree with the labels, and the census can be confirmed', async () => {
    const { pages, articles } = context.expected;
    const labels = read('dumps/ltgwiki-2017-first-links.tsv')
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split('\t'));
    const { db } = await census([dump], { db: createTempFile(), target });
    const storedLinks = readStoredLinks(db);
    const chooseNaively = (title) => chooseNaiveArticle(pages.get(title) ?? [], title, articles, 'strict', 1);
    for (const getLink of [chooseNaively, (title) => storedLinks[title]]) {
      const misses = labels.filter(([title, label]) => getLink(title) !== (label || null));
      expect(misses.length / labels.length).toBeLessThanOrEqual(0.005);
    }
    const report = await confirm({ ...createOptions(context.wiki), db });
    // Many texts in this copy of the dump do not match their own SHA-1, and so cannot be confirmed.
    expect(report).toMatchObject({ sampled: 50, failures: [] });
    expect(report.checked).toBeGreaterThan(5);
    expect(report.agreement).toBeGreaterThan(0.95);
  });
});
