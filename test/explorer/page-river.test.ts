import { describe, expect, test } from 'vitest';
import { browserPath } from '../support/browser.js';
import { expectPoll, getNodeSelector, PHONE, runJson, stripBidi, useBrowser } from '../support/explorer.js';
import {
  ARABIC,
  URL_FACTORIES,
  useAwkwardCensus,
  useSampleCensus,
  useWalkWithHistory,
} from '../support/explorer-files.js';

const sample = useSampleCensus();
const awkward = useAwkwardCensus();
const dated = useWalkWithHistory();
const openPage = useBrowser();

describe.skipIf(!browserPath)('the page', () => {
  const open = (db, query = '', options = {}) => openPage(`${URL_FACTORIES.report(db)}?${query}`, options);

  test('traces a path round its loop, as philo path has it', async () => {
    const { expectText, expectTexts, enterTitle, getDrawnTitles, page } = await open(sample);
    for (const title of ['Chess', 'Language']) {
      const { hops, loop } = await runJson('path', title, '--db', sample);
      await enterTitle(title);
      await expectTexts('#path .title-button').toEqual(hops.map((hop) => hop.title));
      await expectText('#ending').toBe(`The loop: ${[...loop, loop[0]].join(' → ')}.`);
      expect(await getDrawnTitles('[data-highlight-count="1"]')).toEqual(
        expect.arrayContaining(hops.map((hop) => hop.title)),
      );
    }
    await expectText('#chips').toMatch(/never merge/);
    expect(await page.locator('#river .back-edge').count()).toBe(2);
    await enterTitle('Game');
    await expectText('#chips').toMatch(/don’t all merge/);
  });

  test('gives a loop with several entries a river, its traffic, and a merge in either order', async () => {
    const { page, expectText, getDrawnTitles } = await open(awkward);
    const { walks } = (await runJson('top', '--db', awkward)).traffic.find(({ title }) => title === 'Paper');
    expect(await getDrawnTitles()).toEqual(expect.arrayContaining(['Rock', 'Paper', 'Scissors']));
    await page.click(getNodeSelector('Paper'));
    await expectText('#panel dl').toContain(`${walks} walks`);
    await expectText(`${getNodeSelector('Paper')} .note`).toMatch(new RegExp(`^${walks} walks · ?in a loop`));
    for (const query of ['lit=Player+0&lit=Player+1', 'lit=Player+1&lit=Player+0']) {
      await page.goto(new URL(`?${query}`, page.url()).href);
      await expectText('#merge').toBe('The paths merge in a loop, which they enter at Rock and Paper.');
      expect((await getDrawnTitles('[data-highlight-count="2"]')).sort()).toEqual(['Paper', 'Rock', 'Scissors']);
    }
  });

  test.each([
    ['a desktop', {}],
    ['a phone', PHONE],
  ])('shows whole titles and a whole path on %s, and unfolds into view', async (device, options) => {
    const { page, expectText, expectTexts, enterTitle, getDrawnTitles, expectUncovered } = await open(
      awkward,
      `lit=${ARABIC}`,
      options,
    );
    await enterTitle('Step 17');
    await expectTexts('#path .title-button').toHaveLength(18);
    expect(await getDrawnTitles(':not([data-highlight-count="0"])')).toHaveLength(21);
    const { labels, frame, buttons, horizontalOverflow } = await page.evaluate(() => {
      const getBox = (element) => element.getBoundingClientRect().toJSON();
      return {
        labels: [...document.querySelectorAll('.page .label, .page .note')].map((label) => ({
          ...getBox(label),
          text: label.textContent,
          title: label.matches('.label') && label.parentElement.dataset.title,
          size: label.getAttribute('font-size') * label.getScreenCTM().a,
        })),
        frame: getBox(document.querySelector('.viewport')),
        buttons: [...document.querySelectorAll('button, input, select, .page, .row[role]')].map(getBox),
        horizontalOverflow: document.documentElement.scrollWidth - innerWidth,
      };
    });
    const removeSpaces = (title) => stripBidi(title).replaceAll(' ', '');
    for (const label of labels) {
      if (label.title) expect(removeSpaces(label.text)).toBe(removeSpaces(label.title));
      expect(label.size).toBeGreaterThanOrEqual(12);
      expect(label.left >= frame.left && label.right <= frame.right && label.bottom <= frame.bottom).toBe(true);
    }
    const titles = labels.filter(({ title }) => title);
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(titles.filter((a) => titles.some((b) => overlap(a, b)))).toEqual([]);
    expect(horizontalOverflow).toBeLessThanOrEqual(0);
    if (device === 'a phone') expect(buttons.filter(({ width, height }) => Math.min(width, height) < 43.9)).toEqual([]);

    const before = await getDrawnTitles();
    await page.click(getNodeSelector('Step 6'));
    await expectText('#panel h2').toBe('Step 6');
    const added = (await getDrawnTitles()).filter((title) => !before.includes(title));
    expect(added).toHaveLength(device === 'a phone' ? 2 : 5);
    await expectUncovered(`${getNodeSelector(added[0])} .label`);
  });

  test('unfolds once on a double click, and keeps the focus, with the panel one Tab away', async () => {
    const { page, expectText, getDrawnTitles } = await open(sample);
    const focused = () => page.evaluate(() => document.activeElement.dataset.title ?? document.activeElement.id);
    const before = (await getDrawnTitles()).length;
    await page.dblclick(getNodeSelector('Knowledge'));
    await expectText('#panel h2').toBe('Knowledge');
    expect(new URL(page.url()).searchParams.getAll('open')).toEqual(['Knowledge']);
    expect((await getDrawnTitles()).length).toBeGreaterThan(before);
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Enter');
    await expectText('#panel h2').toBe('Epistemology');
    expect(await focused()).toBe('Epistemology');
    await page.keyboard.press('Tab');
    expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe('Close the panel');
    await page.keyboard.press('Enter');
    await expectPoll(focused).toBe('Epistemology');
  });

  test.each([
    ['a desktop', { viewport: { width: 1280, height: 500 } }, 'aside'],
    ['a phone', PHONE, '#panel'],
  ])(
    'on %s, scrolls past the timeline to a traced path, and shows each panel from its top',
    async (_, options, scrollContainer) => {
      const { page, expectText, enterTitle, expectUncovered } = await open(dated, '', options);
      await enterTitle('Mammal');
      await expectText('#panel h2').toBe('Mammal');
      await expectUncovered(`${getNodeSelector('Mammal')} .label`);
      await page.locator(scrollContainer).evaluate((element) => element.scrollTo(0, element.scrollHeight));
      await page.click('#path >> text="Vertebrate"');
      await expectText('#panel h2').toBe('Vertebrate');
      await expectUncovered('#panel dt');
    },
  );

  test.each([
    ['a phone', PHONE],
    ['a frame of 800 px', { viewport: { width: 900, height: 800 } }],
  ])('on %s, shows the page that the URL or a tap asks for, uncovered', async (_, options) => {
    const { page, expectText, expectUncovered } = await open(dated, 'lit=Cat', options);
    await expectUncovered(`${getNodeSelector('Cat')} .label`);
    await page.click(getNodeSelector('Cat'));
    await expectText('#panel h2').toBe('Cat');
    await expectUncovered(`${getNodeSelector('Cat')} .label`);
  });

  test('a notice and the sentence on where paths merge can both be read', async () => {
    const { enterTitle, expectText, expectUncovered } = await open(awkward, '', PHONE);
    await enterTitle('step 17');
    await expectText('#panel h2').toBe('Step 17');
    await enterTitle('STEP 30');
    await expectText('#toolbar').toMatch(/Taking “STEP 30”.*The paths merge at Step 17/);
    for (const selector of ['.message span', '#merge .title-button', `${getNodeSelector('Step 30')} .label`])
      await expectUncovered(selector);
  });

  test('Fold also folds the pages that were unfolded further up the branch', async () => {
    const { page, getDrawnTitles } = await open(sample);
    const initial = await getDrawnTitles();
    await page.goto(new URL('?open=Mammal&page=Mammal', page.url()).href);
    await page.waitForSelector('#panel');
    const [added] = (await getDrawnTitles()).filter((title) => !initial.includes(title));
    await page.goto(new URL(`?open=Mammal&open=${added}&page=Mammal`, page.url()).href);
    await page.click('#panel >> text="Fold"');
    await expectPoll(getDrawnTitles).toEqual(initial);
  });
});
