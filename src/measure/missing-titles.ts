import { existsSync } from 'node:fs';
import type { WritableDataset } from '../dataset/writable-dataset.js';
import { PARTLY_READ } from '../graph/link-graph.js';
import type { PageRecord } from '../graph/page.js';
import { decodeRule } from '../rule/terms.js';
import { readArticles } from '../sources/dump-format.js';
import { MAX_TITLES_PER_REQUEST } from '../sources/mediawiki/lookup.js';
import { type LinkTarget, type RepairedPage, repairCensus } from '../store/census-repair.js';
import { listSourceFiles } from '../store/census-sources.js';
import { loadGraph } from '../store/graph.js';
import { listMissingTitles, type MissingTitle } from '../store/missing-titles.js';
import type { TitleStatus } from '../traversal/page-source.js';
import { rereadCensusPage } from './census-pages.js';
import type { ProgressTracker } from './progress.js';

/** Recomputing outcomes takes time in proportion to the census, so it is done once in this many pages for each request. */
const PAGES_PER_CHECKPOINT_REQUEST = 1000;
/** How many articles of the source file are in memory at once. */
const REREAD_BATCH_SIZE = 500;

export interface UnresolvedTitle {
  title: string;
  /** The number of walks that stop at it. */
  walks: number;
  reason: string;
}

/**
 * Finishes a census whose source lacks redirects, by looking up its missing titles on the wiki. Each response is stored
 * at once, as rows of `redirects` with their `read_at`, so a later run continues where this one stops.
 */
export class MissingTitleResolver {
  /** The number of titles that have turned out to be redirects to articles of the census. */
  resolvedCount = 0;
  /** The reason for each title that was tried, in case it stays missing. */
  private readonly reasons = new Map<string, string>();
  /** The page that each title has turned out to lead to. */
  private readonly targets = new Map<string, LinkTarget>();
  private confirmationId?: number;

  constructor(
    private readonly dataset: WritableDataset,
    private readonly progress: ProgressTracker,
  ) {}

  /** Resolves titles until none is left to try, those that stop the most walks first. Returns those that remain. */
  async resolveAll(): Promise<UnresolvedTitle[]> {
    const { file } = this.dataset;
    this.progress.beginStage('resolving');
    await this.rereadUncertainPages();
    // A page that is read again may lead to another missing title.
    for (;;) {
      const missing = listMissingTitles(file);
      const untried = missing.filter(({ title }) => !this.reasons.has(title));
      if (untried.length === 0)
        return missing.map(({ title, walkCount }) => ({
          title,
          walks: walkCount,
          reason: this.reasons.get(title) ?? '',
        }));
      this.progress.add({ total: untried.length });
      const chunkSize = MAX_TITLES_PER_REQUEST * Math.ceil((file.getMaxPageId() + 1) / PAGES_PER_CHECKPOINT_REQUEST);
      for (const chunk of splitIntoChunks(untried, chunkSize))
        await this.lookUpTitles(chunk).finally(() => this.relinkPages(chunk));
    }
  }

  private async lookUpTitles(missing: readonly MissingTitle[]): Promise<void> {
    const { file, source, clock } = this.dataset;
    const titles: string[] = [];
    for (const { title } of missing) {
      // An interrupted run may have stored the redirect, and not yet have changed the pages.
      const redirect = file.findRedirect(title);
      const target = redirect && this.findArticle(redirect.page_title);
      if (target) this.targets.set(title, target);
      else titles.push(title);
    }
    this.progress.add({ done: missing.length - titles.length });
    for (const batch of splitIntoChunks(titles, MAX_TITLES_PER_REQUEST)) {
      const readAt = new Date(clock.now()).toISOString();
      const statuses = await source.getStatuses?.(batch);
      file.transaction(() => {
        for (const title of batch) {
          const status = statuses?.get(title);
          const target = status && 'article' in status ? this.findArticle(status.article) : undefined;
          if (target) {
            file.insert('redirects', { title, page_title: target.title, read_at: readAt });
            this.targets.set(title, target);
          } else this.reasons.set(title, describeStatus(title, status));
        }
      });
      this.progress.add({ done: batch.length });
    }
  }

