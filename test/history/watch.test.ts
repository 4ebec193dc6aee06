import { expect, test } from 'vitest';
import { findAlerts, watch } from '../../src/history/watch.js';
import { refresh, walk } from '../../src/index.js';
import { createStarWiki, DAY, queryRows, runPhilo } from '../support/helpers.js';
import { startHistoryWiki } from '../support/history-wiki.js';
import { reply } from '../support/server.js';

async function createWalkedWiki() {
  const [articles, wikiOptions] = createStarWiki(40);
  const setup = await startHistoryWiki({ ...articles, Pit: null, Side: 'Philosophy' }, wikiOptions);
  await walk({ ...setup.options, count: 40 });
  return setup;
}

test('with --once it is silent until an edit moves the share, prints that once, and measures nothing', async () => {
  const { wiki, flags, db } = await createWalkedWiki();
  const watchOnce = () => runPhilo(['watch', '--once', ...flags]);
  wiki.edit('Via S0', 'Pit');
  wiki.edit('Hub', ['Philosophy', 'Pit']);
  expect(await watchOnce()).toEqual({ code: 0, stdout: '', stderr: '' });
  const id = wiki.edit('Hub', 'Pit', undefined, { user: 'Breaker' });
  expect(await watchOnce()).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(`Hub: Philosophy → Pit\n +100.0% → 0.0%\n +Revision ${id} by Breaker`),
  });
  wiki.requests.length = 0;
  expect(await watchOnce()).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(wiki.requests.length).toBeLessThanOrEqual(4);
  expect(queryRows(db, 'SELECT revision FROM watch_events')).toEqual([{ revision: id }]);
  expect(queryRows(db, 'SELECT id FROM measurements')).toHaveLength(1);
});

test('it goes on to the pages that have become busy, also after a refresh', async () => {
  const { wiki, options } = await createWalkedWiki();
  const listEvents = async () => (await watch({ ...options, once: true })).map(({ title, after }) => [title, after]);
  wiki.edit('Hub', 'Side');
  expect(await listEvents()).toEqual([]);
  await options.clock.sleep(DAY);
  wiki.edit('Side', 'Pit', options.clock.now());
  await options.clock.sleep(DAY);
  await refresh(options);
  expect(await listEvents()).toEqual([['Side', 0]]);
  expect(await listEvents()).toEqual([]);
});

test('the deletion of a busy page is an event, though its revisions are gone', async () => {
  const { wiki, options } = await createWalkedWiki();
  await options.clock.sleep(60_000);
  wiki.remove('Hub', options.clock.now());
  await options.clock.sleep(60_000);
  const watchOnce = () => watch({ ...options, once: true });
  expect(await watchOnce()).toMatchObject([{ from: 'Hub', to: null, cause: 'deletion', before: 1, after: 0 }]);
  expect(await watchOnce()).toEqual([]);
  await options.clock.sleep(7_200_000);
  expect([await watchOnce(), await watchOnce()]).toEqual([[], []]);
});

test('a wiki that asks for a long pause is left alone by the next process too', async () => {
  const { wiki, flags } = await createWalkedWiki();
  wiki.requests.length = 0;
  wiki.interfere = (_, response) => reply(response, 429, '', { 'retry-after': '3600' });
  for (const _ of 'ab')
    expect(await runPhilo(['watch', '--once', ...flags])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('asks for a pause of 60 minutes'),
    });
  expect(wiki.requests).toHaveLength(1);
});

test('it waits out a long pause, and then goes on', async () => {
  const { wiki, options } = await createWalkedWiki();
  const [controller, requestTimes] = [new AbortController(), []];
  wiki.edit('Hub', 'Pit');
  wiki.interfere = (_, response) =>
    requestTimes.push(options.clock.now()) === 1 && reply(response, 429, '', { 'retry-after': '3600' });
  const clock = {
    ...options.clock,
    sleep: (ms, signal) => options.clock.sleep(ms).then(() => signal?.throwIfAborted()),
  };
  await expect(
    watch({ ...options, clock, signal: controller.signal, onEvent: () => controller.abort() }),
  ).rejects.toThrow(/abort/);
  expect(requestTimes[1] - requestTimes[0]).toBeGreaterThanOrEqual(3_600_000);
});

test('it outlives a failing wiki, and misses no edit made meanwhile', async () => {
  const { wiki, options } = await createWalkedWiki();
  const [controller, notices, events] = [new AbortController(), [], []];
  wiki.interfere = (_, response) => reply(response, 500);
  const onNotice = (text) => {
    if (!notices.push(text) || !text.includes('no edit is missed')) return;
    wiki.edit('Hub', 'Pit', options.clock.now());
    wiki.interfere = undefined;
  };
  const onEvent = (event) => events.push(event) && controller.abort();
  const clock = {
    ...options.clock,
    sleep: (ms, signal) => options.clock.sleep(ms).then(() => signal?.throwIfAborted()),
  };
  await expect(watch({ ...options, clock, signal: controller.signal, onNotice, onEvent })).rejects.toThrow(/abort/);
  expect(events).toMatchObject([{ title: 'Hub', to: 'Pit' }]);
  expect(notices.at(-2)).toMatch(/HTTP 500\. Trying again every 5 min/);
});

