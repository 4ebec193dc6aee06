import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { followLinks, getRandomTitle, suggestTitles } from '../../../src/browser.js';
import { paths, why } from '../../../src/index.js';
import { browserPath, launchBrowser } from '../../support/browser.js';
import { bundleLibrary, followInPage, openLibraryPage } from '../../support/browser-library.js';
import { SMALL_WIKI, setUpWiki } from '../../support/helpers.js';
import { reply } from '../../support/server.js';
import { anchor } from '../../support/wiki.js';

const MARKUP_TITLE = `"It's" &amp; 100% AC/DC?`;
const ARTICLES = {
  ...SMALL_WIKI,
  Start: ['Start', 'Missing', 'Back', 'Help:Contents', 'Alias'],
  Back: { redirect: 'Start' },
  Alias: { redirect: MARKUP_TITLE },
  [MARKUP_TITLE]: { html: `<p>It (${anchor('Art')}) is <img src="/image.png">a ${anchor('B')} at best. More.</p>` },
};
const getTitles = (hops) => hops.map(({ title }) => title);
const listRequests = (wiki, part = '') =>
  wiki.requests.filter(({ method, url }) => method === 'GET' && url.includes(part));

/** Calls `respond` in the wiki's place for the first request for the page B. */
function interceptOnce(wiki, respond) {
  wiki.intercept = ({ url }, response) => {
    if (!url.includes('/page/B/')) return false;
    wiki.intercept = undefined;
    return respond(response);
  };
}

test('the bundle imports nothing from Node, and is small', async () => {
  expect((await bundleLibrary()).length).toBeLessThan(150_000);
});

test.each([
  [{ rule: 'Strict' }, 'Strict'],
  [{ rules: 'loose' }, '"rules"'],
  [{ target: 1 }, '"target"'],
  [{ wiki: 'dump.xml' }, 'api.php'],
])('refuses the options %j before any request', async (options, message) => {
  const { wiki } = await setUpWiki(SMALL_WIKI);
  const error = { name: 'UsageError', message: expect.stringContaining(message) };
  await expect(followLinks('A', { wiki: wiki.api, ...options }).next()).rejects.toMatchObject(error);
  expect(wiki.requests).toEqual([]);
});

test('gives a random title, and the completions of a prefix', async () => {
  const { wiki } = await setUpWiki(SMALL_WIKI, { starts: ['Smith'] });
  expect(await getRandomTitle({ wiki: wiki.api })).toBe('Smith');
  expect(await suggestTitles('ar', { wiki: wiki.api })).toEqual(['Art', 'Artist']);
});

describe.skipIf(!browserPath)('in a browser', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function setUpPage(location) {
    const { wiki, options } = await setUpWiki(ARTICLES, { clock: Date });
    const page = await openLibraryPage(browser, location);
    const follow = (title, more) => followInPage(page, title, { wiki: wiki.api, ...more });
    return { wiki, options, page, follow };
  }

  test.each(['host', 'file'])('a page from a %s follows the same path as the command', async (location) => {
    const { wiki, options, follow } = await setUpPage(location);
    expect(wiki.requests).toEqual([]);
    const { hops } = await follow('start');
    expect(getTitles(hops)).toEqual(['Start', MARKUP_TITLE, 'B', 'Philosophy']);
    expect(hops.map(({ outcome }) => outcome)).toEqual([null, null, null, 'reached']);
    expect(hops[1]).toMatchObject({ step: 1, next: 'B', sentence: 'It (Art) is a B at best.', linkRange: [14, 15] });
    for (const { url, headers } of listRequests(wiki)) {
      expect(url).toMatch(/^\/w\/(api\.php.*origin=\*|rest\.php)/);
      expect(headers['api-user-agent']).toContain('philo');
    }
    expect(getTitles((await paths(['Start'], options))[0].hops)).toEqual(getTitles(hops));
    expect(hops[0]).toMatchObject(await why('Start', options));
  });

  test.each([
    ['Art', {}, ['Art', 'Artist', 'Craft'], 'loop'],
    ['End', {}, ['End'], 'dead_end'],
    ['Alias', { rule: 'parentheses', target: 'Artist' }, [MARKUP_TITLE, 'Art', 'Artist'], 'reached'],
    ['Start', { target: 'Back' }, ['Start'], 'reached'],
  ])('the path from %s with %j ends as it should', async (title, options, expectedTitles, outcome) => {
    const { hops } = await (await setUpPage()).follow(title, options);
    expect([getTitles(hops), hops.at(-1).outcome]).toEqual([expectedTitles, outcome]);
  });

  test('a missing start gets suggestions, and a missing target is refused', async () => {
    const { follow } = await setUpPage();
    expect((await follow('Artis')).error).toMatchObject({
      name: 'NoSuchArticle',
      suggestions: expect.arrayContaining(['Artist']),
    });
    expect((await follow('A', { target: 'Nowhere' })).error.name).toBe('UsageError');
  });

  test('concurrent calls share one rate limit, in which a redirect counts twice', async () => {
    const { wiki, follow } = await setUpPage();
    await Promise.all(['Start', 'Start', 'Alias', 'Back'].map((title) => follow(title)));
    const times = listRequests(wiki, 'rest.php').map(({ at }) => at);
    expect(times.length).toBeGreaterThan(25);
    expect(times.filter((time, index) => time - times[index - 25] < 5000)).toEqual([]);
  });

  test('a 429 is reported at once, and pauses every call for its Retry-After', async () => {
    const { wiki, follow } = await setUpPage();
    let refusedAt;
    interceptOnce(wiki, (response) => {
      refusedAt = Date.now();
      return reply(response, 429, '', { 'retry-after': '2' });
    });
    const aborted = await follow('A', { abortAfterWaits: 1 });
    expect(aborted).toMatchObject({
      waits: [{ message: expect.stringContaining('asked for a pause') }],
      error: { name: 'AbortError' },
    });
    const { hops, waits } = await follow('A');
    expect([getTitles(hops), waits.at(-1)]).toEqual([['A', 'B', 'Philosophy'], null]);
    expect(listRequests(wiki).filter(({ at }) => at > refusedAt && at < refusedAt + 2000)).toEqual([]);
  });

  test('a local file, which cannot read a 429, pauses after any failure', async () => {
    const { wiki, follow } = await setUpPage('file');
    interceptOnce(wiki, (response) => {
      response.removeHeader('access-control-allow-origin');
      return reply(response, 429);
    });
    const { hops, waits } = await follow('A');
    expect(getTitles(hops)).toEqual(['A', 'B', 'Philosophy']);
    expect(waits.map((wait) => wait?.message)).toContainEqual(expect.stringMatching(/unreachable or has asked/));
    const [refused, retried] = listRequests(wiki, '/page/B/');
    expect(retried.at - refused.at).toBeGreaterThanOrEqual(5000);
  });

  test.each([
    ['a hung wiki', (wiki) => interceptOnce(wiki, () => true), /Waiting for .* to answer/],
    ['no network', (wiki) => wiki.close(), /no network/],
  ])('%s is reported, and the call can be aborted', async (_, breakWiki, message) => {
    const { wiki, follow } = await setUpPage();
    breakWiki(wiki);
    const { waits, error } = await follow('A', { abortAfterWaits: 1 });
    expect([waits[0].message, error.name]).toEqual([expect.stringMatching(message), 'AbortError']);
  });
});
