import { explainLink, followLinks, getRandomTitle, suggestTitles } from '../../sources/mediawiki/browser-wiki.js';
import type { RequestOptions, WikiClient } from '../view/backend.js';
import { type LivePage, toLivePage } from '../view/live-pages.js';
import type { DataHeader } from './data.js';

/** Reads the wiki from the reader's browser. It makes no request until a method is called. */
export function createWikiClient(
  { apiUrl, site, target, origin }: DataHeader & { apiUrl: string },
  livePages: LivePage[],
  hasPage: (title: string) => Promise<boolean>,
): WikiClient {
  const toOptions = ({ signal, onWait }: RequestOptions) => ({
    wiki: apiUrl,
    site,
    rule: origin.rule,
    target,
    signal,
    onWait: (wait: { message: string } | null) => onWait(wait?.message ?? null),
  });
  return {
    async *followPath(input, options) {
      for await (const hop of followLinks(input, toOptions(options))) {
        const { title, next } = hop;
        // The input may be a redirect that the report lacks, to an article that it has.
        const isKnown = await hasPage(title);
        if (!isKnown) livePages.push(toLivePage(hop, new Date().toISOString()));
        yield title;
        if (isKnown || (next !== null && (await hasPage(next)))) return;
      }
    },
    explainLink: (title, options, rule = origin.rule) => explainLink(title, { ...toOptions(options), rule }),
    direct: {
      host: new URL(apiUrl).host,
      readPath: (title, options) => followLinks(title, toOptions(options)),
      getRandomTitle: (options) => getRandomTitle(toOptions(options)),
      suggestTitles: (input, options) => suggestTitles(input, toOptions(options)),
    },
  };
}
