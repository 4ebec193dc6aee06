import { readFileSync } from 'node:fs';
import { walk } from '../../src/index.js';
import { createStarWiki, DAY, setUpWiki } from './helpers.js';

/** Ten walks that all reached the target a month ago, on a wiki where an edit has since sent them into a loop. */
export async function setUpBrokenWiki() {
  const setup = await setUpWiki(createStarWiki(30)[0], { ...createStarWiki(30)[1], daysAgo: 30 });
  await walk({ ...setup.options, count: 10 });
  const january = new Date(setup.clock.now()).toISOString();
  await setup.clock.sleep(30 * DAY);
  setup.wiki.set('Hub', 'Via S29');
  await setup.clock.sleep(5000);
  return { ...setup, january, bytes: readFileSync(setup.db) };
}
