/** Migrates format 1 to format 2. The SQL is frozen: it must not follow later changes of the schema. */

const COMMON = `
ALTER TABLE about ADD COLUMN address TEXT;
ALTER TABLE about ADD COLUMN scope TEXT;
ALTER TABLE pages ADD COLUMN passed_over TEXT;
ALTER TABLE pages ADD COLUMN templates TEXT;
DROP INDEX IF EXISTS pages_by_any_case;
CREATE INDEX pages_by_distance ON pages (distance);
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY, command TEXT NOT NULL, version TEXT, measured_at TEXT NOT NULL, checked_at TEXT,
  articles INTEGER, complete INTEGER NOT NULL, unconfirmed INTEGER NOT NULL, dump TEXT
);`;

const WALK = `
INSERT INTO measurements (id, command, measured_at, complete, unconfirmed)
  SELECT 1, kind, coalesce(date, (SELECT max(read_at) FROM pages)) AS measured_at,
    NOT EXISTS (SELECT 1 FROM runs WHERE finished_at IS NULL), 0
  FROM about WHERE measured_at IS NOT NULL;
CREATE TABLE draws (title TEXT NOT NULL, run INTEGER REFERENCES runs, position INTEGER);
CREATE TABLE drafts (title TEXT PRIMARY KEY, reading TEXT NOT NULL);
CREATE TABLE past_pages (
  first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, id INTEGER NOT NULL, url TEXT NOT NULL, title
    TEXT NOT NULL, link_title TEXT, next_url TEXT,
  outcome TEXT, distance INTEGER, loop_url TEXT, revision INTEGER, read_at TEXT NOT NULL, markup TEXT NOT NULL,
  sure INTEGER NOT NULL, disambiguation INTEGER NOT NULL, passed_over TEXT, templates TEXT
);
CREATE TABLE past_redirects (first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, title TEXT NOT
    NULL, page_title TEXT NOT NULL, read_at TEXT);
CREATE TABLE past_starts (first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, url TEXT NOT NULL,
    title TEXT NOT NULL, run INTEGER NOT NULL, position INTEGER NOT NULL);
CREATE TABLE past_listed (first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, url TEXT NOT NULL,
    title TEXT NOT NULL);
CREATE INDEX past_pages_by_url ON past_pages (url, last_measurement);
CREATE INDEX past_redirects_by_title ON past_redirects (title, last_measurement);
CREATE INDEX past_starts_by_url ON past_starts (url, last_measurement);
CREATE INDEX past_listed_by_url ON past_listed (url, last_measurement);
CREATE VIEW listed_walks AS SELECT listed.title, url, outcome, distance, loop_url FROM listed LEFT JOIN pages USING
    (url);
CREATE VIEW measured_pages AS
  SELECT measurements.id AS measurement, measured_at, url, title, link_title, next_url, outcome, distance, loop_url,
    revision, markup, sure FROM past_pages JOIN measurements ON measurements.id BETWEEN first_measurement AND
    last_measurement
  UNION ALL SELECT latest.id, measured_at, url, title, link_title, next_url, outcome, distance, loop_url, revision,
    markup, sure FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, pages;
CREATE VIEW measured_walks AS
  SELECT measurements.id AS measurement, measured_at, start.title, start.url, run, position, outcome, distance, loop_url
  FROM past_starts AS start JOIN measurements ON measurements.id BETWEEN start.first_measurement AND
    start.last_measurement
  LEFT JOIN past_pages AS page
    ON page.url = start.url AND measurements.id BETWEEN page.first_measurement AND page.last_measurement
  UNION ALL SELECT latest.id, measured_at, walks.* FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS
    latest, walks;
CREATE TABLE revision_titles (
  title TEXT PRIMARY KEY, since TEXT NOT NULL, moves TEXT NOT NULL, left_by TEXT, log TEXT NOT NULL
);
CREATE TABLE revisions (
  title TEXT NOT NULL, time TEXT NOT NULL, id INTEGER NOT NULL, user TEXT, summary TEXT, sha1 TEXT,
  redirect TEXT, links TEXT, all_links INTEGER, unknown TEXT, PRIMARY KEY (title, time, id)
) WITHOUT ROWID;
CREATE INDEX revisions_by_text ON revisions (title, sha1);
CREATE TABLE openings (hash TEXT PRIMARY KEY, links TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE history (
  caption TEXT NOT NULL, target TEXT NOT NULL, since TEXT NOT NULL, until TEXT NOT NULL, min_share REAL NOT NULL,
  measurement INTEGER NOT NULL, followed INTEGER NOT NULL, kept INTEGER NOT NULL, pending TEXT NOT NULL
);
CREATE TABLE history_series (time TEXT NOT NULL, share REAL NOT NULL, unknown REAL NOT NULL);
CREATE TABLE history_events (time TEXT NOT NULL, title TEXT NOT NULL, old_link TEXT, new_link TEXT, redirect INTEGER
    NOT NULL,
  edited TEXT, revision INTEGER, user TEXT, summary TEXT, diff_url TEXT, until TEXT, brief INTEGER NOT NULL,
  exact INTEGER NOT NULL, share_before REAL NOT NULL, share_after REAL NOT NULL, new_loop TEXT, old_loop TEXT);
CREATE TABLE history_gaps (title TEXT NOT NULL, time TEXT NOT NULL, until TEXT, reason TEXT NOT NULL, share REAL NOT
    NULL);
CREATE TABLE history_links (
  title TEXT NOT NULL, time TEXT NOT NULL, until TEXT, revision INTEGER, kind TEXT NOT NULL, link TEXT, next TEXT,
  unknown TEXT
);
CREATE TABLE watch (until TEXT NOT NULL, titles TEXT NOT NULL);
CREATE TABLE watch_events (time TEXT NOT NULL, title TEXT NOT NULL, old_link TEXT, new_link TEXT, redirect INTEGER NOT
    NULL,
  edited TEXT, revision INTEGER, user TEXT, summary TEXT, diff_url TEXT, until TEXT, brief INTEGER NOT NULL,
  exact INTEGER NOT NULL, share_before REAL NOT NULL, share_after REAL NOT NULL, new_loop TEXT, old_loop TEXT);
INSERT INTO draws (title, run, position) SELECT title, run, position FROM starts ORDER BY run, position;
INSERT INTO draws (title) SELECT title FROM listed;
ALTER TABLE starts DROP COLUMN walked;
DELETE FROM failures WHERE EXISTS (SELECT 1 FROM pages WHERE title = failures.title AND read_at > failed_at);`;

const CENSUS = `
INSERT INTO measurements (id, command, measured_at, complete, unconfirmed)
  SELECT 1, kind, coalesce(date, (SELECT max(read_at) FROM pages)) AS measured_at,
    1, 0
  FROM about WHERE measured_at IS NOT NULL;
CREATE VIEW measured_pages AS SELECT latest.id AS measurement, measured_at, url, title, link_title, next_url, outcome,
    distance, loop_url, revision, markup, sure FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest,
    pages;
CREATE VIEW measured_walks AS SELECT latest.id AS measurement, measured_at, walks.* FROM (SELECT * FROM measurements
    ORDER BY id DESC LIMIT 1) AS latest, walks;`;

export const TO_FORMAT_2 = { walk: COMMON + WALK, census: COMMON + CENSUS };
