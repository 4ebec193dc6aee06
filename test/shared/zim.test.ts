import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { load } from 'cheerio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createSeededRandom } from '../../src/graph/random.js';
import { census, PhiloError, stats, walk } from '../../src/index.js';
import { ZimContainer } from '../../src/sources/zim/container.js';
import { createTempFile, queryRows, readStoredLinks } from '../support/helpers.js';
import { shared, startLatgalianWiki } from '../support/mediawiki.js';
import { read } from '../support/shared-data.js';
import { buildZimWiki, toZimHref, updateChecksum } from '../support/zim.js';

describe.each(readdirSync(shared('data/zim')))('%s', (name) => {
  const path = shared(`data/zim/${name}`);
  const zimdump = (...args) => execFileSync('zimdump', [...args, path], { maxBuffer: 2 ** 28 });

  test('every entry is what zimdump reads', async () => {
    const container = ZimContainer.open(path);
    onTestFinished(() => container.close());
    const listed = String(zimdump('list', '--details'))
      .split(/^path: /m)
      .slice(1);
    expect(listed.length).toBeGreaterThan(100);
    for (const text of listed) {
      const field = (key) => new RegExp(`^\\* ${key}: +(.*)`, 'm').exec(text)[1];
      const entry = container.readEntry(Number(field('idx')));
      const prefix = container.contentNamespace === 'C' ? '' : `${entry.namespace}/`;
      expect([prefix + entry.path, entry.title || entry.path]).toEqual([text.split('\n')[0], field('title')]);
      expect(container.find(entry.namespace, entry.path)).toEqual(entry);
      if (field('type') === 'redirect') expect(entry.redirect).toBe(Number(field('redirect index')));
      else
        expect((await container.readContent(entry)).equals(zimdump('show', `--idx=${entry.index}`)), entry.path).toBe(
          true,
        );
    }
  });

  test('a census and a walk agree, and every link is sure and has its revision', async () => {
    const { db } = await census([path], { db: createTempFile() });
    const [{ title: target }] = queryRows(db, 'SELECT title FROM pages');
    expect(readStoredLinks((await walk({ wiki: path, db: createTempFile(), target, count: 1000 })).db)).toEqual(
      readStoredLinks(db),
    );
    expect(
      queryRows(db, 'SELECT title FROM pages WHERE revision IS NULL OR (next_url IS NOT NULL AND NOT sure)'),
    ).toEqual([]);
    expect(stats({ db })).toMatchObject({ unfinished: 0, scope: name.includes('_all_') ? null : 'selection' });
  });

  test('seeded damage is an error, and no crash even under a right checksum', async () => {
    const [random, original, damaged] = [createSeededRandom(1), readFileSync(path), createTempFile(name)];
    for (let round = 0; round < 15; round++) {
      // The header and the directory are at the ends.
      const position = Math.floor([random(), random() ** 8, 1 - random() ** 8][round % 3] * (original.length - 20));
      const bytes = Buffer.from(original);
      for (const offset of [0, 1, 2]) bytes[position + offset] ^= 1 + Math.floor(random() * 255);
      writeFileSync(damaged, bytes);
      await expect(census([damaged], { db: createTempFile() })).rejects.toBeInstanceOf(PhiloError);
      writeFileSync(damaged, updateChecksum(bytes));
      await census([damaged], { db: createTempFile() }).catch((error) => expect(error).toBeInstanceOf(PhiloError));
    }
  });
});

async function fetchRenderedPages(wiki) {
  const callApi = async (query) =>
    (await fetch(`${wiki.api}?${new URLSearchParams({ format: 'json', formatversion: 2, ...query })}`)).json();
  const titles = [];
  for (let continuation = {}; continuation;) {
    const response = await callApi({ action: 'query', list: 'allpages', aplimit: 500, ...continuation });
    titles.push(...response.query.allpages.map(({ title }) => title));
    continuation = response.continue;
  }
  const pages = [];
  for (const title of titles) {
    const { parse } = await callApi({
      action: 'parse',
      page: title,
      prop: 'text|revid',
      redirects: 1,
      disableeditsection: 1,
    });
    const [redirect] = parse?.redirects ?? [];
    if (redirect) pages.push({ title, redirect: parse.title + (redirect.tofragment ? `#${redirect.tofragment}` : '') });
    else if (parse) pages.push({ title, revision: parse.revid, body: parse.text });
  }
  return pages;
}

/** Leaves out redirects that lead nowhere, drops boxes, and makes links relative or else plain text. */
function rewriteLikeMwoffliner(pages) {
  const articles = new Set(pages.filter(({ body }) => body).map(({ title }) => title));
  const includedPages = pages.filter(({ title, redirect }) => articles.has(redirect?.split('#')[0] ?? title));
  const includedTitles = new Set(includedPages.map(({ title }) => title));
  for (const page of includedPages.filter(({ body }) => body)) {
    const $ = load(page.body, null, false);
    $('.noprint, .metadata, .ambox').remove();
    for (const link of $('a[href^="/"]:not([href^="//"])').toArray()) {
      const [path, fragment] = link.attribs.href.split('#');
      const title = decodeURIComponent(path.replace('/wiki/', '')).replaceAll('_', ' ');
      if (includedTitles.has(title))
        link.attribs.href = toZimHref(fragment ? `${title}#${fragment}` : title, page.title);
      else $(link).replaceWith($(link).contents());
    }
    page.body = $.html();
  }
  return includedPages;
}

test('the Latgalian Wikipedia, rendered and packed, gives every labelled link', async () => {
  const wiki = await startLatgalianWiki();
  onTestFinished(wiki.close);
  const includedPages = rewriteLikeMwoffliner(await fetchRenderedPages(wiki));
  const zim = createTempFile('ltg.zim', buildZimWiki(includedPages, { base: 'https://ltg.wikipedia.org/wiki/' }));
  const links = readStoredLinks((await census([zim], { db: createTempFile() })).db);
  const labels = read('dumps/ltgwiki-2017-first-links.tsv')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
  expect(labels).toHaveLength(902);
  expect(
    labels
      .filter(([title, next]) => links[title] !== (next || null))
      .map(([title, next]) => [title, next, links[title]]),
  ).toEqual([]);
});
