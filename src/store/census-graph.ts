import type { Outcomes } from '../graph/outcomes.js';
import { computeInflow, computeTraffic } from '../graph/traffic.js';
import { type RowGetter, updateRows } from './bulk-insert.js';
import type { Database } from './database.js';
import { writePageMetrics } from './page-metrics.js';
import { writeWalkCounts } from './walk-counts.js';

/**
 * Stores a census's graph as arrays, with the values that would take too long to derive from millions of rows.
 * `previous` is the graph that the file holds, if any.
 */
export function storePacked(
  db: Database,
  outcomes: Outcomes,
  linkConfidence: Uint8Array,
  getUrl: (page: number) => string,
  previous?: Outcomes,
): void {
  const { next } = outcomes;
  putPacked(db, 'next', next);
  putPacked(db, 'marks', linkConfidence);
  updateRows(db, 'busy_pages', next.length, createBusyRowGetter(outcomes), previous && createBusyRowGetter(previous));
  writeWalkCounts(db, outcomes, getUrl);
  writePageMetrics(db, next, getUrl, previous?.next);
}

function createBusyRowGetter(outcomes: Outcomes): RowGetter {
  const traffic = computeTraffic(outcomes, computeInflow(outcomes, new Uint8Array(outcomes.next.length).fill(1)));
  return (id) => (traffic[id] > 1 ? { id, walks: traffic[id] } : undefined);
}

export function putPacked(db: Database, name: string, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  db.prepare('INSERT OR REPLACE INTO packed (name, bytes) VALUES (?, ?)').run(name, bytes);
}
