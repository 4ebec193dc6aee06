import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findCandidates } from '../../src/rule/rule.js';
import { readWikitextEvents } from '../../src/rule/wikitext/reader.js';
import { listParameterNames } from '../../src/rule/wikitext/templates.js';
import { inferSite } from '../../src/sources/xml/header.js';
import { createPrefixReader } from '../../src/sources/xml/text.js';

const createSite = (language) => inferSite(new URL(`https://${language}.wikipedia.org/`));
const listCandidates = (text, { rule = 'strict', site = createSite('en'), title = 'Zed' } = {}) => [
  ...findCandidates(readWikitextEvents(text, site, title), rule),
];
const findFirst = (text, options) => listCandidates(text, options)[0];

describe('the first link', () => {
  test.each([
    ['nested templates', '{{Infobox|a={{b|[[A]]}}|c={{{1|[[B]]}}}}}\nThe [[village]]'],
    ['nested tables', '{|\n|[[A]]\n{|\n|[[B]]\n|}\n|[[C]]\n|}\nThe [[village]]'],
    ['files with captions', '[[File:A.jpg|thumb|[[A]]]][[Image:B|[[B]]]][[Bild:C.png|mini|[[C]] x]] [[village]]'],
    ['comments, refs and nowiki', '<!-- [[A]] {{ --><ref name=a/><ref>[[B]]</ref><nowiki>[[C]]</nowiki> [[village]]'],
    ['braces in a comment in a template', '{{a|<!-- }} -->[[A]]}} [[village]]'],
    ['quote runs', "'''''[[A]]''''' ''[[B]]'' [[C|''c'']] '''[[village]]'''"],
    ["l'''amour''", "Of l'''[[A]]'' and [[village]]"],
    ['italics that only the end of the line explains', "Of l'''[[A]] and [[B]], ''[[village]]"],
    ['italics left open at the end of a line', "''[[A]]\n[[village]]"],
    ['entities', 'Zed &#40;[[A]]&#x29; is a [[vill&#97;ge]]'],
    ['categories and external links', '[[Category:A]] [https://example.org (x] [[:en:village#B|x]]'],
    ['headings and preformatted lines', '== [[A]] ==\n [[B]]\n* [[village]]'],
    ['unclosed markup', '{{a [[b <ref> <span [[village]]'],
    [
      'a hidden span and a hand-written table',
      '<table><tr><td>[[A]]</table>\n<span style="display:none">[[B]]</span>[[village]]',
    ],
    ['italic tags', '[[A|<i lang=fr>a</i>]] <span style="font-style:italic"><span>a</span> [[B]]</span> [[village]]'],
    ['an empty label', "'''Zorp''' is a [[Mill (building)|]] by a [[village]]."],
    ['a table that a template closes', "{|\n| [[Town]]\n{{end}}\nThe '''cup''' is in a [[village]]."],
    ["a definition on its term's line", '; Old [[A]] : a [[village]]\n; New sense\n: a [[lake]]'],
    ['a line of only a hard space', 'Zed (a\n&nbsp;\n[[A]]) [[village]]'],
    ['a line that only starts like a heading', '= a [[village]]'],
    ['closing braces in a link in a template', '{{a|[[A|}}]] [[B]]}} [[village]]'],
    ['text for other pages', '<includeonly>[[A]]</includeonly><noinclude>[[village]]</noinclude>'],
    ['a parenthesis over two lines', 'Zed (a\n<!-- c -->\n[[A]]) [[village]]'],
  ])('finds the village despite %s', (_, text) => expect(findFirst(text).title).toBe('Village'));

  test('is followed by the other links of its line, each judged by itself', () => {
    const text = "'''Zed''' is a [[village]] (by [[A]]) in ''[[B]]''<ref>[[C]]</ref> and [[d|D]]s\nor [[E]]";
    expect(listCandidates(text).map(({ text, sure }) => [text, sure])).toEqual([
      ['village', true],
      ['Ds', true],
      ['E', true],
    ]);
  });

  test('may be a subpage, but not on Wikipedia', () => {
    const site = inferSite(new URL('https://wiki.example.org/'));
    const titles = (text, options) => listCandidates(text, options).map(({ title, sure }) => [title, sure]);
    expect(titles('[[/Setup|x]] [[../Use/]]', { site, title: 'Guide/A' })).toEqual([
      ['Guide/A/Setup', false],
      ['Guide/Use', false],
    ]);
    expect(
      titles("This '''guide''' starts with [[/Setup|the set-up]] of a [[mill]].", { site, title: 'Guide' })[0],
    ).toEqual(['Guide/Setup', false]);
    expect(titles('[[/dev/null]]')).toEqual([['/dev/null', false]]);
  });
});

