import { copyFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { history } from '../../src/history/history.js';
import { pageHistory } from '../../src/history/page-history.js';
import { walk } from '../../src/index.js';
import {
  CONTACT,
  createSkippingClock,
  createTempFile,
  queryRows,
  readStoredLinks,
  runPhilo,
  startPhilo,
} from '../support/helpers.js';
import { shared } from '../support/mediawiki.js';

const { startReplica } = await import(shared('tools/replica.mjs'));
const SINCE = '2026-01-01';
const MID_MONTHS = Array.from({ length: 12 }, (_, month) => Date.UTC(2026, month, 15));

/** A replica with a file of its walks. `countRequests` returns a job's result and how many requests it made. */
async function createWalkedReplica(settings, count = 500) {
  const replica = await startReplica({ limits: false, latency: 0, ...settings });
  onTestFinished(replica.close);
  const options = { wiki: replica.api, db: createTempFile(), contact: CONTACT, clock: createSkippingClock() };
  await walk({ ...options, count });
  const starts = queryRows(options.db, 'SELECT title FROM starts').map(({ title }) => title);
  const countRequests = async (job) => {
    const before = replica.stats.api + replica.stats.pages;
    return [await job(), replica.stats.api + replica.stats.pages - before];
  };
  return { replica, options, starts, countRequests, truth: replica.history() };
}

const getShareAt = ({ series }, time) => series.findLast((point) => Date.parse(point.time) <= time).share;
const toEdit = ({ title, revision, user, from, to }) => ({ title, revision, user, from, to });
const toFlags = ({ wiki, db }) => ['--wiki', wiki, '--db', db, '--contact', CONTACT, '--since', SINCE, '--json'];
const selectResult = ({ series, events, gaps, followed, kept }) => ({ series, events, gaps, followed, kept });

const CASES = ['en-2026', 'en-2024'].flatMap((graph) => ['', 'a', 'b'].map((salt) => [graph, salt]));

test.each(CASES)('%s, salt "%s": names every large edit, invents none, and makes few requests', async (graph, salt) => {
  const { options, starts, truth, countRequests } = await createWalkedReplica({ graph, salt });
  const [report, requests] = await countRequests(() => history({ ...options, since: SINCE }));
  const [again, requestsAgain] = await countRequests(() => history({ ...options, since: SINCE }));
  const errors = MID_MONTHS.map((time) => Math.abs(getShareAt(report, time) - truth.shareAt(starts, time)));
  const trueEvents = truth.events(starts, 0.02).filter(({ time }) => time > Date.parse(SINCE));
  const large = trueEvents.filter(({ before, after }) => Math.abs(after - before) >= 0.1);
  const figures = {
    requests,
    requestsAgain,
    followed: report.followed,
    large: large.length,
    worst: Math.max(...errors),
  };
  console.log(graph, salt, JSON.stringify(figures));

  expect(large.length).toBeGreaterThan(0);
  expect(report.events.map(toEdit)).toEqual(expect.arrayContaining(large.map(toEdit)));
  expect(trueEvents.map(toEdit)).toEqual(expect.arrayContaining(report.events.map(toEdit)));
  expect(Math.max(...errors)).toBeLessThanOrEqual(0.03);
  expect(requests).toBeLessThanOrEqual(700);
  expect(requestsAgain).toBeLessThanOrEqual(25);
  expect(selectResult(again)).toEqual(selectResult(report));
});

test.each(['en-2026', 'en-2024'])('%s: with a minimum share of 0 the series is exact', async (graph) => {
  const { options, starts, truth } = await createWalkedReplica({ graph }, 50);
  const report = await history({ ...options, since: SINCE, minShare: 0 });
  const times = [
    ...MID_MONTHS,
    ...report.series.slice(1).flatMap(({ time }) => [Date.parse(time) - 1, Date.parse(time)]),
  ];
  expect(times.map((time) => getShareAt(report, time))).toEqual(times.map((time) => truth.shareAt(starts, time)));
  const trueEvents = truth.events(starts, 1e-9).filter(({ time }) => time > Date.parse(SINCE));
  expect(report.events.map(toEdit)).toEqual(trueEvents.map(toEdit));
  expect(report.kept).toBe(0);
});

test('a span ten times as long costs no more than ten times the requests', async () => {
  const { options, countRequests } = await createWalkedReplica({});
  const countRequestsSince = async (since) => {
    const db = createTempFile();
    copyFileSync(options.db, db);
    return (await countRequests(() => history({ ...options, db, since })))[1];
  };
  const [short, long] = [await countRequestsSince('2026-10-19'), await countRequestsSince('2025-01-01')];
  console.log({ short, long });
  expect(long / short).toBeLessThanOrEqual(10);
});

test('faults and a kill half-way change nothing', async () => {
  const faultless = await createWalkedReplica({});
  const expected = await history({ ...faultless.options, since: SINCE });
  const { replica, options } = await createWalkedReplica({ faults: 0.1 });
  const before = replica.stats.api;
  const { child, done } = startPhilo(['history', ...toFlags(options)]);
  await vi.waitFor(() => expect(replica.stats.api - before).toBeGreaterThan(150), 300_000);
  child.kill('SIGKILL');
  await done;
  const resumed = JSON.stringify(selectResult(await history({ ...options, since: SINCE })));
  expect(JSON.parse(resumed.replaceAll(replica.origin, faultless.replica.origin))).toEqual(selectResult(expected));
});

test('with the limits on, it breaks none', async () => {
  const { replica, options } = await createWalkedReplica({});
  // The walks are made without limits, to save time, and the same wiki then comes back with them.
  replica.close();
  const limited = await startReplica({ port: Number(new URL(replica.origin).port) });
  onTestFinished(limited.close);
  const startTime = performance.now();
  expect((await runPhilo(['history', ...toFlags(options)])).code).toBe(0);
  console.log(`history: ${Math.round(performance.now() - startTime)} ms`, limited.stats);
  expect(limited.stats.breaches).toEqual({});
});

test('a walk of a past date, and the history of one page, have the links of then', async () => {
  const { options, truth, replica } = await createWalkedReplica({}, 1);
  const at = Date.parse('2026-03-01T23:59:59.999Z');
  const { db, complete } = await walk({ ...options, db: createTempFile(), at: '2026-03-01', count: 200 });
  const links = readStoredLinks(db);
  expect([complete, queryRows(db, 'SELECT * FROM starts').length]).toEqual([true, 200]);
  expect(links).toEqual(Object.fromEntries(Object.keys(links).map((title) => [title, truth.linkAt(title, at)])));

  const shown = truth.of(replica.wiki.articles.get('Knowledge')).filter(({ hidden }) => !hidden);
  const changed = shown.filter(({ next }, index) => index > 0 && next !== shown[index - 1].next);
  const { changes } = await pageHistory('Knowledge', { ...options, since: '2025-01-01' });
  expect(changed.length).toBeGreaterThan(0);
  expect(changes.map(({ revision, to }) => [revision, to])).toEqual(changed.map(({ id, next }) => [id, next]));
});
