import {
  type Confirmation,
  type LinkGraph,
  NOT_SURE,
  type Origin,
  PARTLY_READ,
  RENDERED,
  SURE,
} from '../graph/link-graph.js';
import { DEAD_END, UNKNOWN } from '../graph/outcomes.js';
import { findFirstDrawTime } from './draws.js';
import { createDamagedFileError } from './errors.js';
import { findLatestMeasurement } from './measurements.js';
import type { ResultsFile } from './results-file.js';

type Links = Pick<LinkGraph, 'next' | 'linkConfidence' | 'basis' | 'starts' | 'unreadStartCount' | 'loadTitleHashes'>;

/** A file's links. Without a `basis`, the starts are the random ones or, if there are none, the listed ones. */
export function loadGraph(file: ResultsFile, basis?: 'listed' | 'all-pages'): LinkGraph {
  return {
    ...(file.metadata.kind === 'census' ? loadPacked(file) : loadRows(file, basis)),
    origin: getOrigin(file),
    confirmation: findLastConfirmation(file),
    getPage: (id) => file.toPage(file.getRowById(id)),
    findPageId: (title) => file.findPageId(title) ?? file.resolveTitle(title)?.id,
    iterateTitles: () => file.prepare<[number, string]>('SELECT id, title FROM pages').raw().iterate(),
  };
}

export const findLastConfirmation = (file: ResultsFile): Confirmation | null =>
  file.prepare<Confirmation>('SELECT * FROM confirmations ORDER BY rowid DESC').get() ?? null;

export function getOrigin(file: ResultsFile): Origin {
  const { wiki, site, scope, rule, target, asOf } = file.metadata;
  const latest = findLatestMeasurement(file);
  const drawnAt = file.metadata.kind === 'census' ? undefined : findFirstDrawTime(file);
  return {
    wiki,
    wikiName: site.name,
    scope,
    rule,
    target,
    dates: latest?.source_date ? [latest.source_date, latest.source_date] : file.getReadTimeRange(),
    ...(drawnAt && { drawnAt }),
    asOf,
    measurement: latest ? { id: latest.id, time: latest.measured_at, version: latest.version } : null,
    articles: latest?.articles ?? null,
    unconfirmed: latest?.unconfirmed === 1,
  };
}

/** One of a census's arrays. Undefined if its format has none of this name. */
const loadPackedBytes = (file: ResultsFile, name: string): Buffer | undefined =>
  file.prepare<Buffer>('SELECT bytes FROM packed WHERE name = ?').pluck().get(name);

export function loadPackedIntegers(file: ResultsFile, name: string): Int32Array | undefined {
  const bytes = loadPackedBytes(file, name);
  return bytes && new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}

function loadPacked(file: ResultsFile): Links {
  const [next, linkConfidence] = [loadPackedIntegers(file, 'next'), loadPackedBytes(file, 'marks')];
  if (!next || !linkConfidence) throw createDamagedFileError(file.path);
  return {
    next,
    basis: 'census',
    starts: new Uint8Array(next.length).fill(1),
    unreadStartCount: 0,
    linkConfidence,
    loadTitleHashes: () => loadPackedIntegers(file, 'title_hashes'),
  };
}

function loadRows(file: ResultsFile, requestedBasis?: 'listed' | 'all-pages'): Links {
  const size = Number(file.prepare('SELECT coalesce(max(id), 0) + 1 FROM pages').pluck().get());
  const next = new Int32Array(size).fill(UNKNOWN);
  const linkConfidence = new Uint8Array(size);
  const links = file.prepare<[number, number, number]>(
    `SELECT page.id, iif(page.next_url IS NULL, ${DEAD_END}, coalesce(linked.id, ${UNKNOWN})),
       iif(page.markup = 'html', iif(page.sure, ${RENDERED}, ${PARTLY_READ}), iif(page.sure, ${SURE}, ${NOT_SURE}))
     FROM pages AS page LEFT JOIN pages AS linked ON linked.url = page.next_url`,
  );
  for (const row of links.raw().all()) {
    next[row[0]] = row[1];
    linkConfidence[row[0]] = row[2];
  }
  const hasRows = (table: string): boolean => file.prepare(`SELECT 1 FROM ${table}`).get() !== undefined;
  const basis = requestedBasis ?? (!hasRows('starts') && hasRows('listed') ? 'listed' : 'random');
  if (basis === 'all-pages')
    return { next, basis, starts: linkConfidence.map(Math.sign), unreadStartCount: 0, linkConfidence };
  const starts = new Uint8Array(size);
  let unreadStartCount = 0;
  const ids = file.prepare<number | null>(
    `SELECT id FROM ${basis === 'random' ? 'starts' : 'listed'} LEFT JOIN pages USING (url)`,
  );
  for (const id of ids.pluck().all()) {
    if (id === null) unreadStartCount++;
    else starts[id] = 1;
  }
  return { next, basis, starts, unreadStartCount, linkConfidence };
}

/** The columns of `pages` that the arrays of a LinkGraph lack. */
export type PageColumns = [
  id: number,
  title: string,
  url: string,
  linkTitle: string | null,
  nextUrl: string | null,
  revision: number | null,
  readAt: string,
];

/** The pages with ids from `firstId` up to, but not including, `endId`. Arrays are read much faster than objects. */
export const readPageColumns = (file: ResultsFile, firstId: number, endId: number): PageColumns[] =>
  file
    .prepare<PageColumns>(
      'SELECT id, title, url, link_title, next_url, revision, read_at FROM pages WHERE id >= ? AND id < ?',
    )
    .raw()
    .all(firstId, endId);
