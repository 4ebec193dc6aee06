import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/errors.js';
import { extractLinks, firstLink } from '../../src/rule/extract.js';

const url = 'https://en.wikipedia.org/wiki/Zed';
const wrapInPage = (body) =>
  `<html><body><p><a href="/wiki/Menu">x</a></p><div id="mw-content-text"><div class="mw-parser-output">${body}</div></div><p><a href="/wiki/Footer">x</a></p></body></html>`;
const findTitle = (body, rule) => firstLink(wrapInPage(body), { url, rule })?.title ?? null;
const link = (title, attributes = '') => `<a href="/wiki/${title}"${attributes}>x</a>`;
const village = link('Village');

describe('HTML', () => {
  test.each([
    [
      'a protocol-relative URL',
      '<section><p><a rel="mw:WikiLink" href="//en.wikipedia.org/wiki/Village">x</a></p></section>',
    ],
    ['an absolute URL', '<p><a href="https://en.wikipedia.org/wiki/Village">x</a></p>'],
    ['a REST URL', '<p><a href="./Village">x</a></p>'],
    [
      'a hatnote in a section',
      `<section><div class="hatnote">See ${link('Zed_(film)')}.</div><p>${village}</p></section>`,
    ],
    ['an empty paragraph', `<p class="mw-empty-elt"> </p><p>${village}</p>`],
    ['coordinates', `<p><span id="coordinates">${link('Geographic_coordinate_system')}</span></p><p>${village}</p>`],
    ['a respelling', `<p><a href="/wiki/Help:Pronunciation_respelling_key"><i>ZED</i></a> is a ${village}</p>`],
    ['nested parentheses', `<p>Zed (old (rare) ${link('Latin')} name) is a ${village}</p>`],
    ['stray closing brackets', `<p>Zed has 1) a mill and 2) a ${village}</p>`],
    ['an unclosed bracket', `<p>Zed (old ${link('Latin')}</p><p>${village}</p>`],
    ['a bracket in a link', `<p><a class="new" href="/wiki/Red">a (b</a> ${village}</p>`],
    ['full-width brackets', `<p>ゼッド（${link('English')}: Zed）は${village}。</p>`],
    ['italics around a link', `<div role="note">${link('Other')}</div><p><i>${link('Some_Novel')}</i> ${village}</p>`],
    ['italics in a link', `<p><a href="/wiki/Novel"><i>Novel</i></a> ${village}</p>`],
    ['italics on part of a link', '<p><a href="/wiki/Village"><i>Zed</i> village</a></p>'],
    ['a jump within the page', `<p><a href="#Names">x</a> ${link('Zed#Names')} ${village}</p>`],
    ['a fragment', `<p>${link('Village#Europe')}</p>`],
    [
      'red, foreign and external links',
      `<p>${link('No?action=edit&amp;redlink=1')} <a href="https://de.wikipedia.org/wiki/A">x</a> ${link('B', ' class="external"')} ${village}</p>`,
    ],
    [
      'a table, a figure and a footnote',
      `<table><tr><td><p>${link('A')}</p></td></tr></table><figure>${link('B')}</figure><p><sup class="reference">${link('C')}</sup>${village}</p>`,
    ],
    [
      'a hidden part and a hand-written box',
      `<div style="border: 1px solid"><p>${link('A')}</p></div><p><span style="display:none">(${link('B')}</span>${village}</p>`,
    ],
    [
      '3,000 paragraphs before the first link',
      `${'<p>Nothing (here <i>yet</i>.</p>'.repeat(3000)}<h2 id="Coordinates">${link('A')}</h2><p>${village}</p>`,
    ],
  ])('finds the village despite %s', (_, body) => expect(findTitle(body)).toBe('Village'));

  test.each([
    [`<p>${link('Mill_(grinding)')}</p>`, 'Mill (grinding)'],
    [`<p>Zed may mean:</p><ul><li>${link('Zed_River')}</li></ul>`, 'Zed River'],
    [`<p>${link('UTC%2B05:30')} ${village}</p>`, 'UTC+05:30'],
    [
      `<p><span class="noexcerpt nowraplinks">${link('Fellow_of_the_Royal_Society')}</span> ${link('Botanist')}</p>`,
      'Fellow of the Royal Society',
    ],
    [`<p>${link('Zebra')} ${link('Apple')}</p>`, 'Zebra'],
    ['<p>No links.</p>', null],
  ])('%s gives %s', (body, title) => expect(findTitle(body)).toBe(title));

  test('the loose rule takes parentheses and italics, but no hatnote', () => {
    expect(
      findTitle(`<div class="hatnote"><p>${link('A')}</p></div><p>(<i>${link('Latin')}</i>) ${village}</p>`, 'loose'),
    ).toBe('Latin');
  });

  test('a link from HTML is sure, and names no templates', () => {
    expect(firstLink(wrapInPage(`<p>${village}</p>`), { url })).toStrictEqual({
      title: 'Village',
      text: 'x',
      sure: true,
    });
  });

  test('refuses 100,000 nested elements', () => {
    for (const fragment of ['<div></x>', '<b><i>'])
      expect(() => findTitle(fragment.repeat(100_000))).toThrow(/over 1000 deep/);
  });

  test('never throws on random markup, and returns only links that are there', async () => {
    const fragments = [
      '<p>',
      '</p>',
      '<i>',
      '</i>',
      '<div>',
      '</div>',
      '<table>',
      '<li>',
      '(',
      ')',
      '<!--',
      '-->',
      '<a',
      '>',
      '&',
      village,
      link('%E0%A4'),
    ];
    await fc.assert(
      fc.property(fc.array(fc.constantFrom(...fragments), { maxLength: 60 }), (parts) =>
        [null, 'Village', 'Footer'].includes(findTitle(parts.join(''))),
      ),
      { numRuns: 500, seed: 1 },
    );
  });
});

