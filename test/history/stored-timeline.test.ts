import { describe, expect, test } from 'vitest';
import { history } from '../../src/history/history.js';
import { refresh, walk, watch } from '../../src/index.js';
import { createWalkedStar } from '../support/edited-star.js';
import { queryRows } from '../support/helpers.js';
import { readHistory } from '../support/stored-history.js';

describe('the stored timeline', () => {
  const listShares = (db) => readHistory(db).series.map(({ share }) => share);

  test.each([
    ['refresh', refresh, true],
    ['refresh', refresh, false],
    ['walk', (options) => walk({ ...options, count: 40 }), false],
  ])('ends at the measurement of %s, which logs the edit (%#)', async (_, measure, hasHistory) => {
    const {
      options: { since, ...options },
      wiki,
      db,
    } = await createWalkedStar(() => {});
    if (hasHistory) await history({ ...options, since });
    await options.clock.sleep(60_000);
    const revision = wiki.edit('Trunk', 'Pit');
    await options.clock.sleep(60_000);
    await measure(options);
    const { measurements, events } = readHistory(db);
    expect([listShares(db), measurements.map(({ share }) => share)]).toEqual([
      [1, 0],
      [1, 0],
    ]);
    expect(events).toMatchObject([{ revision, before: 1, after: 0 }]);
    expect(queryRows(db, 'SELECT share FROM history_series')).toEqual([{ share: 1 }, { share: 0 }]);
  });

  test('a history of a later span keeps the links behind an earlier logged event', async () => {
    const {
      options: { since: _, ...options },
      wiki,
      db,
    } = await createWalkedStar(() => {});
    await options.clock.sleep(60_000);
    wiki.edit('Trunk', 'Pit');
    await options.clock.sleep(60_000);
    await refresh(options);
    const listLinks = () =>
      queryRows(db, "SELECT DISTINCT next FROM history_links WHERE title = 'Trunk' ORDER BY time").map(
        ({ next }) => next,
      );
    const links = listLinks();
    expect(links).toHaveLength(2);
    const since = new Date(options.clock.now()).toISOString();
    await options.clock.sleep(60_000);
    await history({ ...options, since });
    expect([readHistory(db).events.length, listLinks()]).toEqual([1, links]);
  });

  test('a measurement that missed an edit of the same second does not undo it', async () => {
    const { options, wiki, db } = await createWalkedStar(() => {});
    const [{ measured_at }] = queryRows(db, 'SELECT measured_at FROM measurements');
    wiki.edit('Trunk', 'Pit', measured_at);
    await watch({ ...options, since: undefined, once: true });
    expect(listShares(db)).toEqual([1, 0]);
  });
});
