import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HttpClient } from '../../../src/http/client.js';
import { MediaWikiSource } from '../../../src/sources/mediawiki/source.js';
import { WikiClock } from '../../../src/sources/mediawiki/wiki-clock.js';
import { CONTACT, createSkippingClock, DAY, setUpWiki } from '../../support/helpers.js';
import { reply } from '../../support/server.js';

const API_ERROR = JSON.stringify({ error: { code: 'unknownerror', info: 'It failed' } });
const createTitles = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);

async function openSource(articles, clientClock?) {
  const { wiki, clock } = await setUpWiki(articles);
  const client = new HttpClient({ contact: CONTACT, clock: clientClock ?? clock });
  onTestFinished(client.close);
  const source = await MediaWikiSource.open(client, new URL(wiki.api));
  const countRequests = (part) => wiki.requests.filter(({ url }) => url.includes(part)).length;
  return { wiki, clock, source, countRequests };
}

describe("the wiki's clock", () => {
  test.each([1, -1])('is right when the local clock is off by %i day, and costs no request', async (days) => {
    const { source, countRequests } = await openSource({}, createSkippingClock(days));
    const errorMs = (await source.getClock()).now() - Date.now();
    expect(errorMs).toBeLessThanOrEqual(1);
    expect(errorMs).toBeGreaterThan(-DAY / 1000);
    expect(countRequests('api.php')).toBe(1);
  });

  test('is never ahead after a response, whatever the offset and the latencies', async () => {
    const latency = fc.nat(3000);
    const property = fc.property(fc.integer(), fc.array(fc.tuple(latency, latency)), (offsetMs, exchanges) => {
      let localTime = Date.UTC(2027, 0);
      const clock = new WikiClock({ monotonicNow: () => localTime });
      for (const [outboundMs, inboundMs] of exchanges) {
        const timestamp = new Date(localTime + outboundMs + offsetMs).toUTCString();
        localTime += outboundMs + inboundMs;
        clock.synchronize(timestamp, outboundMs + inboundMs);
        expect(localTime + offsetMs - clock.now()).toSatisfy((lagMs) => lagMs >= 0 && lagMs < 1000 + inboundMs);
      }
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('batches of leads', () => {
  const titles = createTitles('Page ', 150);
  const articles = Object.fromEntries(titles.map((title) => [title, 'Philosophy']));
  const countWikitext = async (source) =>
    (await Promise.all(titles.map((title) => source.readLead(title)))).filter(({ markup }) => markup === 'wikitext')
      .length;

  test('go on after one has failed', async () => {
    const { wiki, source, countRequests } = await openSource(articles);
    wiki.intercept = (_, response) => countRequests('rvsection') === 1 && reply(response, 200, API_ERROR);
    expect(await countWikitext(source)).toBeGreaterThan(100);
  });

  test('leave the work to page requests while they fail, and resume later', async () => {
    const { wiki, clock, source, countRequests } = await openSource(articles);
    wiki.intercept = ({ url }, response) => url.includes('rvsection') && reply(response, 200, API_ERROR);
    expect(await countWikitext(source)).toBe(0);
    expect(countRequests('rvsection')).toBeLessThan(6);
    wiki.intercept = undefined;
    await clock.sleep(300_000);
    expect(await countWikitext(source)).toBeGreaterThan(100);
  });
});

test('a failed request for the magic words is not cached', async () => {
  const { wiki, source } = await openSource({});
  wiki.intercept = (_, response) => reply(response, 200, API_ERROR);
  await expect(source.api.getRedirectWords()).rejects.toThrow('It failed');
  wiki.intercept = undefined;
  expect(await source.api.getRedirectWords()).toEqual(['#REDIRECT']);
});

test("a page's properties come with its lead and with its rendering, at no further request", async () => {
  const properties = { description: 'Ducks & <geese>', wikidataId: 'Q7', disambiguation: true };
  const { wiki, source } = await openSource({ A: properties, B: null, C: null });
  const [a, b] = await Promise.all(['A', 'B', 'C'].map((title) => source.readLead(title)));
  expect(a).toMatchObject({ markup: 'wikitext', ...properties });
  expect(b).toMatchObject({ description: null, wikidataId: null, disambiguation: false });
  expect(await source.read('A')).toMatchObject({ markup: 'html', ...properties });
  expect(wiki.requests).toHaveLength(3);
});

test("templates' revisions come 50 in a request, and a changed redirect counts as an edit", async () => {
  const { wiki, source, countRequests } = await openSource({ 'Template:Lake': null, 'Template:River': null });
  wiki.set('Template:Water', { redirect: 'Template:River' }, '2026-05-01T00:00:00Z');
  const revisions = await source.getTemplateRevisions(['Lake', 'Water', '#if', ...createTitles('Missing ', 98)]);
  expect(revisions.get('Lake')).toMatchObject({ title: 'Template:Lake', editedAt: '2020-01-01T00:00:00.000Z' });
  expect(revisions.get('Water')).toMatchObject({ title: 'Template:River', editedAt: '2026-05-01T00:00:00.000Z' });
  expect([revisions.get('#if'), revisions.get('Missing 0')]).toEqual([null, null]);
  expect(countRequests('titles=')).toBe(3);
});

describe('a category', () => {
  const PAGES = {
    'Category:Animals': { categories: ['Big cats'] },
    'Category:Cats': { categories: ['Animals'] },
    'Category:Big cats': { categories: ['Cats'] },
    'Category:Life': null,
    'Category:Plants': { categories: ['Life'] },
    Animal: { categories: ['Animals'] },
    Cat: { categories: ['Cats', 'Animals'] },
    Lynx: { categories: ['Cats', 'Without a page'] },
    Lion: { categories: ['Big cats'] },
    ...Object.fromEntries(createTitles('Stub ', 1200).map((title) => [title, { categories: ['Stubs'] }])),
  };

  test.each([
    ['Animals', undefined, ['Animal', 'Cat'], 1],
    ['Category:Animals', 1, ['Animal', 'Cat', 'Lynx'], 2],
    ['Animals', 99, ['Animal', 'Cat', 'Lynx', 'Lion'], 3],
    ['Without_a_page', 0, ['Lynx'], 1],
    ['Stubs', 0, createTitles('Stub ', 1200), 3],
  ])('%s at depth %s lists each article once', async (name, depth, expected, requestCount) => {
    const { source, countRequests } = await openSource(PAGES);
    expect(await source.listCategory(name, { depth, maxTitles: 1200 })).toEqual(expected);
    expect(countRequests('categorymembers')).toBe(requestCount);
  });

  test.each([
    ['Anim', /no category "Category:Anim"/, /Did you mean "Category:Animals"/],
    ['Life', /"Category:Life" has no articles/, /`depth`/],
    ['Stubs', /more than 10 articles/, /smaller/],
    ['A|B', /not a valid name/, undefined],
  ])('%s is refused with the cause', async (name, message, hint) => {
    const { source, countRequests } = await openSource(PAGES);
    await expect(source.listCategory(name, { maxTitles: 10 })).rejects.toMatchObject({
      message: expect.stringMatching(message),
      hint: hint && expect.stringMatching(hint),
    });
    expect(countRequests('categorymembers')).toBeLessThanOrEqual(1);
  });
});
