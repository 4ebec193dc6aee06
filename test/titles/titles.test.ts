import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inferSite } from '../../src/sources/xml/header.js';
import { listSpellings, normalizeTitle, parseInputTitle, titleToUrl, urlToTitle } from '../../src/titles/titles.js';

const site = inferSite(new URL('https://en.wikipedia.org/'));

describe('titles', () => {
  test('are spelled as MediaWiki spells them', () => {
    expect(titleToUrl("A's ;@$!*(),/~: +?&%é $&", site)).toBe(
      'https://en.wikipedia.org/wiki/A%27s_;@$!*(),/~:_%2B%3F%26%25%C3%A9_$%26',
    );
  });

  test.each(['/wiki/$1', '/$1.html', '/wiki/$1/', '/index.php?title=$1&x=1', '/?page=$1'])(
    'survive a round trip through %s',
    async (path) => {
      const site = { articleUrl: `https://wiki.example.org${path}` };
      await fc.assert(
        fc.property(
          fc.string({
            unit: fc.oneof(
              fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
              fc.constantFrom(...'%?&+/\\. _', '.html'),
            ),
          }),
          (text) => {
            const title = normalizeTitle(text);
            fc.pre(title !== null && normalizeTitle(title) === title);
            expect(urlToTitle(titleToUrl(title, site), site)).toBe(title);
          },
        ),
        { numRuns: 300, seed: 1 },
      );
    },
  );

  test.each([
    ['red dwarf', ['Red dwarf']],
    [' Red_dwarf ', ['Red dwarf']],
    ['Red Dwarf', ['Red Dwarf']],
    ['https://en.m.wikipedia.org/wiki/Caf%C3%A9#Food', ['Café']],
    ['en.wikipedia.org/wiki/AC/DC', ['AC/DC']],
    ['https://en.wikipedia.org/w/index.php?title=R%26D&oldid=1', ['R&D']],
    ['100%', ['100%']],
    ['ß', ['ß']],
    ['ქართული', ['ქართული', 'Ქართული']],
  ])('%s may mean %j', (input, titles) => expect(listSpellings(parseInputTitle(input, site), site)).toEqual(titles));
});
