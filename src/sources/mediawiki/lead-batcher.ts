import { PhiloError } from '../../errors.js';
import { BUCKET_CAPACITY } from '../../http/throttle.js';
import { PAGE_CONCURRENCY } from '../../http/wikimedia.js';
import { readWikitextEvents } from '../../rule/wikitext/reader.js';
import type { Site } from '../../titles/titles.js';
import { AccessDeniedError, ConnectionError, type PageContent } from '../../traversal/page-source.js';
import type { Api } from './api.js';
import {
  lookUpTitles,
  MAX_TITLES_PER_REQUEST,
  PROPERTY_PARAMETERS,
  type TitleLookup,
  toPageProperties,
} from './lookup.js';

const LEAD_PARAMETERS = {
  ...PROPERTY_PARAMETERS,
  prop: `revisions|${PROPERTY_PARAMETERS.prop}`,
  rvprop: 'content|ids',
  rvslots: 'main',
  rvsection: '0',
};
/** Fewer pages than this cost about as much as one API request, and their links need no verification. */
const MIN_BATCH_SIZE = 3;
/** If a batch is delayed or pending for this long, page requests serve the queue. Waiting for other wikis' batches takes less. */
const BATCH_TIMEOUT_MS = 2000;
/** How long batches are suspended after the first, second, … consecutive failure. */
const BACKOFF_MS = [0, 10_000, 30_000, 120_000, 300_000];
/** The CDN's token bucket is nearly full above this level, so tokens that are not spent would be lost. */
const SAVED_TOKENS = BUCKET_CAPACITY - 15;

interface LeadRequest {
  title: string;
  resolve(content: PageContent | Promise<PageContent>): void;
}

/** Reads leads as wikitext, 50 in a request. While the API is slow or failing, it reads rendered pages instead. */
export class LeadBatcher {
  /** Last in, first out: walks in progress end before new ones begin, so that the interim share is meaningful. */
  private readonly queue: LeadRequest[] = [];
  private state: 'idle' | 'busy' | 'slow' = 'idle';
  private pendingPageCount = 0;
  private failureCount = 0;
  private suspendedUntil = -Infinity;
  private isDispatchScheduled = false;

  constructor(
    private readonly api: Api,
    private readonly site: Site,
    private readonly fetchPage: (title: string) => Promise<PageContent>,
  ) {}

  readLead(title: string): Promise<PageContent> {
    this.scheduleDispatch();
    return new Promise((resolve) => this.queue.push({ title, resolve }));
  }

  /** All page requests pass through here, so that `pendingPageCount` shows whether there is capacity for more. */
  async readPage(title: string): Promise<PageContent> {
    this.pendingPageCount++;
    try {
      return await this.fetchPage(title);
    } finally {
      this.pendingPageCount--;
      this.scheduleDispatch();
    }
  }

  /** Waits for the next turn of the event loop, so that all walks that resume together join the queue first. */
  private scheduleDispatch(): void {
    if (this.isDispatchScheduled) return;
    this.isDispatchScheduled = true;
    setTimeout(() => {
      this.isDispatchScheduled = false;
      this.dispatch();
    });
  }

  private dispatch(): void {
    if (this.state === 'idle' && this.isBatchDue()) void this.readBatch();
    while (this.state !== 'busy' && this.pendingPageCount < PAGE_CONCURRENCY && !this.isSavingTokens()) {
      const request = this.queue.pop();
      if (!request) return;
      request.resolve(this.readPage(request.title));
    }
  }

  /**
   * While a full batch waits for the API, pages take only the tokens that the bucket can't hold. The rest are saved for
   * the pages of later batches that must be rendered anyway.
   */
  private isSavingTokens(): boolean {
    if (this.state !== 'slow' || this.queue.length < MAX_TITLES_PER_REQUEST) return false;
    const limiter = this.api.connection.transport.wikiLimiters.get(this.api.url, 'pages');
    return limiter.countTokens() - this.pendingPageCount <= SAVED_TOKENS;
  }

  /** A batch costs the same whatever its size, so while page requests are backlogged it waits for more titles. */
  private isBatchDue(): boolean {
    const backlog = this.pendingPageCount - PAGE_CONCURRENCY;
    const minSize = Math.min(Math.max(backlog, MIN_BATCH_SIZE), MAX_TITLES_PER_REQUEST);
    return this.queue.length >= minSize && this.api.connection.transport.clock.monotonicNow() >= this.suspendedUntil;
  }

  private async readBatch(): Promise<void> {
    const { clock, signal, wikiLimiters } = this.api.connection.transport;
    const delay = wikiLimiters.get(this.api.url, 'api').getNextDelay();
    this.state = delay.ms > BATCH_TIMEOUT_MS ? 'slow' : 'busy';
    // It repeats, because the tokens for page requests accumulate during a long delay.
    const timer = setInterval(() => {
      this.state = 'slow';
      this.dispatch();
    }, BATCH_TIMEOUT_MS);
    let batch: LeadRequest[] = [];
    try {
      // Titles are dequeued only when they can be sent, so that none waits out a pause and the batch is full.
      wikiLimiters.reportDelay(this.api.url, delay);
      if (delay.ms > 0) await clock.sleep(delay.ms, signal);
      batch = this.queue.splice(-MAX_TITLES_PER_REQUEST);
      const titles = batch.map(({ title }) => title);
      const lookups = await lookUpTitles(this.api, titles, LEAD_PARAMETERS);
      for (const { title, resolve } of batch) resolve(this.toContent(lookups.get(title)) ?? this.readPage(title));
      this.failureCount = 0;
    } catch (error) {
      // Page requests give the same links, only more slowly.
      const canFallBack = error instanceof PhiloError && !(error instanceof AccessDeniedError);
      if (canFallBack) this.queue.push(...batch);
      else for (const { resolve } of batch) resolve(Promise.reject(toFatalError(error)));
      this.suspendedUntil = clock.monotonicNow() + BACKOFF_MS[Math.min(this.failureCount++, BACKOFF_MS.length - 1)];
    } finally {
      clearInterval(timer);
      this.state = 'idle';
      this.scheduleDispatch();
    }
  }

  private toContent(lookup: TitleLookup | undefined): PageContent | undefined {
    if (!lookup || 'unanswered' in lookup) return undefined;
    if ('miss' in lookup) return { kind: 'none', miss: lookup.miss };
    const { title, revisions } = lookup.page;
    const wikitext = revisions.at(0)?.slots?.main.content;
    if (wikitext === undefined) return undefined;
    const events = () => readWikitextEvents(wikitext, this.site, title);
    const pageProperties = toPageProperties(lookup.page);
    return { kind: 'article', title, revision: revisions[0].revid, markup: 'wikitext', ...pageProperties, events };
  }
}

/** A refusal by the API is not the failure of any one page. */
const toFatalError = (error: unknown): unknown =>
  error instanceof AccessDeniedError ? new ConnectionError(error.message, { hint: error.rawHint }) : error;
