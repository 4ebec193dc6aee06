import { expect, test } from 'vitest';
import { census } from '../../src/index.js';
import { createTempFile, queryRows, runPhilo } from '../support/helpers.js';
import { buildZimWiki } from '../support/zim.js';

/** `blockedCount` articles lead through Hub to a missing title, and `otherCount` to Philosophy. */
function createMiniFile(blockedCount, otherCount, metadata = {}) {
  const createPages = (count, link) =>
    Array.from({ length: count }, (_, index) => ({ title: `${link} ${index}`, links: [link] }));
  const pages = [
    { title: 'Philosophy', links: ['Not followed'] },
    { title: 'Hub', links: ['Branches of science', 'Philosophy'] },
    { title: 'Leaf', links: ['Rare'] },
    ...createPages(blockedCount, 'Hub'),
    ...createPages(otherCount, 'Philosophy'),
  ];
  const options = { base: 'https://en.wikipedia.org/wiki/', metadata: { Flavour: 'mini', ...metadata } };
  return createTempFile('mini.zim', buildZimWiki(pages, options));
}

test('a census with many unfinished walks keeps its file, exits 1, and names the titles, the cause and confirm', async () => {
  const [zim, db] = [createMiniFile(16, 1), createTempFile('my wiki.sqlite')];
  const { code, stdout, stderr } = await runPhilo(['census', zim, '--db', db]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('10.0% to 100.0%')]);
  expect(stderr).toMatch(
    /18 walks of 20.*redirects to sections.*"Branches of science" stops 17 walks\n +"Rare" stops 1 walk\n/s,
  );
  expect(stderr).not.toContain('Not followed');
  expect(stderr).toContain(`philo confirm --db '${db}'`);
  expect(queryRows(db, 'SELECT path, url FROM source_files')).toEqual([{ path: zim, url: null }]);
});

test('a few unfinished walks are only a notice, and so are those of a selection', async () => {
  for (const zim of [createMiniFile(0, 300), createMiniFile(16, 1, { Name: 'wikipedia_en_top' })]) {
    const notices = [];
    const { incomplete } = await census([zim], { db: createTempFile(), onNotice: (text) => notices.push(text) });
    expect([incomplete, notices.at(-1)]).toEqual([null, expect.stringContaining('could not be finished')]);
  }
});
