import { describe, expect, test } from 'vitest';
import { readHtmlEvents } from '../../src/rule/html.js';
import { findCandidates } from '../../src/rule/rule.js';
import { SentenceTracker } from '../../src/rule/sentence.js';
import { readWikitextEvents } from '../../src/rule/wikitext/reader.js';
import { inferSite } from '../../src/sources/xml/header.js';

const site = inferSite(new URL('https://en.wikipedia.org/'));
const village = '<a href="/wiki/Village">x</a>';

describe('the sentence around a link', () => {
  const readSentence = (events) => {
    const tracker = new SentenceTracker(events);
    findCandidates(tracker.trackEvents(), 'strict').next();
    return tracker.readLinkSentence();
  };
  const ipa = '<span class="IPA">/z/</span>';

  test.each([
    [`Zed (Spanish: Zeda, ${ipa} (${ipa})) is a ${village}.`, 'Zed (Spanish: Zeda) is a x.'],
    [`Zed (${ipa}; born 1950) is a ${village}.`, 'Zed (born 1950) is a x.'],
    [`Zed (${ipa}, [${ipa}]), a ${village}.`, 'Zed, a x.'],
    [`Zed (a: ${ipa}; ${ipa}; b) is a ${village}.`, 'Zed (a; b) is a x.'],
    [`Zed ${ipa}, said /${ipa}/ (&lrm;${ipa}), a ${village}.`, 'Zed, said, a x.'],
    [`ゼッド（${ipa}）は${village}。`, 'ゼッドはx。'],
    [`Zed has 1) a ${village} (old and`, 'Zed has 1) a x (old and'],
  ])('of %s has no empty brackets', (html, sentence) =>
    expect(readSentence(readHtmlEvents(`<p>${html}</p>`, { site, title: 'Zed' })).text).toBe(sentence),
  );

  test.each([
    ["'''Zed''' ({{IPAc-en|z}} {{respell|ZED}}) is a [[village]].", 'Zed is a village.'],
    ["{{nihongo|'''Zed'''|ゼッド}} is a [[village]].", 'Zed (ゼッド) is a village.'],
    ["'''Zed''' ({{langx|de|Z}}) is a [[village]].", 'Zed (…) is a village.'],
  ])('of %s has no empty brackets', (wikitext, sentence) =>
    expect(readSentence(readWikitextEvents(wikitext, site, 'Zed')).text).toBe(sentence),
  );

  test.each([
    ['Zed is old. It is a [[village]]s. No more.', 'It is a «villages».'],
    ['A village, or [[village]] (;) by J. R. Zed.', 'A village, or «village» by J. R. Zed.'],
    ['Zed sang [[Song|Stop! Look (, ) now]] twice. No more.', 'Zed sang «Stop! Look (, ) now» twice.'],
    ['[[Village]]', '«Village»'],
  ])('of %s has the range of the link', (wikitext, expected) => {
    const { text, linkStart, linkEnd } = readSentence(readWikitextEvents(wikitext, site, 'Zed'));
    expect(`${text.slice(0, linkStart)}«${text.slice(linkStart, linkEnd)}»${text.slice(linkEnd)}`).toBe(expected);
  });
});
