import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio';
import { expect, onTestFinished, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { HttpClient } from '../../src/http/client.js';
import { census, refresh, walk } from '../../src/index.js';
import { MediaWikiSource } from '../../src/sources/mediawiki/source.js';
import {
  CONTACT,
  createSkippingClock,
  createTempDirectory,
  createTempFile,
  readStoredLinks,
  runPhilo,
  startTestServer,
} from '../support/helpers.js';
import { startMediaWiki } from '../support/mediawiki.js';
import { reply } from '../support/server.js';

const createOptions = ({ origin }) => ({
  wiki: origin,
  db: createTempFile(),
  contact: CONTACT,
  clock: createSkippingClock(),
});

test('the sample, walked over HTTP, gives the links of its census', async () => {
  const wiki = await startMediaWiki('data/sample.xml');
  onTestFinished(wiki.close);
  const options = createOptions(wiki);
  await walk({ ...options, count: 5000 });
  // The installer's own main page is newer than the sample's.
  const readLinks = (db) => ({ ...readStoredLinks(db), 'Main Page': null });
  expect(readLinks(options.db)).toEqual(readLinks((await census(['sample'], { db: createTempFile() })).db));
  expect(await refresh(options)).toMatchObject({ changedLinks: 0, failures: [] });
});

test('an audit continues past 500 links, and MediaWiki renders its results as intended', async () => {
  const { origin } = await startTestServer(({ url }, response) => reply(response, url.includes('gone') ? 404 : 200));
  const manyLinks = Array.from({ length: 620 }, (_, i) => `[${origin}/${i} x]`).join(' ');
  const title = "It's ''odd'' & = 1";
  const pages = [
    { title: 'Many', text: manyLinks },
    { title: 'Many/fr', text: `${origin}/gone/fr` },
    { title, text: `[${origin}/gone?a=b&c {{x}}]` },
  ];
  // The installer's main page links to the outside world, so a newer revision empties it.
  pages.push({ title: 'Main Page', text: 'Empty', timestamp: '2099-01-01T00:00:00Z' });
  const wiki = await startMediaWiki(createTempFile('dump.xml', dumpXml(pages)));
  onTestFinished(wiki.close);
  const cwd = createTempDirectory();
  expect(
    (
      await runPhilo(['audit', '--wiki', wiki.origin, '--contact', CONTACT, '--wait-time', '0', '--allow-private'], {
        cwd,
      })
    ).code,
  ).toBe(0);
  const listed = Object.fromEntries(JSON.parse(readFileSync(join(cwd, 'dump.json'), 'utf8')));
  expect([Object.keys(listed), listed.Many.length]).toEqual([[title, 'Many'], 620]);
  const body = new URLSearchParams({
    action: 'parse',
    format: 'json',
    formatversion: '2',
    contentmodel: 'wikitext',
    text: readFileSync(join(cwd, 'result_broken.mediawiki'), 'utf8'),
  });
  const $ = load((await (await fetch(wiki.api, { method: 'POST', body })).json()).parse.text);
  expect([$('.mw-headline a:not(.new)').text(), $('p a.external').attr('href'), $('p').text().trim()]).toEqual([
    title,
    `${origin}/gone?a=b&c`,
    '[1]\u00a0: HTTP 404',
  ]);
});

test("categories, templates' revisions, page properties and the clock come from the API", async () => {
  const pages = [
    { title: 'Category:Cats', text: '[[Category:Big cats]]' },
    { title: 'Category:Big cats', text: '[[Category:Cats]]' },
    { title: 'Template:Box', text: 'Box', timestamp: '2025-01-01T00:00:00Z' },
    { title: 'Template:Alias', redirect: 'Template:Box', timestamp: '2026-01-01T00:00:00Z' },
    { title: 'Help:Cats', text: '[[Category:Cats]]' },
    { title: 'Cat', text: 'It is a [[Lion]].[[Category:Cats]]' },
    { title: 'Lion', text: '[[Category:Big cats]][[Category:Without a page]]' },
  ];
  // Its namespaces have German names.
  const wiki = await startMediaWiki(createTempFile('dump.xml', dumpXml(pages)), "$wgLanguageCode = 'de';");
  onTestFinished(wiki.close);
  using client = new HttpClient({ contact: CONTACT, clock: createSkippingClock(-1) });
  const source = await MediaWikiSource.open(client, new URL(wiki.api));
  expect(Math.abs((await source.getClock()).now() - Date.now())).toBeLessThan(60_000);

  const listCategory = (name, depth) => source.listCategory(name, { depth, maxTitles: 10 });
  for (const name of ['cats', 'Kategorie:Cats', `${wiki.origin}/wiki/Category:Cats`])
    expect(await listCategory(name, 0)).toEqual(['Cat']);
  expect(await listCategory('Cats', 9)).toEqual(['Cat', 'Lion']);
  expect(await listCategory('Without a page', 0)).toEqual(['Lion']);
  await expect(listCategory('Big', 0)).rejects.toMatchObject({ hint: 'Did you mean "Kategorie:Big cats"?' });

  expect(Object.fromEntries(await source.getTemplateRevisions(['Box', 'Alias', 'None', '#if']))).toMatchObject({
    Box: { title: 'Vorlage:Box', editedAt: '2025-01-01T00:00:00.000Z' },
    Alias: { title: 'Vorlage:Box', editedAt: '2026-01-01T00:00:00.000Z' },
    None: null,
    '#if': null,
  });
  // It has no `prop=description`, which must not make the batch fail.
  const [cat] = await Promise.all(['Cat', 'Lion', 'None'].map((title) => source.readLead(title)));
  expect(cat).toMatchObject({ markup: 'wikitext', description: null, wikidataId: null });
});
