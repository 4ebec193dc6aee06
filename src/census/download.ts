import { statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { openClient } from '../dataset/client.js';
import { PhiloError, UsageError } from '../errors.js';
import { formatCount, formatFileSize } from '../format.js';
import type { ClientOptions, HttpClient } from '../http/client.js';
import {
  type Download,
  downloadFile,
  fetchText,
  getDownloadedBytes,
  isDownloaded,
  planDownload,
} from '../http/download.js';
import { detectFormat } from '../sources/dump-format.js';
import { type DumpFile, type ScanProgress, sumSizes } from '../sources/dump-scan.js';
import {
  CHECKSUM_FILE,
  type Completeness,
  checkParts,
  comparePartPaths,
  parseChecksums,
} from '../sources/xml/parts.js';
import { toPhiloError } from '../store/errors.js';
import { LockedError, lockForWriting } from '../store/lock.js';
import { decodePercentEscapes, removeCredentials } from '../urls.js';
import { fetchListing, type Listing } from './listing.js';

const DEFAULT_DIRECTORY = join('data', 'dumps');
/** Wikimedia's limit, which is applied to other servers too. */
const MAX_CONNECTIONS = 3;
const MAX_UNCONFIRMED_BYTES = 1e9;

/** The files of a census. Disposing of it cancels any download. */
export interface Inputs extends AsyncDisposable {
  /** In reading order. */
  files: DumpFile[];
  completeness: Completeness;
}

export interface DownloadOptions extends Omit<ClientOptions, 'rate'> {
  /** A day or a time, in UTC: the wiki as it stood then. It needs a dump with histories. */
  at?: string;
  /** The URL of a copy of dumps.wikimedia.org, to download a wiki's export from. */
  mirror?: string;
  /** The directory for downloads. Default `data/dumps`. */
  downloads?: string;
  /** Called before over 1 GB is downloaded. Without it, the download proceeds. */
  confirmDownload?: (bytes: number) => Promise<boolean>;
  onProgress?: (progress: ScanProgress) => void;
}

/**
 * Starts to download the files at `urls`, or a Wikimedia wiki's latest export. It keeps what an earlier run has
 * downloaded. Each file can be read as soon as it is complete.
 */
export async function startDownloads(urls: readonly URL[], options: DownloadOptions): Promise<Inputs> {
  const { downloads = DEFAULT_DIRECTORY } = options;
  await using stack = new AsyncDisposableStack();
  const client = stack.adopt(openClient(options), (opened) => opened.close());
  try {
    const listing = await fetchListing(client, urls, { ...options, downloads });
    const { directory, checksums } = listing;
    const { files, completeness } = await planDownloads(client, listing, options);
    stack.defer(lockDirectory(directory));
    await checkSize(directory, files, options);
    // A later census of the directory learns from this whether a part is missing.
    if (checksums) writeFileSync(join(directory, CHECKSUM_FILE), checksums);
    const { dumpFiles, settled } = enqueueDownloads(client, files, options);
    const resources = stack.move();
    const released = settled.then(() => resources.disposeAsync());
    const cancel = (): Promise<void> => {
      client.close();
      return released;
    };
    return { files: dumpFiles, completeness, [Symbol.asyncDispose]: cancel };
  } catch (error) {
    throw toPhiloError(error, downloads);
  }
}

async function planDownloads(
  client: HttpClient,
  { urls, checksums, directory }: Listing,
  { at }: DownloadOptions,
): Promise<{ files: Download[]; completeness: Completeness }> {
  const getName = (url: URL): string => decodePercentEscapes(url.pathname.slice(url.pathname.lastIndexOf('/') + 1));
  const getPath = (url: URL): string => join(directory, getName(url).replace(/^\.|[\\/:*?"<>|\p{Cc}]/gu, '_'));
  const urlsByPath = new Map(urls.map((url) => [getPath(url), url]));
  if (urlsByPath.size < new Set(urls.map(String)).size) throw new UsageError('Two of these files have the same name.');
  const [paths, checksumsByName] = [[...urlsByPath.keys()], parseChecksums(checksums)];
  const completeness = checkParts(paths, [...checksumsByName.keys()]);
  detectFormat(paths).checkInputs(paths, at);
  // Kiwix publishes a checksum beside each file.
  const fetchChecksum = async (url: URL): Promise<string | undefined> =>
    /^[\da-f]{64}\b/.exec(String((await fetchText(client, new URL(`${url.pathname}.sha256`, url))).body))?.[0];
  const files: Download[] = [];
  for (const [path, url] of [...urlsByPath].sort(([a], [b]) => comparePartPaths(a, b) || a.localeCompare(b)))
    files.push(await planDownload(client, url, path, checksumsByName.get(getName(url)) ?? (await fetchChecksum(url))));
  return { files, completeness };
}

function lockDirectory(directory: string): () => void {
  try {
    return lockForWriting(join(directory, 'download'));
  } catch (error) {
    if (!(error instanceof LockedError)) throw error;
    throw new PhiloError(`Another philo is downloading to ${directory}.`, {
      code: 'locked',
      hint: 'Wait until it ends.',
    });
  }
}

async function checkSize(directory: string, files: Download[], options: DownloadOptions): Promise<void> {
  const { confirmDownload, onNotice } = options;
  const pending = files.filter((file) => !isDownloaded(file) && getDownloadedBytes(file) !== file.size);
  if (pending.length === 0) return onNotice?.(`The dump is already in ${directory}.`);
  const pendingBytes = pending.reduce((sum, file) => sum + Math.max((file.size ?? 0) - getDownloadedBytes(file), 0), 0);
  const outputBytes = (sumSizes(files) ?? pendingBytes) * detectFormat([files[0].path]).outputSizeRatio;
  const { bavail, bsize } = statfsSync(directory);
  if (pendingBytes + outputBytes > bavail * bsize) {
    const [required, free] = [pendingBytes + outputBytes, bavail * bsize].map(formatFileSize);
    throw new PhiloError(`The download and its census need ${required}, but ${directory} has ${free} free.`, {
      code: 'disk_full',
      hint: (option) => `Free some space, or name another directory with ${option('downloads')}.`,
    });
  }
  const size = sumSizes(pending) === null ? 'an unknown size' : formatFileSize(pendingBytes);
  onNotice?.(
    `Downloading ${size} in ${formatCount(pending.length, 'file')} from ${files[0].url.host} to ${directory}.`,
  );
  if (pendingBytes > MAX_UNCONFIRMED_BYTES && confirmDownload && !(await confirmDownload(pendingBytes)))
    throw new PhiloError('Nothing was downloaded.');
}

function enqueueDownloads(
  client: HttpClient,
  files: Download[],
  { onProgress }: DownloadOptions,
): { dumpFiles: DumpFile[]; settled: Promise<unknown> } {
  const queue = new PQueue({ concurrency: MAX_CONNECTIONS });
  const [byteCounts, totalBytes] = [files.map(getDownloadedBytes), sumSizes(files)];
  // While a part is being read, the progress shown is that of the reading.
  let isAwaited = false;
  const downloads = files.map(async (file, index) => {
    const onBytes = (byteCount: number): void => {
      byteCounts[index] = byteCount;
      if (isAwaited)
        onProgress?.({ stage: 'downloading', bytes: byteCounts.reduce((a, b) => a + b), totalBytes, pages: 0 });
    };
    if (!isDownloaded(file)) await queue.add(() => downloadFile(client, file, onBytes));
  });
  const dumpFiles = files.map((file, index) => {
    const waitForDownload = async (): Promise<void> => {
      isAwaited = true;
      await downloads[index];
      isAwaited = false;
      // The server may have replaced the file in the meantime.
      dumpFile.size = file.size;
    };
    const dumpFile: DumpFile = {
      path: file.path,
      size: file.size,
      url: removeCredentials(file.url.href),
      waitForDownload,
    };
    return dumpFile;
  });
  return { dumpFiles, settled: Promise.allSettled(downloads) };
}
