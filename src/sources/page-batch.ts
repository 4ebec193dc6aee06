import type { PageEvent } from '../rule/events.js';
import type { PageProperties } from '../rule/page-properties.js';
import { findCandidates, findProseLinks, MAX_STORED_LINKS } from '../rule/rule.js';
import { decodeRule, type Rule } from '../rule/terms.js';
import { type Lines, toLines } from './lines.js';

/** The redirect target of a page that exists, but leads to no article. */
export const NO_ARTICLE = '';

/** The low bits of a link's flags. LINK_TRUNCATED marks the last link that was read, if the page may have more. */
export const [LINK_SURE, LINK_IN_PARENTHESES, LINK_ITALIC, LINK_TRUNCATED] = [1, 2, 4, 8];
const POSITION_SHIFT = 4;
/** The remaining bits are the link's position among the page's prose links. */
export const getLinkPosition = (flags: number): number => flags >> POSITION_SHIFT;

/** A link with several possible spellings has an entry for each, all with the same position. */
export interface LinkEntry {
  title: string;
  flags: number;
}

/** What a census needs of some pages, in columns. Both dump formats are read into these. */
export interface PageBatch {
  articles: {
    titles: Lines;
    /** For `parseDetails`. */
    details: Lines;
    /** 0 if unknown. */
    revisions: Float64Array;
    hasText: Uint8Array;
  };
  /** In the order of `readLinkLists`. `ends` has, for each article, the index after its last link. */
  linkLists: { ends: Uint32Array; titles: Lines; flags: Int32Array }[];
  redirects: { titles: Lines; targets: Lines };
}

export interface LinkSettings {
  rules: readonly Rule[];
  /** Also read each article's first prose links, whatever the rule. */
  links?: boolean;
}

/** Returns a key for the article that a title is known or assumed to lead to, or undefined. */
export type IdentifyArticle = (title: string) => unknown;

/**
 * A page's candidates are sufficient once they lead to this many distinct articles: those that the rule counts, and
 * one for the fallback. No later candidate can then be chosen, whatever the others turn out to be.
 */
export const getRequiredArticleCount = (rule: Rule): number => decodeRule(rule).nth + 1;

interface LinkReader {
  readEvents: () => Iterable<PageEvent>;
  identifyArticle: IdentifyArticle;
  listSpellings: (title: string) => string[];
  /** How many more distinct articles to read than are required. */
  spareCount: number;
}

/** Returns an article's candidates under each rule and then, with `links`, its prose links. */
export function readLinkLists(reader: LinkReader, { rules, links }: LinkSettings): LinkEntry[][] {
  const lists = rules.map((rule) => readCandidates(reader, rule));
  return links ? [...lists, readProseLinks(reader, lists.flat())] : lists;
}

function readCandidates(reader: LinkReader, rule: Rule): LinkEntry[] {
  const entries: LinkEntry[] = [];
  const articles: unknown[] = [];
  const maxArticleCount = getRequiredArticleCount(rule) + reader.spareCount;
  for (const { title: writtenTitle, position, sure } of findCandidates(reader.readEvents(), rule)) {
    let article: unknown;
    for (const title of reader.listSpellings(writtenTitle)) {
      entries.push({ title, flags: (position << POSITION_SHIFT) | (sure ? LINK_SURE : 0) });
      article ??= reader.identifyArticle(title);
    }
    // An array is faster than a Set for a few articles. Without a maximum, searching it would take quadratic time.
    if (article === undefined || maxArticleCount === Infinity) continue;
    if (articles.includes(article) || articles.push(article) < maxArticleCount) continue;
    entries[entries.length - 1].flags |= LINK_TRUNCATED;
    break;
  }
  return entries;
}

/** Reads the first prose links, and any later ones that are `candidates`, since one of those may be chosen. */
function readProseLinks(reader: LinkReader, candidates: readonly LinkEntry[]): LinkEntry[] {
  const positions = new Set(candidates.map(({ flags }) => getLinkPosition(flags)));
  const lastPosition = positions.values().reduce((a, b) => Math.max(a, b), MAX_STORED_LINKS);
  const entries: LinkEntry[] = [];
  for (const link of findProseLinks(reader.readEvents()).take(lastPosition)) {
    if (link.position > MAX_STORED_LINKS && !positions.has(link.position)) continue;
    const flags =
      (link.position << POSITION_SHIFT) |
      (link.sure ? LINK_SURE : 0) |
      (link.inParentheses ? LINK_IN_PARENTHESES : 0) |
      (link.italic ? LINK_ITALIC : 0);
    for (const title of reader.listSpellings(link.title)) entries.push({ title, flags });
  }
  return entries;
}

interface BatchArticle {
  title: string;
  revision: number | null;
  sha1: string;
  properties: PageProperties;
  /** The result of `readLinkLists`; null if the dump lacks the text. */
  linkLists: LinkEntry[][] | null;
}

/** The values that a census only stores, as one line. None of them contains a tab. */
const formatDetails = ({ sha1, properties: { description, wikidataId, disambiguation } }: BatchArticle): string =>
  `${sha1}\t${description ?? ''}\t${wikidataId ?? ''}\t${disambiguation ? 1 : ''}`;

export function parseDetails(details: string): PageProperties & { sha1: string | null } {
  const [sha1, description, wikidataId, disambiguation] = details.split('\t').map((value) => value || null);
  return { sha1, description, wikidataId, disambiguation: disambiguation ? true : null };
}

export function buildBatch(
  articles: readonly BatchArticle[],
  redirects: readonly (readonly [title: string, target: string])[],
  { rules, links = false }: LinkSettings,
): PageBatch {
  const buildLinkList = (_: unknown, listIndex: number): PageBatch['linkLists'][number] => {
    const entries: LinkEntry[] = [];
    const ends = articles.map(({ linkLists }) => {
      for (const entry of linkLists?.[listIndex] ?? []) entries.push(entry);
      return entries.length;
    });
    const titles = toLines(entries.map(({ title }) => title));
    return { ends: new Uint32Array(ends), titles, flags: new Int32Array(entries.map(({ flags }) => flags)) };
  };
  return {
    articles: {
      titles: toLines(articles.map(({ title }) => title)),
      details: toLines(articles.map(formatDetails)),
      revisions: new Float64Array(articles.map(({ revision }) => revision ?? 0)),
      hasText: new Uint8Array(articles.map(({ linkLists }) => Number(linkLists !== null))),
    },
    linkLists: Array.from({ length: rules.length + Number(links) }, buildLinkList),
    redirects: {
      titles: toLines(redirects.map(([title]) => title)),
      targets: toLines(redirects.map(([, target]) => target)),
    },
  };
}
