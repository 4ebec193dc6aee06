import type { HttpClient } from '../../http/client.js';
import { isSuccess, type ResponseHead } from '../../http/headers.js';
import type { NetworkErrorKind } from '../../http/network-error.js';
import type { RateLimiter } from '../../http/rate-limiter.js';
import type { HttpResponse } from '../../http/response.js';
import { retry } from '../../http/retry.js';
import { type CheckOptions, LinkChecker, type RedirectChain } from '../checker.js';
import { HostQueues } from '../host-queues.js';
import { getHostKey } from '../sites.js';
import { createSkipped, formatReason, INVALID_URL, type LinkStatus, OK } from '../verdicts.js';
import { type LinkOptions, LinkRecorder } from './link-recorder.js';
import { getDocumentType, isHtml, type ParseOptions, parsePage, parseStyleSheet, predictHead } from './page-links.js';
import { Robots } from './robots.js';
import type { CrawlScope, ScopeOptions } from './scope.js';
import { parseSitemap, type Sitemap } from './sitemap.js';
import type { CrawlStart } from './start.js';
import type { CrawlEntry, CrawlResult, CrawlState, Route } from './state.js';

const DEFAULT_CONCURRENCY = 8;
const EXTERNAL_CONCURRENCY = 2;
/** The report lists up to this many URLs that a cap or an exclusion left out. More are only counted. */
const MAX_SKIPPED_URLS = 100_000;
/** If the site goes down during the crawl, it is retried after 1, 2, 4 and 8 seconds. */
const MAX_OUTAGE_ATTEMPTS = 5;
/** Errors that leave a URL unverified although it may be a page that works. */
const INTERRUPTIONS = new Set<NetworkErrorKind>([
  'connect-timeout',
  'read-timeout',
  'reset',
  'malformed',
  'network',
  'proxy',
]);

export interface CrawlerOptions extends ScopeOptions, ParseOptions, LinkOptions {
  /** Concurrent requests to the site. Default 8. */
  concurrency?: number;
  /** For a whole request. Default 20. */
  timeoutSeconds?: number;
  /** Requests a second to each host. */
  rate?: number;
  /** Statuses that count as ok, besides 2xx. */
  accept?: readonly number[];
  /** Sent to the start's origin alone, and neither stored nor reported. */
  headers?: Record<string, string>;
  ignoreRobots?: boolean;
  allowPrivate?: boolean;
  onNotice?: (message: string) => void;
}

/** Crawls a site, and records the results in the crawl's state. */
export class Crawler {
  private readonly queues = new HostQueues((host) => this.getConcurrency(host));
  private readonly checker: LinkChecker;
  private readonly recorder: LinkRecorder;
  private readonly robots?: Robots;
  private readonly startHostKey: string;
  private requestCount = 0;
  private siteAvailability?: Promise<boolean>;

  constructor(
    private readonly start: CrawlStart,
    private readonly scope: CrawlScope,
    private readonly state: CrawlState,
    private readonly client: HttpClient,
    private readonly options: CrawlerOptions & { onResult(entry: CrawlEntry): void },
  ) {
    const getLimiter = (url: URL): RateLimiter => this.getLimiter(url);
    const getHeaders = ({ origin }: URL): CrawlerOptions['headers'] =>
      origin === start.url.origin ? options.headers : undefined;
    this.startHostKey = getHostKey(start.url);
    this.checker = new LinkChecker(client, { ...options, getLimiter, getHeaders });
    this.recorder = new LinkRecorder(state, scope, start.staticSite, options, (route, url) => this.add(route, url));
    if (!options.ignoreRobots) this.robots = new Robots(client, this.checker, getLimiter, options.onNotice);
  }

  /** Checks every URL that has no result yet. Rejects if the client's signal aborts. */
  run(): Promise<void> {
    const { state, start, scope } = this;
    const pending = state.entries.filter((entry) => this.isPending(entry));
    this.requestCount = state.entries.length - pending.length;
    for (const entry of pending) {
      if (entry.verdict) state.apply(['result', entry.id, { status: null, verdict: null, reason: null }]);
      this.schedule(entry, URL.parse(entry.url));
    }
    const firstPages = start.staticSite
      ?.listPages(scope.path)
      .filter((url) => url === start.url || scope.isWithin(url)) ?? [start.url];
    for (const url of firstPages)
      if (!state.get(url.href)) this.add({ url: url.href, depth: 0, series: 1, required: url === start.url }, url);
    return this.queues.drain();
  }

