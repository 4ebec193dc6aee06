import { join } from 'node:path';
import { CONTACT, createTempDirectory } from './helpers.js';
import { startHistoryWiki } from './history-wiki.js';

/** Eight starts reach Philosophy through Hub, and two through Side. Linking Hub to Trap leaves 20%. */
export async function startTrackedWiki(wikiOptions) {
  const starts = Array.from({ length: 10 }, (_, index) => `S${index}`);
  const articles = {
    ...{ Philosophy: 'Reason', Reason: 'Philosophy', Hub: 'Philosophy', Side: 'Philosophy', Trap: 'Hub' },
    ...Object.fromEntries(starts.map((title, index) => [title, index < 8 ? 'Hub' : 'Side'])),
  };
  return startHistoryWiki(articles, { starts, ...wikiOptions });
}

/** The options of `track` that keep its files in a new directory, `cwd`, where the command has them by default. */
export function createTrackOptions(clock) {
  const cwd = createTempDirectory();
  return { cwd, options: { out: join(cwd, 'site'), directory: join(cwd, 'data'), count: 10, contact: CONTACT, clock } };
}
