/** The tables of `history` and `watch`. docs/history.md describes them. */

/** The revision cache. */
const REVISION_TABLES = `
CREATE TABLE revision_titles (
  title TEXT PRIMARY KEY, since TEXT NOT NULL, moves TEXT NOT NULL, left_by TEXT, log TEXT NOT NULL
);
CREATE TABLE revisions (
  title TEXT NOT NULL, time TEXT NOT NULL, id INTEGER NOT NULL, user TEXT, summary TEXT, sha1 TEXT,
  redirect TEXT, links TEXT, all_links INTEGER, unknown TEXT, dependencies TEXT, PRIMARY KEY (title, time, id)
) WITHOUT ROWID;
CREATE TABLE openings (hash TEXT PRIMARY KEY, links TEXT NOT NULL) WITHOUT ROWID;`;

const EVENT_COLUMNS = `time TEXT NOT NULL, title TEXT NOT NULL, old_link TEXT, new_link TEXT, redirect INTEGER NOT NULL,
  edited TEXT, revision INTEGER, user TEXT, summary TEXT, diff_url TEXT, until TEXT, brief INTEGER NOT NULL,
  exact INTEGER NOT NULL, share_before REAL NOT NULL, share_after REAL NOT NULL, new_loop TEXT, old_loop TEXT,
  cause TEXT`;

export const HISTORY_TABLES = `${REVISION_TABLES}
CREATE TABLE history (
  caption TEXT NOT NULL, target TEXT NOT NULL, since TEXT NOT NULL, until TEXT NOT NULL, min_share REAL NOT NULL,
  measurement INTEGER NOT NULL, followed INTEGER NOT NULL, kept INTEGER NOT NULL, pending TEXT NOT NULL, sample_check TEXT
);
CREATE TABLE history_series (time TEXT NOT NULL, share REAL NOT NULL, unknown REAL NOT NULL);
CREATE TABLE history_measurements (measurement INTEGER PRIMARY KEY, share REAL);
CREATE TABLE history_events (${EVENT_COLUMNS});
CREATE TABLE history_gaps (title TEXT NOT NULL, time TEXT NOT NULL, until TEXT, reason TEXT NOT NULL, share REAL NOT NULL);
CREATE TABLE history_links (
  title TEXT NOT NULL, time TEXT NOT NULL, until TEXT, revision INTEGER, kind TEXT NOT NULL, link TEXT, next TEXT,
  unknown TEXT
);
CREATE TABLE watch (until TEXT NOT NULL, titles TEXT NOT NULL);
CREATE TABLE watch_events (${EVENT_COLUMNS});`;
