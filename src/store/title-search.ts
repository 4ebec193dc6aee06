import { findSimilarTitles, foldText, searchTitleIndex, splitWords } from '../titles/fuzzy-search.js';
import { findExactMatch, resolveInput, type TitleIndex } from '../titles/user-input.js';
import type { PageRow } from './pages.js';
import type { ResultsFile } from './results-file.js';

/** Up to this many pages, every title is compared, which also finds a mistyped word inside a title. */
const MAX_SCANNED_PAGES = 20_000;
const MAX_SUBSTRING_MATCHES = 1000;

/** The titles of a file's pages and redirects. It needs only the SQL indexes that every format has. */
export const createTitleIndex = (file: ResultsFile): TitleIndex => ({
  site: file.metadata.site,
  findArticle: (title) => file.resolveTitle(title)?.title,
  listVariants: (title) => searchIndexes(file, title, 0),
  listSimilar: (query, limit) => searchTitles(file, query, limit),
});

/** Returns the page that a title or a URL names exactly. */
export function findPageByInput(file: ResultsFile, input: string): PageRow | undefined {
  const match = findExactMatch(input, createTitleIndex(file));
  return match && file.findRow(match.article);
}

/** Returns the page that `resolveInput` finds in a file. Throws NoSuchArticle. */
export function requirePage(file: ResultsFile, input: string, onNotice?: (message: string) => void): PageRow {
  const describeMissing = (title: string): string => `${file.path} has no page "${title}".`;
  const { article } = resolveInput(input, createTitleIndex(file), { describeMissing, onNotice });
  return file.findRow(article) as PageRow;
}

/** In a census, a page that more walks pass through comes earlier. */
function searchTitles(file: ResultsFile, query: string, limit: number): string[] {
  const rankTitles = (titles: string[]) => findSimilarTitles(query, titles, limit, (title) => countWalks(file, title));
  if (file.getMaxPageId() <= MAX_SCANNED_PAGES)
    return rankTitles(
      file.prepare<string>('SELECT title FROM pages UNION ALL SELECT title FROM redirects').pluck().all(),
    );
  const indexMatches = rankTitles(searchIndexes(file, query, 1));
  // Each of the next two searches takes most of a second on millions of titles, so it runs only if it can add a result.
  if (indexMatches.length === limit && foldText(indexMatches[limit - 1]).startsWith(foldText(query)))
    return indexMatches;
  const matches = rankTitles([...indexMatches, ...searchSubstrings(file, query)]);
  return matches.length > 0 ? matches : rankTitles(searchIndexes(file, query, 2));
}

function searchIndexes(file: ResultsFile, query: string, maxTypos: number): string[] {
  return ['pages', 'redirects'].flatMap((table) => {
    const seek = file.prepare<string>(`SELECT title FROM ${table} WHERE title >= ? ORDER BY title LIMIT 1`).pluck();
    return searchTitleIndex(query, (text) => seek.get(text), maxTypos);
  });
}

/** Returns the titles of pages that contain every word of `query`. */
function searchSubstrings(file: ResultsFile, query: string): string[] {
  // LIKE ignores the case of ASCII letters only, so any other first letter that has a capital is left out.
  const patterns = splitWords(query.toLowerCase())
    .map((word) => `%${word.replace(/^(?![a-z])\p{Ll}(?=..)/u, '')}%`)
    .sort((a, b) => b.length - a.length);
  if (patterns.length === 0) return [];
  const condition = patterns.map(() => 'title LIKE ?').join(' AND ');
  const sql = `SELECT title FROM pages INDEXED BY pages_by_title WHERE ${condition} LIMIT ${MAX_SUBSTRING_MATCHES}`;
  return file.prepare<string>(sql).pluck().all(patterns);
}

function countWalks(file: ResultsFile, title: string): number {
  if (file.metadata.kind !== 'census') return 0;
  const statement = file.prepare<number>('SELECT walks FROM pages JOIN busy_pages USING (id) WHERE title = ?');
  return statement.pluck().get(title) ?? 0;
}
