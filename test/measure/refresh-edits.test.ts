import { describe, expect, test } from 'vitest';
import { refresh, walk } from '../../src/index.js';
import { createWalkedStar } from '../support/edited-star.js';
import { createTempFile, queryRows, runPhilo } from '../support/helpers.js';
import { reply } from '../support/server.js';

describe('refresh and diff', () => {
  test('refresh names the edit and the loop; diff names the loop, and says that it may span several edits', async () => {
    const { wiki, walkOptions: options, flags, db } = await createWalkedStar(() => {});
    const previousDb = (await walk({ ...options, db: createTempFile(), count: 40 })).db;
    wiki.edit('Trunk', ['Philosophy', 'Pit']);
    const id = wiki.edit('Trunk', 'Hub', Date.now(), { user: 'Breaker' });
    wiki.edit('Trunk', ['Hub', 'Pit']);
    const { stdout } = await runPhilo(['refresh', ...flags]);
    expect(stdout).toMatch(new RegExp(`Made the loop Trunk → Hub → Trunk\n +Revision ${id} by Breaker\n`));
    expect(stdout).not.toContain('several edits');
    expect((await runPhilo(['diff', previousDb, db])).stdout).toMatch(
      /Made the loop Trunk → Hub → Trunk.*may span several edits/s,
    );
  });

  test.each([walk, refresh])('$name logs the edit that it finds, though history never ran', async (command) => {
    const { wiki, walkOptions: options, db } = await createWalkedStar(() => {});
    wiki.edit('Trunk', 'Pit', options.clock.now(), { user: 'Breaker' });
    await command(options);
    expect(queryRows(db, 'SELECT * FROM history_events')).toMatchObject([{ title: 'Trunk', user: 'Breaker' }]);
  });

  test('refresh still reports a change whose edit it fails to find', async () => {
    const { wiki, walkOptions: options } = await createWalkedStar(() => {});
    wiki.edit('Trunk', 'Pit');
    wiki.interfere = ({ url }, response) => url.includes('rvlimit') && reply(response, 500);
    const notices = [];
    const { changes } = await refresh({ ...options, onNotice: (text) => notices.push(text) });
    expect(changes).toMatchObject([{ newLink: 'Pit', edit: null }]);
    expect(notices.join()).toContain('philo history');
  });

  test('two rules differ; nothing has changed', async () => {
    const files = [];
    for (const rule of ['strict', 'loose'])
      files.push((await walk({ wiki: 'sample', db: createTempFile(), rule, seed: 1 })).db);
    const { stdout } = await runPhilo(['diff', ...files]);
    expect(stdout).toMatch(
      /under the strict rule, and .* under the loose one.*The two rules give \d+ pages different links/s,
    );
    expect(stdout).not.toMatch(/changed|went from|Made the|Broke the/);
  });
});
