import { closeAfterWriting, type Database, type FileFormat, openForWriting } from '../store/database.js';
import { lockForWriting } from '../store/lock.js';
import { createStatementCache, translateErrors } from '../store/statements.js';
import type { Verdict } from './verdicts.js';

/** After this many days, the results of a stopped audit or crawl are too old to resume from. */
export const MAX_RESUME_DAYS = 3;

/** A row of `crawl_steps` holds the changes to a crawl's state since the row before it, as JSON. */
const CRAWL_TABLES = `
CREATE TABLE crawls (id INTEGER PRIMARY KEY AUTOINCREMENT, start TEXT NOT NULL, options TEXT NOT NULL, saved_at TEXT NOT NULL);
CREATE TABLE crawl_steps (
  crawl INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE, number INTEGER NOT NULL, changes TEXT NOT NULL,
  PRIMARY KEY (crawl, number)
);`;

const TABLES = `
CREATE TABLE links (
  url TEXT PRIMARY KEY, verdict TEXT NOT NULL, reason TEXT, detail TEXT, https TEXT,
  checked_at TEXT NOT NULL, broken_since TEXT, healed_at TEXT
);
CREATE TABLE audits (started_at TEXT NOT NULL, finished_at TEXT);
${CRAWL_TABLES}`;

/** The file of `audit` and `crawl`. */
export const LINKS_FORMAT: FileFormat = {
  description: "one of philo's audit or crawl files",
  applicationId: 0x7068696b,
  version: 2,
  migrations: [migrateToFormat2],
};

/** Format 1 kept a stopped crawl as one list of URLs, the start first, with neither its time nor its options. */
function migrateToFormat2(db: Database): void {
  db.exec(`ALTER TABLE links ADD COLUMN healed_at TEXT; ${CRAWL_TABLES}`);
  for (const { start, state } of db.prepare<[], Record<string, string>>('SELECT * FROM stopped_crawls').all()) {
    const { entries, unlisted }: { entries: { verdict: Verdict | null }[]; unlisted: number } = JSON.parse(state);
    Object.assign(entries[0] ?? {}, { required: true, readAs: entries[0]?.verdict === 'ok' ? 'page' : undefined });
    const changes = [...entries.map((entry) => ['add', entry]), ['unlisted', unlisted]];
    const { lastInsertRowid: id } = db
      .prepare(
        `INSERT INTO crawls (start, options, saved_at) VALUES (?, '{"assets":true}', strftime('%Y-%m-%dT%H:%M:%fZ'))`,
      )
      .run(start);
    db.prepare('INSERT INTO crawl_steps (crawl, number, changes) VALUES (?, 0, ?)').run(id, JSON.stringify(changes));
  }
  db.exec('DROP TABLE stopped_crawls');
}

export interface LinkRow {
  url: string;
  verdict: Verdict;
  reason: string | null;
  detail: string | null;
  /** The note on the https version: '' if there is none, and null if that has not been checked. */
  https: string | null;
  checked_at: string;
  broken_since: string | null;
  /** When it was last found ok after it had been broken. */
  healed_at: string | null;
}

export interface StoppedCrawl {
  id: number;
  options: string;
  steps: Iterable<string>;
}

/** An audit's verdicts, and unfinished crawls. */
export class LinkStore implements Disposable {
  private readonly db: Database;
  private readonly prepare: ReturnType<typeof createStatementCache>;
  private readonly unlock?: () => void;

  /** An audit needs exclusive access. Crawls write rows of their own, so they hold the lock only to open it. */
  constructor(path: string, access: 'exclusive' | 'shared') {
    const unlock = lockForWriting(path);
    try {
      this.db = openForWriting(path, LINKS_FORMAT, (db) => db.exec(TABLES));
      if (access === 'exclusive') this.unlock = unlock;
    } finally {
      if (!this.unlock) unlock();
    }
    this.prepare = createStatementCache(this.db);
  }

