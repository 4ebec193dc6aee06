import type { WikiOptions } from '../dataset/wiki.js';
import type { WritableDataset } from '../dataset/writable-dataset.js';
import type { Diff } from '../graph/compare.js';
import type { LinkGraph } from '../graph/link-graph.js';
import type { PageRecord } from '../graph/page.js';
import type { LinkChange } from '../graph/timeline.js';
import { PAGE_CONCURRENCY } from '../http/wikimedia.js';
import { logEdits } from '../revisions/edits.js';
import { Draws } from '../store/draws.js';
import { loadGraph } from '../store/graph.js';
import { findLatestMeasurement, listMeasurements, loadMeasurement, type Measurement } from '../store/measurements.js';
import { applyRevalidation, applyWalkEvents, countLinkChanges } from '../store/walk-events.js';
import { type ComparisonOptions, compareMeasurements, describeRevalidation } from './comparison.js';
import { type ConfirmationResult, type LinkComparison, LinkVerifier } from './link-verifier.js';
import type { RevalidationResult } from './outdated-titles.js';
import { estimateFraction, type ProgressCounts, ProgressTracker, type WalkProgress } from './progress.js';
import { Revalidator } from './revalidator.js';
import { type Failure, WalkScheduler } from './scheduler.js';

const MIN_CHECK_INTERVAL_MS = 700;
/** Each check loads the whole graph, so a large file is checked less often. */
const CHECK_INTERVAL_MS_PER_PAGE = 0.3;

export interface MeasureOptions extends WikiOptions {
  /** False reads every page as rendered, rather than most of them as wikitext in batches. */
  quick?: boolean;
  /** Determines which links get a spot check. */
  seed?: number;
  onProgress?: (progress: WalkProgress) => void;
}

/**
 * How a measurement ended. The first that applies:
 * - `unconfirmed`: a link from wikitext could not be verified.
 * - `failed`: a page failed for the first time.
 * - `failed-again`: a page failed that had failed in an earlier run too.
 * - `unavailable`: the source lacks a page, so a retry won't help.
 * - `complete`
 */
export type MeasurementStatus = 'unconfirmed' | 'failed' | 'failed-again' | 'unavailable' | 'complete';

export interface MeasurementResult {
  status: MeasurementStatus;
  failures: Failure[];
  pagesRead: number;
  /** The number of titles that revalidation asked the wiki about. */
  checked: number;
  /** The comparison with the last complete measurement. Null if no stored link needed one. */
  diff: Diff | null;
  /** The edit behind each link that `diff` lists, by title, where it was found. */
  edits: Map<string, LinkChange>;
}

/** Makes a new measurement in a walk file. A command calls `revalidate`, `walk`, `verify` and `finish`, in that order. */
export class Measurer implements Disposable {
  readonly scheduler: WalkScheduler;
  readonly draws: Draws;
  /** Set if the command reports on these listed starts instead of the file's own. */
  listedTitles?: readonly string[];
  /** Null until links from wikitext have been verified. */
  confirmation: ConfirmationResult | null = null;
  private readonly progress: ProgressTracker;
  private readonly verifier: LinkVerifier;
  private readonly revalidator: Revalidator;
  private readonly previous: { measurements: Measurement[]; changeCount: number };
  private readonly isBatched: boolean;
  private isWalking = false;
  /** False if the stored links have had their spot checks, so that only the pages of this run need them. */
  private samplesStoredPages: boolean;

  constructor(
    readonly dataset: WritableDataset,
    private readonly command: string,
    private readonly options: MeasureOptions & ComparisonOptions,
  ) {
    const { file, source, clock, responseCache } = dataset;
    const { quick = true, seed, signal, onProgress } = options;
    this.progress = new ProgressTracker((counts) => onProgress?.(this.describeProgress(counts)));
    this.isBatched = quick && source.readLead !== undefined;
    this.draws = new Draws(file);
    this.scheduler = new WalkScheduler(file, source, { clock, responseCache, quick, signal, progress: this.progress });
    this.previous = { measurements: listMeasurements(file), changeCount: countLinkChanges(file) };
    this.samplesStoredPages = this.previous.measurements.at(-1)?.unconfirmed !== 0;
    const hasRead = (title: string): boolean => this.scheduler.walker.loader.hasRead(title);
    this.verifier = new LinkVerifier(file, (pages) => this.verifyPages(pages), {
      seed,
      needsSpotCheck: (title) => this.samplesStoredPages || hasRead(title),
      loadGraphs: this.loadGraphs,
    });
    this.revalidator = new Revalidator(dataset, hasRead, this.progress);
  }

