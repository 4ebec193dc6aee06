import { NoSuchArticle, PhiloError, UsageError } from '../errors.js';
import type { Metadata } from '../store/metadata.js';
import { ENGLISH_TARGET, getDefaultTarget, getWikipediaCode } from '../titles/default-target.js';
import { listInputSpellings } from '../titles/titles.js';
import { resolveInputOnSource } from '../titles/user-input.js';
import type { PageLoader } from '../traversal/page-loader.js';
import type { PageSource } from '../traversal/page-source.js';
import type { WikiOptions } from './wiki.js';

type TargetSource = Pick<PageSource, 'site' | 'read' | 'suggestTitles' | 'translateTitle'>;
type TargetOptions = Pick<WikiOptions, 'target' | 'onNotice'>;

/**
 * The title of a new file's target: the requested one, even if it is a redirect, or else the wiki's article on
 * philosophy. Throws a UsageError if it leads to no article.
 */
export async function chooseTarget(
  source: TargetSource,
  loader: Pick<PageLoader, 'find'>,
  { target, onNotice }: TargetOptions,
): Promise<string> {
  try {
    const input = target ?? (await findDefaultTarget(source, loader));
    return (await resolveInputOnSource(input, source, loader, onNotice)).title;
  } catch (error) {
    if (!(error instanceof NoSuchArticle)) throw error;
    throw new UsageError(error.message, { hint: (option) => `Name the target with ${option('target')}.` });
  }
}

async function findDefaultTarget(source: TargetSource, loader: Pick<PageLoader, 'find'>): Promise<string> {
  const title = getDefaultTarget(source.site);
  // The table's title may be an article on another subject, so every Wikipedia but the English one is asked.
  const isOtherWikipedia = (getWikipediaCode(source.site) ?? 'en') !== 'en';
  if (!isOtherWikipedia && 'article' in (await loader.find(title))) return title;
  try {
    return (await source.translateTitle?.(ENGLISH_TARGET)) ?? title;
  } catch (error) {
    if (error instanceof PhiloError) return title;
    throw error;
  }
}

/** Throws a UsageError if the options name a target that leads to another article than the file's target. */
export async function checkSameTarget(
  path: string,
  { target, site }: Metadata,
  source: TargetSource,
  loader: Pick<PageLoader, 'find'>,
  options: TargetOptions,
): Promise<void> {
  if (options.target === undefined || listInputSpellings(options.target, site).includes(target)) return;
  const requested = await loader.find(await chooseTarget(source, loader, options));
  const stored = await loader.find(target);
  if ('article' in requested && 'article' in stored && requested.article === stored.article) return;
  throw new UsageError(`${path} has the target "${target}".`, {
    code: 'wrong_file',
    hint: (option) => `Ask it about another with "philo stats", or name another file with ${option('db')}.`,
  });
}
