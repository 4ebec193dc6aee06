import * as v from 'valibot';
import { PhiloError, UsageError } from '../../errors.js';
import type { Outcome } from '../../graph/outcomes.js';
import { DEFAULT_RULE, parseRule, type Rule } from '../../rule/terms.js';
import { getDefaultTarget } from '../../titles/default-target.js';
import { parseInputTitle, type Site } from '../../titles/titles.js';
import { resolveInputOnSource } from '../../titles/user-input.js';
import { type Explanation, explainArticle } from '../../traversal/explanation.js';
import { PageLoader } from '../../traversal/page-loader.js';
import { Api } from './api.js';
import { BrowserTransport, type Wait } from './browser-transport.js';
import { Connection } from './connection.js';
import { getPermalink, requireApi } from './discover.js';
import { lookUpTitles } from './lookup.js';
import { listRandomTitles } from './random.js';
import { RenderedPages } from './rendered-pages.js';
import { listTitles, searchSimilarTitles } from './suggestions.js';
import { parseWikiUrl } from './wiki-url.js';

export interface BrowserOptions {
  /** A Wikipedia's language code, or the URL of an api.php. Default: `en`. */
  wiki?: string;
  rule?: Rule;
  /** Default: the wiki's article on philosophy. */
  target?: string;
  signal?: AbortSignal;
  /** Called when a request is delayed, slow or retried, and with null when the wait is over. */
  onWait?: (wait: Wait | null) => void;
  /** The wiki's site information as a database stores it, which saves a request. */
  site?: Site;
}

export interface Hop extends Explanation {
  /** The number of clicks from the start. */
  step: number;
  /** The article that its link leads to, or null for a dead end. */
  next: string | null;
  /** Null, except on the last hop. */
  outcome: Outcome | null;
}

const OptionsSchema = v.strictObject({
  wiki: v.optional(v.string(), 'en'),
  rule: v.optional(v.unknown(), DEFAULT_RULE),
  target: v.optional(v.string()),
  signal: v.optional(v.instance(AbortSignal)),
  onWait: v.optional(v.function()),
  site: v.optional(v.looseObject({ articleUrl: v.string() })),
});

/** Each wiki's site information, by the URL of its API. */
const sites = new Map<string, Site>();

/** Yields each page from `input` to the target, a dead end or the last page of a loop. It reads a page ahead. */
export async function* followLinks(input: string, options: BrowserOptions = {}): AsyncGenerator<Hop, undefined> {
  const controller = new AbortController();
  try {
    const reader = await openReader(input, options, controller.signal);
    const [start, target] = await Promise.all([reader.resolveInput(), reader.resolveTarget()]);
    const visited = new Set<string>();
    for (let title = start; ;) {
      const explanation = await reader.explain(title);
      const next = explanation.link?.article ?? null;
      const hop = { ...explanation, step: visited.size, next };
      visited.add(title);
      if (title === target) return void (yield { ...hop, outcome: 'reached' });
      if (next === null || visited.has(next)) return void (yield { ...hop, outcome: next ? 'loop' : 'dead_end' });
      yield { ...hop, outcome: null };
      title = next;
    }
  } finally {
    // After one of two concurrent requests has failed, the other is pointless.
    controller.abort();
  }
}

/** Explains the link of one article, as `why` does. */
export async function explainLink(input: string, options: BrowserOptions = {}): Promise<Explanation> {
  const reader = await openReader(input, options);
  return reader.explain(await reader.resolveInput());
}

export async function getRandomTitle(options: BrowserOptions = {}): Promise<string> {
  for await (const title of listRandomTitles(connect(options).api, 1)) return title;
  throw new PhiloError('The wiki has no articles.');
}

/** Returns the wiki's completions of a partly typed title. */
export async function suggestTitles(text: string, options: BrowserOptions = {}): Promise<string[]> {
  const { api } = connect(options);
  return requireString(text).trim() === '' ? [] : listTitles(api, { list: 'prefixsearch', pssearch: text });
}

function requireString(title: unknown): string {
  if (typeof title !== 'string') throw new UsageError('A title must be a string.');
  return title;
}

/** Validates `options`. It makes no request. */
function connect(options: BrowserOptions, callSignal?: AbortSignal) {
  const result = v.safeParse(OptionsSchema, options);
  if (!result.success) throw new UsageError(`The option "${v.getDotPath(result.issues[0])}" is unknown or invalid.`);
  const { wiki, rule, signal } = result.output;
  const apiUrl = parseWikiUrl(wiki.trim());
  if (!apiUrl?.pathname.endsWith('/api.php'))
    throw new UsageError(`"${wiki}" is neither a language code, such as en, nor the URL of an api.php.`);
  const signals = [signal, callSignal].filter((other) => other !== undefined);
  const transport = new BrowserTransport(apiUrl, AbortSignal.any(signals), options.onWait);
  return { api: new Api(new Connection(transport), apiUrl), transport, rule: parseRule(rule) };
}

async function openReader(input: string, options: BrowserOptions, callSignal?: AbortSignal) {
  requireString(input);
  const { api, transport, rule } = connect(options, callSignal);
  const site = options.site ?? sites.get(api.url.href) ?? (await requireApi(api.connection, api.url)).site;
  sites.set(api.url.href, site);
  const pages = new RenderedPages(api, site, 'rest', transport.hostState);
  const source = {
    site,
    read: (title: string) => pages.read(title),
    suggestTitles: (title: string) => searchSimilarTitles(api, title),
    getPermalink: (revision: number) => getPermalink(api, revision),
  };
  const loader = new PageLoader(source);
  return {
    resolveInput: async () => (await resolveInputOnSource(input, source, loader)).article,
    resolveTarget: () => resolveTarget(api, site, options.target),
    async explain(title: string): Promise<Explanation> {
      const fetched = await loader.takeArticle(title);
      if (!fetched) throw new PhiloError(`"${title}" has just been moved or deleted.`, { hint: 'Try again.' });
      return explainArticle(fetched.article, { ...source, rule, find: (linkTitle) => loader.find(linkTitle) });
    },
  };
}

/** Returns the target after redirects, or null if `target` is undefined and the wiki lacks the default one. */
async function resolveTarget(api: Api, site: Site, target?: string): Promise<string | null> {
  const title = parseInputTitle(target ?? getDefaultTarget(site), site);
  const lookup = title === null ? undefined : (await lookUpTitles(api, [title], {})).get(title);
  if (lookup && 'page' in lookup) return lookup.page.title;
  if (target === undefined) return null;
  throw new UsageError(`The target "${target}" is not an article of ${api.url.host}.`);
}
