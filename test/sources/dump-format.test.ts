import { expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census, stats, walk } from '../../src/index.js';
import { readArticles } from '../../src/sources/dump-format.js';
import { createTempFile } from '../support/helpers.js';
import { article } from '../support/small-dump.js';
import { buildZimWiki } from '../support/zim.js';

const XML = dumpXml([
  { ...article('Philosophy', 'A'), timestamp: '2016-03-04T05:06:07Z' },
  { ...article('A', 'Philosophy'), timestamp: '2017-01-02T00:00:00Z' },
]);
const ZIM = buildZimWiki([{ title: 'Philosophy', links: [] }], {
  base: 'https://en.wikipedia.org/wiki/',
  metadata: { Date: '2020-03-31' },
});

test.each([
  ['wiki-20170420.xml', '2017-04-20', XML],
  ['wiki.xml', '2017-01-02', XML],
  ['wiki.zim', '2020-03-31', ZIM],
])('a walk and a census of %s have the date %s', async (name, date, content) => {
  const wiki = createTempFile(name, content);
  for (const { db } of [await census([wiki], { db: createTempFile() }), await walk({ wiki, db: createTempFile() })])
    expect(stats({ db }).dates).toEqual([date, date]);
});

test('reads articles by title, from a history that continues in the next part', async () => {
  const parts = [
    dumpXml([article('A'), { title: 'R', redirect: 'A' }, { ...article('H'), timestamp: '2001-01-01T00:00:00Z' }]),
    dumpXml([{ ...article('H'), id: 9, timestamp: '2009-01-01T00:00:00Z' }, article('Z')]),
  ].map((xml) => createTempFile('part.xml', xml));
  const readRevisions = async (paths, titles, options) =>
    Object.fromEntries(
      [...(await readArticles(paths, titles, options))].map(([title, page]) => [title, page.revision]),
    );
  expect(await readRevisions(parts, ['H', 'R', 'Absent'])).toEqual({ H: 9 });
  expect(await readRevisions(parts, ['H'])).toEqual({ H: 9 });
  expect(await readRevisions(parts, ['H'], { at: '2005-01-01T00:00:00Z' })).toEqual({ H: 3 });
  expect(await readRevisions([parts[0], '/no/such/part.xml'], ['A'])).toEqual({ A: 1 });
  expect(await readRevisions([createTempFile('w.zim', ZIM)], ['Philosophy', 'Absent'])).toEqual({ Philosophy: 1 });
});
