// Fixtures and a page driver for the tests of the explorer and the report.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census, report, serve } from '../../src/index.js';
import { browserPath, launchBrowser } from './browser.js';
import { createTempDirectory, runPhilo, startTestServer } from './helpers.js';
import { reply } from './server.js';

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** A census of articles, each with its first link or null. */
export async function createCensus(db, links, redirects = {}) {
  const articles = Object.entries(links).map(([title, link]) => ({
    title,
    text: link ? `It is [[${link}]].` : 'It is.',
  }));
  const others = Object.entries(redirects).map(([title, redirect]) => ({ title, redirect }));
  writeFileSync(`${db}.xml`, dumpXml([...articles, ...others]));
  return (await census([`${db}.xml`], { db })).db;
}

/** Serves a file until the test ends, and returns the page's URL. */
export async function startExplorer(options) {
  const explorer = await serve({ port: 0, ...options });
  onTestFinished(explorer.close);
  return explorer.url;
}

/** Writes a report into a temporary directory, and returns that. */
export const writeReport = (options) => report({ out: createTempDirectory(), ...options }).out;

export const getFileUrl = (out) => pathToFileURL(join(out, 'index.html')).href;

export const runJson = async (...args) => JSON.parse((await runPhilo([...args, '--json'])).stdout);

/** Removes the invisible bidi isolation marks. */
export const stripBidi = (text) => text?.replace(/[\u2066-\u2069]/g, '');

export const expectPoll = (read) => expect.poll(() => read(), { timeout: 20_000, interval: 25 });

/** Starts Chromium for a test file. Returns a function that opens a page; an error or a foreign request fails the test. */
export function useBrowser() {
  if (!browserPath) process.stderr.write('Skipping the browser tests: no Chromium is on the PATH or in CHROMIUM.\n');
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());
  return async (url, options = {}) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message)).on('dialog', () => problems.push('a dialog'));
    page.on('console', (line) => /Content Security Policy/.test(line.text()) && problems.push(line.text()));
    page.on('request', (request) => {
      if (!/^(blob:|data:|file:|http:\/\/127\.0\.0\.1)/.test(request.url())) problems.push(request.url());
    });
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(url);
    const frame = page.frames().at(-1);
    await frame.waitForSelector('.page');
    return createPageDriver(frame === page.mainFrame() ? page : frame);
  };
}

function createPageDriver(page) {
  const getTexts = async (selector) => (await page.locator(selector).allTextContents()).map(stripBidi);
  return {
    page,
    getTexts,
    expectText: (selector) => expectPoll(async () => (await getTexts(selector)).join(' ')),
    expectTexts: (selector) => expectPoll(() => getTexts(selector)),
    getDrawnTitles: (filter = '') =>
      page.$$eval(`.page${filter}`, (pages) => pages.map(({ dataset }) => dataset.title)),
    /** Whether an element is on the screen, and not covered by another. */
    expectUncovered: (selector) =>
      expectPoll(() =>
        page.$eval(selector, (element) => {
          const { x, y, height } = element.getBoundingClientRect();
          return element.parentElement.contains(document.elementFromPoint(x + 5, y + height / 2));
        }),
      ).toBe(true),
    /** Presses a figure's SVG button, and returns the saved file. */
    async saveFigure(name) {
      const download = page.waitForEvent('download');
      await page.click(`[aria-label="Save ${name.replace('-', ' ')} as SVG"]`);
      return readFileSync(await (await download).path(), 'utf8');
    },
    async enterTitle(title, selector = '#search input') {
      await page.fill(selector, title);
      await page.press(selector, 'Enter');
    },
  };
}

export const getNodeSelector = (title) => `.page[data-title="${title}"]`;

/**
 * Serves a report's directory at /site/report until the test ends, and returns the origin. Like npm's `serve`, it
 * redirects index.html to the path without a slash, and drops the query. /frame embeds the URL in its query.
 */
export async function startStaticHost(out, intercept = () => false) {
  const { origin } = await startTestServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    if (intercept(request, response)) return;
    if (pathname === '/frame')
      return reply(response, 200, `<iframe src="${searchParams.get('src')}" width="100%" height="800"></iframe>`);
    if (pathname === '/site/report/index.html') return reply(response, 301, '', { location: '/site/report' });
    const path = join(out, pathname === '/site/report' ? 'index.html' : pathname.replace(/^\/site\/report\//, ''));
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return reply(response, 404);
    reply(response, 200, readFileSync(path), path.endsWith('.js') ? { 'content-type': 'text/javascript' } : {});
  });
  return origin;
}
