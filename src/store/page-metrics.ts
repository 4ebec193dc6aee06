import { computePageMetrics } from '../graph/page-metrics.js';
import { type RowGetter, updateRows } from './bulk-insert.js';
import type { Database } from './database.js';

/** The view `page_metrics`, which has the values of `computePageMetrics` in any SQLite client. */

/**
 * A walk file derives the view from `pages`, so it is never out of date. Each loop contains either the page that
 * `loop_url` names or the target. `ends` then follows the links backwards from the loops and the dead ends.
 */
const WALK_SCHEMA = `
CREATE VIEW page_metrics AS
  WITH RECURSIVE
    counted_starts (url) AS (
      SELECT url FROM starts UNION ALL SELECT url FROM listed WHERE NOT EXISTS (SELECT 1 FROM starts)),
    successors (seed_url, url, next_url) AS (
      SELECT url, url, next_url FROM pages WHERE url = loop_url OR distance = 0
      UNION SELECT seed_url, pages.url, pages.next_url FROM successors JOIN pages ON pages.url = successors.next_url),
    cycles (seed_url, least_url, size) AS (
      SELECT seed_url, min(url), count(*) FROM successors GROUP BY seed_url HAVING max(next_url = seed_url)),
    members (url, least_url, size) AS (SELECT url, least_url, size FROM cycles JOIN successors USING (seed_url)),
    ends (url, clicks, entry_url, least_url, size) AS (
      SELECT url, size - 1, url, least_url, size FROM members
      UNION ALL SELECT url, 0, NULL, NULL, NULL FROM pages WHERE next_url IS NULL
      UNION ALL SELECT pages.url, clicks + 1, entry_url, least_url, size FROM ends JOIN pages ON next_url = ends.url
      WHERE pages.url NOT IN (SELECT url FROM members)),
    visited (start_id, id) AS (
      SELECT id, id FROM counted_starts JOIN pages USING (url)
      UNION SELECT start_id, onward.id FROM visited JOIN pages USING (id) JOIN pages AS onward ON onward.url = pages.next_url),
    visit_counts (id, visits) AS (SELECT id, count(*) FROM visited GROUP BY id),
    funnel_counts (url, funnel) AS (
      SELECT entry_url, count(*) FROM ends WHERE url IN counted_starts GROUP BY entry_url)
  SELECT url, title, (SELECT count(*) FROM pages AS source WHERE source.next_url = pages.url) AS in_degree,
    coalesce(visits, 0) AS visits, coalesce(funnel, 0) AS funnel,
    clicks AS clicks_to_end, least_url AS end_loop_url, size AS end_loop_size
  FROM pages LEFT JOIN ends USING (url) LEFT JOIN visit_counts USING (id) LEFT JOIN funnel_counts USING (url);`;

/** A census stores the values. `end_loop_id` is the page with the least URL in the loop. */
const CENSUS_SCHEMA = `
CREATE TABLE stored_metrics (
  id INTEGER PRIMARY KEY, in_degree INTEGER NOT NULL, visits INTEGER NOT NULL, funnel INTEGER NOT NULL,
  clicks_to_end INTEGER, end_loop_id INTEGER, end_loop_size INTEGER
);
CREATE VIEW page_metrics AS
  SELECT url, title, in_degree, visits, funnel, clicks_to_end,
    (SELECT url FROM pages AS member WHERE member.id = end_loop_id) AS end_loop_url, end_loop_size
  FROM stored_metrics LEFT JOIN pages USING (id);`;

export const PAGE_METRICS_SCHEMA = { walk: WALK_SCHEMA, census: CENSUS_SCHEMA };

/** Stores a census's metrics. Must follow every change of its links, which were `previousNext` unless none are stored. */
export function writePageMetrics(
  db: Database,
  next: Int32Array,
  getUrl: (page: number) => string,
  previousNext?: Int32Array,
): void {
  const getStoredRow = previousNext && createMetricsRowGetter(previousNext, getUrl);
  updateRows(db, 'stored_metrics', next.length, createMetricsRowGetter(next, getUrl), getStoredRow);
}

function createMetricsRowGetter(next: Int32Array, getUrl: (page: number) => string): RowGetter {
  const { loops, inDegrees, visits, funnels, clicksToEnd, getEndLoop } = computePageMetrics(
    next,
    new Uint8Array(next.length).fill(1),
  );
  const loopIds = loops.map((members) =>
    members.reduce((least, page) => (getUrl(page) < getUrl(least) ? page : least)),
  );
  return (id) => {
    const loop = getEndLoop(id);
    return {
      id,
      in_degree: inDegrees[id],
      visits: visits[id],
      funnel: funnels[id],
      clicks_to_end: clicksToEnd[id] < 0 ? null : clicksToEnd[id],
      end_loop_id: loop < 0 ? null : loopIds[loop],
      end_loop_size: loop < 0 ? null : loops[loop].length,
    };
  };
}
