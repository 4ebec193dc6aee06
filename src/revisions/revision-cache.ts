import { setImmediate as nextTurn } from 'node:timers/promises';
import DataLoader from 'dataloader';
import PQueue from 'p-queue';
import { PhiloError } from '../errors.js';
import type { Rule } from '../rule/terms.js';
import { UNRECORDED_REVISION } from '../sources/history.js';
import {
  type CachedRevision,
  findMoves,
  getTimeBeforeSecond,
  type KeyRange,
  listSummaryTitles,
  MAX_KEY,
  type ParsedRevision,
  type RevisionKey,
  type TitleHistory,
  toRevisionKey,
} from '../sources/revision.js';
import type { Rendering, RevisionStore } from '../store/revisions.js';
import { isInOtherNamespace, type Site } from '../titles/titles.js';
import type { Revision, RevisionText, TextScope, WikiHistory } from '../traversal/wiki-history.js';
import { EMPTY_REVISION, hasLinks, parseRevision } from './revision-parser.js';
import { WikiLogs } from './wiki-logs.js';

/** Concurrent revision reads. This fills the batches of texts, and bounds the texts in memory. */
const READ_CONCURRENCY = 300;
const MAX_CACHED_TEXTS = 1000;

export interface RevisionCacheOptions {
  history: WikiHistory;
  site: Site;
  rule: Rule;
  /** The earliest time that will be looked up. */
  since: string;
  /** Without one, nothing outlives the cache. */
  store?: RevisionStore;
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
  onProgress?: (counts: RevisionCache['counts']) => void;
}

/** A wiki's revisions from some time on. It requests only what its store lacks, and never caches a failure. */
export class RevisionCache {
  /** Titles and revisions that are known to be needed, and how many of them are done. */
  readonly counts = { titles: 0, titlesListed: 0, revisions: 0, revisionsRead: 0 };
  readonly logs: WikiLogs;
  private readonly latestRevisions: DataLoader<string, Revision | null>;
  private readonly titles = new Map<string, { isFull: boolean; promise: Promise<TitleHistory> }>();
  /** By title, text and count. A revert has the text of an earlier revision, which is not read again. */
  private readonly pendingParses = new Map<string, Promise<ParsedRevision>>();
  private readonly texts = new Map<string, RevisionText>();
  private readonly renderings = new Map<string, Rendering | undefined>();
  private readonly readQueue = new PQueue({ concurrency: READ_CONCURRENCY });
  private readonly pageQueue = new PQueue({ concurrency: 1 });
  private readonly unreadIds = new Set<number>();
  private readonly disposal = new AbortController();

  constructor(readonly options: RevisionCacheOptions) {
    const { history, store, since, onNotice } = options;
    // A dump may have been replaced by one that has other texts under the same ids, and it is quick to read again.
    if (history.getEndTime) store?.clear();
    this.logs = new WikiLogs(history, since, onNotice);
    this.latestRevisions = new DataLoader((titles) => this.loadLatestRevisions(titles), {
      batchScheduleFn: (dispatch) => void (history.waitForIdle?.() ?? nextTurn()).then(dispatch),
    });
  }

  /** Saves what has been read, and stops the reads that a failure has left in the queue. */
  [Symbol.dispose](): void {
    this.disposal.abort();
    this.options.store?.flush();
  }

  throwIfAborted(): void {
    this.options.signal?.throwIfAborted();
    this.disposal.signal.throwIfAborted();
  }

  /** The titles that have been looked up. */
  listTitles(): string[] {
    return [...this.titles.keys()];
  }

  /** Looks up, in full batches, titles that would otherwise come up a few at a time. */
  async prefetch(titles: readonly string[]): Promise<void> {
    await Promise.all(titles.map((title) => this.latestRevisions.load(title)));
  }

  /** If `isFull`, it has all revisions from `since` on. Otherwise it may have only the latest. */
  getTitle(title: string, isFull = true): Promise<TitleHistory> {
    const cached = this.titles.get(title);
    if (cached && (cached.isFull || !isFull)) return cached.promise;
    const promise = Promise.resolve(cached?.promise).then((partial) => this.updateTitle(title, isFull, partial));
    this.titles.set(title, { isFull, promise });
    promise.catch(() => {
      this.titles.delete(title);
      this.latestRevisions.clear(title);
    });
    return promise;
  }

