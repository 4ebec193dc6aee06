import type { Dataset } from '../dataset/dataset.js';
import { PhiloError } from '../errors.js';
import { formatCount } from '../format.js';
import { GraphAnalysis } from '../graph/analysis.js';
import { addPages } from '../graph/link-graph.js';
import { DEAD_END, UNKNOWN } from '../graph/outcomes.js';
import type { Page, PageLink } from '../graph/page.js';
import { computeStats, type Stats } from '../graph/summary.js';
import { LinkResolver } from '../rule/resolver.js';
import { findCandidates, MAX_STORED_LINKS } from '../rule/rule.js';
import { getFilterReason } from '../rule/terms.js';
import { loadPackedIntegers } from '../store/graph.js';
import type { Metadata } from '../store/metadata.js';
import { findPageByInput } from '../store/title-search.js';
import type { Destination } from '../titles/destination.js';
import { omitNonProseLinks, resolveCandidate } from '../traversal/first-link.js';
import { analyzeFile, findStoredStats, type StudyOptions } from './analysis.js';
import type { WikiReader, WikiReaderOptions } from './wiki-reader.js';

export interface WhatIfOptions extends StudyOptions, WikiReaderOptions {
  /** Called if a fallback could not be read, so that the result is a range. */
  onFailure?: (error: PhiloError) => void;
}

/** The fallback's title, or null for a dead end. Otherwise, what must be read to find it: a link's target, or the page. */
type FallbackLookup = { fallback: string | null } | { unresolvedTitle?: string };

/**
 * A file's graph, with each page's fallback: the link that the rule would choose if the chosen one were plain text.
 * What a walk file lacks can be read from the wiki, and is kept in memory.
 */
export class FallbackGraph {
  analysis: GraphAnalysis;
  /** The titles of the pages that were read from the wiki and added to the graph. */
  readonly fetchedTitles: string[] = [];
  private readonly censusFallbacks?: Int32Array;
  private readonly fetchedFallbacks = new Map<number, string | null>();
  private readonly fetchedDestinations = new Map<string, Destination<string>>();
  private reader?: Promise<WikiReader>;

  constructor(
    private readonly dataset: Dataset,
    private readonly options: WhatIfOptions,
  ) {
    this.analysis = analyzeFile(dataset.file, options);
    if (this.isCensus) this.censusFallbacks = loadPackedIntegers(dataset.file, 'fallback');
  }

  private get isCensus(): boolean {
    return this.dataset.file.metadata.kind === 'census';
  }

  /** Neither a census nor an earlier measurement may be mixed with the wiki's current pages. */
  get canFetch(): boolean {
    return !this.isCensus && this.options.at === undefined;
  }

  /** Sends a notice if this is a census of format 1 or 2. */
  warnIfFallbacksMissing(): void {
    if (this.isCensus && !this.censusFallbacks)
      this.options.onNotice?.(
        'This census was taken by an earlier version, which stored no fallback links. Take it again for exact figures.',
      );
  }

  /** The stats with no link changed. */
  getStats(): Stats {
    return findStoredStats(this.dataset.file, this.options) ?? computeStats(this.analysis);
  }

  /** A page, DEAD_END or UNKNOWN. */
  getFallback(page: number): number {
    if (this.isCensus) return this.censusFallbacks?.[page] ?? UNKNOWN;
    const lookup = this.lookUpFallback(page);
    if (!('fallback' in lookup)) return UNKNOWN;
    return lookup.fallback === null ? DEAD_END : (this.analysis.graph.findPageId(lookup.fallback) ?? UNKNOWN);
  }

  /** Returns the article that `input` means. If the graph lacks it, adds it with its path. Throws NoSuchArticle. */
  async fetchArticle(input: string): Promise<string> {
    const stored = findPageByInput(this.dataset.file, input);
    if (stored) return stored.title;
    const article = await (await this.getReader()).resolveArticle(input);
    this.addPages(await this.readNewPath(article));
    return article;
  }

