import type { PageRecord } from '../graph/page.js';
import type { LinkInterval } from '../graph/timeline.js';
import { resolveLink } from '../rule/resolver.js';
import { DEFAULT_RULE, decodeRule, type Rule } from '../rule/terms.js';
import {
  type CachedRevision,
  type KeyRange,
  MAX_KEY,
  type ParsedRevision,
  type RevisionKey,
  type TitleHistory,
  toKeyAfter,
} from '../sources/revision.js';
import type { StoredLink } from '../store/measured-links.js';
import type { Destination } from '../titles/destination.js';
import { followRedirects } from '../titles/redirects.js';
import { isInOtherNamespace } from '../titles/titles.js';
import { DataUnavailableError } from '../traversal/page-source.js';
import { Cursor, createPresentCursor } from './cursor.js';
import { Renderer } from './renderer.js';
import { findRevisionIndex, listRevisionsIn, type RevisionCache } from './revision-cache.js';
import { EMPTY_REVISION } from './revision-parser.js';
import { findTitle, findTitleOwner, loadRevision, loadTitle } from './title-owner.js';

type ResolvedLink = Pick<LinkInterval, 'link' | 'next' | 'unknown'>;
export type LinkState = ResolvedLink & Pick<LinkInterval, 'kind'>;

const NO_LINK: ResolvedLink = { link: null, next: null, unknown: null };

/** Limits the titles whose past is looked up. A link to any other leads where it does now. */
export interface HistoryScope {
  isFollowed(title: string): boolean;
  getStoredLink(title: string): StoredLink | undefined;
  findStoredPage(title: string): PageRecord | undefined;
  /** Also searches earlier measurements. */
  getLastStoredLink(title: string): StoredLink | undefined;
}

/** A page, a redirect whose page is gone, or a page that redirects. Null if there is nothing under a title. */
type TitleEntry = { page?: string; redirect?: string } | null;

const signatures = new WeakMap<object, string>();
const getSignature = ({ parsed }: CachedRevision): string =>
  parsed ? signatures.getOrInsertComputed(parsed, () => JSON.stringify(parsed)) : '';
const haveSameLinks = (a: CachedRevision, b: CachedRevision): boolean => getSignature(a) === getSignature(b);
const isHidden = ({ parsed }: CachedRevision): boolean => parsed?.links === null && parsed.redirect === null;
const haveSameKind = (a: CachedRevision, b: CachedRevision): boolean =>
  a.parsed?.redirect === b.parsed?.redirect && isHidden(a) === isHidden(b);

/** A page's first link at any time. Each link is resolved as the wiki stood then. */
export class LinkHistory {
  readonly startKey: RevisionKey;
  private readonly renderer: Renderer;

  /** Without a `scope`, the past of every title is looked up. */
  constructor(
    readonly cache: RevisionCache,
    private readonly scope?: HistoryScope,
  ) {
    this.startKey = toKeyAfter(cache.options.since);
    this.renderer = new Renderer(cache, scope?.findStoredPage);
  }

  /**
   * Oldest first, from the start of the range. Neighbours may be equal, and an unknown link is null: `mergeIntervals`
   * deals with both.
   */
  async listIntervals(title: string, range: KeyRange = [this.startKey, MAX_KEY]): Promise<LinkInterval[]> {
    const page = await this.cache.getTitle(title);
    await this.cache.read(page, range, 1);
    const revisions = listRevisionsIn(page, range);
    const changed = revisions.filter((revision, index) => index > 0 && !haveSameLinks(revision, revisions[index - 1]));
    const keys = [range[0], ...changed.map(({ key }) => key), range[1]];
    // Concurrently, so that their requests are batched.
    const parts = keys.slice(1).map((to, index) => this.listIntervalsBetween(title, keys[index], to));
    return (await Promise.all(parts)).flat();
  }

  /** What a page was at the cursor. */
  async getState(title: string, cursor: Cursor): Promise<LinkState> {
    const page = await loadTitle(this.cache, title, cursor);
    const beforeDeletion = this.getLinksBeforeDeletion(page, cursor);
    const titleThen = beforeDeletion ? title : await findTitle(this.cache, page, cursor);
    if (titleThen === null || !this.isArticleTitle(titleThen)) return { ...NO_LINK, kind: 'absent' };
    const revision = beforeDeletion ? undefined : await loadRevision(this.cache, page, cursor, 1, haveSameLinks);
    const kind = (revision ? isRedirect(page, revision) : beforeDeletion?.redirect) ? 'redirect' : 'article';
    try {
      // The link in a file's row has been chosen by the rule already.
      const link = beforeDeletion
        ? this.chooseLink(title, beforeDeletion, DEFAULT_RULE, cursor)
        : this.findLink(page, cursor);
      return { ...(await link), kind };
    } catch (error) {
      if (error instanceof DataUnavailableError) return { ...NO_LINK, kind, unknown: error.message };
      throw error;
    }
  }

