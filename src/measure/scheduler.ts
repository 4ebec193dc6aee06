import { runConcurrently } from '../concurrency.js';
import { PhiloError } from '../errors.js';
import type { PageRecord } from '../graph/page.js';
import { findPreviousPage } from '../store/measurements.js';
import { listSuspectTemplates } from '../store/walk-events.js';
import type { WritableFile } from '../store/writable-file.js';
import { urlToTitle } from '../titles/titles.js';
import { PageReadError } from '../traversal/page-loader.js';
import { AccessDeniedError, DataUnavailableError, type PageSource } from '../traversal/page-source.js';
import { type PageCache, Walker, type WalkerOptions } from '../traversal/walker.js';
import type { LinkComparison } from './link-verifier.js';
import type { ProgressTracker } from './progress.js';
import { Recorder } from './recorder.js';

/** Concurrent walks. `quick` needs 500 to fill batches of 50 titles. */
const CONCURRENCY = { rendered: 24, quick: 500 };
/** If this many pages fail while no request succeeds, the wiki is down. */
const MAX_OUTAGE_FAILURES = 8;
/** A page is walked again if its link's target is moved or deleted meanwhile, but that can't go on indefinitely. */
const MAX_ATTEMPTS = 10;

/** A page that could not be read. */
export interface Failure {
  title: string;
  reason: string;
  /** Set if a retry won't help, because the source lacks the data. */
  lasting?: true;
}

export interface SchedulerOptions extends Pick<WalkerOptions, 'clock' | 'responseCache'> {
  quick: boolean;
  progress: ProgressTracker;
  signal?: AbortSignal;
}

/** Runs concurrent walks, and stores their pages. A page that fails ends only its own walks; any other error ends all. */
export class WalkScheduler implements Disposable {
  readonly walker: Walker;
  readonly failures = new Map<string, Failure>();
  private readonly recorder: Recorder;
  private readonly previouslyFailedTitles: Set<string>;
  /** Pages that a walk of the current round is reading. Another walk that reaches one of them can stop. */
  private readonly claimedTitles = new Set<string>();
  /** Pages that are not retried in this run, because they or their link's target failed. */
  private readonly blockedTitles = new Set<string>();
  private outageFailureCount = 0;

  constructor(
    private readonly file: WritableFile,
    private readonly source: PageSource,
    private readonly options: SchedulerOptions,
  ) {
    this.recorder = new Recorder(file, () => this.walker.loader.getTimestamp(), source.readLead !== undefined);
    this.previouslyFailedTitles = file.listFailedTitles();
    const { rule } = file.metadata;
    this.walker = new Walker(source, {
      ...options,
      rule,
      suspectTemplates: listSuspectTemplates(file),
      cache: createPageCache(file),
      onEvent: this.recorder.add,
    });
  }

  /** Whether a page has failed for the first time, so that a retry may succeed. */
  get hasNewFailures(): boolean {
    return this.failures.values().some((failure) => this.isNewFailure(failure));
  }

  /** Walks from `titles`, and from every start or link whose page is not stored, until there is none. */
  async walk(titles: readonly string[] = []): Promise<void> {
    const attempts = new Map<string, number>();
    for (let round = this.listPendingTitles(titles); round.length > 0; round = this.listPendingTitles()) {
      const isFirstRound = attempts.size === 0;
      for (const title of round) attempts.set(title, (attempts.get(title) ?? 0) + 1);
      const stuckTitle = round.find((title) => Number(attempts.get(title)) > MAX_ATTEMPTS);
      if (stuckTitle !== undefined)
        throw new PhiloError(
          `The walk makes no progress: "${stuckTitle}" is still unread after ${MAX_ATTEMPTS} rounds.`,
          {
            code: 'no_progress',
            hint: "Check that the wiki's URLs match the article path that its API reports.",
          },
        );
      this.claimedTitles.clear();
      await this.runJobs(round, (title) => this.walkFrom(title), isFirstRound);
    }
  }

  /** Reads pages as rendered, and stores their links. The result omits a page that fails. */
  async verifyPages(pages: readonly PageRecord[], showProgress: boolean): Promise<LinkComparison[]> {
    const comparisons: LinkComparison[] = [];
    const verify = async (stored: PageRecord): Promise<void> => {
      const rendered = await this.walker.verifyPage(stored);
      comparisons.push({ stored, next: rendered?.revision === stored.revision ? rendered.next : undefined });
    };
    await this.runJobs(pages, verify, showProgress);
    return comparisons;
  }

  [Symbol.dispose](): void {
    this.recorder.close();
  }

  private listPendingTitles(titles: readonly string[] = []): string[] {
    const toTitle = (url: string): string => urlToTitle(url, this.file.metadata.site) ?? url;
    const pending = new Set([...titles, ...this.file.listUnreadUrls().map(toTitle)]);
    return [...pending.difference(this.blockedTitles)];
  }

  private async runJobs<Item>(items: readonly Item[], job: (item: Item) => Promise<void>, showProgress: boolean) {
    const { quick, progress, signal } = this.options;
    const runJob = async (item: Item): Promise<void> => {
      await job(item).catch((error: unknown) => this.handleError(error));
      progress.add({ done: Number(showProgress) });
    };
    progress.add({ total: showProgress ? items.length : 0 });
    await runConcurrently(items, runJob, CONCURRENCY[quick && this.source.readLead ? 'quick' : 'rendered'], signal);
    this.recorder.flush();
  }

  private async walkFrom(startTitle: string): Promise<void> {
    const { claimedTitles, blockedTitles, file, options } = this;
    let currentTitle = startTitle;
    const claim = (title: string): boolean => {
      const isKnown = claimedTitles.has(title) || blockedTitles.has(title) || file.findPageId(title) !== undefined;
      if (!isKnown) claimedTitles.add(title);
      options.progress.add({ memoHits: Number(isKnown) });
      currentTitle = title;
      return !isKnown;
    };
    try {
      const start = await this.walker.find(startTitle);
      if ('article' in start) await Array.fromAsync(this.walker.follow(start.article, claim));
    } catch (error) {
      blockedTitles.add(currentTitle);
      throw error;
    }
  }

  /** Records a page's failure. Throws any other error, and a failure that affects all pages. */
  private handleError(error: unknown): void {
    if (!(error instanceof PageReadError)) throw error;
    const { title, reason, duringOutage } = error;
    if (this.failures.has(title)) return;
    const failure: Failure = { title, reason: reason.message };
    if (reason instanceof DataUnavailableError) failure.lasting = true;
    this.failures.set(title, failure);
    this.file.recordFailure(title, reason.message, this.walker.loader.getTimestamp());
    if (!this.isNewFailure(failure)) return;
    if (reason instanceof AccessDeniedError) throw reason;
    this.outageFailureCount = duringOutage ? this.outageFailureCount + 1 : 0;
    if (this.outageFailureCount >= MAX_OUTAGE_FAILURES)
      throw new PhiloError(`The wiki has stopped answering: ${reason.message}.`, {
        code: 'wiki_unavailable',
        hint: 'Run the same command to resume.',
      });
  }

  private isNewFailure({ title, lasting }: Failure): boolean {
    return !lasting && !this.previouslyFailedTitles.has(title);
  }
}

function createPageCache(file: WritableFile): PageCache {
  return {
    getLookup(title) {
      if (file.findPageId(title) !== undefined || file.findDraft(title)) return { kind: 'article' };
      const to = file.findRedirect(title)?.page_title;
      return to === undefined ? undefined : { kind: 'redirect', to };
    },
    getPage: (title) => file.findDraft(title),
    getPreviousPage: (title) => findPreviousPage(file, title),
  };
}
