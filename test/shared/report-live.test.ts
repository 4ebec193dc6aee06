// A reader follows articles from a published report, on the replica with its limits on and on real MediaWiki.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { paths, walk } from '../../src/index.js';
import { getFileUrl, startStaticHost, useBrowser, writeReport } from '../support/explorer.js';
import { CONTACT, createSkippingClock, createTempFile } from '../support/helpers.js';
import { shared, startMediaWiki } from '../support/mediawiki.js';

import { readReportData } from '../support/report.js';

const { startReplica } = await import(shared('tools/replica.mjs'));
const open = useBrowser();
const createOptions = (wiki) => ({ wiki, db: createTempFile(), contact: CONTACT, clock: createSkippingClock() });

/** Follows half of `expectedPaths` from a static host, and the other half from file://. */
async function expectPathsInReport(out, expectedPaths) {
  const urls = [`${await startStaticHost(out)}/site/report`, getFileUrl(out)];
  for (const [parity, url] of urls.entries()) {
    const { page, enterTitle, expectText, expectTexts } = await open(url);
    for (const [input, { hops }] of expectedPaths.filter((_, index) => index % 2 === parity)) {
      await enterTitle(input);
      await page.click('#status button:has-text("Follow")');
      await expectTexts('#path .title-button').toEqual(hops.map(({ title }) => title));
      await expectText('#status').toBe('');
    }
  }
}

const readPaths = async (inputs, options) => (await paths(inputs, options)).map((path, index) => [inputs[index], path]);

test('on the replica, paths equal those of the command, with no breach, from a report of under 600 kB', async () => {
  // The walk runs without limits and delays. The reader then meets a replica with both, at the same URL.
  const fast = await startReplica({ limits: false, latency: 0 });
  const options = createOptions(fast.api);
  await walk({ ...options, count: 500 });
  const out = writeReport({ db: options.db });
  const candidates = await readPaths(fast.wiki.starts.slice(-20), { ...options, maxAgeHours: 1e6 });
  const storedTitles = new Set(readReportData(out).pages.map(([title]) => title));
  await fast.close();
  const replica = await startReplica({ port: Number(new URL(fast.api).port) });
  onTestFinished(replica.close);
  await expectPathsInReport(out, candidates.filter(([title]) => !storedTitles.has(title)).slice(0, 6));
  expect(replica.stats.rest).toBeGreaterThan(6);
  expect(replica.stats.breaches).toEqual({});
  expect(statSync(join(out, 'index.html')).size).toBeLessThan(600_000);
});

test('on MediaWiki, paths equal those of the command, through redirects, red links, self-links and markup', async () => {
  const markupTitle = `"It's" & 100% AC/DC?`;
  const pages = [
    { title: 'Start', text: 'It is [[Start]], [[Red]], [[Back]] or [[alias#Part|<b>this</b>]].' },
    { title: 'Back', redirect: 'Start' },
    { title: 'Alias', redirect: markupTitle },
    { title: markupTitle, text: 'It ([[Start]]) is [[Stored]].' },
    { title: 'Stored', text: 'It is [[philosophy]].' },
    { title: 'Philosophy', text: 'It is [[Stored]].' },
    { title: 'End', text: 'It is [[Red]].' },
  ];
  const wiki = await startMediaWiki(createTempFile('dump.xml', dumpXml(pages)), '$wgAllowCrossOrigin = true;');
  onTestFinished(wiki.close);
  const options = createOptions(wiki.api);
  await walk({ ...options, titles: ['Stored'] });
  const expectedPaths = await readPaths(['start', 'Back', 'End'], createOptions(wiki.api));
  await expectPathsInReport(writeReport({ db: options.db }), expectedPaths);
});
