import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { history, walk } from '../../src/index.js';
import { formatDay, getShareAt, SINCE_DATE } from '../support/edited-star.js';
import { computeNaiveOutcomes, createTempFile, queryRows } from '../support/helpers.js';
import { getModelLink, startHistoryWiki } from '../support/history-wiki.js';
import { selectSize } from '../support/sizes.js';

const TITLES = ['A', 'B', 'C', 'D', 'E', 'F'];
const title = fc.constantFrom(...TITLES);
const links = fc.array(fc.constantFrom(...TITLES, 'Philosophy', 'Philosophy', 'Template:T'), { maxLength: 3 });
const step = fc.record({
  action: fc.constantFrom(
    'edit',
    'edit',
    'template',
    'redirect',
    'move',
    'move',
    'move without redirect',
    'delete',
    'restore',
  ),
  title,
  other: title,
  links,
});

function applyStep(wiki, { action, title, other, links }, time) {
  const overwritten = wiki.histories.get(other);
  const canMove = other !== title && (!overwritten || (overwritten.length === 1 && overwritten[0].content.redirect));
  const restorable = [...wiki.deletedHistories.keys()].find((deleted) => !wiki.histories.has(deleted));
  if (action === 'edit') wiki.edit(title, links, time);
  else if (action === 'template')
    wiki.edit(
      'Template:T',
      links.filter((link) => link !== 'Template:T'),
      time,
    );
  else if (action === 'redirect') wiki.edit(title, { redirect: other }, time);
  else if (action === 'restore' && restorable) wiki.restore(restorable, time);
  else if (action === 'delete' && wiki.histories.has(title)) wiki.remove(title, time);
  else if (action.startsWith('move') && wiki.histories.has(title) && canMove) {
    const logAction = overwritten?.[0].content.redirect === title ? 'delete_redir' : 'delete_redir2';
    wiki.move(title, other, time, { redirect: action === 'move', logAction });
  }
}

/** Each article's link, and whether each of the pages in `starts` that is an article reaches the target. */
function evaluateState(state, starts, nth) {
  const articles = [...state.titles].filter(([, { redirect }]) => !redirect);
  const links = Object.fromEntries(articles.map(([title]) => [title, getModelLink(state, title, nth)]));
  const outcomes = computeNaiveOutcomes(links);
  const present = articles.filter(([, { page }]) => starts.has(page));
  return { links, reaches: new Map(present.map(([title, { page }]) => [page, outcomes[title].outcome === 'reached'])) };
}

const countTrue = (values) => [...values].filter(Boolean).length;

test.each([
  ['strict', 1, selectSize(10, 30)],
  ['nth=2', 2, selectSize(4, 8)],
])(
  '%s: no event is invented, and the series and a walk of the past are right or unknown',
  async (rule, nth, numRuns) => {
    const checked = { points: 0, events: 0 };
    const histories = [fc.tuple(links, links, links), fc.array(step, { minLength: 6, maxLength: 14 })];
    const property = fc.property(...histories, async ([A, B, C], steps) => {
      const articles = { Philosophy: null, 'Template:T': 'Philosophy', Start: ['A', 'B', 'D'], A, B, C };
      const { wiki, options, db } = await startHistoryWiki(articles);
      for (const [index, step] of steps.entries()) applyStep(wiki, step, formatDay(index + 1));
      await walk({ ...options, rule, count: 10 });
      const starts = new Set(queryRows(db, 'SELECT title FROM starts').map(({ title }) => wiki.histories.get(title)));
      const report = await history({ ...options, since: SINCE_DATE, minShare: 0 });
      const states = wiki.states.slice(Object.keys(articles).length - 1);
      const isKnown = (time) => report.series.findLast((point) => Date.parse(point.time) <= time).unknown === 0;

      for (const state of states) {
        const time = Math.max(state.time, Date.parse(SINCE_DATE)) + 3_600_000;
        const { links, reaches } = evaluateState(state, starts, nth);
        if (isKnown(time)) expect(getShareAt(report, time)).toBe(countTrue(reaches.values()) / reaches.size);
        checked.points += Number(isKnown(time));
        if (state !== states.at(-3)) continue;
        const past = await walk({
          ...options,
          rule,
          db: createTempFile(),
          at: new Date(time).toISOString(),
          count: 10,
        });
        for (const { title, next_url } of queryRows(past.db, 'SELECT * FROM pages'))
          expect(next_url?.split('/').at(-1) ?? null).toBe(links[title]);
        expect(past.failures.filter(({ lasting }) => !lasting)).toEqual([]);
      }
      for (const event of report.events.filter(({ cause }) => cause !== 'unknown')) {
        const time = Date.parse(event.time);
        const index = states.findIndex((state) => state.time === time);
        const [before, after] = [index - 1, index].map(
          (position) => evaluateState(states[position], starts, nth).reaches,
        );
        const common = [...before.keys()].filter((page) => after.has(page));
        const gain =
          countTrue(common.map((page) => after.get(page))) - countTrue(common.map((page) => before.get(page)));
        if (isKnown(time - 1) && isKnown(time)) expect(event.after - event.before).toBeCloseTo(gain / after.size);
        checked.events++;
      }
      wiki.close();
    });
    await fc.assert(property, {
      endOnFailure: true,
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? numRuns),
    });
    expect(checked.points).toBeGreaterThan(3 * numRuns);
    expect(checked.events).toBeGreaterThan(0);
  },
);
