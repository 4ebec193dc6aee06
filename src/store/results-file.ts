import { type OptionFormatter, PhiloError } from '../errors.js';
import type { Page, PageRecord } from '../graph/page.js';
import { listSpellings, titleToUrl } from '../titles/titles.js';
import { type Database, openExisting } from './database.js';
import { createDamagedFileError } from './errors.js';
import { FORMAT } from './format.js';
import { type AboutRow, type Metadata, parseAboutRow } from './metadata.js';
import { type PageRow, parsePageRow, toPageRow } from './pages.js';
import { createStatementCache, formatInsert, translateErrors } from './statements.js';

export interface RedirectRow {
  title: string;
  page_title: string;
  read_at: string | null;
}

/** The code and hint of an error about a missing file. */
export const NO_RESULTS = {
  code: 'no_results',
  hint: (option: OptionFormatter): string => `Run "philo walk" first, or name a file with ${option('db')}.`,
};

/** A walk or census file of any format, for reading its latest measurement. */
export class ResultsFile implements Disposable {
  readonly metadata: Metadata;
  readonly prepare: ReturnType<typeof createStatementCache>;

  constructor(
    readonly db: Database,
    readonly path = db.name,
    readonly close: () => void = () => db.close(),
  ) {
    this.prepare = createStatementCache(db);
    const row = this.prepare<AboutRow>('SELECT * FROM about').get();
    if (!row) throw createDamagedFileError(path);
    this.metadata = parseAboutRow(row);
  }

  /** Null if there is no such file yet. */
  static openIfExists(path: string): ResultsFile | null {
    const db = openExisting(path, FORMAT, 'read');
    try {
      return db && new ResultsFile(db);
    } catch (error) {
      db?.close();
      throw error;
    }
  }

  static open(path: string): ResultsFile {
    const file = ResultsFile.openIfExists(path);
    if (!file) throw new PhiloError(`There are no results in ${path}.`, NO_RESULTS);
    return file;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** A view of the same connection. Closing it leaves this file open. */
  borrow(): ResultsFile {
    return new ResultsFile(this.db, this.path, () => {});
  }

  /** From now until the file is closed, reads don't see what another process writes. */
  beginSnapshot(): void {
    this.db.exec('BEGIN');
  }

  /** Changes whenever another connection has written. */
  get dataVersion(): number {
    return Number(this.db.pragma('data_version', { simple: true }));
  }

  transaction<Result>(operation: () => Result): Result {
    return translateErrors(this.db, this.db.transaction(operation));
  }

  /** Inserts a row whose keys are its columns, and returns its rowid. */
  insert(table: string, row: object, onConflict?: 'IGNORE' | 'REPLACE'): number {
    return Number(this.prepare(formatInsert(table, row, onConflict)).run(row).lastInsertRowid);
  }

  /** Inserts or replaces a page. It keeps its id and, until the caller updates them, its outcome columns. */
  putPage(page: PageRecord): void {
    const row = toPageRow(page, this.metadata.site);
    const assignments = Object.keys(row).map((column) => `${column} = excluded.${column}`);
    this.prepare(`${formatInsert('pages', row)} ON CONFLICT (url) DO UPDATE SET ${assignments}`).run(row);
  }

  getUrl(title: string): string {
    return titleToUrl(title, this.metadata.site);
  }

  findRow(title: string): PageRow | undefined {
    return this.findRowByUrl(this.getUrl(title));
  }

  findRowByUrl(url: string): PageRow | undefined {
    return this.prepare<PageRow>('SELECT * FROM pages WHERE url = ?').get(url);
  }

  getRowById(id: number): PageRow {
    const row = this.prepare<PageRow>('SELECT * FROM pages WHERE id = ?').get(id);
    if (!row) throw createDamagedFileError(this.path);
    return row;
  }

  /** Each page is equally likely where ids have no gaps, as in a census. */
  getRandomRow(): PageRow | undefined {
    const id = Math.floor(Math.random() * (this.getMaxPageId() + 1));
    return this.prepare<PageRow>('SELECT * FROM pages WHERE id >= ? ORDER BY id LIMIT 1').get(id);
  }

  getMaxPageId(): number {
    return Number(this.prepare('SELECT max(id) FROM pages').pluck().get());
  }

  iterateRows(): Generator<PageRow> {
    return this.prepare<PageRow>('SELECT * FROM pages ORDER BY id').iterate();
  }

  toPage(row: PageRow): Page {
    return parsePageRow(row, this.metadata.site, (id) => this.getRowById(id).title);
  }

  findPage(title: string): Page | undefined {
    const row = this.findRow(title);
    return row && this.toPage(row);
  }

  /** The id of the page with exactly this title. */
  findPageId(title: string): number | undefined {
    return this.prepare<number>('SELECT id FROM pages WHERE title = ?').pluck().get(title);
  }

  countPages(): number {
    return Number(this.prepare('SELECT count(*) FROM pages').pluck().get());
  }

  findRedirect(title: string): RedirectRow | undefined {
    return this.prepare<RedirectRow>('SELECT * FROM redirects WHERE title = ?').get(title);
  }

  listRedirects(): RedirectRow[] {
    return this.prepare<RedirectRow>('SELECT * FROM redirects').all();
  }

  /** The page under a normalized title or one of its redirects. */
  resolveTitle(title: string): PageRow | undefined {
    for (const spelling of listSpellings(title, this.metadata.site)) {
      const row = this.findRow(spelling) ?? this.findRow(this.findRedirect(spelling)?.page_title ?? spelling);
      if (row) return row;
    }
    return undefined;
  }

  /** When the oldest and the newest link were read; for a census, its dump's date. */
  getReadTimeRange(): [string, string] | null {
    if (this.metadata.kind === 'census') return [this.metadata.date, this.metadata.date];
    const dates = this.prepare<[string, string]>('SELECT min(read_at), max(read_at) FROM pages').raw().get();
    return dates?.[0] ? dates : null;
  }
}
