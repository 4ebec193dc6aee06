import defaultTargets from './default-targets.json' with { type: 'json' };
import type { Site } from './titles.js';

export const ENGLISH_TARGET = 'Philosophy';

/** The code in a Wikipedia's host name. It may differ from the language code: `bh` is written in `bho`. */
export const getWikipediaCode = ({ articleUrl }: Site): string | undefined =>
  /^https?:\/\/([\w-]+)\.wikipedia\.org\//.exec(articleUrl)?.[1];

/** The title of the article on philosophy in the wiki's language. */
export function getDefaultTarget(site: Site): string {
  const titles: Record<string, string | undefined> = defaultTargets;
  const language = site.language.toLowerCase();
  const code = getWikipediaCode(site) ?? language;
  return titles[code] ?? titles[language] ?? titles[language.split('-')[0]] ?? ENGLISH_TARGET;
}
