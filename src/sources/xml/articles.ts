import { readWikitextEvents } from '../../rule/wikitext/reader.js';
import type { Site } from '../../titles/titles.js';
import { type Article, DataUnavailableError } from '../../traversal/page-source.js';
import type { DumpOptions } from '../dump-scan.js';
import { WorkerPool } from '../worker-pool.js';
import { type DumpPage, PageScanner } from './pages.js';
import { type Batch, readDump } from './reader.js';
import { createPrefixReader, readProperties } from './text.js';

export function toArticle({ title, revision }: DumpPage, { xml, site }: Batch): Article {
  const events = () => {
    if (!revision.text) throw new DataUnavailableError('the dump lacks its text');
    return readWikitextEvents(createPrefixReader(xml, revision.text), site, title);
  };
  const properties = readProperties(xml, revision.text);
  return { kind: 'article', title, revision: revision.id, markup: 'wikitext', ...properties, events };
}

/** A dump has no index, so this streams it until all `titles` are found. */
export async function readXmlArticles(
  paths: readonly string[],
  titles: Iterable<string>,
  options: DumpOptions,
): Promise<Map<string, Article>> {
  await using pool = new WorkerPool();
  const requested = new Set(titles);
  const articles = new Map<string, Article>();
  let site: Site | undefined = options.site;
  for (const path of paths) {
    for await (const batch of readDump(path, { ...options, pool, site }, async (batch) => batch)) {
      site = batch.site;
      const pages = [...new PageScanner(batch.xml, site, options.at).scanPages()];
      for (const page of pages.filter(({ title, redirect }) => requested.has(title) && redirect === null)) {
        const isOutdated = (page.revision.id ?? 0) < (articles.get(page.title)?.revision ?? 0);
        if (!isOutdated) articles.set(page.title, toArticle(page, batch));
      }
      // The history of a file's last page may continue in the next file.
      const mayContinue = pages.length === 0 || requested.has(pages[pages.length - 1].title);
      if (articles.size === requested.size && !mayContinue) return articles;
    }
  }
  return articles;
}
