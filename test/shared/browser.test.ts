import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { paths } from '../../src/index.js';
import { launchBrowser } from '../support/browser.js';
import { followInPage, openLibraryPage } from '../support/browser-library.js';
import { CONTACT, createSkippingClock, createTempFile } from '../support/helpers.js';
import { shared, startMediaWiki } from '../support/mediawiki.js';

const { startReplica } = await import(shared('tools/replica.mjs'));
const getTitles = ({ hops }) => hops.map(({ title }) => title);

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function expectSamePaths(page, wiki, referenceWiki, titles) {
  const options = { wiki: referenceWiki, db: createTempFile(), contact: CONTACT, clock: createSkippingClock() };
  const results = await Promise.all(titles.map((title) => followInPage(page, title, { wiki })));
  expect(results.map(({ error }) => error)).toEqual(titles.map(() => undefined));
  expect(results.map(getTitles)).toEqual((await paths(titles, options)).map(getTitles));
}

test.each([
  ['host', 0.1],
  ['file', 0],
])('from a %s, paths on the replica equal those of the command, with no breach', async (location, faults) => {
  const [replica, reference] = [await startReplica({ faults }), await startReplica({ limits: false, latency: 0 })];
  for (const { close } of [replica, reference]) onTestFinished(close);
  await expectSamePaths(
    await openLibraryPage(browser, location),
    replica.api,
    reference.api,
    replica.wiki.starts.slice(0, 3),
  );
  expect(replica.stats.rest).toBeGreaterThan(30);
  expect(replica.stats.breaches).toEqual({});
});

test.each([
  ['its REST API', '$wgAllowCrossOrigin = true;'],
  ['its Action API, where the REST API refuses other origins', ''],
])('paths on MediaWiki equal those of the command, through %s', async (_, settings) => {
  const markupTitle = `"It's" & 100% AC/DC?`;
  const pages = [
    { title: 'Start', text: 'It is [[Start]], [[Red]], [[Back]], [[Help:Contents]] or [[alias#Part|this]].' },
    { title: 'Back', redirect: 'Start' },
    { title: 'Alias', redirect: 'Second alias' },
    { title: 'Second alias', redirect: markupTitle },
    { title: markupTitle, text: "It ([[Start]]) is ''[[Start]]'' or [[Éa]]." },
    { title: 'Éa', text: '== Heading ==\nIt is [[philosophy]].' },
    { title: 'Philosophy', text: 'It is [[Start]].' },
    { title: 'End', text: 'It is [[Red]].' },
  ];
  const wiki = await startMediaWiki(createTempFile('dump.xml', dumpXml(pages)), settings);
  onTestFinished(wiki.close);
  for (const location of ['host', 'file'])
    await expectSamePaths(await openLibraryPage(browser, location), wiki.api, wiki.api, ['start', 'Alias', 'End']);
});