describe('a link is sure', () => {
  test.each([
    ['before the bold title', "In a [[village]], '''Zed'''"],
    ['in a later paragraph', "'''Zed''' is small.\n\nIt is a [[village]]"],
    ['with no bold title', '{{Short description|A}}\n{{Infobox river}}\nA [[village]]'],
    ['in a list', 'Zed may mean:\n== Places ==\n{{main|A}}\n* a [[village]]'],
    ['after a table', "{| class=infobox\n|-\n| [[A]]\n|}\n'''Zed''' is a [[village]]"],
    ['after a footnote, and any template in parentheses', "'''Zed'''{{efn|[[A]]}} ({{langx|de|Z}}) is a [[village]]"],
    ['after pronunciations', "'''Zed''' {{IPA|pl|z|}} {{IPA-de|z}} {{audio|Z.ogg|say}} is a [[village]]"],
    ['after a Japanese name', "{{nihongo|'''Zed'''|ゼッド|Zeddo|[[A]]|lead=yes}} is a [[village]]"],
    [
      'after templates that show plain text',
      "'''{{lang|fr|Zède}}'''{{'s}} {{convert|3|km}} {{nowrap|a {{circa|1900}}}} [[village]]",
    ],
  ])('%s', (_, text) => expect(findFirst(text)).toMatchObject({ title: 'Village', sure: true }));

  test("by the templates of the wiki's own language", () => {
    const text = "{{japonais|'''Zed'''|ゼッド}}, né le {{date-|1|mai|1950}} au 12{{e}} [[village]]";
    expect(findFirst(text, { site: createSite('fr') }).sure).toBe(true);
    expect(findFirst(text).sure).toBe(false);
  });
});

describe('a link is not sure', () => {
  test.each([
    ['an unknown template in the sentence', "'''Zed''' is {{kind of|town}} near a [[village]]"],
    ['quotes on a line that a language link joins to it', "'''Zed''' is a [[village]]\n[[de:Zed]] ''a b''' c"],
    ['quotes in a skipped element', "<span class=IPA>'''a'''</span> '''''b [[A|'''a''']]\n[[village]]"],
    ['an unexpanded call in a cell', '{|\n| {{Infobox|a={{subst:b|c}}}}\n! [[A]]\n|}\nA [[village]]'],
    ['footnotes in a table', 'A<ref><table></ref>\n{|\n| <references/>\n|}\nA [[village]]'],
    ['quotes that join in a caption', "[[File:A.png|a''__NOTOC__''b]] A [[village]]"],
    ['a template that links', "'''Zed''' {{post-nominals|FRS}} is a [[village]]"],
    ['a template that is told to link', "'''Zed''' is {{convert|3|km|lk=on}} from a [[village]]"],
    ['a link in a template', "'''Zed''' is a {{lang|fr|[[village]]}}"],
    ['a bracket that a template leaves open', "'''Zed''' ({{other|a)}} [[A]]) [[village]]"],
    ['a template in an italic label', "'''Zed''' is a [[village|{{lang|fr|x}}]]"],
    ['a letter that may join an italic link', "'''Zed''' is a [[A|''a'']]é [[village]]"],
    ['a parser function', "{{#if:a|[[A]]}}\n'''Zed''' is a [[village]]"],
    ['a transcluded article', "{{:Other}}\n'''Zed''' is a [[village]]"],
    ['markup for two scripts', "'''Zed''' is -{zh-hant:[[A]];zh-hans:[[B]]}-"],
    ['hand-written HTML', "<table></table>\n'''Zed''' is a [[village]]"],
    ['an unknown tag', "'''Zed''' is <phonos>a [[village]]</phonos>"],
    ['tags that overlap', '<i>a <b>b</i></b> [[village]]'],
    ['text in no cell', "{|\n[[A]]\n|-\n| a\n|}\n'''Zed''' is a [[village]]"],
    ['a table that a template may have opened', "{{start box}}\n| '''Zed''' is a [[village]]\n|}"],
    ['a figure, which may end a parenthesis', 'Zed (a [[File:A.jpg|thumb]] [[A]]) [[village]]'],
    ['a category, which joins two paragraphs', 'Zed (a\n\n[[Category:A]]\n[[village]]'],
    ['a bracket that a template leaves open as an entity', "'''Zed''' ({{other|&#40;}}) [[village]]"],
    ['a table that a template opens in a cell', "{|\n| {{other|<table>}}\n|}\n'''Zed''' is a [[village]]"],
    ['a caption whose prefix may be no namespace', "[[Picture:A.jpg|thumb|[[A]]]]\n'''Zed''' is a [[village]]"],
    ['a caption with a poem', "[[File:A.jpg|thumb|<poem>a</poem>[[A]]]] '''Zed''' is a [[village]]"],
    ['a box that leaves italics open in the sentence', "'''Zed''' {{Infobox|a=''b}} is a [[village]]"],
    ['an unknown box, which may end a parenthesis', "'''Zed''' ({{Some box|a=b}} [[A]]) [[village]]"],
    ['a clean-up tag around a link', "'''Zed''' is {{clarify|text=a [[town]]}} near a [[village]]"],
    ['a date in two calendars', "'''Zed''', born {{OldStyleDate|1 May|1800|19 April}} in a [[village]]"],
    ['a bracket in a bare URL', 'Zed http://example.org/a_(b [[A]]) [[village]]'],
  ])('after %s', (_, text) => expect(findFirst(text).sure).toBe(false));

  test.each(['({{langx|de|Z}})', '{{nihongo|Z|ゼッド|lead=yes}}'])('after %s under the loose rule', (template) => {
    expect(findFirst(`'''Zed''' ${template} is a [[village]]`, { rule: 'loose' }).sure).toBe(false);
  });

  test('after a French date, which was a link in some years and not in others', () => {
    expect(findFirst("'''Zed''', né le {{date|1 mai 1950}} à [[Paris]]", { site: createSite('fr') }).sure).toBe(false);
  });
});