test('an edit that a refresh found before the first check is reported once', async () => {
  const { wiki, options } = await createWalkedWiki();
  await options.clock.sleep(60_000);
  const revision = wiki.edit('Hub', 'Pit');
  await options.clock.sleep(2 * DAY);
  await refresh(options);
  expect(await watch({ ...options, once: true })).toMatchObject([{ revision }]);
  expect(await watch({ ...options, once: true })).toEqual([]);
});

test.each([DAY, -DAY])("it misses no edit if the user's clock is off by %i ms", async (offsetMs) => {
  const { wiki, options } = await createWalkedWiki();
  const clock = { ...options.clock, now: () => options.clock.now() + offsetMs };
  expect(await watch({ ...options, clock, once: true })).toEqual([]);
  const revision = wiki.edit('Hub', 'Pit');
  await options.clock.sleep(60_000);
  expect(await watch({ ...options, clock, once: true })).toMatchObject([{ revision }]);
});

test('it follows the rule of the file', async () => {
  const articles = { Philosophy: null, Pit: null, Side: null, Start: ['Side', 'Hub'], Hub: ['Side', 'Philosophy'] };
  const { wiki, options } = await startHistoryWiki(articles, { starts: ['Start'] });
  await walk({ ...options, rule: 'nth=2', count: 1 });
  wiki.edit('Hub', ['Pit', 'Philosophy']);
  const revision = wiki.edit('Hub', ['Philosophy', 'Pit']);
  expect(await watch({ ...options, once: true })).toMatchObject([{ revision, to: 'Pit' }]);
});

test('alerts, brief ones too, are returned until they are acknowledged', async () => {
  const { wiki, options } = await createWalkedWiki();
  const revisions = [wiki.edit('Hub', 'Pit'), wiki.edit('Hub', 'Philosophy')];
  const expected = revisions.map((revision) => ({ revision, brief: true }));
  await options.clock.sleep(DAY);
  expect((await findAlerts(options)).events).toMatchObject(expected);
  await options.clock.sleep(DAY);
  const alerts = await findAlerts(options);
  expect(alerts.events).toMatchObject(expected);
  alerts.acknowledge();
  expect((await findAlerts(options)).events).toEqual([]);
});

test('an edit of a template is an event, though each of the pages that use it is quiet', async () => {
  const starts = Array.from({ length: 50 }, (_, index) => `Start ${index}`);
  const links = starts.map((start, index) => [start, index < 10 ? ['Template:Kind', 'Side'] : 'Side']);
  const articles = { Philosophy: null, Pit: null, Side: 'Philosophy', 'Template:Kind': 'Philosophy' };
  const { wiki, options } = await startHistoryWiki({ ...articles, ...Object.fromEntries(links) }, { starts });
  await walk({ ...options, count: 50 });
  await options.clock.sleep(60_000);
  const revision = wiki.edit('Template:Kind', 'Pit');
  expect(await watch({ ...options, once: true })).toMatchObject([
    { revision, cause: 'template', before: 1, after: 0.8 },
  ]);
});

/** Trunk carries all walks, and a template writes its link, so that only a rendering shows it. */
async function createTemplatedWiki() {
  const starts = ['S0', 'S1', 'S2', 'S3'];
  const articles = { Philosophy: null, Pit: null, 'Template:Kind': 'Philosophy', Trunk: ['Template:Kind', 'Pit'] };
  const links = Object.fromEntries(starts.map((start) => [start, 'Trunk']));
  return startHistoryWiki({ ...articles, ...links }, { starts });
}

test('it does not render an unedited page that a measurement has rendered', async () => {
  const { wiki, options } = await createTemplatedWiki();
  await walk({ ...options, count: 4 });
  await options.clock.sleep(DAY);
  expect(await watch({ ...options, once: true })).toEqual([]);
  expect(wiki.listRequests('renderings')).toEqual([]);
});

test('it finds the revert of a template edit that a measurement saw', async () => {
  const { wiki, options } = await createTemplatedWiki();
  await walk({ ...options, count: 4 });
  await options.clock.sleep(DAY);
  const cut = wiki.edit('Template:Kind', 'Pit');
  await options.clock.sleep(600_000);
  await refresh(options);
  await options.clock.sleep(600_000);
  const revert = wiki.edit('Template:Kind', 'Philosophy');
  expect(await watch({ ...options, once: true })).toMatchObject([
    { revision: cut, after: 0 },
    { revision: revert, after: 1 },
  ]);
});

test("it finds the next link of an unedited, rendered page whose link's target is deleted", async () => {
  const { wiki, options } = await createTemplatedWiki();
  wiki.edit('Side', 'Philosophy', '2020-01-02');
  wiki.edit('Template:Kind', 'Side', '2020-01-02');
  await walk({ ...options, count: 4 });
  await options.clock.sleep(DAY);
  wiki.remove('Side');
  expect(await watch({ ...options, once: true })).toMatchObject([{ cause: 'deletion', to: 'Pit', after: 0 }]);
});
