import { chooseTarget } from '../dataset/targets.js';
import type { Wiki, WikiOptions } from '../dataset/wiki.js';
import { formatTime, parseDate } from '../dates.js';
import { PhiloError } from '../errors.js';
import type { Page, PageRecord } from '../graph/page.js';
import { deduplicateNotices } from '../notices.js';
import { DEFAULT_RULE, type Rule } from '../rule/terms.js';
import type { ResultsFile } from '../store/results-file.js';
import { titleToUrl } from '../titles/titles.js';
import { type ResolvedTitle, resolveInputOnSource } from '../titles/user-input.js';
import type { Article, PageSource } from '../traversal/page-source.js';
import { type PageCache, Walker } from '../traversal/walker.js';

export interface WikiReaderOptions extends WikiOptions {
  /** A day or a time, in UTC: read the wiki as it was then. */
  at?: string;
  /** With `at`: the last revision that counts, of those saved in that second. */
  revision?: number;
}

interface ReadMode {
  /** Read every page from the wiki, and keep its content in `articles`. */
  keepArticles?: boolean;
}

type Source = Pick<PageSource, 'site' | 'read' | 'listRandomTitles' | 'suggestTitles' | 'translateTitle'> & {
  asOf?: string;
};

/** Reads a wiki for a command that writes nothing. Links that are fresh in the file are not read again. */
export class WikiReader {
  readonly rule: Rule;
  readonly walker: Walker;
  /** With `keepArticles`, the content of each article that has been read. */
  readonly articles = new Map<string, Article>();
  private readonly cache?: PageCache;
  private readonly suggestions = new Map<string, Promise<string[]>>();
  private readonly notifyOnce: (message: string) => void;

  private constructor(
    readonly source: Source,
    readonly wiki: Wiki,
    readonly file: ResultsFile | null,
    private readonly options: WikiReaderOptions,
    { keepArticles }: ReadMode,
  ) {
    this.rule = options.rule ?? file?.metadata.rule ?? DEFAULT_RULE;
    this.notifyOnce = deduplicateNotices(options.onNotice);
    if (file && file.metadata.kind !== 'census' && options.at === undefined && !keepArticles)
      this.cache = createFreshPageCache(file, wiki);
    const readAndKeep: Source['read'] = async (title) => {
      const content = await source.read(title);
      if (content.kind === 'article') this.articles.set(content.title, content);
      return content;
    };
    const walkerSource = keepArticles ? { site: source.site, read: readAndKeep } : source;
    this.walker = new Walker(walkerSource, { rule: this.rule, clock: wiki.clock, cache: this.cache });
  }

  static async open(
    wiki: Wiki,
    file: ResultsFile | null,
    options: WikiReaderOptions,
    mode: ReadMode = {},
  ): Promise<WikiReader> {
    const walkMetadata = file && file.metadata.kind !== 'census' ? file.metadata : undefined;
    const asOf = options.at === undefined ? (walkMetadata?.asOf ?? null) : parseDate(options.at, 'end');
    let sourcePromise: Promise<PageSource> | undefined;
    const getSource = (): Promise<PageSource> => {
      sourcePromise ??= wiki.getSourceAt(asOf, options.revision);
      return sourcePromise;
    };
    if (!walkMetadata || options.at !== undefined) return new WikiReader(await getSource(), wiki, file, options, mode);
    // The wiki is opened only when a page is needed, so a stored path loads no HTTP or HTML library.
    const lazySource: Source = {
      site: walkMetadata.site,
      asOf: asOf ?? undefined,
      read: async (title) => (await getSource()).read(title),
      async *listRandomTitles(expectedCount) {
        yield* (await getSource()).listRandomTitles(expectedCount);
      },
      suggestTitles: async (title) => (await getSource()).suggestTitles(title),
    };
    return new WikiReader(lazySource, wiki, file, options, mode);
  }

