import * as fc from 'fast-check';
import { rolldown } from 'rolldown';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/errors.js';
import { readHtmlProperties, readWikitextProperties } from '../../src/rule/page-properties.js';
import { LinkResolver, resolveLink } from '../../src/rule/resolver.js';
import { findCandidates, findProseLinks, listStoredLinks } from '../../src/rule/rule.js';
import { parseRule } from '../../src/rule/terms.js';
import { readWikitextEvents } from '../../src/rule/wikitext/reader.js';
import { inferSite } from '../../src/sources/xml/header.js';

const site = inferSite(new URL('https://en.wikipedia.org/'));
const readEvents = (wikitext) => readWikitextEvents(wikitext, site, 'Zed');

describe('parseRule', () => {
  test.each([
    ['strict', 'strict'],
    ['nth=1', 'strict'],
    ['strict,nth=02', 'nth=2'],
    ['italics,parentheses', 'loose'],
    ['loose,italics', 'loose'],
    [' nth=10 , parentheses', 'parentheses,nth=10'],
  ])('turns %j into %j', (text, canonical) => expect(parseRule(text)).toBe(canonical));

  test.each([
    ['Strict', 'has the unknown term "Strict"'],
    ['italic', 'has the unknown term "italic"'],
    ['', 'has an empty term'],
    ['loose,', 'has an empty term'],
    ['strict,italics', 'contradicts itself'],
    ['nth=2,nth=3', 'has more than one nth=N'],
    ...['nth', 'nth=', 'nth=0', 'nth=11', 'nth=-1', 'nth=1.5', 'nth=1e1'].map((text) => [text, 'from 1 to 10']),
    [2, 'must be a string'],
  ])('rejects %j, and says that it %s', (text, problem) => {
    expect(() => parseRule(text)).toThrow(UsageError);
    expect(() => parseRule(text)).toThrow(problem);
  });
});

describe('the resolver', () => {
  // Page 0 has the links, and a negative number is a red link.
  const locate = (id) => (id < 0 ? { miss: 'red link' } : { article: id });

  test('gives the reason for each skipped link', async () => {
    const [reasons, candidates] = [[], [-1, 0, 1, 1, 2, 3]];
    const options = { self: 0, rule: 'nth=2', locate, onSkip: (_, reason) => reasons.push(reason) };
    expect(await resolveLink(candidates, options)).toEqual({ link: 2, article: 2 });
    expect(reasons).toEqual(['red link', 'same page', 'earlier article', 'repeated article']);
  });

  test('chooses the Nth distinct article, and then the one that would replace it', async () => {
    const chooseNaively = (ids, nth) => [...new Set(ids.filter((id) => id > 0))][nth - 1];
    const check = (ids, nth) => {
      const resolver = new LinkResolver(0, `nth=${nth}`);
      const [chosen, fallback] = [...ids.keys()].filter((index) => !resolver.checkNext(locate(ids[index])));
      expect(ids[chosen]).toBe(chooseNaively(ids, nth));
      expect(ids[fallback]).toBe(
        chooseNaively(
          ids.filter((_, index) => index !== chosen),
          nth,
        ),
      );
    };
    const ids = fc.array(fc.integer({ min: -2, max: 6 }), { maxLength: 15, size: 'max' });
    await fc.assert(fc.property(ids, fc.integer({ min: 1, max: 5 }), check), { seed: 1, numRuns: 500 });
  });
});