  /**
   * Reads the revisions that were current in a range, if they have fewer than `count` candidates. Pages are queued one
   * by one, so that few reads are pending at once. A read that `isUrgent` goes first.
   */
  async read(page: TitleHistory, range: KeyRange, count: number, isUrgent = false): Promise<void> {
    const { readQueue, unreadIds, counts } = this;
    const unread = listRevisionsIn(page, range).filter(({ parsed }) => !hasLinks(parsed, count));
    if (unread.length === 0) return;
    for (const { id } of unread) unreadIds.add(id);
    counts.revisions = counts.revisionsRead + unreadIds.size;
    const parsedBySha1 = new Map(
      page.revisions.flatMap(({ sha1, parsed }) => (sha1 && parsed?.links ? [[sha1, parsed]] : [])),
    );
    const readRevision = async (revision: CachedRevision): Promise<void> => {
      this.throwIfAborted();
      const known = [revision.parsed, parsedBySha1.get(revision.sha1 ?? '') ?? null].find((parsed) =>
        hasLinks(parsed, count),
      );
      const parsed = known ?? (await this.parse(page.title, revision, count));
      this.throwIfAborted();
      if (!hasLinks(revision.parsed, count)) revision.parsed = parsed;
      if (revision.sha1) parsedBySha1.set(revision.sha1, parsed);
      this.options.store?.saveRevision(page.title, revision);
      this.options.store?.flushIfDue();
      if (unreadIds.delete(revision.id)) this.increment('revisionsRead');
    };
    const enqueue = (): Promise<void>[] =>
      unread.map((revision) => readQueue.add(() => readRevision(revision), { priority: Number(isUrgent) }));
    const enqueueInTurn = (): Promise<Promise<void>[]> => readQueue.onSizeLessThan(READ_CONCURRENCY).then(enqueue);
    await Promise.all(isUrgent ? enqueue() : await this.pageQueue.add(enqueueInTurn));
  }

  /** Recent texts are kept, because a text is often needed again right after it has been parsed. */
  async getText(id: number, scope: TextScope): Promise<RevisionText> {
    const key = `${id} ${scope}`;
    const text = this.texts.get(key) ?? (await this.options.history.getText(id, scope));
    this.texts.set(key, text);
    const [oldestKey] = this.texts.keys();
    if (this.texts.size > MAX_CACHED_TEXTS) this.texts.delete(oldestKey);
    return text;
  }

  getRendering(hash: string): Rendering | undefined {
    return this.renderings.getOrInsertComputed(hash, () => this.options.store?.loadRendering(hash));
  }

  setRendering(hash: string, rendering: Rendering): void {
    this.throwIfAborted();
    this.renderings.set(hash, rendering);
    this.options.store?.saveRendering(hash, rendering);
  }

  private parse(title: string, { id, sha1 }: Revision, count: number): Promise<ParsedRevision> {
    const { history, site, rule } = this.options;
    const options = { site, rule, canRender: !!history.render, getText: (scope: TextScope) => this.getText(id, scope) };
    const key = `${title}|${sha1 ?? id}|${count}`;
    return this.pendingParses.getOrInsertComputed(key, () =>
      parseRevision(title, count, options).finally(() => this.pendingParses.delete(key)),
    );
  }

  private async loadLatestRevisions(titles: readonly string[]): Promise<(Revision | null | Error)[]> {
    const revisions = await this.options.history.getLatestRevisions(titles);
    const createError = (title: string): Error =>
      new PhiloError(`The wiki's response left out "${title}".`, { hint: 'Run the same command to try again.' });
    return titles.map((title) => (revisions.has(title) ? (revisions.get(title) ?? null) : createError(title)));
  }

