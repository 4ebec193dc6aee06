-- A walk file as format 1 wrote it. Never edit: every later philo must open it.
PRAGMA application_id = 1885890924; PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE about (
  kind TEXT NOT NULL, wiki TEXT NOT NULL, rule TEXT NOT NULL, target TEXT NOT NULL, site TEXT NOT NULL, date TEXT
);
INSERT INTO about VALUES('walk','five.xml','strict','Philosophy','{"name":"Test wiki","language":"en","articleUrl":"https://wiki.invalid/wiki/$1","capitalised":true,"namespaces":["File","Template","Help","Category","Media","Special","Talk","Image","User","User talk","Project","Project talk","File talk","MediaWiki","MediaWiki talk","Template talk","Help talk","Category talk"]}',NULL);
CREATE TABLE pages (
  id INTEGER PRIMARY KEY, url TEXT NOT NULL, title TEXT NOT NULL, link_title TEXT, next_url TEXT,
  outcome TEXT, distance INTEGER, loop_url TEXT,
  revision INTEGER, sha1 TEXT, read_at TEXT NOT NULL, markup TEXT NOT NULL,
  sure INTEGER NOT NULL, disambiguation INTEGER NOT NULL DEFAULT 0
);
INSERT INTO pages VALUES(1,'https://wiki.invalid/wiki/Philosophy','Philosophy','Logic','https://wiki.invalid/wiki/Logic','reached',0,NULL,1,NULL,'2027-01-02T15:41:15.716Z','wikitext',0,0);
INSERT INTO pages VALUES(2,'https://wiki.invalid/wiki/Logic','Logic','Philosophy','https://wiki.invalid/wiki/Philosophy','reached',1,NULL,2,NULL,'2027-01-02T15:41:15.725Z','wikitext',0,0);
INSERT INTO pages VALUES(3,'https://wiki.invalid/wiki/End','End',NULL,NULL,'dead_end',NULL,NULL,5,NULL,'2027-01-02T15:41:15.726Z','wikitext',0,0);
INSERT INTO pages VALUES(4,'https://wiki.invalid/wiki/Hen','Hen','Egg','https://wiki.invalid/wiki/Egg','loop',NULL,'https://wiki.invalid/wiki/Egg',4,NULL,'2027-01-02T15:41:15.726Z','wikitext',0,0);
INSERT INTO pages VALUES(5,'https://wiki.invalid/wiki/Egg','Egg','Hen','https://wiki.invalid/wiki/Hen','loop',NULL,'https://wiki.invalid/wiki/Egg',3,NULL,'2027-01-02T15:41:15.726Z','wikitext',0,0);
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
INSERT INTO runs VALUES(1,'random',500,'2027-01-02T15:41:15.726Z','2027-01-02T15:41:15.728Z');
CREATE TABLE starts (
  url TEXT PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL,
  title TEXT NOT NULL, walked INTEGER NOT NULL DEFAULT 0
);
INSERT INTO starts VALUES('https://wiki.invalid/wiki/End',1,1,'End',1);
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Hen',1,2,'Hen',1);
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Philosophy',1,3,'Philosophy',1);
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Logic',1,4,'Logic',1);
INSERT INTO starts VALUES('https://wiki.invalid/wiki/Egg',1,5,'Egg',1);
CREATE TABLE listed (url TEXT PRIMARY KEY, title TEXT NOT NULL);
CREATE TABLE failures (title TEXT PRIMARY KEY, reason TEXT NOT NULL, failed_at TEXT NOT NULL);
CREATE VIEW traffic AS SELECT url, title, count(*) AS walks FROM steps GROUP BY url;
CREATE VIEW walks AS
  SELECT starts.title, url, run, position, outcome, distance, loop_url FROM starts LEFT JOIN pages USING (url);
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
CREATE UNIQUE INDEX pages_by_url ON pages (url);
CREATE INDEX pages_by_title ON pages (title);
CREATE INDEX pages_by_any_case ON pages (title COLLATE NOCASE);
CREATE INDEX pages_by_next_url ON pages (next_url);
CREATE UNIQUE INDEX redirects_by_title ON redirects (title);
COMMIT;