  /** Reads the fallbacks of `pages`, and their paths. One that can't be read stays unknown, with a notice. False if none could be. */
  async fetchFallbacks(pages: readonly number[]): Promise<boolean> {
    const results = await Promise.allSettled(pages.map((page) => this.fetchFallback(page)));
    this.addPages(results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])));
    const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
    this.options.signal?.throwIfAborted();
    for (const error of errors) if (!(error instanceof PhiloError)) throw error;
    if (errors.length > 0) {
      this.options.onNotice?.(
        `The effect of removing ${formatCount(errors.length, 'link')} is not known. ${errors[0].message}`,
      );
      this.options.onFailure?.(errors[0]);
    }
    return errors.length < pages.length;
  }

  private async fetchFallback(page: number): Promise<Page[]> {
    const reader = await this.getReader();
    let lookup = this.lookUpFallback(page);
    // In a dump, only the page itself says whether a link to an absent title is red.
    while (isLiveWiki(this.dataset.file.metadata) && 'unresolvedTitle' in lookup && lookup.unresolvedTitle) {
      this.fetchedDestinations.set(lookup.unresolvedTitle, await reader.walker.find(lookup.unresolvedTitle));
      lookup = this.lookUpFallback(page);
    }
    const fallback =
      'fallback' in lookup ? lookup.fallback : await readFallback(reader, this.analysis.graph.getPage(page));
    this.fetchedFallbacks.set(page, fallback);
    return fallback === null ? [] : this.readNewPath(fallback);
  }

  private lookUpFallback(pageId: number): FallbackLookup {
    const fallback = this.fetchedFallbacks.get(pageId);
    if (fallback !== undefined) return { fallback };
    const { file } = this.dataset;
    const page = this.analysis.graph.getPage(pageId);
    return findStoredFallback(page, file.metadata, ({ title, target }) => {
      const article = target ?? file.resolveTitle(title)?.title;
      if (article) return { article };
      return page.passedOver?.includes(title) ? { miss: 'red link' } : this.fetchedDestinations.get(title);
    });
  }

  /** The path from `article` up to the first page that the graph has. */
  private async readNewPath(article: string): Promise<Page[]> {
    const isNew = (title: string): boolean => this.analysis.graph.findPageId(title) === undefined;
    return isNew(article) ? (await this.getReader()).followPath(article, undefined, isNew) : [];
  }

  private addPages(pages: readonly Page[]): void {
    this.fetchedTitles.push(...new Set(pages.map(({ title }) => title)));
    this.analysis = new GraphAnalysis(addPages(this.analysis.graph, pages), this.analysis.target);
  }

  private getReader(): Promise<WikiReader> {
    const { wiki, file } = this.dataset;
    this.reader ??= import('./wiki-reader.js').then(({ WikiReader }) => WikiReader.open(wiki, file, this.options));
    return this.reader;
  }
}

const isLiveWiki = ({ wiki }: Metadata): boolean => /^https?:/.test(wiki);

/** Finds the fallback among a page's stored links. `locate` returns undefined for a link that it can't resolve. */
function findStoredFallback(
  { title, next, links, markup }: Page,
  metadata: Metadata,
  locate: (link: PageLink) => Destination<string> | undefined,
): FallbackLookup {
  const isLive = isLiveWiki(metadata);
  const resolver = new LinkResolver(title, metadata.rule);
  let isAfterChosen = false;
  for (const link of links ?? []) {
    // On a live wiki, the rendered page can show a link that a template hides in the wikitext.
    if (!link.sure && isLive) return {};
    if (getFilterReason(metadata.rule, link)) continue;
    const destination = locate(link);
    if (!destination) return { unresolvedTitle: link.title };
    if (resolver.checkNext(destination) || !('article' in destination)) continue;
    if (isAfterChosen) return { fallback: destination.article };
    if (destination.article !== next) return {};
    isAfterChosen = true;
  }
  // A live wiki's wikitext, and a ZIM file's HTML, may be only the lead.
  const hasAllLinks = links && links.length < MAX_STORED_LINKS && (markup === 'html') === isLive;
  return isAfterChosen && hasAllLinks ? { fallback: null } : {};
}

/** Reads `page` again to find its fallback. Throws a PhiloError if its link has changed, or only its lead is available. */
async function readFallback(reader: WikiReader, page: Page): Promise<string | null> {
  const article = await reader.readArticle(page.title);
  const resolver = new LinkResolver(article.title, reader.rule);
  const chosenArticles: string[] = [];
  for (const link of findCandidates(omitNonProseLinks(article.events()), reader.rule)) {
    const destination = await resolveCandidate(link, article, reader.walker.find);
    if (resolver.checkNext(destination) || !('article' in destination)) continue;
    if (chosenArticles.push(destination.article) === 2) break;
  }
  const [chosen, fallback = null] = chosenArticles;
  if (chosen !== page.next)
    throw new PhiloError(`The link of "${page.title}" has changed since it was stored; "philo refresh" updates it.`);
  if (fallback === null && article.leadOnly) throw new PhiloError(`The source has only the lead of "${page.title}".`);
  return fallback;
}
