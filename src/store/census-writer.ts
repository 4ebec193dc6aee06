import { rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { Outcomes } from '../graph/outcomes.js';
import { insertRows } from './bulk-insert.js';
import { putPacked, storePacked } from './census-graph.js';
import type { SourceFile } from './census-sources.js';
import { storeStats } from './census-stats.js';
import { type Database, writeFormatHeader } from './database.js';
import { FORMAT } from './format.js';
import { addMeasurement } from './measurements.js';
import type { CensusMetadata } from './metadata.js';
import type { PageRow } from './pages.js';
import { type RedirectRow, ResultsFile } from './results-file.js';
import { createTables, INDEXES } from './schema.js';

/** SQLite's maximum. Whenever all of its sorter threads are busy, it sorts on the calling thread. */
const SORTER_THREADS = 8;

interface CensusGraph {
  outcomes: Outcomes;
  linkConfidence: Uint8Array;
  fallback: Int32Array;
  titleHashes: Int32Array;
}

/** Fills a new census file, or a shard of one. It keeps no journal, so the file is useless after any failure. */
export class CensusWriter {
  private readonly db: Database;

  constructor(
    path: string,
    private readonly metadata: CensusMetadata,
  ) {
    this.db = new Sqlite(path).unsafeMode();
    // With a small cache, indexes are sorted in short runs, which fit the CPU cache and go to other threads.
    this.db.exec(`PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
      PRAGMA cache_size = -1024; PRAGMA threads = ${SORTER_THREADS}`);
    this.write(() => createTables(this.db, metadata));
  }

  [Symbol.dispose](): void {
    this.db.close();
  }

  insertPages(rows: Iterable<PageRow>): void {
    this.write(() => insertRows(this.db, 'pages', rows));
  }

  /** Also indexes them, so that `mergeShard` can copy the index. */
  insertRedirects(rows: Iterable<Omit<RedirectRow, 'read_at'>>): void {
    this.write(() => insertRows(this.db, 'redirects', rows));
    for (const sql of INDEXES) if (sql.includes(' ON redirects ')) this.createIndex(sql);
  }

  insertGraph(
    { outcomes, linkConfidence, fallback, titleHashes }: CensusGraph,
    getUrl: (page: number) => string,
  ): void {
    this.write(() => {
      putPacked(this.db, 'fallback', fallback);
      putPacked(this.db, 'title_hashes', titleHashes);
      storePacked(this.db, outcomes, linkConfidence, getUrl);
    });
  }

  /** Yields after each index. */
  *createIndexes(): Generator<void> {
    for (const sql of INDEXES) yield this.createIndex(sql);
  }

  /** Appends the rows of a shard, and deletes it. Between identical tables, SQLite copies records without decoding them. */
  mergeShard(path: string): void {
    const { db } = this;
    db.prepare('ATTACH ? AS shard').run(path);
    const tables = db.prepare("SELECT name FROM shard.sqlite_schema WHERE type = 'table' AND name <> 'about'");
    this.write(() => {
      for (const table of tables.pluck().all()) db.exec(`INSERT INTO main.${table} SELECT * FROM shard.${table}`);
    });
    db.exec('DETACH shard');
    rmSync(path);
  }

  finish(pageCount: number, sources: readonly SourceFile[]): void {
    const { db, metadata } = this;
    this.write(() => {
      writeFormatHeader(db, FORMAT);
      insertRows(db, 'source_files', sources);
      const state = { checked_at: null, complete: 1, unconfirmed: 0 } as const;
      const articles = metadata.scope ? null : pageCount;
      addMeasurement(db, { ...state, command: 'census', measured_at: metadata.date, articles });
      storeStats(new ResultsFile(db));
    });
  }

  private createIndex(sql: string): void {
    this.db.exec(sql.replace('INDEX', 'INDEX IF NOT EXISTS'));
  }

  private write(operation: () => void): void {
    this.db.transaction(operation)();
  }
}
