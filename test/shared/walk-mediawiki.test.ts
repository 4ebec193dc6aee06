import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { refresh, walk } from '../../src/index.js';
import { CONTACT, createSkippingClock, createTempFile, readStoredLinks } from '../support/helpers.js';
import { startMediaWiki } from '../support/mediawiki.js';

const START_COUNT = 130;
const createPage = (title, text) => ({ title, text, timestamp: '2020-01-01T00:00:00Z' });
const PAGES = [
  ...['Philosophy', 'Water', 'Town'].map((title) => createPage(title, 'No link.')),
  createPage('Template:Infobox lake', '<table><tr><td>A box</td></tr></table>'),
  createPage('Template:Odd box', '{{#if:{{{kind|}}}|It is a [[Town]].}}'),
  createPage('Category:Lakes', '[[Category:Ponds]]'),
  createPage('Category:Ponds', '[[Category:Lakes]]'),
  ...Array.from({ length: START_COUNT }, (_, index) => {
    const boxes = `${index % 2 ? '{{Infobox lake}}\n' : ''}{{Odd box|name=x${index === 77 ? '|kind=town' : ''}}}`;
    const category = index < 5 ? 'Lakes' : 'Ponds';
    return createPage(`Lake ${index}`, `${boxes}\n'''It''' is [[Water]].\n[[Category:${category}]]`);
  }),
];

test('walks a category of a real MediaWiki whose article path has a suffix, and follows template edits', async () => {
  // Without a parser cache, a template edit shows at once, before the job queue marks its pages as touched.
  const settings = `$wgParserCacheType = CACHE_NONE; $wgJobRunRate = 0; $wgArticlePath = '/wiki/$1.html';
    $path = parse_url($_SERVER['REQUEST_URI'] ?? '', PHP_URL_PATH);
    if (preg_match('~^/wiki/(.+)[.]html$~', $path, $match)) $_GET['title'] = rawurldecode($match[1]);`;
  const wiki = await startMediaWiki(createTempFile('wiki.xml', dumpXml(PAGES)), settings);
  onTestFinished(wiki.close);
  const options = { wiki: wiki.api, db: createTempFile(), contact: CONTACT, clock: createSkippingClock() };
  const countLinksTo = (title) => Object.values(readStoredLinks(options.db)).filter((next) => next === title).length;

  await expect(walk({ ...options, category: 'Seas' })).rejects.toThrow(/Seas/);
  expect(existsSync(options.db)).toBe(false);
  expect(await walk({ ...options, category: 'Lakes' })).toMatchObject({ stats: { basis: 'listed', walks: 5 } });
  expect(await walk({ ...options, category: 'Lakes', depth: 9 })).toMatchObject({ stats: { walks: START_COUNT } });
  expect([readStoredLinks(options.db)['Lake 77'], countLinksTo('Water')]).toEqual(['Town', START_COUNT - 1]);

  const lakeOptions = { ...options, db: createTempFile() };
  await walk({ ...lakeOptions, titles: PAGES.map(({ title }) => title).filter((title) => /^Lake (?!77)/.test(title)) });
  const edit = { action: 'edit', title: 'Template:Infobox lake', text: 'It is about [[Philosophy]].', token: '+\\' };
  await fetch(wiki.api, { method: 'POST', body: new URLSearchParams({ ...edit, format: 'json' }) });
  expect(await refresh(lakeOptions)).toMatchObject({ changedLinks: 64, after: { reached: 64 } });
});