  /** Requests the start page again, to distinguish a site that is down or blocks the crawl from a few bad pages. */
  checkStart(): Promise<RedirectChain> {
    return this.checker.check(this.start.url);
  }

  /** A resumed crawl may have other options, so it rechecks skipped URLs, and failures that those options allow. */
  private isPending(entry: CrawlEntry): boolean {
    const { verdict } = entry;
    if (verdict !== 'broken' && verdict !== 'unverified') return verdict !== 'ok';
    return this.state
      .getRedirectChain(entry)
      .some(({ url, status }) => this.scope.isExcluded(url) || this.options.accept?.includes(status ?? 0));
  }

  private getConcurrency(host: string): number {
    return host === this.startHostKey ? (this.options.concurrency ?? DEFAULT_CONCURRENCY) : EXTERNAL_CONCURRENCY;
  }

  private getLimiter(url: URL): RateLimiter {
    const { rate } = this.options;
    const host = getHostKey(url);
    return this.client.getLimiter(host, { concurrency: this.getConcurrency(host), intervalMs: rate ? 1000 / rate : 0 });
  }

  private add(route: Route, url: URL | null): CrawlEntry | undefined {
    const { state, requestCount } = this;
    if (state.entries.length - requestCount >= MAX_SKIPPED_URLS && this.scope.getSkipReason(route, requestCount)) {
      state.apply(['unlisted', 1]);
      return undefined;
    }
    const entry = state.add(route);
    this.schedule(entry, url);
    return entry;
  }

  private schedule(entry: CrawlEntry, url: URL | null): void {
    const skipReason = url
      ? this.scope.getSkipReason(entry, this.requestCount)
      : this.scope.isExcluded(entry.url) && 'excluded';
    if (skipReason || !url) {
      this.saveResult(entry, skipReason ? createSkipped(skipReason) : INVALID_URL, {
        status: null,
        isOutOfScope: Boolean(skipReason),
      });
      return;
    }
    this.requestCount++;
    // Sitemaps are read before the pages that they list. With a limit on depth, each depth is finished before the
    // next, so that a page is first found by its shortest route.
    const canStartNow = entry.required || (entry.depth > 0 && this.options.maxDepth === undefined);
    this.queues[canStartNow ? 'add' : 'addToNextRound'](getHostKey(url), () => this.visit(entry));
  }

  private async visit(entry: CrawlEntry): Promise<void> {
    this.client.signal.throwIfAborted();
    // A redirect may have led here in the meantime.
    if (entry.verdict !== null) return;
    const url = new URL(entry.url);
    const { staticSite } = this.start;
    const chain = await (staticSite?.contains(url) ? staticSite : this.checker).check(url, this.getCheckOptions(entry));
    if (chain.temporary) this.queues.addRetry(getHostKey(url), () => this.revisit(entry, chain));
    else await this.recordChain(entry, chain);
  }

  private async revisit(entry: CrawlEntry, first: RedirectChain): Promise<void> {
    if (entry.verdict !== null) return;
    const { url } = first.urls[0];
    const second = await this.checker.recheck(first, this.getCheckOptions(entry));
    const siteMayBeDown = entry.id > 0 && url.origin === this.start.url.origin && second.temporary;
    const shouldRetryAgain = siteMayBeDown && (await this.waitForSite());
    await this.recordChain(
      entry,
      shouldRetryAgain ? await this.checker.check(url, this.getCheckOptions(entry)) : second,
    );
  }

  private waitForSite(): Promise<boolean> {
    this.siteAvailability ??= retry<boolean>(this.client, async (attempt) => {
      const { temporary } = await this.checkStart();
      return temporary && attempt < MAX_OUTAGE_ATTEMPTS ? { retryInMs: 500 * 2 ** attempt } : { result: !temporary };
    });
    return this.siteAvailability;
  }

  private getCheckOptions({ required }: Pick<Route, 'required'>): CheckOptions {
    return { precheck: this.precheck, shouldReadBody: required ? isSuccess : this.shouldReadBody };
  }

