import type { Confirmation } from '../graph/link-graph.js';
import type { PageRecord } from '../graph/page.js';
import { checkIntegrity, closeAfterWriting, type Database, openForWriting } from './database.js';
import { FORMAT } from './format.js';
import { loadGraph } from './graph.js';
import { lockForWriting } from './lock.js';
import { addMeasurement, archiveMeasurement, findLatestMeasurement, type Measurement } from './measurements.js';
import type { Metadata } from './metadata.js';
import { writePageMetrics } from './page-metrics.js';
import { ResultsFile } from './results-file.js';
import { createTables, INDEXES } from './schema.js';

/** With the default cache, each block of a census's index would be read, and logged, again for each of its rows. */
const CENSUS_CACHE_KIB = 256 * 1024;

/** A file that this process alone writes. It has the current format. */
export class WritableFile extends ResultsFile {
  /** Locks the file, and creates or migrates it. `metadata` is recorded if the file is new. */
  static acquire(path: string, metadata: Metadata, onNotice?: (message: string) => void): WritableFile {
    using resources = new DisposableStack();
    resources.defer(lockForWriting(path));
    // Checking a census would read gigabytes.
    if (metadata.kind !== 'census') checkIntegrity(path, FORMAT);
    const initialize = (db: Database): void => {
      createTables(db, metadata);
      db.exec(INDEXES.join(';'));
    };
    const db = resources.adopt(openForWriting(path, FORMAT, initialize, onNotice), closeAfterWriting);
    const file = new WritableFile(db, db.name, () => fileResources.dispose());
    if (metadata.kind === 'census') db.exec(`PRAGMA cache_size = -${CENSUS_CACHE_KIB}; PRAGMA temp_store = MEMORY`);
    // A migration only creates the table of a census's metrics: computing them in SQL would take quadratic time.
    if (metadata.kind === 'census' && !file.prepare('SELECT 1 FROM stored_metrics').get())
      file.transaction(() => writePageMetrics(db, loadGraph(file).next, (id) => file.getRowById(id).url));
    const fileResources = resources.move();
    return file;
  }

  /** Keeps the latest measurement among the past ones. The new one starts as a copy of it. */
  beginMeasurement(changes: Pick<Measurement, 'command' | 'measured_at'> & Partial<Measurement>): void {
    this.transaction(() => {
      const latest = findLatestMeasurement(this);
      if (latest) archiveMeasurement(this, latest);
      addMeasurement(this.db, { checked_at: null, articles: null, unconfirmed: 0, ...latest, complete: 0, ...changes });
      // Measurements of format 2 lack the date of their dump, and would seem later than this one.
      if (changes.source_date)
        this.prepare('UPDATE measurements SET source_date = @source_date WHERE dump = @dump').run(changes);
    });
  }

  updateMeasurement(changes: Partial<Omit<Measurement, 'id'>>): void {
    const columns = Object.keys(changes).map((column) => `${column} = @${column}`);
    this.prepare(`UPDATE measurements SET ${columns} WHERE id = (SELECT max(id) FROM measurements)`).run(changes);
  }

  /** Notes that the latest measurement has just written. One of a past date keeps that date. */
  updateMeasurementTime(now: string): void {
    this.updateMeasurement({ measured_at: this.metadata.asOf ?? now });
  }

  findDraft(title: string): PageRecord | undefined {
    const json = this.prepare<string>('SELECT reading FROM drafts WHERE title = ?').pluck().get(title);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** When the oldest link, redirect or draft was read. */
  getOldestReadTime(): string | undefined {
    const dates = `SELECT read_at FROM pages UNION ALL SELECT read_at FROM redirects
      UNION ALL SELECT reading ->> 'readAt' FROM drafts`;
    return this.prepare<string | null>(`SELECT min(read_at) FROM (${dates})`).pluck().get() ?? undefined;
  }

  /** The URLs of the starts, and of the pages that links lead to, that have not been read. */
  listUnreadUrls(): string[] {
    const referenced = `SELECT next_url AS url FROM pages WHERE next_url IS NOT NULL
      UNION ALL SELECT url FROM starts UNION ALL SELECT url FROM listed`;
    const unread = `SELECT url FROM (${referenced}) WHERE url NOT IN (SELECT url FROM pages)`;
    return [...new Set(this.prepare<string>(unread).pluck().all())];
  }

  hasWikitextLinks(): boolean {
    return this.prepare("SELECT 1 FROM pages WHERE markup = 'wikitext'").get() !== undefined;
  }

  /** Pages that could not be read in earlier runs, nor since. */
  listFailedTitles(): Set<string> {
    return new Set(this.prepare<string>('SELECT title FROM failures').pluck().all());
  }

  recordFailure(title: string, reason: string, failedAt: string): void {
    this.insert('failures', { title, reason, failed_at: failedAt }, 'REPLACE');
  }

  recordConfirmation(confirmation: Confirmation): void {
    this.insert('confirmations', confirmation);
  }
}
