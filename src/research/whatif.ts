import { openDataset } from '../dataset/dataset.js';
import { UsageError } from '../errors.js';
import { DEAD_END, UNKNOWN } from '../graph/outcomes.js';
import { computeStats, type Stats } from '../graph/summary.js';
import { warnIfRevisionIgnored } from '../revisions/revision-url.js';
import { requirePage } from '../store/title-search.js';
import type { StudyOptions } from './analysis.js';
import { FallbackGraph, type WhatIfOptions } from './fallbacks.js';

export interface WhatIf {
  page: string;
  oldLink: string | null;
  /** The requested link, or else the fallback. Null if the page would be a dead end, or if `newLinkKnown` is false. */
  newLink: string | null;
  /** False if the fallback is unknown. The walks through `page` are then unfinished in `after`. */
  newLinkKnown: boolean;
  before: Stats;
  after: Stats;
}

/** `newLink` may be left out. */
type WhatIfArguments<Options> = [newLink?: string | null, options?: Options] | [options: Options];

const parseArguments = <Options extends object>([first, second]: WhatIfArguments<Options>): [
  string | null,
  Partial<Options>,
] => (typeof first === 'object' && first !== null ? [null, first] : [first ?? null, second ?? {}]);

/**
 * Returns the stats before and after making `newLink` the link of `page`. Without `newLink`, the page's link is removed, so
 * that its fallback takes over. The file is not changed. Throws like `stats`, NoSuchArticle if the file lacks either page,
 * and a UsageError if they are the same or there is no link to remove.
 */
export function whatIf(page: string, ...args: WhatIfArguments<StudyOptions>): WhatIf {
  const [newLink, options] = parseArguments(args);
  using dataset = openDataset(options, 'read');
  const findTitle = (input: string): string => requirePage(dataset.file, input, options.onNotice).title;
  const [title, newTitle] = [findTitle(page), newLink === null ? null : findTitle(newLink)];
  return compareLinks(new FallbackGraph(dataset, options), title, newTitle);
}

/**
 * Like `whatIf`, but reads from the wiki what a walk file lacks: either page, the fallback, and their paths up to a stored
 * page. They are kept only in memory. Throws a PhiloError if `page` or `newLink` can't be read.
 */
export async function whatIfFetching(page: string, ...args: WhatIfArguments<WhatIfOptions>): Promise<WhatIf> {
  const [newLink, options] = parseArguments(args);
  warnIfRevisionIgnored([page, newLink ?? ''], options.onNotice);
  using dataset = openDataset(options, 'read');
  const graph = new FallbackGraph(dataset, options);
  const findTitle = async (input: string): Promise<string> =>
    graph.canFetch ? graph.fetchArticle(input) : requirePage(dataset.file, input, options.onNotice).title;
  const [title, newTitle] = [await findTitle(page), newLink === null ? null : await findTitle(newLink)];
  const pageId = graph.analysis.requireId(title);
  const needsFallback = newTitle === null && graph.analysis.graph.next[pageId] !== DEAD_END;
  if (needsFallback && graph.canFetch && graph.getFallback(pageId) === UNKNOWN) await graph.fetchFallbacks([pageId]);
  if (graph.fetchedTitles.length > 0)
    options.onNotice?.(
      `The file lacks these pages, so they were read from the wiki: "${graph.fetchedTitles.join('", "')}".`,
    );
  return compareLinks(graph, title, newTitle);
}

function compareLinks(graph: FallbackGraph, title: string, newTitle: string | null): WhatIf {
  const { analysis } = graph;
  const page = analysis.requireId(title);
  if (newTitle === null && analysis.graph.next[page] === DEAD_END)
    throw new UsageError(`"${title}" has no link to remove.`, { hint: 'Name a new link for it.' });
  if (newTitle === null) graph.warnIfFallbacksMissing();
  const link = newTitle === null ? graph.getFallback(page) : analysis.requireId(newTitle);
  if (link === page)
    throw new UsageError('The rule skips a link from a page to itself.', { hint: 'Name another page.' });
  return {
    page: title,
    oldLink: analysis.graph.getPage(page).next,
    newLink: link < 0 ? null : analysis.getTitle(link),
    newLinkKnown: link !== UNKNOWN,
    before: graph.getStats(),
    after: computeStats(analysis.withLink(page, link)),
  };
}
