-- A walk file with two measurements and a history, as format 2 wrote it. Never edit: every later philo must open it.
PRAGMA application_id = 1885890924; PRAGMA user_version = 2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE about (
  kind TEXT NOT NULL, wiki TEXT NOT NULL, rule TEXT NOT NULL, target TEXT NOT NULL, site TEXT NOT NULL, date TEXT,
  address TEXT, scope TEXT
);
INSERT INTO about VALUES('walk','five.xml','strict','Philosophy','{"name":"Test wiki","language":"en","articleUrl":"https://wiki.invalid/wiki/$1","capitalised":true,"namespaces":["File","Template","Help","Category","Media","Special","Talk","Image","User","User talk","Project","Project talk","File talk","MediaWiki","MediaWiki talk","Template talk","Help talk","Category talk"]}',NULL,'five.xml',NULL);
CREATE TABLE pages (
  id INTEGER PRIMARY KEY, url TEXT NOT NULL, title TEXT NOT NULL, link_title TEXT, next_url TEXT,
  outcome TEXT, distance INTEGER, loop_url TEXT,
  revision INTEGER, sha1 TEXT, read_at TEXT NOT NULL, markup TEXT NOT NULL,
  sure INTEGER NOT NULL, disambiguation INTEGER NOT NULL DEFAULT 0, passed_over TEXT, templates TEXT
);
INSERT INTO pages VALUES(1,'https://wiki.invalid/wiki/Logic','Logic','Philosophy','https://wiki.invalid/wiki/Philosophy','reached',1,NULL,12,NULL,'2027-01-07T22:59:55.962Z','wikitext',1,0,'[]','[]');
INSERT INTO pages VALUES(2,'https://wiki.invalid/wiki/Philosophy','Philosophy','Logic','https://wiki.invalid/wiki/Logic','reached',0,NULL,11,NULL,'2027-01-07T22:59:55.871Z','wikitext',0,0,'[]','["Short description"]');
INSERT INTO pages VALUES(3,'https://wiki.invalid/wiki/End','End',NULL,NULL,'dead_end',NULL,NULL,15,NULL,'2027-01-07T22:59:56.697Z','wikitext',0,0,'[]',NULL);
INSERT INTO pages VALUES(4,'https://wiki.invalid/wiki/Egg','Egg','Hen','https://wiki.invalid/wiki/Hen','loop',NULL,'https://wiki.invalid/wiki/Egg',13,NULL,'2027-01-07T22:59:56.697Z','wikitext',1,0,'[]','[]');
INSERT INTO pages VALUES(5,'https://wiki.invalid/wiki/Hen','Hen','Egg','https://wiki.invalid/wiki/Egg','loop',NULL,'https://wiki.invalid/wiki/Egg',14,NULL,'2027-01-07T22:59:56.697Z','wikitext',1,0,'[]','[]');
CREATE TABLE redirects (title TEXT NOT NULL, page_title TEXT NOT NULL, read_at TEXT);
CREATE TABLE changes (
  url TEXT NOT NULL, title TEXT NOT NULL, old_next_url TEXT, new_next_url TEXT,
  old_revision INTEGER, new_revision INTEGER, cause TEXT NOT NULL, noticed_at TEXT NOT NULL
);
CREATE TABLE confirmations (
  confirmed_at TEXT NOT NULL, checked INTEGER NOT NULL, repaired INTEGER NOT NULL,
  sampled INTEGER NOT NULL, agreed INTEGER NOT NULL, unconfirmable INTEGER NOT NULL
);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, kind TEXT NOT NULL, asked INTEGER NOT NULL, started_at TEXT NOT NULL, finished_at TEXT
);
INSERT INTO runs VALUES(1,'random',2,'2027-01-07T22:59:55.950Z','2027-01-07T22:59:55.982Z');
INSERT INTO runs VALUES(2,'random',3,'2027-01-07T22:59:56.685Z','2027-01-07T22:59:56.720Z');
CREATE TABLE starts (
  url TEXT PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL, title TEXT NOT NULL
);
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Logic',1,1,'Logic');
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Philosophy',1,2,'Philosophy');
INSERT INTO starts VALUES('https://wiki.invalid/wiki/End',2,1,'End');
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Egg',2,2,'Egg');
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Hen',2,3,'Hen');
CREATE TABLE listed (url TEXT PRIMARY KEY, title TEXT NOT NULL);
CREATE TABLE failures (title TEXT PRIMARY KEY, reason TEXT NOT NULL, failed_at TEXT NOT NULL);
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY, command TEXT NOT NULL, version TEXT, measured_at TEXT NOT NULL, checked_at TEXT,
  articles INTEGER, complete INTEGER NOT NULL, unconfirmed INTEGER NOT NULL, dump TEXT
);
INSERT INTO measurements VALUES(1,'walk','0.3.0','2027-01-07T22:59:55.981Z',NULL,5,1,0,'2819 1799362795202.0703 2302555');
INSERT INTO measurements VALUES(2,'walk','0.3.0','2027-01-07T22:59:56.719Z',NULL,5,1,0,'2819 1799362795202.0703 2302555');
CREATE TABLE draws (title TEXT NOT NULL, run INTEGER REFERENCES runs, position INTEGER);
INSERT INTO draws VALUES('Logic',1,1);
INSERT INTO draws VALUES('Philosophy',1,2);
INSERT INTO draws VALUES('End',2,1);
INSERT INTO draws VALUES('Egg',2,2);
INSERT INTO draws VALUES('Hen',2,3);
CREATE TABLE drafts (title TEXT PRIMARY KEY, reading TEXT NOT NULL);
CREATE TABLE past_pages (
  first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, id INTEGER NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL, link_title TEXT, next_url TEXT,
  outcome TEXT, distance INTEGER, loop_url TEXT, revision INTEGER, read_at TEXT NOT NULL, markup TEXT NOT NULL,
  sure INTEGER NOT NULL, disambiguation INTEGER NOT NULL, passed_over TEXT, templates TEXT
);
INSERT INTO past_pages VALUES(1,1,1,'https://wiki.invalid/wiki/Logic','Logic','Philosophy','https://wiki.invalid/wiki/Philosophy','reached',1,NULL,12,'2027-01-07T22:59:55.962Z','wikitext',1,0,'[]','[]');
INSERT INTO past_pages VALUES(1,1,2,'https://wiki.invalid/wiki/Philosophy','Philosophy','Logic','https://wiki.invalid/wiki/Logic','reached',0,NULL,11,'2027-01-07T22:59:55.871Z','wikitext',0,0,'[]','["Short description"]');
CREATE TABLE past_redirects (first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, title TEXT NOT NULL, page_title TEXT NOT NULL, read_at TEXT);
CREATE TABLE past_starts (first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL, run INTEGER NOT NULL, position INTEGER NOT NULL);
INSERT INTO past_starts VALUES(1,1,'https://wiki.invalid/wiki/Logic','Logic',1,1);
INSERT INTO past_starts VALUES(1,1,'https://wiki.invalid/wiki/Philosophy','Philosophy',1,2);
CREATE TABLE past_listed (first_measurement INTEGER NOT NULL, last_measurement INTEGER NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL);
CREATE TABLE revision_titles (
  title TEXT PRIMARY KEY, since TEXT NOT NULL, moves TEXT NOT NULL, left_by TEXT, log TEXT NOT NULL
);
INSERT INTO revision_titles VALUES('Philosophy','2026-01-01T00:00:00.000Z','[]',NULL,'[]');
INSERT INTO revision_titles VALUES('Egg','2026-01-01T00:00:00.000Z','[]',NULL,'[]');
INSERT INTO revision_titles VALUES('Hen','2026-01-01T00:00:00.000Z','[]',NULL,'[]');
INSERT INTO revision_titles VALUES('Logic','2026-01-01T00:00:00.000Z','[]',NULL,'[]');
INSERT INTO revision_titles VALUES('End','2026-01-01T00:00:00.000Z','[]',NULL,'[]');
CREATE TABLE revisions (
  title TEXT NOT NULL, time TEXT NOT NULL, id INTEGER NOT NULL, user TEXT, summary TEXT, sha1 TEXT,
  redirect TEXT, links TEXT, all_links INTEGER, unknown TEXT, PRIMARY KEY (title, time, id)
) WITHOUT ROWID;
INSERT INTO revisions VALUES('Egg','2025-01-01T00:00:00.000Z',13,'Philo','','b81d6983685feb12020403e7196bc8ec40038ec8',NULL,'["Hen"]',0,NULL);
INSERT INTO revisions VALUES('End','2026-12-01T00:00:00.000Z',15,'Philo','','6a89ca2830d6918d5b7b7cd7043b27e0c83a7e9d',NULL,'[]',1,NULL);
INSERT INTO revisions VALUES('Hen','2025-01-01T00:00:00.000Z',14,'Philo','','b9b7759a0d42d5f7449447c861f88c5d2962319c',NULL,'["Egg"]',0,NULL);
INSERT INTO revisions VALUES('Logic','2025-01-01T00:00:00.000Z',1,'Philo','','46ade39c0afa8f096466d665d6807525ed2c8e47',NULL,'["Egg"]',0,NULL);
INSERT INTO revisions VALUES('Logic','2026-06-01T00:00:00.000Z',12,'Editor','Relink','77d49e1c5754fab465ee43dae980b06493a1534c',NULL,'["Philosophy"]',0,NULL);
INSERT INTO revisions VALUES('Philosophy','2025-01-01T00:00:00.000Z',11,'Philo','','a990184790743cc55ad7a756624c1ccbb30aca65',NULL,'["Logic"]',0,'a template may make an earlier link, and a dump can''t be rendered');
CREATE TABLE openings (hash TEXT PRIMARY KEY, links TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE history (
  caption TEXT NOT NULL, target TEXT NOT NULL, since TEXT NOT NULL, until TEXT NOT NULL, min_share REAL NOT NULL,
  measurement INTEGER NOT NULL, followed INTEGER NOT NULL, kept INTEGER NOT NULL, pending TEXT NOT NULL
);
INSERT INTO history VALUES('Test wiki (five.xml) · 5 random starts · strict rule','Philosophy','2026-01-01T00:00:00.000Z','2026-12-01T00:00:00.000Z',5.0,2,5,0,'[]');
CREATE TABLE history_series (time TEXT NOT NULL, share REAL NOT NULL, unknown REAL NOT NULL);
INSERT INTO history_series VALUES('2026-01-01T00:00:00.000Z',0.25,0.0);
INSERT INTO history_series VALUES('2026-06-01T00:00:00.000Z',0.5,0.0);
INSERT INTO history_series VALUES('2026-12-01T00:00:00.000Z',0.4000000000000000222,0.0);
CREATE TABLE history_events (time TEXT NOT NULL, title TEXT NOT NULL, old_link TEXT, new_link TEXT, redirect INTEGER NOT NULL,
  edited TEXT, revision INTEGER, user TEXT, summary TEXT, diff_url TEXT, until TEXT, brief INTEGER NOT NULL,
  exact INTEGER NOT NULL, share_before REAL NOT NULL, share_after REAL NOT NULL, new_loop TEXT, old_loop TEXT);
INSERT INTO history_events VALUES('2026-06-01T00:00:00.000Z','Logic','Egg','Philosophy',0,'Logic',12,'Editor','Relink',NULL,NULL,0,1,0.25,0.5,NULL,NULL);
CREATE TABLE history_gaps (title TEXT NOT NULL, time TEXT NOT NULL, until TEXT, reason TEXT NOT NULL, share REAL NOT NULL);
INSERT INTO history_gaps VALUES('Philosophy','2026-01-01T00:00:00.000Z',NULL,'a template may make an earlier link, and a dump can''t be rendered',0.5);
CREATE TABLE history_links (
  title TEXT NOT NULL, time TEXT NOT NULL, until TEXT, revision INTEGER, kind TEXT NOT NULL, link TEXT, next TEXT,
  unknown TEXT
);
INSERT INTO history_links VALUES('Egg','2026-01-01T00:00:00.000Z',NULL,NULL,'article','Hen','Hen',NULL);
INSERT INTO history_links VALUES('Hen','2026-01-01T00:00:00.000Z',NULL,NULL,'article','Egg','Egg',NULL);
INSERT INTO history_links VALUES('End','2026-01-01T00:00:00.000Z','2026-12-01T00:00:00.000Z',NULL,'absent',NULL,NULL,NULL);
INSERT INTO history_links VALUES('End','2026-12-01T00:00:00.000Z',NULL,15,'article',NULL,NULL,NULL);
INSERT INTO history_links VALUES('Logic','2026-01-01T00:00:00.000Z','2026-06-01T00:00:00.000Z',NULL,'article','Egg','Egg',NULL);
INSERT INTO history_links VALUES('Logic','2026-06-01T00:00:00.000Z',NULL,12,'article','Philosophy','Philosophy',NULL);
INSERT INTO history_links VALUES('Philosophy','2026-01-01T00:00:00.000Z',NULL,NULL,'article','Logic','Logic','a template may make an earlier link, and a dump can''t be rendered');
CREATE TABLE watch (until TEXT NOT NULL, titles TEXT NOT NULL);
CREATE TABLE watch_events (time TEXT NOT NULL, title TEXT NOT NULL, old_link TEXT, new_link TEXT, redirect INTEGER NOT NULL,
  edited TEXT, revision INTEGER, user TEXT, summary TEXT, diff_url TEXT, until TEXT, brief INTEGER NOT NULL,
  exact INTEGER NOT NULL, share_before REAL NOT NULL, share_after REAL NOT NULL, new_loop TEXT, old_loop TEXT);
CREATE VIEW walks AS
  SELECT starts.title, url, run, position, outcome, distance, loop_url FROM starts LEFT JOIN pages USING (url);
CREATE VIEW traffic AS SELECT url, title, count(*) AS walks FROM steps GROUP BY url;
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
CREATE VIEW steps AS SELECT paths.* FROM starts CROSS JOIN paths ON paths.start_url = starts.url;
CREATE VIEW loops AS
  SELECT loop_url, (SELECT group_concat(title, ' > ') FROM paths WHERE start_url = loop_url) AS members,
    count(*) AS walks, count(*) * 1.0 / (SELECT count(outcome) FROM walks) AS share
  FROM walks WHERE loop_url IS NOT NULL GROUP BY loop_url;
CREATE VIEW histogram AS
  SELECT distance AS clicks, count(*) AS walks FROM walks WHERE distance IS NOT NULL GROUP BY distance;
CREATE INDEX past_pages_by_url ON past_pages (url, last_measurement);
CREATE INDEX past_redirects_by_title ON past_redirects (title, last_measurement);
CREATE INDEX past_starts_by_url ON past_starts (url, last_measurement);
CREATE INDEX past_listed_by_url ON past_listed (url, last_measurement);
CREATE VIEW listed_walks AS SELECT listed.title, url, outcome, distance, loop_url FROM listed LEFT JOIN pages USING (url);
CREATE VIEW measured_pages AS
  SELECT measurements.id AS measurement, measured_at, url, title, link_title, next_url, outcome, distance, loop_url, revision, markup, sure FROM past_pages JOIN measurements ON measurements.id BETWEEN first_measurement AND last_measurement
  UNION ALL SELECT latest.id, measured_at, url, title, link_title, next_url, outcome, distance, loop_url, revision, markup, sure FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, pages;
CREATE VIEW measured_walks AS
  SELECT measurements.id AS measurement, measured_at, start.title, start.url, run, position, outcome, distance, loop_url
  FROM past_starts AS start JOIN measurements ON measurements.id BETWEEN start.first_measurement AND start.last_measurement
  LEFT JOIN past_pages AS page
    ON page.url = start.url AND measurements.id BETWEEN page.first_measurement AND page.last_measurement
  UNION ALL SELECT latest.id, measured_at, walks.* FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, walks;
CREATE INDEX revisions_by_text ON revisions (title, sha1);
CREATE UNIQUE INDEX pages_by_url ON pages (url);
CREATE INDEX pages_by_title ON pages (title);
CREATE INDEX pages_by_next_url ON pages (next_url);
CREATE INDEX pages_by_distance ON pages (distance);
CREATE UNIQUE INDEX redirects_by_title ON redirects (title);
COMMIT;
