import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { load } from 'cheerio';
import { expect, onTestFinished, test } from 'vitest';
import { describeChange, selectLatestEvents } from '../../src/explorer/overview/changes.js';
import { readOverviewEntry } from '../../src/explorer/overview/entry.js';
import { renderOverview } from '../../src/explorer/overview/overview.js';
import { formatEditSummary } from '../../src/explorer/view/edit-summary.js';
import { track } from '../../src/index.js';
import { browserPath, launchBrowser } from '../support/browser.js';
import { readFeed } from '../support/feed.js';
import { DAY } from '../support/helpers.js';
import { createTrackOptions, startTrackedWiki } from '../support/tracked-wiki.js';

const MARKUP = '<img src=x onerror=alert(1)>]]></content>&amp;';

/** Tracks a wiki and the sample. An editor with markup in the name and summary then sends most walks into a loop. */
async function trackEditedWiki() {
  const {
    wiki,
    options: { clock },
  } = await startTrackedWiki();
  const { options } = createTrackOptions(clock);
  await track([wiki.api, 'sample'], options);
  await clock.sleep(DAY);
  wiki.edit('Hub', 'Trap', clock.now(), { user: `A${MARKUP}`, comment: `B${MARKUP}\u0001\uffff` });
  await clock.sleep(DAY);
  return track([wiki.api, 'sample'], options);
}

test.skipIf(!browserPath)(
  "the overview shows a wiki's fall and its loop, keeps text as text, and fits a phone",
  async () => {
    const { out } = await trackEditedWiki();
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 390, height: 800 }, colorScheme: 'dark' });
    await page.goto(pathToFileURL(join(out, 'index.html')).href);
    const card = page.locator('section').first();
    const text = (await card.innerText()).replace(/[\u2068\u2069]/g, '').replace(/\s+/g, ' ');
    for (const expected of [
      '20.0% reach Philosophy',
      '80.0% of the walks end here',
      'Hub → Trap',
      '100.0% → 20.0%',
      `A${MARKUP}`,
      `B${MARKUP}`,
    ])
      expect(text).toContain(expected);
    expect(await card.getByRole('link', { name: 'diff' }).getAttribute('href')).toMatch(/^http:.*diff=/);
    expect(await card.getByRole('img').getAttribute('aria-label')).toMatch(/^From 100.0% .* to 20.0%/);
    expect(await page.locator('img').count()).toBe(0);
    expect(
      await page.evaluate('[document.documentElement.scrollWidth <= 390, getComputedStyle(document.body).color]'),
    ).toEqual([true, 'rgb(230, 237, 242)']);

    const feed = readFeed(out);
    expect(JSON.stringify(feed.entries[0].content)).toContain(`B${MARKUP}`);
    await card.getByRole('link', { name: /full report/ }).click();
    await page.getByRole('heading', { name: /20.0% reach/ }).waitFor();
    await page.goto(pathToFileURL(join(out, 'feed.xml')).href);
    expect(await page.locator('parsererror').count()).toBe(0);
  },
);

test('the size of the overview does not grow with the series', async () => {
  const { wikis } = await trackEditedWiki();
  const entry = readOverviewEntry({ db: wikis[0].db }, 'wiki');
  const series = Array.from({ length: 100_000 }, (_, index) => ({
    time: new Date(Date.parse(entry.history.until) - (100_000 - index) * 600_000).toISOString(),
    share: (index % 997) / 997,
  }));
  const events = series.map(({ time }) => ({ ...entry.history.events[0], time }));
  const html = renderOverview(Array(10).fill({ ...entry, history: { ...entry.history, series, events } }));
  expect(Buffer.byteLength(html)).toBeLessThan(300_000);
});

test('the overview ranks the wikis by share, and credits those of one licence in one line', async () => {
  const { wikis } = await trackEditedWiki();
  const [low, high] = wikis.map(({ db }, index) => readOverviewEntry({ db }, `wiki${index}`));
  const licence = { name: 'CC0', url: 'https://example.org/cc0' };
  const entries = [{ ...low, name: 'A', licence }, { ...low, name: 'B', licence }, high];
  const $ = load(renderOverview(entries).replace(/[\u2068\u2069]/g, ''));
  const listTexts = (selector) => [...$(selector)].map((element) => $(element).text());
  expect(listTexts('th a')).toEqual(['Sample wiki', 'A', 'B']);
  expect(listTexts('body > footer p')).toEqual([expect.stringContaining('to A and B, under CC0.'), high.credit]);
  expect($('body > footer a').attr('href')).toBe(licence.url);
});

test.each([
  ['Reverted [[Special:Contributions/A|A]] ([[User talk:A|talk]]), see [[:WP:LEAD]]', 'Reverted A (talk), see WP:LEAD'],
  ['/* History */ typo', 'History: typo'],
  ['/* History */', 'History'],
  ['/* */ typo [[unclosed', 'typo [[unclosed'],
])('the edit summary "%s" is shown as "%s"', (summary, expected) => {
  expect(formatEditSummary(summary)).toBe(expected);
});

test.each([
  [{}, 'nth=2', 'The second link of A changed from B to C.'],
  [{ redirect: true }, 'strict', 'The redirect A changed from B to C.'],
  [{ to: null }, 'strict', 'A stopped leading to B, and led nowhere.'],
  [{ from: null }, 'strict', 'A began to lead to C. It had led nowhere.'],
])('a change with %o under the rule %s is described', (fields, rule, expected) => {
  expect(describeChange({ title: 'A', from: 'B', to: 'C', ...fields }, rule, String).join('')).toBe(expected);
});

test('the latest changes include only the last brief edit, and not its revert', () => {
  const events = ['BC', 'CD', 'DC', 'CD', 'DC'].map(([from, to], index) => {
    return { title: 'A', from, to, time: String(index), until: String(index + 1), brief: index > 0 };
  });
  expect(selectLatestEvents(events, 3)).toEqual([events[3], events[0]]);
});
