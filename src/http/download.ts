import { createHash, type Hash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { getErrorCode, getErrorMessage, PhiloError } from '../errors.js';
import type { HttpClient, HttpRequest } from './client.js';
import { getRedirectLocation, getRetryAfterMs, MAX_PAUSE_MS, type ResponseHead } from './headers.js';
import { NetworkError } from './network-error.js';
import { followRedirects } from './redirects.js';
import type { HttpResponse } from './response.js';
import { retry } from './retry.js';

/** Resumable downloads. */

const IDLE_TIMEOUT_MS = 60_000;
const MAX_REDIRECTS = 10;
/** Consecutive attempts that receive no new byte. */
const MAX_ATTEMPTS = 5;
const INITIAL_BACKOFF_MS = 1000;

/** What identifies one version of a file on a server. */
interface FileVersion {
  /** Null if the server does not send it. */
  size: number | null;
  lastModified?: string;
  /** Valid only for `origin`: the mirrors that a URL redirects to keep a file's time, but have their own ETags. */
  etag?: string;
  origin?: string;
}

export interface Download extends FileVersion {
  url: URL;
  path: string;
  sha256?: string;
}

/** The server does not respond, or keeps failing. */
export class DownloadError extends PhiloError {
  override name = 'DownloadError';
}

type RequestOptions = Pick<HttpRequest, 'headers' | 'shouldReadBody' | 'sink'>;

/** Follows redirects and retries. An attempt that raises `getByteCount` resets the count of failures. */
function fetchWithRetries(
  client: HttpClient,
  start: URL,
  getOptions: (url: URL) => RequestOptions,
  getByteCount = (): number => 0,
): Promise<HttpResponse> {
  let [maxByteCount, failureCount] = [getByteCount(), 0];
  return retry<HttpResponse>(client, async () => {
    let cause: string;
    let delayMs: number | undefined;
    try {
      const end = await followRedirects<HttpResponse>(start, MAX_REDIRECTS, async (url) => {
        const response = await client.send({ url, timeoutMs: IDLE_TIMEOUT_MS, ...getOptions(url) });
        const location = getRedirectLocation(response);
        return location === undefined ? { result: response } : { location };
      });
      if ('fault' in end) throw new PhiloError(`The redirects of ${start.href} can't be followed (${end.fault}).`);
      const { status } = end.result;
      if (status < 500 && status !== 429) return end;
      [cause, delayMs] = [`HTTP ${status}`, getRetryAfterMs(end.result, client.clock.now())];
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
      cause = error.message;
    }
    failureCount = getByteCount() > maxByteCount ? 1 : failureCount + 1;
    maxByteCount = Math.max(maxByteCount, getByteCount());
    if (failureCount < MAX_ATTEMPTS && (delayMs ?? 0) <= MAX_PAUSE_MS)
      return { retryInMs: delayMs ?? INITIAL_BACKOFF_MS * 2 ** (failureCount - 1) };
    const hint = 'Run the same command again to resume.';
    throw new DownloadError(`Can't download ${start.href}: ${cause}.`, { code: 'download_failed', hint });
  });
}

export const createStatusError = ({ url, status }: ResponseHead): PhiloError =>
  new PhiloError(`Can't download ${url.href}: the server answers ${status}${status === 404 ? ' (not found)' : ''}.`);

/** Requests a small text file. The body is empty unless the status is 200. */
export const fetchText = (client: HttpClient, url: URL): Promise<HttpResponse> =>
  fetchWithRetries(client, url, () => ({ shouldReadBody: ({ status }) => status === 200 }));

const hasContent = ({ status }: ResponseHead): boolean => status === 200 || status === 206;

function parseVersion({ url, status, headers }: ResponseHead): FileVersion {
  const length = Number(status === 206 ? headers['content-range']?.split('/')[1] : headers['content-length']);
  const size = Number.isSafeInteger(length) ? length : null;
  return { size, lastModified: headers['last-modified'], etag: headers.etag, origin: url.origin };
}

function isDifferentVersion(a: FileVersion, b: FileVersion): boolean {
  const differs = (key: keyof FileVersion): boolean => Boolean(a[key] && b[key] && a[key] !== b[key]);
  return differs('size') || differs('lastModified') || (!differs('origin') && differs('etag'));
}

/** A chunked response has no size, so the known size stays unless the file has changed. */
const updateVersion = (file: Download, version: FileVersion): Download => ({
  ...file,
  ...version,
  size: version.size ?? (isDifferentVersion(file, version) ? null : file.size),
});

/** The offset in the file at which the body begins. NaN if the response has no range. */
const parseOffset = ({ status, headers }: ResponseHead): number =>
  status === 200 ? 0 : Number(/^bytes (\d+)-/.exec(headers['content-range'] ?? '')?.[1]);

/** The value for `If-Range`, which does not allow a weak ETag. */
const getValidator = ({ etag, origin, lastModified }: FileVersion, url: URL): string | undefined =>
  etag && origin === url.origin && !etag.startsWith('W/') ? etag : lastModified;

/** Finds a file's size and version without downloading it. Throws a PhiloError if there is no such file. */
export async function planDownload(client: HttpClient, url: URL, path: string, sha256?: string): Promise<Download> {
  const local = { url, path, size: getFileSize(path), sha256 };
  if (sha256 && isDownloaded(local)) return local;
  const response = await fetchWithRetries(client, url, () => ({
    headers: { Range: 'bytes=0-0', 'Accept-Encoding': 'identity' },
    shouldReadBody: () => false,
  }));
  if (!hasContent(response)) throw createStatusError(response);
  if (response.headers['content-type']?.startsWith('text/html'))
    throw new PhiloError(`${url.href} is a web page.`, {
      hint: "Give the URL of a dump or ZIM file, or a directory's URL with its trailing slash.",
    });
  return { url, path, sha256, ...parseVersion(response) };
}

const getFileSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const getPartialPath = (path: string): string => `${path}.part`;
/** A hidden file beside a download records its version in three lines: a key, the ETag and its origin. */
const getVersionPath = (path: string): string => join(dirname(path), `.${basename(path)}.version`);

/** If nothing identifies the version, the key is random, so that the file is downloaded each time. */
const formatVersionKey = ({ sha256, lastModified, etag, size }: Download): string =>
  `${sha256 ?? lastModified ?? etag ?? (size === null ? randomUUID() : '')} ${size}`;

const saveVersion = (file: Download): void =>
  writeFileSync(getVersionPath(file.path), [formatVersionKey(file), file.etag, file.origin].join('\n'));

function matchesSavedVersion(file: Download): boolean {
  if (!existsSync(getVersionPath(file.path))) return false;
  const [key, etag, origin] = readFileSync(getVersionPath(file.path), 'utf8').split('\n');
  if (key !== formatVersionKey(file)) return false;
  return file.sha256 !== undefined || !isDifferentVersion(file, { size: null, etag, origin });
}

export const isDownloaded = (file: Download): boolean =>
  matchesSavedVersion(file) && existsSync(file.path) && (file.size === null || file.size === getFileSize(file.path));

/** The local file to resume from. One that the user has copied in has no saved version, but the checksum verifies it. */
function findResumablePath(file: Download): string | undefined {
  const { path, sha256 } = file;
  const mayMatch = matchesSavedVersion(file) || (sha256 !== undefined && !existsSync(getVersionPath(path)));
  return mayMatch ? [path, getPartialPath(path)].find(existsSync) : undefined;
}

export function getDownloadedBytes(file: Download): number {
  const path = findResumablePath(file);
  return path ? getFileSize(path) : 0;
}

/**
 * Downloads a file, and resumes an earlier attempt unless the file has changed on the server. It is renamed to `path`
 * once it is complete and its checksum matches. `onProgress` gets the bytes on disk. Throws a PhiloError.
 */
export async function downloadFile(
  client: HttpClient,
  planned: Download,
  onProgress: (byteCount: number) => void,
): Promise<void> {
  const { url, path, sha256 } = planned;
  const [resumablePath, partialPath] = [findResumablePath(planned), getPartialPath(path)];
  await guardWrite(path, async () => {
    if (resumablePath) renameSync(resumablePath, partialPath);
    else for (const oldPath of [path, partialPath]) rmSync(oldPath, { force: true });
    saveVersion(planned);
  });
  let file = planned;
  let byteCount = getFileSize(partialPath) <= (file.size ?? 0) ? getFileSize(partialPath) : 0;
  let hash = await hashFile(partialPath, byteCount, client.signal);
  const restart = (): void => {
    [byteCount, hash] = [0, createHash('sha256')];
  };

  const sink = async (head: ResponseHead, chunks: AsyncIterable<Buffer>): Promise<void> => {
    const [version, offset] = [parseVersion(head), parseOffset(head)];
    // Some servers ignore If-Range. They then send a range of the new version, or 416 if that is shorter.
    if (offset !== byteCount || (!sha256 && isDifferentVersion(file, version))) restart();
    if (offset !== byteCount) throw new NetworkError('malformed', 'the file has changed, or the range is wrong');
    await using output = await guardWrite(path, () => open(partialPath, byteCount === 0 ? 'w' : 'a'));
    if (byteCount === 0) {
      file = updateVersion(file, version);
      await guardWrite(path, async () => saveVersion(file));
    }
    for await (const chunk of chunks) {
      if (byteCount + chunk.length > (file.size ?? Infinity)) {
        restart();
        throw new NetworkError('malformed', 'it is longer than announced');
      }
      await guardWrite(path, () => output.appendFile(chunk));
      hash.update(chunk);
      byteCount += chunk.length;
      onProgress(byteCount);
    }
    if (byteCount < (file.size ?? 0)) throw new NetworkError('malformed');
  };
  const getOptions = (requestUrl: URL): RequestOptions => {
    const validator = getValidator(file, requestUrl);
    // Without a validator or a checksum, two versions could be spliced unnoticed.
    const isRange = byteCount > 0 && Boolean(validator ?? sha256);
    const headers = isRange ? { Range: `bytes=${byteCount}-`, ...(validator && { 'If-Range': validator }) } : undefined;
    return { headers, sink, shouldReadBody: (head) => hasContent(head) || (isRange && head.status === 416) };
  };

  if (byteCount === 0 || byteCount !== file.size) {
    const response = await fetchWithRetries(client, url, getOptions, () => byteCount);
    if (!hasContent(response)) throw createStatusError(response);
  }
  if (sha256 !== undefined && hash.digest('hex') !== sha256) {
    rmSync(partialPath);
    throw new PhiloError(`The download of ${url.href} has the wrong checksum, and was deleted.`, {
      code: 'wrong_checksum',
      hint: 'Try again, or use another mirror.',
    });
  }
  await guardWrite(path, async () => renameSync(partialPath, path));
}

async function hashFile(path: string, byteCount: number, signal: AbortSignal): Promise<Hash> {
  const hash = createHash('sha256');
  if (byteCount > 0)
    for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash;
}

/** Converts an error of `write` to a PhiloError, so that it is not retried as a network error. */
async function guardWrite<Result>(path: string, write: () => Promise<Result>): Promise<Result> {
  try {
    return await write();
  } catch (cause) {
    if (!['ENOSPC', 'EDQUOT'].includes(getErrorCode(cause)))
      throw new PhiloError(`Can't write ${path}: ${getErrorMessage(cause)}.`, { cause });
    const hint = 'Free some space, and run the same command again to resume.';
    throw new PhiloError(`Can't write ${path}: the disk is full.`, { code: 'disk_full', hint, cause });
  }
}
