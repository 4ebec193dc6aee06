import { formatLibraryOption, type OptionFormatter } from '../../errors.js';
import { formatInteger } from '../../format.js';
import { decodePercentEscapes } from '../../urls.js';
import { getSite } from '../sites.js';
import type { CrawlStart } from './start.js';
import type { Route } from './state.js';

export interface ScopeOptions {
  /** Default 100,000. */
  maxUrls?: number;
  /** Clicks from the start. */
  maxDepth?: number;
  /** Pages in a row whose URLs differ only in their numbers. Default 500. */
  maxSeries?: number;
  /** URLs that match are not requested. */
  exclude?: readonly RegExp[];
  /** Only pages under this path, such as `/docs/`, are read for links. */
  within?: string;
  /** False omits links to other sites. */
  external?: boolean;
  /** How the report writes the name of an option, such as `maxUrls`. By default, in backticks. */
  formatOption?: OptionFormatter;
}

const DEFAULT_MAX_URLS = 100_000;
const DEFAULT_MAX_SERIES = 500;
const MAX_URL_LENGTH = 8000;

/** A URL without numbers, month names and repeated segments: `/cal/2020/may` and `/cal/2021/june` have one pattern. */
export const getUrlPattern = (url: string): string =>
  [
    ...new Set(url.replace(/-?\d+|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*/gi, '0').split(/[/?&]/)),
  ].join('/');

/** Which URLs a crawl requests, and which pages it reads. */
export class CrawlScope {
  /** A message for each default limit that has excluded URLs. */
  readonly capsReached = new Set<string>();
  private readonly site: string;
  /** The path of `within`, between two slashes. */
  readonly path: string;
  readonly formatOption: OptionFormatter;

  constructor(
    private readonly start: CrawlStart,
    private readonly options: ScopeOptions,
  ) {
    const { within = '' } = options;
    this.formatOption = options.formatOption ?? formatLibraryOption;
    this.site = getSite(start.url);
    this.path = `/${decodePercentEscapes(URL.parse(within)?.pathname ?? within)}/`.replace(/\/(\.?\/)+/g, '/');
  }

  isOnSite(url: URL): boolean {
    return url.host === this.start.url.host || getSite(url) === this.site;
  }

  isWithin({ pathname }: URL): boolean {
    return this.path === '/' || `${decodePercentEscapes(pathname)}/`.startsWith(this.path);
  }

  isIgnoredExternal(url: URL): boolean {
    return this.options.external === false && !this.isOnSite(url);
  }

  isExcluded(url: string): boolean {
    const matches = (pattern: RegExp): boolean => {
      const displayUrl = this.start.toDisplayUrl(url);
      return displayUrl.search(pattern) >= 0 || decodePercentEscapes(displayUrl).search(pattern) >= 0;
    };
    return this.options.exclude?.some(matches) ?? false;
  }

  /** Returns undefined if the URL is to be requested. `requestCount` is the number of such URLs so far. */
  getSkipReason({ url, depth, series }: Route, requestCount: number): string | undefined {
    const { maxUrls, maxDepth = Infinity, maxSeries } = this.options;
    const option = this.formatOption;
    // A directory is finite.
    const seriesLimit = maxSeries ?? (this.start.staticSite ? Infinity : DEFAULT_MAX_SERIES);
    if (this.isExcluded(url)) return 'excluded';
    if (depth > maxDepth) return `deeper than ${option('maxDepth')} ${maxDepth}`;
    if (url.length > MAX_URL_LENGTH) {
      this.capsReached.add(
        `URLs of over ${formatInteger(MAX_URL_LENGTH)} characters were skipped. Exclude them with ${option('exclude')}.`,
      );
      return `over ${MAX_URL_LENGTH} characters long`;
    }
    if (series > seriesLimit) {
      if (maxSeries === undefined)
        this.capsReached.add(
          `The crawl stopped after ${seriesLimit} numbered pages in a row, which may be an endless calendar. Set ${option('maxSeries')}, or exclude them with ${option('exclude')}.`,
        );
      return `looks endless: over ${option('maxSeries')} ${seriesLimit} such pages in a row`;
    }
    if (requestCount < (maxUrls ?? DEFAULT_MAX_URLS)) return undefined;
    if (maxUrls === undefined)
      this.capsReached.add(`The crawl stopped at ${formatInteger(DEFAULT_MAX_URLS)} URLs. Set ${option('maxUrls')}.`);
    return `over ${option('maxUrls')} ${maxUrls ?? DEFAULT_MAX_URLS}`;
  }
}
