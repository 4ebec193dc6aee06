import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { firstLink } from '../../src/rule/extract.js';
import { findCandidates } from '../../src/rule/rule.js';
import { readWikitextEvents } from '../../src/rule/wikitext/reader.js';
import { inferSite, parseSiteInfo } from '../../src/sources/xml/header.js';
import { PageScanner } from '../../src/sources/xml/pages.js';
import { createPrefixReader } from '../../src/sources/xml/text.js';
import { listSpellings } from '../../src/titles/titles.js';
import { findMismatches, startRenderer } from '../support/comparison.js';
import { generateWikitext, LANGUAGES, TEMPLATES } from '../support/generated-wikitext.js';
import { shared } from '../support/mediawiki.js';
import { jsonLines, read } from '../support/shared-data.js';

test('no sure link from wikitext is wrong, and nine in ten English ones are sure', () => {
  const results = jsonLines('pairs.jsonl.gz').map((pair) => {
    const site = inferSite(new URL(`https://${pair.wiki.replace(/wiki$/, '')}.wikipedia.org/`));
    const candidates = [...findCandidates(readWikitextEvents(pair.wikitext, site, pair.title), 'strict')];
    const link = candidates
      .map(({ title, sure }) => ({ actual: listSpellings(title, site).at(-1), sure }))
      .find(({ actual }) => !pair.red.includes(actual));
    return { wiki: pair.wiki, expected: pair.firstLink, ...link };
  });
  expect(results.filter(({ sure, actual, expected }) => sure && actual !== expected)).toEqual([]);
  const english = results.filter(({ wiki }) => wiki === 'enwiki');
  expect(english.filter(({ sure }) => sure).length / english.length).toBeGreaterThanOrEqual(0.9);
});

test('no sure link of the Latgalian Wikipedia is wrong, and nine in ten are sure', () => {
  const xml = read('dumps/ltgwiki-2017-whole.xml.gz');
  const site = parseSiteInfo(xml.slice(0, xml.indexOf('<page>')));
  const bytes = Buffer.from(xml.slice(xml.indexOf('<page>'), xml.lastIndexOf('</mediawiki>')));
  const pages = new Map([...new PageScanner(bytes, site).scanPages()].map((page) => [page.title, page]));
  const findArticle = (title) => {
    const page = pages.get(pages.get(title)?.redirect ?? title);
    return page?.redirect === null ? page.title : undefined;
  };
  const labels = read('dumps/ltgwiki-2017-first-links.tsv')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
  const results = labels.map(([title, expected]) => {
    const link = [
      ...findCandidates(
        readWikitextEvents(createPrefixReader(bytes, pages.get(title).revision.text), site, title),
        'strict',
      ),
    ]
      .map(({ title, sure }) => ({ actual: listSpellings(title, site).map(findArticle).find(Boolean), sure }))
      .find(({ actual }) => actual && actual !== title);
    return { title, expected, ...link };
  });
  const linked = results.filter(({ actual }) => actual);
  expect(linked.filter(({ sure, actual, expected }) => sure && actual !== expected)).toEqual([]);
  expect(linked.filter(({ sure }) => sure).length / linked.length).toBeGreaterThanOrEqual(0.9);
});

test('both readers survive seeded damage to real pages', async () => {
  const markers = [
    '<',
    '>',
    '</p>',
    '<div>',
    '<!--',
    '"',
    '&#',
    '%',
    '{{',
    '}}',
    '[[',
    ']]',
    "'''",
    '\n{|',
    '<ref>',
    '\ud800',
    '\0',
  ];
  const edits = fc.array(
    fc.tuple(fc.double({ min: 0, max: 1, noNaN: true }), fc.nat(200), fc.constantFrom(...markers)),
    {
      minLength: 1,
      maxLength: 40,
    },
  );
  const applyEdits = (text, changes) =>
    changes.reduce(
      (result, [fraction, deletedLength, inserted]) =>
        result.slice(0, fraction * result.length) + inserted + result.slice(fraction * result.length + deletedLength),
      text,
    );
  const site = inferSite(new URL('https://en.wikipedia.org/'));
  const pages = jsonLines('pages.jsonl')
    .slice(0, 120)
    .map(({ id, url }) => ({ url, html: read(`pages/${id}.html.gz`).slice(0, 80_000) }));
  const texts = jsonLines('pairs.jsonl.gz').map(({ wikitext }) => wikitext.slice(0, 8000));
  await fc.assert(
    fc.property(fc.nat(pages.length - 1), fc.nat(texts.length - 1), edits, (page, text, changes) => {
      const { html, url } = pages[page];
      const results = [
        firstLink(applyEdits(html, changes), { url, namespaces: [] }),
        ...findCandidates(readWikitextEvents(applyEdits(texts[text], changes), site, 'Zed'), 'strict'),
      ];
      return results.every((link) => link === null || /^[^[\]{}|<>#]{1,255}$/.test(link.title));
    }),
    { numRuns: 1000, seed: 1 },
  );
});

test.each([
  ['en', 0.05],
  ['fr', 0.12],
  ['ru', 0.1],
])('of the leads in %s, at most %d are not sure or have no link', (language, maxShare) => {
  const site = {
    ...inferSite(new URL(`https://${language}.wikipedia.org/`)),
    namespaces: JSON.parse(read('namespaces.json'))[language],
  };
  const leads = jsonLines(`leads/${language}.jsonl.gz`);
  const unsure = leads.filter(
    ({ wikitext }) => !findCandidates(readWikitextEvents(wikitext, site, 'Zed'), 'strict').next().value?.sure,
  );
  expect(unsure.length / leads.length).toBeLessThanOrEqual(maxShare);
});

test('on the replica, only the leads whose link a template makes are not sure, and no box is assumed', async () => {
  const { Wiki } = await import(shared('tools/replica/wiki.mjs'));
  const wiki = new Wiki('en-2026');
  const site = inferSite(new URL('https://en.wikipedia.org/'));
  for (const article of [...wiki.articles.values()].filter(({ next }) => next).slice(0, 1000)) {
    const [wikitext] = wiki.lead(article, '');
    const link = [...findCandidates(readWikitextEvents(wikitext, site, article.title), 'strict')].at(-1);
    const madeByTemplate = /\{\{(Kind of|Standard lead)\|/.test(wikitext);
    if (link || !madeByTemplate) expect(link, wikitext).toMatchObject({ sure: !madeByTemplate, assumedBoxes: [] });
  }
});

describe('every sure link is the one that MediaWiki renders, under every rule', () => {
  // PHILO_THOROUGH=1 takes every lead and twenty times the generated text, which needs some minutes.
  const thorough = process.env.PHILO_THOROUGH !== undefined;
  let wiki;
  beforeAll(async () => {
    wiki = await startRenderer();
  });
  afterAll(() => wiki.close());

  // If a template rendered as nothing, the space after it would start its line, and make that preformatted.
  test.each(['en', 'fr', 'ru'])('in real leads in %s, with empty templates', async (language) => {
    const leads = jsonLines(`leads/${language}.jsonl.gz`).filter((_, index) => thorough || index % 10 === 0);
    const texts = leads.map(({ wikitext }) => wikitext);
    expect(await findMismatches(wiki, language, texts, { '*': '<span></span>' })).toEqual([]);
  });

  test.each(Object.keys(LANGUAGES).map((language, seed) => [language, seed]))(
    'in generated text in %s',
    async (language, seed) => {
      const texts = await generateWikitext(language, thorough ? 16_000 : 800, seed);
      const results = await findMismatches(wiki, language, texts, TEMPLATES);
      expect(results).toEqual([]);
    },
  );
});
