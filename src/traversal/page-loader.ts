import { PhiloError } from '../errors.js';
import type { Destination, MissReason } from '../titles/destination.js';
import { followRedirects } from '../titles/redirects.js';
import { listSpellings } from '../titles/titles.js';
import { AccessDeniedError, type Article, ConnectionError, type PageContent, type PageSource } from './page-source.js';
import type { PageResponse, ResponseCache } from './response-cache.js';

/** What a wiki has under one title. */
export type TitleLookup = { kind: 'article' } | { kind: 'redirect'; to: string } | { kind: 'none'; miss: MissReason };

export interface FetchedArticle {
  article: Article;
  readAt: string;
}

/** A page could not be read, so it has no outcome. */
export class PageReadError extends PhiloError {
  override name = 'PageReadError';

  constructor(
    readonly title: string,
    readonly reason: PhiloError,
    /** True if no other request succeeded while this one was pending. */
    readonly duringOutage = false,
  ) {
    const message = `Can't read "${title}": ${reason.message.replace(/\.$/, '')}.`;
    super(reason instanceof AccessDeniedError ? reason.message : message, {
      code: 'page_unreadable',
      hint: reason.rawHint,
    });
  }
}

export type ReadableSource = Pick<PageSource, 'site' | 'read' | 'readLead'>;

export interface PageLoaderOptions {
  /** Default: the system clock. */
  clock?: { now(): number };
  /** Read leads in batches, if the source can. */
  quick?: boolean;
  responseCache?: ResponseCache;
  /** Returns what is known of a title without a request. */
  getCachedLookup?: (title: string) => TitleLookup | undefined;
}

/** Resolves titles and loads articles. It requests each title once, however many walks need it. */
export class PageLoader {
  /** Counts the requests for single pages, as opposed to leads in a batch. */
  readonly pageRequests = { started: 0, finished: 0 };
  private readonly lookups = new Map<string, Promise<TitleLookup>>();
  /** Articles that were fetched to resolve a title, until `takeArticle` removes them. */
  private readonly articles = new Map<string, FetchedArticle>();
  private readonly takenTitles = new Set<string>();
  private responseCount = 0;

  constructor(
    private readonly source: ReadableSource,
    private readonly options: PageLoaderOptions = {},
  ) {}

  /** The number of distinct articles that `takeArticle` has returned. */
  get pagesRead(): number {
    return this.takenTitles.size;
  }

  get pendingPageCount(): number {
    return this.pageRequests.started - this.pageRequests.finished;
  }

  /** Returns the article that a link leads to after redirects, or why there is none. Throws a PageReadError. */
  find(linkTitle: string): Promise<Destination<string>> {
    return followRedirects<string, Destination<string>>(
      listSpellings(linkTitle, this.source.site)[0],
      async (title) => {
        const lookup = await this.lookUpTitle(title);
        if (lookup.kind === 'redirect') return { redirect: lookup.to };
        return lookup.kind === 'article' ? { article: title } : { miss: lookup.miss };
      },
    );
  }

  /** Returns an article's content, or null if `title` is no longer an article; `find` then has the reason. */
  async takeArticle(title: string, rendered = false): Promise<FetchedArticle | null> {
    let fetched = this.articles.get(title);
    if (!fetched || (rendered && fetched.article.markup !== 'html')) {
      this.lookups.set(title, Promise.resolve(await this.fetchTitle(title, rendered)));
      fetched = this.articles.get(title);
    }
    this.articles.delete(title);
    if (fetched) this.takenTitles.add(title);
    return fetched ?? null;
  }

  /** Moves the fetched articles of `other` to this loader, so that they are not requested again. */
  adopt(other: PageLoader): void {
    for (const fetched of other.articles.values()) this.addArticle(fetched);
    other.articles.clear();
  }

  /** Discards cached lookups that have become outdated. */
  invalidate(titles: readonly string[]): void {
    for (const title of titles) if (!this.articles.has(title)) this.lookups.delete(title);
  }

  /** Whether `takeArticle` has returned this article. */
  hasRead(title: string): boolean {
    return this.takenTitles.has(title);
  }

  hasArticle(title: string): boolean {
    return this.articles.has(title);
  }

  getTimestamp(): string {
    return new Date((this.options.clock ?? Date).now()).toISOString();
  }

  private addArticle(fetched: FetchedArticle): void {
    this.articles.set(fetched.article.title, fetched);
    this.lookups.set(fetched.article.title, Promise.resolve({ kind: 'article' }));
  }

  private lookUpTitle(title: string): Promise<TitleLookup> {
    let lookup = this.lookups.get(title);
    if (!lookup) {
      const cached = this.options.getCachedLookup?.(title);
      lookup = cached ? Promise.resolve(cached) : this.fetchTitle(title, false);
      this.lookups.set(title, lookup);
    }
    return lookup;
  }

  private async fetchTitle(title: string, rendered: boolean): Promise<TitleLookup> {
    const { content, readAt } =
      this.options.responseCache?.get(title, rendered) ?? (await this.requestPage(title, rendered));
    if (content.kind === 'article' && content.title === title) {
      this.addArticle({ article: content, readAt });
      return { kind: 'article' };
    }
    this.articles.delete(title);
    if (content.kind !== 'article') return content;
    // The response for a redirect has its target's content, which saves a request.
    if (!this.lookups.has(content.title) && this.options.getCachedLookup?.(content.title)?.kind !== 'article')
      this.addArticle({ article: content, readAt });
    return { kind: 'redirect', to: content.title };
  }

  private async requestPage(title: string, rendered: boolean): Promise<PageResponse> {
    const { source, responseCount } = this;
    // Taken before the request, so that an edit during the request counts as later.
    const readAt = this.getTimestamp();
    try {
      const lead = this.options.quick && !rendered ? source.readLead?.(title) : undefined;
      const content = await (lead ?? this.countPageRequest(source.read(title)));
      // A source may serve a lead by a page request.
      if (lead && content.kind === 'article' && content.markup === 'html') await this.countPageRequest(lead);
      this.responseCount++;
      return this.options.responseCache?.add(title, { content, readAt }) ?? { content, readAt };
    } catch (error) {
      if (!(error instanceof PhiloError) || error instanceof ConnectionError) throw error;
      throw new PageReadError(title, error, this.responseCount === responseCount);
    }
  }

  private countPageRequest(request: Promise<PageContent>): Promise<PageContent> {
    this.pageRequests.started++;
    return request.finally(() => this.pageRequests.finished++);
  }
}
