import { hash } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { CONTACT, createSkippingClock, createTempFile } from './helpers.js';
import { reply } from './server.js';
import { anchor, startWiki } from './wiki.js';

const toTimestamp = (time) => new Date(time).toISOString().replace(/\.\d+/, '');
const toContent = (article) => (article?.constructor === Object ? article : { links: [article ?? []].flat() });
const isTemplate = (title) => title.startsWith('Template:');

/** A link to a template stands for a call of it. */
function toWikitext(title, { redirect, links, wikitext }) {
  if (redirect) return `#REDIRECT [[${redirect}]]`;
  const text = links?.map((link) => (isTemplate(link) ? `{{${link.slice(9)}}}` : `[[${link}]]`)).join(' or ');
  return wikitext ?? (isTemplate(title) ? text : `'''It''' is ${text}.`);
}

/**
 * A wiki on loopback that keeps revisions and logs as MediaWiki does. `articles` are as for `startWiki`, and date from
 * 2020. `states` has what was really under each title after each step, against which philo's inferences are checked.
 */
export async function startHistoryWiki(articles, wikiOptions = {}) {
  const clock = createSkippingClock();
  const wiki = await startWiki({}, { clock, ...wikiOptions });
  onTestFinished(wiki.close);
  const [histories, deletedHistories, log, states] = [new Map(), new Map(), [], []];
  let lastId = 0;

  const addRevision = (title, time, content, details) => {
    const revisions = histories.getOrInsert(title, []);
    const id = ++lastId;
    const parentId = revisions.at(-1)?.id ?? 0;
    revisions.push({
      id,
      parentId,
      time: new Date(time).getTime(),
      user: `Editor ${id}`,
      comment: '',
      content,
      ...details,
    });
    return id;
  };
  const expandLinks = (links = []) =>
    links.flatMap((link) => (isTemplate(link) ? (histories.get(link)?.at(-1).content.links ?? []) : link));
  const publish = (time) => {
    const titles = new Map();
    wiki.pages.clear();
    for (const [title, revisions] of histories) {
      const { content, id } = revisions.at(-1);
      const used = [title, ...(content.links ?? []).filter(isTemplate)];
      const touched = toTimestamp(Math.max(...used.map((page) => histories.get(page)?.at(-1).time ?? 0)));
      const page = { ...content, links: expandLinks(content.links), wikitext: toWikitext(title, content) };
      wiki.pages.set(title, { ...page, title, revision: id, touched });
      if (!isTemplate(title)) titles.set(title, { page: revisions, ...page });
    }
    states.push({ time: new Date(time).getTime(), titles });
  };
  const addLogEntry = (title, time, type, action, params = {}) =>
    log.push({ title, timestamp: toTimestamp(time), type, action, params, user: 'Admin', comment: '' });

  const actions = {
    histories,
    deletedHistories,
    log,
    states,
    /** Returns the revision's id. `details` may have `user`, `comment` and `hidden`. */
    edit(title, article, time = clock.now(), details = {}) {
      if (!histories.has(title)) addLogEntry(title, time, 'create', 'create');
      const id = addRevision(title, time, toContent(article), details);
      publish(time);
      return id;
    },
    move(from, to, time = clock.now(), { redirect = true, logAction = 'delete_redir' } = {}) {
      const comment = `Mover moved page [[${from}]] to [[${to}]]`;
      if (histories.has(to)) addLogEntry(to, time, 'delete', logAction);
      addLogEntry(from, time, 'move', 'move', { target_title: to });
      histories.set(to, histories.get(from));
      histories.delete(from);
      const id = addRevision(to, time, histories.get(to).at(-1).content, { comment });
      if (redirect) addRevision(from, time, { redirect: to }, { comment });
      publish(time);
      return id;
    },
    remove(title, time = clock.now()) {
      addLogEntry(title, time, 'delete', 'delete');
      deletedHistories.set(title, histories.get(title));
      histories.delete(title);
      publish(time);
    },
    restore(title, time = clock.now()) {
      addLogEntry(title, time, 'delete', 'restore');
      histories.set(title, deletedHistories.get(title));
      deletedHistories.delete(title);
      publish(time);
    },
    /** The revision ids of each request for texts, or the `oldid` of each rendering. */
    listRequests(kind) {
      const queries = wiki.requests.map(({ url }) => new URL(url, wiki.origin).searchParams);
      if (kind === 'renderings') return queries.flatMap((query) => query.get('oldid') ?? []);
      const textQueries = queries.filter((query) => query.has('revids') && query.get('rvprop').includes('content'));
      return textQueries.map((query) => query.get('revids').split('|').map(Number));
    },
  };
  for (const [title, article] of Object.entries(articles)) actions.edit(title, article, '2020-01-01');

  wiki.intercept = (request, response) => {
    if (wiki.interfere?.(request, response)) return true;
    const body = respond(
      { ...actions, expandLinks, origin: wiki.origin },
      new URL(request.url, wiki.origin).searchParams,
    );
    return body && reply(response, 200, JSON.stringify(body), { 'content-type': 'application/json' });
  };
  const db = createTempFile();
  const flags = ['--wiki', wiki.api, '--db', db, '--contact', CONTACT];
  return { wiki: Object.assign(wiki, actions), db, flags, options: { wiki: wiki.api, db, contact: CONTACT, clock } };
}

