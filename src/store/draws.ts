import type { ResultsFile } from './results-file.js';

/** One request for random starts. */
export interface Run {
  id: number;
  /** `random` draws `asked` starts, `until` draws until a condition holds, and `repeat` copies another file's. */
  kind: 'random' | 'until' | 'repeat';
  asked: number;
}

/** `run` and `position` are null for a listed start. */
interface DrawRow {
  title: string;
  run: number | null;
  position: number | null;
}

/** Returns the titles of a file's random starts, in the order of their draw, and those of its listed starts. */
export function listStartTitles(file: ResultsFile): { random: string[]; listed: string[] } {
  const selectTitles = (sql: string): string[] => file.prepare<string>(sql).pluck().all();
  return {
    random: selectTitles('SELECT title FROM starts ORDER BY run, position'),
    listed: selectTitles('SELECT title FROM listed'),
  };
}

/** Returns when the file's first finished draw of random starts began, or undefined if it has none. */
export const findFirstDrawTime = (file: ResultsFile): string | undefined =>
  file.prepare<string>('SELECT started_at FROM runs WHERE finished_at IS NOT NULL ORDER BY id').pluck().get();

/**
 * A walk file's starts. The table `draws` keeps each title as it was drawn or listed. `starts` and `listed` have the
 * articles that those titles lead to in the latest measurement.
 */
export class Draws {
  constructor(private readonly file: ResultsFile) {}

  findUnfinishedRun(): Run | undefined {
    return this.file.prepare<Run>('SELECT id, kind, asked FROM runs WHERE finished_at IS NULL ORDER BY id DESC').get();
  }

  /** Stores a run together with its first titles. */
  beginRun(kind: Run['kind'], asked: number, titles: readonly string[], startedAt: string): Run {
    return this.file.transaction(() => {
      const run = { id: this.file.insert('runs', { kind, asked, started_at: startedAt }), kind, asked };
      this.addRandom(run, titles);
      return run;
    });
  }

  finishRun(run: Run, finishedAt: string): void {
    this.file.prepare('UPDATE runs SET finished_at = ? WHERE id = ?').run(finishedAt, run.id);
  }

  addRandom({ id: run }: Run, titles: readonly string[]): void {
    this.file.transaction(() => {
      let position = this.selectNumber('SELECT coalesce(max(position), 0) FROM draws WHERE run = ?', run);
      for (const title of titles) {
        const draw = { title, run, position: ++position };
        this.file.insert('draws', draw);
        this.insertStart(draw);
      }
    });
  }

  addListed(titles: readonly string[]): void {
    const { file } = this;
    file.transaction(() => {
      const storedTitles = new Set(file.prepare<string>('SELECT title FROM draws WHERE run IS NULL').pluck().all());
      for (const title of new Set(titles)) {
        if (!storedTitles.has(title)) file.insert('draws', { title });
        this.insertStart({ title, run: null, position: null });
      }
    });
  }

  removeListed(titles: readonly string[]): void {
    this.file
      .prepare('DELETE FROM draws WHERE run IS NULL AND title IN (SELECT value FROM json_each(?))')
      .run(JSON.stringify(titles));
  }

  /** Returns the article under which `title` is a random or a listed start, or undefined if it is none. */
  findStartArticle(title: string, table: 'starts' | 'listed'): string | undefined {
    const url = this.file.getUrl(this.file.findRedirect(title)?.page_title ?? title);
    return this.file.prepare<string>(`SELECT title FROM ${table} WHERE url = ?`).pluck().get(url);
  }

  /** Resets every start to the title that was drawn, because a deleted or redirected page may have been restored. */
  restoreStarts(): void {
    this.file.db.exec('DELETE FROM starts; DELETE FROM listed');
    for (const draw of this.file.prepare<DrawRow>('SELECT * FROM draws ORDER BY rowid').all()) this.insertStart(draw);
  }

  /** Returns the titles that were drawn at random, and those of the articles that they lead to. */
  listDrawnTitles(): Set<string> {
    const sql = 'SELECT title FROM draws WHERE run IS NOT NULL UNION ALL SELECT title FROM starts';
    return new Set(this.file.prepare<string>(sql).pluck().all());
  }

  /** Returns the drawn titles of each run. */
  listRunTitles(): string[][] {
    const sql = 'SELECT json_group_array(title) FROM draws WHERE run IS NOT NULL GROUP BY run';
    return this.file
      .prepare<string>(sql)
      .pluck()
      .all()
      .map((json) => JSON.parse(json));
  }

  /** Counts the random starts of one run, or of all. */
  countStarts(run?: Run): number {
    return this.selectNumber('SELECT count(*) FROM starts WHERE run = coalesce(?, run)', run?.id ?? null);
  }

  countUnfinished(run?: Run): number {
    return this.selectNumber(
      'SELECT count(*) FROM walks WHERE run = coalesce(?, run) AND outcome IS NULL',
      run?.id ?? null,
    );
  }

  /** Counts the finished walks, and those that reach the target. */
  countOutcomes(basis: 'random' | 'listed'): { walks: number; reached: number } {
    const view = basis === 'random' ? 'walks' : 'listed_walks';
    const [walks, reached] =
      this.file.prepare<number[]>(`SELECT count(outcome), count(distance) FROM ${view}`).raw().get() ?? [];
    return { walks, reached };
  }

  private insertStart(draw: DrawRow): void {
    const url = this.file.getUrl(draw.title);
    if (draw.run === null) this.file.insert('listed', { url, title: draw.title }, 'IGNORE');
    else this.file.insert('starts', { url, ...draw }, 'IGNORE');
  }

  private selectNumber(sql: string, ...values: unknown[]): number {
    return Number(this.file.prepare(sql).pluck().get(values));
  }
}
