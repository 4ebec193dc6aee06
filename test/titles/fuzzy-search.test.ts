import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findSimilarTitles, foldText, searchTitleIndex } from '../../src/titles/fuzzy-search.js';

const TITLES = [
  'Albert Einstein',
  'Einsteinium',
  'Weinstein',
  'Volcano',
  'Volcanology',
  'Dog',
  'Łódź',
  'Straße',
  '東京都',
  '東京都庁舎',
  'กรุงเทพมหานคร',
];

function createSeek(titles) {
  const sorted = titles.map((title) => Buffer.from(title)).sort(Buffer.compare);
  return (text) => sorted.find((title) => title.compare(Buffer.from(text)) >= 0)?.toString();
}

describe('similar titles', () => {
  it.each([
    ['ŁÓDŹ', 'lodz'],
    ['ΔΥΤΙΚΉ ΣΙΒΗΡΊΑΣ', 'δυτικη σιβηριας'],
    ['İstanbul', 'ISTANBUL'],
    ['Straße', 'STRASSE'],
    ['Bose–Einstein', 'bose-einstein'],
  ])('folds %s and %s to the same text', (one, other) => expect(foldText(one)).toBe(foldText(other)));

  it('keeps marks that are not accents', () => {
    expect(foldText('か')).not.toBe(foldText('が'));
    expect(foldText('कल')).not.toBe(foldText('काल'));
  });

  it.each([
    ['volcano', ['Volcano', 'Volcanology']],
    ['Volcnao', ['Volcano']],
    ['Dgo', ['Dog']],
    ['einstein', ['Einsteinium', 'Albert Einstein', 'Weinstein']],
    ['einstein albert', ['Albert Einstein']],
    ['Albret Einstien', ['Albert Einstein']],
    ['albret', ['Albert Einstein']],
    ['東京', ['東京都', '東京都庁舎']],
    ['庁舎', ['東京都庁舎']],
    ['มหานคร', ['กรุงเทพมหานคร']],
    ['olog', []],
    ['zebra', []],
    ['%', []],
    ['', []],
  ])('suggests for "%s": %j', (query, expected) => expect(findSimilarTitles(query, TITLES)).toEqual(expected));

  it('ranks equal matches by weight', () => {
    expect(findSimilarTitles('volc', TITLES, 1, (title) => title.length)).toEqual(['Volcanology']);
  });

  const text = (minLength) =>
    fc.string({ unit: fc.constantFrom(...'aAáÄbsSßσΣςł東𠀀\u0301'), minLength, maxLength: 6 });

  it('finds in an index exactly the titles that differ in case or accents', async () => {
    const check = (titles, index) => {
      const query = titles[index % titles.length].toUpperCase();
      fc.pre(foldText(query) !== '');
      const variants = titles.filter((title) => foldText(title) === foldText(query));
      expect(searchTitleIndex(query, createSeek(titles), 0).sort()).toEqual(variants.sort());
    };
    await fc.assert(fc.property(fc.uniqueArray(text(1), { minLength: 1, size: 'medium' }), fc.nat(), check), {
      seed: 1,
    });
  });

  it('finds in an index all that a full scan finds', async () => {
    const word = fc.string({ unit: fc.constantFrom(...'aÁbßłא'), minLength: 2, maxLength: 9, size: 'max' });
    const check = (titles, index, letter) => {
      const query = titles[0].slice(0, index) + letter + titles[0].slice(index + 1);
      const candidates = searchTitleIndex(query, createSeek(titles), 2);
      expect(findSimilarTitles(query, candidates, 99)).toEqual(findSimilarTitles(query, titles, 99));
    };
    const titles = fc.uniqueArray(word, { minLength: 1, maxLength: 45, size: 'max' });
    await fc.assert(fc.property(titles, fc.nat(8), fc.constantFrom('', 'x', 'ab'), check), { seed: 2, numRuns: 300 });
  });
});
