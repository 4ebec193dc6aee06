import { GraphAnalysis } from './analysis.js';
import { attributeFlips, createOutcomeChangePredicate } from './attribution.js';
import { decodeOutcome, getLoopIndex, type Outcome, UNKNOWN } from './outcomes.js';
import { computeStats, listLoopTitles, type Stats } from './summary.js';
import { matchByHashes } from './title-hashes.js';

export interface Flip {
  from: Outcome;
  to: Outcome;
  walks: number;
}

export interface ChangedLink {
  title: string;
  oldLink: string | null;
  newLink: string | null;
  oldRevision: number | null;
  newRevision: number | null;
  /** The loop that the page is a member of in the new graph, and in the old one. Each begins with the page. */
  newLoop: string[] | null;
  oldLoop: string[] | null;
  /** The shared walks whose outcome this change flipped. */
  flipped: number;
  /** The shared walks that pass through the page in the new graph. */
  walks: number;
}

export interface Diff {
  /** Starts whose walks are finished in both graphs. `before` and `after` count only these. */
  shared: number;
  /** Finished walks of the old graph that are missing or unfinished in the new one. */
  leftOut: number;
  before: Stats;
  after: Stats;
  flips: Flip[];
  changedLinks: number;
  /** The changes that flipped the most outcomes. */
  changes: ChangedLink[];
}

/** Compares two measurements on the starts that they share, and lists up to `limit` changed links. */
export function compareAnalyses(oldAnalysis: GraphAnalysis, newAnalysis: GraphAnalysis, limit = 20): Diff {
  const matching = new PageMatching(oldAnalysis, newAnalysis);
  const { before, after, flippedStarts, flips } = matching.compareSharedStarts();
  const changedPages = matching.listChangedPages();
  const decisivePages = new Set(matching.filterDecisive(changedPages));
  const otherPages = changedPages.filter((page) => !decisivePages.has(page));
  const flipCounts = attributeFlips(after.outcomes, flippedStarts, [[...decisivePages], otherPages]);
  const countFlips = (page: number): number => flipCounts.get(page) ?? 0;
  const changes = changedPages
    .sort((a, b) => countFlips(b) - countFlips(a) || after.traffic[b] - after.traffic[a])
    .slice(0, limit)
    .map((page) => ({ ...matching.describeChange(page), flipped: countFlips(page), walks: after.traffic[page] }));
  return {
    shared: after.counts.walks,
    leftOut: oldAnalysis.counts.walks - before.counts.walks,
    changedLinks: changedPages.length,
    before: computeStats(before),
    after: computeStats(after),
    flips,
    changes,
  };
}

const getOutcome = ({ outcomes }: GraphAnalysis, page: number): Outcome | null =>
  decodeOutcome(outcomes.outcomeCodes[page]);

/** Matches the pages of two graphs by title. A `page` is an id in the new graph. */
class PageMatching {
  private readonly newIds: Int32Array;
  private readonly oldIds: Int32Array;

  constructor(
    private readonly oldAnalysis: GraphAnalysis,
    private readonly newAnalysis: GraphAnalysis,
  ) {
    const [oldGraph, newGraph] = [oldAnalysis.graph, newAnalysis.graph];
    const oldHashes = newGraph.loadTitleHashes && oldGraph.loadTitleHashes?.();
    const newHashes = oldHashes && newGraph.loadTitleHashes?.();
    const hashMatches = oldHashes && newHashes && matchByHashes(oldHashes, newHashes);
    this.newIds = hashMatches ?? new Int32Array(oldGraph.next.length).fill(UNKNOWN);
    this.oldIds = new Int32Array(newGraph.next.length).fill(UNKNOWN);
    const unmatchedTitles: [oldId: number, title: string][] = [];
    hashMatches?.forEach((page, oldId) => {
      if (page < 0) unmatchedTitles.push([oldId, oldAnalysis.getTitle(oldId)]);
      else this.oldIds[page] = oldId;
    });
    for (const [oldId, title] of hashMatches ? unmatchedTitles : oldGraph.iterateTitles()) {
      // A page that has moved is found through the redirect under its old title.
      const page = newGraph.findPageId(title);
      if (page === undefined) continue;
      this.newIds[oldId] = page;
      if (this.oldIds[page] < 0 || newAnalysis.getTitle(page) === title) this.oldIds[page] = oldId;
    }
  }

