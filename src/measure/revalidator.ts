import type { WritableDataset } from '../dataset/writable-dataset.js';
import type { LinkGraph } from '../graph/link-graph.js';
import { findLatestMeasurement } from '../store/measurements.js';
import { listBusyPageIds } from './link-verifier.js';
import { findOutdatedTitles, type RevalidationResult } from './outdated-titles.js';
import type { ProgressTracker } from './progress.js';

/** Decides which stored pages one run must check against the wiki, and remembers the results. It writes nothing. */
export class Revalidator {
  readonly results: RevalidationResult[] = [];
  /** False for a new file, a dump or a past date: their stored pages can't have changed. */
  private readonly mayBeOutdated: boolean;

  constructor(
    private readonly dataset: WritableDataset,
    /** Whether this run has read a page from the wiki. */
    private readonly hasRead: (title: string) => boolean,
    private readonly progress: ProgressTracker,
  ) {
    const { file, source } = dataset;
    this.mayBeOutdated =
      file.metadata.kind === 'live' && source.getStatuses !== undefined && file.getOldestReadTime() !== undefined;
  }

  get hasCheckedAll(): boolean {
    return this.results.some(({ isFull }) => isFull);
  }

  get outdatedCount(): number {
    return this.results.reduce((sum, { outdated }) => sum + outdated.length, 0);
  }

  /** Whether a stored link is older than the maximum age, or came from a dump that has been replaced. */
  hasStaleLinks(): boolean {
    const { file, wiki, clock } = this.dataset;
    const oldestReadAt = file.getOldestReadTime();
    if (file.metadata.kind !== 'live' || oldestReadAt === undefined) return false;
    // Read times are by the wiki's clock, and the cutoff is by the local one.
    const localLagMs = Math.max(clock.now() - wiki.clock.now(), 0);
    return Date.parse(oldestReadAt) < Date.parse(wiki.getStaleCutoff(file)) + localLagMs;
  }

  /** Whether the target's title leads to another article than in the file. Every outcome depends on that. */
  async hasTargetMoved(): Promise<boolean> {
    const { file, loader } = this.dataset;
    const { target, kind } = file.metadata;
    const storedArticle = file.resolveTitle(target)?.title;
    // An interrupted walk may not have read the target yet.
    if (kind !== 'live' || (storedArticle === undefined && !findLatestMeasurement(file)?.complete)) return false;
    const destination = await loader.find(target);
    return ('article' in destination ? destination.article : undefined) !== storedArticle;
  }

  /** Checks all stored pages or, given `loadGraphs`, the unchecked ones that are busy there. Undefined if there are none. */
  async checkPages(loadGraphs?: () => LinkGraph[]): Promise<RevalidationResult | undefined> {
    const { file, source, loader } = this.dataset;
    if (loadGraphs && (!this.mayBeOutdated || this.hasCheckedAll)) return undefined;
    const pages =
      loadGraphs &&
      this.filterUnchecked(Array.from(listBusyPageIds(loadGraphs()), (id) => file.toPage(file.getRowById(id))));
    if (pages?.length === 0) return undefined;
    const result = await findOutdatedTitles(file, source, {
      checkedAt: loader.getTimestamp(),
      pages,
      progress: this.progress,
    });
    this.results.push(result);
    return result;
  }

  /** Returns the age in milliseconds of each stored link that this run has neither read nor checked. */
  listUncheckedAges(): number[] {
    const { file, clock } = this.dataset;
    if (!this.mayBeOutdated || this.hasCheckedAll) return [];
    return this.filterUnchecked([...file.iterateRows()]).map(({ read_at }) => clock.now() - Date.parse(read_at));
  }

  private filterUnchecked<Page extends { title: string }>(pages: Page[]): Page[] {
    const checkedTitles = new Set(this.results.flatMap(({ current }) => current));
    return pages.filter(({ title }) => !checkedTitles.has(title) && !this.hasRead(title));
  }
}