describe('an unknown template on a line of its own', () => {
  const lead = "'''Zed''' is a [[village]]";

  test.each([
    [`{{Hinduism}}\n\n${lead}`, 'Hinduism'],
    [`{{template:some_box\n| a = [[A]]\n}}${lead}`, 'Some box'],
    [`{{Some note|A}}\n:''See [[A]].''\n${lead}`, 'Some note'],
  ])('is assumed to be a box in %j', (text, name) =>
    expect(findFirst(text)).toMatchObject({ sure: true, templates: [name], assumedBoxes: [name] }),
  );

  test.each([
    ['its name says so', `{{Year lead}}\n${lead}`],
    ['it writes the lead of a year', "{{Year lead|1416}}\n\n'''1416''' is known for a poor [[harvest]]."],
    ['it has a list as an argument', `{{Columns|\n* [[A]]\n}}\n${lead}`],
    ['it has only unnamed arguments, and an empty line follows', `{{Year|1416}}\n\n${lead}`],
    ['no bold title follows', '{{Some box\n| a = b\n}}\nIt lies by a [[village]]'],
    ['a heading follows', `{{Hinduism}}\n== History ==\n${lead}`],
    ['the prose has begun', "'''Zed''' is small.\n{{Hinduism}}\nA [[village]]"],
  ])('may write prose if %s', (_, text) => expect(findFirst(text).sure).toBe(false));

  test('may have a name that only Wikipedia is known to use for a box', () => {
    const text = `{{About|A}}\n{{Infobox river}}\n{{DISPLAYTITLE:zed}}\n${lead}`;
    const site = inferSite(new URL('https://wiki.example.org/'));
    expect(findFirst(text).assumedBoxes).toEqual([]);
    expect(findFirst(text, { site })).toMatchObject({ sure: true, assumedBoxes: ['About', 'Infobox river'] });
    expect(findFirst(text, { site: { ...site, name: 'Wikipedia' } }).assumedBoxes).toEqual([]);
  });

  test('is named once, with the known ones, and only for the links after it', () => {
    const links = listCandidates(
      "{{about|A}}\n{{Infobox_river|a={{b}}}}\n{{X}}\n{{x}}\n'''Zed'''{{efn|a}} [[A]]{{cn}} [[B]]",
    );
    expect(links.map(({ templates }) => templates.join())).toEqual([
      'About,Infobox river,X,Efn',
      'About,Infobox river,X,Efn,Cn',
    ]);
    expect(links[0].assumedBoxes).toEqual(['X']);
    expect(findFirst('[[A]]')).toMatchObject({ templates: [], assumedBoxes: [] });
  });
});

test.each([
  ['ru', '{{НП}}', true],
  ['ru', '{{нП}}', true],
  ['ru', '{{нп|А}}', false],
  ['fr', '{{ind|2}}', true],
  ['fr', '{{IND}}', false],
  ['fr', '{{VIe}}', true],
  ['fr', '{{VIE}}', false],
  ['en', '{{Cn}}', true],
  ['en', '{{EM|a}}', false],
  ['en', '{{PAGENAME}}', true],
  ['en', '{{Pagename}}', false],
])(
  'a template name is case-sensitive after its first letter: in %s, a link after %s has sure = %s',
  (language, call, sure) => {
    expect(findFirst(`'''Zed''' ${call} is a [[village]]`, { site: createSite(language) }).sure).toBe(sure);
  },
);

