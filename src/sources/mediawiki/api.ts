import * as v from 'valibot';
import { PhiloError } from '../../errors.js';
import { getRedirectLocation } from '../../http/headers.js';
import { NetworkError } from '../../http/network-error.js';
import { ConnectionError } from '../../traversal/page-source.js';
import { BadResponseError, type Connection, ReplicationLagError, readText } from './connection.js';
import type { WikiResponse } from './transport.js';
import { WikiClock } from './wiki-clock.js';

export type ApiParameters = Record<string, string>;
type Schema<Output> = v.GenericSchema<unknown, Output>;

/** Wikimedia responds to longer URLs with 414. */
const MAX_URL_LENGTH = 6000;
const POST_HEADERS = { 'Content-Type': 'application/x-www-form-urlencoded', 'Promise-Non-Write-API-Action': 'true' };
const TRANSIENT_ERROR_CODES = /^(ratelimited|readonly|internal_api_error)/;

export const OptionalString = v.optional(v.string());

/** A list, which format version 1 writes as an object keyed by id. */
export const listSchema = <Item>(item: Schema<Item>): Schema<Item[]> =>
  v.pipe(
    v.optional(v.unknown(), []),
    v.transform((value) => Object.values(value ?? {})),
    v.array(item),
  );

/** A boolean. Format version 1 writes true as an empty string. */
export const FlagSchema: Schema<boolean> = v.pipe(
  v.optional(v.unknown(), false),
  v.transform((value) => value !== false),
);

/** Format version 1 has the name in `*`. */
export const NamespacesSchema = listSchema(
  v.object({
    id: v.number(),
    name: OptionalString,
    '*': OptionalString,
    canonical: OptionalString,
    alias: OptionalString,
  }),
);

const ContinuationSchema = v.record(v.string(), v.union([v.string(), v.number()]));
const EnvelopeSchema = v.object({
  error: v.optional(v.object({ code: v.string(), info: v.optional(v.string(), '') })),
  curtimestamp: OptionalString,
  query: v.optional(v.unknown()),
  parse: v.optional(v.unknown()),
  continue: v.optional(ContinuationSchema),
  /** MediaWiki before 1.26. */
  'query-continue': v.optional(v.record(v.string(), ContinuationSchema)),
});
const MagicWordsSchema = v.object({
  magicwords: listSchema(v.object({ name: v.string(), aliases: v.array(v.string()) })),
});

interface ApiResponse<Query> {
  query: Query;
  /** The parameters that request the remaining results, if there are any. */
  continuation?: ApiParameters;
  durationMs: number;
}

/** An error that the API reports. `code` is the API's, such as `missingtitle`. */
export class ApiError extends PhiloError {
  override name = 'ApiError';
}

/** MediaWiki's Action API. */
export class Api {
  private readonly clock: WikiClock;
  private redirectWords?: Promise<string[]>;

  constructor(
    readonly connection: Connection,
    readonly url: URL,
  ) {
    this.clock = new WikiClock(connection.transport.clock);
  }

  /** Requests `action=query`, unless `parameters` name another action. */
  async query<Query>(parameters: ApiParameters, schema: Schema<Query>): Promise<ApiResponse<Query>> {
    const url = buildQueryUrl(this.url, parameters);
    const parse = (response: WikiResponse): ApiResponse<Query> => this.parseResponse(response, schema);
    try {
      return await (url.href.length > MAX_URL_LENGTH
        ? this.connection.get(this.url, 'api', parse, { form: url.searchParams, headers: POST_HEADERS })
        : this.connection.get(url, 'api', parse));
    } catch (error) {
      throw wrapApiError(error, this.url);
    }
  }

  /** Yields each response to a query, following its continuation to the end. */
  async *queryResponses<Query>(parameters: ApiParameters, schema: Schema<Query>): AsyncGenerator<ApiResponse<Query>> {
    for (let continuation: ApiParameters | undefined = {}; continuation;) {
      const response: ApiResponse<Query> = await this.query({ ...parameters, ...continuation }, schema);
      yield response;
      if (JSON.stringify(response.continuation) === JSON.stringify(continuation))
        throw new PhiloError(`The API at ${this.url} repeats its response instead of continuing it.`);
      continuation = response.continuation;
    }
  }

