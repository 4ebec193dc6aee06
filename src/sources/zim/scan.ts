import { formatInteger } from '../../format.js';
import { withFileName } from '../dump-error.js';
import type { DumpFile, ScanOptions, ScanProgress, ScanResult } from '../dump-scan.js';
import { splitRange } from '../worker-pool.js';
import { isHtml } from './container.js';
import { ZimWiki } from './zim-wiki.js';

const ENTRIES_PER_JOB = 10_000;
const MIN_PAGES_PER_JOB = 100;
/**
 * A ZIM file has no red links, so a candidate rarely fails. With one spare, few articles run out of candidates. Those
 * are read again at the end, in full.
 */
const SPARE_CANDIDATES = 1;
const MAX_PATHS_REPORTED = 3;

/** Verifies a ZIM file's checksum, and reads all its pages, cluster by cluster. */
export async function scanZim(files: readonly DumpFile[], options: ScanOptions): Promise<ScanResult> {
  for (const file of files) await file.waitForDownload?.();
  const [{ path }] = files;
  try {
    using wiki = await ZimWiki.open(path);
    const { site, date, selection, leadsOnly } = wiki.metadata;
    options.checkSite(site);
    const unclassifiedPaths = await readPages(wiki, path, options);
    if (unclassifiedPaths.length > 0) options.onNotice?.(describeUnclassified(unclassifiedPaths));
    return { site, date, selection, leadsOnly, markup: 'html', absentIsUnknown: true, redLinksAreUncertain: false };
  } catch (error) {
    throw withFileName(error, path);
  }
}

/** Returns the paths of the HTML entries that are neither articles nor redirects. */
async function readPages(wiki: ZimWiki, path: string, options: ScanOptions): Promise<string[]> {
  const { sink, pool, rules, links, signal, onProgress } = options;
  const { size, entryCount } = wiki.container;
  const reportProgress = (stage: ScanProgress['stage'], fraction: number): void => {
    signal?.throwIfAborted();
    onProgress?.({ stage, bytes: size * fraction, totalBytes: size, pages: sink.addedCount });
  };
  await wiki.container.verify((byteCount) => reportProgress('checking', byteCount / size));

  // Sorting these keys groups the pages by cluster.
  const getKey = (cluster: number, index: number): number => cluster * entryCount + index;
  const [start, end] = wiki.range;
  const keys = new Float64Array(end - start);
  let [keyCount, listedCount] = [0, 0];
  const ranges = splitRange(start, end, ENTRIES_PER_JOB);
  for await (const listing of pool.map(ranges, (range) =>
    pool.run('readZimDirectory', { path, rules, links, ...range }),
  )) {
    sink.add(listing.batch);
    for (const [offset, index] of listing.indexes.entries()) keys[keyCount++] = getKey(listing.clusters[offset], index);
    listedCount += ENTRIES_PER_JOB;
    reportProgress('listing', Math.min(listedCount / (end - start), 1));
  }

  const unclassifiedPaths: string[] = [];
  const redirectCount = sink.addedCount;
  const readEntries = async (entryKeys: Float64Array, spareCount: number): Promise<void> => {
    const jobs = groupByCluster(entryKeys.sort(), entryCount);
    const runJob = (indexes: number[]) => pool.run('readZimPages', { path, rules, links, indexes, spareCount });
    for await (const result of pool.map(jobs, runJob)) {
      sink.add(result.batch);
      for (const entryPath of result.unclassifiedPaths) unclassifiedPaths.push(entryPath);
      reportProgress('reading', Math.min((sink.addedCount - redirectCount) / keyCount, 1));
    }
  };
  await readEntries(keys.subarray(0, keyCount), SPARE_CANDIDATES);
  const incompleteKeys = sink.listIncompleteTitles().flatMap((title) => {
    const entry = wiki.find(title);
    return entry && isHtml(entry) ? getKey(entry.cluster, entry.index) : [];
  });
  await readEntries(new Float64Array(incompleteKeys), Infinity);
  return unclassifiedPaths;
}

/** Yields the entry indexes of sorted `keys`, in lists that never split a cluster. */
function* groupByCluster(keys: Float64Array, entryCount: number): Generator<number[]> {
  const getCluster = (offset: number): number => Math.floor(keys[offset] / entryCount);
  let indexes: number[] = [];
  for (let offset = 0; offset < keys.length; offset++) {
    indexes.push(keys[offset] % entryCount);
    if (indexes.length < MIN_PAGES_PER_JOB || getCluster(offset + 1) === getCluster(offset)) continue;
    yield indexes;
    indexes = [];
  }
  if (indexes.length > 0) yield indexes;
}

function describeUnclassified(paths: readonly string[]): string {
  const examples = paths.slice(0, MAX_PATHS_REPORTED).map((path) => `"${path}"`);
  const subject =
    paths.length === 1
      ? '1 HTML entry that is neither an article nor a redirect'
      : `${formatInteger(paths.length)} HTML entries that are neither articles nor redirects`;
  return `Skipped ${subject}: ${examples.join(', ')}${paths.length > examples.length ? ', …' : '.'}`;
}
