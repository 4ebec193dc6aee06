import { randomInt } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { type Confirmation, type LinkGraph, NOT_SURE, RENDERED } from '../graph/link-graph.js';
import { computeOutcomes, NO_TARGET } from '../graph/outcomes.js';
import type { PageRecord } from '../graph/page.js';
import { createSeededRandom } from '../graph/random.js';
import { selectTopIndexes } from '../graph/ranking.js';
import { computeInflow, computeTraffic } from '../graph/traffic.js';
import { loadGraph } from '../store/graph.js';
import type { WritableFile } from '../store/writable-file.js';

/** A page is busy if this share of the walks passes through it. */
const BUSY_SHARE = 0.01;
/** In a small sample a single walk is 1%, and rendering every page would defeat batching. */
const MIN_WALKS_TO_RENDER = 3;
const SPOT_CHECKS = 50;
/** Pages of a census may have been edited since its dump, and are then replaced by others. */
const MAX_CENSUS_SPOT_ATTEMPTS = 250;

export interface LinkComparison {
  stored: PageRecord;
  /** The rendered page's link. Undefined if the page was edited after it was read, so the comparison is inconclusive. */
  next: string | null | undefined;
}

/** Reads pages as rendered and stores their links. The result omits a page that fails. */
export type CompareRendered = (pages: PageRecord[]) => Promise<LinkComparison[]>;

export interface ConfirmationResult extends Omit<Confirmation, 'unconfirmable'> {
  /** The share of the spot checks that agreed. */
  agreement: number | null;
  repairs: { title: string; was: string | null; is: string | null }[];
  /** Pages that were edited after they were read. */
  unconfirmable: string[];
}

export interface LinkVerifierOptions {
  /** Determines which pages get a spot check. */
  seed?: number;
  /** Default 50. */
  spotCheckCount?: number;
  /** Limits the spot checks to these pages, until one of them finds a wrong link. */
  needsSpotCheck?: (title: string) => boolean;
  /** Loads the file's graph once for each set of starts whose busy pages are checked. */
  loadGraphs?: () => LinkGraph[];
}

const isConclusive = ({ next }: LinkComparison): boolean => next !== undefined;
const isMatch = ({ stored, next }: LinkComparison): boolean => next === stored.next;

/** Returns the ids of the pages that carry 1% of the walks, and at least `minWalks`, in any of the graphs. */
export function listBusyPageIds(graphs: readonly LinkGraph[], minWalks = 1): Set<number> {
  const ids = new Set<number>();
  for (const { next, starts, unreadStartCount } of graphs) {
    // Walks continue past the target here, so that the members of the target's loop count too.
    const outcomes = computeOutcomes(next, NO_TARGET);
    const traffic = computeTraffic(outcomes, computeInflow(outcomes, starts));
    const threshold = Math.max(BUSY_SHARE * starts.reduce((sum, start) => sum + start, unreadStartCount), minWalks);
    for (let id = 0; id < next.length; id++) if (traffic[id] >= threshold) ids.add(id);
  }
  return ids;
}

/**
 * Compares links from wikitext with the rendered pages: all busy pages, and 50 others at random. In a walk file it also
 * checks every link that is not sure, and repeats the spot checks until a round finds no wrong link.
 */
export class LinkVerifier {
  /** False once a page could not be read. */
  isComplete = true;
  private readonly isWalk: boolean;
  private readonly seed: number;
  readonly spotCheckCount: number;
  private readonly loadGraphs: () => LinkGraph[];
  private readonly attemptedIds = new Set<number>();
  private readonly busyChecks: LinkComparison[] = [];
  private readonly spotChecks: LinkComparison[] = [];
  /** The index in `spotChecks` at which the current round begins. */
  private roundStart = 0;
  private pendingSpotCount = 0;

  constructor(
    private readonly file: WritableFile,
    private readonly compareRendered: CompareRendered,
    private readonly options: LinkVerifierOptions = {},
  ) {
    this.isWalk = file.metadata.kind !== 'census';
    this.seed = options.seed ?? randomInt(2 ** 31);
    this.spotCheckCount = options.spotCheckCount ?? SPOT_CHECKS;
    this.loadGraphs = options.loadGraphs ?? (() => [loadGraph(file)]);
  }

  get startedSpotCount(): number {
    return this.spotChecks.length + this.pendingSpotCount;
  }

  /**
   * Checks the busy pages so far, and starts at most `maxNewCount` spot checks, up to `fraction` of them all. Calls may
   * overlap each other and running walks.
   */
  async checkPartially(fraction: number, maxNewCount: number): Promise<void> {
    const spotCount = Math.min(Math.floor(this.spotCheckCount * fraction), this.startedSpotCount + maxNewCount);
    await Promise.all([this.checkBusyPages(), this.checkRandomPages(spotCount)]);
  }