  /** An exact title needs only the index, and not the page's row. */
  private findArticle(title: string): LinkTarget | undefined {
    const { file } = this.dataset;
    const id = file.findPageId(title);
    return id === undefined ? file.resolveTitle(title) : { id, title };
  }

  /** Points each page that links to a resolved title at that title's article. */
  private async relinkPages(missing: readonly MissingTitle[]): Promise<void> {
    const { file } = this.dataset;
    const linkTargets = new Map<number, LinkTarget>();
    const ambiguous: PageRecord[] = [];
    for (const { title, pageIds } of missing) {
      const target = this.targets.get(title);
      if (!target) continue;
      this.resolvedCount++;
      this.reasons.set(title, 'choosing the link takes the source file of the census, which is gone');
      for (const id of pageIds) {
        // A link that leads back to its page, or to an article that an earlier link leads to, does not count.
        if (target.id === id || decodeRule(file.metadata.rule).nth > 1)
          ambiguous.push(file.toPage(file.getRowById(id)));
        else linkTargets.set(id, target);
      }
    }
    this.storePages(await this.rereadPages(ambiguous), linkTargets);
  }

  /** Under `nth=N`, a census counts a missing title as a distinct article, and marks a later link as not sure. */
  private async rereadUncertainPages(): Promise<void> {
    const { file } = this.dataset;
    if (decodeRule(file.metadata.rule).nth === 1) return;
    const { next, linkConfidence, getPage } = loadGraph(file);
    const ids = next.keys().filter((id) => next[id] >= 0 && linkConfidence[id] === PARTLY_READ);
    this.storePages(await this.rereadPages(ids.map(getPage).toArray()));
  }

  /** Reads pages from the census's source file. The result omits those that it no longer has in the same revision. */
  private async rereadPages(pages: readonly PageRecord[]): Promise<RepairedPage[]> {
    const { file } = this.dataset;
    const paths = listSourceFiles(file).map(({ path }) => path);
    if (paths.length === 0 || !paths.every((path) => existsSync(path))) return [];
    const results: RepairedPage[] = [];
    for (const batch of splitIntoChunks(pages, REREAD_BATCH_SIZE)) {
      const titles = batch.map(({ title }) => title);
      const articles = await readArticles(paths, titles);
      for (const page of batch) {
        const article = articles.get(page.title);
        if (article?.revision === page.revision)
          results.push(await rereadCensusPage(file, page, { article, readAt: page.readAt }));
      }
    }
    return results;
  }

  private storePages(pages: readonly RepairedPage[], linkTargets?: ReadonlyMap<number, LinkTarget>): void {
    const { file, clock } = this.dataset;
    if (pages.length === 0 && !linkTargets?.size) return;
    const counts = { checked: 0, repaired: this.resolvedCount, sampled: 0, agreed: 0, unconfirmable: 0 };
    const row = { rowid: this.confirmationId ?? null, confirmed_at: new Date(clock.now()).toISOString(), ...counts };
    this.confirmationId = file.insert('confirmations', row, 'REPLACE');
    repairCensus(file, pages, linkTargets);
  }
}

function describeStatus(title: string, status: TitleStatus | undefined): string {
  if (!status) return 'the wiki did not answer for it';
  if ('miss' in status)
    return status.miss === 'red link' ? 'the wiki has no such page' : `not an article: ${status.miss}`;
  return status.article === title
    ? 'an article that the file lacks'
    : `leads to "${status.article}", which the file lacks`;
}

function* splitIntoChunks<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let offset = 0; offset < items.length; offset += size) yield items.slice(offset, offset + size);
}
