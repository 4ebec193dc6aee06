import type { Site } from '../../titles/titles.js';

/** Returns the `en` of en.wikipedia.org, or undefined for a wiki on any other host. */
export const getWikipediaCode = ({ articleUrl }: Site): string | undefined =>
  /^https:\/\/([\w-]+)\.wikipedia\.org\//.exec(articleUrl)?.[1];

/** Whether the wiki is a Wikipedia, or a copy of one on another host. */
export const isWikipedia = (site: Site): boolean => site.name === 'Wikipedia' || getWikipediaCode(site) !== undefined;

const SISTER_PROJECT = /^(wikt|wiktionary|wiki(books|data|news|quote|source|species|versity|voyage)|commons):/i;
let languageNames: Intl.DisplayNames | undefined;

/**
 * Whether a link on a Wikipedia certainly leads to a sister project or another language. Short prefixes count only if
 * `target` has them in lower case. Any other interwiki link is a candidate until its title is looked up.
 */
export function hasInterwikiPrefix(title: string, target: string): boolean {
  if (SISTER_PROJECT.test(title)) return true;
  const prefix = /^\s*:?([bdmnqsvw]|[a-z]{2}):/.exec(target)?.[1];
  if (prefix === undefined || !title.toLowerCase().startsWith(`${prefix}:`)) return false;
  languageNames ??= new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });
  return (
    prefix.length === 1 || (Intl.getCanonicalLocales(prefix)[0] === prefix && languageNames.of(prefix) !== undefined)
  );
}
