import { type LinkGraph, NOT_SURE, RENDERED } from '../../graph/link-graph.js';
import type { Page } from '../../graph/page.js';
import type { History } from '../../graph/timeline.js';
import { listSpellings, type Site, titleToUrl } from '../../titles/titles.js';
import { PAGE_DEFAULTS } from '../view/live-pages.js';
import type { Overview } from '../view/overview.js';

/** The data format of a report. Each unit is JSON, compressed with gzip and encoded as base64. */

export const DATA_DIRECTORY = 'philo-data';
/** A page on file:// may load scripts but not data, so each data file is a script that calls this function. */
export const DATA_CALLBACK = 'philoData';

export type ReportData = InlineData | SplitData;

export interface DataHeader extends Pick<LinkGraph, 'origin' | 'confirmation' | 'basis' | 'unreadStartCount'> {
  site: Site;
  target: string;
  /** The URL of the wiki's api.php. Null if the page must make no request to the wiki. */
  apiUrl: string | null;
}

/** `next` and `fallback` are a page's index, DEAD_END or UNKNOWN. `unreadTitle` is where an UNKNOWN `next` leads. */
export type PackedPage = [
  title: string,
  next: number,
  confidence: number,
  readAt: string,
  fallback?: number,
  unreadTitle?: string,
];

/** A page's title with its index, or a redirect's title with its article's title. */
export type TitleEntry = [title: string, to: number | string];

/** A whole walk file, or a small census. */
export interface InlineData extends DataHeader {
  kind: 'inline';
  pages: PackedPage[];
  starts: number[];
  redirects: TitleEntry[];
  timeline: PackedTimeline | null;
}

export interface PackedTimeline {
  history: History;
  /** The titles of pages that only old links lead to. Their indexes follow those of the measurement's pages. */
  titles: string[];
  /** For each event, the pages that differ from the state after the previous event, or from the measurement. */
  changes: [page: number, next: number, start: number][][];
}

/** A page of a split census. Its predecessors have consecutive numbers, the busiest first. */
export type CensusRow = [
  title: string,
  next: number,
  fallback: number,
  confidence: number,
  inflow: number,
  outcomeCode: number,
  firstPredecessor: number,
  predecessorCount: number,
];

export function unpackRow(row: CensusRow) {
  const [title, next, fallback, confidence, inflow, outcomeCode, firstPredecessor, predecessorCount] = row;
  return { title, next, fallback, confidence, inflow, outcomeCode, firstPredecessor, predecessorCount };
}

export type CensusPage = ReturnType<typeof unpackRow>;

/** What a large census needs for its initial view. The rest is in the data files `pages-N`, `titles-N` and `clicks-N`. */
export interface SplitData extends DataHeader {
  kind: 'split';
  /** Each data file has it too, since page numbers differ between reports. */
  reportId: string;
  overview: Overview;
  /** The pages that most paths share, by their numbers. */
  core: [number, CensusRow][];
  pagesPerFile: number;
  /** For each file of titles, the folded text at which it begins. */
  firstKeys: string[];
}

export interface DataFile<Content> {
  reportId: string;
  content: Content;
}

/** Builds the graph of `pages`. `redirects` are other titles by which they are found. */
export function unpackGraph(
  { origin, confirmation, basis, unreadStartCount, site }: DataHeader,
  pages: readonly PackedPage[],
  starts: Uint8Array,
  redirects: Iterable<TitleEntry>,
): LinkGraph {
  const entries = new Map([...redirects, ...pages.map(([title], id): TitleEntry => [title, id])]);
  return {
    origin,
    confirmation,
    basis,
    unreadStartCount,
    starts,
    next: Int32Array.from(pages, ([, next]) => next),
    linkConfidence: Uint8Array.from(pages, ([, , confidence]) => confidence),
    iterateTitles: () => pages.map(([title], id) => [id, title]),
    findPageId(title) {
      const [to] = [title, ...listSpellings(title, site)].flatMap((spelling) => entries.get(spelling) ?? []);
      const id = typeof to === 'string' ? entries.get(to) : to;
      return typeof id === 'number' ? id : undefined;
    },
    getPage(id): Page {
      const [title, next, confidence, readAt, , unreadTitle = null] = pages[id];
      return {
        ...PAGE_DEFAULTS,
        title,
        url: titleToUrl(title, site),
        next: pages[next]?.[0] ?? unreadTitle,
        revision: null,
        readAt,
        markup: confidence === RENDERED ? 'html' : 'wikitext',
        sure: confidence !== NOT_SURE,
      };
    },
  };
}
