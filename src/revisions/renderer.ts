import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import type { PageRecord } from '../graph/page.js';
import type { PageEvent } from '../rule/events.js';
import { type HtmlContext, readHtmlEvents } from '../rule/html.js';
import { decodeRule } from '../rule/terms.js';
import { identifyTemplate } from '../rule/wikitext/template-names.js';
import type { ParsedRevision, TemplateDependencies } from '../sources/revision.js';
import type { Rendering } from '../store/revisions.js';
import { listSpellings } from '../titles/titles.js';
import { DataUnavailableError } from '../traversal/page-source.js';
import type { TextScope } from '../traversal/wiki-history.js';
import type { Cursor } from './cursor.js';
import type { RevisionCache } from './revision-cache.js';
import { findDistinctCandidates, hashValues } from './revision-parser.js';
import { inlineTemplates, listCalledTitles } from './template-expansion.js';
import { isAnyTemplateEdited, TemplateVersions } from './template-versions.js';

/** A revision of an article, of which the first `count` candidates are needed. */
export interface ArticleRevision {
  title: string;
  id: number;
  parsed: ParsedRevision;
  count: number;
}

interface RenderJob extends ArticleRevision {
  dependencies: TemplateDependencies;
  templates: TemplateVersions;
}

/** The wiki marks red links as they are now. Here such a link counts, since its target may have existed then. */
export function* readOldHtmlEvents(html: string, context: HtmlContext): Generator<PageEvent> {
  for (const event of readHtmlEvents(html, context)) {
    const isRed = event.type === 'link' && event.link.miss === 'red link';
    yield isRed ? { ...event, link: { ...event.link, miss: undefined } } : event;
  }
}

/**
 * Decides when an old revision must be rendered, and renders it with the templates of that time. Its wikitext is
 * trusted if the link is sure, and each template before the link that is unknown or has been edited has passed a check:
 * in that version and with those parameter names, it left the links of some rendered page unchanged.
 */
export class Renderer {
  /** One at a time, so that each check can save the renderings behind it. */
  private readonly queue = new PQueue({ concurrency: 1 });

  /** `findStoredPage` returns a page as the latest measurement read it. */
  constructor(
    private readonly cache: RevisionCache,
    private readonly findStoredPage?: (title: string) => PageRecord | undefined,
  ) {}

  /** Returns the revision's links at the cursor. Throws a DataUnavailableError if they can't be known. */
  async getLinks(revision: ArticleRevision, cursor: Cursor): Promise<ParsedRevision> {
    const job = await this.createJob(revision, cursor);
    if (!job) return revision.parsed;
    const load = (versionsHash: string) => this.cache.getRendering(hashRendering(job, versionsHash));
    const render = async (): Promise<Rendering> =>
      this.evaluate(
        job,
        load(job.templates.renderableHash) ??
          this.extractLinks(job, await this.render(job, job.templates, job.dependencies.scope)),
      );
    const rendering =
      load(job.templates.exactHash) ??
      (await this.findMeasuredRendering(job)) ??
      (await this.runUnlessTrusted(job, render));
    return { ...revision.parsed, ...rendering };
  }

  /** Returns the whole page's HTML at the cursor. With `onlyIfNeeded`, returns undefined if the wikitext is trusted. */
  async getHtml(revision: ArticleRevision, cursor: Cursor, onlyIfNeeded: boolean): Promise<string | undefined> {
    const job = await this.createJob(revision, cursor);
    const { cache } = this;
    if (!cache.options.history.render) return undefined;
    const render = async (): Promise<string> => {
      // The caller may read past the job's links, so all of the lead's templates get their old versions.
      const lead = await cache.getText(revision.id, 'lead');
      const leadTitles = lead && 'wikitext' in lead ? listCalledTitles(lead.wikitext, cache.options.site) : [];
      const titles = [...leadTitles, ...(job?.dependencies.calls.map(({ title }) => title) ?? [])];
      const html = await this.render(revision, await TemplateVersions.load(cache, titles, cursor), 'whole');
      if (job) this.evaluate(job, this.extractLinks(job, html));
      return html;
    };
    return onlyIfNeeded ? job && this.runUnlessTrusted(job, render) : render();
  }

  private async createJob(revision: ArticleRevision, cursor: Cursor): Promise<RenderJob | undefined> {
    const { dependencies } = revision.parsed;
    if (!dependencies) return undefined;
    const titles = dependencies.calls.map(({ title }) => title);
    return { ...revision, dependencies, templates: await TemplateVersions.load(this.cache, titles, cursor) };
  }

