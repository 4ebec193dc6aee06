import { expect, onTestFinished, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { paths } from '../../src/index.js';
import { CONTACT, createSkippingClock, createTempFile } from '../support/helpers.js';
import { startMediaWiki } from '../support/mediawiki.js';

test.for([0, 500])(
  'a plain MediaWiki with %i more pages finds titles in another case or with a typo',
  async (extraCount) => {
    const titles = [
      'Philosophy',
      'Albert Einstein',
      'Łódź',
      'Δυτική Σιβηρία',
      'Bay of Biscay',
      'Café',
      'Volcano',
      'Dog',
    ];
    titles.push(...Array.from({ length: extraCount }, (_, i) => `Va ${i}`));
    const wiki = await startMediaWiki(
      createTempFile('dump.xml', dumpXml(titles.map((title) => ({ title, text: `${title}.` })))),
    );
    onTestFinished(wiki.close);
    const options = { wiki: wiki.origin, contact: CONTACT, clock: createSkippingClock() };
    const results = await paths(['ALBERT einstein', 'ŁÓDŹ', 'δυτική σιβηρία', 'BAY OF BISCAY', 'cafe'], options);
    expect(results.map(({ hops }) => hops[0].title)).toEqual(titles.slice(1, 6));
    // An import builds no search index, so a word inside a title is found only on a wiki that can be listed whole.
    const expectedSuggestions = {
      Volcnao: 'Volcano',
      Dgo: 'Dog',
      ...(extraCount === 0 && { einstein: 'Albert Einstein' }),
    };
    for (const [input, title] of Object.entries(expectedSuggestions))
      await expect(paths([input], options)).rejects.toThrow(`Did you mean "${title}"`);
  },
);