  /**
   * Begins the measurement, and reads the pages that have changed on the wiki. It checks all stored links if `force` is
   * set, one is stale or the target has moved, and otherwise those of the busy pages. With `onlyIfOutdated`, it returns
   * false and begins no measurement if no link is stale and no busy page has changed.
   */
  async revalidate({ force = false, onlyIfOutdated = false } = {}): Promise<boolean> {
    const { file, source, wiki, loader } = this.dataset;
    const { revalidator } = this;
    const isStale = force || revalidator.hasStaleLinks();
    this.progress.beginStage('checking');
    const busyResult = isStale ? undefined : await revalidator.checkPages(this.loadGraphs);
    if (onlyIfOutdated && !isStale && revalidator.outdatedCount === 0) return false;
    const isFull = isStale || (await revalidator.hasTargetMoved());
    const result = isFull ? await revalidator.checkPages() : busyResult;
    // The file changes only after the wiki has responded, so an outage adds no measurement.
    file.transaction(() => {
      const measured_at = file.metadata.asOf ?? this.getTimestamp();
      file.beginMeasurement({
        command: this.command,
        measured_at,
        dump: wiki.getDumpFingerprint(),
        source_date: file.metadata.asOf ? null : (source.date ?? null),
      });
      if (isFull || source.articleCount !== undefined)
        file.updateMeasurement({ articles: source.articleCount ?? null });
      if (result) this.storeRevalidation(result);
    });
    this.scheduler.walker.loader.adopt(loader);
    await this.resolveTarget();
    this.progress.beginStage('walking');
    if (result) await this.readOutdatedPages(result);
    return true;
  }

  /** Runs `walkStarts`, which adds starts and walks them. Meanwhile it verifies links, to use idle request capacity. */
  async walk(walkStarts: () => Promise<void>): Promise<void> {
    const { promise: checkFailure, reject } = Promise.withResolvers<never>();
    const checks: Promise<void>[] = [];
    let timer: NodeJS.Timeout | undefined;
    const scheduleCheck = (): void => {
      // A check does not wait for the previous one, which may be queued behind many page requests.
      timer = setTimeout(
        () => {
          // No walk depends on a spot check, so those take only idle slots, most of which occur beside the last walks.
          const idleSlotCount = PAGE_CONCURRENCY - this.scheduler.walker.loader.pendingPageCount;
          checks.push(this.verifier.checkPartially(this.progress.fraction, idleSlotCount).catch(reject));
          scheduleCheck();
        },
        Math.max(MIN_CHECK_INTERVAL_MS, this.dataset.file.getMaxPageId() * CHECK_INTERVAL_MS_PER_PAGE),
      );
    };
    this.progress.beginStage('walking');
    this.isWalking = true;
    if (this.isBatched) scheduleCheck();
    await Promise.race([checkFailure, walkStarts()]).finally(() => clearTimeout(timer));
    await Promise.race([checkFailure, Promise.all(checks)]);
    this.isWalking = false;
  }

  /**
   * Revalidates the stored pages that the new walks have made busy, and compares links from wikitext with the rendered
   * pages: those that this file has not verified yet or, with `force`, any. True if a link may have changed.
   */
  async verify({ force = false } = {}): Promise<boolean> {
    const { file, source } = this.dataset;
    this.samplesStoredPages ||= force;
    await this.scheduler.walk([file.metadata.target]);
    this.progress.beginStage('confirming');
    const checkBusyPages = () => this.revalidator.checkPages(this.loadGraphs);
    const countCorrections = (): number => this.revalidator.outdatedCount + (this.confirmation?.repaired ?? 0);
    for (let hasChanged = false; ; hasChanged = true) {
      const previousCount = countCorrections();
      for (let result = await checkBusyPages(); result; result = await checkBusyPages()) {
        this.storeRevalidation(result);
        await this.readOutdatedPages(result);
      }
      if (source.readLead && (force || findLatestMeasurement(file)?.unconfirmed))
        this.confirmation = await this.verifier.finish(() => this.getTimestamp());
      // A corrected link sends walks along another path, whose pages become busy.
      if (countCorrections() === previousCount) return hasChanged;
    }
  }

  /**
   * Ends the measurement, and logs the edits that it has found. If the caller `reportsDiff`, it finds the edit behind
   * each listed link. Otherwise it summarizes the comparison in a notice.
   */
  async finish({ reportsDiff = false } = {}): Promise<MeasurementResult> {
    const { file, source } = this.dataset;
    const { revalidator, scheduler, options } = this;
    const status = this.getStatus();
    const failures = [...scheduler.failures.values()];
    file.updateMeasurement({
      complete: failures.every(({ lasting }) => lasting) ? 1 : 0,
      unconfirmed: status === 'unconfirmed' ? 1 : 0,
    });
    file.updateMeasurementTime(this.getTimestamp());
    const diff = this.compareWithBaseline();
    const notice =
      !reportsDiff && describeRevalidation(revalidator.hasCheckedAll, diff, revalidator.listUncheckedAges());
    if (notice) options.onNotice?.(notice);
    const titles = reportsDiff ? diff?.changes.map(({ title }) => title) : [];
    const { signal, onNotice } = options;
    const edits = await logEdits(file, source, { since: diff?.before.dates?.[0], titles, signal, onNotice });
    const checked = revalidator.results.reduce((sum, { requestedCount }) => sum + requestedCount, 0);
    return { status, failures, pagesRead: scheduler.walker.loader.pagesRead, checked, diff, edits };
  }

