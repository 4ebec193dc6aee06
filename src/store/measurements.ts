import Sqlite from 'better-sqlite3';
import { formatTime } from '../dates.js';
import { PhiloError } from '../errors.js';
import type { Page } from '../graph/page.js';
import { VERSION } from '../package.js';
import { type Database, getFormatVersion, writeFormatHeader } from './database.js';
import { FORMAT } from './format.js';
import type { PageRow } from './pages.js';
import { ResultsFile } from './results-file.js';
import { createTables, INDEXES } from './schema.js';
import { formatInsert } from './statements.js';

/** A row of `measurements`. */
export interface Measurement {
  id: number;
  command: string;
  version: string | null;
  /** When it ended, or last wrote. */
  measured_at: string;
  /** When all of the file's links were last revalidated. */
  checked_at: string | null;
  articles: number | null;
  complete: 0 | 1;
  unconfirmed: 0 | 1;
  /** For walks in a dump or ZIM file: a fingerprint that changes if that file is replaced. */
  dump?: string | null;
  /** For walks in a dump or ZIM file: the day of that file's content. */
  source_date?: string | null;
}

/** The tables that hold the latest measurement. Each has a counterpart, `past_…`, for the earlier ones. */
const VERSIONED_TABLES = ['pages', 'redirects', 'starts', 'listed'];

/** A revalidation renews `read_at` in every row, so that time is stored once, with the measurement. */
const getPastValue = (column: string): string =>
  column === 'read_at' ? "max(past.read_at, coalesce(@checked_at, ''))" : `past.${column}`;

const listVersionedColumns = (file: ResultsFile, table: string): string[] =>
  file
    .prepare<string>("SELECT name FROM pragma_table_info(?) WHERE name NOT LIKE '%_measurement'")
    .pluck()
    .all(`past_${table}`);

/** Oldest first. */
export function listMeasurements(file: ResultsFile): Measurement[] {
  if (getFormatVersion(file.db) > 1) return file.prepare<Measurement>('SELECT * FROM measurements ORDER BY id').all();
  // A file of format 1 holds one measurement, and has no table for it.
  const complete = file.metadata.kind === 'census' ? 1 : 'NOT EXISTS (SELECT 1 FROM runs WHERE finished_at IS NULL)';
  const select = `
    SELECT 1 AS id, kind AS command, NULL AS version, coalesce(date, (SELECT max(read_at) FROM pages)) AS measured_at,
      NULL AS checked_at, NULL AS articles, ${complete} AS complete, 0 AS unconfirmed
    FROM about WHERE measured_at IS NOT NULL`;
  return file.prepare<Measurement>(select).all();
}

export const findLatestMeasurement = (file: ResultsFile): Measurement | undefined => listMeasurements(file).at(-1);

export function addMeasurement(db: Database, measurement: Omit<Measurement, 'id' | 'version'>): void {
  const row = { ...measurement, id: null, version: VERSION };
  db.prepare(formatInsert('measurements', row)).run(row);
}

/** Copies the latest measurement to the past tables, before a new one changes it. */
export function archiveMeasurement(file: ResultsFile, { id, checked_at }: Measurement): void {
  for (const table of VERSIONED_TABLES) {
    const columns = listVersionedColumns(file, table);
    const isUnchanged = columns.map((column) => `latest.${column} IS ${getPastValue(column)}`).join(' AND ');
    const extendUnchanged = `
      UPDATE past_${table} AS past SET last_measurement = @id
      WHERE last_measurement = @id - 1 AND EXISTS (SELECT 1 FROM ${table} AS latest WHERE ${isUnchanged})`;
    const insertChanged = `
      INSERT INTO past_${table} (first_measurement, last_measurement, ${columns})
      SELECT @id, @id, ${columns} FROM ${table} AS latest
      WHERE NOT EXISTS (SELECT 1 FROM past_${table} AS past WHERE last_measurement = @id AND ${isUnchanged})`;
    for (const sql of [extendUnchanged, insertChanged]) file.prepare(sql).run({ id, checked_at });
  }
}

/** The last measurement at or before `time`. Throws if there is none. */
export function requireMeasurementAt(file: ResultsFile, time: string): Measurement {
  const measurements = listMeasurements(file);
  const measurement = measurements.findLast(({ measured_at }) => measured_at <= time);
  if (measurement) return measurement;
  const first = measurements.length > 0 ? ` Its first is of ${formatTime(measurements[0].measured_at)}.` : '';
  throw new PhiloError(`${file.path} has no measurement at or before ${formatTime(time)}.${first}`, {
    code: 'no_results',
  });
}

/**
 * The file as it was after one measurement. The caller disposes of it. For an earlier measurement than the latest it
 * is a copy in memory; for the latest it shares the connection of `file`, which it leaves open.
 */
export function loadMeasurement(file: ResultsFile, measurement: Measurement): ResultsFile {
  if (measurement.id === findLatestMeasurement(file)?.id) return file.borrow();
  const db = new Sqlite(':memory:');
  writeFormatHeader(db, FORMAT);
  createTables(db, file.metadata);
  const copy = new ResultsFile(db, file.path);
  const copyRows = (table: string, select: string): void => {
    for (const row of file.prepare<object>(select).iterate(measurement)) copy.insert(table, row);
  };
  copy.transaction(() => {
    copyRows('measurements', 'SELECT * FROM measurements WHERE id <= @id');
    const usedRuns = 'SELECT run FROM past_starts WHERE first_measurement <= @id';
    copyRows('runs', `SELECT * FROM runs WHERE started_at <= @measured_at OR id IN (${usedRuns})`);
    copyRows('changes', 'SELECT * FROM changes WHERE noticed_at <= @measured_at');
    copyRows('confirmations', 'SELECT * FROM confirmations WHERE confirmed_at <= @measured_at');
    for (const table of VERSIONED_TABLES) {
      const values = listVersionedColumns(file, table).map((column) => `${getPastValue(column)} AS ${column}`);
      const isInMeasurement = '@id BETWEEN first_measurement AND last_measurement';
      copyRows(table, `SELECT ${values} FROM past_${table} AS past WHERE ${isInMeasurement}`);
    }
    db.exec(INDEXES.join(';'));
  });
  return copy;
}

/** A page as the newest earlier measurement that has it read it. */
export function findPreviousPage(file: ResultsFile, title: string): Page | undefined {
  const select = file.prepare<PageRow>('SELECT * FROM past_pages WHERE url = ? ORDER BY last_measurement DESC');
  const row = select.get(file.getUrl(title));
  return row && file.toPage(row);
}
