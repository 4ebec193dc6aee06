import PQueue from 'p-queue';
import * as v from 'valibot';
import type { Site } from '../../titles/titles.js';
import { DataUnavailableError } from '../../traversal/page-source.js';
import type {
  LogEntry,
  RenderInput,
  RestoredTitles,
  Revision,
  RevisionText,
  TextScope,
  TitledRevision,
  WikiHistory,
} from '../../traversal/wiki-history.js';
import { createAliasRevision, parseRedirect } from '../history.js';
import { type Api, ApiError, type ApiParameters, listSchema, OptionalString } from './api.js';
import { type ApiRevision, PagesSchema, queryTitles } from './lookup.js';
import { ParsedText } from './rendered-pages.js';
import { AdaptiveLimit, METADATA, RevisionBatcher } from './revision-batcher.js';

const LogSchema = v.object({
  logevents: listSchema(
    v.object({
      title: OptionalString,
      type: OptionalString,
      action: OptionalString,
      timestamp: OptionalString,
      user: OptionalString,
      comment: OptionalString,
      params: v.fallback(v.object({ target_title: OptionalString }), {}),
    }),
  ),
});

const LOG_ACTIONS: Record<string, Exclude<LogEntry['action'], 'moved'> | undefined> = {
  'create/create': 'created',
  'delete/delete': 'deleted',
  'delete/restore': 'restored',
  'delete/delete_redir': 'overwritten',
  // This one also removes redirects that lead elsewhere than to the moved page.
  'delete/delete_redir2': 'deleted',
};

const toTimestamp = (time: string): string => time.replace(/\.\d+/, '');

/** A live wiki's past, through its API. */
export class MediaWikiHistory implements WikiHistory {
  private readonly batcher: RevisionBatcher;
  private readonly listLimit = new AdaptiveLimit(250, 500);
  /** One listing at a time, so that each is sized by the one before it. */
  private readonly listQueue = new PQueue({ concurrency: 1 });

  constructor(
    private readonly api: Api,
    private readonly site: Site,
  ) {
    this.batcher = new RevisionBatcher(api);
  }

  async getLatestRevisions(titles: readonly string[]): Promise<Map<string, Revision | null>> {
    const parameters = { ...METADATA, prop: 'revisions|info', converttitles: '1' };
    const { pages, normalized, converted, interwiki } = await this.batcher.track(
      queryTitles(this.api, titles, parameters),
    );
    const redirectTitles = pages.flatMap(({ title, redirect }) => (redirect ? title : []));
    const { redirects } = await this.batcher.track(queryTitles(this.api, redirectTitles, { redirects: '1' }));
    const targets = new Map(redirects.map(({ from, to, tointerwiki }) => [from, tointerwiki ? '' : to]));
    const latest = new Map<string, Revision | null>();
    for (const { from, to } of [...normalized, ...converted]) latest.set(from, createAliasRevision(to));
    for (const { title } of interwiki) latest.set(title, null);
    for (const { title, missing, invalid, special, redirect, revisions } of pages) {
      if (missing || invalid || special) latest.set(title, null);
      else if (revisions[0])
        latest.set(title, { ...toRevision(revisions[0]), redirect: redirect ? targets.get(title) : null });
    }
    return latest;
  }

  waitForIdle(): Promise<void> {
    return this.batcher.waitForIdle();
  }

  async listRevisions(title: string, since: string): Promise<Revision[]> {
    const recent = await this.batcher.track(this.listQueue.add(() => this.listRecentRevisions(title, since)));
    if (!Array.isArray(recent)) return [createAliasRevision(recent.redirect)];
    const revisions = recent.map(toRevision);
    if (revisions[0]?.time <= since) return revisions;
    const parent = recent[0]?.parentid ? await this.getRevision(recent[0].parentid) : null;
    if (parent?.title === title && parent.time <= since) return [parent, ...revisions];
    // The page is new, or its parent ids are unreliable, as after an import or a merge of histories.
    const parameters = { ...METADATA, titles: title, rvstart: toTimestamp(since), rvlimit: '1' };
    const { pages } = (await this.batcher.track(this.api.query(parameters, PagesSchema))).query;
    return [...(pages[0]?.revisions.map(toRevision) ?? []), ...revisions];
  }

  async getRevision(id: number): Promise<TitledRevision | null> {
    const revision = await this.batcher.loadRevision(id, 'metadata');
    return revision ? { ...toRevision(revision), title: revision.title } : null;
  }

