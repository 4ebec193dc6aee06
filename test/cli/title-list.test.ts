import { csvFormatRows, dsvFormat } from 'd3-dsv';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readTitleList } from '../../src/cli/title-list.js';
import { createTempFile } from '../support/helpers.js';

const readList = (content, options) => readTitleList(createTempFile('list.csv', content), options);
const TITLES = ['Cat', 'Paris, Texas'];
const URLS = ['https://en.wikipedia.org/wiki/Cat', 'https://en.wikipedia.org/wiki/Paris,_Texas'];

test.each([
  ['one title a line', '# Cities\nCat\n\n  Paris, Texas \n'],
  ['the header title', 'title\nCat\n"Paris, Texas"\n'],
  ['the header Article, and an unquoted comma', 'Article\r\nCat\r\nParis, Texas\r\n'],
  ['a caption above one column', 'My list\n\npage\nCat\n"Paris, Texas"'],
  ['quotes around every cell', '"Cat"\n"Paris, Texas"\n'],
  ['commas', 'rank,TITLE,views\n1,Cat,5\n2,"Paris, Texas",7\n'],
  ['commas and spaces', 'rank, title\n1, Cat\n2, "Paris, Texas"\n'],
  ['semicolons', 'sep=;\nTitle;Share\nCat;0,5\nParis, Texas;0,25\n;\n'],
  ['tabs', '#\tpage\n1\tCat\n2\tParis, Texas\n'],
  ['a caption, empty rows and a repeated header', 'Top pages,\n,\ntitle,n\nCat,1\n,\ntitle,n\n"Paris, Texas",2\n'],
  ['empty columns and no header', ',Cat,,\n,"Paris, Texas",,\n'],
  ['a cell of several lines', 'title,note\nCat,"two\nlines"\n"Paris, Texas",\n'],
  ['a title and its URL', `url,title\n${URLS[0]},Cat\n"${URLS[1]}","Paris, Texas"\n`],
  ['wiki links', '[[Cat]]\n* [[:Paris, Texas|Paris]]\n'],
  ['SPARQL literals', '?item\t?title\n<urn:Q1>\t"Cat"@en\n<urn:Q2>\t"Paris, Texas"@en\n'],
  ['UTF-16', Buffer.from('\ufefftitle\tn\r\nCat\t1\r\nParis, Texas\t2\r\n', 'utf16le')],
])('reads a list with %s', (_, content) => {
  expect(readList(content)).toEqual(TITLES);
});

test.each([
  ['a plain list', URLS.join('\n')],
  ['angle brackets', URLS.map((url) => `<${url}>`).join('\n')],
  ['a Wikidata query', `item,itemLabel,article\nQ146,house cat,${URLS[0]}\nQ0,none,\nQ830149,Paris,"${URLS[1]}"`],
])('reads URLs from %s', (_, content) => {
  expect(readList(content)).toEqual(URLS);
});

test.each([
  [['Page, Arizona', 'Paris, Texas']],
  [['1,2-Dichloroethane', '1,3-Butadiene', '20,000 Leagues Under the Seas']],
  [['"Weird Al" Yankovic', '"Heroes"', 'Steins;Gate', "'Allo 'Allo!"]],
  [['Cat', '', 'Page', 'Title']],
])('takes the lines %j as they are', (lines) => {
  expect(readList(lines.join('\n'))).toEqual(lines.filter(Boolean));
});

test("keeps PetScan's namespaces, and drops the apostrophe that guards a formula", () => {
  const table = `"number","title","pageid","namespace"\n"1","'+44_(band)","7",""\n"2","Cats","8","Category"\n`;
  expect(readList(table)).toEqual(['+44_(band)', 'Category:Cats']);
});

test('says so when it takes the title of an article for a header', () => {
  const notices = [];
  expect(readList('Title\nCat', { onNotice: (notice) => notices.push(notice) })).toEqual(['Cat']);
  expect(notices).toEqual([expect.stringContaining('[[Title]]')]);
});

test.each([
  ['Name', 'name,title\nCat,Dr\n"Paris, Texas",Mr'],
  ['name', 'name\nCat\nParis, Texas'],
  ['2', 'a\tCat\nb\tParis, Texas'],
])('the column %s can be chosen', (column, content) => {
  expect(readList(content, { column })).toEqual(TITLES);
});

test.each([
  ['name,views\nCat,5\nDog,7', undefined, 'Its columns are "name", "views".'],
  ['Cat;5\nDog;7', undefined, 'Its columns are "Cat", "5".'],
  ['title,page\nCat,15\nDog,27', undefined, 'Its columns are "title", "page".'],
  ['title,views\nCat,5', 'name', /no column "name".*"title", "views"/],
  ['title\nCat', 'name', 'no column "name"'],
  ['title,views\nParis, Texas,5', undefined, '"Paris", "Texas", "5" has more cells'],
  ['title\n', undefined, 'no titles'],
  [Buffer.from('Cat\nCaf\xe9', 'latin1'), undefined, 'Line 2'],
])('refuses %j with the column %s', (content, column, message) => {
  expect(() => readList(content, { column })).toThrow(message);
});

test('any titles survive any delimiter, column order and line ending', async () => {
  const title = fc.stringMatching(/^[A-Z"][a-z,;" 1é]{0,12}[a-z"]$/);
  const formats = fc.constantFrom(csvFormatRows, dsvFormat(';').formatRows, dsvFormat('\t').formatRows);
  const property = fc.property(
    fc.array(title, { minLength: 1 }),
    formats,
    fc.boolean(),
    fc.constantFrom('\n', '\r\n'),
    (titles, formatRows, isReversed, lineEnding) => {
      const rows = [['title', 'n'], ...titles.map((cell) => [cell, '1,5'])];
      const table = formatRows(rows.map((row) => (isReversed ? row.toReversed() : row)));
      expect(readList(table.replaceAll('\n', lineEnding))).toEqual(titles);
    },
  );
  await fc.assert(property, { seed: 1 });
});
