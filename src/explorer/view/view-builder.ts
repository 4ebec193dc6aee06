import { GraphAnalysis } from '../../graph/analysis.js';
import type { LinkGraph } from '../../graph/link-graph.js';
import { DEAD_END, UNKNOWN } from '../../graph/outcomes.js';
import type { Page } from '../../graph/page.js';
import type { History, HistoryEvent } from '../../graph/timeline.js';
import type { Rule } from '../../rule/terms.js';
import type { Site } from '../../titles/titles.js';
import { formatCredit } from './credit.js';
import { addLivePages, joinUnfinishedPaths, type LivePage } from './live-pages.js';
import { buildOverview, listWalks, type Overview, type WalkList } from './overview.js';
import { getPageDetails, type PageDetails } from './page-details.js';
import { buildRiver, type River } from './river.js';
import { getEventKey, type TimelineSource } from './timeline.js';
import { describeMissingTitle, type ViewState } from './view-state.js';

export interface WhatIf {
  page: string;
  /** True if the page's link is removed, so that its next link takes over. */
  isRemoval: boolean;
  /** Null if the page would be a dead end, or if `isNewLinkKnown` is false. */
  newLink: string | null;
  isNewLinkKnown: boolean;
  oldLink: string | null;
  /** The share without the edit. */
  before: Pick<Overview, 'share' | 'possible'>;
}

/** Everything that the page shows for one state. */
export interface View {
  /** The requested state without its invalid parts, and with each title as the file spells it. */
  state: ViewState;
  /** Why parts of the state were dropped. */
  problems: string[];
  /** The titles in the requested state that the results lack. */
  missingTitles: string[];
  rule: Rule;
  overview: Overview;
  credit: string;
  river: River;
  details: PageDetails | null;
  /** The live pages in the river and in the path of `details`. */
  livePages: LivePage[];
  walkList: WalkList | null;
  whatIf: WhatIf | null;
  history: History | null;
  /** The event just after which the wiki is shown. */
  after: HistoryEvent | null;
}

export interface ViewSource {
  analysis: GraphAnalysis;
  site: Site;
  timeline?: TimelineSource | null;
  livePages?: readonly LivePage[];
  /** Returns the link that takes over if a stored page's link is removed: a page, DEAD_END or UNKNOWN. */
  getFallback(page: number): number;
  /** Analyzes a variant of the graph. By default, as a complete graph. */
  analyze?(graph: LinkGraph): GraphAnalysis;
}

/** One state of the links: the measurement or a time in its history, with or without a what-if. */
interface Snapshot {
  analysis: GraphAnalysis;
  overview: Overview;
  /** Ids from this one on belong to live pages. */
  storedCount: number;
}

interface WhatIfResult {
  snapshot?: Snapshot;
  whatIf?: WhatIf;
  /** Why the edit is not applied. */
  refusal?: string;
}

/** Builds the views of one measurement. It runs in the server, and for a report in the browser. */
export class ViewBuilder {
  private readonly measured: Snapshot;
  /** The last snapshot of each kind, since the reader's next view is usually of the same one. */
  private readonly cache = new Map<'past' | 'what-if', { key: string; snapshot: Snapshot }>();

  constructor(private readonly source: ViewSource) {
    this.measured = this.createSnapshot(source.analysis.graph);
  }

