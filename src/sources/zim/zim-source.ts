import type { Scope } from '../../graph/link-graph.js';
import { createSeededRandom, shuffleIndexes } from '../../graph/random.js';
import { findSimilarTitles, searchTitleIndex } from '../../titles/fuzzy-search.js';
import { isInOtherNamespace, listSpellings, type Site } from '../../titles/titles.js';
import { type Article, DataUnavailableError, type PageContent, type PageSource } from '../../traversal/page-source.js';
import { withFileName } from '../dump-error.js';
import { asBuffer } from '../lines.js';
import { NO_ARTICLE } from '../page-batch.js';
import { WorkerPool } from '../worker-pool.js';
import { getPermalink } from '../xml/header.js';
import { decodeBlob, type StoredCluster } from './clusters.js';
import type { ZimEntry } from './container.js';
import { readProperties } from './markup.js';
import { ZimWiki } from './zim-wiki.js';

/** Workers take a tenth of a second to start, which a single path would not make up for. */
const MAX_MAIN_THREAD_DECODES = 50;
/** A random start is read once to check that it is an article, and again to walk it. */
const START_CACHE_SIZE = 1000;
/** Up to this many entries, `suggestTitles` compares every title, which also finds a word inside one. */
const MAX_FULL_SEARCH_ENTRIES = 20_000;

/** A page source over a ZIM file. It reads only the pages that are requested. */
export class ZimSource implements PageSource {
  readonly site: Site;
  readonly date: string;
  readonly scope?: Scope;
  private readonly pool = new WorkerPool();
  private readonly startCache = new Map<string, Article>();
  private decodeCount = 0;

  private constructor(
    readonly id: string,
    private readonly path: string,
    private readonly wiki: ZimWiki,
  ) {
    this.site = wiki.metadata.site;
    this.date = wiki.metadata.date;
    if (wiki.metadata.selection !== null) this.scope = 'selection';
  }

  static async open(path: string, id: string): Promise<ZimSource> {
    return new ZimSource(id, path, await translateErrors(path, () => ZimWiki.open(path)));
  }

  read(title: string): Promise<PageContent> {
    return translateErrors(this.path, async () => {
      const cached = this.startCache.get(title);
      if (cached && this.startCache.delete(title)) return cached;
      for (const spelling of listSpellings(title, this.site)) {
        const entry = this.wiki.find(spelling);
        if (entry) return this.readEntry(entry);
      }
      return { kind: 'none', miss: isInOtherNamespace(title, this.site.namespaces) ? 'other namespace' : 'red link' };
    });
  }

  async *listRandomTitles(_count: number, seed?: number): AsyncGenerator<string> {
    const [start, end] = this.wiki.range;
    const offsets = shuffleIndexes(end - start, seed === undefined ? undefined : createSeededRandom(seed));
    const read = (offset: number) =>
      translateErrors(this.path, () => this.readEntry(this.wiki.container.readEntry(start + offset)));
    for await (const content of this.pool.map(offsets, read)) {
      if (content.kind !== 'article') continue;
      if (this.startCache.size < START_CACHE_SIZE) this.startCache.set(content.title, content);
      yield content.title;
    }
  }

  suggestTitles(title: string): Promise<string[]> {
    const { wiki } = this;
    const {
      container,
      range: [start, end],
    } = wiki;
    const findNextPath = (path: string): string | undefined => {
      const index = container.indexOf(container.contentNamespace, path);
      return index < end ? container.readEntry(index).path : undefined;
    };
    return translateErrors(this.path, async () => {
      const entries =
        end - start <= MAX_FULL_SEARCH_ENTRIES
          ? Array.from({ length: end - start }, (_, offset) => container.readEntry(start + offset))
          : searchTitleIndex(wiki.getPath(title), findNextPath).flatMap(
              (path) => container.find(container.contentNamespace, path) ?? [],
            );
      const titles = entries
        .filter((entry) => wiki.getRedirectTarget(entry) !== NO_ARTICLE)
        .flatMap((entry) => wiki.getTitle(entry) ?? []);
      return findSimilarTitles(title, titles);
    });
  }

  getPermalink(revision: number): string | null {
    return getPermalink(this.site, revision);
  }

  close(): void {
    this.wiki.container.close();
    void this.pool.close();
  }

  private readonly decodeBlob = async (cluster: StoredCluster, blob: number): Promise<Buffer> => {
    if (++this.decodeCount <= MAX_MAIN_THREAD_DECODES) return asBuffer(await decodeBlob(cluster, blob));
    return asBuffer((await this.pool.run('decodeZimBlob', { ...cluster, blob })).bytes);
  };

  private async readEntry(entry: ZimEntry): Promise<PageContent> {
    const { wiki } = this;
    const page = await wiki.readPage(entry, (item) => wiki.container.readSingleBlob(item, this.decodeBlob));
    if (page.kind === 'unclassified') return { kind: 'none', miss: 'red link' };
    if (page.kind === 'redirect') return page.to === NO_ARTICLE ? { kind: 'none', miss: 'other namespace' } : page;
    const { html, ...article } = page;
    const events = (withTables?: boolean) => {
      if (html === null) throw new DataUnavailableError('the ZIM file lacks its text');
      return wiki.readEvents(html, entry, withTables);
    };
    // Red links are plain text in a ZIM file, so every remaining link did lead to a page.
    const limits = { leadOnly: wiki.metadata.leadsOnly, absentIsUnknown: true };
    return { ...article, ...readProperties(html ?? ''), ...limits, markup: 'html', events };
  }
}

export async function readZimArticles(path: string, titles: Iterable<string>): Promise<Map<string, Article>> {
  using stack = new DisposableStack();
  const source = stack.adopt(await ZimSource.open(path, path), (opened) => opened.close());
  const articles = new Map<string, Article>();
  for (const title of titles) {
    const content = await source.read(title);
    if (content.kind === 'article') articles.set(title, content);
  }
  return articles;
}

async function translateErrors<Result>(path: string, read: () => Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    throw withFileName(error, path);
  }
}
