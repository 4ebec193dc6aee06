import { expect, onTestFinished, test } from 'vitest';
import { census, stats } from '../../src/index.js';
import { CONTACT, createTempFile, readStoredOutcomes, runPhilo } from '../support/helpers.js';
import { shared } from '../support/mediawiki.js';
import { buildZimWiki } from '../support/zim.js';

const { startReplica } = await import(shared('tools/replica.mjs'));

test("a mini file of the replica's graph is exact after confirm", async () => {
  const replica = await startReplica();
  onTestFinished(replica.close);
  const missingTitles = new Set();
  const pages = [...replica.wiki.articles.values()].map(({ title, next, revision }, index) => {
    if (next === null || index % 40 !== 0) return { title, revision, links: [next ?? []].flat() };
    missingTitles.add(`${next} (other name)`);
    return { title, revision, links: [`${next} (other name)`] };
  });
  const zim = buildZimWiki(pages, { base: `${replica.origin}/wiki/`, metadata: { Flavour: 'mini' } });
  const { db } = await census([createTempFile('mini.zim', zim)], { db: createTempFile() });
  expect(stats({ db }).unfinished).toBeGreaterThan(missingTitles.size);

  expect(await runPhilo(['confirm', '--db', db, '--contact', CONTACT])).toMatchObject({ code: 0 });
  expect(readStoredOutcomes(db)).toEqual(
    Object.fromEntries(pages.map(({ title }) => [title, replica.wiki.truth(title)])),
  );
  // Besides the lookups: the site information, and the revisions and pages of the graph's two busy dead ends.
  expect(replica.stats).toMatchObject({ api: Math.ceil(missingTitles.size / 50) + 2, pages: 2 });
  expect(replica.stats.breaches).toEqual({});
});
