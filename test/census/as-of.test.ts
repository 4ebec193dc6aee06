import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { DUMP_FOOTER, dumpHeader, dumpXml } from '../../scripts/dump-xml.js';
import { census } from '../../src/index.js';
import { createTempFile, queryRows, readStoredLinks, runPhilo } from '../support/helpers.js';
import { readStats } from '../support/small-dump.js';

/** A revision is `[year, text, more XML]`. A text of null is hidden. */
function page(title, revisions, redirectTarget = '') {
  const xml = revisions.map(([year, text, more = '']) => {
    const content = text === null ? '<text deleted="deleted" />' : `<text>${text}</text>`;
    return `<revision><id>${year}</id><timestamp>${year}-06-01T12:00:00Z</timestamp>${more}${content}</revision>`;
  });
  return `<page><title>${title}</title><ns>0</ns>${redirectTarget && `<redirect title="${redirectTarget}" />`}${xml.join('')}</page>`;
}
const history = (...pages) => dumpHeader() + pages.join('') + DUMP_FOOTER;
const takeCensusAt = (xml, time, name = 'history.xml') =>
  census([createTempFile(name, xml)], { db: createTempFile(), at: time });

const WIKI = history(
  page('Philosophy', [[2001, '[[Egg]]']]),
  page('Egg', [
    [2001, '[[Philosophy]]'],
    [2010, '[[Later]], [[Hen]]'],
    [2020, '[[Alias]]'],
  ]),
  page('Hen', [
    [2001, '[[Alias]]'],
    [2012, null],
    [2014, '[[Egg]]'],
  ]),
  page(
    'Alias',
    [
      [2001, '#REDIRECT [[Egg]]'],
      [2008, '#REDIRECT [[Philosophy]]'],
      [2019, '#REDIRECT [[Hen]]'],
    ],
    'Hen',
  ),
  page(
    'Merged',
    [
      [2001, '[[Old name]], [[Egg]]'],
      [2016, '#REDIRECT [[Hen]]'],
    ],
    'Hen',
  ),
  page(
    'Old name',
    [[2018, '#REDIRECT [[New name]]', '<comment>verschob die Seite [[Old name]] nach [[New name]]</comment>']],
    'New name',
  ),
  page('New name', [[2001, '[[Hen]]']]),
  page('Later', [[2015, '[[Egg]]']]),
);

test('gives the pages, links and redirects of the time', async () => {
  const then = { Philosophy: 'Egg', Merged: 'New name', 'New name': 'Hen' };
  expect(readStoredLinks((await takeCensusAt(WIKI, '2005-01-01')).db)).toEqual({
    ...then,
    Egg: 'Philosophy',
    Hen: 'Egg',
  });
  const { db } = await takeCensusAt(WIKI, '2011-01-01');
  expect(readStoredLinks(db)).toEqual({ ...then, Egg: 'Hen', Hen: 'Philosophy' });
  // The link that was passed over may have led to a page that has been deleted since.
  expect(queryRows(db, "SELECT revision, sure FROM pages WHERE title = 'Egg'")).toEqual([{ revision: 2010, sure: 0 }]);
  expect(readStats(await takeCensusAt(WIKI, '2013-01-01'))).toMatchObject({
    walks: 1,
    unfinished: 4,
    asOf: '2013-01-01T23:59:59.999Z',
  });
  expect(readStoredLinks((await takeCensusAt(WIKI, '2021-01-01')).db)).toEqual(
    readStoredLinks((await takeCensusAt(WIKI)).db),
  );
});

test('a time includes its own second, and the file is named after it', async () => {
  expect(readStoredLinks((await takeCensusAt(WIKI, '2010-06-01T12:00:00')).db).Egg).toBe('Hen');
  expect(readStoredLinks((await takeCensusAt(WIKI, '2010-06-01T11:59:59')).db).Egg).toBe('Philosophy');
  expect(await runPhilo(['census', createTempFile('history.xml', WIKI), '--at', '2005-01-01'])).toMatchObject({
    stdout: expect.stringContaining('as of 2005-01-01'),
    stderr: expect.stringContaining('wiki.invalid-census-at-2005-01-01.sqlite'),
  });
});

test('finds the revision in a history that is too long for one batch, in any order', async () => {
  const years = Array.from({ length: 12 }, (_, i) => 2002 + i);
  const others = years.map((year) => page(`Y${year}`, [[2001, '']]));
  const revisions = years.map((year) => [year, `[[Y${year}]] ${'x'.repeat(400_000)}`]);
  const orders = fc.shuffledSubarray(revisions, { minLength: years.length });
  await fc.assert(
    fc.property(orders, fc.constantFrom(2001, ...years), async (order, year) => {
      const { db } = await takeCensusAt(history(page('H', order), ...others), `${year}-12-31`);
      expect(readStoredLinks(db).H).toBe(year === 2001 ? undefined : `Y${year}`);
    }),
    { numRuns: 4, seed: 1 },
  );
});

test('joins a history that is split over parts', async () => {
  const parts = [
    createTempFile('w-p1p2.xml', history(page('A', [[2001, '']]), page('B', [[2001, '']]))),
    createTempFile(
      'w-p3r1r2.xml',
      history(
        page('H', [
          [2001, '#REDIRECT [[B]]'],
          [2003, '[[A]]'],
        ]),
      ),
    ),
    createTempFile('w-p3r3r4.xml', history(page('H', [[2005, '[[B]]', '<parentid>2003</parentid>']]))),
  ];
  const readLinkAt = async (time) => readStoredLinks((await census(parts, { db: createTempFile(), at: time })).db).H;
  expect([await readLinkAt('2002-01-01'), await readLinkAt('2004-01-01'), await readLinkAt('2006-01-01')]).toEqual([
    undefined,
    'A',
    'B',
  ]);
});

test.each([0, 600_000])('a link to a title that a page got later is not sure, with texts of %i bytes', async (size) => {
  const text = 'x'.repeat(size);
  const moved = [
    [2001, text],
    [2010, text, '<comment>moved [[Ré (film)]] to [[Ré]]</comment>'],
    ...[2011, 2012, 2013, 2014].map((year) => [year, text]),
  ];
  const xml = history(page('A', [[2001, '[[Ré]]']]), page('Ré', moved));
  const readSureAt = async (time) =>
    queryRows((await takeCensusAt(xml, time)).db, "SELECT sure FROM pages WHERE title = 'A'")[0].sure;
  expect([await readSureAt('2005-01-01'), await readSureAt('2012-01-01')]).toEqual([0, 1]);
});

test('reports what the dump cannot show', async () => {
  const cut = history(
    page('A', [
      [2001, '[[B]]'],
      [2002, '[[B]]'],
    ]),
    page('B', [[2010, '[[A]]', '<parentid>7</parentid>']]),
  );
  expect(readStats(await takeCensusAt(cut, '2005-01-01'))).toMatchObject({ walks: 0, unfinished: 2 });
  await expect(takeCensusAt(dumpXml([{ title: 'A', text: '' }]), '2005-01-01')).rejects.toThrow(
    /only each page's last revision/,
  );
  await expect(takeCensusAt(WIKI, '2026-01-01', 'w-20250101-history.xml')).rejects.toThrow(/dump is of 2025-01-01/);
  expect((await runPhilo(['census', createTempFile('h.xml', WIKI), '--at', '2024-01-01'])).stderr).toMatch(
    /no revision after 2020-06-01/,
  );
  await expect(takeCensusAt(WIKI, '1999-01-01')).rejects.toThrow(/no articles of that time/);
  await expect(takeCensusAt(WIKI, 'last year')).rejects.toThrow(/no date/);
});
