import { existsSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { census, paths, walk, why } from '../../src/index.js';
import { createTempFile, runPhilo, SMALL_WIKI, setUpWiki } from '../support/helpers.js';
import { createDump } from '../support/research.js';
import { anchor } from '../support/wiki.js';
import { buildZimWiki } from '../support/zim.js';

describe('path and why', () => {
  test('the target is 0 clicks from itself, and its loop is apart', async () => {
    const { options } = await setUpWiki(SMALL_WIKI);
    expect(await paths(['Philosophy', 'Art'], options)).toMatchObject([
      { distance: 0, hops: [{ title: 'Philosophy' }], loop: ['Philosophy', 'B'] },
      { outcome: 'loop', loop: ['Artist', 'Craft'] },
    ]);
  });

  test('titles are suggested only for a missing page, and no file is made', async () => {
    const { db, options } = await setUpWiki({ 'Ada Zedley': null, Zeda: null, Zed: null, Philosophy: null });
    await expect(paths(['ada zedly'], options)).rejects.toThrow(/Did you mean "Ada Zedley"/);
    await paths(['Zeda'], options);
    expect(existsSync(db)).toBe(false);
  });

  test('a stored path needs no network; read again, it shows a new disambiguation page', async () => {
    const { wiki, options } = await setUpWiki({ Zed: 'Philosophy', Philosophy: null, River: null });
    await walk({ ...options, titles: ['Zed'] });
    wiki.set('Zed', { html: `<ul><li>${anchor('River')}</li></ul><div id="disambigbox"></div>` });
    const requestCount = wiki.requests.length;
    expect((await paths(['zed'], options))[0].hops[0]).toMatchObject({ remembered: true, next: 'Philosophy' });
    expect(wiki.requests).toHaveLength(requestCount);
    expect((await paths(['zed'], { ...options, maxAgeHours: 0 }))[0].hops[0]).toMatchObject({
      disambiguation: true,
      next: 'River',
    });
  });

  test('why gives the sentence, the link, each reason and the revision', async () => {
    const html = `<div class="hatnote">${anchor('H')}</div><p>It is old. St. Zed (${anchor('P')}), <i>${anchor('I')}</i> or ${anchor('Self')}, is a ${anchor('Mills')} town. More.</p>`;
    const { wiki, options } = await setUpWiki({
      Zed: { html },
      Self: { redirect: 'Zed' },
      Mills: { redirect: 'Mill' },
      Mill: null,
    });
    const explanation = await why('zed', options);
    expect(explanation).toMatchObject({
      sentence: 'St. Zed (P), I or Self, is a Mills town.',
      link: { title: 'Mills', article: 'Mill' },
      permalink: `${wiki.origin}/w/index.php?oldid=1`,
    });
    expect(explanation.passedOver.map(({ reason }) => reason)).toEqual([
      'hatnote',
      'parentheses',
      'italics',
      'same page',
    ]);
  });
});

describe('path --explain', () => {
  const ARTICLES = {
    Cat: { text: 'Cats purr. A cat (see [[Dog]]) is a [[Red]] [[Mammals|mammal]] with fur. It sleeps.' },
    Mammals: { redirect: 'Mammal' },
    Mammal: 'Philosophy',
    Dog: null,
    Philosophy: null,
  };

  test.each([
    ['a dump', async (dump) => ['--wiki', dump]],
    ['a census', async (dump) => ['--db', (await census([dump], { db: createTempFile() })).db]],
  ])('marks the link in each sentence, on %s', async (_, getFlags) => {
    const { stdout, code } = await runPhilo(['path', 'Cat', '--explain', ...(await getFlags(createDump(ARTICLES)))]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /0 {2}Cat\n +A cat \(see Dog\) is a Red \[\[mammal\]\] with fur\.\n +1 {2}Mammal.*\n +It is \[\[Philosophy\]\]\.\n/,
    );
  });

  test('reads each page once, even if the file has an older link', async () => {
    const { wiki, options } = await setUpWiki({ Zed: 'Old', Old: 'Philosophy', New: 'Philosophy', Philosophy: null });
    await walk({ ...options, titles: ['Zed'] });
    wiki.set('Zed', 'New');
    const requestCount = wiki.pageRequests().length;
    const [{ hops }] = await paths(['Zed'], { ...options, explain: true });
    expect(hops[0]).toMatchObject({ sentence: 'Zed is New.', linkRange: [7, 10], inFile: { next: 'Old' } });
    expect(wiki.pageRequests().slice(requestCount).sort()).toEqual(['New', 'Philosophy', 'Zed']);
  });
});

describe('why on a census', () => {
  const setUpCensus = async (buildFile) => {
    const { wiki, options } = await setUpWiki({ Zed: 'New', New: null, Old: null, Philosophy: null });
    const source = buildFile(`${wiki.origin}/wiki/`);
    const { db } = await census([source], { db: createTempFile() });
    const notices = [];
    return {
      wiki,
      source,
      notices,
      options: { ...options, db, wiki: undefined, onNotice: (notice) => notices.push(notice) },
    };
  };
  const links = { Zed: ['Old'], Old: [], Philosophy: [] };
  const buildXml = (base) => {
    const pages = Object.entries(links).map(([title, [link]]) => ({ title, text: link ? `[[${link}]]` : 'None.' }));
    return createTempFile('wiki.xml', dumpXml(pages, { base: `${base}Main_Page` }));
  };
  const buildZim = (base) =>
    createTempFile(
      'wiki.zim',
      buildZimWiki(
        Object.entries(links).map(([title, links]) => ({ title, links })),
        { base },
      ),
    );

  test.each([
    ['a dump', buildXml],
    ['a ZIM file', buildZim],
  ])('reads %s while it exists, and the wiki only if it is named or the file is gone', async (_, buildFile) => {
    const { wiki, source, notices, options } = await setUpCensus(buildFile);
    expect((await why('Zed', options)).link.article).toBe('Old');
    expect([wiki.requests, notices]).toEqual([[], []]);
    expect((await why('Zed', { ...options, wiki: wiki.api })).link.article).toBe('New');
    rmSync(source);
    expect((await why('Zed', options)).link.article).toBe('New');
    expect(notices).toEqual([expect.stringContaining('live wiki'), expect.stringMatching(/is gone.*live wiki/)]);
    const [{ hops }] = await paths(['Zed'], { ...options, explain: true });
    expect(hops[0]).toMatchObject({ next: 'Old', sentence: null });
  });
});
