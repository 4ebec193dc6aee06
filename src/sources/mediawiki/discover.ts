import * as v from 'valibot';
import { PhiloError } from '../../errors.js';
import type { Site } from '../../titles/titles.js';
import { AccessDeniedError, ConnectionError } from '../../traversal/page-source.js';
import { Api, ApiError, buildQueryUrl, NamespacesSchema, OptionalString, wrapApiError } from './api.js';
import { type Connection, ForbiddenError, readText } from './connection.js';
import type { WikiResponse } from './transport.js';
import { isUrlOfWiki } from './wiki-url.js';

const SiteInfoSchema = v.object({
  general: v.object({
    sitename: v.optional(v.string(), 'Wiki'),
    lang: v.optional(v.string(), 'en'),
    case: OptionalString,
    server: v.string(),
    articlepath: v.string(),
  }),
  namespaces: NamespacesSchema,
  namespacealiases: NamespacesSchema,
});

export interface LiveWiki {
  api: Api;
  site: Site;
}

/** Finds a wiki's API and site information from any of its URLs. Throws a PhiloError if there is no MediaWiki there. */
export async function discoverWiki(connection: Connection, url: URL): Promise<LiveWiki> {
  if (url.pathname.endsWith('/api.php')) return requireApi(connection, url);
  return (await searchApi(connection, url)) ?? throwNoWikiError(url);
}

/** Like `discoverWiki`, for the URL of an api.php. */
export const requireApi = async (connection: Connection, apiUrl: URL): Promise<LiveWiki> =>
  (await probeApi(connection, apiUrl)) ?? throwNoWikiError(apiUrl);

function throwNoWikiError(url: URL): never {
  throw new PhiloError(`Found no MediaWiki at ${url.href}.`, {
    code: 'no_such_wiki',
    hint: (option) => `Give ${option('wiki')} the URL of the wiki's api.php.`,
  });
}

async function searchApi(connection: Connection, url: URL): Promise<LiveWiki | undefined> {
  const errors: PhiloError[] = [];
  const recordError = (error: unknown): undefined => {
    const affectsHost = error instanceof AccessDeniedError || error instanceof ConnectionError;
    if (!(error instanceof PhiloError) || (affectsHost && !(error instanceof ForbiddenError))) throw error;
    errors.push(error);
  };
  const tryPath = async (path: string): Promise<LiveWiki | undefined> => {
    const apiUrl = new URL(path, url);
    const wiki = await probeApi(connection, apiUrl, { isGuess: true }).catch(recordError);
    // A host may have several wikis, and a guess must find the one that `url` belongs to.
    return wiki && isUrlOfWiki(url, apiUrl, withOrigin(wiki.site, url)) ? wiki : undefined;
  };
  const tryAdvertisedApi = async (): Promise<LiveWiki | undefined> => {
    const response = await connection.follow(url, 'pages', (page) => page).catch(recordError);
    const apiUrl = response && (await findAdvertisedApi(response));
    return apiUrl && probeApi(connection, apiUrl);
  };

  const defaultPath = /^\/(wiki\/|$)/.test(url.pathname) ? '/w/api.php' : undefined;
  let wiki = (defaultPath && (await tryPath(defaultPath))) || (await tryAdvertisedApi());
  for (const path of listApiPaths(url)) if (path !== defaultPath) wiki ??= await tryPath(path);
  // A single refusal may be that of a wrong guess, and proves nothing.
  if (wiki || errors.length <= 1) return wiki;
  throw wrapApiError(errors.find((error) => error instanceof ApiError) ?? errors.at(-1), url);
}

/** Lists the likely paths of the API, in the first two directories of `url`, deepest first, and at the root. */
function listApiPaths({ pathname }: URL): string[] {
  const segments = pathname
    .replace(/\/(wiki|title|index\.php)(\/.*)?$/, '')
    .split('/')
    .filter(Boolean);
  const directories = [2, 1, 0].map((depth) => ['', ...segments.slice(0, depth)].join('/'));
  return [...new Set(directories.flatMap((directory) => [`${directory}/api.php`, `${directory}/w/api.php`]))];
}

/** Requests the site information at `apiUrl`. A response that is not JSON is retried, unless `apiUrl` is a guess. */
function probeApi(connection: Connection, apiUrl: URL, { isGuess = false } = {}): Promise<LiveWiki | undefined> {
  const url = buildQueryUrl(apiUrl, { meta: 'siteinfo', siprop: 'general|namespaces|namespacealiases' });
  const parse = (response: WikiResponse): LiveWiki | undefined => {
    if (response.status >= 400 || (isGuess && !/^\W{0,3}\{"/.test(readText(response)))) return;
    const api = new Api(connection, new URL(response.url.pathname, response.url));
    return { api, site: toSite(api.parseResponse(response, SiteInfoSchema).query, api.url) };
  };
  return connection.follow(url, 'api', parse).catch((error: unknown) => {
    throw wrapApiError(error, apiUrl);
  });
}

async function findAdvertisedApi(response: WikiResponse): Promise<URL | undefined> {
  const { load } = await import('cheerio/slim');
  const href = load(readText(response))('link[rel=EditURI]').attr('href');
  return (href && URL.parse(href, response.url)) || undefined;
}

function toSite({ general, namespaces, namespacealiases }: v.InferOutput<typeof SiteInfoSchema>, apiUrl: URL): Site {
  const names = [...namespaces, ...namespacealiases]
    .filter(({ id }) => id !== 0)
    .flatMap((namespace) => Object.values(namespace).filter((name) => typeof name === 'string'));
  return {
    name: general.sitename,
    language: general.lang,
    articleUrl: new URL(general.server, apiUrl).origin + general.articlepath,
    capitalised: general.case !== 'case-sensitive',
    namespaces: [...new Set(names)],
  };
}

/** The site's article URL on the given origin, which for a mirror is not the origin that the wiki reports. */
export const withOrigin = ({ articleUrl }: Site, { origin }: URL): Pick<Site, 'articleUrl'> => ({
  articleUrl: articleUrl.replace(new URL(articleUrl).origin, origin),
});

export const getPermalink = ({ url }: Api, revision: number): string =>
  new URL(`index.php?oldid=${revision}`, url).href;
