import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { history, stats, track } from '../../src/index.js';
import { readFeed, readSummary } from '../support/feed.js';
import { CONTACT, DAY, queryRows, startPhilo } from '../support/helpers.js';
import { shared } from '../support/mediawiki.js';
import { createTrackOptions } from '../support/tracked-wiki.js';

const { startReplica } = await import(shared('tools/replica.mjs'));
const MINUTE = 60_000;

/** Simulates the date for philo and the replicas. `onRequest` is called with each request that a replica gets. */
function useSimulatedDate(onRequest) {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.UTC(2027, 1, 1, 4) });
  const listener = (message) => {
    message.response.setHeader('date', new Date().toUTCString());
    onRequest(message);
  };
  subscribe('http.server.request.start', listener);
  onTestFinished(() => {
    unsubscribe('http.server.request.start', listener);
    vi.useRealTimers();
  });
  const sleep = async (ms) => {
    const until = Date.now() + ms;
    await setImmediate();
    vi.setSystemTime(Math.max(until, Date.now()));
  };
  return { now: () => Date.now(), sleep };
}

/** The article on the way to Philosophy that the most walks pass through. */
const findBusiest = ({ wiki }) =>
  [...wiki.traffic]
    .filter(([title]) => wiki.truth(title).distance > 0)
    .reduce((busiest, other) => (other[1] > busiest[1] ? other : busiest))[0];

test('30 days on three replicas, with edits, an outage and a kill', async () => {
  let onRequest = () => {};
  const clock = useSimulatedDate((message) => onRequest(message));
  const replicas = await Promise.all(
    [{}, { salt: 'b' }, { graph: 'en-2024' }].map((options) => startReplica({ limits: false, latency: 0, ...options })),
  );
  for (const replica of replicas) onTestFinished(replica.close);
  const wikis = replicas.map(({ api }) => api);
  const { cwd, options } = createTrackOptions(clock);
  const firstDay = Date.now();
  const hubs = replicas.map(findBusiest);
  const originalLinks = replicas.map(({ wiki }, index) => wiki.articles.get(hubs[index]).next);
  const revisions = replicas.map(() => []);
  const edit = async (index, isCut) => {
    const { wiki } = replicas[index];
    await clock.sleep(10 * MINUTE);
    const predecessor = wiki.titles.find((title) => wiki.articles.get(title).next === hubs[index]);
    wiki.edit(hubs[index], isCut ? predecessor : originalLinks[index]);
    revisions[index].push(wiki.articles.get(hubs[index]).revision);
  };
  // By day: the wiki, and whether the edit cuts its busiest article off. Two edits of one wiki make a brief change.
  const schedule = {
    3: [[0, true]],
    5: [
      [1, true],
      [1, false],
    ],
    8: [
      [0, false],
      [2, true],
    ],
    11: [[1, true]],
    12: [
      [0, true],
      [0, false],
    ],
    20: [
      [1, false],
      [2, false],
    ],
    27: [[0, true]],
  };
  const isDown = (day, index) => index === 1 && day >= 10 && day <= 13;
  const alerts = replicas.map(() => []);
  let [previousIds, previousSummary, report] = [[], [], undefined];

  for (let day = 0; day < 30; day++) {
    vi.setSystemTime(firstDay + day * DAY - 300 * MINUTE);
    for (const [index, isCut] of schedule[day] ?? []) await edit(index, isCut);
    vi.setSystemTime(firstDay + day * DAY);
    if (day === 20) {
      const preload = join(cwd, 'date.cjs');
      writeFileSync(
        preload,
        `const { now } = Date; const offset = ${Date.now()} - now(); Date.now = () => now() + offset;`,
      );
      const env = { NODE_OPTIONS: `--require ${preload}` };
      const { child, done } = startPhilo(['track', ...wikis, '--contact', CONTACT], { cwd, env });
      // The first request for an edited page comes in the middle of a measurement.
      onRequest = ({ request }) => request.url.includes('rvsection') && child.kill('SIGKILL');
      expect(await done).toMatchObject({ code: null, stdout: '' });
      expect(readSummary(options.out)).toEqual(previousSummary);
    }
    const downPort = replicas.map(({ origin }, index) => isDown(day, index) && Number(new URL(origin).port));
    onRequest = ({ socket }) => downPort.includes(socket.localPort) && socket.destroy();
    report = await track(wikis, { ...options, count: 200 });

    const summary = readSummary(options.out);
    for (const [index, { db, error, alerts: events }] of report.wikis.entries()) {
      alerts[index].push(...events.map(({ revision }) => revision));
      expect(error !== null, `day ${day}: ${error?.message}`).toBe(isDown(day, index));
      if (isDown(day, index)) expect(summary[index]).toEqual({ ...previousSummary[index], stale: true });
      else {
        const starts = queryRows(db, 'SELECT title FROM starts').map(({ title }) => title);
        const reached = starts.filter((title) => replicas[index].wiki.truth(title).outcome === 'reached').length;
        expect(summary[index]).toMatchObject({ walks: 200, reached });
        expect(summary[index]).toEqual(JSON.parse(JSON.stringify(stats({ db }))));
        expect(alerts[index], `day ${day}`).toEqual(revisions[index]);
      }
    }
    const ids = readFeed(options.out).entries.map(({ id }) => id);
    expect(ids).toEqual(expect.arrayContaining(previousIds));
    expect(ids).toHaveLength(alerts.flat().length);
    [previousIds, previousSummary] = [ids, summary];
  }

  const { entries } = readFeed(options.out);
  const overview = readFileSync(join(options.out, 'index.html'), 'utf8');
  for (const [index, { db }] of report.wikis.entries()) {
    const { events } = await history({ db, clock, contact: CONTACT, since: new Date(firstDay).toISOString() });
    expect(events.map(({ revision }) => revision)).toEqual(revisions[index]);
    for (const { diffUrl, before, after } of events) {
      const [from, to] = [before, after].map((share) => `${(share * 100).toFixed(1)}%`);
      const matches = entries.filter(({ links }) => links.some(({ href }) => href === diffUrl));
      expect(JSON.stringify(matches.map(({ title }) => title))).toContain(`from ${from} to ${to}`);
      expect(matches).toHaveLength(1);
      expect(overview).toContain(`${from} → ${to}`);
    }
  }
});
