// What only the server does. page-*.test.ts have what it shares with the report.
import { once } from 'node:events';
import { copyFileSync, readFileSync, renameSync } from 'node:fs';
import { get } from 'node:http';
import { describe, expect, test, vi } from 'vitest';
import { formatPercent } from '../../src/format.js';
import { history } from '../../src/history/history.js';
import { census, serve, stats, walk, why } from '../../src/index.js';
import { browserPath } from '../support/browser.js';
import { createCensus, startExplorer, useBrowser } from '../support/explorer.js';
import {
  CONTACT,
  createSkippingClock,
  createStarWiki,
  createTempFile,
  DAY,
  queryRows,
  setUpWiki,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { anchor } from '../support/wiki.js';
import { buildZimWiki } from '../support/zim.js';

const takeSampleCensus = () => census(['sample'], { db: createTempFile() });
const post = async (url) => (await fetch(url, { method: 'POST' })).text();
const fetchView = async (url, query = '') => (await fetch(`${url}api/view?${query}`)).json();

/** Two walks of a star, a month ago. */
async function setUpOldFile(more = {}) {
  const [articles, { starts }] = createStarWiki(9);
  const fixture = await setUpWiki({ ...articles, ...more }, { starts, daysAgo: 30 });
  await walk({ ...fixture.options, count: 2, quick: false });
  await fixture.clock.sleep(30 * DAY);
  return fixture;
}

test('refuses a foreign Host or Origin, and sets a policy', async () => {
  const url = await startExplorer({ db: (await takeSampleCensus()).db });
  const status = async (headers) =>
    (await once(get(`${url}api/version`, { headers }), 'response'))[0].resume().statusCode;
  expect([
    await status({}),
    await status({ host: 'evil.example' }),
    await status({ origin: 'https://evil.example' }),
    await status({ 'sec-fetch-site': 'cross-site' }),
  ]).toEqual([200, 403, 403, 403]);
  expect((await fetch(url)).headers.get('content-security-policy')).toMatch(/default-src 'self'/);
});

test('names a busy port and a missing file', async () => {
  const { db } = await takeSampleCensus();
  await expect(serve({ db, port: Number(new URL(await startExplorer({ db })).port) })).rejects.toMatchObject({
    message: expect.stringMatching(/is in use/),
    hint: expect.stringContaining('`port`'),
  });
  await expect(serve({ db: createTempFile() })).rejects.toThrow(/no results/);
});

test('shows an earlier measurement, and then walks nothing', async () => {
  const { wiki, options, clock } = await setUpOldFile();
  wiki.set('Hub', null);
  await walk({ ...options, count: 1 });
  const url = await startExplorer({ ...options, at: new Date(clock.now() - DAY).toISOString() });
  expect((await fetchView(url)).overview).toMatchObject({ walks: 2, share: 1 });
  expect((await fetchView(await startExplorer(options))).overview).toMatchObject({ walks: 3, share: 0 });
  expect(await post(`${url}api/walk?text=S8`)).toMatch(/no page “S8”/);
});

test('keeps to the wiki’s limits from one click to the next', async () => {
  const { wiki, options } = await setUpOldFile();
  const clock = createSkippingClock();
  const url = await startExplorer({ ...options, clock, rate: 0.01 });
  const times = [];
  wiki.intercept = ({ url }) => void (url.startsWith('/wiki/') && times.push(clock.now()));
  for (const title of ['S0', 'S1']) expect(await post(`${url}api/why?text=${title}`)).toContain(`Via ${title}`);
  const first = wiki.pageRequests().slice(-times.length);
  expect(times[first.indexOf('S1')] - times[first.indexOf('S1') - 1]).toBeGreaterThan(90_000);
});

test('asks for a contact before it listens, and never later', async () => {
  const { options } = await setUpOldFile();
  const askForContact = vi.fn(async () => undefined);
  const url = await startExplorer({ ...options, contact: undefined, askForContact });
  expect(askForContact).toHaveBeenCalledOnce();
  expect(await post(`${url}api/walk?text=S8`)).toContain('Via S8');
  expect(askForContact).toHaveBeenCalledOnce();
});

test.each([
  ['a rename', renameSync],
  ['a copy', copyFileSync],
])('all state follows a file that is replaced by %s', async (_, replace) => {
  const { db, options } = await setUpOldFile();
  const url = await startExplorer({ db, contact: CONTACT, clock: options.clock });
  await post(`${url}api/walk?text=S8`);
  expect((await fetchView(url, 'page=S8')).details.path).toHaveLength(4);
  replace((await walk({ wiki: 'sample', db: createTempFile(), titles: ['Cat'] })).db, db);
  expect(await fetchView(url, 'page=S8')).toMatchObject({
    missingTitles: ['S8'],
    credit: expect.stringContaining('sample wiki'),
  });
  expect(await post(`${url}api/walk?text=Chess`)).toMatch(/"value":"Chess".*"done"/s);
});

test('"Why this link?" on a census reads its source file', async () => {
  const db = await createCensus(createTempFile(), { Philosophy: 'A', A: 'Philosophy' });
  expect(await post(`${await startExplorer({ db })}api/why?text=A`)).toContain('"sentence":"It is Philosophy."');
});

test('an error names no option of the library', async () => {
  const { wiki, options } = await setUpOldFile();
  const url = await startExplorer(options);
  wiki.close();
  expect(JSON.parse((await post(`${url}api/why?text=S0`)).trim().split('\n').at(-1)).error).toMatch(
    /^[^`]*127\.0\.0\.1[^`]*$/,
  );
});

describe.skipIf(!browserPath)('in a browser', () => {
  const open = useBrowser();

  test("a page from today's wiki is not passed off as one of the past", async () => {
    const { db } = await walk({ wiki: 'sample', db: createTempFile(), titles: ['Cat'] });
    await history({ db });
    const { page, expectText, enterTitle } = await open(await startExplorer({ db }));
    await page.selectOption('#timeline select', { index: 1 });
    await expectText('h1').toMatch(/after an edit/);
    await enterTitle('Chess');
    await expectText('#panel dl').toMatch(/from the wiki; not in the results/);
  });

  test('a search and a what-if read the wiki, and leave a month-old file as it is', async () => {
    const { db, wiki, options } = await setUpOldFile({ Island: 'Reef', Reef: null });
    wiki.set('Hub', null);
    const bytes = readFileSync(db);
    const { page, expectText, expectTexts, enterTitle } = await open(await startExplorer(options));
    await enterTitle('S8');
    await expectTexts('#path .title-button').toEqual(['S8', 'Via S8', 'Hub', 'Philosophy']);
    await expectText('#panel dl').toMatch(/from the wiki; not in the results/);
    await page.click('#path button:has-text("Hub")');
    await expectText('#panel h2').toBe('Hub');
    await enterTitle('Island', '#panel input');
    await expectText('h1').toBe('0.0% would reach Philosophy, instead of 100.0%');
    await expectText('#headline').toMatch(/2 random starts/);
    await enterTitle('Isl');
    await expectText('#status').toMatch(/no article "Isl". Did you mean:Island/);
    expect(readFileSync(db).equals(bytes)).toBe(true);
  });

  test('"Why this link?" says what philo why says, and that the page has changed', async () => {
    const { wiki, options } = await setUpOldFile({ Country: 'Hub', Nation: { redirect: 'Country' } });
    const cells = Array.from({ length: 140 }, (_, n) => `<tr><td>${anchor(`Cell ${n}`)}</td></tr>`).join('');
    const html = `<div class="hatnote">${anchor('S1')}</div><table class="infobox">${cells}</table><p>It is a ${anchor('Nation')}.</p>`;
    wiki.set('S0', { html });
    const { page, expectText } = await open(`${await startExplorer(options)}?page=S0`);
    await page.click('text=Why this link?');
    await expectText('#why').toMatch(
      /page has changed: it leads to Country now, but led to Via S0 when it was read on/,
    );
    const { sentence, passedOver } = await why('S0', options);
    await expectText('#why').toContain(
      `${sentence}The first link under the strict rule is “Nation”. It leads to Country, through “Nation”.`,
    );
    await expectText('#why .skipped').toMatch(/^hatnote: S1 infobox: Cell 0 .*135 more/);
    expect(passedOver).toHaveLength(141);
    for (const { title } of passedOver) await expectText('#why').toContain(title);
  });

  test('"Why this link?" stands above the rest of a long path', async () => {
    const { db } = await takeSampleCensus();
    const { page } = await open(`${await startExplorer({ db })}?page=Cat`);
    const getTop = async (locator) => (await locator.boundingBox()).y;
    expect(await getTop(page.locator('#why'))).toBeLessThan(await getTop(page.locator('#path .title-button').nth(2)));
  });

  test('"Why this link?" says that a dead end in a file of leads is not sure', async () => {
    const pages = [
      { title: 'Philosophy', links: ['End'] },
      { title: 'End', links: [] },
    ];
    const zim = createTempFile('mini.zim', buildZimWiki(pages, { metadata: { Flavour: 'mini' } }));
    const { db } = await census([zim], { db: createTempFile() });
    const { page, expectText } = await open(`${await startExplorer({ db, wiki: zim })}?page=End`);
    await page.click('text=Why this link?');
    await expectText('#why').toMatch(/Not sure: the source has only its lead/);
  });

  test('"Why this link?" tells of doubt', async () => {
    const { db } = await takeSampleCensus();
    const [{ title }] = queryRows(db, 'SELECT title FROM pages WHERE NOT sure AND next_url NOTNULL');
    const { page, expectText } = await open(`${await startExplorer({ db })}?page=${title}`);
    await page.click('text=Why this link?');
    await expectText('#why').toMatch(/Not sure: it was read from wikitext/);
  });

  test('after the wiki has failed, Why and a live walk work again', async () => {
    const { wiki, options } = await setUpOldFile();
    const { page, expectText, expectTexts, enterTitle } = await open(`${await startExplorer(options)}?page=S0`);
    const failMatching = (pattern) => (request, response) =>
      pattern.test(request.url) && (reply(response, 503, 'Down') ?? true);
    wiki.intercept = failMatching(/./);
    await page.click('text=Why this link?');
    await page.waitForSelector('#why .error');
    wiki.intercept = failMatching(/Via_S8/);
    await page.click('text=Why this link?');
    await expectText('#why').toMatch(/It leads to Via S0/);
    await enterTitle('S8');
    await page.waitForSelector('#status .error');
    wiki.intercept = undefined;
    await page.click('#status >> text=Try again');
    await expectTexts('#path .title-button').toEqual(['S8', 'Via S8', 'Hub', 'Philosophy']);
  });

  test('a walk that the file left unfinished can be taken up, and still counts as unfinished', async () => {
    const { wiki, options } = await setUpWiki(
      { ...createStarWiki(2)[0], 'Via S1': 'Down', Down: 'Hub' },
      createStarWiki(2)[1],
    );
    wiki.intercept = (request, response) => /Down/.test(request.url) && (reply(response, 503, 'Down') ?? true);
    await walk({ ...options, count: 2, quick: false });
    wiki.intercept = undefined;
    const { page, expectText, expectTexts } = await open(`${await startExplorer(options)}?page=S1`);
    await expectText('#ending').toMatch(/leads on to Via S1, which has not been read/);
    await page.click('text=Walk on from there');
    await expectTexts('#path .title-button').toEqual(['S1', 'Via S1', 'Down', 'Hub', 'Philosophy']);
    await expectText('#headline').toMatch(/^50.0% to 100.0% reach Philosophy.*1 unfinished walk not counted/);
    await expectText('#merge').toBe('');
  });

  test('a slow walk shows its hops and can be cancelled, and so can Why', async () => {
    const { wiki, db } = await setUpOldFile();
    const url = await startExplorer({ db, contact: CONTACT, rate: 1000 });
    const { page, expectText, expectTexts, enterTitle } = await open(`${url}?page=S0`);
    const heldResponses = [];
    wiki.intercept = (request, response) => /Via_S8|\/S0/.test(request.url) && heldResponses.push(response);
    await page.click('text=Why this link?');
    await page.click('#why >> text=Cancel');
    await expectText('#why').toBe('Why this link?');
    await enterTitle('S8');
    await expectText('#status').toMatch(/Following on the wiki: S8|Asking the wiki/);
    await page.click('#status >> text=Cancel');
    await expectText('#status').toBe('');
    await enterTitle('S1');
    await expectText('#panel h2').toBe('S1');
    wiki.intercept = undefined;
    for (const response of heldResponses) response.destroy();
    await enterTitle('S7');
    await expectTexts('#path .title-button').toEqual(['S7', 'Via S7', 'Hub', 'Philosophy']);
  });

  test('a pause that the wiki asks for is shown with Cancel, also to a later request', async () => {
    const { wiki, db } = await setUpOldFile();
    const { page, expectText, enterTitle } = await open(await startExplorer({ db, contact: CONTACT, rate: 1000 }));
    wiki.intercept = (_, response) => reply(response, 429, '', { 'retry-after': '120' });
    for (const title of ['S8', 'S7']) {
      await enterTitle(title);
      await expectText('#status .progress').toMatch(new RegExp(`${title}.*(pause|429).*Cancel`));
      await page.click('#status >> text=Cancel');
    }
  });

  test('follows a walk in another terminal while the reader types in the panel', async () => {
    const { options } = await setUpWiki(...createStarWiki(9));
    await walk({ ...options, count: 2 });
    const { page, expectText } = await open(`${await startExplorer(options)}?page=Hub`);
    await page.fill('#panel input', 'Via');
    await walk({ ...options, count: 3 });
    await expectText('#panel dl').toMatch(/5 walks/);
    expect(await page.evaluate(() => document.activeElement.value)).toBe('Via');
  });

  test('after a restart with another target, every figure is new', async () => {
    const { db } = await takeSampleCensus();
    const first = await serve({ db, port: 0 });
    const { expectText, saveFigure } = await open(first.url).finally(first.close);
    await expectText('#status').toMatch(/has stopped/);
    await startExplorer({ db, port: Number(new URL(first.url).port), target: 'Science' });
    const { share, reached } = stats({ db, target: 'Science' });
    await expectText('h1').toBe(`${formatPercent(share)} reach Science`);
    await expectText('#status').toBe('');
    await expectText('#path-lengths').toContain(`arrive: ${reached} of`);
    expect(await saveFigure('outcomes')).toContain(`(${reached})`);
  });
});