  compareSharedStarts(): { before: GraphAnalysis; after: GraphAnalysis; flippedStarts: Uint8Array; flips: Flip[] } {
    const { oldAnalysis, newAnalysis } = this;
    const [oldGraph, newGraph] = [oldAnalysis.graph, newAnalysis.graph];
    const [oldStarts, newStarts, flippedStarts] = [oldGraph, newGraph, newGraph].map(
      ({ next }) => new Uint8Array(next.length),
    );
    const flips = new Map<string, Flip>();
    this.oldIds.forEach((oldId, page) => {
      if (oldId < 0 || !oldGraph.starts[oldId] || !newGraph.starts[page]) return;
      const [from, to] = [getOutcome(oldAnalysis, oldId), getOutcome(newAnalysis, page)];
      if (!from || !to) return;
      oldStarts[oldId] = 1;
      newStarts[page] = 1;
      if (from === to) return;
      flippedStarts[page] = 1;
      flips.set(from + to, { from, to, walks: (flips.get(from + to)?.walks ?? 0) + 1 });
    });
    // The starts that a walk file shares with a census keep the walk file's basis.
    const basis = newGraph.basis === 'census' ? oldGraph.basis : newGraph.basis;
    const restrictStarts = ({ graph, target }: GraphAnalysis, starts: Uint8Array): GraphAnalysis =>
      new GraphAnalysis({ ...graph, basis, starts, unreadStartCount: 0 }, target);
    return {
      before: restrictStarts(oldAnalysis, oldStarts),
      after: restrictStarts(newAnalysis, newStarts),
      flippedStarts,
      flips: [...flips.values()].sort((a, b) => b.walks - a.walks),
    };
  }

  listChangedPages(): number[] {
    const [oldGraph, newGraph] = [this.oldAnalysis.graph, this.newAnalysis.graph];
    const changedPages: number[] = [];
    this.oldIds.forEach((oldId, page) => {
      if (oldId < 0) return;
      const [oldLink, newLink] = [this.getOldLink(page), newGraph.next[page]];
      // Titles are read only for a link to a page that one graph lacks.
      const needsTitles = oldLink === UNKNOWN || newLink === UNKNOWN;
      if (needsTitles ? oldGraph.getPage(oldId).next !== newGraph.getPage(page).next : oldLink !== newLink)
        changedPages.push(page);
    });
    return changedPages;
  }

  /** Keeps the pages whose outcome changed because of their own link alone. */
  filterDecisive(changedPages: number[]): number[] {
    const { oldAnalysis, newAnalysis, oldIds } = this;
    const changesOldOutcome = createOutcomeChangePredicate(oldAnalysis.outcomes);
    const changesNewOutcome = createOutcomeChangePredicate(newAnalysis.outcomes);
    return changedPages.filter((page) => {
      if (getOutcome(oldAnalysis, oldIds[page]) === getOutcome(newAnalysis, page)) return false;
      const newLink = newAnalysis.graph.next[page];
      return (
        changesNewOutcome(page, this.getOldLink(page)) ??
        changesOldOutcome(oldIds[page], newLink < 0 ? newLink : oldIds[newLink]) ??
        true
      );
    });
  }

  describeChange(page: number): Omit<ChangedLink, 'flipped' | 'walks'> {
    const oldPage = this.oldAnalysis.graph.getPage(this.oldIds[page]);
    const newPage = this.newAnalysis.graph.getPage(page);
    return {
      title: newPage.title,
      oldLink: oldPage.next,
      newLink: newPage.next,
      oldRevision: oldPage.revision,
      newRevision: newPage.revision,
      oldLoop: findLoopThrough(this.oldAnalysis, this.oldIds[page]),
      newLoop: findLoopThrough(this.newAnalysis, page),
    };
  }

  /** The link that `page` had in the old graph, as an id in the new one. */
  private getOldLink(page: number): number {
    const link = this.oldAnalysis.graph.next[this.oldIds[page]];
    return link < 0 ? link : this.newIds[link];
  }
}

function findLoopThrough(analysis: GraphAnalysis, page: number): string[] | null {
  const members = analysis.outcomes.loops[getLoopIndex(analysis.outcomes.outcomeCodes[page])] ?? [];
  return members.includes(page) ? listLoopTitles(analysis, members, page) : null;
}
