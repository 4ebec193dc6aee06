import type { PageRecord } from '../graph/page.js';
import { pickPageProperties } from '../rule/page-properties.js';
import { resolveLink } from '../rule/resolver.js';
import { findCandidates } from '../rule/rule.js';
import type { RepairedPage } from '../store/census-repair.js';
import type { ResultsFile } from '../store/results-file.js';
import type { Destination } from '../titles/destination.js';
import { readFirstLink } from '../traversal/first-link.js';
import type { FetchedArticle } from '../traversal/page-loader.js';

/**
 * Applies a census's rule to a new copy of one of its pages. Links lead where they lead in the census, so that it stays
 * a snapshot. In the census of a ZIM file, `next` is the first missing title that the choice depends on.
 */
export async function rereadCensusPage(
  file: ResultsFile,
  stored: PageRecord,
  fetched: FetchedArticle,
): Promise<RepairedPage> {
  const { rule } = file.metadata;
  const missingTitles: string[] = [];
  const find = async (title: string): Promise<Destination<string>> => {
    const row = file.resolveTitle(title);
    if (row) return { article: row.title };
    // A dump has every page of its wiki, but a ZIM file may lack redirects.
    if (stored.markup === 'wikitext') return { miss: 'red link' };
    missingTitles.push(title);
    return { article: title };
  };
  const { page: record, chosen } = await readFirstLink(fetched, { rule, find });
  const page = {
    ...record,
    // A mirror has its own revision numbers.
    revision: stored.revision,
    ...pickPageProperties(record, stored),
    links: stored.links && record.links,
  };
  if (!chosen) return page;
  if (missingTitles.length > 0) return { ...page, linkTitle: missingTitles[0], next: missingTitles[0] };
  const others = findCandidates(fetched.article.events(), rule).filter(({ position }) => position !== chosen.position);
  const fallback = await resolveLink(others, { self: page.title, rule, locate: ({ title }) => find(title) });
  return { ...page, fallback: missingTitles[0] ?? fallback?.article ?? null };
}
