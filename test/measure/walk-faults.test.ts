import { describe, expect, test } from 'vitest';
import { refresh, stats, walk } from '../../src/index.js';
import {
  computeNaiveOutcomes,
  createStarWiki,
  createTempFile,
  readStoredLinks,
  readStoredOutcomes,
  runPhilo,
  setUpWiki as setUpQuick,
} from '../support/helpers.js';
import { reply } from '../support/server.js';
import { anchor } from '../support/wiki.js';

/** These faults are those of pages, so every page is read as rendered. */
async function setUpRenderedWalk(...wiki) {
  const setup = await setUpQuick(...wiki);
  return { ...setup, options: { ...setup.options, quick: false } };
}

describe('faults', () => {
  const FAULTS = {
    '500': (response) => reply(response, 500),
    '429': (response) => reply(response, 429, 'Too many', { 'retry-after': '2' }),
    'a reset': (response) => response.destroy(),
    'a cut-off body': (response) =>
      response.writeHead(200, { 'content-length': 999 }).write('<html>', () => response.destroy()) || true,
    'a page without its end': (response) => reply(response, 200, '<html><body><div class="mw-parser-output"><p>Cut'),
    'an error page with status 200': (response) =>
      reply(response, 200, `<html><body><p>${anchor('Philosophy')}</p></body></html>`),
    'a redirect to a log-in': (response) => reply(response, 302, '', { location: '/login' }),
  };

  test.each(Object.keys(FAULTS))('%s is no outcome, and the same call finishes the draw', async (name) => {
    const { wiki, db, options } = await setUpRenderedWalk(...createStarWiki(9));
    wiki.intercept = ({ url }, response) => url === '/wiki/Via_S1' && FAULTS[name](response);
    expect(await walk({ ...options, count: 4 })).toMatchObject({ complete: false, failures: [{ title: 'Via S1' }] });
    expect(stats({ db })).toMatchObject({ walks: 3, unfinished: 1, deadEnd: 0, possible: [0.75, 1] });
    wiki.intercept = undefined;
    await walk({ ...options, count: 4 });
    expect(stats({ db })).toMatchObject({ walks: 4, reached: 4, unfinished: 0 });
  });

  test.each([500, 403])('a page that keeps answering %i does not block later samples', async (status) => {
    const { wiki, db, options } = await setUpRenderedWalk(...createStarWiki(9));
    wiki.intercept = ({ url }, response) => url === '/wiki/S1' && reply(response, status);
    const firstWalk = walk({ ...options, count: 4 });
    if (status === 403) await expect(firstWalk).rejects.toMatchObject({ code: 'access_denied' });
    else expect(await firstWalk).toMatchObject({ complete: false, failures: [{ title: 'S1' }] });
    expect(await walk({ ...options, count: 4 })).toMatchObject({ complete: true });
    expect(stats({ db })).toMatchObject({ walks: 7, unfinished: 1 });
  });

  test('Retry-After pauses the whole host', async () => {
    const { wiki, db, options } = await setUpRenderedWalk(...createStarWiki(3));
    let refusedAt = -1;
    wiki.intercept = ({ url }, response) => {
      if (url !== '/wiki/Via_S2' || refusedAt >= 0) return false;
      refusedAt = wiki.requests.length - 1;
      return reply(response, 429, '', { 'retry-after': '120' });
    };
    await walk({ ...options, count: 3 });
    expect(wiki.requests.at(-1).at - wiki.requests[refusedAt].at).toBeGreaterThanOrEqual(119_999);
    expect(stats({ db }).reached).toBe(3);
  });

  test('a 403 stops the run and explains the contact', async () => {
    const { wiki, db, options } = await setUpRenderedWalk(...createStarWiki(9));
    wiki.intercept = ({ url }, response) =>
      url.startsWith('/wiki/S') && reply(response, 403, 'Please set a user-agent');
    await expect(walk({ ...options, contact: undefined })).rejects.toMatchObject({
      message: expect.stringContaining('HTTP 403'),
      hint: expect.stringContaining('`contact`'),
    });
    expect(stats({ db })).toMatchObject({ walks: 0, unfinished: 9 });
  });

  test('an HTML error from the API is named by its status, and maxlag is retried', async () => {
    const { wiki, db, options } = await setUpRenderedWalk(...createStarWiki(3));
    wiki.intercept = ({ url }, response) => url.includes('random') && reply(response, 502, '<html>Bad gateway</html>');
    await expect(walk(options)).rejects.toThrow(/API.*HTTP 502/);
    let remainingLagResponses = 2;
    wiki.intercept = ({ url }, response) =>
      url.includes('random') &&
      remainingLagResponses-- > 0 &&
      reply(response, 200, '{"error":{"code":"maxlag"}}', { 'retry-after': '5' });
    await walk(options);
    expect(stats({ db }).walks).toBe(3);
  });

  test('a wiki that goes down ends the run', async () => {
    const { wiki, options } = await setUpRenderedWalk(...createStarWiki(300));
    wiki.intercept = ({ url }, response) => url.startsWith('/wiki/S') && reply(response, 500);
    await expect(walk(options)).rejects.toThrow(/stopped answering: HTTP 500/);
  });
});