  build(requested: ViewState, columns: number): View {
    const { site, timeline, livePages = [] } = this.source;
    const problems: string[] = [];
    const after = timeline?.history.events.find((event) => getEventKey(event) === requested.after) ?? null;
    if (requested.after !== '' && !after) problems.push('The timeline has no such edit.');
    const real =
      timeline && after
        ? this.getCached('past', requested.after, () => this.createSnapshot(timeline.getGraphAfter(after)))
        : this.measured;

    const { highlighted, expanded, selected, from, to, missingTitles } = findPageIds(real.analysis.graph, requested);
    problems.push(...missingTitles.map(describeMissingTitle));

    const hasEdit = from !== undefined && !missingTitles.includes(requested.to);
    const edited: WhatIfResult = hasEdit ? this.applyWhatIf(real, requested.after, from, to) : {};
    const { snapshot = real, whatIf = null, refusal } = edited;
    if (refusal) problems.push(refusal);
    const { overview, storedCount } = snapshot;
    const analysis = joinUnfinishedPaths(snapshot.analysis, storedCount);
    const getTitle = (id: number): string => analysis.getTitle(id);
    const bin = overview.lengths?.bins.find(({ from }) => String(from) === requested.clicks);
    const details = selected === undefined ? null : getPageDetails(analysis, selected);
    const river = buildRiver(analysis, {
      columns,
      highlighted,
      expanded,
      hypothetical: whatIf ? from : undefined,
      storedCount,
    });
    const visibleTitles = new Set([...river.nodes.map(({ title }) => title), ...(details?.path ?? [])]);
    return {
      state: {
        lit: highlighted.map(getTitle),
        open: expanded.map(getTitle),
        page: details?.title ?? '',
        clicks: bin ? requested.clicks : '',
        edit: whatIf?.page ?? '',
        to: whatIf && to !== undefined ? getTitle(to) : '',
        after: after ? requested.after : '',
      },
      problems,
      missingTitles,
      rule: analysis.graph.origin.rule,
      overview,
      credit: formatCredit(analysis.graph.origin, site),
      river,
      details,
      livePages: livePages.filter(({ title }) => visibleTitles.has(title) && analysis.requireId(title) >= storedCount),
      walkList: bin ? listWalks(snapshot.analysis, bin) : null,
      whatIf,
      history: timeline?.history ?? null,
      after,
    };
  }

  /** Returns the snapshot in which `from` leads to `to`, or without `to` to its fallback. */
  private applyWhatIf(real: Snapshot, eventKey: string, from: number, to?: number): WhatIfResult {
    const { analysis, overview, storedCount } = real;
    const { graph } = analysis;
    const page = analysis.getTitle(from);
    if (from === to) return { refusal: 'The rule skips a link from a page to itself. Name another page.' };
    if (graph.next[from] === to) return { refusal: `“${page}” leads to “${analysis.getTitle(to)}” already.` };
    if (graph.next[from] === DEAD_END && to === undefined) return { refusal: `“${page}” has no link to remove.` };
    // Fallbacks are stored only for the measurement's own pages.
    const link = to ?? (real === this.measured && from < storedCount ? this.source.getFallback(from) : UNKNOWN);
    const newLink = link < 0 ? null : analysis.getTitle(link);
    const snapshot = this.getCached('what-if', `${eventKey} ${from} ${link}`, () => {
      // An UNKNOWN link is shown as leading to the page's `next`, which here would be the removed link.
      const getPage = (id: number): Page => ({
        ...graph.getPage(id),
        ...(id === from && link === UNKNOWN && { next: null }),
      });
      const edited = this.analyze({ ...graph, getPage, next: graph.next.with(from, link) });
      return { analysis: edited, overview: { ...buildOverview(edited), caveats: overview.caveats }, storedCount };
    });
    const before = { share: overview.share, possible: overview.possible };
    const oldLink = getPageDetails(analysis, from).next;
    const whatIf = { page, oldLink, newLink, isRemoval: to === undefined, isNewLinkKnown: link !== UNKNOWN, before };
    return { snapshot, whatIf };
  }

  private createSnapshot(graph: LinkGraph): Snapshot {
    const stored = this.analyze(graph);
    const extended = addLivePages(graph, this.source.livePages ?? []);
    const analysis = extended === graph ? stored : this.analyze(extended);
    return { analysis, overview: buildOverview(stored), storedCount: graph.next.length };
  }

  private analyze(graph: LinkGraph): GraphAnalysis {
    const { analysis, analyze } = this.source;
    if (graph === analysis.graph) return analysis;
    return analyze ? analyze(graph) : new GraphAnalysis(graph, analysis.target);
  }

  private getCached(kind: 'past' | 'what-if', key: string, create: () => Snapshot): Snapshot {
    let entry = this.cache.get(kind);
    if (entry?.key !== key) entry = { key, snapshot: create() };
    this.cache.set(kind, entry);
    return entry.snapshot;
  }
}

/** Resolves the titles in `state`, and lists those that `graph` lacks. */
function findPageIds(graph: LinkGraph, state: ViewState) {
  const missing = new Set<string>();
  const findId = (title: string): number | undefined => {
    const id = title === '' ? undefined : graph.findPageId(title);
    if (title !== '' && id === undefined) missing.add(title);
    return id;
  };
  const [lit, expanded] = [state.lit, state.open].map((titles) => titles.flatMap((title) => findId(title) ?? []));
  const [selected, from, to] = [state.page, state.edit, state.to].map(findId);
  return { highlighted: [...new Set(lit)], expanded, selected, from, to, missingTitles: [...missing] };
}
