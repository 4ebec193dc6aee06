import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { paths, stats, walk } from '../../../src/index.js';
import { getDefaultTarget } from '../../../src/titles/default-target.js';
import { parseInputTitle } from '../../../src/titles/titles.js';
import { CDN_MISS, readStoredLinks, SMALL_WIKI, setUpWiki } from '../../support/helpers.js';
import { reply } from '../../support/server.js';
import { anchor } from '../../support/wiki.js';

/** Serves the API at `path` alone, and calls `respondElsewhere` for any other guess. */
function moveApi(wiki, path, respondElsewhere) {
  wiki.intercept = (request, response) => {
    const { pathname, search } = new URL(request.url, wiki.origin);
    if (pathname === path) request.url = `/w/api.php${search}`;
    return pathname !== path && !pathname.startsWith('/wiki/') && respondElsewhere(response);
  };
}

test.each([
  ['a 404', (response) => reply(response, 404)],
  ['a 403', (response) => reply(response, 403)],
  ['a page', (response) => reply(response, 200, '<html><body>Welcome</body></html>')],
  ['a redirect to a page', (response) => reply(response, 301, '', { location: '/wiki/A' })],
])('discovery goes on after a guess that gets %s', async (_, respondElsewhere) => {
  const { wiki, db, options } = await setUpWiki(SMALL_WIKI);
  moveApi(wiki, '/api.php', respondElsewhere);
  await walk({ ...options, wiki: wiki.origin });
  expect(stats({ db })).toMatchObject({ wiki: `${wiki.origin}/api.php`, walks: 8 });
});

function refusePages(wiki, headers = {}) {
  wiki.intercept = ({ url }, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if (url.startsWith('/wiki/')) return reply(response, 403, 'Just a moment', { 'cf-mitigated': 'challenge' });
    const parameters = new URL(url, wiki.origin).searchParams;
    if (parameters.get('action') !== 'parse') return false;
    const { title, links, revision } = wiki.pages.get(parameters.get('page'));
    const text = `<div class="mw-parser-output"><p>It is ${links.map(anchor)}.</p></div>`;
    return reply(response, 200, JSON.stringify({ parse: { title, revid: revision, text } }));
  };
}

test('a wiki that refuses its pages is read through its API', async () => {
  const { wiki, db, options } = await setUpWiki(SMALL_WIKI);
  refusePages(wiki);
  expect(await walk({ ...options, quick: false })).toMatchObject({ complete: true });
  expect(readStoredLinks(db)).toEqual(SMALL_WIKI);
  expect(wiki.pageRequests()).toHaveLength(1);
  expect(await paths(['A'], { ...options, maxAgeHours: 0 })).toMatchObject([{ distance: 2 }]);
});

test('a Wikimedia wiki that refuses its pages is not read through its API', async () => {
  const { wiki, options } = await setUpWiki(SMALL_WIKI);
  refusePages(wiki, CDN_MISS);
  await expect(walk(options)).rejects.toThrow(/refused/);
  expect(wiki.requests.filter(({ url }) => url.includes('action=parse'))).toEqual([]);
});

test.each(['zh-cn', 'zh-hant', 'zh', 'wiki'])('a URL with /%s/ names its title', (part) => {
  const site = { articleUrl: 'https://zh.wikipedia.org/wiki/$1' };
  expect(parseInputTitle(`https://zh.wikipedia.org/${part}/%E5%93%B2%E5%AD%A6`, site)).toBe('哲学');
});

test('a target that the table lacks is found by its language link', async () => {
  const { db, options } = await setUpWiki({ A: 'Wisdom', Wisdom: { english: 'Philosophy' } });
  await walk(options);
  expect(stats({ db })).toMatchObject({ target: 'Wisdom', reached: 2 });
});

test('a Wikipedia is known by its host, where that is not its language', () => {
  const { bh } = JSON.parse(readFileSync('src/titles/default-targets.json', 'utf8'));
  expect(getDefaultTarget({ language: 'bho', articleUrl: 'https://bh.wikipedia.org/wiki/$1' })).toBe(bh);
});
