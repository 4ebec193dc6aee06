-- A census file with links, as format 3 wrote it. Never edit: every later philo must open it.
PRAGMA application_id = 1885890924; PRAGMA user_version = 3;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE about (
  kind TEXT NOT NULL, wiki TEXT NOT NULL, rule TEXT NOT NULL, target TEXT NOT NULL, site TEXT NOT NULL, date TEXT,
  address TEXT, scope TEXT
);
INSERT INTO about VALUES('census','https://wiki.invalid/wiki/','strict','Philosophy','{"name":"Test wiki","language":"en","articleUrl":"https://wiki.invalid/wiki/$1","capitalised":true,"namespaces":["File","Template","Help","Category","Media","Special","Talk","User","User talk","Project","Project talk","File talk","Image","Image talk","MediaWiki","MediaWiki talk","Template talk","Help talk","Category talk","Wikipedia","Wikipedia talk"]}','2026-12-01','five.xml',NULL);
CREATE TABLE pages (id INTEGER, url TEXT NOT NULL, title TEXT NOT NULL, link_title TEXT, next_url TEXT, outcome TEXT, distance INTEGER, loop_url TEXT, revision INTEGER, sha1 TEXT, read_at TEXT NOT NULL, markup TEXT NOT NULL, sure INTEGER NOT NULL, disambiguation INTEGER, passed_over TEXT, templates TEXT, description TEXT, wikidata_id TEXT, links TEXT, PRIMARY KEY (id));
INSERT INTO pages VALUES(0,'https://wiki.invalid/wiki/Philosophy','Philosophy','Logic','https://wiki.invalid/wiki/Logic','reached',0,NULL,11,NULL,'2026-12-01','wikitext',0,NULL,NULL,NULL,'Study of general questions',NULL,'[[1,"Logic",0,0,0,1],[2,"Egg",1,0,0,2]]');
INSERT INTO pages VALUES(1,'https://wiki.invalid/wiki/Logic','Logic','Philosophy','https://wiki.invalid/wiki/Philosophy','reached',1,NULL,12,NULL,'2026-12-01','wikitext',1,NULL,NULL,NULL,NULL,NULL,'[[1,"Philosophy",0,0,1,0]]');
INSERT INTO pages VALUES(2,'https://wiki.invalid/wiki/Egg','Egg','Hen','https://wiki.invalid/wiki/Hen','loop',NULL,'https://wiki.invalid/wiki/Egg',13,NULL,'2026-12-01','wikitext',1,NULL,NULL,NULL,NULL,NULL,'[[1,"Hen",0,0,1,3]]');
INSERT INTO pages VALUES(3,'https://wiki.invalid/wiki/Hen','Hen','Egg','https://wiki.invalid/wiki/Egg','loop',NULL,'https://wiki.invalid/wiki/Egg',14,NULL,'2026-12-01','wikitext',1,NULL,NULL,NULL,NULL,NULL,'[[1,"Egg",0,0,1,2]]');
INSERT INTO pages VALUES(4,'https://wiki.invalid/wiki/End','End',NULL,NULL,'dead_end',NULL,NULL,15,NULL,'2026-12-01','wikitext',0,NULL,NULL,NULL,NULL,NULL,'[]');
CREATE TABLE redirects (title TEXT NOT NULL, page_title TEXT NOT NULL, read_at TEXT);
CREATE TABLE changes (
  url TEXT NOT NULL, title TEXT NOT NULL, old_next_url TEXT, new_next_url TEXT,
  old_revision INTEGER, new_revision INTEGER, cause TEXT NOT NULL, noticed_at TEXT NOT NULL
);
CREATE TABLE confirmations (
  confirmed_at TEXT NOT NULL, checked INTEGER NOT NULL, repaired INTEGER NOT NULL,
  sampled INTEGER NOT NULL, agreed INTEGER NOT NULL, unconfirmable INTEGER NOT NULL
);
CREATE TABLE source_files (path TEXT NOT NULL, size INTEGER, url TEXT);
INSERT INTO source_files VALUES('five.xml',2819,NULL);
CREATE TABLE packed (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
INSERT INTO packed VALUES('fallback',X'ffffffffffffffffffffffffffffffffffffffff');
INSERT INTO packed VALUES('title_hashes',X'b886cc8a9c1fb6440aa5b807bb1112c5e770677e6517432edb6535922282fde44c6a030817d3332a');
INSERT INTO packed VALUES('next',X'01000000000000000300000002000000ffffffff');
INSERT INTO packed VALUES('marks',X'0302020203');
INSERT INTO packed VALUES('stats 0.4.0',X'7b2277696b69223a2268747470733a2f2f77696b692e696e76616c69642f77696b692f222c2277696b694e616d65223a22546573742077696b69222c2273636f7065223a6e756c6c2c2272756c65223a22737472696374222c22746172676574223a225068696c6f736f706879222c226461746573223a5b22323032362d31322d3031222c22323032362d31322d3031225d2c2261734f66223a6e756c6c2c226d6561737572656d656e74223a7b226964223a312c2274696d65223a22323032362d31322d3031222c2276657273696f6e223a22302e342e30227d2c2261727469636c6573223a352c22756e636f6e6669726d6564223a66616c73652c2274617267657441727469636c65223a225068696c6f736f706879222c227461726765744b6e6f776e223a747275652c226261736973223a2263656e737573222c2277616c6b73223a352c22756e66696e6973686564223a302c2272656163686564223a322c226c6f6f70223a322c2264656164456e64223a312c227368617265223a302e342c22696e74657276616c223a6e756c6c2c22706f737369626c65223a6e756c6c2c226d65616e223a302e352c226d656469616e223a302e352c22703930223a312c226c6f6e67657374223a312c22686973746f6772616d223a7b2230223a312c2231223a317d2c226c6f6f7073223a5b7b226d656d62657273223a5b22456767222c2248656e225d2c2273697a65223a322c2277616c6b73223a322c227368617265223a302e342c22656e7472696573223a5b7b227469746c65223a22456767222c2275726c223a2268747470733a2f2f77696b692e696e76616c69642f77696b692f456767222c2277616c6b73223a312c227368617265223a302e327d2c7b227469746c65223a2248656e222c2275726c223a2268747470733a2f2f77696b692e696e76616c69642f77696b692f48656e222c2277616c6b73223a312c227368617265223a302e327d5d7d5d2c2264656164456e6473223a5b7b227469746c65223a22456e64222c2275726c223a2268747470733a2f2f77696b692e696e76616c69642f77696b692f456e64222c2277616c6b73223a312c227368617265223a302e327d5d2c2267617465776179223a7b227469746c65223a224c6f676963222c2275726c223a2268747470733a2f2f77696b692e696e76616c69642f77696b692f4c6f676963222c2277616c6b73223a312c227368617265223a302e327d2c226c6561644f6e6c7944656164456e6473223a302c2277696b6974657874223a7b227061676573223a352c226e6f7453757265223a322c226e6f74537572655368617265223a302e342c2261666665637465645368617265223a302e322c22627573696573744e6f7453757265223a5b7b227469746c65223a22456e64222c2275726c223a2268747470733a2f2f77696b692e696e76616c69642f77696b692f456e64222c2277616c6b73223a312c227368617265223a302e327d5d2c22636f6e6669726d6174696f6e223a6e756c6c7d7d');
CREATE TABLE busy_pages (id INTEGER PRIMARY KEY, walks INTEGER NOT NULL);
INSERT INTO busy_pages VALUES(0,2);
INSERT INTO busy_pages VALUES(2,2);
INSERT INTO busy_pages VALUES(3,2);
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY, command TEXT NOT NULL, version TEXT, measured_at TEXT NOT NULL, checked_at TEXT,
  articles INTEGER, complete INTEGER NOT NULL, unconfirmed INTEGER NOT NULL, dump TEXT, source_date TEXT
);
INSERT INTO measurements VALUES(1,'census','0.4.0','2026-12-01',NULL,5,1,0,NULL,NULL);
CREATE TABLE walk_counts (run INTEGER NOT NULL, outcome TEXT, distance INTEGER, loop_url TEXT, walks INTEGER NOT NULL);
INSERT INTO walk_counts VALUES(1,'reached',0,NULL,1);
INSERT INTO walk_counts VALUES(1,'reached',1,NULL,1);
INSERT INTO walk_counts VALUES(1,'loop',NULL,'https://wiki.invalid/wiki/Egg',2);
INSERT INTO walk_counts VALUES(1,'dead_end',NULL,NULL,1);
CREATE TABLE stored_metrics (
  id INTEGER PRIMARY KEY, in_degree INTEGER NOT NULL, visits INTEGER NOT NULL, funnel INTEGER NOT NULL,
  clicks_to_end INTEGER, end_loop_id INTEGER, end_loop_size INTEGER
);
INSERT INTO stored_metrics VALUES(0,1,2,1,1,1,2);
INSERT INTO stored_metrics VALUES(1,1,2,1,1,1,2);
INSERT INTO stored_metrics VALUES(2,1,2,1,1,2,2);
INSERT INTO stored_metrics VALUES(3,1,2,1,1,2,2);
INSERT INTO stored_metrics VALUES(4,0,1,0,0,NULL,NULL);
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
CREATE VIEW links AS SELECT page.url, value ->> 0 AS position, value ->> 1 AS title, value ->> 2 AS in_parentheses,
    value ->> 3 AS italic, value ->> 4 AS sure,
    iif(typeof(value ->> 5) = 'integer', (SELECT url FROM pages WHERE id = link.value ->> 5), value ->> 5) AS target_url
  FROM pages AS page, json_each(page.links) AS link;
