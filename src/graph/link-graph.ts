import type { Rule } from '../rule/terms.js';
import { DEAD_END, UNKNOWN } from './outcomes.js';
import type { Page, PageRecord } from './page.js';

/** Which pages count as the starts of walks. */
export type Basis = 'random' | 'listed' | 'all-pages' | 'census';

/** Set where a source holds less than its whole wiki: a piece of a dump, or a selection of articles. */
export type Scope = 'piece' | 'selection';

export const RENDERED = 1;
export const SURE = 2;
export const NOT_SURE = 3;
/** Rendered, but from a source that has only part of the page, such as a ZIM file of leads. */
export const PARTLY_READ = 4;

export const getLinkConfidence = ({ markup, sure }: Pick<PageRecord, 'markup' | 'sure'>): number =>
  markup === 'html' ? (sure ? RENDERED : PARTLY_READ) : sure ? SURE : NOT_SURE;

/** The counts of one check of wikitext links against rendered pages. */
export interface Confirmation {
  confirmed_at: string;
  /** Pages with high traffic that were read as rendered. */
  checked: number;
  repaired: number;
  /** Other pages, picked at random, and how many of their links agreed. */
  sampled: number;
  agreed: number;
  unconfirmable: number;
}

/** What a graph was measured on, and when. */
export interface Origin {
  wiki: string;
  wikiName: string;
  scope: Scope | null;
  rule: Rule;
  /** The requested title, which may be a redirect. */
  target: string;
  /** When the oldest and the newest link were read; for a dump or ZIM file, its date. */
  dates: [string, string] | null;
  /** When the first random starts were drawn. Absent if there are none. */
  drawnAt?: string;
  /** Set if the links are those of the wiki as it was at that time. */
  asOf: string | null;
  /** Its number in the file, its time, and the version of philo that made it. */
  measurement: { id: number; time: string; version: string | null } | null;
  /** How many articles the wiki has, where that is known. */
  articles: number | null;
  /** True until links from wikitext have passed their check against rendered pages. */
  unconfirmed: boolean;
}

/** One measurement's links, as arrays that are indexed by a page's id. An id that no page has is UNKNOWN, and not a start. */
export interface LinkGraph {
  origin: Origin;
  confirmation: Confirmation | null;
  next: Int32Array;
  /** For each page: RENDERED, SURE, NOT_SURE or PARTLY_READ. */
  linkConfidence: Uint8Array;
  basis: Basis;
  starts: Uint8Array;
  /** Starts whose own page has not been read. */
  unreadStartCount: number;
  getPage(id: number): Page;
  /** The page under a normalized title, or under one of its redirects. */
  findPageId(title: string): number | undefined;
  iterateTitles(): Iterable<[id: number, title: string]>;
  /** See title-hashes.ts. Undefined if the graph has none stored. */
  loadTitleHashes?(): Int32Array | undefined;
}

/** The same graph with more pages, which are not starts. The pages that it already has keep their links. */
export function addPages(graph: LinkGraph, pages: readonly Page[]): LinkGraph {
  const oldSize = graph.next.length;
  const newPages = [...new Map(pages.map((page) => [page.title, page])).values()].filter(
    ({ title }) => graph.findPageId(title) === undefined,
  );
  if (newPages.length === 0) return graph;
  const newIds = new Map(newPages.map(({ title }, index) => [title, oldSize + index]));
  const findPageId = (title: string): number | undefined => graph.findPageId(title) ?? newIds.get(title);
  const extend = <Values extends Int32Array | Uint8Array>(
    values: Values,
    oldValues: Values,
    getValue: (page: Page) => number,
  ): Values => {
    values.set(oldValues);
    values.set(newPages.map(getValue), oldSize);
    return values;
  };
  const size = oldSize + newPages.length;
  return {
    ...graph,
    next: extend(new Int32Array(size), graph.next, ({ next }) =>
      next === null ? DEAD_END : (findPageId(next) ?? UNKNOWN),
    ),
    linkConfidence: extend(new Uint8Array(size), graph.linkConfidence, getLinkConfidence),
    starts: extend(new Uint8Array(size), graph.starts, () => 0),
    findPageId,
    getPage: (id) => (id < oldSize ? graph.getPage(id) : newPages[id - oldSize]),
  };
}
