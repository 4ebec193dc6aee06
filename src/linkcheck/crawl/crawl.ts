import { openClient } from '../../dataset/client.js';
import { UsageError } from '../../errors.js';
import { resolvesToPrivate } from '../../http/addresses.js';
import type { ClientOptions, HttpClient } from '../../http/client.js';
import { formatReason } from '../verdicts.js';
import { Checkpoint, type CheckpointOptions } from './checkpoint.js';
import { Crawler, type CrawlerOptions } from './crawler.js';
import { type CrawledUrl, listIncompleteCauses, listMissingAnchors, toCrawledUrl } from './report.js';
import { CrawlScope } from './scope.js';
import { type CrawlStart, parseStart } from './start.js';
import { type CrawlEntry, CrawlState } from './state.js';

export interface CrawlOptions extends CrawlerOptions, CheckpointOptions, ClientOptions {
  /** Called for each URL as soon as it has its verdict. */
  onUrl?: (url: CrawledUrl) => void;
}

export interface CrawlReport {
  /** Every URL found; then, with `fragments`, a row for each missing anchor. */
  urls: CrawledUrl[];
  /** How many URLs have each status; `none` is for those without. Missing anchors are not counted. */
  totals: Record<string, number>;
  /** Links past the caps that are not listed. */
  unlisted: number;
  /** Whether the signal stopped it. The report is then partial. */
  stopped: boolean;
  /** A sentence for each reason why a finished crawl has not checked all that it was asked to. */
  incomplete: string[];
  /** Whether all that was asked for was checked, and nothing is broken. */
  passed: boolean;
}

/**
 * Checks every URL of a site, and its external links one level deep. `location` is the URL of a page or a sitemap, or
 * the path of a directory or an HTML file. A failed request is reported, not thrown. Throws a UsageError for an invalid
 * `location` or option, and a PhiloError for a file that can't be used.
 */
export async function crawl(location = 'http://localhost:8000', input: CrawlOptions = {}): Promise<CrawlReport> {
  using client = openClient(input);
  const start = parseStart(location, client);
  const options = { ...input, headers: normalizeHeaders(input.headers) };
  const state = new CrawlState();
  const scope = new CrawlScope(start, options);
  const checkpoint = new Checkpoint(start.toDisplayUrl(start.url.href), state, client.clock, options);
  const incomplete = await runCrawler(start, scope, state, client, options).catch((error: unknown) => {
    // The partial report is worth having even if it can't be saved.
    const saveError = checkpoint.saveAndClose();
    if (!options.signal?.aborted) throw error;
    const advice = saveError
      ? `It can't be resumed. ${saveError}`
      : `To continue, add ${scope.formatOption('resume')}.`;
    options.onNotice?.(`Stopped. ${advice}`);
  });
  if (incomplete) checkpoint.discard(incomplete.length === 0);
  const urls = [
    ...state.entries.map((entry) => toCrawledUrl(entry, start)),
    ...listMissingAnchors(state, start, scope),
  ];
  const totals: Record<string, number> = {};
  for (const { status } of state.entries) totals[status ?? 'none'] = (totals[status ?? 'none'] ?? 0) + 1;
  const passed = incomplete?.length === 0 && !urls.some(({ verdict }) => verdict === 'broken');
  const [first, second] = state.entries.filter(({ readAs }) => readAs === 'page');
  // That may be a log-in form, or a page that scripts generate.
  if (passed && !second)
    options.onNotice?.(`Only ${start.toDisplayUrl(first.url)} was read for links. philo runs no scripts.`);
  return { urls, totals, unlisted: state.unlisted, stopped: !incomplete, incomplete: incomplete ?? [], passed };
}

/** Returns the reasons why the crawl is incomplete. */
async function runCrawler(
  start: CrawlStart,
  scope: CrawlScope,
  state: CrawlState,
  client: HttpClient,
  options: CrawlOptions,
): Promise<string[]> {
  const allowPrivate =
    options.allowPrivate || (!start.staticSite && (await resolvesToPrivate(start.url, client.lookup)));
  const onResult = (entry: CrawlEntry): void => options.onUrl?.(toCrawledUrl(entry, start));
  const crawler = new Crawler(start, scope, state, client, { ...options, allowPrivate, onResult });
  await crawler.run();
  const causes = listIncompleteCauses(state, start, scope, options.within);
  const isSameOrigin = ({ url }: CrawlEntry): boolean => url.startsWith(`${start.url.origin}/`);
  const unverified = state.entries.filter((entry) => entry.verdict === 'unverified' && isSameOrigin(entry));
  const startStatus =
    unverified.length > 1 && state.entries[0].verdict === 'ok' ? await crawler.checkStart() : undefined;
  if (startStatus && startStatus.verdict !== 'ok')
    causes.push(`The site stopped answering during the crawl. Its start page now fails: ${formatReason(startStatus)}.`);
  return causes;
}

/** Converts the names to lower case. The error does not contain the header, which may be a secret. */
function normalizeHeaders(headers: Record<string, string> = {}): Record<string, string> {
  const pairs = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  if (pairs.every(([name, value]) => /^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t -~]*$/.test(value)))
    return Object.fromEntries(pairs);
  throw new UsageError(
    'A header needs a name and a value, in ASCII and on one line, as in "Authorization: Bearer abc".',
  );
}
