import { addPages, type LinkGraph } from '../graph/link-graph.js';
import { DEAD_END, UNKNOWN } from '../graph/outcomes.js';
import type { Page } from '../graph/page.js';
import type { LinkInterval } from '../graph/timeline.js';
import { getKeyRevision, getKeyTime, toKeyAfter, toRevisionKey } from '../sources/revision.js';
import { listSpellings } from '../titles/titles.js';
import type { ResultsFile } from './results-file.js';
import type { WritableFile } from './writable-file.js';

/** A row of `history_links`. */
interface StoredLinkInterval extends Pick<LinkInterval, 'kind' | 'link' | 'next' | 'unknown'> {
  title: string;
  time: string;
  until: string | null;
  revision: number | null;
}

/** Each followed page's intervals, oldest first. Any other page keeps the file's link. */
const loadLinkIntervals = (file: ResultsFile): StoredLinkInterval[] =>
  file.prepare<StoredLinkInterval>('SELECT * FROM history_links ORDER BY rowid').all();

/** Replaces what is stored of a page from its first interval on. */
export function saveLinkIntervals(file: WritableFile, title: string, intervals: readonly LinkInterval[]): void {
  const since = getKeyTime(intervals[0].from);
  file.prepare('DELETE FROM history_links WHERE title = ? AND time >= ?').run(title, since);
  const end = 'UPDATE history_links SET until = @since WHERE title = @title AND (until IS NULL OR until > @since)';
  file.prepare(end).run({ title, since });
  insertLinkIntervals(file, title, intervals);
}

/** Replaces the intervals of all pages. Those in `keptTitles` keep their earlier ones, which logged events refer to. */
export function replaceLinkIntervals(
  file: WritableFile,
  intervalsByTitle: Iterable<[string, readonly LinkInterval[]]>,
  keptTitles: ReadonlySet<string>,
): void {
  const deleteOthers = 'DELETE FROM history_links WHERE title NOT IN (SELECT value FROM json_each(?))';
  file.prepare(deleteOthers).run(JSON.stringify([...keptTitles]));
  for (const [title, intervals] of intervalsByTitle)
    (keptTitles.has(title) ? saveLinkIntervals : insertLinkIntervals)(file, title, intervals);
}

function insertLinkIntervals(file: WritableFile, title: string, intervals: readonly LinkInterval[]): void {
  for (const [index, { from, kind, link, next, unknown }] of intervals.entries()) {
    const [time, until] = [
      getKeyTime(from),
      index + 1 < intervals.length ? getKeyTime(intervals[index + 1].from) : null,
    ];
    file.insert('history_links', { title, time, until, revision: getKeyRevision(from), kind, link, next, unknown });
  }
}

/**
 * A file's graph as its stored history has it at a time, or just after an event. The pages that `graph` has keep
 * their ids, and those that only old links lead to are added.
 */
export function loadGraphAt(
  file: ResultsFile,
  graph: LinkGraph,
  { time, revision }: { time: string; revision?: number | null },
): LinkGraph {
  const key = revision ? toRevisionKey({ time, id: revision }) : toKeyAfter(time);
  const intervals = new Map<string, StoredLinkInterval>();
  for (const interval of loadLinkIntervals(file))
    if (!intervals.has(interval.title) || toRevisionKey({ time: interval.time, id: interval.revision ?? 0 }) <= key)
      intervals.set(interval.title, interval);

  const articles = [...intervals.values()].filter(({ kind }) => kind === 'article');
  const pages = new Map(articles.map((interval) => [interval.title, toPage(file, interval)]));
  const extended = addPages(graph, [...pages.values()]);
  const [next, starts] = [extended.next.slice(), extended.starts.slice()];
  const changedPages = new Map<number, Page>();
  const relink = (id: number, page: Page): void => {
    next[id] = page.next === null ? DEAD_END : (extended.findPageId(page.next) ?? UNKNOWN);
    changedPages.set(id, page);
  };
  for (const row of file.iterateRows()) {
    const page = file.toPage(row);
    const linkedTitles = [page.linkTitle && listSpellings(page.linkTitle, file.metadata.site)[0], page.next];
    const redirect = linkedTitles
      .map((title) => intervals.get(title ?? ''))
      .find((interval) => interval?.kind === 'redirect');
    if (redirect) relink(row.id, { ...page, next: redirect.next });
    if (intervals.has(row.title) && !pages.has(row.title)) starts[row.id] = 0;
  }
  for (const page of pages.values()) {
    const id = extended.findPageId(page.title);
    if (id !== undefined && extended.getPage(id).title === page.title) relink(id, page);
  }
  const origin = { ...extended.origin, asOf: time };
  return { ...extended, origin, next, starts, getPage: (id) => changedPages.get(id) ?? extended.getPage(id) };
}

const toPage = (file: ResultsFile, { title, link, next, time, unknown }: StoredLinkInterval): Page => ({
  title,
  url: file.getUrl(title),
  linkTitle: link,
  next,
  passedOver: null,
  templates: null,
  revision: null,
  readAt: time,
  markup: 'wikitext',
  sure: unknown === null,
  disambiguation: null,
});
