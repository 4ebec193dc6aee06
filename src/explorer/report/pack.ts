import { gzipSync } from 'node:zlib';
import type { GraphAnalysis } from '../../graph/analysis.js';
import { UNKNOWN } from '../../graph/outcomes.js';
import type { ResultsFile } from '../../store/results-file.js';
import type { Site } from '../../titles/titles.js';
import { isWikimedia, removeCredentials } from '../../urls.js';
import type { TimelineSource } from '../view/timeline.js';
import type { ViewSource } from '../view/view-builder.js';
import type { DataHeader, InlineData, PackedPage, PackedTimeline, TitleEntry } from './data.js';

/** A higher level saves 5% of the size, and takes twice as long. */
const GZIP_LEVEL = 3;

export const packJson = (value: unknown): string =>
  gzipSync(JSON.stringify(value), { level: GZIP_LEVEL }).toString('base64');

/** Returns a wiki's URL without credentials, or a dump's name without its directory. */
export const getPublicName = (wiki: string): string =>
  /^https?:\/\//.test(wiki) ? removeCredentials(wiki) : wiki.replace(/^.*[\\/]/, '');

export function buildHeader(file: ResultsFile, { graph, target }: GraphAnalysis, isOffline: boolean): DataHeader {
  const { origin, confirmation, basis, unreadStartCount } = graph;
  const { site } = file.metadata;
  const wiki = getPublicName(origin.wiki);
  const apiUrl = isOffline ? null : findApiUrl(wiki, site);
  return { origin: { ...origin, wiki }, confirmation, basis, unreadStartCount, site, target, apiUrl };
}

function findApiUrl(wiki: string, { articleUrl }: Site): string | null {
  if (/^https?:/.test(wiki)) return /^https?:\/\/(?![^/]*\.invalid\/).*\/api\.php$/.test(wiki) ? wiki : null;
  // Walks in a dump name only the file, but Wikimedia's wikis all have their API at the same path.
  const url = URL.parse(articleUrl);
  return url && isWikimedia(url) ? new URL('/w/api.php', url).href : null;
}

export function packInline(
  header: DataHeader,
  file: ResultsFile,
  { analysis: { graph }, timeline, getFallback }: ViewSource,
): InlineData {
  const ids = [...graph.iterateTitles()].map(([id]) => id).sort((a, b) => a - b);
  const indexes = new Map(ids.map((id, index) => [id, index]));
  const toIndex = (link: number): number => indexes.get(link) ?? link;
  const pages = ids.map((id): PackedPage => {
    const { title, readAt, next } = graph.getPage(id);
    const packed = [
      title,
      toIndex(graph.next[id]),
      graph.linkConfidence[id],
      readAt.slice(0, 10),
      toIndex(getFallback(id)),
    ] as const;
    return graph.next[id] === UNKNOWN && next !== null ? [...packed, next] : [...packed];
  });
  const starts = ids.map((id) => graph.starts[id]);
  return {
    kind: 'inline',
    ...header,
    pages,
    starts,
    redirects: file.listRedirects().map(({ title, page_title }): TitleEntry => [title, page_title]),
    timeline: timeline ? packTimeline(timeline, pages, starts) : null,
  };
}

function packTimeline(
  { history, getGraphAfter }: TimelineSource,
  pages: readonly PackedPage[],
  starts: readonly number[],
): PackedTimeline {
  const titles = pages.map(([title]) => title);
  const indexes = new Map(titles.map((title, index) => [title, index]));
  const getIndex = (title: string): number => indexes.getOrInsertComputed(title, () => titles.push(title) - 1);
  let previous = pages.map(([, next], page) => [next, starts[page]]);
  const changes = history.events.map((event) => {
    const graph = getGraphAfter(event);
    const titlesById = new Map(graph.iterateTitles());
    // The pages that the history adds have the highest ids.
    for (let id = graph.next.length - 1; id >= 0 && !titlesById.has(id); id--)
      titlesById.set(id, graph.getPage(id).title);
    const indexesById = new Map([...titlesById].map(([id, title]) => [id, getIndex(title)]));
    const current = titles.map(() => [UNKNOWN, 0]);
    for (const [id, page] of indexesById)
      current[page] = [indexesById.get(graph.next[id]) ?? graph.next[id], graph.starts[id]];
    const changed = current.flatMap(([next, start], page): PackedTimeline['changes'][0] =>
      next === (previous[page]?.[0] ?? UNKNOWN) && start === (previous[page]?.[1] ?? 0) ? [] : [[page, next, start]],
    );
    previous = current;
    return changed;
  });
  return { history, titles: titles.slice(pages.length), changes };
}
