import { GraphAnalysis } from '../../graph/analysis.js';
import { addPages, type LinkGraph } from '../../graph/link-graph.js';
import { UNKNOWN } from '../../graph/outcomes.js';
import type { Page } from '../../graph/page.js';
import type { WalkCounts } from '../../graph/statistics.js';
import type { Explanation } from '../../traversal/explanation.js';

/** A page that the results lack, and that was read from the wiki for the reader. It is no start, so it changes no figure. */
export type LivePage = Pick<Page, 'title' | 'url' | 'next' | 'revision' | 'readAt' | 'sure'> & LinkSentence;
export type LinkSentence = Pick<Explanation, 'sentence' | 'linkRange'>;

export function toLivePage({ title, url, revision, link, sentence, linkRange }: Explanation, readAt: string): LivePage {
  return { title, url, revision, next: link?.article ?? null, sure: link?.sure ?? true, sentence, linkRange, readAt };
}

/** Values for the fields of a Page that the explorer never shows. */
export const PAGE_DEFAULTS = {
  linkTitle: null,
  passedOver: null,
  templates: null,
  disambiguation: null,
  markup: 'html',
} as const;

/** Appends `pages` to `graph`. They don't count in the statistics on link confidence. */
export function addLivePages(graph: LinkGraph, pages: readonly LivePage[]): LinkGraph {
  const extended = addPages(
    graph,
    pages.map((page) => ({ ...PAGE_DEFAULTS, ...page })),
  );
  return extended === graph ? graph : { ...extended, linkConfidence: graph.linkConfidence };
}

/** Continues each unfinished path through the live page that it leads to. The walk counts stay as measured. */
export function joinUnfinishedPaths(analysis: GraphAnalysis, storedCount: number): GraphAnalysis {
  const { graph } = analysis;
  if (graph.next.length === storedCount) return analysis;
  const next = graph.next.map((link, page) => {
    // A confidence of 0 marks an id that no page has.
    const unreadTitle = link === UNKNOWN && graph.linkConfidence[page] > 0 ? graph.getPage(page).next : null;
    const id = unreadTitle === null ? undefined : graph.findPageId(unreadTitle);
    return id !== undefined && id >= storedCount ? id : link;
  });
  const isChanged = next.some((link, page) => link !== graph.next[page]);
  return isChanged ? new JoinedAnalysis({ ...graph, next }, analysis) : analysis;
}

class JoinedAnalysis extends GraphAnalysis {
  constructor(
    graph: LinkGraph,
    private readonly measured: GraphAnalysis,
  ) {
    super(graph, measured.target);
  }

  override get counts(): WalkCounts {
    return this.measured.counts;
  }

  override get inflow(): Int32Array {
    return this.measured.inflow;
  }

  override get traffic(): Int32Array {
    return this.measured.traffic;
  }
}