  /** The page that a title or a URL means. A repeated call makes no request. Throws NoSuchArticle. */
  resolveInput(input: string): Promise<ResolvedTitle> {
    const { source, suggestions, walker, notifyOnce } = this;
    const suggestTitles = (title: string): Promise<string[]> =>
      suggestions.getOrInsertComputed(title, () => source.suggestTitles(title));
    return resolveInputOnSource(input, { site: source.site, asOf: source.asOf, suggestTitles }, walker, notifyOnce);
  }

  async resolveArticle(input: string): Promise<string> {
    return (await this.resolveInput(input)).article;
  }

  /** The article that the target's title leads to, or that title itself if it leads to none. */
  async resolveTarget(): Promise<string> {
    const fileTarget = this.options.target === undefined ? this.file?.metadata.target : undefined;
    const title = fileTarget ?? (await chooseTarget(this.source, this.walker, this.options));
    const destination = await this.walker.find(title);
    return 'article' in destination ? destination.article : title;
  }

  /** The content of the article that `input` means, as rendered if the source has that. */
  async readArticle(input: string): Promise<Article> {
    const fetched = await this.walker.loader.takeArticle(await this.resolveArticle(input), true);
    if (!fetched) throw createMovedError(input);
    return fetched.article;
  }

  /** The pages from `input` on, until a dead end, a repeated page, or a title for which `shouldVisit` is false. */
  async followPath(
    input: string,
    onPage?: (page: Page, step: number) => void | Promise<void>,
    shouldVisit: (title: string) => boolean = () => true,
  ): Promise<Page[]> {
    for (const movedTitles = new Set<string>(); ;) {
      const pages = new Map<string, Page>();
      let currentTitle = await this.resolveArticle(input);
      const shouldContinue = (title: string): boolean => {
        currentTitle = title;
        return !pages.has(title) && shouldVisit(title);
      };
      let isComplete = true;
      for await (const record of this.walker.follow(currentTitle, shouldContinue)) {
        isComplete = record !== null;
        if (!record) break;
        const page = { ...record, url: titleToUrl(record.title, this.source.site) };
        await onPage?.(page, pages.size);
        pages.set(page.title, page);
      }
      if (isComplete) return [...pages.values()];
      // A cached page has been moved or deleted. The walker has updated its lookup, so the path restarts.
      if (movedTitles.has(currentTitle)) throw createMovedError(currentTitle);
      movedTitles.add(currentTitle);
    }
  }

  /** Whether a link was taken from the file rather than from the wiki. */
  isFromFile({ title, readAt }: PageRecord): boolean {
    return this.cache?.getPage(title)?.readAt === readAt;
  }
}

const createMovedError = (title: string): PhiloError =>
  new PhiloError(`"${title}" was moved or deleted just now.`, { hint: 'Try again.' });

/** An as-of file makes a command read the wiki as of its date, which the user did not name. */
export function notifyIfAsOfFile(file: ResultsFile | null, { at, onNotice }: WikiReaderOptions): void {
  if (at === undefined && file?.metadata.kind === 'as-of')
    onNotice?.(`${file.path} holds an earlier date, so this is the wiki as of ${formatTime(file.metadata.asOf)}.`);
}

function createFreshPageCache(file: ResultsFile, wiki: Wiki): PageCache {
  const cutoff = file.metadata.asOf === null ? wiki.getStaleCutoff(file) : '';
  const findFreshPage = (title: string): Page | undefined => {
    const page = file.findPage(title);
    return page && page.readAt >= cutoff ? page : undefined;
  };
  return {
    getLookup(title) {
      if (findFreshPage(title)) return { kind: 'article' };
      const redirect = file.findRedirect(title);
      return redirect && (redirect.read_at ?? '') >= cutoff ? { kind: 'redirect', to: redirect.page_title } : undefined;
    },
    getPage(title) {
      const page = findFreshPage(title);
      return page?.markup === 'html' || wiki.spec.kind === 'file' ? page : undefined;
    },
  };
}
