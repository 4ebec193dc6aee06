import { type CachedRevision, type TitleHistory, toRevisionKey } from '../sources/revision.js';
import type { Revision } from '../traversal/wiki-history.js';
import type { WritableFile } from './writable-file.js';

/** Writes are collected for this long, so that a dump's thousands of pages share a few transactions. */
const FLUSH_INTERVAL_MS = 200;

interface TitleRow {
  since: string;
  moves: string;
  left_by: string | null;
  log: string;
}

interface RevisionRow extends Omit<Revision, 'redirect'> {
  redirect: string | null;
  links: string | null;
  all_links: number | null;
  unknown: string | null;
  dependencies: string | null;
}

/** A rendering's links. `isComplete` is true if the page has no candidates beyond them. */
export interface Rendering {
  links: string[];
  isComplete: boolean;
}

/** The persistent part of the revision cache, in a walk file. */
export class RevisionStore {
  private pendingWrites: (() => void)[] = [];
  private flushedAt = performance.now();

  constructor(private readonly file: WritableFile) {
    // Otherwise a name that the wiki has hidden would stay in the file's free pages.
    file.db.pragma('secure_delete = ON');
  }

  clear(): void {
    this.file.transaction(() => this.file.db.exec('DELETE FROM revision_titles; DELETE FROM revisions'));
  }

  listTitles(): string[] {
    return this.file.prepare<string>('SELECT title FROM revision_titles').pluck().all();
  }

  /** Omits the revisions that had been superseded by `since`. */
  loadTitle(title: string, since: string): TitleHistory | undefined {
    const row = this.file.prepare<TitleRow>('SELECT * FROM revision_titles WHERE title = ?').get(title);
    if (!row) return undefined;
    const select = `SELECT *, summary AS comment FROM revisions WHERE title = @title
      AND time >= (SELECT coalesce(max(time), '') FROM revisions WHERE title = @title AND time <= @since) ORDER BY time, id`;
    return {
      title,
      since: row.since,
      revisions: this.file.prepare<RevisionRow>(select).all({ title, since }).map(toRevision),
      moves: JSON.parse(row.moves),
      movedTo: row.left_by,
      log: JSON.parse(row.log),
    };
  }

  /** Replaces all that is stored under the title. The editors in the log are left out, since the wiki may hide them. */
  saveTitle({ title, since, revisions, moves, movedTo, log }: TitleHistory): void {
    const anonymousLog = log?.map(({ user, comment, ...entry }) => entry) ?? null;
    const values = [title, since, JSON.stringify(moves), movedTo, JSON.stringify(anonymousLog)];
    this.write('REPLACE INTO revision_titles (title, since, moves, left_by, log) VALUES (?, ?, ?, ?, ?)', values);
    this.write('DELETE FROM revisions WHERE title = ?', [title]);
    for (const revision of revisions) this.saveRevision(title, revision);
    this.flushIfDue();
  }

  saveRevision(title: string, { time, id, user, comment, sha1, parsed }: CachedRevision): void {
    const { redirect, links, isComplete, unknown, dependencies } = parsed ?? {};
    const parsedValues = [redirect, toJson(links), parsed && Number(isComplete), unknown, toJson(dependencies)];
    this.write(
      `REPLACE INTO revisions (title, time, id, user, summary, sha1, redirect, links, all_links, unknown, dependencies)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      [title, time, id, user, comment, sha1, ...parsedValues.map((value) => value ?? null)],
    );
  }

  loadRendering(hash: string): Rendering | undefined {
    const json = this.file.prepare<string>('SELECT links FROM openings WHERE hash = ?').pluck().get(hash);
    return json === undefined ? undefined : JSON.parse(json);
  }

  saveRendering(hash: string, rendering: Rendering): void {
    this.write('REPLACE INTO openings (hash, links) VALUES (?, ?)', [hash, JSON.stringify(rendering)]);
    this.flushIfDue();
  }

  flushIfDue(): void {
    if (performance.now() - this.flushedAt >= FLUSH_INTERVAL_MS) this.flush();
  }

  flush(): void {
    const writes = this.pendingWrites.splice(0);
    this.file.transaction(() => {
      for (const write of writes) write();
    });
    this.flushedAt = performance.now();
  }

  private write(sql: string, values: unknown[]): void {
    this.pendingWrites.push(() => this.file.prepare(sql).run(values));
  }
}

const toJson = (value: object | null | undefined): string | null => (value ? JSON.stringify(value) : null);

function toRevision(row: RevisionRow): CachedRevision {
  const { id, time, user, comment, sha1, redirect, unknown } = row;
  const parsed = {
    redirect,
    links: JSON.parse(row.links ?? 'null'),
    isComplete: row.all_links === 1,
    unknown,
    dependencies: JSON.parse(row.dependencies ?? 'null'),
  };
  return { id, time, user, comment, sha1, key: toRevisionKey(row), parsed: row.all_links === null ? null : parsed };
}
