// The page's figures, what-ifs and timeline. Tests that depend on the backend run against the server and against a report.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { formatInteger, formatPercent } from '../../src/format.js';
import { browserPath } from '../support/browser.js';
import { expectPoll, getNodeSelector, runJson, stripBidi, useBrowser, writeReport } from '../support/explorer.js';
import {
  ARABIC,
  MARKUP,
  URL_FACTORIES,
  useAwkwardCensus,
  useSampleCensus,
  useWalkWithHistory,
} from '../support/explorer-files.js';

const sample = useSampleCensus();
const awkward = useAwkwardCensus();
const dated = useWalkWithHistory();
const openPage = useBrowser();

describe.skipIf(!browserPath).each(Object.keys(URL_FACTORIES))('the %s', (kind) => {
  const open = async (db, query = '', options = {}) => openPage(`${await URL_FACTORIES[kind](db)}?${query}`, options);

  test('shows the figures of stats, top and loops', async () => {
    const { page, expectText, getTexts } = await open(awkward);
    const [stats, top, loops] = await Promise.all(
      [['stats'], ['top'], ['loops', '--limit', '99']].map((command) => runJson(...command, '--db', awkward)),
    );
    const values = (rows) => rows.map(({ share, walks }) => `${formatPercent(share)} (${formatInteger(walks)})`);
    await expectText('h1').toBe(`${formatPercent(stats.share)} reach Philosophy`);
    const outcomes = [stats.reached, stats.loop, stats.deadEnd].map((walks) => ({ walks, share: walks / stats.walks }));
    expect(await getTexts('#outcomes .value')).toEqual(values(outcomes));
    expect(await getTexts('#busiest-pages .value')).toEqual(values(top.traffic));
    expect(await getTexts('#path-lengths .bar')).toEqual(
      Object.entries(stats.histogram).map(
        ([clicks, walks]) => `${clicks} click${clicks === '1' ? '' : 's'}: ${walks} walk${walks === 1 ? '' : 's'}`,
      ),
    );
    await page.click('text=More loops');
    await page.click('text=More loops');
    await expectPoll(() => getTexts('#loops .value')).toEqual(loops.map(({ share }) => formatPercent(share)));
    expect(loops).toHaveLength(31);
  });

  test('lists all the walks of one length, in order', async () => {
    const { page, expectText, expectTexts } = await open(awkward);
    await page.click('[aria-label^="7 clicks"]');
    await expectText('#walks h3').toBe('121 walks of 7 clicks');
    await expectTexts('#walks li').toEqual([...Array.from({ length: 120 }, (_, n) => `Leaf ${n + 1}`), 'Step 7']);
    await page.selectOption('#path-lengths select', '1');
    await expectText('#walks h3').toBe('2 walks of 1 click');
  });

  test('marks a what-if as made up, with the figures of philo whatif', async () => {
    const { page, expectText, enterTitle } = await open(sample, 'page=Knowledge');
    const { before, after } = await runJson('whatif', 'Knowledge', 'Science', '--db', sample);
    await enterTitle('science', '#panel input');
    await expectText('h1').toBe(
      `${formatPercent(after.share)} would reach Philosophy, instead of ${formatPercent(before.share)}`,
    );
    await expectText('#panel .changed').toContain(`${formatPercent(after.share)} would reach`);
    await expectText('#panel dl').toMatch(/Sciencemade up; really Epistemology/);
    await expectText(`${getNodeSelector('Knowledge')} .note`).toMatch(/in a loop · ?made-up link/);
    await enterTitle('philosophy', '#panel input');
    await expectText('h1').toBe(`${formatPercent(before.share)} would still reach Philosophy`);
    await page.click('[aria-label="Undo the what-if"]');
    await expectText('h1').toBe(`${formatPercent(before.share)} reach Philosophy`);
  });

  test('names what it refuses, and goes on working; Back brings the last view', async () => {
    const { page, expectText, enterTitle, getDrawnTitles } = await open(
      sample,
      'lit=Cat&lit=Nonesuch&page=Cat&clicks=x&after=y',
    );
    await expectText('#status').toMatch(/no such edit.*no page “Nonesuch”/);
    await expectText('#chips').toBe('Cat ×');
    await enterTitle('Cat', '#panel input');
    await expectText('#status').toMatch(/from a page to itself/);
    await expectText('h1').toMatch(/% reach/);
    const first = await getDrawnTitles();
    await enterTitle('Chess');
    await expectText('#panel h2').toBe('Chess');
    await expectText('#status').toBe('');
    await page.goBack();
    await expectPoll(getDrawnTitles).toEqual(first);
    expect(await page.locator(getNodeSelector('Cat')).isVisible()).toBe(true);
  });

  test('removing a link gives the figures of philo whatif; a refused what-if keeps that one', async () => {
    const { page, expectText, enterTitle } = await open(sample, 'page=Knowledge');
    const { after, newLink } = await runJson('whatif', 'Knowledge', '--db', sample);
    await page.click('text=Remove its link');
    await expectText('#headline').toMatch(
      new RegExp(`^${formatPercent(after.share)} would.*is removed.*${newLink ?? 'no other'}`),
    );
    await enterTitle('Knowledge', '#panel input');
    await expectText('#status').toMatch(/from a page to itself/);
    await expectText('#chips').toBe('What if Knowledge lost its link ×');
  });

  test('shows each edit of the timeline with its river, and markup stays text', async () => {
    const { page, expectText, getDrawnTitles } = await open(dated);
    const bytes = readFileSync(dated);
    const file = new Sqlite(dated, { readonly: true });
    const events = file.prepare('SELECT * FROM history_events').all();
    file.close();
    expect(await getDrawnTitles()).toContain(MARKUP);
    await page.click('#timeline .edit[aria-label*="Knowledge"][aria-label*="87.2% to"]');
    await expectText(`${getNodeSelector('Knowledge')} .note`).toMatch(/in a loop/);
    await expectText('#edit').toContain(`by ${MARKUP}`);
    await expectText('#edit bdi').toBe(MARKUP);
    expect(await page.locator('img').count()).toBe(0);
    expect(events.length).toBeGreaterThan(6);
    for (const [index, { share_after: share, time, revision }] of events.entries()) {
      await page.selectOption('#timeline select', { index: index + 1 });
      await expectText('#edit').toContain(`Revision ${revision}`);
      await expectText('h1').toBe(`${formatPercent(share)} reached Philosophy after an edit of ${time.slice(0, 10)}`);
    }
    expect(readFileSync(dated).equals(bytes)).toBe(true);
  });
});

