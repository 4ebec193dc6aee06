import { load } from 'cheerio';
import { expect, test } from 'vitest';
import { census, firstLink } from '../../src/index.js';
import { createTempFile } from '../support/helpers.js';
import { shared } from '../support/mediawiki.js';
import { jsonLines, read } from '../support/shared-data.js';

const namespaces = JSON.parse(read('namespaces.json'));

test('reading a page costs at most a tenth of the CPU of parsing it whole', () => {
  const pages = jsonLines('pages.jsonl').map((page) => ({ ...page, html: read(`pages/${page.id}.html.gz`) }));
  const measureCpu = (readPage) => {
    const before = process.cpuUsage();
    pages.forEach(readPage);
    return process.cpuUsage(before).user;
  };
  const ratio =
    measureCpu(({ html, url, lang }) => firstLink(html, { url, namespaces: namespaces[lang] })) /
    measureCpu(({ html }) => load(html));
  console.log(`firstLink takes ${ratio.toFixed(3)} of the CPU of cheerio.load`);
  expect(ratio).toBeLessThan(0.1);
});

const runCensus = (name, wiki) => census([shared(`data/dumps/${name}`)], { db: createTempFile(), wiki });

test.each([
  ['aawiki-2026-whole.xml.bz2', 1],
  ['elwikivoyage-multistream.xml.bz2', 16],
  ['enwiki-2009-schema-0.3.xml', 2],
  ['enwiki-2016-piece.xml.bz2', 106],
  ['enwiki-2019-piece.xml.bz2', 68],
  ['itwiki-2013-piece.xml.gz', 608],
])('%s has %i articles', async (name, articles) => expect(await runCensus(name)).toMatchObject({ articles }));

test('damaged and incomplete dumps get specific errors', async () => {
  await expect(runCensus('simplewiki-cut-off.xml')).rejects.toThrow(/cut off/);
  await expect(runCensus('elwikivoyage-multistream-index.txt.bz2')).rejects.toThrow(/index/);
  await expect(runCensus('enwiki-2025-no-siteinfo.xml.bz2')).rejects.toMatchObject({
    message: expect.stringMatching(/no header/),
    hint: expect.stringContaining('`wiki`'),
  });
  expect((await runCensus('enwiki-2025-no-siteinfo.xml.bz2', 'en')).articles).toBeGreaterThan(0);
});
