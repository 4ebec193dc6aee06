// A reader of a published report follows articles on the live wiki.
import { describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census, paths, walk } from '../../src/index.js';
import { browserPath } from '../support/browser.js';
import {
  getFileUrl,
  getNodeSelector,
  startStaticHost,
  stripBidi,
  useBrowser,
  writeReport,
} from '../support/explorer.js';
import { createStarWiki, createTempFile, setUpWiki } from '../support/helpers.js';
import { readReportData, readReportFile } from '../support/report.js';
import { reply } from '../support/server.js';
import { anchor } from '../support/wiki.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const ODD_TITLE = `"It's" & 100% AC/DC?`;
const FOLLOW_BUTTON = '#status button:has-text("Follow")';
const open = useBrowser();

/** A report of two walks, on a wiki with more articles than those. */
async function setUpReport(reportOptions = {}) {
  const [articles, { starts }] = createStarWiki(3);
  const townHtml = `<p><img src="/wiki/image.png"><script src="/wiki/script.js"></script>Home town, ${MARKUP.replace('<', '&lt;')}, is no ${anchor('Home town')} or ${anchor('Red link')} but a ${anchor('Alias')}.</p>`;
  const unstored = {
    'Home town': { html: townHtml },
    Alias: { redirect: ODD_TITLE },
    [ODD_TITLE]: 'Via S0',
    Centre: { redirect: 'Hub' },
    Ping: 'Pong',
    Pong: 'Ping',
  };
  const fixture = await setUpWiki({ ...articles, ...unstored }, { starts });
  await walk({ ...fixture.options, count: 2, quick: false });
  fixture.wiki.requests.length = 0;
  return {
    ...fixture,
    starts,
    host: new URL(fixture.wiki.api).host,
    out: writeReport({ db: fixture.db, ...reportOptions }),
  };
}

const getHostedUrl = async (out) => `${await startStaticHost(out)}/site/report`;

test('a report has no live feature with `offline`, or if its wiki has no API', async () => {
  const { out, db, wiki } = await setUpReport({ offline: true });
  const sample = writeReport({ db: (await census(['sample'], { db: createTempFile() })).db });
  for (const directory of [out, sample]) {
    expect(readReportData(directory).apiUrl).toBe(null);
    expect(readReportFile(directory, 'index.html')).toContain("connect-src 'none'");
  }
  expect(readReportData(writeReport({ db })).apiUrl).toBe(wiki.api);
  const dump = createTempFile(
    'de.xml',
    dumpXml([{ title: 'A', text: '' }], { base: 'https://de.wikipedia.org/wiki/A' }),
  );
  const dumpWalk = await walk({ wiki: dump, db: createTempFile(), count: 1, target: 'A' });
  expect(readReportData(writeReport({ db: dumpWalk.db })).apiUrl).toBe('https://de.wikipedia.org/w/api.php');
});