  /** Where a link led, and the first page on its way. Unless `isExact`, the past counts from the first followed title on. */
  async locate(link: string, cursor: Cursor, isExact: boolean): Promise<Destination<string> & { firstPage?: string }> {
    let firstPage: string | undefined;
    let hasPast = isExact;
    const destination = await followRedirects<string, Destination<string>>(link, async (title) => {
      if (!this.isArticleTitle(title)) return { miss: 'other namespace' };
      hasPast ||= this.scope?.isFollowed(title) ?? true;
      const entry = await this.getEntry(title, cursor, hasPast);
      if (!entry) return { miss: 'red link' };
      firstPage ??= entry.page;
      return entry.redirect === undefined ? { article: entry.page ?? title } : { redirect: entry.redirect };
    });
    return { ...destination, firstPage };
  }

  /** Reads ever more of the page's candidates, until one is chosen or none is left. */
  private async findLink(page: TitleHistory, cursor: Cursor): Promise<ResolvedLink> {
    const { title } = page;
    for (let count = 1; ;) {
      const revision = await loadRevision(this.cache, page, cursor, count, haveSameLinks);
      const parsed = revision.parsed ?? EMPTY_REVISION;
      const rendered = await this.renderer.getLinks({ title, id: revision.id, parsed, count }, cursor);
      const rule = parsed.redirect === null ? this.cache.options.rule : DEFAULT_RULE;
      const link = await this.chooseLink(title, rendered, rule, cursor);
      if (link.next !== null || rendered.isComplete || !parsed.links) return link;
      count = Math.max(parsed.links.length + 1, count * 2);
    }
  }

  private async chooseLink(title: string, parsed: ParsedRevision, rule: Rule, cursor: Cursor): Promise<ResolvedLink> {
    const { redirect, links, unknown } = parsed;
    const firstPages = new Map<string, string | undefined>();
    const locate = async (link: string): Promise<Destination<string>> => {
      // A skipped link decides the page's link, so its past is always looked up. With `nth`, any link may be skipped.
      let destination = await this.locate(link, cursor, decodeRule(rule).nth > 1);
      if ('miss' in destination || destination.article === title) destination = await this.locate(link, cursor, true);
      firstPages.set(link, destination.firstPage);
      return destination;
    };
    const chosen = await resolveLink(redirect === null ? (links ?? []) : [redirect], { self: title, rule, locate });
    return { link: (chosen && firstPages.get(chosen.link)) ?? null, next: chosen?.article ?? null, unknown };
  }

  private async listIntervalsBetween(title: string, from: RevisionKey, to: RevisionKey): Promise<LinkInterval[]> {
    const intervals: LinkInterval[] = [];
    let origin: Pick<LinkInterval, 'from' | 'cause' | 'edited'> = { from, cause: 'edit', edited: title };
    while (origin.from < to) {
      const cursor = new Cursor(origin.from, to);
      intervals.push({ ...origin, ...(await this.getState(title, cursor)) });
      const { end, cause, edited } = cursor;
      const isTemplate = edited !== null && cause === 'edit' && !this.isArticleTitle(edited);
      origin = { from: end, cause: isTemplate ? 'template' : cause, edited };
    }
    return intervals;
  }

  private async getEntry(title: string, pastCursor: Cursor, hasPast: boolean): Promise<TitleEntry> {
    const { cache, scope } = this;
    const stored = hasPast ? undefined : scope?.getStoredLink(title);
    if (stored) return { page: title, redirect: stored.isRedirect ? (stored.link ?? '') : undefined };
    const cursor = hasPast ? pastCursor : createPresentCursor();
    const beforeDeletion = this.getLinksBeforeDeletion(await loadTitle(cache, title, cursor), cursor);
    if (beforeDeletion) return { page: title, redirect: beforeDeletion.redirect ?? undefined };
    const owner = await findTitleOwner(cache, title, cursor);
    if (!owner || 'redirect' in owner) return owner;
    const { page } = owner;
    const revision = await loadRevision(cache, page, cursor, 0, haveSameKind);
    if (isHidden(revision) && isRedirect(page, revision))
      throw new DataUnavailableError(`the redirect "${page.title}" is hidden`);
    return { page: page.title, redirect: revision.parsed?.redirect ?? undefined };
  }

  /** A page that has been deleted since the file read it has no revisions left. The file's link stands in for them. */
  private getLinksBeforeDeletion({ title, revisions, log }: TitleHistory, cursor: Cursor): ParsedRevision | undefined {
    const next = revisions.length === 0 ? log?.find(({ time }) => toKeyAfter(time) > cursor.key) : undefined;
    const stored = next?.action === 'deleted' && this.scope?.getLastStoredLink(title);
    if (!stored) return undefined;
    const links = stored.link === null ? [] : [stored.link];
    const unknown = `it was deleted on ${next.time.slice(0, 10)}`;
    return { ...EMPTY_REVISION, redirect: stored.isRedirect ? stored.link : null, links, isComplete: true, unknown };
  }

  private isArticleTitle(title: string): boolean {
    return title !== '' && !isInOtherNamespace(title, this.cache.options.site.namespaces);
  }
}

/** A hidden revision is assumed to be of the same kind as the last visible one. */
function isRedirect(page: TitleHistory, revision: CachedRevision): boolean {
  let index = findRevisionIndex(page, revision.key);
  while (index > 0 && isHidden(page.revisions[index])) index--;
  return typeof page.revisions[index].parsed?.redirect === 'string';
}