describe('a link from wikitext', () => {
  test.each([
    ['strict', [true, true, false]],
    ['italics', [true, true, false]],
    ['parentheses', [true, false, false]],
  ])('is sure under %s only if all before it is modelled, at any position', (rule, expected) => {
    const candidates = findCandidates(readEvents("'''Zed''' [[A]] ({{unknown}}) [[B]] {{unknown}} [[C]]"), rule);
    expect(candidates.map(({ sure }) => sure).toArray()).toEqual(expected);
  });

  test('is a sure prose link only if its position and flags are sure', () => {
    const links = findProseLinks(readEvents("''[[A]]'' [[Zed]] [[Help:X]] ([[B]] {{unknown}}) [[C]]"));
    expect(links.toArray()).toMatchObject([
      { position: 1, title: 'A', inParentheses: false, italic: true, sure: true },
      { position: 2, title: 'B', inParentheses: true, italic: false, sure: true },
      { position: 3, title: 'C', inParentheses: false, italic: false, sure: false },
    ]);
  });

  test('is not sure after an unknown template that may be an italic hatnote, if italics count', () => {
    const isSure = (call, rule) => findCandidates(readEvents(`${call}\n'''Zed''' [[A]]`), rule).next().value.sure;
    expect(['strict', 'parentheses', 'italics'].map((rule) => isSure('{{Unknown|a}}', rule))).toEqual([
      true,
      true,
      false,
    ]);
    expect(isSure('{{Unknown\n| a = b\n}}', 'italics')).toBe(true);
  });

  test('has no sure position from a possible interwiki link on', () => {
    const links = findProseLinks(readEvents('A [[Zed: A]] [[:de:B]] [[C]] [[:nds:D]] [[E]]'));
    expect(links.map(({ sure }) => sure).toArray()).toEqual([true, true, false, false]);
  });

  test('is stored if it is among the first 10, or is the chosen one', () => {
    const wikitext = `(${'[[A]] '.repeat(12)}) [[B]] [[C]]`;
    const [chosen] = findCandidates(readEvents(wikitext), 'strict');
    const positions = listStoredLinks(readEvents(wikitext), chosen.position).map(({ position }) => position);
    expect(positions).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13]);
  });
});

describe('page properties', () => {
  const UNKNOWN = { description: null, wikidataId: null, disambiguation: null };

  test.each([
    ['<p>No markers.</p><div class="homonymie">A hatnote</div>', {}],
    ['<div class="shortdescription noprint" style="display:none">R&amp;D\nlab</div>', { description: 'R&D lab' }],
    ['<script type="application/ld+json">{"headline":"caf\\u00e9 \\"Z\\""}</script>', { description: 'café "Z"' }],
    ['<script>RLCONF={"wgWikibaseItemId":"Q42"}</script>', { wikidataId: 'Q42' }],
    ['<div data-mw-parsoid-version="0.24"></div>', { disambiguation: false }],
    ['<meta property="mw:PageProp/disambiguation"/>', { disambiguation: true }],
    ['<div role="note" id="disambigbox"></div>', { disambiguation: true }],
  ])('of the HTML %j', (html, expected) => expect(readHtmlProperties(html)).toEqual({ ...UNKNOWN, ...expected }));

  test.each([
    ['{{Short description|Small cat}}', { description: 'Small cat' }],
    ['{{short description |1= Cat |noreplace}}', { description: 'Cat' }],
    ['{{Short description|none}}', {}],
    ['{{Short description|A {{b}}}}', {}],
    ['<!-- {{Short description|Old}} {{dab}} -->', {}],
    ['{{Italic disambiguation}} [[A]]{{disambiguation needed}} {{About|a|b|Zed (disambiguation)}}', {}],
    ['{{Disambiguation|geo}}', { disambiguation: true }],
    ['{{Place name disambiguation}}', { disambiguation: true }],
    ['__DISAMBIG__', { disambiguation: true }],
  ])('of the wikitext %j', (text, expected) =>
    expect(readWikitextProperties(text)).toEqual({ ...UNKNOWN, ...expected }),
  );
});

test('firstLink bundles for a browser to under 100 kB, with no external import', async () => {
  await using bundle = await rolldown({ input: 'src/rule/extract.ts', platform: 'browser' });
  const [chunk] = (await bundle.generate({ minify: true })).output;
  expect(chunk.imports).toEqual([]);
  expect(chunk.code.length).toBeLessThan(100_000);
});