  /** Like `queryResponses`, but yields only the results. */
  async *queryAll<Query>(parameters: ApiParameters, schema: Schema<Query>): AsyncGenerator<Query> {
    for await (const { query } of this.queryResponses(parameters, schema)) yield query;
  }

  /** Returns the wiki's clock. Every response synchronizes it, so only a call before the first one makes a request. */
  async getClock(): Promise<WikiClock> {
    if (!this.clock.isSynchronized) await this.query({ meta: 'siteinfo' }, v.unknown());
    return this.clock;
  }

  /** Returns the wiki's synonyms of `#REDIRECT`. The result is cached; a failure is not. */
  getRedirectWords(): Promise<string[]> {
    this.redirectWords ??= this.query({ meta: 'siteinfo', siprop: 'magicwords' }, MagicWordsSchema).then(
      ({ query }) => query.magicwords.find(({ name }) => name === 'redirect')?.aliases ?? [],
      (error: unknown) => {
        this.redirectWords = undefined;
        throw error;
      },
    );
    return this.redirectWords;
  }

  /** Validates a response. Throws a BadResponseError if a retry may succeed, and otherwise an ApiError. */
  parseResponse<Query>(response: WikiResponse, schema: Schema<Query>): ApiResponse<Query> {
    const { status, url, headers, durationMs } = response;
    if (status === 301 || status === 308) {
      throw new ConnectionError(
        `The API at ${url.host} has moved to ${getRedirectLocation(response)?.split('?')[0]}.`,
        {
          hint: (option) =>
            `To walk the same starts there, give that URL as ${option('wiki')}, and this file as ${option('startsFrom')}.`,
        },
      );
    }
    if (status !== 200) throw new BadResponseError(`HTTP ${status}`);
    const envelope = v.safeParse(v.pipe(v.string(), v.parseJson(), EnvelopeSchema), readText(response));
    if (!envelope.success) throw new BadResponseError('HTTP 200, but the response is not JSON');
    const { error, curtimestamp, parse, query = parse } = envelope.output;
    if (error?.code === 'maxlag') throw new ReplicationLagError('its database replicas are still lagging (maxlag)');
    if (error && TRANSIENT_ERROR_CODES.test(error.code)) throw new BadResponseError(error.code);
    if (error) throw new ApiError(`The API at ${url.host} says: ${error.info} (${error.code})`, { code: error.code });
    // PHP writes an empty object as [].
    const result = v.safeParse(schema, query === undefined || Array.isArray(query) ? {} : query);
    if (!result.success) throw new BadResponseError('HTTP 200, but the response does not match the request');
    this.clock.synchronize(curtimestamp ?? String(headers.date), durationMs);
    return { query: result.output, durationMs, continuation: getContinuation(envelope.output, url) };
  }
}

export function buildQueryUrl(apiUrl: URL, parameters: ApiParameters): URL {
  const defaults = { action: 'query', format: 'json', formatversion: '2', maxlag: '5', curtimestamp: '1' };
  return new URL(`?${new URLSearchParams({ ...defaults, ...parameters })}`, apiUrl);
}

/** Adds the API's URL to an error that lacks it, such as "HTTP 503". */
export function wrapApiError(error: unknown, url: URL): unknown {
  if (!(error instanceof BadResponseError || error instanceof NetworkError)) return error;
  const options = { code: 'api_unavailable', hint: 'Try again later.', cause: error };
  return new PhiloError(`The API at ${url.href} failed: ${error.message}.`, options);
}

function getContinuation(envelope: v.InferOutput<typeof EnvelopeSchema>, requestUrl: URL): ApiParameters | undefined {
  const isGenerator = ([name]: [string, unknown]): boolean => name.startsWith('g');
  const legacy = Object.values(envelope['query-continue'] ?? {}).flatMap(Object.entries);
  // Old wikis offer the generator's next batch too early: it must not advance until its pages' properties are complete.
  const legacyEntries = legacy.every(isGenerator)
    ? legacy
    : [...[...requestUrl.searchParams].filter(isGenerator), ...legacy.filter((entry) => !isGenerator(entry))];
  const entries = envelope.continue ? Object.entries(envelope.continue) : legacyEntries;
  return entries.length > 0 ? Object.fromEntries(entries.map(([name, value]) => [name, String(value)])) : undefined;
}
