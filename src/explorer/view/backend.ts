import type { Outcome } from '../../graph/outcomes.js';
import type { Rule } from '../../rule/terms.js';
import { resolveInput, type TitleIndex } from '../../titles/user-input.js';
import type { Explanation } from '../../traversal/explanation.js';
import type { View } from './view-builder.js';
import { describeMissingTitle, type ViewState } from './view-state.js';

export const MAX_COMPLETIONS = 8;

/** The page's data source: the server, or a report's own data. */
export interface Backend {
  getView(state: ViewState, columns: number): Promise<ViewResponse>;
  /** Returns the stored articles whose titles are most similar to `input`. */
  suggestTitles(input: string): Promise<string[]>;
  /** Returns the page that a title or URL means. Throws NoSuchArticle if the results lack it. */
  findTitle(input: string): Promise<TitleMatch>;
  /** Shown while one of these three is slow. */
  slowMessage: string;
  /** Only the server has it. Returns a string that changes whenever a view would. */
  getVersion?(): Promise<string>;
  /** Absent in a report that can't reach its wiki. */
  wiki?: WikiClient;
}

export interface RequestOptions {
  signal: AbortSignal;
  /** Called with the cause when a request has to wait, and with null when the wait ends. */
  onWait(message: string | null): void;
}

export interface WikiClient {
  /**
   * Reads an article and its path up to the first page that the results have, and keeps them as live pages. Yields each
   * title as soon as a view can show it. The first is that of the article, even if it is stored.
   */
  followPath(input: string, options: RequestOptions): AsyncIterable<string>;
  explainLink(title: string, options: RequestOptions, rule?: Rule): Promise<ExplanationResponse>;
  /** Only a report has it, since its requests go from the reader's browser straight to the wiki. */
  direct?: DirectWikiClient;
}

export interface DirectWikiClient {
  /** Every button that makes a request must name it. */
  host: string;
  /** Yields today's whole path from `title`, and keeps none of it. */
  readPath(
    title: string,
    options: RequestOptions,
  ): AsyncIterable<{ title: string; next: string | null; outcome: Outcome | null }>;
  getRandomTitle(options: RequestOptions): Promise<string>;
  suggestTitles(input: string, options: RequestOptions): Promise<string[]>;
}

export interface ViewResponse extends View {
  /** Whether `WikiClient.followPath` is available for these results. */
  canFollow: boolean;
  /** Set by the server. `sourceId` changes when the file is replaced by one of another wiki or rule. */
  server?: { version: string; sourceId: string };
}

export interface ExplanationResponse extends Explanation {
  /** What the command would print on stderr, such as that the source file is gone. */
  notices?: string[];
}

export interface TitleMatch {
  title: string;
  /** False if it differs from the input in case or accents. */
  isExact: boolean;
}

/** Returns the article in `index` that a title or URL means. Throws NoSuchArticle. */
export function findTitle(input: string, index: TitleIndex): TitleMatch {
  const { article, isExact } = resolveInput(input, index, { describeMissing: describeMissingTitle });
  return { title: article, isExact };
}

export interface ErrorResponse {
  error: string;
  suggestions?: readonly string[];
}

/** One line of a streamed response from the server. */
export type StreamEvent<Value> = { value: Value } | { wait: string | null } | { done: true } | ErrorResponse;