test('a template name keeps its first letter on a wiki that does not capitalise titles', () => {
  const site = { ...createSite('en'), capitalised: false };
  expect(findFirst('{{some box}}\n[[a]] b', { site }).templates).toEqual(['some box']);
});

test('each template call before a link has the names of its non-empty parameters', () => {
  const { templateCalls } = findFirst(
    "{{Box|kind = a|b={{c|d=e}}|empty=|[[f|g]]}}\n{{Box}}\n'''Zed''' [[A]] {{later|h}}",
  );
  expect(templateCalls.map(listParameterNames)).toEqual([['1', 'b', 'kind'], []]);
});

test('certain interwiki links are skipped without a lookup, but only on a Wikipedia', () => {
  const text = 'A [[wikt:a]] [[:de:B]] [[Commons:C]] [[s:D]] [[re:publica]] [[It: E]] [[en:F]]';
  expect(listCandidates(text).map(({ title }) => title)).toEqual(['Re:publica', 'It: E', 'F']);
  expect(listCandidates(text, { site: inferSite(new URL('https://wiki.example.org/')) })).toHaveLength(7);
});

describe('any text', () => {
  test.each([
    ...[
      '{{',
      '[[',
      '[[a|',
      '{{a|[[',
      '{{a|-{',
      '{{a|\n==',
      '{{nowrap|',
      '{',
      '[',
      '{{a}}',
      '[[File:a|',
      '[[Category:a]] ',
      '<!--a-->',
    ],
    ...['<ref>', '<ref ', '<div class="hatnote">', '<span style="display:none">', '<i>', '<includeonly ', '<math>'],
    ...['[[a]] ', "[[a]] ''b", '[[a]]<ref>', '\n<!--a--> ', '_', ']'],
    ...['{|\n', '{|\n{{a}}\nb\n', '{|\n{{\n|}\n', "''", '(', '[//a ', '://', '__', '-{', ';a:', ' ', '\n'],
  ])('reads %j 100,000 times', (fragment) =>
    expect(listCandidates(`[[village]]\n\n${fragment.repeat(100_000)}`)[0].title).toBe('Village'),
  );

  test.each([
    ['{{nowrap|', '}}'],
    ['[[a|', ']]'],
    ['[[a{{b|', '}}]]'],
    ['{|\n', '|}\n'],
  ])('reads %j nested 50,000 deep', (open, close) => {
    expect(findFirst(`[[village]]\n\n${open.repeat(50_000)}${close.repeat(50_000)}`).title).toBe('Village');
  });

  test.each(['[//', '<b ', '{{', '[[', '<ref name=', '&'])('reads %j and two million letters', (opener) => {
    expect(listCandidates(`[[village]] ${opener}${'a'.repeat(2_000_000)}`)).toHaveLength(1);
  });

  test('stops naming templates after 200, and is then not sure', () => {
    const links = listCandidates(Array.from({ length: 50_000 }, (_, i) => `{{Infobox ${i}}}\n[[A]] a\n\n`).join(''));
    expect(links.map(({ sure }) => sure).indexOf(false)).toBe(200);
    expect(links.at(-1).templates).toHaveLength(200);
  });

  test('reading by prefixes gives the same candidates as reading the complete text', async () => {
    const fragments = [
      '{{',
      '}}',
      '[[',
      ']]',
      '[[A]]',
      '[[B|b]]',
      '\n',
      '\n',
      '\n\n',
      "''",
      "'''",
      '(',
      ')',
      '<ref>',
      '</ref>',
      '<!--',
      '-->',
      '{|',
      '|}',
      '* ',
      'x',
      '[[File:a|',
      '<div class=hatnote>',
      '</div>',
      '<span class=IPA>',
      '</span>',
      '{{a}}',
      '{{nowrap|',
      '<includeonly>',
      '</includeonly>',
      '-{',
      '}-',
      '\n==',
      '{{end}}',
      ' ',
    ];
    await fc.assert(
      fc.property(fc.array(fc.constantFrom(...fragments), { maxLength: 60, size: 'max' }), (parts) => {
        const xml = Buffer.from(parts.join('').replaceAll('<', '&lt;'));
        expect(listCandidates(createPrefixReader(xml, [0, xml.length]))).toEqual(listCandidates(parts.join('')));
      }),
      { numRuns: 3000, seed: 1 },
    );
  });
});
