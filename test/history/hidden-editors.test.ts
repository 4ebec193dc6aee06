import { expect, test } from 'vitest';
import { history, refresh, watch } from '../../src/index.js';
import { createWalkedStar, formatDay } from '../support/edited-star.js';
import { DAY, queryRows } from '../support/helpers.js';

const listRevisionIds = (db, user) =>
  queryRows(db, `SELECT id FROM revisions WHERE user = '${user}' OR summary LIKE '%${user}%'`).map(({ id }) => id);

function updateRevisions(wiki, ids, changes) {
  for (const revision of [...wiki.histories.values()].flat())
    if (ids.includes(revision.id)) Object.assign(revision, changes);
}

test('a name that is hidden in an event is erased from the other revisions that hide it', async () => {
  const { wiki, options, db, made } = await createWalkedStar((wiki) => [
    wiki.edit('Hub', 'Trunk', formatDay(1), { user: 'Mallory' }),
    wiki.edit('Hub', 'Trunk', formatDay(2), { user: 'Mallory' }),
    wiki.edit('Trunk', 'Pit', formatDay(3), { user: 'Mallory' }),
    wiki.edit('Trunk', 'Philosophy', formatDay(4)),
    wiki.edit('Trunk', 'Philosophy', formatDay(5), { comment: 'Clean up after Mallory' }),
  ]);
  const [visibleId, hiddenId, eventId, , mentionId] = made;
  await history(options);
  expect(listRevisionIds(db, 'Mallory')).toEqual([visibleId, hiddenId, eventId, mentionId]);
  updateRevisions(wiki, [hiddenId, eventId, mentionId], { user: undefined, comment: undefined });
  await history(options);
  expect(listRevisionIds(db, 'Mallory')).toEqual([visibleId]);
});

test('refresh does not name an editor who was hidden after watch had stored the revision', async () => {
  const { wiki, walkOptions } = await createWalkedStar(() => {});
  await walkOptions.clock.sleep(DAY);
  const id = wiki.edit('Trunk', 'Pit', undefined, { user: 'Mallory' });
  await walkOptions.clock.sleep(DAY);
  expect(await watch({ ...walkOptions, once: true })).toMatchObject([{ user: 'Mallory' }]);
  updateRevisions(wiki, [id], { user: undefined });
  const result = JSON.stringify(await refresh(walkOptions));
  expect(result).toContain(`"revision":${id},"user":null`);
  expect(result).not.toContain('Mallory');
});
