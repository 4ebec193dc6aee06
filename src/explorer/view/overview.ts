import { formatCount, formatPercent } from '../../format.js';
import type { GraphAnalysis, RankedPage } from '../../graph/analysis.js';
import { formatCaption } from '../../graph/caption.js';
import { formatRange } from '../../graph/headline.js';
import { type Bin, binHistogram } from '../../graph/histogram.js';
import { selectTopIndexes } from '../../graph/ranking.js';
import { computeStats, type Loop, rankByTraffic, rankLoops, type Stats } from '../../graph/summary.js';

const MAX_BINS = 100;
const TOP_PAGE_COUNT = 10;
const MAX_LOOPS = 200;
const MAX_LISTED_WALKS = 1000;

type Counts = 'walks' | 'unfinished' | 'reached' | 'loop' | 'deadEnd' | 'share' | 'interval' | 'possible';

/** The statistics that the figures draw. It is published, so it must hold no local path. */
export interface Overview extends Pick<Stats, 'target' | 'targetKnown' | Counts> {
  caption: string;
  /** Sentences on the limits of the figures. */
  caveats: string[];
  /** Null if no walk arrives, or if only a subgraph was analyzed. */
  lengths: LengthSummary | null;
  top: RankedPage[];
  /** The largest of the `loopCount` loops in which a walk ends. */
  loops: Omit<Loop, 'entries'>[];
  loopCount: number;
}

export interface LengthSummary extends Pick<Stats, 'mean' | 'median' | 'longest'> {
  bins: Bin[];
}

/** The walks of one histogram bin. */
export interface WalkList extends Bin {
  /** The busiest MAX_LISTED_WALKS starts, in alphabetical order. */
  titles: string[];
}

export function buildOverview(analysis: GraphAnalysis): Overview {
  const stats = computeStats(analysis);
  const { target, targetKnown, walks, unfinished, reached, loop, deadEnd, share, interval, possible } = stats;
  const { mean, median, longest } = stats;

  return {
    ...{ target, targetKnown, walks, unfinished, reached, loop, deadEnd, share, interval, possible },
    caption: formatCaption(stats),
    caveats: listCaveats(stats),
    lengths: reached > 0 ? { bins: binHistogram(stats, { maxBins: MAX_BINS }), mean, median, longest } : null,
    top: rankByTraffic(analysis, TOP_PAGE_COUNT),
    loops: rankLoops(analysis, MAX_LOOPS).map(({ entries, ...rest }) => rest),
    loopCount: analysis.counts.walksByLoop.reduce((count, loopWalks) => count + Math.sign(loopWalks), 0),
  };
}

function listCaveats(stats: Stats): string[] {
  const { unfinished, possible, wikitext, leadOnlyDeadEnds, scope, basis, target, targetArticle, unconfirmed } = stats;
  return [
    possible &&
      `${formatCount(unfinished, 'unfinished walk')} not counted; with ${unfinished === 1 ? 'it' : 'them'} the share could be ${formatRange(possible)}.`,
    wikitext?.affectedShare &&
      `Not sure: ${formatPercent(wikitext.affectedShare)} of the walks follow a link that was read from an article’s source text, where a template may hide an earlier link.`,
    leadOnlyDeadEnds > 0 &&
      `Not sure: ${formatCount(leadOnlyDeadEnds, 'dead end')}. The source has only the opening section of each article, and a link may come further down.`,
    scope === 'selection' &&
      'This source is a selection of articles. Links that leave it are skipped, so its first links may differ from the wiki’s.',
    unconfirmed && 'Links from wikitext are not yet checked against rendered pages, so the share may be wrong.',
    (basis === 'listed' || basis === 'all-pages') && 'These starts are not a random sample of the wiki.',
    targetArticle === null && `There is no article “${target}” in these results, so no walk can reach it.`,
    targetArticle !== null && targetArticle !== target && `“${target}” is a redirect to “${targetArticle}”.`,
  ].filter((sentence) => typeof sentence === 'string');
}

export function listWalks(analysis: GraphAnalysis, bin: Bin): WalkList {
  const { outcomeCodes } = analysis.outcomes;
  const { starts } = analysis.graph;
  const isListed = (page: number): boolean =>
    outcomeCodes[page] >= bin.from && outcomeCodes[page] <= bin.to && starts[page] === 1;
  const titles = selectTopIndexes(analysis.inflow, MAX_LISTED_WALKS, isListed).map((page) => analysis.getTitle(page));
  return { ...bin, titles: titles.sort(new Intl.Collator('en', { numeric: true }).compare) };
}
