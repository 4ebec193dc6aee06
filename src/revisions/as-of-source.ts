import { formatTime } from '../dates.js';
import { UsageError } from '../errors.js';
import { DEFAULT_RULE, type Rule } from '../rule/terms.js';
import { readWikitextEvents } from '../rule/wikitext/reader.js';
import { requireHistory } from '../sources/history.js';
import { getTimeBeforeSecond, type RevisionKey, toKeyAfter, toRevisionKey } from '../sources/revision.js';
import { isInOtherNamespace } from '../titles/titles.js';
import { DataUnavailableError, type PageContent, type PageSource } from '../traversal/page-source.js';
import { Cursor } from './cursor.js';
import { Renderer, readOldHtmlEvents } from './renderer.js';
import { RevisionCache } from './revision-cache.js';
import { HIDDEN_TEXT_REASON } from './revision-parser.js';
import { findTitle, findTitleOwner, loadRevision } from './title-owner.js';

const START_BATCH_SIZE = 50;

export interface AsOfOptions {
  /** The last of that second's edits that counts. */
  revision?: number;
  /** The rule whose link decides whether a page is rendered. A caller with another rule may need more renderings. */
  rule?: Rule;
  /** The local time. A live wiki's own clock overrides it. */
  now: number;
  onNotice?: (message: string) => void;
}

/** A wiki as it stood at `asOf`, under the titles of then. Throws a UsageError if it has no revisions, or that is to come. */
export async function createAsOfSource(
  present: PageSource,
  asOf: string,
  { revision, rule = DEFAULT_RULE, now, onNotice }: AsOfOptions,
): Promise<PageSource & { asOf: string }> {
  const history = await requireHistory(present);
  const wikiNow = (await present.getClock?.())?.now() ?? now;
  // The wiki's clock is known only to the second.
  if (Date.parse(asOf) > wikiNow + 1000)
    throw new UsageError(`${formatTime(asOf)} is not over yet.`, {
      hint: 'Name an earlier day or time, or none for the present.',
    });
  const { id, site, scope } = present;
  const cache = new RevisionCache({ history, site, rule, since: getTimeBeforeSecond(asOf), onNotice });
  const pages = new AsOfPages(cache, revision ? toRevisionKey({ time: asOf, id: revision }) : toKeyAfter(asOf));
  return {
    asOf,
    id,
    site,
    scope,
    read: (title) => pages.read(title, false),
    ...(history.render && { readLead: (title: string) => pages.read(title, true) }),
    listRandomTitles(count, seed) {
      if (count > START_BATCH_SIZE && !history.getEndTime)
        onNotice?.('Drawing starts that were articles then. That takes a request for each that has been edited since.');
      return pages.filterArticles(present.listRandomTitles(count, seed), Math.min(count, START_BATCH_SIZE));
    },
    suggestTitles: async (title) => [
      ...new Set(await pages.listArticleTitles([title, ...(await present.suggestTitles(title))])),
    ],
    getPermalink: (revisionId) => present.getPermalink(revisionId),
  };
}

/** The revision cache at one key. */
class AsOfPages {
  private readonly renderer: Renderer;

  constructor(
    private readonly cache: RevisionCache,
    private readonly key: RevisionKey,
  ) {
    this.renderer = new Renderer(cache);
  }

  /** With `prefersWikitext`, the page is rendered only if its wikitext can't be trusted. */
  async read(title: string, prefersWikitext: boolean): Promise<PageContent> {
    const { cache } = this;
    const { site } = cache.options;
    const cursor = new Cursor(this.key);
    if (isInOtherNamespace(title, site.namespaces)) return { kind: 'none', miss: 'other namespace' };
    const owner = await findTitleOwner(cache, title, cursor);
    if (!owner) return { kind: 'none', miss: 'red link' };
    if ('redirect' in owner) return { kind: 'redirect', to: owner.redirect };
    const { id, parsed } = await loadRevision(cache, owner.page, cursor, 1);
    if (typeof parsed?.redirect === 'string')
      return parsed.redirect ? { kind: 'redirect', to: parsed.redirect } : { kind: 'none', miss: 'other wiki' };
    if (!parsed?.links) throw new DataUnavailableError(HIDDEN_TEXT_REASON);
    const article = { kind: 'article', title, revision: id, disambiguation: null } as const;
    const html = await this.renderer.getHtml({ title, id, parsed, count: 1 }, cursor, prefersWikitext);
    if (html !== undefined)
      return { ...article, markup: 'html', events: () => readOldHtmlEvents(html, { site, title }) };
    const text = await cache.getText(id, 'lead');
    if (!text || 'redirect' in text) throw new DataUnavailableError(HIDDEN_TEXT_REASON);
    return { ...article, markup: 'wikitext', events: () => readWikitextEvents(text.wikitext, site, title) };
  }

  /** Yields those of the current articles that were articles then, under their titles of then. */
  async *filterArticles(currentTitles: AsyncIterable<string>, batchSize: number): AsyncGenerator<string> {
    const batch: string[] = [];
    for await (const title of currentTitles)
      if (batch.push(title) >= batchSize) yield* await this.listArticleTitles(batch.splice(0));
    yield* await this.listArticleTitles(batch);
  }

  async listArticleTitles(currentTitles: readonly string[]): Promise<string[]> {
    const { cache } = this;
    const findArticleTitle = async (currentTitle: string): Promise<string[]> => {
      const [page, cursor] = [await cache.getTitle(currentTitle), new Cursor(this.key)];
      const title = await findTitle(cache, page, cursor);
      if (title === null || isInOtherNamespace(title, cache.options.site.namespaces)) return [];
      return (await loadRevision(cache, page, cursor, 0)).parsed?.redirect === null ? [title] : [];
    };
    return (await Promise.all(currentTitles.map(findArticleTitle))).flat();
  }
}
