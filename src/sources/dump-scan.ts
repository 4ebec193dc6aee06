import type { Markup } from '../graph/page.js';
import type { Site } from '../titles/titles.js';
import type { IdentifyArticle, LinkEntry, LinkSettings, PageBatch } from './page-batch.js';
import type { WorkerPool } from './worker-pool.js';

/** The types of a scan: one pass over all pages of an XML dump or ZIM file. */

export interface ScanProgress {
  /** `checking` (the checksum) and `listing` (the directory) apply only to a ZIM file. */
  stage: 'downloading' | 'checking' | 'listing' | 'reading' | 'writing';
  /** The input bytes that this stage has processed. */
  bytes: number;
  /** Null if the input is a pipe, or if its server sends no length. */
  totalBytes: number | null;
  /** Articles and redirects. */
  pages: number;
}

export interface DumpFile {
  path: string;
  /** Null if it is not known in advance. */
  size: number | null;
  /** Both are set for a file that is being downloaded. */
  url?: string;
  waitForDownload?: () => Promise<void>;
}

/** Reads the link lists of a batch's article again, until `identifyArticle` has recognized enough of its candidates. */
export type RereadLinks = (indexInBatch: number, title: string, identifyArticle: IdentifyArticle) => LinkEntry[][];

/** Receives the pages of a scan. */
export interface PageSink {
  /** The number of articles and redirects added, and how many of them repeated an earlier title. */
  readonly addedCount: number;
  readonly duplicateCount: number;
  /** Calls `rereadLinks` for each article whose reader stopped too early. */
  add(batch: PageBatch, rereadLinks?: RereadLinks): void;
  /** Returns the articles whose reader stopped too early, given all pages so far. They can be added again. */
  listIncompleteTitles(): string[];
  /** Records that links with this title may have meant another page, and so are not sure. */
  markAmbiguous(title: string): void;
}

export interface DumpOptions {
  /** Used if the dump has no header. */
  site?: Site;
  /** Read the revisions that were current at this time, instead of the newest. */
  at?: string;
  signal?: AbortSignal;
}

export interface ScanOptions extends DumpOptions, LinkSettings {
  sink: PageSink;
  pool: WorkerPool;
  /** Called as soon as the wiki is known. It may throw to end the scan. */
  checkSite(site: Site): void;
  onProgress?: (progress: ScanProgress) => void;
  onNotice?: (message: string) => void;
}

/** What a dump can and cannot show about a link. */
export interface DumpLimits {
  markup: Markup;
  /** A title that the dump lacks may be an article of the wiki, so a link to it is unknown rather than red. */
  absentIsUnknown: boolean;
  /** A link that seems red may not have been, so a link that is chosen after it is not sure. */
  redLinksAreUncertain: boolean;
  /** The dump has only the text before each article's first heading. */
  leadsOnly: boolean;
}

export interface ScanResult extends DumpLimits {
  site: Site;
  /** The day on which the dump was made. */
  date: string;
  /** The name of a selection of articles; null for a whole wiki. */
  selection: string | null;
}

export const sumSizes = (files: readonly Pick<DumpFile, 'size'>[]): number | null =>
  files.reduce<number | null>((sum, { size }) => (sum === null || size === null ? null : sum + size), 0);
