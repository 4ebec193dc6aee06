import { openDataset } from '../dataset/dataset.js';
import type { GraphAnalysis, RankedPage } from '../graph/analysis.js';
import { indexChains } from '../graph/chains.js';
import { computeOutcomes, NO_TARGET } from '../graph/outcomes.js';
import { computeFunnels } from '../graph/page-metrics.js';
import { selectTopIndexes } from '../graph/ranking.js';
import { rankByTraffic } from '../graph/summary.js';
import { computeInDegrees, computeInflow } from '../graph/traffic.js';
import { analyzeFile, type StudyOptions } from './analysis.js';

const DEFAULT_LIMIT = 10;

export interface TopOptions extends StudyOptions {
  /** The length of each ranking. Default 10. */
  limit?: number;
  /** Merge consecutive pages with equal traffic into one entry, which lists their titles in `chain`. */
  chains?: boolean;
}

/** Each `share` is of all walks, including the unfinished ones. */
export interface Top {
  target: string;
  /** By the walks that pass through the page. */
  traffic: (RankedPage & { chain?: string[] })[];
  /** The same, for the pages that link to the target. */
  gateways: RankedPage[];
  /** By the walks that enter their loop at the page. These walks ignore the target. */
  funnels: RankedPage[];
  /** By the known pages whose first link it is. */
  links: { title: string; url: string; links: number }[];
  /** The known pages farthest from the target. */
  distance: { title: string; url: string; distance: number }[];
}

/** Ranks a file's pages by five measures. Throws like `stats`. */
export function top(options: TopOptions = {}): Top {
  const { limit = DEFAULT_LIMIT, chains } = options;
  using dataset = openDataset(options, 'read');
  const analysis = analyzeFile(dataset.file, options);
  const { next, outcomeCodes } = analysis.outcomes;
  const describePage = (page: number): { title: string; url: string } => {
    const { title, url } = analysis.graph.getPage(page);
    return { title, url };
  };
  const inDegrees = computeInDegrees(next);
  const outcomesWithoutTarget = computeOutcomes(next, NO_TARGET);
  const funnels = computeFunnels(outcomesWithoutTarget, computeInflow(outcomesWithoutTarget, analysis.graph.starts));
  return {
    target: analysis.target,
    traffic: chains ? rankChains(analysis, limit) : rankByTraffic(analysis, limit),
    gateways: rankByTraffic(analysis, limit, (page) => outcomeCodes[page] === 1),
    funnels: selectTopIndexes(funnels, limit).map((page) => analysis.toRankedPage(page, funnels[page])),
    links: selectTopIndexes(inDegrees, limit).map((page) => ({ ...describePage(page), links: inDegrees[page] })),
    distance: selectTopIndexes(outcomeCodes, limit).map((page) => ({
      ...describePage(page),
      distance: outcomeCodes[page],
    })),
  };
}

function rankChains(analysis: GraphAnalysis, limit: number): Top['traffic'] {
  const { traffic, outcomes } = analysis;
  const { isFirstPage, listPages } = indexChains(analysis);
  return selectTopIndexes(traffic, limit, (page) => page !== outcomes.target && isFirstPage(page)).map((page) => ({
    ...analysis.toRankedPage(page, traffic[page]),
    chain: listPages(page).map((member) => analysis.getTitle(member)),
  }));
}
