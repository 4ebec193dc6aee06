import { HISTORY_TABLES } from './history-schema.js';
import { formatPageColumns, LINK_COLUMNS } from './pages.js';

/** The tables of measurements, and of what each one found. docs/database.md describes them. */

const MEASUREMENTS = `
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY, command TEXT NOT NULL, version TEXT, measured_at TEXT NOT NULL, checked_at TEXT,
  articles INTEGER, complete INTEGER NOT NULL, unconfirmed INTEGER NOT NULL, dump TEXT, source_date TEXT
);`;

const SPAN = 'first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL';
const IN_SPAN = 'ON measurements.id BETWEEN first_measurement AND last_measurement';
const LATEST = '(SELECT * FROM measurements ORDER BY id DESC LIMIT 1)';
const VIEW_COLUMNS = 'url, title, link_title, next_url, outcome, distance, loop_url, revision, markup, sure';

/** A past row stands for all the measurements in its span, so a file grows with what changed and not with time. */
const WALK_SCHEMA = `
CREATE TABLE draws (title TEXT NOT NULL, run INTEGER REFERENCES runs, position INTEGER);
CREATE TABLE drafts (title TEXT PRIMARY KEY, reading TEXT NOT NULL);
CREATE TABLE past_pages (${SPAN}, ${formatPageColumns('sha1')});
CREATE TABLE past_redirects (${SPAN}, title TEXT NOT NULL, page_title TEXT NOT NULL, read_at TEXT);
CREATE TABLE past_starts (${SPAN}, url TEXT NOT NULL, title TEXT NOT NULL, run INTEGER NOT NULL, position INTEGER NOT NULL);
CREATE TABLE past_listed (${SPAN}, url TEXT NOT NULL, title TEXT NOT NULL);
CREATE INDEX past_pages_by_url ON past_pages (url, last_measurement);
CREATE INDEX past_redirects_by_title ON past_redirects (title, last_measurement);
CREATE INDEX past_starts_by_url ON past_starts (url, last_measurement);
CREATE INDEX past_listed_by_url ON past_listed (url, last_measurement);
CREATE VIEW listed_walks AS SELECT listed.title, url, outcome, distance, loop_url FROM listed LEFT JOIN pages USING (url);
CREATE VIEW measured_pages AS
  SELECT measurements.id AS measurement, measured_at, ${VIEW_COLUMNS} FROM past_pages JOIN measurements ${IN_SPAN}
  UNION ALL SELECT latest.id, measured_at, ${VIEW_COLUMNS} FROM ${LATEST} AS latest, pages;
CREATE VIEW measured_links AS
  SELECT measurements.id AS measurement, ${LINK_COLUMNS}
  FROM past_pages AS page JOIN measurements ${IN_SPAN}, json_each(page.links) AS link
  UNION ALL SELECT latest.id, links.* FROM ${LATEST} AS latest, links;
CREATE VIEW measured_walks AS
  SELECT measurements.id AS measurement, measured_at, start.title, start.url, run, position, outcome, distance, loop_url
  FROM past_starts AS start JOIN measurements ON measurements.id BETWEEN start.first_measurement AND start.last_measurement
  LEFT JOIN past_pages AS page
    ON page.url = start.url AND measurements.id BETWEEN page.first_measurement AND page.last_measurement
  UNION ALL SELECT latest.id, measured_at, walks.* FROM ${LATEST} AS latest, walks;`;

const CENSUS_SCHEMA = `
CREATE VIEW measured_pages AS SELECT latest.id AS measurement, measured_at, ${VIEW_COLUMNS} FROM ${LATEST} AS latest, pages;
CREATE VIEW measured_links AS SELECT latest.id AS measurement, links.* FROM ${LATEST} AS latest, links;
CREATE VIEW measured_walks AS SELECT latest.id AS measurement, measured_at, walks.* FROM ${LATEST} AS latest, walks;`;

export const MEASUREMENT_SCHEMA = {
  walk: MEASUREMENTS + WALK_SCHEMA + HISTORY_TABLES,
  census: MEASUREMENTS + CENSUS_SCHEMA,
};
