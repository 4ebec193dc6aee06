import { PhiloError } from '../../errors.js';
import type { HttpClient } from '../../http/client.js';
import { getTimestamp } from '../../http/clock.js';
import type { RateLimiter } from '../../http/rate-limiter.js';
import { Api } from '../../sources/mediawiki/api.js';
import { Connection } from '../../sources/mediawiki/connection.js';
import type { LiveWiki } from '../../sources/mediawiki/discover.js';
import { lookUpTitles, MAX_TITLES_PER_REQUEST } from '../../sources/mediawiki/lookup.js';
import { LinkChecker, type RedirectChain } from '../checker.js';
import { HostQueues, type Job } from '../host-queues.js';
import { getHostKey } from '../sites.js';
import type { LinkStore } from '../store.js';
import { createSkipped, INVALID_URL, type LinkStatus, OK } from '../verdicts.js';
import { parseArticleLink } from './article-links.js';

const HTTPS_AVAILABLE = 'HTTPS available';
const NO_HTTPS_ERRORS = new Set<LinkStatus['errorKind']>(['no-host', 'refused', 'handshake', 'certificate']);

export interface AuditorOptions {
  waitSeconds: number;
  timeoutSeconds?: number;
  allowPrivate?: boolean;
  wiki?: LiveWiki;
  onChecked?: () => void;
}

interface Article {
  url: URL;
  title: string;
}

/** Checks links, each host in its own queue with a wait between requests, and stores the verdicts. */
export class Auditor {
  private readonly queues = new HostQueues(() => 1);
  private readonly checker: LinkChecker;
  private readonly plan = new Map<string, { jobs: Job[]; requests: number }>();
  /** Hosts that refuse https connections, so that their other links are not tried as https. */
  private readonly httpOnlyHosts = new Set<string>();

  constructor(
    private readonly client: HttpClient,
    private readonly store: LinkStore,
    private readonly options: AuditorOptions,
  ) {
    this.checker = new LinkChecker(client, { ...options, getLimiter: (url) => this.getLimiter(url) });
  }

  /** Plans the checks, and returns the seconds that the busiest host will take. */
  prepare(links: readonly string[], httpsOnly: readonly string[]): number {
    const articlesByApi = new Map<string, Article[]>();
    for (const link of links) {
      const url = URL.parse(link);
      const article = url && parseArticleLink(url, this.options.wiki);
      if (!url) this.saveLink(link, INVALID_URL, '');
      else if (!article) this.planJob(url, () => this.checkLink(url), url.protocol === 'http:' ? 2 : 1);
      else articlesByApi.getOrInsert(article.api, []).push({ url, title: article.title });
    }
    for (const [apiUrl, articles] of articlesByApi) {
      const api = new Api(new Connection(this.client), new URL(apiUrl));
      // `waitSeconds` applies to retries too.
      this.client.wikiLimiters.get(api.url, 'api').setMinInterval(this.options.waitSeconds * 1000);
      for (let offset = 0; offset < articles.length; offset += MAX_TITLES_PER_REQUEST) {
        const batch = articles.slice(offset, offset + MAX_TITLES_PER_REQUEST);
        this.planJob(api.url, () => this.checkArticles(api, batch), 1);
      }
    }
    for (const url of httpsOnly.map((link) => new URL(link))) this.planJob(url, () => this.checkHttps(url), 1);
    const maxRequests = this.plan.values().reduce((max, { requests }) => Math.max(max, requests), 1);
    return (maxRequests - 1) * this.options.waitSeconds;
  }

  run(): Promise<void> {
    const longestFirst = [...this.plan].sort(([, a], [, b]) => b.requests - a.requests);
    for (const [host, { jobs }] of longestFirst) for (const job of jobs) this.queues.add(host, job);
    return this.queues.drain();
  }

  private planJob(url: URL, job: Job, requests: number): void {
    const planned = this.plan.getOrInsert(getHostKey(url), { jobs: [], requests: 0 });
    planned.jobs.push(job);
    planned.requests += requests;
  }

  private getLimiter(url: URL): RateLimiter {
    return this.client.getLimiter(getHostKey(url), { concurrency: 1, intervalMs: this.options.waitSeconds * 1000 });
  }

  private async checkLink(url: URL, first?: RedirectChain): Promise<void> {
    const chain = await (first ? this.checker.recheck(first) : this.checker.check(url));
    if (chain.temporary && !first) return this.queues.addRetry(getHostKey(url), () => this.checkLink(url, chain));
    const redirectedToHttps = chain.urls.some((step) => step.url.href === toHttps(url).href);
    this.saveResult(url, chain, redirectedToHttps ? describeHttps(chain) : null);
  }

  /** An article that the API finds is ok. Any other link is requested, because only a GET can show that it is broken. */
  private async checkArticles(api: Api, articles: Article[]): Promise<void> {
    const titles = articles.map(({ title }) => title);
    const lookups = await this.getLimiter(api.url)
      .schedule((onSent) => lookUpTitles(api, titles, {}).finally(onSent), this.client.signal)
      .catch((error: unknown) => {
        if (!(error instanceof PhiloError)) throw error;
      });
    for (const { url, title } of articles) {
      const lookup = lookups?.get(title);
      if (lookup && 'page' in lookup) this.saveResult(url, OK, api.url.protocol === 'https:' ? HTTPS_AVAILABLE : null);
      else this.queues.add(getHostKey(url), () => this.checkLink(url));
    }
  }

  /** `note` describes the https version, or is null if that is not known yet. */
  private saveResult(url: URL, linkStatus: LinkStatus, note: string | null): void {
    const needsHttpsCheck = linkStatus.verdict === 'ok' && url.protocol === 'http:';
    this.saveLink(url.href, linkStatus, needsHttpsCheck ? note : '');
    if (needsHttpsCheck && note === null) this.queues.add(getHostKey(url), () => this.checkHttps(url));
  }

  private async checkHttps(url: URL): Promise<void> {
    const httpsUrl = toHttps(url);
    const skipHttp = async ({ protocol }: URL): Promise<LinkStatus | undefined> =>
      protocol === 'http:' ? createSkipped('back to http') : undefined;
    const chain = this.httpOnlyHosts.has(httpsUrl.host)
      ? undefined
      : await this.checker.check(httpsUrl, { precheck: skipHttp });
    if (chain?.urls.length === 1 && NO_HTTPS_ERRORS.has(chain.errorKind)) this.httpOnlyHosts.add(httpsUrl.host);
    this.store.saveHttps(url.href, chain ? describeHttps(chain) : '');
  }

  private saveLink(url: string, { verdict, reason, detail }: LinkStatus, https: string | null): void {
    const checked_at = getTimestamp(this.client.clock);
    this.store.saveLink({ url, verdict, reason, detail: detail ?? null, https, checked_at });
    this.options.onChecked?.();
  }
}

const toHttps = (url: URL): URL => new URL(url.href.replace(/^http:/, 'https:'));

function describeHttps({ verdict, reason, urls }: RedirectChain): string {
  if (urls.at(-1)?.url.protocol !== 'https:') return '';
  if (verdict === 'ok') return HTTPS_AVAILABLE;
  if (reason?.startsWith('HTTP ')) return `${HTTPS_AVAILABLE}, but "${reason}" when requested`;
  return reason?.endsWith('timeout') ? `HTTPS maybe available, but "${reason}" when requested` : '';
}
