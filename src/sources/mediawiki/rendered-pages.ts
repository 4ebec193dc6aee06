import * as v from 'valibot';
import { PhiloError } from '../../errors.js';
import { getRedirectLocation } from '../../http/headers.js';
import { readHtmlEvents } from '../../rule/html.js';
import { isInOtherNamespace, type Site, titleToUrl, urlToTitle } from '../../titles/titles.js';
import type { PageContent } from '../../traversal/page-source.js';
import { type Api, ApiError } from './api.js';
import { ForbiddenError, readText } from './connection.js';
import { withOrigin } from './discover.js';
import { lookUpTitles, PagePropsSchema, toPageProperties } from './lookup.js';
import { ErrorPageError, parseRenderedPage, parseRestPage } from './parse-page.js';
import type { WikiResponse } from './transport.js';

/** The `text` of `action=parse`, which format version 1 wraps in an object. */
export const ParsedText = v.union([
  v.string(),
  v.pipe(
    v.object({ '*': v.string() }),
    v.transform((text) => text['*']),
  ),
]);
const ParseSchema = v.object({
  title: v.string(),
  revid: v.optional(v.number()),
  text: ParsedText,
  properties: PagePropsSchema,
});

/** The first successful request decides where a wiki's pages come from. */
export interface RouteState {
  route: 'undecided' | 'urls' | 'api';
}

/** Reads rendered pages from their article URLs or the REST API or, if the wiki refuses that, from `action=parse`. */
export class RenderedPages {
  private readonly localSite: Pick<Site, 'articleUrl'>;

  constructor(
    private readonly api: Api,
    private readonly site: Site,
    private readonly endpoint: 'article' | 'rest' = 'article',
    private readonly state: RouteState = { route: 'undecided' },
  ) {
    this.localSite = withOrigin(site, api.url);
  }

  async read(title: string): Promise<PageContent> {
    if (isInOtherNamespace(title, this.site.namespaces)) return { kind: 'none', miss: 'other namespace' };
    if (this.state.route === 'api') return this.readFromApi(title);
    try {
      const content = await this.readFromUrl(title);
      if (this.state.route === 'undecided') this.state.route = 'urls';
      return content;
    } catch (error) {
      return this.fallBackToApi(title, error);
    }
  }

  /** Wikimedia asks robots not to take HTML from its API, and a wiki that stops serving pages wants a robot to stop. */
  private async fallBackToApi(title: string, error: unknown): Promise<PageContent> {
    const { url, connection } = this.api;
    const isRefusal = error instanceof ForbiddenError || error instanceof ErrorPageError;
    if (!isRefusal || this.state.route === 'urls' || connection.transport.wikiLimiters.isWikimedia(url)) throw error;
    const content = await this.readFromApi(title).catch(() => Promise.reject(error));
    connection.transport.notify(
      'parse',
      `${url.host} does not serve its pages to robots, so philo uses its API instead.`,
    );
    this.state.route = 'api';
    return content;
  }

  private async readFromUrl(title: string): Promise<PageContent> {
    const restPath = `rest.php/v1/page/${encodeURIComponent(title.replaceAll(' ', '_'))}/html`;
    const url = new URL(this.endpoint === 'rest' ? restPath : titleToUrl(title, this.localSite), this.api.url);
    const content = await this.api.connection.get(url, 'pages', (response) => this.parseResponse(response, title));
    // Only the API can tell a redirect to another wiki from one to a login page, or a missing page from a proxy's 404.
    return content ?? this.explainMiss(title, 'responds with a redirect or a 404');
  }

  private parseResponse(response: WikiResponse, title: string): PageContent | null {
    const location = getRedirectLocation(response);
    if (location !== undefined) {
      const to = urlToTitle(location, this.localSite) ?? urlToTitle(location, this.site);
      const isArticle = to !== null && to !== title && !isInOtherNamespace(to, this.site.namespaces);
      return isArticle ? { kind: 'redirect', to } : null;
    }
    if (response.status === 404 || response.status === 410)
      return /noarticletext|rest-nonexistent-title|"wgArticleId":0\b/.test(readText(response))
        ? { kind: 'none', miss: 'red link' }
        : null;
    if (response.status !== 200) throw new PhiloError(`HTTP ${response.status}`);
    return (this.endpoint === 'rest' ? parseRestPage : parseRenderedPage)(readText(response), title, this.site);
  }

  private async readFromApi(requestedTitle: string): Promise<PageContent> {
    const { site } = this;
    const parameters = { action: 'parse', page: requestedTitle, redirects: '1', prop: 'text|revid|properties' };
    const response = await this.api.query(parameters, ParseSchema).catch((error: unknown) => {
      if (error instanceof ApiError) return error;
      throw error;
    });
    if (response instanceof ApiError) return this.explainMiss(requestedTitle, `won't render it (${response.code})`);
    const { title, revid = null, text, properties } = response.query;
    if (isInOtherNamespace(title, site.namespaces)) return { kind: 'none', miss: 'other namespace' };
    if (text.includes('class="redirectMsg"')) return this.explainMiss(requestedTitle, 'renders it as a redirect');
    const events = () => readHtmlEvents(text, { site, title });
    const pageProperties = toPageProperties({ pageprops: properties });
    return { kind: 'article', title, revision: revid, markup: 'html', ...pageProperties, events };
  }

  /** Looks up why `title` gave no article. Throws a PhiloError that names `symptom` if the article exists. */
  private async explainMiss(title: string, symptom: string): Promise<PageContent> {
    const lookup = (await lookUpTitles(this.api, [title], {})).get(title);
    if (lookup && 'miss' in lookup) return { kind: 'none', miss: lookup.miss };
    throw new PhiloError(`the wiki has the article, but ${symptom}`);
  }
}