  async getText(id: number, scope: TextScope): Promise<RevisionText> {
    const wikitext = (await this.batcher.loadRevision(id, scope))?.slots?.main.content;
    if (wikitext === undefined) return null;
    const redirect = parseRedirect(wikitext, this.site);
    return redirect && (await this.isRedirectWord(redirect.word)) ? { redirect: redirect.to } : { wikitext };
  }

  async render(input: RenderInput): Promise<string> {
    const content: ApiParameters =
      'id' in input
        ? { oldid: String(input.id), ...(input.scope === 'lead' && { section: '0' }) }
        : { title: input.title, text: input.wikitext, contentmodel: 'wikitext' };
    const parameters = { action: 'parse', prop: 'text', ...content };
    try {
      return (await this.batcher.track(this.api.query(parameters, v.object({ text: ParsedText })))).query.text;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      throw new DataUnavailableError(`the wiki refuses to render the text that it had then (${error.code})`);
    }
  }

  async listLogEntries(title: string, since: string): Promise<LogEntry[]> {
    const leprop = 'type|timestamp|details|user|comment';
    const entries: LogEntry[] = [];
    for (let more: ApiParameters | undefined = {}; more;) {
      const { query, continuation } = await this.queryLog({ letitle: title, leprop, ...more }, since);
      for (const { type, action, timestamp, user = null, comment = null, params } of query.logevents) {
        const entry = { time: new Date(timestamp ?? 0).toISOString(), user, comment };
        const known = LOG_ACTIONS[`${type}/${action}`];
        if (known) entries.push({ ...entry, action: known });
        else if (type === 'move' && params.target_title)
          entries.push({ ...entry, action: 'moved', to: params.target_title });
      }
      more = continuation;
    }
    return entries;
  }

  async listRestoredTitles(since: string): Promise<RestoredTitles> {
    const readPart = async (more: ApiParameters): Promise<RestoredTitles> => {
      const { query, continuation } = await this.queryLog(
        { leaction: 'delete/restore', leprop: 'title', ...more },
        since,
      );
      return {
        titles: query.logevents.flatMap(({ title }) => title ?? []),
        next: continuation && (() => readPart(continuation)),
      };
    };
    return readPart({}).catch((error: unknown) => {
      if (!(error instanceof ApiError)) throw error;
      throw new DataUnavailableError(`The wiki refuses to serve its logs (${error.code}).`);
    });
  }

  getDiffUrl(revision: number): string {
    return new URL(`index.php?diff=prev&oldid=${revision}`, this.api.url).href;
  }

  /** An API error gets a second attempt, since a missing log entry would change the result. */
  private async queryLog(filter: ApiParameters, since: string) {
    const parameters = { list: 'logevents', ledir: 'newer', lestart: toTimestamp(since), lelimit: '500', ...filter };
    const send = () => this.batcher.track(this.api.query(parameters, LogSchema));
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // An invalid title, such as one with an interwiki prefix, has no log.
      return /title/.test(error.code) ? { query: { logevents: [] }, continuation: undefined } : send();
    }
  }

  /** Oldest first. A wiki that responds with a redirect's target keeps no history of the redirect. */
  private async listRecentRevisions(title: string, since: string): Promise<ApiRevision[] | { redirect: string }> {
    const revisions: ApiRevision[] = [];
    for (let more: ApiParameters | undefined = {}; more;) {
      const range: ApiParameters = {
        titles: title,
        rvlimit: String(this.listLimit.value),
        rvend: toTimestamp(since),
        ...more,
      };
      const { query, continuation, durationMs } = await this.api.query({ ...METADATA, ...range }, PagesSchema);
      if (query.redirects.length > 0) return { redirect: query.redirects[0].to };
      const part = query.pages.flatMap((page) => page.revisions);
      revisions.push(...part);
      this.listLimit.update(part.length, durationMs);
      more = part.length > 0 ? continuation : undefined;
    }
    return revisions.reverse();
  }

  /** A numbered list can look like a redirect, so any keyword but the English one is looked up. */
  private async isRedirectWord(word: string): Promise<boolean> {
    const matches = (keyword: string): boolean => keyword.toLowerCase() === word.toLowerCase();
    return matches('#REDIRECT') || (await this.api.getRedirectWords()).some(matches);
  }
}

function toRevision({ revid, timestamp, user, comment, sha1 }: ApiRevision): Revision {
  const time = new Date(timestamp ?? 0).toISOString();
  return { id: revid, time, user: user ?? null, comment: comment ?? null, sha1: sha1 || null };
}