  private async updateTitle(title: string, isFull: boolean, partial?: TitleHistory): Promise<TitleHistory> {
    const { history, since, store, site } = this.options;
    const latest = await this.latestRevisions.load(title);
    const isAlias = latest?.id === UNRECORDED_REVISION.id;
    const mayBeRestored = isFull && !isAlias && (await this.logs.mayHaveBeenRestored(title));
    this.throwIfAborted();
    const stored = partial ?? (history.getEndTime ? undefined : store?.loadTitle(title, since));
    const last = stored?.revisions.at(-1);
    // A missing article may have been created and deleted again since its log was stored.
    const isLogStale = stored?.log === null || (!latest && !isInOtherNamespace(title, site.namespaces));
    const isReusable = stored && stored.since <= since && !mayBeRestored && !(isLogStale && this.logs.isAvailable);
    if (stored && (isReusable || !isFull) && last?.id === latest?.id && !isAlias) return stored;

    this.increment('titles');
    const extended = isReusable && latest && last && !isAlias ? await this.extendTitle(stored, last) : undefined;
    const page =
      extended ?? (isFull ? await this.fetchTitle(title, latest, mayBeRestored) : createPartialHistory(title, latest));
    if (!extended) this.replaceTitle(page, isAlias ? undefined : stored);
    this.increment('titlesListed');
    return page;
  }

  /** Stores a title's new history. The revisions that the `previous` one had too need not be read again. */
  private replaceTitle(page: TitleHistory, previous: TitleHistory | undefined): void {
    const parsedByKey = new Map(previous?.revisions.map(({ key, parsed }) => [key, parsed]));
    for (const revision of page.revisions) revision.parsed = parsedByKey.get(revision.key) ?? revision.parsed;
    this.throwIfAborted();
    this.options.store?.saveTitle(page);
  }

  /** Appends the revisions after `last`. Returns undefined if the page has been moved, or another has taken its title. */
  private async extendTitle(page: TitleHistory, last: CachedRevision): Promise<TitleHistory | undefined> {
    const revisions = await this.options.history.listRevisions(page.title, getTimeBeforeSecond(last.time));
    const lastIndex = revisions.findIndex(({ id }) => id === last.id);
    if (lastIndex < 0 || findMoves(page.title, revisions.slice(lastIndex)).length > 0) return undefined;
    const added = revisions.slice(lastIndex + 1).map(toCachedRevision);
    for (const revision of added) this.options.store?.saveRevision(page.title, revision);
    return { ...page, revisions: [...page.revisions, ...added] };
  }

  /** A page that has not been edited from `since` on costs no request. */
  private async fetchTitle(title: string, latest: Revision | null, mayBeRestored: boolean): Promise<TitleHistory> {
    const { history, since } = this.options;
    const revisions = !latest ? [] : latest.time <= since ? [latest] : await history.listRevisions(title, since);
    const moves = findMoves(title, revisions);
    const hadTitleThroughout = revisions[0]?.time <= since && moves.length === 0 && !mayBeRestored;
    // The deletion that a restoration undoes may be older than `since`.
    const logSince = mayBeRestored ? UNRECORDED_REVISION.time : since;
    const log = hadTitleThroughout ? [] : await this.logs.listEntries(title, logSince);
    const [from, to = null] = listSummaryTitles(revisions[0]);
    return {
      title,
      since,
      revisions: revisions.map(toCachedRevision),
      moves,
      movedTo: from === title ? to : null,
      log,
    };
  }

  private increment(counter: keyof RevisionCache['counts']): void {
    this.counts[counter]++;
    this.options.onProgress?.(this.counts);
  }
}

function createPartialHistory(title: string, latest: Revision | null): TitleHistory {
  const revisions = latest ? [toCachedRevision(latest)] : [];
  return { title, since: latest?.time ?? MAX_KEY, revisions, moves: [], movedTo: null, log: [] };
}

/** A revision that is known to be an article starts with an empty, incomplete list of links. */
function toCachedRevision(revision: Revision): CachedRevision {
  const { redirect } = revision;
  const parsed = redirect === undefined ? null : { ...EMPTY_REVISION, redirect, links: redirect === null ? [] : null };
  return { ...revision, key: toRevisionKey(revision), parsed };
}

/** The index of the revision that was current at `key`, or -1. */
export function findRevisionIndex({ revisions }: TitleHistory, key: RevisionKey): number {
  let [low, high] = [0, revisions.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (revisions[middle].key <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The revision that was current at `from`, and the later ones before `to`. */
export function listRevisionsIn(page: TitleHistory, [from, to]: KeyRange): CachedRevision[] {
  const [first, last] = [findRevisionIndex(page, from), findRevisionIndex(page, to)];
  const end = last > first && page.revisions[last].key === to ? last : last + 1;
  return page.revisions.slice(Math.max(first, 0), end);
}
