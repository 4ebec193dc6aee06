import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { openDataset } from '../../src/dataset/dataset.js';
import { createReportBackend } from '../../src/explorer/report/backend.js';
import { report } from '../../src/explorer/report/report.js';
import { ViewBuilder } from '../../src/explorer/view/view-builder.js';
import { INITIAL_STATE } from '../../src/explorer/view/view-state.js';
import { loadViewSource } from '../../src/explorer/view-source.js';
import { formatPercent } from '../../src/format.js';
import { browserPath } from '../support/browser.js';
import { createCensus, runJson, startStaticHost, useBrowser } from '../support/explorer.js';
import { createSuiteDirectory, createTempDirectory, setUpWiki } from '../support/helpers.js';
import { readReportData, readReportFile, unpackJson } from '../support/report.js';

const open = useBrowser();

describe('a large census', () => {
  const [SIZE, CHAIN] = [21_000, 600];
  const getTitle = (page) => (page === 0 ? 'Philosophy' : `${['Ａ', 'Łódź', '😀', 'Page', 'Σοφία'][page % 5]} ${page}`);
  const directory = createSuiteDirectory();
  const [db, out] = [join(directory, 'large.sqlite'), join(directory, 'report')];

  beforeAll(async () => {
    const draws = await fc.sample(fc.noBias(fc.nat(2 ** 30)), { numRuns: SIZE });
    // Pages lead towards the low numbers, but for some loops of two, and a long chain at the end.
    const getLink = (page) => {
      if (page >= SIZE - CHAIN) return page === SIZE - CHAIN ? 0 : page - 1;
      if (page % 60 === 3) return page + 1;
      return page % 60 === 4 ? page - 1 : page === 0 ? 7 : draws[page] % page;
    };
    const entries = draws.map((_, page) => [
      getTitle(page),
      page % 60 === 5 && page < SIZE - CHAIN ? null : getTitle(getLink(page)),
    ]);
    const redirects = Array.from({ length: 900 }, (_, n) => [`Alias ${n}`, getTitle(n * 20)]);
    await createCensus(db, Object.fromEntries(entries), Object.fromEntries(redirects));
    report({ db, out });
  });

  const createBackend = (loaded = new Set(), data = readReportData(out)) =>
    createReportBackend(data, async (name) => {
      loaded.add(name);
      return unpackJson(/,"(.*)"/.exec(readReportFile(out, `philo-data/${name}.js`))[1]);
    });

  test('answers from its files as the server does from the whole graph', async () => {
    using dataset = openDataset({ db }, 'read');
    const builder = new ViewBuilder(loadViewSource(dataset, {}));
    const titles = fc.oneof(fc.nat(60), fc.noBias(fc.nat(SIZE - CHAIN))).map(getTitle);
    const titleLists = fc.array(titles, { maxLength: 2 });
    const toOptional = (values) => fc.option(values, { nil: '', freq: 3 });
    const states = fc.record({
      lit: titleLists,
      open: titleLists,
      page: toOptional(titles),
      edit: toOptional(titles),
      to: toOptional(titles),
    });
    // Pages that carry as many walks may come in either order.
    const toComparable = ({ overview, river, details, whatIf, state, problems }) => ({
      ...{ whatIf, state, problems },
      overview: {
        ...overview,
        lengths: whatIf ? null : overview.lengths,
        loops: overview.loops.slice(0, 3).map(({ walks }) => walks),
      },
      top: overview.top.map(({ walks }) => walks),
      lit: river.nodes
        .filter(({ highlightCount }) => highlightCount > 0)
        .map(({ title, walks, rootKind }) => [title, walks, rootKind])
        .sort(),
      river: river.nodes.map(({ walks }) => walks).sort(),
      details: details && {
        ...details,
        stored: details.stored.next,
        predecessors: details.predecessors.map(({ walks }) => walks),
      },
    });
    const backend = createBackend();
    await fc.assert(
      fc.property(states, async (requested) => {
        const state = { ...INITIAL_STATE, ...requested };
        const [actual, expected] = [await backend.getView(state, 6), builder.build(state, 6)].map(toComparable);
        expect({ ...actual, overview: { ...actual.overview, top: 0 } }).toEqual({
          ...expected,
          overview: { ...expected.overview, top: 0 },
        });
      }),
      { numRuns: 40, endOnFailure: true },
    );
    const state = { ...INITIAL_STATE, clicks: '5' };
    expect((await backend.getView(state, 6)).walkList).toEqual(builder.build(state, 6).walkList);
  });

  test('finds any title or redirect, in any case, with a few files', async () => {
    for (let page = 1; page < SIZE - CHAIN; page += 499) {
      const loaded = new Set();
      const backend = createBackend(loaded);
      const { title } = await backend.findTitle(getTitle(page).toUpperCase());
      expect((await backend.getView({ ...INITIAL_STATE, lit: [title], page: title }, 6)).details.title).toBe(
        getTitle(page),
      );
      expect(loaded.size).toBeLessThan(5);
    }
    expect(await createBackend().findTitle('alias 899')).toEqual({ title: getTitle(17_980), isExact: true });
    expect(await createBackend().suggestTitles('lodz 2000')).toContain('Łódź 20001');
  });

  test('joins a live path to a page outside the core, with the figures unchanged', async () => {
    const stored = getTitle(15_003);
    const { wiki } = await setUpWiki({ Philosophy: null, Town: 'County', County: stored, [stored]: null });
    const data = readReportData(out);
    const site = { ...data.site, articleUrl: `${wiki.origin}/wiki/$1` };
    const backend = createBackend(new Set(), { ...data, site, apiUrl: wiki.api });
    const hops = backend.wiki.followPath('Town', { signal: new AbortController().signal, onWait() {} });
    expect(await Array.fromAsync(hops)).toEqual(['Town', 'County']);
    const [live, own] = await Promise.all(
      ['Town', stored].map((page) => backend.getView({ ...INITIAL_STATE, page }, 6)),
    );
    expect(live.details.path).toEqual(['Town', 'County', ...own.details.path]);
    expect([live.overview, live.livePages.length]).toEqual([data.overview, 2]);
  });

  test('refuses the files of the report that has replaced it', async () => {
    const older = readReportData(report({ db, target: getTitle(1), out: createTempDirectory() }).out);
    const requested = { ...INITIAL_STATE, page: getTitle(15_001) };
    await expect(createBackend(new Set(), older).getView(requested, 6)).rejects.toThrow(/has been replaced.*Reload/);
  });

  test('gives the length of a path that is too long to show, and tries no edit on it', async () => {
    const last = getTitle(SIZE - 1);
    const { details, problems, whatIf } = await createBackend().getView(
      { ...INITIAL_STATE, page: last, edit: last, to: 'Philosophy' },
      6,
    );
    const { distance } = await runJson('path', last, '--db', db);
    expect({ ...details, problems, whatIf }).toMatchObject({
      distance,
      isTruncated: true,
      whatIf: null,
      problems: [expect.stringMatching(/up to 400/)],
    });
  });

  test('completes a title across the boundary of two data files', async () => {
    const { firstKeys } = readReportData(out);
    const key = firstKeys.find((firstKey) => /^page \d{3,}$/.test(firstKey));
    const loaded = new Set();
    await createBackend(loaded).suggestTitles(key.slice(0, -1));
    expect([...loaded]).toEqual([-1, 0].map((offset) => `titles-${firstKeys.indexOf(key) + offset}`));
  });

  test.skipIf(!browserPath).each(['?', '#'])(
    'works in a frame with %slit=, on a host that drops the slash',
    async (mark) => {
      const source = encodeURIComponent(`/site/report/index.html${mark}lit=${getTitle(15_003).replace(' ', '_')}`);
      const { expectText, enterTitle } = await open(`${await startStaticHost(out)}/frame?src=${source}`);
      await expectText('#chips').toBe(`${getTitle(15_003)} ×`);
      await enterTitle(getTitle(17_001));
      await expectText('#panel h2').toBe(getTitle(17_001));
    },
  );

  test.skipIf(!browserPath)('a slow data file is reported, with Cancel', async () => {
    const origin = await startStaticHost(out, ({ url }) => url.includes('philo-data'));
    const { page, expectText, enterTitle } = await open(`${origin}/site/report`);
    await enterTitle(getTitle(17_001));
    await expectText('#status').toMatch(/data file .* is slow.*Cancel/);
    await page.click('#status >> text=Cancel');
    await expectText('#status').toBe('');
  });

  test.skipIf(!browserPath)('works from file://, also after one of its files failed to load', async () => {
    const { page, expectText, expectTexts, enterTitle } = await open(pathToFileURL(join(out, 'index.html')).href);
    const title = getTitle(15_001);
    renameSync(join(out, 'philo-data'), join(out, 'gone'));
    await enterTitle(title);
    await expectText('#status')
      .toMatch(/could not be loaded/)
      .finally(() => renameSync(join(out, 'gone'), join(out, 'philo-data')));
    await enterTitle('lodz 15001');
    await expectTexts('#path .title-button').toEqual(
      (await runJson('path', title, '--db', db)).hops.map((hop) => hop.title),
    );
    await page.click('#river .page[data-title="Philosophy"]');
    await page.goto(`${page.url()}&edit=${getTitle(1)}&to=${getTitle(3)}`);
    await expectText('h1').toContain(
      `${formatPercent((await runJson('whatif', getTitle(1), getTitle(3), '--db', db)).after.share)} would`,
    );
  });
});