  /** Runs the remaining checks, and records the counts in the file. */
  async finish(getTime: () => string): Promise<ConfirmationResult> {
    for (;;) {
      await this.checkBusyPages();
      const attemptedCount = this.attemptedIds.size;
      await this.checkRandomPages(this.spotCheckCount);
      if (this.attemptedIds.size > attemptedCount) await this.checkBusyPages();
      if (!this.isWalk || this.listRoundResults().every(isMatch)) return this.recordResult(getTime());
      this.roundStart = this.spotChecks.length;
    }
  }

  private async checkBusyPages(): Promise<void> {
    // A repair sends walks along another path, whose pages become busy.
    for (;;) {
      const graphs = this.loadGraphs();
      const { linkConfidence } = graphs[0];
      if (!linkConfidence.some((confidence) => confidence > RENDERED)) return;
      const dueIds = listBusyPageIds(graphs, this.isWalk ? MIN_WALKS_TO_RENDER : 1);
      if (this.isWalk)
        for (const [id, confidence] of linkConfidence.entries()) if (confidence >= NOT_SURE) dueIds.add(id);
      const ids = [...dueIds].filter((id) => this.isUnchecked(id, linkConfidence));
      if (ids.length === 0) return;
      for (const comparison of await this.checkPages(ids)) this.busyChecks.push(comparison);
    }
  }

  /** Adds spot checks until the current round has `count` conclusive ones. */
  private async checkRandomPages(count: number): Promise<void> {
    const countMissing = (): number => count - this.pendingSpotCount - this.listRoundResults().length;
    if (countMissing() <= 0) return;
    const ids = this.selectRandomIds(this.isWalk ? countMissing() : MAX_CENSUS_SPOT_ATTEMPTS);
    // Only a census has spare ids, to replace inconclusive checks.
    do {
      const batch = ids.splice(0, countMissing());
      this.pendingSpotCount += batch.length;
      this.spotChecks.push(...(await this.checkPages(batch)));
      this.pendingSpotCount -= batch.length;
    } while (ids.length > 0 && countMissing() > 0);
  }

  /** Each page has a fixed random priority, so pages that are selected early are a subset of the final sample. */
  private selectRandomIds(limit: number): number[] {
    const graph = loadGraph(this.file);
    const priorities = Float32Array.from(graph.next, createSeededRandom(this.seed));
    // In a walk file, ids depend on the order of the responses.
    for (const [id, title] of this.isWalk ? graph.iterateTitles() : []) {
      const isExempt = this.roundStart === 0 && this.options.needsSpotCheck?.(title) === false;
      priorities[id] = isExempt ? 0 : createSeededRandom(crc32(title) ^ this.seed)();
    }
    return selectTopIndexes(priorities, limit, (id) => this.isUnchecked(id, graph.linkConfidence));
  }

  private isUnchecked(id: number, linkConfidence: Uint8Array): boolean {
    return linkConfidence[id] > RENDERED && !this.attemptedIds.has(id);
  }

  private listRoundResults(): LinkComparison[] {
    return this.spotChecks.slice(this.roundStart).filter(isConclusive);
  }

  private async checkPages(ids: number[]): Promise<LinkComparison[]> {
    const { file } = this;
    for (const id of ids) this.attemptedIds.add(id);
    const comparisons = await this.compareRendered(ids.map((id) => file.toPage(file.getRowById(id))));
    this.isComplete &&= comparisons.length === ids.length;
    return comparisons;
  }

  private recordResult(time: string): ConfirmationResult {
    const { busyChecks, spotChecks } = this;
    const checks = [...busyChecks, ...spotChecks];
    const repairs = checks
      .filter((check) => isConclusive(check) && !isMatch(check))
      .map(({ stored, next }) => ({ title: stored.title, was: stored.next, is: next ?? null }));
    const unconfirmable = checks.filter((check) => !isConclusive(check)).map(({ stored }) => stored.title);
    const counts = {
      confirmed_at: time,
      checked: busyChecks.filter(isConclusive).length,
      repaired: repairs.length,
      sampled: spotChecks.filter(isConclusive).length,
      agreed: spotChecks.filter(isMatch).length,
    };
    if (checks.length > 0) this.file.recordConfirmation({ ...counts, unconfirmable: unconfirmable.length });
    const agreement = counts.sampled === 0 ? null : counts.agreed / counts.sampled;
    return { ...counts, agreement, repairs, unconfirmable };
  }
}
