import { type Dataset, openDataset } from '../dataset/dataset.js';
import { getOptionsForInput } from '../dataset/input-options.js';
import { NoSuchArticle, PhiloError } from '../errors.js';
import { applyRevisionUrl } from '../revisions/revision-url.js';
import type { ResultsFile } from '../store/results-file.js';
import { inferArticleUrl, parseInputUrl } from '../titles/titles.js';
import { PageReadError } from '../traversal/page-loader.js';
import { AccessDeniedError } from '../traversal/page-source.js';
import {
  createCensusPathSource,
  createWikiPathSource,
  type Path,
  type PathOptions,
  type PathSource,
} from './path-sources.js';
import { notifyIfAsOfFile } from './wiki-reader.js';

/**
 * Returns the path from each title or URL: the current one, or a census's if `db` names one. It requests only the links
 * that are missing or stale in the file, and never writes. Throws a UsageError if the options don't match the file. Without
 * `onMiss`, it throws NoSuchArticle for a title that is no article, and a PhiloError if a page can't be read.
 */
export async function paths(titles: readonly string[], options: PathOptions = {}): Promise<Path[]> {
  const results: Path[] = [];
  for (const group of groupByWiki(titles, options)) {
    using dataset = openDataset(group.options, 'browse');
    results.push(...(await collectPaths(await openPathSource(dataset, group.options), group.titles, options)));
  }
  return results;
}

/**
 * Like `paths`, for the words of a command line. With none, it returns a random article's path. Words that together name
 * an article, and don't each name one, are one title.
 */
export async function findPathsForWords(words: readonly string[], options: PathOptions = {}): Promise<Path[]> {
  if (words.length === 1 || words.some((word) => parseInputUrl(word) !== null)) return paths(words, options);
  using dataset = openDataset(options, 'browse');
  const source = await openPathSource(dataset, options);
  if (words.length > 0)
    return await collectPaths(source, (await areOneTitle(words, source)) ? [words.join(' ')] : words, options);
  const title = await source.getRandomTitle();
  if (title === undefined) throw new PhiloError('The wiki has no articles.');
  return await collectPaths(source, [title], options);
}

async function areOneTitle(words: readonly string[], source: PathSource): Promise<boolean> {
  // A page that can't be read is reported later, when its path is requested.
  const isTitle = await Promise.all(words.map((word) => source.hasTitle(word).catch(() => true)));
  if (!isTitle.includes(false)) return false;
  try {
    await source.requireArticle(words.join(' '));
    return true;
  } catch (error) {
    // A mistyped title is reported once, rather than word by word.
    return error instanceof NoSuchArticle && error.suggestions.length > 0 && !isTitle.includes(true);
  }
}

/** Keeps the titles' order. Consecutive titles of one wiki form a group, so that they share the pages that are read. */
function groupByWiki(
  titles: readonly string[],
  baseOptions: PathOptions,
): { titles: string[]; options: PathOptions }[] {
  const groups: ReturnType<typeof groupByWiki> = [];
  const getWikiKey = (options: PathOptions): string =>
    options === baseOptions ? '' : inferArticleUrl(options.wiki ?? '');
  for (const title of titles) {
    const [lastGroup, options] = [groups.at(-1), getOptionsForInput(title, baseOptions)];
    if (lastGroup && getWikiKey(lastGroup.options) === getWikiKey(options)) lastGroup.titles.push(title);
    else groups.push({ titles: [title], options });
  }
  return groups;
}

async function collectPaths(source: PathSource, titles: readonly string[], options: PathOptions): Promise<Path[]> {
  const results: Path[] = [];
  for (const title of titles) {
    try {
      const path = await source.getPath(title);
      results.push(path);
      options.onPath?.(path);
    } catch (error) {
      const isUnreadable = error instanceof PageReadError && !(error.reason instanceof AccessDeniedError);
      if (!options.onMiss || !(isUnreadable || error instanceof NoSuchArticle)) throw error;
      options.onMiss(error, title);
    }
  }
  return results;
}

async function openPathSource({ file, wiki }: Dataset<ResultsFile | null>, options: PathOptions): Promise<PathSource> {
  notifyIfAsOfFile(file, options);
  const source =
    file?.metadata.kind === 'census' && options.at === undefined
      ? createCensusPathSource(wiki, file, options)
      : await createWikiPathSource(wiki, file, options);
  return {
    ...source,
    async getPath(input) {
      const [title, revisionOptions] = await applyRevisionUrl(input, wiki, options);
      if (revisionOptions === options) return source.getPath(input);
      const revisionSource = await createWikiPathSource(wiki, file, revisionOptions);
      return { ...(await revisionSource.getPath(title)), asked: input };
    },
  };
}