describe('firstLink', () => {
  const body = `<p>(${link('A')} <i>${link('B')}</i>) <i>${link('C')}</i> ${link('D')} ${link('D#X')} ${link('E')}</p>`;

  test.each([
    ['strict', 'D'],
    ['parentheses', 'A'],
    ['italics', 'C'],
    ['nth=2', 'E'],
    ['nth=3', null],
    ['parentheses,nth=2', 'D'],
    ['loose,nth=2', 'B'],
  ])('under %s returns %s', (rule, title) => expect(findTitle(body, rule)).toBe(title));

  test('knows the standard namespaces, and adds the ones that it is given', () => {
    const titles = ['Wikipedia:Verifiability', 'Help:IPA', 'User_talk:A', 'Portal:Cats', 'Hilfe:A', 'Village'];
    const html = `<p>${titles.map((title) => link(title))}</p>`;
    expect(firstLink(html, { url }).title).toBe('Hilfe:A');
    expect(firstLink(html, { url, namespaces: ['Hilfe'] }).title).toBe('Village');
    expect(firstLink(html, { url: 'https://wiki.example.org/wiki/Zed' }).title).toBe('Portal:Cats');
  });

  test('removes the suffix of an article path', () => {
    const html = '<p><a href="/Zed.html">x</a> <a href="/Village.html#X">x</a></p>';
    expect(firstLink(html, { url: 'https://wiki.example.org/Zed.html' }).title).toBe('Village');
  });

  test('returns the same text wherever the page is split into chunks', () => {
    for (let padding = 950; padding < 1030; padding++) {
      const html = `<p>${' '.repeat(padding)}&#40;${link('A')}) <a href="/wiki/R%26D">R&amp;D 𠀀</a></p>`;
      expect(firstLink(html, { url })).toEqual({ title: 'R&D', text: 'R&D 𠀀', sure: true });
    }
  });
});

test('extractLinks returns the prose links with their flags, or those that a rule counts', () => {
  const html = `<div class="hatnote">${link('No')}</div><p>(${link('A')}) ${link('Red', ' class="new"')} ${link('Zed')}
    <i>${link('B')}</i> ${link('Help:No')}</p><h2>${link('No')}</h2><ul><li>${link('A')}</li></ul>`;
  const common = { text: 'x', inParentheses: false, italic: false, sure: true };
  expect(extractLinks(html, { url })).toEqual([
    { ...common, position: 1, title: 'A', inParentheses: true },
    { ...common, position: 2, title: 'B', italic: true },
    { ...common, position: 3, title: 'A' },
  ]);
  expect(extractLinks(html, { url, rule: 'italics' }).map(({ position }) => position)).toEqual([2, 3]);
});

describe.each([firstLink, extractLinks])('$name throws a UsageError', (extract) => {
  test.each([
    ['', { url, rule: 'Strict' }, /unknown term "Strict"/],
    ['', { url, rule: ['strict'] }, /must be a string/],
    ['', { url, rules: 'loose' }, /no option "rules"/],
    ['', { url, namespaces: 'File' }, /namespaces must be an array/],
    ['', { url: 'Zed' }, /url must be/],
    ['', { url: 'mailto:zed' }, /url must be/],
    ['', url, /options must be an object/],
    ['', undefined, /options must be an object/],
    [Buffer.from(''), { url }, /html must be a string/],
  ])('for %j with %j', (html, options, message) => {
    expect(() => extract(html, options)).toThrow(UsageError);
    expect(() => extract(html, options)).toThrow(message);
  });
});