function toApiRevision(title, { id, parentId, time, user, comment, content, hidden }, includesText) {
  const [text, visible] = [toWikitext(title, content), { revid: id, parentid: parentId, timestamp: toTimestamp(time) }];
  if (hidden) return { ...visible, userhidden: true, sha1hidden: true, slots: { main: { texthidden: true } } };
  return {
    ...visible,
    user,
    comment,
    sha1: hash('sha1', text),
    ...(includesText && { slots: { main: { content: text } } }),
  };
}

/** Responds only to what concerns the past, and leaves the rest to `startWiki`. */
function respond({ histories, log, expandLinks, origin }, query) {
  const findRevision = (id) =>
    [...histories].flatMap(([title, revisions]) =>
      revisions.flatMap((revision) => (revision.id === +id ? { title, revision } : [])),
    );
  const render = (links) => `<p>It is ${expandLinks(links).map(anchor).join(' or ')}.</p>`;
  if (query.get('siprop')?.includes('namespaces')) {
    const general = { sitename: 'Testwiki', lang: 'en', case: 'first-letter', server: origin, articlepath: '/wiki/$1' };
    const namespaces = ['Template', 'Module', 'Help'].map((name, index) => ({ id: 10 + 2 * index, name }));
    return { query: { general, namespaces } };
  }
  if (query.has('oldid')) {
    const { links, html } = findRevision(query.get('oldid'))[0].revision.content;
    return { parse: { text: html ?? render(links) } };
  }
  if (query.has('text')) {
    const matches = query.get('text').matchAll(/\[\[(.*?)\]\]|\{\{(.*?)\}\}/g);
    return { parse: { text: render(Array.from(matches, ([, link, name]) => link ?? `Template:${name}`)) } };
  }
  if (query.has('revids')) {
    const pages = query.get('revids').split('|').flatMap(findRevision);
    return {
      query: {
        pages: pages.map(({ title, revision }) => ({ title, revisions: [toApiRevision(title, revision, true)] })),
      },
    };
  }
  if (query.get('list') === 'logevents') {
    const matches = ({ title, type, action, timestamp }) =>
      (query.has('letitle') ? title === query.get('letitle') : `${type}/${action}` === query.get('leaction')) &&
      timestamp >= query.get('lestart');
    return { query: { logevents: log.filter(matches) } };
  }
  if (query.has('rvlimit')) {
    const [title, offset] = [query.get('titles'), Number(query.get('rvcontinue') ?? 0)];
    const end = offset + Number(query.get('rvlimit'));
    const revisions = (histories.get(title) ?? [])
      .map((revision) => toApiRevision(title, revision))
      .filter(({ timestamp }) => timestamp >= (query.get('rvend') ?? '') && timestamp <= (query.get('rvstart') ?? '9'))
      .reverse();
    const pages = [{ title, revisions: revisions.slice(offset, end) }];
    return { query: { pages }, ...(end < revisions.length && { continue: { rvcontinue: end } }) };
  }
  if (!query.get('rvprop')?.includes('sha1')) return undefined;
  const toLatest = (title) => {
    const revision = histories.get(title)?.at(-1);
    if (!revision) return { title, missing: true };
    return { title, redirect: Boolean(revision.content.redirect), revisions: [toApiRevision(title, revision)] };
  };
  return { query: { pages: query.get('titles').split('|').map(toLatest) } };
}

/** The naive way to find a page's link to its `nth` distinct article, in one of the `states`. */
export function getModelLink({ titles }, title, nth = 1) {
  const resolve = (link, visited = []) => {
    const { redirect } = titles.get(link) ?? {};
    if (!redirect) return titles.has(link) ? link : undefined;
    return visited.includes(link) ? undefined : resolve(redirect, [...visited, link]);
  };
  const articles = titles.get(title).links.map((link) => resolve(link));
  return [...new Set(articles)].filter((article) => article && article !== title)[nth - 1] ?? null;
}
