import { type Context, Hono } from 'hono';
import { streamText } from 'hono/streaming';
import { getErrorMessage, NoSuchArticle, PhiloError } from '../errors.js';
import type { Page } from '../graph/page.js';
import type { Clock } from '../http/clock.js';
import { explainOnWiki } from '../research/explanation.js';
import { explainPage } from '../research/why.js';
import { WikiReader } from '../research/wiki-reader.js';
import { parseRule } from '../rule/terms.js';
import { createTitleIndex } from '../store/title-search.js';
import { suggestArticles } from '../titles/user-input.js';
import {
  type ErrorResponse,
  type ExplanationResponse,
  findTitle,
  MAX_COMPLETIONS,
  type StreamEvent,
  type TitleMatch,
  type ViewResponse,
} from './view/backend.js';
import { toLivePage } from './view/live-pages.js';
import { MAX_COLUMNS } from './view/river.js';
import { describeMissingTitle, parseViewState } from './view/view-state.js';
import type { WatchedFile } from './watched-file.js';

/** Tells all open requests of the page why the wiki's client is waiting, for they share it. */
export class WaitBroadcaster {
  private readonly listeners = new Set<(message: string) => void>();
  private lastWait = { message: '', until: 0 };

  constructor(private readonly clock: Clock) {}

  readonly publish = (wait: { message: string; until: number }): void => {
    this.lastWait = wait;
    for (const listener of this.listeners) listener(wait.message);
  };

  /** `listener` is called at once if a wait is in progress. */
  subscribe(listener: (message: string) => void): Disposable {
    if (this.lastWait.until > this.clock.now()) listener(this.lastWait.message);
    this.listeners.add(listener);
    return { [Symbol.dispose]: () => this.listeners.delete(listener) };
  }
}

/** The page has no options, so it gets its own hints, by error code. Other failures come with a retry button. */
const HINTS: Record<string, string | undefined> = {
  connection_failed: 'Check the network.',
  access_denied: 'Restart "philo serve" with --contact and your email address.',
};

function toErrorResponse(error: unknown): ErrorResponse {
  if (error instanceof NoSuchArticle) return { error: error.problem, suggestions: error.suggestions };
  const hint = error instanceof PhiloError ? HINTS[error.code] : undefined;
  return { error: [getErrorMessage(error), hint].filter(Boolean).join(' ') };
}

const getInput = (context: Context): string => context.req.query('text') ?? '';

/** The page's API. Only the POST routes make requests to the wiki. */
export function createRoutes(watchedFile: WatchedFile, waits: WaitBroadcaster): Hono {
  function getView({ req }: Context): ViewResponse {
    const query = new URL(req.url).searchParams;
    const columns = Math.max(1, Math.min(Math.floor(Number(query.get('columns'))) || MAX_COLUMNS, MAX_COLUMNS));
    const sourceId = watchedFile.getState().id;
    return watchedFile.read(({ builder, version }) => ({
      ...builder.build(parseViewState(query), columns),
      canFollow: watchedFile.acceptsLivePages,
      server: { version, sourceId },
    }));
  }

  const isLivePage = (title: string): boolean => watchedFile.getState().livePages.some((page) => page.title === title);

  function findPage(input: string): TitleMatch {
    if (isLivePage(input)) return { title: input, isExact: true };
    return watchedFile.read(({ measurement }) => findTitle(input, createTitleIndex(measurement)));
  }

  const suggestTitles = (input: string): string[] =>
    watchedFile.read(({ measurement }) => suggestArticles(input, createTitleIndex(measurement), MAX_COMPLETIONS));

  async function followPath(input: string, send: (title: string) => void, isAborted: () => boolean): Promise<void> {
    const { wiki, metadata, livePages } = watchedFile.getState();
    if (!watchedFile.acceptsLivePages) throw new NoSuchArticle(describeMissingTitle(input));
    // A reader caches the wiki's responses, so each path gets a new one. All share the wiki's client and its limits.
    const reader = await WikiReader.open(
      wiki,
      null,
      { rule: metadata.rule, at: metadata.asOf ?? undefined },
      { keepArticles: true },
    );
    const article = await reader.resolveArticle(input);
    const isKnown = (title: string): boolean =>
      isLivePage(title) || watchedFile.read(({ measurement }) => measurement.resolveTitle(title) !== undefined);
    if (isKnown(article)) return send(article);
    const onPage = async (page: Page): Promise<void> => {
      const content = reader.articles.get(page.title) ?? (await reader.readArticle(page.title));
      livePages.push(toLivePage(await explainOnWiki(content, reader), page.readAt));
      send(page.title);
    };
    await reader.followPath(article, onPage, (title) => !isAborted() && !isKnown(title));
  }

  async function explain(context: Context): Promise<ExplanationResponse> {
    const { wiki } = watchedFile.getState();
    const notices: string[] = [];
    const rule = context.req.query('rule');
    const options = {
      wiki: watchedFile.options.wiki,
      rule: rule && parseRule(rule),
      onNotice: (notice: string) => notices.push(notice),
    };
    return { ...(await explainPage(getInput(context), { file: watchedFile.file, wiki }, options)), notices };
  }

  /** Streams the values that `work` sends, and meanwhile the causes of waits, as lines of JSON. */
  function streamValues(
    context: Context,
    work: (send: (value: unknown) => void, isAborted: () => boolean) => Promise<void>,
  ): Response {
    return streamText(context, async (stream) => {
      const write = (event: StreamEvent<unknown>): Promise<unknown> => stream.writeln(JSON.stringify(event));
      using _subscription = waits.subscribe((wait) => void write({ wait }));
      const finalEvent = await work(
        (value) => void write({ value }),
        () => stream.aborted,
      ).then(() => ({ done: true }) as const, toErrorResponse);

      await write(finalEvent);
    });
  }

  return new Hono()
    .get('/version', (context) => context.json(watchedFile.getVersion()))
    .get('/view', (context) => context.json(getView(context)))
    .get('/find', (context) => context.json(findPage(getInput(context))))
    .get('/suggest', (context) => context.json(suggestTitles(getInput(context))))
    .post('/why', (context) => streamValues(context, async (send) => send(await explain(context))))
    .post('/walk', (context) =>
      streamValues(context, (send, isAborted) => followPath(getInput(context), send, isAborted)),
    )
    .onError((error, context) => context.json(toErrorResponse(error), error instanceof PhiloError ? 400 : 500));
}
