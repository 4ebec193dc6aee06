import type { Database } from './database.js';
import { MEASUREMENT_SCHEMA } from './measurement-schema.js';
import { type Metadata, toAboutRow } from './metadata.js';
import { PAGE_METRICS_SCHEMA } from './page-metrics.js';
import { formatPageColumns, LINK_COLUMNS } from './pages.js';
import { formatInsert } from './statements.js';
import { WALK_COUNTS_SCHEMA } from './walk-counts.js';

/** docs/database.md describes all of this. A change to it needs a new format version and a migration. */

const TABLES = `
CREATE TABLE about (
  kind TEXT NOT NULL, wiki TEXT NOT NULL, rule TEXT NOT NULL, target TEXT NOT NULL, site TEXT NOT NULL, date TEXT,
  address TEXT, scope TEXT
);
CREATE TABLE pages (${formatPageColumns()}, PRIMARY KEY (id));
CREATE TABLE redirects (title TEXT NOT NULL, page_title TEXT NOT NULL, read_at TEXT);
CREATE TABLE changes (
  url TEXT NOT NULL, title TEXT NOT NULL, old_next_url TEXT, new_next_url TEXT,
  old_revision INTEGER, new_revision INTEGER, cause TEXT NOT NULL, noticed_at TEXT NOT NULL
);
CREATE TABLE confirmations (
  confirmed_at TEXT NOT NULL, checked INTEGER NOT NULL, repaired INTEGER NOT NULL,
  sampled INTEGER NOT NULL, agreed INTEGER NOT NULL, unconfirmable INTEGER NOT NULL
);`;

/** Separate from the tables, because a census builds them far faster after its rows. */
export const INDEXES = [
  'CREATE UNIQUE INDEX pages_by_url ON pages (url)',
  'CREATE INDEX pages_by_title ON pages (title)',
  'CREATE INDEX pages_by_next_url ON pages (next_url)',
  'CREATE INDEX pages_by_distance ON pages (distance)',
  'CREATE UNIQUE INDEX redirects_by_title ON redirects (title)',
];

const SCHEMA_BY_KIND = {
  walk: `
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, kind TEXT NOT NULL, asked INTEGER NOT NULL, started_at TEXT NOT NULL, finished_at TEXT
);
CREATE TABLE starts (
  url TEXT PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL, title TEXT NOT NULL
);
CREATE TABLE listed (url TEXT PRIMARY KEY, title TEXT NOT NULL);
CREATE TABLE failures (title TEXT PRIMARY KEY, reason TEXT NOT NULL, failed_at TEXT NOT NULL);
CREATE VIEW walks AS
  SELECT starts.title, url, run, position, outcome, distance, loop_url FROM starts LEFT JOIN pages USING (url);
CREATE VIEW traffic AS SELECT url, title, count(*) AS walks FROM steps GROUP BY url;`,
  census: `
CREATE TABLE source_files (path TEXT NOT NULL, size INTEGER, url TEXT);
CREATE TABLE packed (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE busy_pages (id INTEGER PRIMARY KEY, walks INTEGER NOT NULL);
CREATE VIEW starts AS SELECT url, 1 AS run, id + 1 AS position, title, 1 AS walked FROM pages;
CREATE VIEW walks AS SELECT title, url, 1 AS run, id + 1 AS position, outcome, distance, loop_url FROM pages;`,
};

/**
 * `paths` recurses once for each page, rather than once over all, so that a WHERE on its start
 * reads a single path. UNION drops the first repeated page, which ends a loop.
 */
const VIEWS = `
CREATE VIEW paths AS
  SELECT origin.title AS start, origin.url AS start_url, step.key AS step, page.title, page.url
  FROM pages AS origin, json_each((
    WITH RECURSIVE path (id, next_url, distance) AS (
      SELECT origin.id, origin.next_url, origin.distance
      UNION
      SELECT pages.id, pages.next_url, pages.distance FROM path JOIN pages ON pages.url = path.next_url
      WHERE path.distance IS NOT 0
    ) SELECT json_group_array(id) FROM path
  )) AS step CROSS JOIN pages AS page ON page.id = step.value;
CREATE VIEW links AS SELECT ${LINK_COLUMNS}
  FROM pages AS page, json_each(page.links) AS link;
CREATE VIEW steps AS SELECT paths.* FROM starts CROSS JOIN paths ON paths.start_url = starts.url;`;

export function createTables(db: Database, metadata: Metadata): void {
  const row = toAboutRow(metadata);
  db.exec(TABLES + VIEWS);
  for (const schema of [SCHEMA_BY_KIND, MEASUREMENT_SCHEMA, WALK_COUNTS_SCHEMA, PAGE_METRICS_SCHEMA])
    db.exec(schema[row.kind]);
  db.prepare(formatInsert('about', row)).run(row);
}
