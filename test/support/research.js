import * as fc from 'fast-check';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census, walk } from '../../src/index.js';
import { createTempFile } from './helpers.js';

/** Writes a dump. Each article is its link, a list of links, null, or `{ text }` or `{ redirect }`. */
export function createDump(articles) {
  const toPage = ([title, article]) => {
    if (article?.constructor === Object) return { title, ...article };
    const links = [article ?? []].flat().map((link) => `[[${link}]]`);
    return { title, text: `It is ${links.join(' or ')}.` };
  };
  return createTempFile('wiki.xml', dumpXml(Object.entries(articles).map(toPage)));
}

export const createCensusFile = async (articles, options) =>
  (await census([createDump(articles)], { db: createTempFile(), ...options })).db;

/** By default, every article of a small wiki is a random start. */
export const createWalkFile = async (articles, options) =>
  (await walk({ wiki: createDump(articles), db: createTempFile(), ...options })).db;

export const FILE_KINDS = [
  ['a walk file', createWalkFile],
  ['a census', createCensusFile],
];

const TITLES = ['Philosophy', 'A', 'B', 'C', 'D', 'E', 'F'];

/** Random articles with several links each, among them self-links, repeats, a redirect and a red link. */
export const arbitraryWiki = fc
  .array(fc.array(fc.constantFrom(...TITLES, ...TITLES, 'Alias', 'Red'), { maxLength: 5, size: 'max' }), {
    minLength: TITLES.length,
    maxLength: TITLES.length,
  })
  .map((links) => ({
    ...Object.fromEntries(TITLES.map((title, index) => [title, links[index]])),
    Alias: { redirect: 'A' },
  }));
