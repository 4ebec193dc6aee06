import { PhiloError, type PhiloErrorOptions } from '../errors.js';
import type { Scope } from '../graph/link-graph.js';
import type { Markup } from '../graph/page.js';
import type { PageEvent } from '../rule/events.js';
import type { PageProperties } from '../rule/page-properties.js';
import type { MissReason } from '../titles/destination.js';
import type { Site } from '../titles/titles.js';
import type { WikiHistory } from './wiki-history.js';

export interface Article extends PageProperties {
  kind: 'article';
  /** The canonical title. It differs from the requested title if that is a redirect. */
  title: string;
  revision: number | null;
  markup: Markup;
  /** Set if the source has only the lead, so that an article without a link may not be a dead end. */
  leadOnly?: boolean;
  /** Set if the wiki may have pages that the source lacks. A link to one is then unknown, rather than red. */
  absentIsUnknown?: boolean;
  /** No link in a table counts, so a source may omit their content unless `withTables` is set. */
  events(withTables?: boolean): Iterable<PageEvent>;
}

/** What a wiki has under a title. */
export type PageContent = Article | { kind: 'redirect'; to: string } | { kind: 'none'; miss: MissReason };

/** Where a title leads now, after redirects. `touched` is when the page's rendering last changed. */
export type TitleStatus = { article: string; revision: number | null; touched: string | null } | { miss: MissReason };

export interface TemplateRevision {
  /** The template's page, with its namespace, after redirects. */
  title: string;
  /** The latest revision of that page or, if it is newer, of the redirect that leads to it. */
  revision: number;
  editedAt: string;
  /** Also advances when a template or module that this one uses is edited. */
  touched: string | null;
}

export interface CategoryOptions {
  /** How many levels of subcategories to include. Default 0. */
  depth?: number;
  /** A category with more articles than this is a UsageError. */
  maxTitles: number;
  onProgress?(titleCount: number): void;
}

/** Where pages come from. A source has an optional member only if it has that capability. */
export interface PageSource {
  /** What a database records as its wiki: the URL of its api.php, a file's path, or `sample`. */
  readonly id: string;
  readonly site: Site;
  readonly articleCount?: number;
  readonly scope?: Scope;
  /** The day of the wiki's state, as YYYY-MM-DD, if the source is a dump or a ZIM file. */
  readonly date?: string;
  readonly history?: WikiHistory;
  /** Reads a page, as rendered if the source has that. A page that can't be read is an error, never `none`. */
  read(title: string): Promise<PageContent>;
  /** Costs less than `read` when many calls are concurrent, but may return just the lead, as wikitext. */
  readLead?(title: string): Promise<PageContent>;
  /** Resolves many titles without reading their pages. Omits a title that the wiki's response omits. */
  getStatuses?(titles: readonly string[], onProgress?: (count: number) => void): Promise<Map<string, TitleStatus>>;
  /** Returns a clock that is never ahead of the wiki's, for comparisons with the wiki's timestamps. */
  getClock?(): Promise<{ now(): number }>;
  /** Returns the latest revision of each template, named as in `Infobox lake`; null if it has no page. */
  getTemplateRevisions?(names: readonly string[]): Promise<Map<string, TemplateRevision | null>>;
  /** Lists a category's distinct articles. Throws a PhiloError if it does not exist or has none. */
  listCategory?(name: string, options: CategoryOptions): Promise<string[]>;
  /** Yields every article once, in random order. `expectedCount` sizes the batches; `seed` fixes the order. */
  listRandomTitles(expectedCount: number, seed?: number): AsyncIterable<string>;
  /** Returns existing titles that are similar to a missing one. */
  suggestTitles(title: string): Promise<string[]>;
  /** Returns the title of the wiki's article on the subject of an English Wikipedia article. */
  translateTitle?(englishTitle: string): Promise<string | undefined>;
  /** Returns the URL of a revision, or null if the source has none. */
  getPermalink(revision: number): string | null;
  close?(): void;
}

/** A failure of the whole source, not of one page: there is no network or no such wiki, or its API denies access. */
export class ConnectionError extends PhiloError {
  override name = 'ConnectionError';

  constructor(message: string, options?: PhiloErrorOptions) {
    super(message, { code: 'connection_failed', ...options });
  }
}

/** The wiki denies this client access, so requests for other pages would fail too. */
export class AccessDeniedError extends PhiloError {
  override name = 'AccessDeniedError';

  constructor(message: string, options?: PhiloErrorOptions) {
    super(message, { code: 'access_denied', ...options });
  }
}

/** The source lacks the requested data, so a retry would not help. The message is the reason. */
export class DataUnavailableError extends PhiloError {
  override name = 'DataUnavailableError';

  constructor(message: string, options?: PhiloErrorOptions) {
    super(message, { code: 'data_unavailable', ...options });
  }
}