describe.skipIf(!browserPath)('in a browser', () => {
  test.each([
    ['a static host', getHostedUrl],
    ['file://', getFileUrl],
  ])('from %s, an article is followed until it joins the river, and only after the press', async (_, getUrl) => {
    const { out, wiki, host, options } = await setUpReport();
    const { page, enterTitle, expectText, expectTexts, getTexts, saveFigure } = await open(await getUrl(out));
    const getFigures = () => getTexts('#headline, #outcomes, #figures');
    const figures = await getFigures();
    await page.fill('#search input', 'home');
    await expectTexts('#search [role=option]').toEqual([`Search ${host} for “home”`]);
    await enterTitle('home town');
    await expectText(FOLLOW_BUTTON).toBe(`Follow “home town” on ${host}`);
    expect(wiki.requests).toEqual([]);

    await page.click(FOLLOW_BUTTON);
    await expectTexts('#path .title-button').toEqual(['Home town', ODD_TITLE, 'Via S0', 'Hub', 'Philosophy']);
    await expectText('#status').toBe('');
    expect(wiki.requests.filter(({ url }) => !url.startsWith('/w/') || url.includes('Hub'))).toEqual([]);
    const [{ hops }] = await paths(['Home town'], { ...options, db: createTempFile() });
    expect(await getTexts('#path .title-button')).toEqual(hops.map(({ title }) => title));
    expect(await getTexts('#path mark')).toEqual(['Alias', 'Via S0']);
    expect((await getTexts('#path blockquote'))[0]).toContain(MARKUP);
    expect(await getTexts('#path .badge')).toEqual(['read live', 'read live']);
    expect(await page.locator('img').count()).toBe(0);
    expect(await getFigures()).toEqual(figures);
    const svg = stripBidi(await saveFigure('river'));
    expect(svg.match(/<circle class="live"/g)).toHaveLength(2);
    expect(svg).toMatch(/read live.*not part of the/s);
  });

  test('hops appear one by one, Cancel keeps those read, and the path can be taken up again', async () => {
    const { out, wiki } = await setUpReport();
    const { page, enterTitle, expectText, expectTexts } = await open(await getHostedUrl(out));
    const heldResponses = [];
    wiki.intercept = ({ url }, response) => url.includes('Via_S0') && heldResponses.push(response);
    await enterTitle('Home town');
    await page.click(FOLLOW_BUTTON);
    await expectTexts('#path .title-button').toEqual(['Home town']);
    await page.selectOption('#path-lengths select', '3');
    await expectText('#status .wait').toMatch(/127\.0\.0\.1/);
    await page.click('#status >> text=Cancel');
    await expectText('#status').toBe('');
    wiki.intercept = undefined;
    await page.click('text=Walk on from there');
    await expectTexts('#path .title-button').toHaveLength(5);
    expect(heldResponses).toHaveLength(1);
  });

  test('a pause is shown with its cause, and obeyed', async () => {
    const { out, wiki } = await setUpReport();
    const { page, enterTitle, expectText } = await open(await getHostedUrl(out));
    const times = [];
    wiki.intercept = ({ url }, response) =>
      url.includes('/Ping/') && times.push(Date.now()) === 1 && reply(response, 429, '', { 'retry-after': '2' });
    await enterTitle('Ping');
    await page.click(FOLLOW_BUTTON);
    await expectText('#status .progress').toMatch(/Waiting.*(pause|429).*Cancel/);
    await expectText('#ending').toBe('The loop: Ping → Pong → Ping.');
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
  });

  test('without a network, the cause is shown with Cancel', async () => {
    const { out } = await setUpReport();
    const { page, enterTitle, expectText } = await open(await getHostedUrl(out));
    await page.context().setOffline(true);
    await enterTitle('Ping');
    await page.click(FOLLOW_BUTTON);
    await expectText('#status').toMatch(/network.*(Cancel|Try again)/);
  });

  test('a shared URL offers to follow its titles, and then shows the same view', async () => {
    const { out, wiki } = await setUpReport();
    const query = '?lit=S0&lit=Ping&lit=S2&page=S2';
    const { page, expectText, expectTexts } = await open(`${await getHostedUrl(out)}${query}`);
    await expectText(FOLLOW_BUTTON).toMatch(/Follow them on 127/);
    expect([wiki.requests, new URL(page.url()).search]).toEqual([[], query]);
    await page.click(FOLLOW_BUTTON);
    await expectTexts('#path .title-button').toEqual(['S2', 'Via S2', 'Hub', 'Philosophy']);
    await expectText('#status').toBe('');
    expect(new URL(page.url()).search).toBe(query);
  });

  test("offers a random article and the wiki's suggestions, and takes a redirect to a stored page", async () => {
    const { out, host, starts } = await setUpReport();
    const { page, enterTitle, expectText, expectTexts } = await open(await getHostedUrl(out));
    starts.unshift('S2');
    await page.click(`text=follow a random article on ${host}`);
    await expectTexts('#path .title-button').toEqual(['S2', 'Via S2', 'Hub', 'Philosophy']);
    await enterTitle('Hom');
    await page.click('#status button:has-text("Search")');
    await page.click('#status button:has-text("Home town")');
    await expectText('#panel h2').toBe('Home town');
    await enterTitle('Centre');
    await page.click(FOLLOW_BUTTON);
    await expectText('#panel h2').toBe('Hub');
    await expectText('#path .badge').toBe('');
  });

  test("checks the stored rest of a path against today's wiki, and explains a link", async () => {
    const { out, wiki } = await setUpReport();
    const { page, expectText } = await open(`${await getHostedUrl(out)}?page=S0`);
    await page.click('#check button');
    await expectText('#check [role=status]').toBe('Unchanged: today’s wiki has the same 3 links.');
    wiki.set('Hub', 'Ping');
    await page.click('#check button');
    await expectText('#check').toMatch(
      /Hub leads to Ping today, not to Philosophy.*S0 → Via S0 → Hub → Ping → Pong → Ping, a loop/,
    );
    await expectText('h1').toBe('100.0% reach Philosophy');
    await page.click('#why button');
    await expectText('#why').toMatch(/^Why this link\? Ask 127.*S0 is Via S0\..*It leads to Via S0/);
  });

  test('a removed link whose successor is unknown gives a range, until that link is read', async () => {
    const { db, wiki, options } = await setUpWiki({
      Philosophy: 'A',
      A: 'Hub',
      Hub: ['Philosophy', 'Other'],
      Other: 'Philosophy',
    });
    await walk({ ...options, titles: ['A'], quick: false });
    wiki.requests.length = 0;
    const { page, expectText } = await open(`${await getHostedUrl(writeReport({ db }))}?page=Hub`);
    await page.click('text=Remove its link');
    await expectText('h1').toBe('0.0% to 100.0% would reach Philosophy, instead of 100.0%');
    expect(wiki.requests).toEqual([]);
    await page.click('text=Read its next link');
    await expectText('h1').toBe('100.0% would still reach Philosophy');
    await expectText(`${getNodeSelector('Other')} .note`).toMatch(/read live/);
  });
});