  /** Returns the graph with `listedTitles` as its starts, if they are set, and then the graph with the file's own. */
  readonly loadGraphs = (): LinkGraph[] => {
    const graph = loadGraph(this.dataset.file);
    if (!this.listedTitles) return [graph];
    const starts = new Uint8Array(graph.next.length);
    let unreadStartCount = 0;
    const articles = this.listedTitles.flatMap((title) => this.draws.findStartArticle(title, 'listed') ?? []);
    for (const article of new Set(articles)) {
      const id = graph.findPageId(article);
      if (id === undefined) unreadStartCount++;
      else starts[id] = 1;
    }
    return [{ ...graph, basis: 'listed', starts, unreadStartCount }, graph];
  };

  /** Returns the time by the wiki's clock. */
  getTimestamp(): string {
    return this.scheduler.walker.loader.getTimestamp();
  }

  [Symbol.dispose](): void {
    this.scheduler[Symbol.dispose]();
  }

  private describeProgress(counts: ProgressCounts): WalkProgress {
    const { draws, listedTitles, verifier } = this;
    const { loader } = this.scheduler.walker;
    const spotChecks = { started: verifier.startedSpotCount, total: this.isBatched ? verifier.spotCheckCount : 0 };
    return {
      ...counts,
      pagesRead: loader.pagesRead,
      target: this.dataset.file.metadata.target,
      fraction: estimateFraction(counts, loader.pageRequests, spotChecks),
      tally: () => draws.countOutcomes(listedTitles || draws.countStarts() === 0 ? 'listed' : 'random'),
    };
  }

  /** The baseline is the last complete measurement, so that a failed run hides no change. Null if nothing can differ. */
  private compareWithBaseline(): Diff | null {
    const { file } = this.dataset;
    const { measurements, changeCount } = this.previous;
    const baseline = measurements.findLast(({ complete }) => complete) ?? measurements.at(-1);
    const hasChanges = this.revalidator.outdatedCount > 0 || countLinkChanges(file) > changeCount;
    if (!baseline || !(hasChanges || this.revalidator.hasCheckedAll || baseline !== measurements.at(-1))) return null;
    using before = loadMeasurement(file, baseline);
    return compareMeasurements(before, file, this.options);
  }

  private getStatus(): MeasurementStatus {
    const { failures, hasNewFailures } = this.scheduler;
    if (!this.verifier.isComplete) return 'unconfirmed';
    if (hasNewFailures) return 'failed';
    if (failures.values().some(({ lasting }) => !lasting)) return 'failed-again';
    return failures.size > 0 ? 'unavailable' : 'complete';
  }

  private storeRevalidation(result: RevalidationResult): void {
    const { file } = this.dataset;
    file.transaction(() => {
      applyRevalidation(file, result);
      if (!result.isFull) return;
      file.updateMeasurement({ checked_at: result.checkedAt });
      this.draws.restoreStarts();
    });
  }

  private async readOutdatedPages({ outdated, outdatedPages, editedTemplates }: RevalidationResult): Promise<void> {
    const { loader, templateChecks } = this.scheduler.walker;
    loader.invalidate(outdated);
    templateChecks.distrust(editedTemplates);
    await this.scheduler.walk(outdatedPages);
  }

  private async verifyPages(pages: PageRecord[]): Promise<LinkComparison[]> {
    const comparisons = await this.scheduler.verifyPages(pages, !this.isWalking);
    // A repaired link may lead to an unread page. Running walks pick that up in their next round.
    if (!this.isWalking) await this.scheduler.walk();
    return comparisons;
  }

  /** No outcome can be stored until it is known which article the target's title leads to. */
  private async resolveTarget(): Promise<void> {
    const { file } = this.dataset;
    const { target } = file.metadata;
    const readAt = this.getTimestamp();
    const destination = await this.scheduler.walker.find(target);
    if ('miss' in destination)
      this.options.onNotice?.(`The target "${target}" is not an article at present, so no walk can reach it.`);
    else if (destination.article !== target) {
      applyWalkEvents(file, [{ kind: 'redirect', title: target, to: destination.article, readAt }]);
      this.options.onNotice?.(
        `The target "${target}" is a redirect to "${destination.article}", so walks are measured to that article.`,
      );
    }
  }
}
