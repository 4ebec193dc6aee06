import { runConcurrently } from '../concurrency.js';
import { openDataset } from '../dataset/dataset.js';
import { findResultsPath, readMetadata } from '../dataset/paths.js';
import type { WritableDataset } from '../dataset/writable-dataset.js';
import { type Hint, UsageError } from '../errors.js';
import { NOT_SURE, SURE } from '../graph/link-graph.js';
import type { PageRecord } from '../graph/page.js';
import { PAGE_CONCURRENCY } from '../http/wikimedia.js';
import { type RepairedPage, repairCensus } from '../store/census-repair.js';
import { loadGraph } from '../store/graph.js';
import { PageReadError } from '../traversal/page-loader.js';
import { AccessDeniedError, type PageSource } from '../traversal/page-source.js';
import type { Revision } from '../traversal/wiki-history.js';
import { rereadCensusPage } from './census-pages.js';
import { type ConfirmationResult, type LinkComparison, LinkVerifier } from './link-verifier.js';
import { type MeasureOptions, Measurer } from './measurer.js';
import { MissingTitleResolver, type UnresolvedTitle } from './missing-titles.js';
import { ProgressTracker } from './progress.js';
import type { Failure } from './scheduler.js';

/** Unresolved titles that stop more than this share of the walks leave a census unfinished. */
const MAX_UNFINISHED_SHARE = 0.01;

export type ConfirmOptions = Omit<MeasureOptions, 'quick'>;

export interface ConfirmReport extends ConfirmationResult {
  db: string;
  failures: Failure[];
  /** The number of a census's missing titles that the wiki resolved to articles of the census. */
  resolved: number;
  /** The missing titles that remain, those that stop the most walks first. */
  unresolved: UnresolvedTitle[];
  /** False if a page could not be read, or if the unresolved titles stop over 1% of the walks. */
  complete: boolean;
}

/**
 * Checks links that were read from wikitext against the rendered pages, and repairs them. In the census of a ZIM file,
 * it looks up the missing titles. Throws a UsageError without a live wiki, or for a census of a piece.
 */
export async function confirm(options: ConfirmOptions = {}): Promise<ConfirmReport> {
  const db = findResultsPath(options);
  const metadata = readMetadata(db);
  if (metadata?.kind === 'census' && metadata.scope === 'piece') {
    const hint = 'Take a census of the whole wiki.';
    throw new UsageError(`${db} is a census of a piece, where links to absent pages can't be checked.`, { hint });
  }
  const onSource = async (source: PageSource): Promise<void> => {
    if (source.readLead) return;
    const hint: Hint =
      metadata?.kind === 'census' ? (option) => `Name one with ${option('wiki')}.` : 'Take a census, and confirm that.';
    throw new UsageError('Confirming needs the rendered pages of a live wiki.', { hint });
  };
  const datasetOptions = { ...options, db, onSource };
  using dataset = await openDataset(datasetOptions, 'confirm');
  return { db, ...(await (metadata?.kind === 'census' ? confirmCensus : confirmWalks)(dataset, options)) };
}

async function confirmWalks(dataset: WritableDataset, options: ConfirmOptions): Promise<Omit<ConfirmReport, 'db'>> {
  using measurer = new Measurer(dataset, 'confirm', options);
  await measurer.revalidate();
  await measurer.verify({ force: true });
  const { failures } = await measurer.finish();
  const confirmation = measurer.confirmation as ConfirmationResult;
  return { ...confirmation, failures, resolved: 0, unresolved: [], complete: failures.length === 0 };
}

async function confirmCensus(dataset: WritableDataset, options: ConfirmOptions): Promise<Omit<ConfirmReport, 'db'>> {
  const { file, loader } = dataset;
  const { target } = file.metadata;
  const progress = new ProgressTracker((state) =>
    options.onProgress?.({ ...state, pagesRead: loader.pagesRead, target }),
  );
  const resolver = new MissingTitleResolver(dataset, progress);
  let unresolved = await resolver.resolveAll();

  progress.beginStage('confirming');
  const failures: Failure[] = [];
  const hasWikitext = loadGraph(file).linkConfidence.some(
    (confidence) => confidence === SURE || confidence === NOT_SURE,
  );
  const compare = (pages: PageRecord[]) => compareWithRendered(dataset, pages, { ...options, progress, failures });
  const verifier = new LinkVerifier(file, compare, { seed: options.seed, spotCheckCount: hasWikitext ? undefined : 0 });
  const confirmation = await verifier.finish(() => loader.getTimestamp());
  // A repaired link may lead to a missing title.
  if (confirmation.repaired > 0) unresolved = await resolver.resolveAll();

  const stoppedWalks = unresolved.reduce((sum, { walks }) => sum + walks, 0);
  const complete = failures.length === 0 && stoppedWalks <= MAX_UNFINISHED_SHARE * (file.getMaxPageId() + 1);
  return { ...confirmation, failures, resolved: resolver.resolvedCount, unresolved, complete };
}

/** A census stays a snapshot, so only a page that still has the text of its dump is compared and replaced. */
async function compareWithRendered(
  { file, source, loader }: WritableDataset,
  pages: PageRecord[],
  { progress, failures, signal }: { progress: ProgressTracker; failures: Failure[]; signal?: AbortSignal },
): Promise<LinkComparison[]> {
  const latestRevisions = await source.history?.getLatestRevisions(pages.map(({ title }) => title));
  const readRendered = async (stored: PageRecord): Promise<RepairedPage | undefined> => {
    const latest = latestRevisions?.get(stored.title);
    if (!latest || !hasSameText(file.findRow(stored.title)?.sha1, stored.revision, latest)) return undefined;
    const fetched = await loader.takeArticle(stored.title, true);
    if (!fetched || (fetched.article.revision ?? latest.id) !== latest.id) return undefined;
    return rereadCensusPage(file, stored, fetched);
  };
  const comparisons: LinkComparison[] = [];
  const renderedPages: RepairedPage[] = [];
  const comparePage = async (stored: PageRecord): Promise<void> => {
    try {
      const page = await readRendered(stored);
      comparisons.push({ stored, next: page?.next });
      if (page) renderedPages.push(page);
    } catch (error) {
      if (!(error instanceof PageReadError) || error.reason instanceof AccessDeniedError) throw error;
      failures.push({ title: stored.title, reason: error.reason.message });
    }
    progress.add({ done: 1 });
  };
  progress.add({ total: pages.length });
  await runConcurrently(pages, comparePage, PAGE_CONCURRENCY, signal);
  if (renderedPages.length > 0) repairCensus(file, renderedPages);
  return comparisons;
}

/** Dumps write a SHA-1 in base 36, and the API in base 16. Without both, it compares the revision ids. */
function hasSameText(sha1: string | null | undefined, revision: number | null, latest: Revision): boolean {
  if (!sha1 || !latest.sha1 || !/^[\da-f]+$/.test(latest.sha1)) return latest.id === revision;
  return BigInt(`0x${latest.sha1}`).toString(36).padStart(31, '0') === sha1;
}
