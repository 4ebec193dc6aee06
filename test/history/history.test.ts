import { describe, expect, test } from 'vitest';
import { formatHistory } from '../../src/cli/print/history.js';
import { history } from '../../src/history/history.js';
import { stats, walk } from '../../src/index.js';
import { createWalkedStar, formatDay, SINCE_DATE, summarizeEvent } from '../support/edited-star.js';
import { queryRows, runPhilo } from '../support/helpers.js';
import { startHistoryWiki } from '../support/history-wiki.js';
import { reply } from '../support/server.js';
import { readHistory } from '../support/stored-history.js';
import { anchor } from '../support/wiki.js';

describe('the history of a walk file', () => {
  test('names the edit among innocent ones, with its loop and how long it lasted', async () => {
    const { options, made, wiki } = await createWalkedStar((wiki) => {
      wiki.edit('Trunk', ['Philosophy', 'Pit'], formatDay(1));
      const breakingRevision = wiki.edit('Trunk', 'Hub', formatDay(2), { user: 'Breaker', comment: 'Simpler' });
      wiki.edit('Trunk', ['Hub', 'Side'], formatDay(3));
      wiki.edit('Trunk', 'Philosophy', formatDay(4));
      return breakingRevision;
    });
    const report = await history(options);
    expect(report.series.map(({ time, share }) => [time, share])).toEqual([
      [`${SINCE_DATE}T00:00:00.000Z`, 1],
      [formatDay(2), 0],
      [formatDay(4), 1],
    ]);
    expect(report.events).toMatchObject([
      {
        time: formatDay(2),
        title: 'Trunk',
        revision: made,
        user: 'Breaker',
        summary: 'Simpler',
        until: formatDay(4),
        brief: false,
      },
      { from: 'Hub', to: 'Philosophy', before: 0, after: 1, oldLoop: ['Trunk', 'Hub'], newLoop: null, until: null },
    ]);
    expect(report.events[0].diffUrl).toBe(`${wiki.origin}/w/index.php?diff=prev&oldid=${made}`);
    expect(report).toMatchObject({ followed: 3, kept: 80, pending: [], gaps: [] });
  });

  test('follows a page outside the file that an old link made busy', async () => {
    const { options } = await createWalkedStar((wiki) => {
      wiki.edit('Hub', 'Side', formatDay(1));
      wiki.edit('Side', 'Pit', formatDay(2));
      wiki.edit('Side', 'Philosophy', formatDay(3));
      wiki.edit('Hub', 'Trunk', formatDay(4));
      wiki.edit('Side', 'Pit', formatDay(5));
    });
    const { events } = await history(options);
    expect(events.map(summarizeEvent)).toEqual(['Side: Philosophy > Pit, 1 > 0', 'Side: Pit > Philosophy, 0 > 1']);
    expect(events[1].until).toBe(formatDay(5));
  });

  test('tells the edits of one second apart, and marks those that are undone within an hour', async () => {
    const { options, made } = await createWalkedStar((wiki) => {
      const blanking = wiki.edit('Trunk', { links: [], wikitext: '' }, formatDay(1));
      wiki.edit('Trunk', null, formatDay(1));
      wiki.edit('Trunk', 'Philosophy', formatDay(1, '00:10'));
      wiki.edit('Trunk', 'Pit', formatDay(1, '00:20'));
      return blanking;
    });
    expect((await history(options)).events).toMatchObject([
      { revision: made, to: null, brief: true },
      { to: 'Philosophy', brief: true },
      { to: 'Pit', brief: false },
    ]);
  });

  test('a retargeted redirect that is soon put back is brief too, but an article made a redirect to its link is not', async () => {
    const { options } = await createWalkedStar(
      (wiki) => {
        wiki.edit('Alias', { redirect: 'Pit' }, formatDay(1));
        wiki.edit('Alias', { redirect: 'Trunk' }, formatDay(1, '00:10'));
        wiki.edit('Trunk', 'Pit', formatDay(2));
        wiki.edit('Trunk', { redirect: 'Philosophy' }, formatDay(2, '00:10'));
      },
      { Hub: 'Alias', Alias: { redirect: 'Trunk' } },
    );
    expect((await history(options)).events.map(({ title, brief }) => [title, brief])).toEqual([
      ['Alias', true],
      ['Alias', true],
      ['Trunk', false],
      ['Trunk', false],
    ]);
  });

  test('has no share before the first start was created', async () => {
    const { options } = await createWalkedStar(() => {});
    const { series } = await history({ ...options, since: '2019-06-01' });
    expect([series[0].time, series.at(-1).share]).toEqual(['2020-01-01T00:00:00.000Z', 1]);
  });

  test('charges a change to the redirect or the new page that made it', async () => {
    const { options } = await createWalkedStar(
      (wiki) => {
        wiki.edit('Alias', { redirect: 'Pit' }, formatDay(1));
        wiki.edit('Alias', { redirect: 'Trunk' }, formatDay(2));
        wiki.edit('Red', 'Pit', formatDay(3), { user: 'Author' });
      },
      { Hub: ['Red', 'Alias'], Alias: { redirect: 'Trunk' } },
    );
    expect((await history(options)).events).toMatchObject([
      { title: 'Alias', redirect: true, from: 'Trunk', to: 'Pit', after: 0 },
      { title: 'Alias', to: 'Trunk', after: 1 },
      { title: 'Hub', edited: 'Red', user: 'Author', from: 'Trunk', to: 'Red', after: 0 },
    ]);
  });

  test('sees no change in a move, even when another page takes the old title', async () => {
    const { options } = await createWalkedStar((wiki) => {
      wiki.move('Trunk', 'Stem', formatDay(1));
      wiki.edit('Hub', 'Stem', formatDay(2));
      wiki.edit('Trunk', 'Pit', formatDay(3));
    });
    expect(await history(options)).toMatchObject({ events: [], series: [{ share: 1 }], gaps: [] });
  });

  test("lists what it can't know as gaps, and blames no edit for a change during one", async () => {
    const { options } = await createWalkedStar(
      (wiki) => {
        wiki.remove('Gone', formatDay(1));
        wiki.edit('Trunk', 'Pit', formatDay(2), { hidden: true });
        wiki.edit('Trunk', 'Hub', formatDay(3));
      },
      { Hub: ['Gone', 'Trunk'], Gone: 'Pit' },
    );
    const { gaps, events, series } = await history(options);
    expect(gaps).toMatchObject([
      { title: 'Hub', reason: 'the page "Gone" was deleted on 2021-02-01', until: formatDay(1), share: 1 },
      { title: 'Trunk', reason: expect.stringContaining('hidden'), time: formatDay(2), until: formatDay(3) },
    ]);
    expect(series.map(({ unknown }) => unknown)).toEqual([1, 0, 1, 0]);
    expect(events).toMatchObject([{ time: formatDay(3), exact: false, cause: 'unknown', user: null, revision: null }]);
  });

  test('renders each opening once, and reads no text twice', async () => {
    const createTemplatedPage = (link, rest) => ({
      links: [link],
      wikitext: `It is {{Kind of|${link}}} near [[Side]].\n\n${rest}`,
      html: `<p>It is ${anchor(link)} near ${anchor('Side')}.</p><p>${rest}</p>`,
    });
    const { options, wiki } = await createWalkedStar(
      (wiki) => {
        for (let index = 1; index <= 20; index++)
          wiki.edit('Trunk', createTemplatedPage(index === 9 ? 'Pit' : 'Philosophy', index % 10), formatDay(index));
      },
      { Trunk: createTemplatedPage('Philosophy', 0) },
    );
    expect((await history(options)).events.map(({ to }) => to)).toEqual(['Pit', 'Philosophy']);
    expect(wiki.listRequests('renderings')).toHaveLength(2);
    const ids = wiki.listRequests('texts').flat();
    expect(wiki.histories.get('Trunk').filter(({ id }) => ids.includes(id))).toHaveLength(11);
  });

  test('a measured change that no revision explains is an event without an editor', async () => {
    const toHtml = (link) => `<p>It is ${anchor(link)} near ${anchor('Side')}.</p>`;
    const Trunk = { links: ['Philosophy'], wikitext: 'It is {{Kind}} near [[Side]].', html: toHtml('Philosophy') };
    const { options, wiki } = await createWalkedStar(() => {}, { Trunk });
    expect(await history(options)).toMatchObject({ series: [{ share: 1 }] });
    Object.assign(Trunk, { links: ['Pit'], html: toHtml('Pit') });
    Object.assign(wiki.pages.get('Trunk'), Trunk, { touched: new Date(options.clock.now() + 1000).toISOString() });
    await options.clock.sleep(30 * 86_400_000);
    expect(await history(options)).toMatchObject({
      series: [{ share: 1 }, { share: 0 }],
      events: [{ title: 'Trunk', to: 'Pit', cause: 'unknown', revision: null, user: null }],
    });
  });

  test('requests fewer texts at once from a wiki that would take over a second', async () => {
    const { options, wiki } = await createWalkedStar((wiki) => {
      for (let index = 0; index < 100; index++) wiki.edit('Trunk', ['Philosophy', `Red ${index}`], formatDay(1));
    });
    wiki.interfere = ({ url }) => {
      const texts = new URL(url, wiki.origin).searchParams.get('revids')?.split('|').length ?? 0;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25 * texts);
    };
    await history(options);
    const sizes = wiki.listRequests('texts').map((ids) => ids.length);
    expect(sizes.reduce((a, b) => a + b)).toBeGreaterThan(100);
    // A quick wiki would be asked for 40 after the first 20. Only a stall of seconds makes it a full batch.
    expect(sizes[1] < 30 || sizes[1] === 50).toBe(true);
  });

  test('requests only what is new the next time, and keeps its result in the file', async () => {
    const { options, wiki, db } = await createWalkedStar((wiki) => wiki.edit('Trunk', 'Pit', formatDay(1)));
    await history(options);
    wiki.requests.length = 0;
    await history(options);
    expect(wiki.requests.filter(({ url }) => /rvlimit|content|oldid/.test(url))).toEqual([]);
    const id = wiki.edit('Trunk', 'Philosophy');
    const { db: _, failure, ...report } = await history(options);
    expect(wiki.listRequests('texts').flat()).not.toContain(id - 1);
    expect(report.events.map(summarizeEvent)).toEqual([
      'Trunk: Philosophy > Pit, 1 > 0',
      'Trunk: Pit > Philosophy, 0 > 1',
    ]);
    expect([failure, readHistory(db)]).toEqual([null, report]);
    expect((await history({ ...options, since: '2021-06-01' })).events).toHaveLength(1);
    expect((await history({ ...options, since: '2019-06-01' })).series.map(({ share }) => share)).toContain(0);
  });

  test('brings an old file up to date first', async () => {
    const { options, wiki, db } = await createWalkedStar(() => {});
    wiki.edit('Via S0', 'Pit');
    await options.clock.sleep(30 * 86_400_000);
    expect((await history(options)).series.at(-1).share).toBe(39 / 40);
    expect(stats({ db }).share).toBe(39 / 40);
  });

  test('returns what it has when the wiki fails, and the rest when it is run again', async () => {
    const { options, wiki, db } = await createWalkedStar((wiki) => {
      wiki.edit('Trunk', 'Pit', formatDay(1));
      wiki.edit('Pit', null, formatDay(2));
      wiki.edit('Trunk', 'Hub', formatDay(3));
      wiki.edit('Trunk', 'Philosophy', formatDay(4));
    });
    wiki.interfere = ({ url }, response) => /titles=Pit&rvlimit/.test(url) && reply(response, 500);
    const partial = await history(options);
    expect(partial).toMatchObject({ failure: expect.stringContaining('HTTP 500'), pending: ['Pit', 'Trunk'] });
    expect(partial.events.map(summarizeEvent)).toEqual(['Trunk: Hub > Philosophy, 0 > 1']);
    expect(queryRows(db, 'SELECT pending FROM history')).toEqual([{ pending: '["Pit","Trunk"]' }]);
    wiki.interfere = undefined;
    expect(await history(options)).toMatchObject({
      failure: null,
      pending: [],
      events: [{ to: 'Pit' }, ...partial.events],
    });
  });

  test('claims nothing of the past if it was stopped before any page was followed', async () => {
    const { options, wiki } = await createWalkedStar((wiki) => wiki.edit('Trunk', 'Pit', formatDay(1)));
    wiki.interfere = ({ url }, response) => url.includes('sha1') && reply(response, 500);
    expect(formatHistory(await history(options)).slice(1)).toEqual(['', expect.stringMatching(/^Unfinished: 0 pages/)]);
  });

  test('charges an edit only with the walks that it changed, and not with a new start', async () => {
    const { wiki, options } = await startHistoryWiki({
      Philosophy: 'Reason',
      Lost: 'Pit',
      Pit: null,
      A: ['Late', 'Pit'],
    });
    wiki.edit('Reason', 'Philosophy', formatDay(1));
    wiki.edit('Late', 'Philosophy', formatDay(2));
    await walk({ ...options, count: 10 });
    const { series, events } = await history({ ...options, since: SINCE_DATE, minShare: 0 });
    expect(series.map(({ share }) => share)).toEqual([1 / 4, 2 / 5, 4 / 6]);
    expect(events).toMatchObject([{ title: 'A', edited: 'Late', before: 3 / 6, after: 4 / 6 }]);
  });

  test.each([
    ['its redirect is moved too', 'Trunk', 'Other'],
    ['it is moved back', 'Stem', 'Trunk'],
  ])('sees no change in the instant of a move, if %s', async (_, from, to) => {
    const makeEdits = (wiki) => [wiki.move('Trunk', 'Stem', formatDay(1)), wiki.move(from, to, formatDay(2))];
    const { options } = await createWalkedStar(makeEdits, { Hub: ['Trunk', 'Pit'] });
    expect(await history(options)).toMatchObject({ events: [], series: [{ share: 1 }] });
  });

  test('under nth=2, a link does not count before its target was created', async () => {
    const articles = { Philosophy: null, Pit: null, Start: ['Late', 'Philosophy', 'Pit'] };
    const { wiki, options } = await startHistoryWiki(articles, { starts: ['Start'] });
    wiki.edit('Late', null, formatDay(1));
    await walk({ ...options, rule: 'nth=2', count: 1 });
    const { events } = await history({ ...options, since: SINCE_DATE });
    expect(events).toMatchObject([{ edited: 'Late', from: 'Pit', to: 'Philosophy' }]);
  });

  test('lists revisions only back to the start of the span, and fewer at once on a slow wiki', async () => {
    const { options, wiki } = await createWalkedStar((wiki) => {
      for (let index = 0; index < 600; index++) wiki.edit('Trunk', 'Philosophy', formatDay(1));
    });
    const listRequests = () =>
      wiki.requests.map(({ url }) => new URL(url, wiki.origin).searchParams).filter((query) => query.has('rvlimit'));
    wiki.interfere = () => {
      const isFirstListing = listRequests().length === 1 && wiki.requests.at(-1).url.includes('rvlimit');
      if (isFirstListing) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 900);
    };
    await history(options);
    const [first, second] = listRequests().map((query) => Object.fromEntries(query));
    expect(first.rvend).toBe(`${SINCE_DATE}T00:00:00Z`);
    expect(Number(second.rvlimit)).toBeLessThan(Number(first.rvlimit));
  });

  test('prints names and summaries as text', async () => {
    const details = { user: '=cmd()\x1b[2J', comment: '<b>a\nb</b>' };
    const { flags } = await createWalkedStar((wiki) => wiki.edit('Trunk', 'Pit', formatDay(1), details));
    const text = await runPhilo(['history', ...flags, '--since', SINCE_DATE]);
    expect(text).toMatchObject({ code: 0, stdout: expect.stringContaining('by =cmd()\ufffd[2J: "<b>a b</b>"') });
    expect((await runPhilo(['history', 'Trunk', ...flags, '--since', SINCE_DATE, '--csv'])).stdout).toContain(
      ",'=cmd()",
    );
  });
});

