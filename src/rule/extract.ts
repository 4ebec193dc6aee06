import { UsageError } from '../errors.js';
import { inferArticleUrl, listStandardNamespaces, urlToTitle } from '../titles/titles.js';
import type { PageEvent } from './events.js';
import { readHtmlEvents } from './html.js';
import { LinkResolver } from './resolver.js';
import { type Candidate, findCandidates, findProseLinks, type ProseLink } from './rule.js';
import { DEFAULT_RULE, getFilterReason, parseRule, type Rule } from './terms.js';

export interface FirstLinkOptions {
  /** The page's canonical URL. */
  url: string;
  /** Names and aliases of the wiki's namespaces, beyond the standard English ones. */
  namespaces?: readonly string[];
  rule?: Rule;
}

export type FirstLink = Pick<Candidate, 'title' | 'text' | 'sure'>;

/** Returns the link that the rule chooses in a rendered article, or null. It cannot know where a redirect leads. */
export function firstLink(html: string, options: FirstLinkOptions): FirstLink | null {
  const { events, rule = DEFAULT_RULE } = parseArguments(html, options);
  const resolver = new LinkResolver<string | null>(null, rule);
  const link = findCandidates(events, rule).find(({ title }) => !resolver.checkNext({ article: title }));
  return link ? { title: link.title, text: link.text, sure: link.sure } : null;
}

/** Returns a rendered article's prose links to other existing articles. With `rule`, only those that pass its filter. */
export function extractLinks(html: string, options: FirstLinkOptions): ProseLink[] {
  const { events, rule = 'loose' } = parseArguments(html, options);
  return findProseLinks(events.filter((event) => event.type !== 'link' || !event.link.miss))
    .filter((link) => !getFilterReason(rule, link))
    .toArray();
}

/** Callers in JavaScript have no type checks. A schema library would double the size of the browser's bundle. */
function parseArguments(html: string, options: FirstLinkOptions): { events: Generator<PageEvent>; rule?: Rule } {
  if (typeof html !== 'string') throw new UsageError('html must be a string.');
  if (typeof options !== 'object' || options === null) throw new UsageError('options must be an object with a url.');
  const { url, namespaces = [], rule, ...unknownOptions } = options;
  const [unknownName] = Object.keys(unknownOptions);
  if (unknownName !== undefined)
    throw new UsageError(`There is no option "${unknownName}".`, { hint: 'The options are url, namespaces and rule.' });
  const canonicalRule = rule === undefined ? undefined : parseRule(rule);
  if (typeof url !== 'string' || !/^https?:$/.test(URL.parse(url)?.protocol ?? ''))
    throw new UsageError("url must be the page's URL, such as https://en.wikipedia.org/wiki/Cat.");
  if (!Array.isArray(namespaces) || namespaces.some((name) => typeof name !== 'string'))
    throw new UsageError('namespaces must be an array of strings.');
  const site = {
    articleUrl: inferArticleUrl(url),
    namespaces: [...listStandardNamespaces(new URL(url)), ...namespaces],
  };
  return { events: readHtmlEvents(html, { site, title: urlToTitle(url, site) }), rule: canonicalRule };
}
