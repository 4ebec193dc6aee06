import { copyFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diff, loops, refresh, stats, walk, whatIf } from '../../src/index.js';
import {
  CONTACT,
  createSkippingClock,
  createTempFile,
  DAY,
  readStoredLinks,
  readStoredOutcomes,
  runPhilo,
  startPhilo,
} from '../support/helpers.js';
import { shared } from '../support/mediawiki.js';

const { startReplica } = await import(shared('tools/replica.mjs'));

async function startTestReplica(settings) {
  const replica = await startReplica(settings);
  onTestFinished(replica.close);
  return replica;
}

const buildWalkCommand = (replica, db, ...flags) => [
  'walk',
  '--wiki',
  replica.api,
  '--db',
  db,
  '--contact',
  CONTACT,
  ...flags,
];

function expectTruth(replica, db, walks = 500) {
  const outcomes = readStoredOutcomes(db);
  expect(outcomes).toEqual(
    Object.fromEntries(Object.keys(outcomes).map((title) => [title, replica.wiki.truth(title)])),
  );
  expect(stats({ db })).toMatchObject({ walks, unfinished: 0, unconfirmed: false });
}

test.each([
  ['en-2026', '--no-quick', 1000],
  ['en-2024', '--quick', 150],
])('%s, %s: every outcome is true, despite faults and a kill half-way', async (graph, mode, pageCount) => {
  const [replica, db] = [await startTestReplica({ graph, faults: 0.1, limits: false, latency: 5 }), createTempFile()];
  const command = buildWalkCommand(replica, db, '--rate', '500', mode);
  const { child, done } = startPhilo(command);
  await vi.waitFor(() => expect(replica.stats.pages).toBeGreaterThan(pageCount), 300_000);
  child.kill('SIGKILL');
  await done;
  expect((await runPhilo(command)).code).toBe(0);
  expectTruth(replica, db);
});

test('with the limits on, a walk in batches and one page by page together cause no breach', async () => {
  const [replica, batched, rendered] = [await startTestReplica({}), createTempFile(), createTempFile()];
  const commands = [
    buildWalkCommand(replica, batched),
    buildWalkCommand(replica, rendered, '--no-quick', '--count', '20'),
  ];
  expect(await Promise.all(commands.map((command) => runPhilo(command)))).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(replica.stats.breaches).toEqual({});
  expectTruth(replica, batched);
  expectTruth(replica, rendered, 20);
  expect(replica.stats.pages + replica.stats.api).toBeLessThan(Object.keys(readStoredLinks(batched)).length / 2);
});

test('en-2024: whatif predicts the edit that breaks the big loop, and refresh and diff name it first', async () => {
  const replica = await startTestReplica({ graph: 'en-2024', limits: false, latency: 0 });
  const options = { wiki: replica.api, contact: CONTACT, clock: createSkippingClock() };
  const [old, copy, repeated] = [createTempFile(), createTempFile(), createTempFile()];
  await walk({ ...options, db: old });
  const [
    {
      members: [title],
      share,
    },
  ] = loops({ db: old });
  expect(share).toBeCloseTo(0.5, 1);
  const { after } = whatIf(title, 'Philosophy', { db: old });
  replica.wiki.edit(title, 'Philosophy');
  await walk({ ...options, db: repeated, startsFrom: old });
  expect(stats({ db: repeated })).toMatchObject({ share: after.share, histogram: after.histogram });
  copyFileSync(old, copy);
  for (const report of [diff(old, repeated), await refresh({ ...options, db: copy })])
    expect(report.changes[0]).toMatchObject({ title, flipped: share * 500 });
});

test('a refresh after a day without edits takes under 50 requests', async () => {
  const replica = await startTestReplica({ limits: false, latency: 0 });
  const options = { wiki: replica.api, db: createTempFile(), contact: CONTACT, clock: createSkippingClock() };
  const countRequests = () => replica.stats.pages + replica.stats.api;
  await walk(options);
  const walkRequestCount = countRequests();
  await options.clock.sleep(DAY);
  expect(await refresh(options)).toMatchObject({ changedLinks: 0, complete: true });
  expect(countRequests() - walkRequestCount).toBeLessThan(50);
});
