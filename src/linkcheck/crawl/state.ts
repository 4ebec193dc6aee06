import type { Verdict } from '../verdicts.js';
import { hasAnchor } from './anchors.js';

/** A menu's links are on every page. Keeping all referrers would make memory grow with links, not URLs. */
const MAX_REFERRERS = { ok: 20, other: 1000 };

export interface Referrers {
  /** Pages that link or redirect here: up to 20 for an ok URL, and 1,000 for any other. */
  referrers: string[];
  referrerCount: number;
  /** The link's text on each of the referrers, with the option `linkTexts`. An ok URL has none. */
  linkTexts?: string[];
}

/** How a crawl reached a URL. */
export interface Route {
  url: string;
  /** Clicks from the start. */
  depth: number;
  /** How many pages in a row, up to this one, have URLs that differ only in their numbers. */
  series: number;
  /** The start, or a sitemap that an index lists. If it can't be read, the crawl is incomplete. */
  required?: boolean;
}

export interface CrawlResult {
  /** Null without a response. */
  status: number | null;
  /** Null until it is checked. */
  verdict: Verdict | null;
  reason: string | null;
  redirectsTo?: string;
  /** The redirect names a fragment, which replaces the link's. */
  replacesFragment?: boolean;
  /** What it was read as, for its links; `failed` if it should have been read. */
  readAs?: 'page' | 'sitemap' | 'failed';
  /** Skipped because of a limit or an exclusion. */
  isOutOfScope?: boolean;
}

export interface CrawlEntry extends Route, CrawlResult, Referrers {
  /** Its index in `entries`. */
  id: number;
  anchors?: Set<string>;
  /** The links to this URL that have fragments not known to be among its anchors. */
  fragmentLinks?: FragmentLinks[];
}

/** One page's fragments for one target, and the texts of those links, each on a line. A list would take far more memory. */
export interface FragmentLinks {
  from: string;
  fragments: string;
  texts: string;
}

/** A page's links to one target: the target's id, alone or with the link's text and the lines of `FragmentLinks`. */
export type StoredLink = number | [target: number, text: string, fragments?: string, texts?: string];

/** One step of a crawl, as plain JSON. Files store these, so their shapes are part of the file's format. */
export type StateChange =
  | ['add', Route & Partial<CrawlEntry>]
  | ['result', id: number, CrawlResult]
  | ['anchors', id: number, string[]]
  | ['links', from: number, StoredLink[]]
  | ['unlisted', count: number];

/** Every URL that a crawl has found. It changes only through `apply`, so the list of changes is enough to restore it. */
export class CrawlState {
  readonly entries: CrawlEntry[] = [];
  /** Links past the cap on URLs that are counted but not listed. */
  unlisted = 0;
  onChange?: (change: StateChange) => void;
  private readonly byUrl = new Map<string, CrawlEntry>();

  get(url: string): CrawlEntry | undefined {
    return this.byUrl.get(url);
  }

  add(route: Route): CrawlEntry {
    this.apply(['add', route]);
    return this.entries[this.entries.length - 1];
  }

  /** The entry, then those that its redirects lead through. */
  getRedirectChain(first: CrawlEntry): CrawlEntry[] {
    const chain: CrawlEntry[] = [];
    for (let entry: CrawlEntry | undefined = first; entry && !chain.includes(entry);) {
      chain.push(entry);
      entry = this.get(entry.redirectsTo ?? '');
    }
    return chain;
  }

  apply(change: StateChange): void {
    this.onChange?.(change);
    if (change[0] === 'add') this.create(change[1]);
    else if (change[0] === 'unlisted') this.unlisted += change[1];
    else if (change[0] === 'result') setResult(this.entries[change[1]], change[2]);
    else if (change[0] === 'anchors') setAnchors(this.entries[change[1]], new Set(change[2]));
    else for (const link of change[2]) this.addLink(this.entries[change[1]], link);
  }

  private create(fields: Route & Partial<CrawlEntry>): void {
    const { url, depth, series } = fields;
    const result = { status: null, verdict: null, reason: null };
    const entry = { id: this.entries.length, url, depth, series, ...result, referrers: [], referrerCount: 0 };
    this.entries.push(Object.assign(entry, fields));
    this.byUrl.set(url, entry);
  }

  private addLink(from: CrawlEntry, link: StoredLink): void {
    const isIdOnly = typeof link === 'number';
    const target = this.entries[isIdOnly ? link : link[0]];
    if (target !== from) addReferrer(target, from.url, isIdOnly ? '' : link[1], target.verdict === 'ok');
    if (isIdOnly || !link[2]) return;
    target.fragmentLinks ??= [];
    target.fragmentLinks.push({ from: from.url, fragments: link[2], texts: link[3] ?? '' });
  }
}

export function addReferrer(target: Referrers, from: string, text: string, isOk = false): void {
  target.referrerCount++;
  if (target.referrers.length >= MAX_REFERRERS[isOk ? 'ok' : 'other']) return;
  const index = target.referrers.push(from) - 1;
  if (!text) return;
  target.linkTexts ??= [];
  target.linkTexts[index] = text;
}

function setResult(entry: CrawlEntry, result: CrawlResult): void {
  Object.assign(entry, result);
  if (entry.verdict !== 'ok') return;
  entry.referrers = entry.referrers.slice(0, MAX_REFERRERS.ok);
  entry.linkTexts &&= undefined;
}

function setAnchors(entry: CrawlEntry, anchors: Set<string>): void {
  entry.anchors = anchors;
  entry.fragmentLinks &&= entry.fragmentLinks.filter(({ fragments }) =>
    fragments.split('\n').some((fragment) => !hasAnchor(anchors, fragment)),
  );
}
