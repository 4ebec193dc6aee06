// The page's search box and URL. Tests that depend on the backend run against the server and against a report.

import { describe, test } from 'vitest';
import { browserPath } from '../support/browser.js';
import { expectPoll, useBrowser } from '../support/explorer.js';
import { JAPANESE, URL_FACTORIES, useAwkwardCensus } from '../support/explorer-files.js';

const awkward = useAwkwardCensus();
const openPage = useBrowser();

describe.skipIf(!browserPath).each(Object.keys(URL_FACTORIES))('the %s', (kind) => {
  const open = async (db, query = '', options = {}) => openPage(`${await URL_FACTORIES[kind](db)}?${query}`, options);

  test('finds a title by any word, in any case, and offers near ones that can be pressed', async () => {
    const { page, expectText, expectTexts, enterTitle } = await open(awkward);
    for (const [input, title] of Object.entries({
      einstein: 'Albert Einstein',
      KÖ: 'Köln',
      'δυτική σ': 'Δυτική Σιβηρία',
    })) {
      await page.fill('#search input', input);
      await expectTexts('#search [role=option]').toEqual([title]);
    }
    await page.press('#search input', 'ArrowDown');
    await page.press('#search input', 'Enter');
    await expectText('#panel h2').toBe('Δυτική Σιβηρία');
    await enterTitle('albert einstein');
    await expectText('#panel h2').toBe('Albert Einstein');
    await expectText('#status').toMatch(/Taking “albert einstein” as “Albert Einstein”/);
    await enterTitle('cologne');
    await expectText('#panel h2').toBe('Köln');
    await enterTitle('Albert%20Einstein');
    await expectText('#panel h2').toBe('Albert Einstein');
    await enterTitle('https://wiki.invalid/wiki/K%C3%B6ln');
    await expectText('#panel h2').toBe('Köln');
    await enterTitle('RED MEAT');
    await expectPoll(async () => (await page.locator('#status bdi').allTextContents()).sort()).toEqual([
      'Red Meat',
      'Red meat',
    ]);
    await enterTitle('Scisors');
    await page.click('#status >> text="Scissors"');
    await expectText('#panel h2').toBe('Scissors');
    await expectText('#status').toBe('');
  });

  test('finds a word inside a title whose script has no spaces', async () => {
    const { page, expectTexts } = await open(awkward);
    await page.fill('#search input', '議事堂');
    await expectTexts('#search [role=option]').toEqual([JAPANESE]);
  });

  test('takes titles with underscores in its URL', async () => {
    const { expectText } = await open(awkward, 'lit=Albert_Einstein&page=Step_2&edit=Step_2&to=Red_meat');
    await expectText('#chips').toMatch(/What if Step 2 → Red meat.*Albert Einstein/);
    await expectText('#panel h2').toBe('Step 2');
  });
});

describe.skipIf(!browserPath)('the page', () => {
  const open = (db, query = '', options = {}) => openPage(`${URL_FACTORIES.report(db)}?${query}`, options);

  test('Down and Enter take a suggestion for the current text, not for an earlier one', async () => {
    const { page, expectText, expectTexts } = await open(awkward);
    await page.fill('#search input', 'p');
    await expectTexts('#search [role=option]').toHaveLength(8);
    await page.keyboard.type('hilo');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expectText('#panel h2').toBe('Philosophy');
  });
});
