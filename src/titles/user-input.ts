import { formatTime } from '../dates.js';
import { NoSuchArticle } from '../errors.js';
import type { Destination } from './destination.js';
import { findSimilarTitles, foldText, MAX_SUGGESTIONS } from './fuzzy-search.js';
import { listSpellings, parseInputTitle, parseInputUrl, type Site } from './titles.js';

/** The titles among which user input is resolved: those of a file, of a report, or that a wiki has suggested. */
export interface TitleIndex {
  site: Site;
  /** Returns the article that exactly this title leads to, directly or as a redirect. */
  findArticle(title: string): string | undefined;
  /** Returns the titles that differ from `title` at most in case or accents. */
  listVariants(title: string): string[];
  /** Returns the titles that are most similar to `text`, best first. */
  listSimilar(text: string, limit: number): string[];
}

export interface ResolvedTitle {
  /** The page that the input names, which may be a redirect. */
  title: string;
  /** The article that it leads to. */
  article: string;
  /** False if the input differs from `title` in case or accents. */
  isExact: boolean;
}

/** `articles` maps each title to its article. Among equally similar titles, a greater weight comes first. */
export function createMemoryIndex(
  site: Site,
  articles: ReadonlyMap<string, string>,
  getWeight?: (title: string) => number,
): TitleIndex {
  return {
    site,
    findArticle: (title) => articles.get(title),
    listVariants: (title) => filterVariants(title, [...articles.keys()]),
    listSimilar: (text, limit) => findSimilarTitles(text, articles.keys(), limit, getWeight),
  };
}

function filterVariants(title: string, titles: readonly string[]): string[] {
  const folded = foldText(title);
  return titles.filter((other) => foldText(other) === folded);
}

/** Input that cannot be a title is still searched for. */
const toSearchText = (input: string, { site }: TitleIndex): string => parseInputTitle(input, site) ?? input;

/** Returns the page that a title or a URL names exactly. */
export function findExactMatch(input: string, index: TitleIndex): ResolvedTitle | undefined {
  const title = parseInputTitle(input, index.site);
  return title === null ? undefined : matchTitles(listSpellings(title, index.site), index, true)[0];
}

/** Returns the exact match, or else a match for each article that differs from the input only in case or accents. */
export function findMatches(input: string, index: TitleIndex): ResolvedTitle[] {
  const exact = findExactMatch(input, index);
  return exact ? [exact] : matchTitles(index.listVariants(toSearchText(input, index)), index, false);
}

/** Returns the articles whose titles or redirects are most similar to the input, best first. */
export const suggestArticles = (input: string, index: TitleIndex, limit = MAX_SUGGESTIONS): string[] =>
  matchTitles(index.listSimilar(toSearchText(input, index), limit), index, false).map(({ article }) => article);

/** An article and its redirects are one match, under the article's own title if that is in `titles`. */
function matchTitles(titles: readonly string[], index: TitleIndex, isExact: boolean): ResolvedTitle[] {
  const matches = new Map<string, ResolvedTitle>();
  for (const title of titles) {
    const article = index.findArticle(title);
    if (article !== undefined && (title === article || !matches.has(article)))
      matches.set(article, { title, article, isExact });
  }
  return [...matches.values()];
}

export interface ResolveInputOptions {
  /** Returns the error's message for a title without a single match. */
  describeMissing: (title: string) => string;
  /** Called if the match is not exact. */
  onNotice?: (message: string) => void;
  /** Replaces the suggestions from the index. */
  suggestions?: readonly string[];
}

/** Returns the only match for a title or a URL. Throws NoSuchArticle, which suggests the matches or similar titles. */
export function resolveInput(input: string, index: TitleIndex, options: ResolveInputOptions): ResolvedTitle {
  const text = toSearchText(input, index);
  const matches = findMatches(input, index);
  if (matches.length !== 1) {
    const titles = matches.map(({ title }) => title);
    const suggestions = titles.length > 0 ? titles : (options.suggestions ?? suggestArticles(input, index));
    throw new NoSuchArticle(options.describeMissing(text), suggestions);
  }
  if (!matches[0].isExact) options.onNotice?.(`Taking "${text}" as "${matches[0].title}".`);
  return matches[0];
}

/** Runs `resolveInput` on a wiki or a dump. It asks for suggestions only if the exact title is missing. */
export async function resolveInputOnSource(
  input: string,
  source: { site: Site; asOf?: string; suggestTitles(title: string): Promise<string[]> },
  loader: { find(title: string): Promise<Destination<string>> },
  onNotice?: (message: string) => void,
): Promise<ResolvedTitle> {
  const { site, asOf } = source;
  const title = parseInputTitle(input, site);
  if (title === null) throw createInvalidInputError(input);
  const destination = await loader.find(title);
  if ('article' in destination) {
    const [spellings, { article }] = [listSpellings(title, site), destination];
    return { title: spellings.includes(article) ? article : spellings[0], article, isExact: true };
  }
  if (destination.miss !== 'red link') throw new NoSuchArticle(`"${title}" is not an article (${destination.miss}).`);

  const suggested = await source.suggestTitles(title).catch((): string[] => []);
  const variants = filterVariants(title, suggested);
  const articles = new Map<string, string>();
  for (const variant of variants) {
    const variantDestination = await loader.find(variant);
    if ('article' in variantDestination) articles.set(variant, variantDestination.article);
  }
  return resolveInput(input, createMemoryIndex(site, articles), {
    describeMissing: () =>
      asOf ? `There was no article "${title}" as of ${formatTime(asOf)}.` : `There is no article "${title}".`,
    onNotice,
    suggestions: suggested.filter((other) => !variants.includes(other)),
  });
}

const createInvalidInputError = (input: string): NoSuchArticle =>
  parseInputUrl(input) === null
    ? new NoSuchArticle(`No page can have the title "${input}".`)
    : new NoSuchArticle(`"${input}" is not the URL of a page of this wiki.`, [], {
        hint: (option) => `To use the wiki of that URL, leave out ${option('wiki')} and ${option('db')}.`,
      });