  private readonly precheck = async (url: URL, hasCookies: boolean): Promise<LinkStatus | undefined> => {
    if (this.scope.isExcluded(url.href)) return createSkipped('excluded');
    if (this.scope.isIgnoredExternal(url)) return createSkipped('leads outside the site');
    if (this.robots && !(await this.robots.isAllowed(url))) return createSkipped('disallowed by robots.txt');
    const known = this.state.get(url.href);
    return !hasCookies && known?.verdict && known.verdict !== 'skipped'
      ? { verdict: known.verdict, reason: known.reason }
      : undefined;
  };

  private readonly shouldReadBody = (head: ResponseHead): boolean => {
    if (!isSuccess(head) || !this.scope.isOnSite(head.url)) return false;
    const type = getDocumentType(head);
    if (type === 'css') return this.options.assets === true;
    return type !== 'other' && (this.scope.isWithin(head.url) || this.options.fragments === true);
  };

  /** Each URL of a chain is a row with its own status, and the verdict of the chain's end. */
  private async recordChain(first: CrawlEntry, chain: RedirectChain): Promise<void> {
    const sitemap =
      first.required && chain.verdict === 'ok' && chain.response ? await parseSitemap(chain.response.body) : undefined;
    const { state } = this;
    const { depth, series } = first;
    const entries = chain.urls.map(({ url }) => state.get(url.href) ?? state.add({ url: url.href, depth, series }));
    // A chain may contain one URL twice, and then the later response counts.
    for (const entry of new Set(entries)) {
      const index = entries.lastIndexOf(entry);
      const { status, location } = chain.urls[index];
      const next = entries.at(index + 1);
      if (entry.verdict !== null && (entry.verdict !== 'skipped' || status === null)) continue;
      if (!next) this.recordChainEnd(entry, chain, first.required, sitemap);
      else {
        if (!entry.redirectsTo) state.apply(['links', entry.id, [next.id]]);
        this.saveResult(entry, chain, { status, redirectsTo: next.url, replacesFragment: location?.includes('#') });
      }
    }
  }

  private recordChainEnd(entry: CrawlEntry, chain: RedirectChain, required = false, sitemap?: Sitemap): void {
    const response = chain.verdict === 'ok' ? chain.response : undefined;
    let readAs: CrawlResult['readAs'] = this.isUnreadPage(chain) ? 'failed' : undefined;
    if (sitemap) {
      this.recorder.addSitemap(entry, sitemap);
      readAs = 'sitemap';
    } else if (response && this.getCheckOptions({ required }).shouldReadBody?.(response))
      readAs = this.extractLinks(entry, response, required);
    this.saveResult(entry, response ? OK : chain, { status: chain.head?.status ?? null, readAs });
  }

  /** Whether a network error has kept the crawl from reading what it should have read for links. */
  private isUnreadPage({ head, errorKind, urls }: RedirectChain): boolean {
    if (!errorKind) return false;
    if (!head) return INTERRUPTIONS.has(errorKind) && this.shouldReadBody(predictHead(urls[urls.length - 1].url));
    // A body without a type that is too large or too slow is more likely a download than a page.
    const mayBeDownload = getDocumentType(head) === 'unknown' && ['too-large', 'read-timeout'].includes(errorKind);
    return !mayBeDownload && this.shouldReadBody(head);
  }

  private extractLinks(entry: CrawlEntry, response: HttpResponse, required: boolean): CrawlResult['readAs'] {
    if (!this.scope.isOnSite(response.url)) return undefined;
    if (getDocumentType(response) === 'css' && !required) this.recorder.addPage(entry, parseStyleSheet(response));
    if (!isHtml(response)) return undefined;
    const page = parsePage(response, this.options);
    if (page.anchors) this.state.apply(['anchors', entry.id, page.anchors]);
    if (!required && !this.scope.isWithin(response.url)) return undefined;
    this.recorder.addPage(entry, page);
    return 'page';
  }

  private saveResult(entry: CrawlEntry, linkStatus: LinkStatus, fields: Omit<CrawlResult, 'verdict' | 'reason'>): void {
    const result = { ...fields, verdict: linkStatus.verdict, reason: formatReason(linkStatus) };
    this.state.apply(['result', entry.id, result]);
    this.options.onResult(entry);
  }
}
