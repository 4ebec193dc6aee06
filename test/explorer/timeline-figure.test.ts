import { renderToString } from 'preact-render-to-string';
import { expect, test } from 'vitest';
import { drawTimeline, selectNamedEvents } from '../../src/explorer/figures/timeline.js';
import { refresh, walk } from '../../src/index.js';
import { stripBidi, writeReport } from '../support/explorer.js';
import { createStarWiki, DAY, setUpWiki } from '../support/helpers.js';
import { readReportFile } from '../support/report.js';

const toTime = (day) => new Date(Date.UTC(2026, 0, day)).toISOString();

function createEvent(day, title, before, after, fields = {}) {
  const edit = { cause: 'edit', edited: title, revision: day, user: `Editor ${day}`, until: toTime(day + 1) };
  return { time: toTime(day), title, from: 'Old', to: 'New', before, after, ...edit, ...fields };
}

/** Eight large falls and their repairs, and then a small change that still stands. */
const EVENTS = [
  ...Array.from({ length: 8 }, (_, index) => [
    createEvent(2 * index + 1, `Hub ${index}`, 0.9, 0.3 + index / 100),
    createEvent(2 * index + 2, `Hub ${index}`, 0.2 + index / 50, 0.9),
  ]).flat(),
  createEvent(20, 'Alias', 0.9, 0.84, { until: null, redirect: true }),
];

test('the named events include the change that still stands, and the fall before each repair', () => {
  const named = selectNamedEvents(EVENTS);
  expect(named).toContain(EVENTS.at(-1));
  const repairs = named.filter(({ before, after }) => after > before);
  expect(repairs.length).toBeGreaterThan(0);
  for (const repair of repairs) expect(named).toContain(EVENTS[EVENTS.indexOf(repair) - 1]);
  expect(named.length).toBeLessThan(8);
});

test('a repair on another page is named with the fall before it', () => {
  const events = [...EVENTS, createEvent(21, 'Lake', 0.84, 0.8), createEvent(22, 'River', 0.8, 0.84, { until: null })];
  expect(selectNamedEvents(events)).toEqual(expect.arrayContaining(events.slice(-2)));
});

test('the figure names editors, marks a redirect, explains its markers, and blames nobody for an unknown cause', () => {
  const unknown = createEvent(25, 'Lake', 0.84, 0.1, { cause: 'unknown', user: null, revision: null, until: null });
  const events = [...EVENTS, unknown];
  const series = events.map(({ time, after }) => ({ time, share: after }));
  const history = { series, events, until: toTime(30), measurements: [{ time: toTime(30), share: 0.1 }] };
  const svg = renderToString(drawTimeline(history, 2000, '').content);
  const text = stripBidi(svg.replace(/<[^>]*>/g, '|'));
  expect(text).toMatch(/The redirect Alias led to New instead of Old .* by Editor 20\. This change still stands/);
  expect(text).toMatch(/Lake led to New [^|]*\)\. The cause is not known\./);
  expect(text).toMatch(/The share fell.*The share rose.*Cause unknown.*Edit of a redirect.*Measurement/);
  expect(svg.match(/class="redirect"/g)).toHaveLength(2);
});

test('every measurement is a point of the timeline, also where history never ran', async () => {
  const [articles, { starts }] = createStarWiki(4);
  const { wiki, db, options, clock } = await setUpWiki(articles, { starts, daysAgo: 10 });
  await walk({ ...options, count: 4 });
  expect(readReportFile(writeReport({ db }), 'methods.md')).not.toContain('Timeline');
  await clock.sleep(2 * DAY);
  wiki.set('Via S0', null);
  await clock.sleep(2 * DAY);
  await refresh(options);
  const out = writeReport({ db });
  expect(
    readReportFile(out, 'timeline.svg')
      .match(/Measured on \S+ [\d.]+%/g)
      .map((label) => label.split(' ').at(-1)),
  ).toEqual(['100.0%', '75.0%']);
  expect(readReportFile(out, 'timeline.csv').trim().split('\n').at(-1)).toMatch(/,0\.75,.*,1$/);
  const methods = readReportFile(out, 'methods.md');
  expect(methods).toMatch(/Timeline:\*\* 2 stored measurements.*Limits of the timeline.*hidden revision/s);
  expect(methods).not.toContain('philo history');
});
