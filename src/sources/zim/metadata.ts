import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { decodeHTMLAttribute } from 'entities/decode';
import { createSeededRandom, shuffleIndexes } from '../../graph/random.js';
import type { Site } from '../../titles/titles.js';
import { isWikimedia } from '../../urls.js';
import { InvalidDumpError } from '../dump-error.js';
import { inferSite } from '../xml/header.js';
import { isHtml, type ZimContainer, type ZimItem } from './container.js';
import { CONTENT_START, parseFooterLink } from './markup.js';
import { listZimParts } from './split-file.js';

/** This many random entries are searched for an article that shows which wiki the file holds. */
const SAMPLE_SIZE = 1000;

export interface ZimMetadata {
  site: Site;
  /** The day on which the file was made. */
  date: string;
  /** The name of a selection, such as `ray_charles`. Null for a whole wiki. */
  selection: string | null;
  /** Set for Kiwix's `mini` flavour, which has only the section before each article's first heading. */
  leadsOnly: boolean;
  /** Until 2018, a path was the title with `_` for each slash, followed by `.html`. */
  hasHtmlPaths: boolean;
}

export async function readZimMetadata(container: ZimContainer, path: string): Promise<ZimMetadata> {
  const keys = ['Name', 'Date', 'Flavour', 'Tags', 'Language', 'Creator', 'Source'];
  const [name, date, flavour, tags, language, creator, source] = await Promise.all(
    keys.map((key) => container.readMetadata(key)),
  );
  const { entry, url } = await findArticle(container, source);
  const site = inferSite(url);
  const usesSiteLanguage = isWikimedia(url) || !/^[a-z]{3}\b/.test(language);
  return {
    site: {
      ...site,
      name: creator || site.name,
      language: usesSiteLanguage ? site.language : new Intl.Locale(language.slice(0, 3)).language,
    },
    date: /^\d{4}-\d\d-\d\d$/.test(date) ? date : statSync(listZimParts(path)[0]).mtime.toISOString().slice(0, 10),
    // A user may have renamed the file, so its name counts only if it still has Kiwix's form.
    selection: parseSelection(name || (/^wik[a-z]+_.*_\d{4}-\d\d(?=\.zim)/.exec(basename(path))?.[0] ?? '')),
    leadsOnly: /mini|nodet/.test(flavour) || /_details:no|\bnodet\b/.test(tags),
    hasHtmlPaths: entry.path.endsWith('.html') && entry.title !== '' && !entry.title.endsWith('.html'),
  };
}

/** Kiwix's names are PROJECT_LANGUAGE_SUBJECT, as in `wikipedia_en_all`, then perhaps the flavour and the month. */
function parseSelection(name: string): string | null {
  const words = name.replace(/(_(maxi|nopic|mini|novid|nodet))*(_\d{4}-\d\d)?$/i, '').split('_');
  return words.length < 3 || words.at(-1) === 'all' ? null : words.slice(2).join('_');
}

/** Returns any article, with its URL on the wiki. `sourceHost` is the wiki's host, if the file names it. */
async function findArticle(container: ZimContainer, sourceHost: string): Promise<{ entry: ZimItem; url: URL }> {
  const [start, end] = container.getContentRange();
  // In directory order, a long run of redirect pages could come first.
  for (const offset of Iterator.from(shuffleIndexes(end - start, createSeededRandom(1))).take(SAMPLE_SIZE)) {
    const entry = container.readEntry(start + offset);
    const html = isHtml(entry) ? (await container.readContent(entry)).toString() : '';
    if (!isHtml(entry) || !CONTENT_START.test(html)) continue;
    const canonical = /<link\s(?=[^>]*rel="canonical")[^>]*href="([^"]+)"/.exec(html)?.[1];
    const url = URL.parse(decodeHTMLAttribute(canonical ?? parseFooterLink(html)?.url ?? `https://${sourceHost}`));
    if (url?.protocol.startsWith('http')) return { entry, url };
  }
  throw new InvalidDumpError(
    'holds no MediaWiki articles, or is corrupt.',
    "philo reads the ZIM files of wikis, as Kiwix's mwoffliner makes them.",
  );
}