describe('a log request that fails', () => {
  const createDeletedHub = () =>
    createWalkedStar((wiki) => {
      wiki.remove('Hub', formatDay(1));
      wiki.restore('Hub', formatDay(2));
    });
  const failRequests = (wiki, pattern, count) => {
    let failedCount = 0;
    const body = JSON.stringify({ error: { code: 'unexpected', info: 'Failed' } });
    wiki.interfere = ({ url }, response) =>
      url.includes(pattern) && failedCount++ < count && reply(response, 200, body);
  };
  const EVENTS = [{ cause: 'deletion', user: 'Admin' }, { cause: 'restoration' }];

  test.each(['leaction', 'letitle'])('once is sent again (%s)', async (pattern) => {
    const { options, wiki } = await createDeletedHub();
    failRequests(wiki, pattern, 1);
    expect(await history(options)).toMatchObject({ events: EVENTS, failure: null });
  });

  test.each([
    ['logevents', /refuses to serve its logs/],
    ['letitle', /Failed \(unexpected\)/],
  ])('every time is reported, and is not cached (%s)', async (pattern, message) => {
    const { options, wiki } = await createDeletedHub();
    const notices = [];
    failRequests(wiki, pattern, Infinity);
    const { failure } = await history({ ...options, onNotice: (text) => notices.push(text) });
    expect([failure, ...notices].join()).toMatch(message);
    wiki.interfere = undefined;
    expect(await history(options)).toMatchObject({ events: EVENTS, failure: null });
  });
});
