import { foldText } from '../titles/fuzzy-search.js';
import type { ResultsFile } from './results-file.js';

/** Bulk access to a file's titles, for a census of millions of articles. */

const BYTE_LENGTH = 'length(CAST(title AS BLOB))';

/** Reads all titles once, and keeps them as bytes: as strings they would take twice the memory. */
export function loadTitlesById(file: ResultsFile): (id: number) => string {
  const sizes = file.prepare<[number, number]>(`SELECT coalesce(max(id), 0) + 1, total(${BYTE_LENGTH}) FROM pages`);
  const [count, size] = sizes.raw().get() ?? [0, 0];
  const bytes = Buffer.allocUnsafe(size);
  const [starts, lengths] = [new Uint32Array(count), new Uint16Array(count)];
  let offset = 0;
  for (const [id, title] of file.prepare<[number, string]>('SELECT id, title FROM pages').raw().iterate()) {
    starts[id] = offset;
    lengths[id] = bytes.write(title, offset);
    offset += lengths[id];
  }
  return (id) => bytes.toString('utf8', starts[id], starts[id] + lengths[id]);
}

/** Counts the titles of pages and of redirects. */
export const countTitles = (file: ResultsFile): number =>
  Number(file.prepare('SELECT (SELECT count(*) FROM pages) + (SELECT count(*) FROM redirects)').pluck().get());

/**
 * Yields each page's title with its id, and each redirect's title with its article's title, sorted by the code points
 * of the folded title. SQLite sorts them on disk.
 */
export function iterateTitlesByFoldedText(file: ResultsFile): Iterable<[title: string, to: number | string]> {
  file.db.function('fold', { deterministic: true }, foldText);
  const allTitles = 'SELECT title, id AS destination FROM pages UNION ALL SELECT title, page_title FROM redirects';
  const folded = `iif(length(title) = ${BYTE_LENGTH}, lower(title), fold(title))`;
  return file.prepare<[string, number | string]>(`SELECT * FROM (${allTitles}) ORDER BY ${folded}`).raw().iterate();
}
