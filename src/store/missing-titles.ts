import { UNKNOWN } from '../graph/outcomes.js';
import { urlToTitle } from '../titles/titles.js';
import { loadGraph } from './graph.js';
import type { ResultsFile } from './results-file.js';

/** A title that a census's source lacks, or whose text it lacks. */
export interface MissingTitle {
  title: string;
  /** The pages whose link is unknown for this reason. */
  pageIds: number[];
  /** The number of walks that stop at this title. */
  walkCount: number;
}

/** Returns the causes of a census's unfinished walks. Both lists are ordered by `walkCount`, highest first. */
export function listUnknownLinks(file: ResultsFile): Record<'missingTitles' | 'pagesWithoutText', MissingTitle[]> {
  const { next } = loadGraph(file);
  const selectPage = file.prepare<{ title: string; nextUrl: string | null; walkCount: number }>(
    // Walks end at the target, whose distance is 0, and never follow its link.
    `SELECT title, next_url AS nextUrl, iif(distance = 0, 0, coalesce(walks, 1)) AS walkCount
     FROM pages LEFT JOIN busy_pages USING (id) WHERE id = ?`,
  );
  const [missingTitles, pagesWithoutText] = [new Map<string, MissingTitle>(), new Map<string, MissingTitle>()];
  for (let id = next.indexOf(UNKNOWN); id >= 0; id = next.indexOf(UNKNOWN, id + 1)) {
    const page = selectPage.get(id);
    if (!page) continue;
    const nextTitle = page.nextUrl && urlToTitle(page.nextUrl, file.metadata.site);
    const [titles, title] = nextTitle ? [missingTitles, nextTitle] : [pagesWithoutText, page.title];
    const missing = titles.getOrInsert(title, { title, pageIds: [], walkCount: 0 });
    missing.pageIds.push(id);
    missing.walkCount += page.walkCount;
  }
  // Among equal counts, consecutive titles then share the blocks of the indexes that `confirm` reads and writes.
  const sort = (titles: typeof missingTitles) =>
    [...titles.values()].sort((a, b) => b.walkCount - a.walkCount || (a.title < b.title ? -1 : 1));
  return { missingTitles: sort(missingTitles), pagesWithoutText: sort(pagesWithoutText) };
}

export const listMissingTitles = (file: ResultsFile): MissingTitle[] => listUnknownLinks(file).missingTitles;
