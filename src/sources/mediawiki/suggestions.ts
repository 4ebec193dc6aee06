import * as v from 'valibot';
import { findSimilarTitles, foldText, MAX_SUGGESTIONS } from '../../titles/fuzzy-search.js';
import { isWikimedia } from '../../urls.js';
import { type Api, ApiError, type ApiParameters, listSchema } from './api.js';

const MAX_LIST_SIZE = 500;

/** Returns titles similar to a missing one, best first. It stops at a title that differs only in case or accents. */
export async function searchSimilarTitles(api: Api, title: string): Promise<string[]> {
  const searches: ApiParameters[] = [
    { list: 'prefixsearch', pssearch: title },
    { list: 'search', srsearch: title },
  ];
  // Wikimedia's search tolerates case and typos. MediaWiki's built-in search does not, so it needs more requests.
  const hasFuzzySearch = isWikimedia(api.url);
  if (!hasFuzzySearch) searches.push({ list: 'search', srsearch: title, srwhat: 'nearmatch' });
  const results: string[] = [];
  const hasVariant = (): boolean => results.some((other) => foldText(other) === foldText(title));
  for (const search of searches) if (!hasVariant()) results.push(...(await listTitles(api, search)));
  const neighbours = hasFuzzySearch || hasVariant() ? [] : await listNeighbours(api, title);
  return [...new Set([...findSimilarTitles(title, [...results, ...neighbours]), ...results])].slice(0, MAX_SUGGESTIONS);
}

/** Lists all titles or, if there are too many, also those that share the first letter of `title`, then its first three. */
async function listNeighbours(api: Api, title: string): Promise<string[]> {
  const [first, ...rest] = title;
  const neighbours: string[] = [];
  for (const apprefix of ['', first, first + foldText(rest.slice(0, 2).join(''))]) {
    const titles = await listTitles(api, { list: 'allpages', apprefix, aplimit: String(MAX_LIST_SIZE) });
    neighbours.push(...titles);
    if (titles.length < MAX_LIST_SIZE) break;
  }
  return neighbours;
}

/** Returns the titles of one `list` query; none if the wiki has disabled that kind of search. */
export async function listTitles(api: Api, parameters: ApiParameters): Promise<string[]> {
  const schema = v.object({ [parameters.list]: listSchema(v.object({ title: v.string() })) });
  try {
    return (await api.query(parameters, schema)).query[parameters.list].map(({ title }) => title);
  } catch (error) {
    if (error instanceof ApiError) return [];
    throw error;
  }
}
