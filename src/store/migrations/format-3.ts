/** Migrates format 2 to format 3. The SQL is frozen: it must not follow later changes of the schema. */

const COMMON = `
DROP VIEW loops;
DROP VIEW histogram;
ALTER TABLE pages ALTER COLUMN disambiguation DROP NOT NULL;
ALTER TABLE pages ADD COLUMN description TEXT;
ALTER TABLE pages ADD COLUMN wikidata_id TEXT;
ALTER TABLE pages ADD COLUMN links TEXT;
ALTER TABLE measurements ADD COLUMN source_date TEXT;
CREATE VIEW links AS SELECT page.url, value ->> 0 AS position, value ->> 1 AS title, value ->> 2 AS in_parentheses,
    value ->> 3 AS italic, value ->> 4 AS sure,
    iif(typeof(value ->> 5) = 'integer', (SELECT url FROM pages WHERE id = link.value ->> 5), value ->> 5) AS target_url
  FROM pages AS page, json_each(page.links) AS link;
CREATE VIEW loops AS
  SELECT loop_url, (SELECT group_concat(title, ' > ') FROM paths WHERE start_url = loop_url) AS members,
    sum(walks) AS walks, total(walks) / (SELECT sum(walks) FROM walk_counts WHERE outcome IS NOT NULL) AS share
  FROM walk_counts WHERE loop_url IS NOT NULL GROUP BY loop_url;
CREATE VIEW histogram AS
  SELECT distance AS clicks, sum(walks) AS walks FROM walk_counts WHERE distance IS NOT NULL GROUP BY distance;`;

const WALK = `
DROP INDEX revisions_by_text;
ALTER TABLE past_pages ALTER COLUMN id DROP NOT NULL;
ALTER TABLE past_pages ALTER COLUMN disambiguation DROP NOT NULL;
ALTER TABLE past_pages ADD COLUMN description TEXT;
ALTER TABLE past_pages ADD COLUMN wikidata_id TEXT;
ALTER TABLE past_pages ADD COLUMN links TEXT;
ALTER TABLE revisions ADD COLUMN dependencies TEXT;
ALTER TABLE history ADD COLUMN sample_check TEXT;
ALTER TABLE history_events ADD COLUMN cause TEXT;
ALTER TABLE watch_events ADD COLUMN cause TEXT;
CREATE VIEW measured_links AS
  SELECT measurements.id AS measurement, page.url, value ->> 0 AS position, value ->> 1 AS title, value ->> 2 AS in_parentheses,
    value ->> 3 AS italic, value ->> 4 AS sure,
    iif(typeof(value ->> 5) = 'integer', (SELECT url FROM pages WHERE id = link.value ->> 5), value ->> 5) AS target_url
  FROM past_pages AS page JOIN measurements ON measurements.id BETWEEN first_measurement AND last_measurement, json_each(page.links) AS link
  UNION ALL SELECT latest.id, links.* FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, links;
CREATE TABLE history_measurements (measurement INTEGER PRIMARY KEY, share REAL);
CREATE VIEW walk_counts AS
  SELECT run, outcome, distance, loop_url, count(*) AS walks FROM walks GROUP BY run, outcome, distance, loop_url;
CREATE VIEW shares AS
  SELECT measurement, measured_at, count(outcome) AS walks, avg(outcome = 'reached') AS share
  FROM measured_walks GROUP BY measurement;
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
  FROM pages LEFT JOIN ends USING (url) LEFT JOIN visit_counts USING (id) LEFT JOIN funnel_counts USING (url);
-- Only a live wiki marked its disambiguation pages, so 0 from a dump or ZIM file meant unknown.
UPDATE pages SET disambiguation = nullif(disambiguation, 0) WHERE (SELECT wiki FROM about) NOT LIKE 'http%://%';
UPDATE past_pages SET disambiguation = nullif(disambiguation, 0) WHERE (SELECT wiki FROM about) NOT LIKE 'http%://%';
-- Cached renderings did not record their template revisions, and cached logs may have been incomplete.
DELETE FROM openings;
DELETE FROM revision_titles;`;

const CENSUS = `
DROP VIEW traffic;
CREATE TABLE source_files (path TEXT NOT NULL, size INTEGER, url TEXT);
CREATE VIEW measured_links AS SELECT latest.id AS measurement, links.* FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, links;
CREATE TABLE walk_counts (run INTEGER NOT NULL, outcome TEXT, distance INTEGER, loop_url TEXT, walks INTEGER NOT NULL);
CREATE VIEW shares AS
  SELECT id AS measurement, measured_at, walks, share
  FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1), (
    SELECT sum(walks) AS walks, total(walks * (outcome = 'reached')) / sum(walks) AS share
    FROM walk_counts WHERE outcome IS NOT NULL);
CREATE INDEX busy_pages_by_walks ON busy_pages (walks);
CREATE VIEW traffic AS
  SELECT url, title, walks FROM busy_pages JOIN pages USING (id)
  UNION ALL SELECT url, title, CAST(1 AS INTEGER) FROM pages WHERE id NOT IN (SELECT id FROM busy_pages);
CREATE TABLE stored_metrics (
  id INTEGER PRIMARY KEY, in_degree INTEGER NOT NULL, visits INTEGER NOT NULL, funnel INTEGER NOT NULL,
  clicks_to_end INTEGER, end_loop_id INTEGER, end_loop_size INTEGER
);
CREATE VIEW page_metrics AS
  SELECT url, title, in_degree, visits, funnel, clicks_to_end,
    (SELECT url FROM pages AS member WHERE member.id = end_loop_id) AS end_loop_url, end_loop_size
  FROM stored_metrics LEFT JOIN pages USING (id);
-- A file that began in format 1 may have a slower form of this view.
DROP VIEW walks;
CREATE VIEW walks AS SELECT title, url, 1 AS run, id + 1 AS position, outcome, distance, loop_url FROM pages;
UPDATE pages SET disambiguation = NULL WHERE disambiguation = 0;
INSERT INTO source_files (path) SELECT address FROM about WHERE address IS NOT NULL;
INSERT INTO walk_counts (run, outcome, distance, loop_url, walks)
  SELECT 1, outcome, distance, loop_url, count(*) FROM pages GROUP BY outcome, distance, loop_url;`;

export const TO_FORMAT_3 = { walk: COMMON + WALK, census: COMMON + CENSUS };
