/** What a page source can report about the past. Times are ISO 8601, with milliseconds. */

export interface Revision {
  id: number;
  time: string;
  /** Each is null if the wiki hides it, or does not report it. */
  user: string | null;
  comment: string | null;
  /** A hash of the whole text, in any one notation. */
  sha1: string | null;
  /** Set if it is known without the text: a redirect's target ('' if that is no valid title), or null for an article. */
  redirect?: string | null;
}

/** `title` is the current title of the revision's page. */
export type TitledRevision = Revision & { title: string };

/** A logged action on the page under a title. A redirect is `overwritten` when its target is moved over it. */
export type LogEntry = { time: string; user?: string | null; comment?: string | null } & (
  | { action: 'moved'; to: string }
  | { action: 'created' | 'deleted' | 'restored' | 'overwritten' }
);

/** One response's part of the titles that were restored. `next` requests the following part. */
export interface RestoredTitles {
  titles: string[];
  next?: () => Promise<RestoredTitles>;
}

/** A revision's text, or the target of a redirect ('' if that is no valid title). Null if it is hidden or lost. */
export type RevisionText = { wikitext: string } | { redirect: string } | null;

export type TextScope = 'lead' | 'whole';

/** A stored revision, or wikitext to be rendered as the page `title`. */
export type RenderInput = { id: number; scope: TextScope } | { title: string; wikitext: string };

/** Revisions move with their page, so every title here is a current title. Redirects are not followed. */
export interface WikiHistory {
  /** The time of the last edit, if the source is a file. Throws a UsageError if the file has no revision histories. */
  getEndTime?(): Promise<string>;
  /** The newest revision under each title: null if there is no such page, omitted if the response leaves it out. */
  getLatestRevisions(titles: readonly string[]): Promise<Map<string, Revision | null>>;
  /** Waits a while for the pending requests, whose responses may add titles to the next `getLatestRevisions` batch. */
  waitForIdle?(): Promise<void>;
  /** Oldest first: the revision that was current at `since`, if the page existed then, and all later ones. */
  listRevisions(title: string, since: string): Promise<Revision[]>;
  /** Null if there is no such revision. Concurrent calls are batched. */
  getRevision(id: number): Promise<TitledRevision | null>;
  /** Concurrent calls are batched. A source may return the whole text for the scope `lead`. */
  getText(id: number, scope: TextScope): Promise<RevisionText>;
  /** Returns HTML, made with the current templates. Throws a DataUnavailableError if the wiki refuses. */
  render?(input: RenderInput): Promise<string>;
  /** Oldest first. */
  listLogEntries(title: string, since: string): Promise<LogEntry[]>;
  /** Throws a DataUnavailableError if the wiki refuses to serve its logs. */
  listRestoredTitles?(since: string): Promise<RestoredTitles>;
  /** The URL at which the wiki shows what an edit changed. */
  getDiffUrl(revision: number): string | null;
}