describe('a changing or failing wiki', () => {
  test("a proxy's 404 is no deletion", async () => {
    const { wiki, db, options } = await setUpRenderedWalk(...createStarWiki(5));
    await walk(options);
    wiki.intercept = ({ url }, response) => url === '/wiki/S1' && reply(response, 404, 'nginx');
    wiki.set('S1', 'Hub');
    expect(await refresh(options)).toMatchObject({ complete: false, failures: [{ title: 'S1' }] });
    expect(stats({ db })).toMatchObject({ walks: 4, unfinished: 1 });
  });

  test('a moved target is measured where it has gone', async () => {
    const { wiki, db, options } = await setUpRenderedWalk(...createStarWiki(5));
    await walk(options);
    wiki.set('Wisdom', 'Hub');
    wiki.set('Philosophy', { redirect: 'Wisdom' });
    expect(await refresh(options)).toMatchObject({
      after: { target: 'Philosophy', targetArticle: 'Wisdom', reached: 5 },
    });
    expect(readStoredOutcomes(db)).toEqual(computeNaiveOutcomes(readStoredLinks(db), 'Wisdom'));
  });

  test('a redirect that leads elsewhere changes every page that uses it', async () => {
    const { wiki, db, options } = await setUpRenderedWalk({
      A: 'R',
      B: 'R',
      R: { redirect: 'Philosophy' },
      Philosophy: null,
      End: null,
    });
    await walk(options);
    wiki.set('R', { redirect: 'End' });
    await walk({ ...options, titles: ['B'], maxAgeHours: 0 });
    expect(readStoredLinks(db)).toMatchObject({ A: 'End', B: 'End' });
  });

  test.each([
    [403, true],
    [429, false],
  ])('after a refusal (%i, quick: %s) no more requests are sent', async (status, quick) => {
    const { wiki, flags } = await setUpRenderedWalk(...createStarWiki(200));
    wiki.intercept = ({ url }, response) =>
      /titles=|wiki\/S/.test(url) && reply(response, status, '', { 'retry-after': '3600' });
    // Once the process has exited, no request can follow.
    const { code, stderr } = await runPhilo(['walk', quick ? '--quick' : '--no-quick', ...flags]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/refused|pause of 60 minutes/)]);
    expect(wiki.requests.length).toBeLessThan(25);
  });

  test('an API that refuses a batch ends the command with its message alone', async () => {
    const { wiki, flags } = await setUpRenderedWalk(...createStarWiki(200));
    wiki.intercept = ({ url }, response) => url.includes('titles=') && reply(response, 403);
    for (let attempt = 0; attempt < 3; attempt++) {
      const { code, stderr } = await runPhilo(['walk', '--count', '200', ...flags]);
      expect([code, stderr]).toEqual([1, expect.stringMatching(/refused the request.*\n.*open to robots.\n$/)]);
    }
  });

  test.each(['repeat', 'quick'])('an interrupted %s walk is finished by the same call', async (mode) => {
    const { wiki, db: previousDb, options } = await setUpRenderedWalk(...createStarWiki(120));
    await walk({ ...options, count: 60 });
    wiki.pages.delete('S0');
    const commandOptions = {
      ...options,
      db: createTempFile(),
      ...(mode === 'quick' ? { quick: true, count: 59 } : { startsFrom: previousDb }),
    };
    const controller = new AbortController();
    const onProgress = ({ stage, done }) =>
      stage === (mode === 'quick' ? 'confirming' : 'walking') && done === 9 && controller.abort();
    await expect(walk({ ...commandOptions, onProgress, signal: controller.signal })).rejects.toThrow(/abort/);
    await walk(commandOptions);
    expect(stats({ db: commandOptions.db })).toMatchObject({ walks: 59, unfinished: 0 });
  });
});