  /**
   * Returns the links that a measurement read from the rendered revision, if that was within the span and none of its
   * templates was edited in the span. They end at the chosen link, so they don't serve a job that needs more.
   */
  private async findMeasuredRendering({ title, id, count, dependencies }: RenderJob): Promise<Rendering | undefined> {
    const { since, site } = this.cache.options;
    const page = count === 1 ? this.findStoredPage?.(title) : undefined;
    if (page?.markup !== 'html' || page.revision !== id || page.readAt < since) return undefined;
    if (page.passedOver === null || page.linkTitle === null) return undefined;
    const templateTitles = dependencies.calls.map((call) => call.title);
    if (await isAnyTemplateEdited(this.cache, templateTitles)) return undefined;
    const links = [...page.passedOver, page.linkTitle].map((link) => listSpellings(link, site)[0]);
    return { links, isComplete: false };
  }

  private async runUnlessTrusted<Result>(job: RenderJob, render: () => Promise<Result>): Promise<Result | undefined> {
    const isTrusted = (): boolean => job.dependencies.sure && this.listFailingChecks(job).length === 0;
    return isTrusted() ? undefined : this.queue.add(async () => (isTrusted() ? undefined : render()));
  }

  /** The keys of the checks that the job needs and that have not passed. A check is stored like a rendering. */
  private listFailingChecks({ dependencies, templates }: RenderJob): string[] {
    return dependencies.calls.flatMap(({ title, parameters, isAssumedBox }) => {
      const versions = templates.select(title);
      const key = hashValues('check', parameters, versions.renderableHash);
      const hasPassed = this.cache.getRendering(key)?.isComplete ?? !(isAssumedBox || versions.isEdited);
      return hasPassed ? [] : key;
    });
  }

  private async render({ title, id }: ArticleRevision, templates: TemplateVersions, scope: TextScope): Promise<string> {
    const { cache } = this;
    const { history, site } = cache.options;
    cache.throwIfAborted();
    const texts = await templates.loadInlinedTexts(cache);
    const text = texts.size > 0 ? await cache.getText(id, scope) : null;
    const input =
      text && 'wikitext' in text ? { title, wikitext: inlineTemplates(text.wikitext, texts, site) } : { id, scope };
    return (await history.render?.(input)) ?? '';
  }

  /** The candidates up to the wikitext's last one are the same for all revisions with that opening. */
  private extractLinks(job: RenderJob, html: string): Rendering {
    const { site, rule } = this.cache.options;
    const { title, parsed, templates } = job;
    const candidates = findDistinctCandidates(readOldHtmlEvents(html, { site, title }), rule, site);
    const links = Array.from(candidates, (candidate) => candidate.title);
    const end = parsed.isComplete ? links.length : links.indexOf(parsed.links?.at(-1) ?? '') + 1;
    const rendering = { links: links.slice(0, end), isComplete: parsed.isComplete };
    this.cache.setRendering(hashRendering(job, templates.renderableHash), rendering);
    return rendering;
  }

  /** If the link is not sure, known boxes are not suspected: most of them use Lua modules, which are edited often. */
  private findUnrenderable({ dependencies, templates }: RenderJob): string | undefined {
    const { site } = this.cache.options;
    const isSuspect = (title: string): boolean =>
      dependencies.sure || identifyTemplate(title, site)?.behaviour !== 'box';
    const suspects = dependencies.calls.map(({ title }) => title).filter(isSuspect);
    return suspects.map((title) => templates.select(title).findUnrenderable()).find(Boolean);
  }

  /** Records the result of the job's checks. Throws if a template matters whose old version could not be rendered. */
  private evaluate(job: RenderJob, rendering: Rendering): Rendering {
    const count = Math.max(job.count, decodeRule(this.cache.options.rule).nth);
    const agrees = isDeepStrictEqual(rendering.links.slice(0, count), job.parsed.links?.slice(0, count));
    for (const key of job.dependencies.sure ? this.listFailingChecks(job) : [])
      if (!this.cache.getRendering(key)) this.cache.setRendering(key, { links: [], isComplete: agrees });
    const unrenderable = agrees ? undefined : this.findUnrenderable(job);
    if (unrenderable)
      throw new DataUnavailableError(
        `a template writes its link, and "${unrenderable}" can't be rendered as it was then`,
      );
    return rendering;
  }
}

const hashRendering = ({ dependencies, parsed }: RenderJob, versionsHash: string): string =>
  hashValues(dependencies.opening, parsed.links, parsed.isComplete, versionsHash);