describe.skipIf(!browserPath)('the page', () => {
  const open = (db, query = '', options = {}) => openPage(`${URL_FACTORIES.report(db)}?${query}`, options);

  test('saves each figure whole, as the report prints it', async () => {
    const { saveFigure } = await open(sample);
    const out = writeReport({ db: sample });
    for (const name of ['river', 'outcomes', 'path-lengths', 'busiest-pages', 'loops']) {
      const svg = await saveFigure(name);
      expect(stripBidi(svg)).toMatch(/^<svg xmlns.*Philosophy.*Not sure: \d+.*sample wiki.*strict rule · dump of/s);
      expect(svg).not.toMatch(/var\(|role=|…/);
      if (name !== 'river') expect(svg).toBe(readFileSync(join(out, `${name}.svg`), 'utf8'));
    }
  });

  test('says what a walk is, and whose work the links are', async () => {
    const { expectText } = await open(awkward);
    await expectText('#headline').toContain('A walk starts at an article');
    await expectText('footer').toContain('the contributors to Test wiki');
  });

  test('marks each branch that goes on beyond what is drawn', async () => {
    const { saveFigure } = await open(sample);
    expect(await saveFigure('river')).toMatch(/Not all\b.*class="stub".*walks · \+\d/s);
  });

  test('prints dark text, and a river that fits one sheet', async () => {
    const { page } = await open(awkward, `lit=Step_45&lit=${ARABIC}&open=Step_6`, { colorScheme: 'dark' });
    await page.click('[aria-label="Zoom in"]');
    await page.emulateMedia({ media: 'print' });
    await page.setViewportSize({ width: 718, height: 1000 });
    const { right, height } = await page.$eval('#river svg', (svg) => svg.getBoundingClientRect().toJSON());
    expect([right <= 718, height <= 1000]).toEqual([true, true]);
    expect(await page.$eval('#outcomes .label', (label) => getComputedStyle(label).fill)).toBe('rgb(28, 39, 48)');
  });

  test('names the page that was edited, and saves a figure of the past with the doubts of its history', async () => {
    const { page, expectText, saveFigure } = await open(dated);
    await expectText('#timeline').toContain('500 random starts');
    await page.selectOption('#timeline select', { index: 1 });
    await expectText('#headline').toContain('just after an edit to Another page');
    expect(await saveFigure('outcomes')).toContain('Followed ');
  });
});