CREATE VIEW steps AS SELECT paths.* FROM starts CROSS JOIN paths ON paths.start_url = starts.url;
CREATE VIEW starts AS SELECT url, 1 AS run, id + 1 AS position, title, 1 AS walked FROM pages;
CREATE VIEW walks AS SELECT title, url, 1 AS run, id + 1 AS position, outcome, distance, loop_url FROM pages;
CREATE VIEW measured_pages AS SELECT latest.id AS measurement, measured_at, url, title, link_title, next_url, outcome, distance, loop_url, revision, markup, sure FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, pages;
CREATE VIEW measured_links AS SELECT latest.id AS measurement, links.* FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, links;
CREATE VIEW measured_walks AS SELECT latest.id AS measurement, measured_at, walks.* FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1) AS latest, walks;
CREATE VIEW shares AS
  SELECT id AS measurement, measured_at, walks, share
  FROM (SELECT * FROM measurements ORDER BY id DESC LIMIT 1), (
    SELECT sum(walks) AS walks, total(walks * (outcome = 'reached')) / sum(walks) AS share
    FROM walk_counts WHERE outcome IS NOT NULL);
CREATE INDEX busy_pages_by_walks ON busy_pages (walks);
CREATE VIEW traffic AS
  SELECT url, title, walks FROM busy_pages JOIN pages USING (id)
  UNION ALL SELECT url, title, CAST(1 AS INTEGER) FROM pages WHERE id NOT IN (SELECT id FROM busy_pages);
CREATE VIEW loops AS
  SELECT loop_url, (SELECT group_concat(title, ' > ') FROM paths WHERE start_url = loop_url) AS members,
    sum(walks) AS walks, total(walks) / (SELECT sum(walks) FROM walk_counts WHERE outcome IS NOT NULL) AS share
  FROM walk_counts WHERE loop_url IS NOT NULL GROUP BY loop_url;
CREATE VIEW histogram AS
  SELECT distance AS clicks, sum(walks) AS walks FROM walk_counts WHERE distance IS NOT NULL GROUP BY distance;
CREATE VIEW page_metrics AS
  SELECT url, title, in_degree, visits, funnel, clicks_to_end,
    (SELECT url FROM pages AS member WHERE member.id = end_loop_id) AS end_loop_url, end_loop_size
  FROM stored_metrics LEFT JOIN pages USING (id);
CREATE UNIQUE INDEX redirects_by_title ON redirects (title);
CREATE UNIQUE INDEX pages_by_url ON pages (url);
CREATE INDEX pages_by_title ON pages (title);
CREATE INDEX pages_by_next_url ON pages (next_url);
CREATE INDEX pages_by_distance ON pages (distance);
COMMIT;
