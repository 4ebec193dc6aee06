import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { reply, startServer } from './server.js';

const NAMESPACES = { Template: 10, Help: 12, Category: 14 };
const REST_PATH = /^\/w\/rest\.php\/v1\/page\/([^/]+)\/html$/;
const CORS_HEADERS = new Map([
  ['access-control-allow-origin', '*'],
  ['access-control-allow-headers', 'api-user-agent'],
  ['access-control-expose-headers', 'retry-after'],
]);
const CATEGORY_PAGE_SIZE = 500;
const UNSUPPORTED = { error: { code: 'badvalue', info: 'The test wiki does not support this request' } };

const escapeHtml = (value) => value.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const toPath = (title) => `/wiki/${encodeURIComponent(title.replaceAll(' ', '_'))}`;
const decodeTitle = (segment) => decodeURIComponent(segment).replaceAll('_', ' ');
const getNamespace = (title) => NAMESPACES[/^(\w+):/.exec(title)?.[1]] ?? 0;
export const anchor = (title) => `<a rel="mw:WikiLink" href="${toPath(title)}">${escapeHtml(title)}</a>`;

/**
 * Starts a small wiki on loopback, with article URLs, the Action API and the REST API's HTML. Each page is its first
 * link, a list of links, null, or an object with `links`, `redirect`, `html`, `wikitext`, `extlinks`, `categories`,
 * `description`, `wikidataId`, `disambiguation` or `english` (its language link). Titles may begin with `Template:`,
 * `Help:` or `Category:`. If `wiki.intercept` returns true, it has responded in the wiki's place.
 */
export async function startWiki(articles, { latencyMs = 0, padding = () => '', starts, clock } = {}) {
  const pages = new Map();
  const getTime = () => (clock ?? Date).now();
  let lastRevision = 0;
  const wiki = {
    pages,
    set(title, article, touched = new Date(getTime() + 1000).toISOString()) {
      const page = article?.constructor === Object ? article : { links: [article ?? []].flat() };
      pages.set(title, { links: [], ...page, title, revision: ++lastRevision, touched });
    },
    pageRequests: () =>
      wiki.requests.filter(({ url }) => url.startsWith('/wiki/')).map(({ url }) => decodeURIComponent(url.slice(6))),
  };
  for (const [title, article] of Object.entries(articles)) wiki.set(title, article, '2020-01-01T00:00:00Z');

  const handleRequest = async (request, response) => {
    if (request.url.startsWith('/w/')) response.setHeaders(CORS_HEADERS);
    if (request.method === 'OPTIONS') return reply(response, 204);
    if (latencyMs) await sleep(latencyMs);
    response.setHeader('date', new Date(getTime()).toUTCString());
    if (wiki.intercept?.(request, response)) return;
    const url = new URL(request.url, wiki.origin);
    if (url.pathname === '/w/api.php') {
      const parameters = new URLSearchParams(request.method === 'POST' ? await text(request) : url.search);
      const body = JSON.stringify(runQuery(wiki, parameters, starts));
      return reply(response, 200, body, { 'content-type': 'application/json' });
    }
    if (REST_PATH.test(url.pathname)) return serveRestPage(response, pages, REST_PATH.exec(url.pathname)[1]);
    const requested = url.pathname.startsWith('/wiki/') && pages.get(decodeTitle(url.pathname.slice(6)));
    if (!requested) return reply(response, 404, '<div class="noarticletext">No such page</div>');
    const page = pages.get(requested.redirect) ?? requested;
    reply(response, 200, gzipSync(renderPage(page, padding(page.title)), { level: 1 }), { 'content-encoding': 'gzip' });
  };
  const server = await startServer(handleRequest, { clock });
  return Object.assign(wiki, server, { api: `${server.origin}/w/api.php` });
}

function renderLead({ title, links, html, description, disambiguation }) {
  return [
    description && `<div class="shortdescription" style="display:none">${escapeHtml(description)}</div>`,
    html ?? `<p><b>${escapeHtml(title)}</b> is ${links.map(anchor).join(' or ')}.</p>`,
    disambiguation && '<meta property="mw:PageProp/disambiguation"/>',
  ]
    .filter(Boolean)
    .join('');
}

function renderPage(page, padding) {
  const { title, redirect, revision, wikidataId } = page;
  const config = {
    wgPageName: title.replaceAll(' ', '_'),
    wgRevisionId: revision,
    wgIsRedirect: Boolean(redirect),
    wgWikibaseItemId: wikidataId,
  };
  const lead = redirect
    ? `<div class="redirectMsg"><ul class="redirectText"><li>${anchor(redirect)}</li></ul></div>`
    : renderLead(page);
  return `<!DOCTYPE html><html><head><script>RLCONF=${JSON.stringify(config)}</script></head><body>
<nav><p>${anchor('Menu')}</p></nav><div id="mw-content-text"><div class="mw-parser-output" data-mw-parsoid-version="0">
<section data-mw-section-id="0">${lead}</section>${padding}</div></div><p>${anchor('Footer')}</p></body></html>`;
}

