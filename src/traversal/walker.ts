import type { PageRecord } from '../graph/page.js';
import { pickPageProperties } from '../rule/page-properties.js';
import type { Candidate } from '../rule/rule.js';
import { decodeRule, type Rule } from '../rule/terms.js';
import type { Destination } from '../titles/destination.js';
import { listSpellings } from '../titles/titles.js';
import type { WalkEvent } from './events.js';
import { readFirstLink, wasMisread } from './first-link.js';
import {
  type FetchedArticle,
  PageLoader,
  type PageLoaderOptions,
  type ReadableSource,
  type TitleLookup,
} from './page-loader.js';
import { TemplateChecks, type TemplateKey } from './template-checks.js';

/** Pages and redirects that are already known and still valid. A walker only reads it. */
export interface PageCache {
  getLookup(title: string): TitleLookup | undefined;
  getPage(title: string): PageRecord | undefined;
  /** The page in an earlier measurement, which may be outdated. */
  getPreviousPage?(title: string): PageRecord | undefined;
}

export interface WalkerOptions extends Omit<PageLoaderOptions, 'getCachedLookup'> {
  rule: Rule;
  cache?: PageCache;
  /** Templates that may have changed a link in an earlier run. */
  suspectTemplates?: ReadonlySet<string>;
  onEvent?: (event: WalkEvent) => void;
}

/** Follows links over a page source, and reports what it finds as events. */
export class Walker {
  readonly loader: PageLoader;
  readonly templateChecks: TemplateChecks;

  constructor(
    private readonly source: ReadableSource,
    private readonly options: WalkerOptions,
  ) {
    this.templateChecks = new TemplateChecks(options.suspectTemplates);
    this.loader = new PageLoader(source, { ...options, getCachedLookup: (title) => options.cache?.getLookup(title) });
  }

  /** Returns where a title leads after redirects. Throws a PageReadError. */
  readonly find = async (linkTitle: string): Promise<Destination<string>> => {
    const readAt = this.loader.getTimestamp();
    const destination = await this.loader.find(linkTitle);
    const [title] = listSpellings(linkTitle, this.source.site);
    if ('miss' in destination) this.emit({ kind: 'missing', title });
    else if (destination.article !== title) this.emit({ kind: 'redirect', title, to: destination.article, readAt });
    return destination;
  };

  /**
   * Yields each page from `article` on, until a dead end or a title for which `shouldVisit` is false. It yields null,
   * and ends, at a page that has just been moved or deleted.
   */
  async *follow(article: string, shouldVisit: (title: string) => boolean): AsyncGenerator<PageRecord | null> {
    for (let title: string | null = article; title !== null && shouldVisit(title);) {
      const page: PageRecord | null = (await this.getCachedPage(title)) ?? (await this.readPage(title, false));
      if (page) this.emit({ kind: 'article', page });
      yield page;
      title = page?.next ?? null;
    }
  }

  /** Reads a page as rendered, to verify its link from wikitext. */
  async verifyPage(fromWikitext: PageRecord): Promise<PageRecord | null> {
    const page = await this.compareWithRendered(fromWikitext);
    if (page) this.emit({ kind: 'article', page, isRepair: wasMisread(fromWikitext, page) });
    return page;
  }

  private emit(event: WalkEvent): void {
    this.options.onEvent?.(event);
  }

  /** Returns the cached page if its link still leads to another article. */
  private async getCachedPage(title: string): Promise<PageRecord | undefined> {
    const page = this.loader.hasArticle(title) ? undefined : this.options.cache?.getPage(title);
    if (!page || page.linkTitle === null) return page;
    const destination = await this.find(page.linkTitle);
    if ('miss' in destination || destination.article === title) return undefined;
    const next = destination.article;
    const links = page.links?.map((link) => (link.title === page.linkTitle ? { ...link, target: next } : link));
    return { ...page, next, links };
  }

  private async readPage(title: string, rendered: boolean): Promise<PageRecord | null> {
    const { rule, quick } = this.options;
    const fetched = await this.loader.takeArticle(title, rendered);
    if (!fetched) return this.find(title).then(() => null);
    if (quick && this.source.readLead && fetched.article.markup === 'wikitext') return this.readLead(fetched);
    // A draft is completed by resolving one link, which is not enough for a later position.
    const onDraft = decodeRule(rule).nth === 1 ? (page: PageRecord) => this.emit({ kind: 'draft', page }) : undefined;
    return (await readFirstLink(fetched, { rule, find: this.find, onDraft })).page;
  }

  /** Takes the link from a lead's wikitext if that is safe, and otherwise from the rendered page. */
  private async readLead(fetched: FetchedArticle): Promise<PageRecord | null> {
    const { rule, cache } = this.options;
    const isSafe = ({ sure, templates }: Candidate): boolean => sure && this.templateChecks.isTrusted(templates);
    let lastCandidate: Candidate | undefined;
    const accepts = (candidate: Candidate): boolean => {
      lastCandidate = candidate;
      return isSafe(candidate);
    };
    const { page, chosen } = await readFirstLink(fetched, { rule, find: this.find, accepts });
    if (!chosen) return this.readRendered({ ...page, templates: lastCandidate?.templates ?? null });
    const previous = cache?.getPreviousPage?.(page.title);
    // If a page is outdated without an edit, a template that it uses indirectly may have been edited.
    const isUnedited = previous?.revision === page.revision;
    const keys = this.templateChecks.listKeys(chosen, isUnedited);
    // A changed link is reported as an edit, so it is never taken from wikitext alone.
    const hasChanged = previous !== undefined && previous.next !== page.next;
    const wasRendered = isUnedited && previous.markup === 'html' && keys.length > 0;
    const compare = (): Promise<PageRecord | null> => this.compareWithRendered(page, keys);
    const checked = await (hasChanged || wasRendered ? compare() : this.templateChecks.checkOnce(keys, compare));
    if (checked !== undefined) return checked;
    return isSafe(chosen) ? page : this.readRendered(page);
  }

  /** Keeps what only the wikitext may have: properties, and the templates whose edits revalidation looks for. */
  private async readRendered(fromWikitext: PageRecord): Promise<PageRecord | null> {
    const page = await this.readPage(fromWikitext.title, true);
    return page && { ...page, ...pickPageProperties(page, fromWikitext), templates: fromWikitext.templates };
  }

  private async compareWithRendered(fromWikitext: PageRecord, keys: TemplateKey[] = []): Promise<PageRecord | null> {
    const rendered = await this.readRendered(fromWikitext);
    if (!rendered || !fromWikitext.sure) return rendered;
    if (wasMisread(fromWikitext, rendered))
      this.emit({ kind: 'distrust', templates: this.templateChecks.recordMismatch(fromWikitext, keys) });
    else if (rendered.next === fromWikitext.next) this.templateChecks.recordMatch(fromWikitext, keys);
    return rendered;
  }
}
