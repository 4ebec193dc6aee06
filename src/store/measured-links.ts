import { PhiloError } from '../errors.js';
import { formatCount } from '../format.js';
import { formatWikiLabel } from '../graph/caption.js';
import type { LinkGraph } from '../graph/link-graph.js';
import type { PageRecord } from '../graph/page.js';
import { listSpellings } from '../titles/titles.js';
import { getFormatVersion } from './database.js';
import { loadGraph } from './graph.js';
import type { PageRow } from './pages.js';
import type { ResultsFile } from './results-file.js';

/** What a walk file's measurements contribute to its history. */

/** An article with its link, or a redirect with its target. */
export interface StoredLink {
  isRedirect: boolean;
  link: string | null;
}

/** The latest measurement. Here a redirect is a page too, since its target may change. */
export interface MeasuredGraph {
  links: Map<string, StoredLink>;
  /** For each page, the names of the templates before its link. */
  templates: Map<string, readonly string[] | null>;
  starts: Set<string>;
  target: string;
  caption: string;
  measurement: number;
}

/** A page's link as a measurement saw it at `time`. `link` is the title as written, and `next` the article. */
export interface Observation {
  time: string;
  revision: number | null;
  link: string | null;
  next: string | null;
  isRendered: boolean;
}

/** Names the wiki, the starts and the rule. */
export function formatHistoryCaption({ origin, basis, starts }: LinkGraph): string {
  const startCount = starts.reduce((sum, isStart) => sum + isStart, 0);
  return [formatWikiLabel(origin), formatCount(startCount, `${basis} start`), `${origin.rule} rule`].join(' · ');
}

/** Throws a PhiloError if the file has no walks. */
export function loadMeasuredGraph(file: ResultsFile): MeasuredGraph {
  const graph = loadGraph(file);
  const { target, measurement } = graph.origin;
  const links = new Map<string, StoredLink>();
  const templates: MeasuredGraph['templates'] = new Map();
  const starts = new Set<string>();
  for (const { title, page_title } of file.listRedirects()) links.set(title, { isRedirect: true, link: page_title });
  for (const row of file.iterateRows()) {
    const page = file.toPage(row);
    const { link, next } = toObservation(file, page);
    templates.set(row.title, page.templates);
    links.set(row.title, { isRedirect: false, link: next && links.get(link ?? '')?.isRedirect ? link : next });
    if (graph.starts[row.id]) starts.add(row.title);
  }
  if (starts.size === 0)
    throw new PhiloError(`${file.path} has no walks yet.`, { code: 'no_results', hint: 'Run "philo walk" first.' });
  const caption = formatHistoryCaption(graph);
  return {
    links,
    templates,
    starts,
    target: file.resolveTitle(target)?.title ?? target,
    caption,
    measurement: measurement?.id ?? 0,
  };
}

/** Oldest first. Each stored row is observed when it was read, and when it was last revalidated. */
export function listObservations(file: ResultsFile, title: string): Observation[] {
  const select = `SELECT past_pages.*, checked_at FROM past_pages JOIN measurements ON measurements.id = last_measurement
    WHERE url = ? ORDER BY last_measurement`;
  const hasPast = getFormatVersion(file.db) > 1;
  const pastRows = hasPast ? file.prepare<PageRow & { checked_at: string | null }>(select).all(file.getUrl(title)) : [];
  const rows = pastRows.flatMap((row) =>
    row.checked_at && row.checked_at > row.read_at ? [row, { ...row, read_at: row.checked_at }] : row,
  );
  return [...rows, file.findRow(title) ?? []].flat().map((row) => toObservation(file, file.toPage(row)));
}

/** The pages whose link a measurement has found changed since `since`, and the redirects that changed it. */
export function listChangedTitles(file: ResultsFile, since: string): Set<string> {
  const select = file.prepare<string>("SELECT DISTINCT title FROM changes WHERE cause = 'edit' AND noticed_at > ?");
  const titles = select.pluck().all(since);
  const listRetargeted = (title: string): string[] =>
    listObservations(file, title).flatMap(({ link, next }, index, observations) => {
      const later = observations[index + 1];
      return link !== null && later?.link === link && later.next !== next ? link : [];
    });
  return new Set([...titles, ...titles.flatMap(listRetargeted)]);
}

/** When the first of the file's links was read, in any measurement. */
export function getFirstReadTime(file: ResultsFile): string {
  const times = 'SELECT min(read_at) AS time FROM pages UNION ALL SELECT min(read_at) FROM past_pages';
  return file.prepare<string | null>(`SELECT min(time) FROM (${times})`).pluck().get() ?? '';
}

function toObservation(file: ResultsFile, page: PageRecord): Observation {
  const { linkTitle, next, readAt, revision, markup } = page;
  const link = linkTitle && listSpellings(linkTitle, file.metadata.site)[0];
  return { time: readAt, revision, link, next, isRendered: markup === 'html' };
}
