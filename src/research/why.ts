import type { Dataset } from '../dataset/dataset.js';
import { getOptionsForInput } from '../dataset/input-options.js';
import { getWalkPath } from '../dataset/paths.js';
import { Wiki } from '../dataset/wiki.js';
import { applyRevisionUrl } from '../revisions/revision-url.js';
import { ResultsFile } from '../store/results-file.js';
import { requirePage } from '../store/title-search.js';
import type { Explanation } from '../traversal/explanation.js';
import { explainFromCensusSource, explainOnWiki } from './explanation.js';
import { notifyIfAsOfFile, WikiReader, type WikiReaderOptions } from './wiki-reader.js';

/**
 * Reads the article under a title or a URL, and explains how the rule chose its link. With a census as `db`, it reads the
 * census's source file; otherwise the wiki. Throws NoSuchArticle, or a PhiloError if the page can't be read.
 */
export async function why(input: string, givenOptions: WikiReaderOptions = {}): Promise<Explanation> {
  const options = getOptionsForInput(input, givenOptions);
  const { db, wiki: wikiName } = options;
  // This is not `openDataset`, because the file only supplies defaults: the options may name a mirror, or another rule.
  using file =
    db !== undefined && wikiName === undefined ? ResultsFile.open(db) : ResultsFile.openIfExists(getWalkPath(options));
  using wiki = new Wiki(options, file?.metadata);
  notifyIfAsOfFile(file, options);
  return await explainPage(input, { file, wiki }, options);
}

/** Like `why`, on a file and a wiki that are already open. `options.wiki` is set only if the user named the wiki. */
export async function explainPage(
  input: string,
  { file, wiki }: Pick<Dataset<ResultsFile | null>, 'file' | 'wiki'>,
  givenOptions: WikiReaderOptions,
): Promise<Explanation> {
  const [title, options] = await applyRevisionUrl(input, wiki, givenOptions);
  if (file?.metadata.kind === 'census' && options.at === undefined) {
    const explanation = await explainCensusPage(title, file, options);
    if (explanation) return explanation;
  }
  const at = options.at ?? file?.metadata.asOf ?? undefined;
  const reader = await WikiReader.open(wiki, null, { ...options, at, rule: options.rule ?? file?.metadata.rule });
  return explainOnWiki(await reader.readArticle(title), reader);
}

async function explainCensusPage(
  input: string,
  file: ResultsFile,
  options: WikiReaderOptions,
): Promise<Explanation | undefined> {
  // A wiki that the user names may have pages that the census lacks.
  const page = options.wiki === undefined ? file.toPage(requirePage(file, input, options.onNotice)) : undefined;
  const [explanation] = (await explainFromCensusSource(file, page ? [page.title] : [], options)) ?? [];
  if (page && explanation?.rule === file.metadata.rule && (explanation.link?.article ?? null) !== page.next)
    options.onNotice?.(
      `This is the source file's text. "philo confirm" has since corrected the link to "${page.next ?? '(no link)'}".`,
    );
  return explanation;
}
