import { PhiloError } from '../../errors.js';
import type { Scope } from '../../graph/link-graph.js';
import { createSeededRandom, shuffleIndexes } from '../../graph/random.js';
import { findCandidates } from '../../rule/rule.js';
import { DEFAULT_RULE } from '../../rule/terms.js';
import { findSimilarTitles } from '../../titles/fuzzy-search.js';
import { isInOtherNamespace, listSpellings, type Site } from '../../titles/titles.js';
import type { PageContent, PageSource } from '../../traversal/page-source.js';
import { NO_ARTICLE } from '../page-batch.js';
import { WorkerPool } from '../worker-pool.js';
import { toArticle } from './articles.js';
import { DumpHistory } from './dump-history.js';
import { getPermalink, requireSameWiki } from './header.js';
import { type DumpPage, PageScanner } from './pages.js';
import { checkFiles, detectLowCoverage, getDumpDate, type LinkCoverage } from './parts.js';
import { getDumpSize, readDump } from './reader.js';

const MAX_XML_BYTES = 256 * 2 ** 20;
/** Enough articles to distinguish a partial dump from a complete one. */
const COVERAGE_SAMPLE_SIZE = 100;

type Pages = Map<string, DumpPage & { xml: Buffer }>;

/** A page source over a small dump, which is held in memory. */
export class DumpSource implements PageSource {
  readonly articleCount?: number;
  readonly scope?: Scope;
  readonly history: DumpHistory;
  private readonly titles: string[];

  private constructor(
    readonly id: string,
    readonly site: Site,
    readonly date: string,
    private readonly pages: Pages,
    path: string,
  ) {
    this.history = new DumpHistory(path, site, MAX_XML_BYTES);
    this.titles = [...pages.values()].flatMap(({ title, redirect }) => (redirect === null ? title : []));
    const { is } = checkFiles([path]);
    const hasLowCoverage = is === 'unknown' && detectLowCoverage((limit) => this.measureLinkCoverage(limit));
    if (is === 'piece' || hasLowCoverage) this.scope = 'piece';
    else this.articleCount = this.titles.length;
  }

  static async load(path: string, id: string, signal?: AbortSignal): Promise<DumpSource> {
    const checkSize = (byteCount: number): void => {
      if (byteCount <= MAX_XML_BYTES) return;
      throw new PhiloError(`${path} holds over 256 MB of XML, too much to walk.`, {
        hint: 'Run "philo census" on it.',
      });
    };
    checkSize(getDumpSize(path) ?? 0);
    await using pool = new WorkerPool();
    const pages: Pages = new Map();
    let site: Site | undefined;
    let [byteCount, newestTimestamp] = [0, ''];
    const scanners = readDump(path, { pool, signal }, async (batch) => {
      const { xml } = batch;
      const scanner = new PageScanner(xml, batch.site);
      for (const page of scanner.scanPages()) pages.set(page.title, { ...page, xml });
      return { ...batch, scanner };
    });
    for await (const { scanner, ...batch } of scanners) {
      site = batch.site;
      for (const next of scanner.sites) requireSameWiki(site, next, path);
      if (scanner.newestTimestamp > newestTimestamp) newestTimestamp = scanner.newestTimestamp;
      byteCount += batch.xml.length;
      checkSize(byteCount);
    }
    if (!site || pages.size === 0) throw new PhiloError(`${path} holds no articles.`);
    return new DumpSource(id, site, getDumpDate(path, newestTimestamp), pages, path);
  }

  async read(title: string): Promise<PageContent> {
    const { site } = this;
    const page = this.findPage(title);
    if (!page)
      return { kind: 'none', miss: isInOtherNamespace(title, site.namespaces) ? 'other namespace' : 'red link' };
    if (page.redirect === NO_ARTICLE) return { kind: 'none', miss: 'other namespace' };
    if (page.redirect !== null) return { kind: 'redirect', to: page.redirect };
    return { ...toArticle(page, { xml: page.xml, site }), absentIsUnknown: this.scope !== undefined };
  }

  async *listRandomTitles(_count: number, seed?: number): AsyncGenerator<string> {
    for (const index of shuffleIndexes(this.titles.length, seed === undefined ? undefined : createSeededRandom(seed)))
      yield this.titles[index];
  }

  async suggestTitles(title: string): Promise<string[]> {
    return findSimilarTitles(title, this.pages.keys());
  }

  getPermalink(revision: number): string | null {
    return getPermalink(this.site, revision);
  }

  private findPage(title: string): ReturnType<Pages['get']> {
    return listSpellings(title, this.site)
      .map((spelling) => this.pages.get(spelling))
      .find(Boolean);
  }

  private measureLinkCoverage(linksPerArticle: number): LinkCoverage {
    const coverage = { linkCount: 0, presentCount: 0 };
    const step = Math.ceil(this.titles.length / COVERAGE_SAMPLE_SIZE);
    for (const title of this.titles.filter((_, index) => index % step === 0)) {
      const page = this.pages.get(title);
      if (!page?.revision.text) continue;
      const links = findCandidates(toArticle(page, { xml: page.xml, site: this.site }).events(), DEFAULT_RULE);
      for (const link of links.take(linksPerArticle)) {
        coverage.linkCount++;
        if (this.findPage(link.title)) coverage.presentCount++;
      }
    }
    return coverage;
  }
}