  close(): void {
    closeAfterWriting(this.db);
    this.unlock?.();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  isEmpty(): boolean {
    return !this.get('SELECT 1 FROM crawls UNION ALL SELECT 1 FROM audits UNION ALL SELECT 1 FROM links');
  }

  /** Returns the audit's start time: `now`, or the start of a recently stopped audit that it continues. */
  beginAudit(now: string): string {
    this.run(
      `DELETE FROM audits WHERE finished_at IS NULL
       AND julianday(?) - julianday(max(started_at, (SELECT coalesce(max(checked_at), '') FROM links))) > ${MAX_RESUME_DAYS}`,
      now,
    );
    const stopped = this.get<{ started_at: string }>('SELECT started_at FROM audits WHERE finished_at IS NULL');
    if (!stopped) this.run('INSERT INTO audits (started_at) VALUES (?)', now);
    return stopped?.started_at ?? now;
  }

  /** When the last finished audit ended. */
  getLastAuditEnd(): string | null {
    return this.get<{ time: string | null }>('SELECT max(finished_at) AS time FROM audits')?.time ?? null;
  }

  finishAudit(now: string): void {
    this.run('UPDATE audits SET finished_at = ? WHERE finished_at IS NULL', now);
  }

  findLink(url: string): LinkRow | undefined {
    return this.get<LinkRow>('SELECT * FROM links WHERE url = ?', url);
  }

  /** A link stays broken since its first broken verdict, until it is ok again. */
  saveLink(row: Omit<LinkRow, 'broken_since' | 'healed_at'>): void {
    this.run(
      `INSERT INTO links (url, verdict, reason, detail, https, checked_at, broken_since)
       VALUES (@url, @verdict, @reason, @detail, @https, @checked_at, iif(@verdict = 'broken', @checked_at, NULL))
       ON CONFLICT (url) DO UPDATE SET verdict = @verdict, reason = @reason, detail = @detail, https = @https, checked_at = @checked_at,
         broken_since = iif(@verdict = 'ok', NULL, coalesce(broken_since, excluded.broken_since)),
         healed_at = iif(@verdict = 'ok' AND broken_since IS NOT NULL, @checked_at, healed_at)`,
      row,
    );
  }

  saveHttps(url: string, https: string): void {
    this.run('UPDATE links SET https = ? WHERE url = ?', https, url);
  }

  /** The last saved crawl of `start`, unless it is too old to resume. */
  findStoppedCrawl(start: string, now: string): StoppedCrawl | undefined {
    const crawl = this.get<Omit<StoppedCrawl, 'steps'>>(
      `SELECT id, options FROM crawls WHERE start = ? AND julianday(?) - julianday(saved_at) <= ${MAX_RESUME_DAYS}
       ORDER BY saved_at DESC`,
      start,
      now,
    );
    const steps = this.prepare<string>('SELECT changes FROM crawl_steps WHERE crawl = ? ORDER BY number').pluck();
    return crawl && { ...crawl, steps: { [Symbol.iterator]: () => steps.iterate(crawl.id) } };
  }

  /** Saves a step, and returns the crawl's id, which is new for a crawl that has none yet. */
  addStep(
    crawl: { id?: number; start: string; options: string },
    stepNumber: number,
    changes: string,
    now: string,
  ): number {
    const add = this.db.transaction((): number => {
      const { lastInsertRowid } = this.prepare(
        `INSERT INTO crawls (id, start, options, saved_at) VALUES (@id, @start, @options, @now)
         ON CONFLICT DO UPDATE SET options = @options, saved_at = @now`,
      ).run({ ...crawl, id: crawl.id ?? null, now });
      const id = crawl.id ?? Number(lastInsertRowid);
      this.prepare('INSERT INTO crawl_steps (crawl, number, changes) VALUES (?, ?, ?)').run(id, stepNumber, changes);
      return id;
    });
    return translateErrors(this.db, add.immediate);
  }

  /** Deletes a finished crawl, the crawls of its start that stopped before it began, and all that are too old. */
  deleteCrawl(id: number | undefined, start: string | undefined, startedAt: string): void {
    this.run(
      `DELETE FROM crawls WHERE id = @id OR (start = @start AND saved_at < @startedAt)
       OR julianday(@startedAt) - julianday(saved_at) > ${MAX_RESUME_DAYS}`,
      { id: id ?? null, start: start ?? null, startedAt },
    );
  }

  private get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.prepare<Row>(sql).get(...values);
  }

  private run(sql: string, ...values: unknown[]): void {
    this.prepare(sql).run(...values);
  }
}
