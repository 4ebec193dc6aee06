import { PhiloError } from '../../errors.js';
import { InvalidDumpError } from '../dump-error.js';
import {
  buildBatch,
  type LinkEntry,
  type LinkSettings,
  NO_ARTICLE,
  type PageBatch,
  readLinkLists,
} from '../page-batch.js';
import { isHtml, type ZimEntry } from './container.js';
import { readProperties } from './markup.js';
import { ZimWiki } from './zim-wiki.js';

/** The census's worker jobs for a ZIM file. Each worker opens the file once, and keeps it open until it exits. */

let openedWiki: Promise<ZimWiki> | undefined;

function openWiki(path: string): Promise<ZimWiki> {
  openedWiki ??= ZimWiki.open(path);
  return openedWiki;
}

export interface DirectoryJob extends LinkSettings {
  path: string;
  start: number;
  end: number;
}

/** Returns the redirects in a range of the directory, and the index and cluster of each HTML entry. */
export async function readDirectory(
  job: DirectoryJob,
): Promise<{ batch: PageBatch; indexes: number[]; clusters: number[] }> {
  const wiki = await openWiki(job.path);
  const redirects: [string, string][] = [];
  const [indexes, clusters]: number[][] = [[], []];
  for (let index = job.start; index < job.end; index++) {
    const entry = wiki.container.readEntry(index);
    if (isHtml(entry)) {
      indexes.push(index);
      clusters.push(entry.cluster);
    } else if ('redirect' in entry) {
      const title = wiki.getTitle(entry);
      if (title !== null) redirects.push([title, wiki.getRedirectTarget(entry) ?? NO_ARTICLE]);
    }
  }
  return { batch: buildBatch([], redirects, job), indexes, clusters };
}

export interface PagesJob extends LinkSettings {
  path: string;
  /** The entries of one cluster should be adjacent. */
  indexes: number[];
  /** How many more candidates to read than a rule requires. */
  spareCount: number;
}

export async function readPages(job: PagesJob): Promise<{ batch: PageBatch; unclassifiedPaths: string[] }> {
  const wiki = await openWiki(job.path);
  const articles = [];
  const redirects: [string, string][] = [];
  const unclassifiedPaths: string[] = [];
  for (const index of job.indexes) {
    const entry = wiki.container.readEntry(index);
    const page = await wiki.readPage(entry);
    if (page.kind === 'unclassified') unclassifiedPaths.push(entry.path);
    else if (page.kind === 'redirect') redirects.push([wiki.getTitle(entry) ?? NO_ARTICLE, page.to]);
    else {
      const { title, revision, html } = page;
      const linkLists = html === null ? null : readLinks(wiki, entry, html, job);
      articles.push({ title, revision, sha1: '', properties: readProperties(html ?? ''), linkLists });
    }
  }
  return { batch: buildBatch(articles, redirects, job), unclassifiedPaths };
}

function readLinks(wiki: ZimWiki, entry: ZimEntry, html: string, job: PagesJob): LinkEntry[][] | null {
  const reader = {
    readEvents: () => wiki.readEvents(html, entry),
    // Hrefs are canonical, and red links are plain text.
    listSpellings: (title: string) => [title],
    identifyArticle: (title: string) => title,
    spareCount: job.spareCount,
  };
  try {
    return readLinkLists(reader, job);
  } catch (error) {
    // One page that the HTML reader rejects must not end a census.
    if (error instanceof PhiloError && !(error instanceof InvalidDumpError)) return null;
    throw error;
  }
}
