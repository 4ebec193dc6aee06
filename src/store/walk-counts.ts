import type { Outcomes } from '../graph/outcomes.js';
import { countWalks, listStartIds } from '../graph/statistics.js';
import { insertRows } from './bulk-insert.js';
import type { Database } from './database.js';

/** `walk_counts` is `walks`, grouped by everything but the start. A census stores it, so that the views over it are fast. */

const COMMON_VIEWS = `
CREATE VIEW loops AS
  SELECT loop_url, (SELECT group_concat(title, ' > ') FROM paths WHERE start_url = loop_url) AS members,
    sum(walks) AS walks, total(walks) / (SELECT sum(walks) FROM walk_counts WHERE outcome IS NOT NULL) AS share
  FROM walk_counts WHERE loop_url IS NOT NULL GROUP BY loop_url;
CREATE VIEW histogram AS
  SELECT distance AS clicks, sum(walks) AS walks FROM walk_counts WHERE distance IS NOT NULL GROUP BY distance;`;

const WALK_SCHEMA = `
CREATE VIEW walk_counts AS
  SELECT run, outcome, distance, loop_url, count(*) AS walks FROM walks GROUP BY run, outcome, distance, loop_url;
CREATE VIEW shares AS
  SELECT measurement, measured_at, count(outcome) AS walks, avg(outcome = 'reached') AS share
  FROM measured_walks GROUP BY measurement;`;

const CENSUS_SCHEMA = `
CREATE TABLE walk_counts (run INTEGER NOT NULL, outcome TEXT, distance INTEGER, loop_url TEXT, walks INTEGER NOT NULL);
CREATE VIEW shares AS
  SELECT id AS measurement, measured_at, walks, share
  FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1), (
    SELECT sum(walks) AS walks, total(walks * (outcome = 'reached')) / sum(walks) AS share
    FROM walk_counts WHERE outcome IS NOT NULL);
CREATE INDEX busy_pages_by_walks ON busy_pages (walks);
CREATE VIEW traffic AS
  SELECT url, title, walks FROM busy_pages JOIN pages USING (id)
  UNION ALL SELECT url, title, CAST(1 AS INTEGER) FROM pages WHERE id NOT IN (SELECT id FROM busy_pages);`;

export const WALK_COUNTS_SCHEMA = { walk: WALK_SCHEMA + COMMON_VIEWS, census: CENSUS_SCHEMA + COMMON_VIEWS };

/** Replaces a census's `walk_counts`. Must follow every change of its links. */
export function writeWalkCounts(db: Database, outcomes: Outcomes, getUrl: (page: number) => string): void {
  const counts = countWalks(outcomes, listStartIds(new Uint8Array(outcomes.next.length).fill(1)));
  const row = { run: 1, outcome: null, distance: null, loop_url: null };
  const rows = [
    ...Array.from(counts.walksByDistance, (walks, distance) => ({ ...row, outcome: 'reached', distance, walks })),
    ...outcomes.loops.map((members, index) => ({
      ...row,
      outcome: 'loop',
      loop_url: members.map(getUrl).sort()[0],
      walks: counts.walksByLoop[index],
    })),
    { ...row, outcome: 'dead_end', walks: counts.deadEnd },
    { ...row, walks: counts.unfinished },
  ];
  db.exec('DELETE FROM walk_counts');
  insertRows(
    db,
    'walk_counts',
    rows.filter(({ walks }) => walks > 0),
  );
}
