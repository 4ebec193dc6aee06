import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, extname, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getErrorMessage, PhiloError, UsageError } from '../../errors.js';
import type { ResponseHead } from '../../http/headers.js';
import { NetworkError } from '../../http/network-error.js';
import { MAX_BODY_BYTES } from '../../http/transport.js';
import { decodePercentEscapes } from '../../urls.js';
import type { CheckOptions, RedirectChain } from '../checker.js';
import { classifyNetworkError, classifyResponse, classifyUnrequestable } from '../verdicts.js';

/** Inside a crawl, the files have URLs under this one, so that `/a` and `../..` resolve as they do on a host. */
const VIRTUAL_ROOT = 'https://folder.invalid/';
const CONTENT_TYPES = new Map([
  ['.html', 'text/html'],
  ['.htm', 'text/html'],
  ['.xhtml', 'application/xhtml+xml'],
  ['.css', 'text/css'],
]);
const IGNORED_DIRECTORIES = new Set(['.git', 'node_modules']);

interface FileInfo {
  realPath: string;
  stats: Stats;
}

const getContentType = (path: string): string =>
  CONTENT_TYPES.get(extname(path).toLowerCase()) ?? 'application/octet-stream';
const isPage = (path: string): boolean => getContentType(path).includes('html');

/** A built site on disk, which responds as a static host would. It reads nothing outside its directory. */
export class StaticSite {
  /** The URL of the directory, or of the one HTML file that was named. */
  readonly start: URL;
  /** The directory's real path and its file: URL, each with a trailing slash. */
  private readonly root: string;
  private readonly rootUrl: string;
  private readonly resolvedUrls = new Map<string, URL>();

  /** `path` is a directory, or an HTML file whose directory is then the site. Throws a UsageError for any other file. */
  constructor(path: string) {
    const realPath = realpathSync(path);
    const isDirectory = statSync(realPath).isDirectory();
    if (!isDirectory && !isPage(realPath)) throw new UsageError(`${path} is neither a directory nor an HTML file.`);
    this.root = join(isDirectory ? realPath : dirname(realPath), sep);
    this.rootUrl = pathToFileURL(this.root).href;
    this.start = this.toUrl(isDirectory ? this.root : realPath);
  }

  contains({ href }: URL): boolean {
    return href.startsWith(VIRTUAL_ROOT);
  }

  toFileUrl(url: string): string {
    return url.startsWith(VIRTUAL_ROOT) ? this.rootUrl + url.slice(VIRTUAL_ROOT.length) : url;
  }

  /** The HTML file that was named, or else all pages. If `within` is a subdirectory or a link to one, only its pages. */
  listPages(within: string): URL[] {
    if (this.start.href !== VIRTUAL_ROOT) return [this.start];
    const top = join(this.root, within);
    return this.listPagesIn(this.statInRoot(top)?.stats.isDirectory() ? top : this.root);
  }

  /** The file that a host would serve for a link: `/a/` is `/a/index.html`, and `/a` may also be `/a.html`. */
  resolveUrl(url: URL): URL {
    const cached = this.resolvedUrls.get(url.pathname);
    if (cached) return cached;
    const path = this.toPath(url);
    const indexes = [join(path, 'index.html'), join(path, 'index.htm')];
    const file = [...(path.endsWith(sep) ? [] : [path, `${path}.html`]), ...indexes].find((candidate) =>
      this.findFile(candidate),
    );
    const resolved = file ? this.toUrl(file) : new URL(VIRTUAL_ROOT + url.pathname.slice(1));
    this.resolvedUrls.set(url.pathname, resolved);
    return resolved;
  }

  /** Like `LinkChecker.check`, for a URL from `resolveUrl`. Throws a PhiloError if a file can't be read. */
  async check(url: URL, { shouldReadBody }: CheckOptions): Promise<RedirectChain> {
    const skipped = classifyUnrequestable(url);
    if (skipped) return { ...skipped, urls: [{ url, status: null }], endedAt: 0 };
    const file = this.findFile(this.toPath(url));
    const head: ResponseHead = {
      url,
      status: file ? 200 : 404,
      headers: { 'content-type': getContentType(url.pathname) },
    };
    const chain = { ...classifyResponse(head), head, urls: [{ url, status: head.status }], endedAt: 0 };
    if (!file || !shouldReadBody?.(head)) return chain;
    if (file.stats.size > MAX_BODY_BYTES) return { ...chain, ...classifyNetworkError(new NetworkError('too-large')) };
    const body = await readFile(file.realPath).catch((error: unknown) => throwReadError(file.realPath, error));
    return { ...chain, response: { ...head, body, durationMs: 0 } };
  }

  private listPagesIn(directory: string): URL[] {
    try {
      return readdirSync(directory, { withFileTypes: true }).flatMap((item) => {
        const path = join(directory, item.name);
        if (item.isDirectory()) return IGNORED_DIRECTORIES.has(item.name) ? [] : this.listPagesIn(path);
        return isPage(path) && this.findFile(path) ? [this.toUrl(path)] : [];
      });
    } catch (error) {
      return throwReadError(directory, error);
    }
  }

  private findFile(path: string): FileInfo | undefined {
    const item = this.statInRoot(path);
    return item?.stats.isFile() ? item : undefined;
  }

  /** Returns undefined if `path` is missing, or if `..` or a symbolic link leads out of the directory. */
  private statInRoot(path: string): FileInfo | undefined {
    try {
      if (!path.startsWith(this.root)) return undefined;
      const realPath = realpathSync.native(path);
      return (realPath + sep).startsWith(this.root) ? { realPath, stats: statSync(realPath) } : undefined;
    } catch {
      return undefined;
    }
  }

  private toPath({ pathname }: URL): string {
    return join(this.root, decodePercentEscapes(pathname));
  }

  private toUrl(path: string): URL {
    return new URL(VIRTUAL_ROOT + pathToFileURL(path).href.slice(this.rootUrl.length));
  }
}

function throwReadError(path: string, error: unknown): never {
  throw error instanceof PhiloError ? error : new PhiloError(`Can't read ${path}: ${getErrorMessage(error)}.`);
}
