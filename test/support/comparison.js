// Compares both readers with a naive reading of what a real MediaWiki renders.
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readHtmlEvents } from '../../src/rule/html.js';
import { findCandidates, findProseLinks } from '../../src/rule/rule.js';
import { readWikitextEvents } from '../../src/rule/wikitext/reader.js';
import { listSpellings } from '../../src/titles/titles.js';
import { startMediaWiki } from './mediawiki.js';
import { FILTERS, filterNaiveLinks, readNaiveLinks } from './naive-rule.js';

const TEXTS_PER_REQUEST = 500;

export const startRenderer = () => startMediaWiki('', `require '${resolve('test/support/render.php')}';`);

export async function fetchSite({ api, origin }, language) {
  const parameters = 'action=query&meta=siteinfo&siprop=namespaces|namespacealiases&format=json&formatversion=2';
  const { query } = await (await fetch(`${api}?language=${language}&${parameters}`)).json();
  const names = [...Object.values(query.namespaces), ...query.namespacealiases].filter(({ id }) => id !== 0);
  const namespaces = names.flatMap(({ name, canonical, alias }) => [name, canonical, alias]).filter(Boolean);
  return { name: 'Wikipedia', language, articleUrl: `${origin}/wiki/$1`, capitalised: true, namespaces };
}

/** Returns the HTML of each text, as if every page that it links to existed. */
async function renderTexts({ api }, language, texts, templates) {
  const body = JSON.stringify({ texts, templates });
  const pages = await (await fetch(`${api}?language=${language}`, { method: 'POST', body })).json();
  return pages.map((html) =>
    html.replace(/\/w\/index\.php\?title=([^&"]+)&amp;action=edit&amp;redlink=1" class="new"/g, '/wiki/$1"'),
  );
}

/** This wiki has few of Wikipedia's interwiki prefixes, and the wikitext reader leaves some others to a lookup. */
const isLocal = ({ title }) => !/^(wik\w+|commons|(?!re)[a-z]{1,2}) ?:/i.test(title);

/**
 * Returns the first difference from the naive reading. Every link up to the last sure one must match, so that the
 * choice is right for any N and any set of red links.
 */
function findMismatch(wikitext, html, site) {
  const expectedLinks = readNaiveLinks(html, 'Zed', site.namespaces).filter(isLocal);
  const readers = {
    html: () => readHtmlEvents(html, { site, title: 'Zed' }),
    wikitext: () => readWikitextEvents(wikitext, site, 'Zed'),
  };
  for (const [reader, readEvents] of Object.entries(readers)) {
    for (const filter of [...FILTERS, 'all prose links']) {
      const isRule = FILTERS.includes(filter);
      const format = ({ title, inParentheses, italic }) =>
        [listSpellings(title, site).at(-1), ...(isRule ? [] : [inParentheses, italic])].join();
      const links = [...(isRule ? findCandidates(readEvents(), filter) : findProseLinks(readEvents()))].filter(isLocal);
      const count = reader === 'html' ? undefined : links.findLastIndex(({ sure }) => sure) + 1;
      const actual = links.slice(0, count).map(format);
      const expected = (isRule ? filterNaiveLinks(expectedLinks, filter) : expectedLinks).slice(0, count).map(format);
      if (!isDeepStrictEqual(actual, expected)) return { wikitext, html, reader, filter, actual, expected };
    }
  }
}

export async function findMismatches(wiki, language, texts, templates) {
  const site = await fetchSite(wiki, language);
  const mismatches = [];
  for (let start = 0; start < texts.length; start += TEXTS_PER_REQUEST) {
    const batch = texts.slice(start, start + TEXTS_PER_REQUEST);
    const pages = await renderTexts(wiki, language, batch, templates);
    mismatches.push(...batch.flatMap((text, index) => findMismatch(text, pages[index], site) ?? []));
  }
  return mismatches;
}
