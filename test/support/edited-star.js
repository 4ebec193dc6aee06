import { walk } from '../../src/index.js';
import { createStarWiki } from './helpers.js';
import { startHistoryWiki } from './history-wiki.js';

export const SINCE_DATE = '2021-01-01';
export const formatDay = (number, time = '00:00') => `2021-02-${String(number).padStart(2, '0')}T${time}:00.000Z`;
export const getShareAt = ({ series }, time) => series.findLast((point) => Date.parse(point.time) <= time).share;
export const summarizeEvent = ({ title, from, to, before, after }) => `${title}: ${from} > ${to}, ${before} > ${after}`;

/** Walks 40 starts that lead through Hub and Trunk, after `makeEdits` has created the history. `made` is its result. */
export async function createWalkedStar(makeEdits, extraArticles = {}) {
  const [articles, wikiOptions] = createStarWiki(40);
  const trunk = { Hub: 'Trunk', Trunk: 'Philosophy', Pit: null, Side: 'Philosophy' };
  const setup = await startHistoryWiki({ ...articles, ...trunk, ...extraArticles }, wikiOptions);
  const made = makeEdits(setup.wiki);
  await walk({ ...setup.options, count: 40 });
  setup.wiki.requests.length = 0;
  return { ...setup, made, walkOptions: setup.options, options: { ...setup.options, since: SINCE_DATE } };
}
