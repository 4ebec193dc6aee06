import { statSync } from 'node:fs';
import type { Page } from '../graph/page.js';
import { listSourceFiles } from '../store/census-sources.js';
import type { ResultsFile } from '../store/results-file.js';
import type { Destination } from '../titles/destination.js';
import { type Explanation, explainArticle } from '../traversal/explanation.js';
import type { Article } from '../traversal/page-source.js';
import type { WikiReader, WikiReaderOptions } from './wiki-reader.js';

/** Explains an article that `reader` has read. */
export async function explainOnWiki(
  article: Article,
  { source, rule, walker, wiki }: WikiReader,
): Promise<Explanation> {
  const wikiSource = await wiki.getSource();
  const getPermalink = (revision: number): string | null => wikiSource.getPermalink(revision);
  return explainArticle(article, { site: source.site, rule, find: walker.find, getPermalink });
}

/**
 * Explains pages of a census from the files that it was read from, and resolves their links in the census. Returns null,
 * after a notice, if the wiki must be read instead: because `options.wiki` names it, or those files are gone or changed.
 */
export async function explainFromCensusSource(
  file: ResultsFile,
  titles: readonly string[],
  options: WikiReaderOptions,
): Promise<Explanation[] | null> {
  const { site, asOf } = file.metadata;
  const { rule = file.metadata.rule, signal, onNotice } = options;
  const fallBackToWiki = (reason: string): null => {
    onNotice?.(`${reason}, so this is read from the live wiki, whose links may differ from those in ${file.path}.`);
    return null;
  };
  if (options.wiki !== undefined) return fallBackToWiki('A wiki was named');
  const sources = listSourceFiles(file);
  if (sources.length === 0) return fallBackToWiki('The census does not name its source file');
  for (const { path, size } of sources) {
    const status = statSync(path, { throwIfNoEntry: false });
    if (!status?.isFile()) return fallBackToWiki(`The census's source file, ${path}, is gone`);
    if (size !== null && status.size !== size) return fallBackToWiki(`The census's source file, ${path}, has changed`);
  }

  const [{ readArticles }, { getPermalink }] = await Promise.all([
    import('../sources/dump-format.js'),
    import('../sources/xml/header.js'),
  ]);
  const paths = sources.map(({ path }) => path);
  const articles = await readArticles(paths, titles, { site, at: asOf ?? undefined, signal });
  const explanations: Explanation[] = [];
  for (const title of titles) {
    const [article, page] = [articles.get(title), file.findPage(title)];
    // A page that `confirm` has read as rendered has the wiki's revision, not the dump's.
    if (!article || !page || (page.markup === 'wikitext' && page.revision !== article.revision))
      return fallBackToWiki(`The census's source file no longer has that revision of "${title}"`);
    const find = async (linkTitle: string): Promise<Destination<string>> => findInCensus(file, page, linkTitle);
    explanations.push(
      await explainArticle(article, { site, rule, find, getPermalink: (id) => getPermalink(site, id) }),
    );
  }
  return explanations;
}

function findInCensus(file: ResultsFile, page: Page, linkTitle: string): Destination<string> {
  // The stored link may lead to a title that the census lacks.
  const article = file.resolveTitle(linkTitle)?.title ?? (linkTitle === page.linkTitle ? page.next : null);
  return article === null ? { miss: 'red link' } : { article };
}
