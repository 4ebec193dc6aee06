import parseRobots from 'robots-parser';
import type { HttpClient } from '../../http/client.js';
import { isSuccess } from '../../http/headers.js';
import type { RateLimiter } from '../../http/rate-limiter.js';
import { retry } from '../../http/retry.js';
import type { LinkChecker, RedirectChain } from '../checker.js';

const AGENT = 'philo-bot';
const MAX_DELAY_SECONDS = 60;
/** The minimum that RFC 9309 requires a crawler to read. */
const MAX_BYTES = 500 * 1024;
const MAX_ATTEMPTS = 3;

type Rules = ReturnType<typeof parseRobots>;

/** Each origin's robots.txt, read once. */
export class Robots {
  private readonly files = new Map<string, Promise<Rules>>();

  constructor(
    private readonly client: HttpClient,
    private readonly checker: LinkChecker,
    private readonly getLimiter: (url: URL) => RateLimiter,
    private readonly onNotice?: (message: string) => void,
  ) {}

  async isAllowed(url: URL): Promise<boolean> {
    const file = this.files.getOrInsertComputed(url.origin, () => this.loadRules(new URL('/robots.txt', url.origin)));
    return (await file).isAllowed(url.href, AGENT) !== false;
  }

  /** A missing file means no rules. So does a host that stays down: otherwise its broken links would pass as skipped. */
  private async loadRules(url: URL): Promise<Rules> {
    const { verdict, response } = await this.fetchFile(url);
    const text = verdict === 'ok' && response ? new TextDecoder().decode(response.body.subarray(0, MAX_BYTES)) : '';
    const robots = parseRobots(url.href, text);
    const delay = Math.min(robots.getCrawlDelay(AGENT) ?? 0, MAX_DELAY_SECONDS);
    if (delay > 0) {
      this.getLimiter(url).setMinInterval(delay * 1000);
      this.onNotice?.(`${url.href} asks for ${delay} s between requests.`);
    }
    return robots;
  }

  private fetchFile(url: URL): Promise<RedirectChain> {
    return retry<RedirectChain>(this.client, async (attempt) => {
      const chain = await this.checker.check(url, { shouldReadBody: isSuccess });
      return attempt < MAX_ATTEMPTS && this.checker.isRetryable(chain)
        ? { retryInMs: attempt * 1000 }
        : { result: chain };
    });
  }
}