/** Like Wikimedia's, it responds to a redirect with 307, and renders a double or broken redirect as a page. */
function serveRestPage(response, pages, segment) {
  const page = pages.get(decodeTitle(segment));
  if (!page) return reply(response, 404, '{"errorKey":"rest-nonexistent-title"}');
  const { title, redirect, revision } = page;
  if (pages.has(redirect) && !pages.get(redirect).redirect)
    return reply(response, 307, '', { location: `/w/rest.php/v1/page/${toPath(redirect).slice(6)}/html` });
  const lead = redirect ? `<link rel="mw:PageProp/redirect" href="${toPath(redirect)}"/>` : renderLead(page);
  const html = `<!DOCTYPE html><html about="/wiki/Special:Redirect/revision/${revision}">
<head><link rel="dc:isVersionOf" href="${toPath(title)}"/></head><body class="mw-parser-output">${lead}</body></html>`;
  return reply(response, 200, html);
}

function runQuery({ pages, origin }, parameters, starts) {
  if (parameters.get('action') === 'parse') return UNSUPPORTED;
  const listArticles = () => [...pages.values()].filter(({ redirect, title }) => !redirect && !getNamespace(title));
  if (parameters.has('meta')) {
    const general = { sitename: 'Testwiki', lang: 'en', case: 'first-letter', server: origin, articlepath: '/wiki/$1' };
    const namespaces = Object.entries({ '': 0, ...NAMESPACES }).map(([name, id]) => ({ id, name }));
    const magicwords = [{ name: 'redirect', aliases: ['#REDIRECT'] }];
    return { query: { general, namespaces, magicwords, languages: [{ code: 'fr', name: 'français' }] } };
  }
  if (parameters.has('titles') || parameters.has('revids')) return { query: describePages(pages, parameters) };
  if (parameters.has('generator')) {
    const toLinks = ({ title, extlinks = [] }) => ({ title, extlinks: extlinks.map((url) => ({ url })) });
    return { query: { pages: listArticles().map(toLinks) } };
  }
  const list = parameters.get('list');
  const paginate = (titles, key, limit = Infinity) => {
    const offset = Number(parameters.get(key) ?? 0);
    const items = titles.slice(offset, offset + limit).map((title) => ({ title, ns: getNamespace(title) }));
    const continuation = offset + limit < titles.length && { continue: { [key]: String(offset + limit) } };
    return { query: { [list]: items }, ...continuation };
  };
  const findTitles = (candidates, matches) => candidates.filter(matches).map(({ title }) => title);
  if (list === 'logevents') return paginate([]);
  if (list === 'random')
    return paginate(starts ?? findTitles(listArticles(), Boolean), 'rncontinue', Number(parameters.get('rnlimit')));
  if (list === 'langbacklinks')
    return paginate(findTitles(listArticles(), ({ english }) => english === parameters.get('lbltitle')));
  if (list === 'categorymembers') {
    const isMember = ({ categories }) => categories?.includes(parameters.get('cmtitle').replace('Category:', ''));
    return paginate(findTitles([...pages.values()], isMember), 'cmcontinue', CATEGORY_PAGE_SIZE);
  }
  const prefix = (
    parameters.get('pssearch') ??
    parameters.get('srsearch') ??
    parameters.get('apprefix')
  )?.toLowerCase();
  if (prefix === undefined) return UNSUPPORTED;
  const candidates = parameters.has('psnamespace') ? [...pages.values()] : listArticles();
  return paginate(findTitles(candidates, ({ title }) => title.toLowerCase().startsWith(prefix)));
}

/** The wiki keeps only each page's latest revision. */
function describePages(pages, parameters) {
  const isInRange = ({ timestamp }) =>
    !(
      Date.parse(timestamp) < Date.parse(parameters.get('rvend')) ||
      Date.parse(timestamp) > Date.parse(parameters.get('rvstart'))
    );
  const redirects = new Map();
  const describePage = (requestedTitle) => {
    let title = requestedTitle;
    for (const visited = new Set(); parameters.has('redirects') && pages.get(title)?.redirect;) {
      if (visited.has(title)) return [];
      visited.add(title);
      redirects.set(title, { from: title, to: pages.get(title).redirect });
      title = pages.get(title).redirect;
    }
    const ns = getNamespace(title);
    if (!pages.has(title)) return { title, ns, missing: true };
    const { links, redirect, revision, touched, wikitext, description, wikidataId, disambiguation } = pages.get(title);
    const content = wikitext ?? `'''It''' is ${links.map((link) => `[[${link}]]`).join(' or ')}.`;
    const revisions = [{ revid: revision, timestamp: touched, slots: { main: { content } } }].filter(isInRange);
    const pageprops = { wikibase_item: wikidataId, disambiguation: disambiguation ? '' : undefined };
    return { title, ns, redirect: Boolean(redirect), lastrevid: revision, touched, description, pageprops, revisions };
  };
  const findTitle = (id) => pages.values().find(({ revision }) => revision === Number(id))?.title ?? [];
  const titles = parameters.get('titles')?.split('|') ?? parameters.get('revids').split('|').flatMap(findTitle);
  const described = titles.flatMap(describePage);
  return { redirects: [...redirects.values()], pages: described };
}
