import * as v from 'valibot';
import { UsageError } from '../../errors.js';
import type { Site } from '../../titles/titles.js';
import type {
  CategoryOptions,
  PageContent,
  PageSource,
  TemplateRevision,
  TitleStatus,
} from '../../traversal/page-source.js';
import { Api, listSchema } from './api.js';
import { listCategory } from './categories.js';
import { Connection } from './connection.js';
import { discoverWiki, getPermalink, type LiveWiki } from './discover.js';
import { LeadBatcher } from './lead-batcher.js';
import { lookUpTitles } from './lookup.js';
import { listRandomTitles } from './random.js';
import { RenderedPages } from './rendered-pages.js';
import { MediaWikiHistory } from './revisions.js';
import { searchSimilarTitles } from './suggestions.js';
import { getTemplateRevisions } from './templates.js';
import type { WikiTransport } from './transport.js';
import type { WikiClock } from './wiki-clock.js';

const ENGLISH_WIKIPEDIA_API = 'https://en.wikipedia.org/w/api.php';
const BacklinksSchema = v.object({ langbacklinks: listSchema(v.object({ title: v.string(), ns: v.number() })) });
const LanguageLinksSchema = v.object({
  pages: listSchema(v.object({ langlinks: listSchema(v.object({ title: v.string() })) })),
});

/** A MediaWiki site, over the network. */
export class MediaWikiSource implements PageSource {
  readonly id: string;
  readonly site: Site;
  readonly history: MediaWikiHistory;
  readonly api: Api;
  private readonly batcher: LeadBatcher;

  constructor({ api, site }: LiveWiki) {
    const pages = new RenderedPages(api, site);
    this.id = api.url.href;
    this.api = api;
    this.site = site;
    this.batcher = new LeadBatcher(api, site, (title) => pages.read(title));
    this.history = new MediaWikiHistory(api, site);
  }

  /** `stored` is a database's record of this wiki, which saves the request for discovery. */
  static async open(
    transport: WikiTransport,
    url: URL,
    stored?: { wiki: string; site: Site },
  ): Promise<MediaWikiSource> {
    const connection = new Connection(transport);
    if (!stored) return new MediaWikiSource(await discoverWiki(connection, url));
    return new MediaWikiSource({ api: new Api(connection, new URL(stored.wiki)), site: stored.site });
  }

  read(title: string): Promise<PageContent> {
    return this.batcher.readPage(title);
  }

  readLead(title: string): Promise<PageContent> {
    return this.batcher.readLead(title);
  }

  async getStatuses(
    titles: readonly string[],
    onProgress?: (count: number) => void,
  ): Promise<Map<string, TitleStatus>> {
    const statuses = new Map<string, TitleStatus>();
    for (const [title, lookup] of await lookUpTitles(this.api, titles, { prop: 'info' }, onProgress)) {
      if ('miss' in lookup) statuses.set(title, lookup);
      if (!('page' in lookup)) continue;
      const { title: article, lastrevid = null, touched = null } = lookup.page;
      statuses.set(title, { article, revision: lastrevid, touched });
    }
    return statuses;
  }

  getClock(): Promise<WikiClock> {
    return this.api.getClock();
  }

  getTemplateRevisions(names: readonly string[]): Promise<Map<string, TemplateRevision | null>> {
    return getTemplateRevisions(this.api, this.site, names);
  }

  listCategory(name: string, options: CategoryOptions): Promise<string[]> {
    return listCategory(this.api, this.site, name, options);
  }

  listRandomTitles(expectedCount: number, seed?: number): AsyncIterable<string> {
    if (seed === undefined) return listRandomTitles(this.api, expectedCount);
    throw new UsageError('A live wiki makes its own random draw, so it takes no seed.', {
      hint: (option) => `Leave out ${option('seed')}. To walk the same starts again, use ${option('startsFrom')}.`,
    });
  }

  suggestTitles(title: string): Promise<string[]> {
    return searchSimilarTitles(this.api, title);
  }

  /** For a Wikipedia, reads the English article's language links. For any other wiki, reads only that wiki's. */
  async translateTitle(englishTitle: string): Promise<string | undefined> {
    const language = /^([\w-]+)\.wikipedia\.org$/.exec(this.api.url.hostname)?.[1];
    if (language === undefined) {
      const parameters = { list: 'langbacklinks', lbllang: 'en', lbltitle: englishTitle };
      return (await this.api.query(parameters, BacklinksSchema)).query.langbacklinks.find(({ ns }) => ns === 0)?.title;
    }
    const englishApi = new Api(this.api.connection, new URL(ENGLISH_WIKIPEDIA_API));
    const parameters = { titles: englishTitle, prop: 'langlinks', lllang: language };
    return (await englishApi.query(parameters, LanguageLinksSchema)).query.pages[0]?.langlinks[0]?.title;
  }

  getPermalink(revision: number): string {
    return getPermalink(this.api, revision);
  }
}
