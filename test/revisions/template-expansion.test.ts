import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getIncludedText, inlineTemplates, listCalledTitles } from '../../src/revisions/template-expansion.js';

const site = { language: 'en', capitalised: true, namespaces: ['Template'] };
const inline = (wikitext, texts) =>
  inlineTemplates(wikitext, new Map(Object.entries(texts).map(([name, text]) => [`Template:${name}`, text])), site);

test.each([
  ['{{a|x|name = [[y|z]] }}', '{{{1}}}, {{{name}}}, {{{2|default}}}, {{{3}}}', 'x, [[y|z]], default, {{{3}}}'],
  ['{{A|1=x=y}}', '{{{1}}}', 'x=y'],
  ['{{ Template:A_ |}}', '({{{1|default}}})', '()'],
  ['{{Other|{{A|x}}}}', '{{#if:{{{1|}}}|[[{{{1}}}]]}}', '{{Other|{{#if:x|[[x]]}}}}'],
  ['{{Other|{{A}}}}', 'x|y', '{{Other|x{{!}}y}}'],
  ['{{A|B}}', '{{{{{1}}}}}', 'inner'],
  ['x{{A}}', '{|\n|}', 'x\n{|\n|}'],
  ['<nowiki>{{A}}</nowiki><!-- {{A}} -->{{A', 'x', '<nowiki>{{A}}</nowiki>{{A'],
  ['{{A}}', '{{A}}', '{{A}}'],
])('inlines %j, where A is %j', (wikitext, text, expected) => {
  expect(inline(wikitext, { A: text, B: 'inner' })).toBe(expected);
});

test('leaves text that calls none of the templates unchanged', async () => {
  const token = fc.constantFrom('{{', '}}', '[[', ']]', '|', '=', 'x', '{', '}', '\n');
  const wikitexts = fc.array(token, { maxLength: 20 }).map((tokens) => tokens.join(''));
  const property = fc.property(wikitexts, (wikitext) => {
    fc.pre(!wikitext.includes('{{{'));
    expect(inline(wikitext, { A: 'y' })).toBe(wikitext);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('lists the templates and modules that a template calls when it is included', () => {
  const text =
    '{{a|{{#invoke:b|f}}}}{{#if:{{{c}}}|{{{{{|safesubst:}}}D}}}}<ref>{{E}}</ref><noinclude>{{F}}</noinclude>';
  expect(listCalledTitles(getIncludedText(text), site)).toEqual(['Template:A', 'Module:B', 'Template:D']);
  expect(getIncludedText('a<onlyinclude>b<includeonly>c</includeonly></onlyinclude>d')).toBe('bc');
});
