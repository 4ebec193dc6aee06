import { decodePercentEscapes, getDesktopHost, isWikimedia } from '../urls.js';

/** What philo needs to know about a wiki to read its links. */
export interface Site {
  name: string;
  language: string;
  /** An article's URL, with `$1` for its title. */
  articleUrl: string;
  /** Whether the first letter of every title is upper case. */
  capitalised: boolean;
  /** Names and aliases of the namespaces that hold no articles. */
  namespaces: readonly string[];
}

const MAX_TITLE_LENGTH = 255;
const SPACES = /[_ \u00a0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+/g;
const DIRECTION_MARKS = /[\u200e\u200f\u202a-\u202e]/g;
const ILLEGAL = /[<>[\]{}|\p{Cc}\p{Cs}\ufffd]|(^|\/)\.\.?(\/|$)|^:/u;
/** Most titles do not match this, and are already normalized. */
const MAY_NEED_NORMALIZING = /[^ -"$-.0-;=?-Za-z\u00c0-\u024f\u0400-\u045f\u2013]|^[ :.]|^$| $| {2}/;

/** Returns a title with MediaWiki's spacing and without its fragment, or null if no page can have it. */
export function normalizeTitle(text: string): string | null {
  if (text.length <= MAX_TITLE_LENGTH && !MAY_NEED_NORMALIZING.test(text)) return text;
  const title = text
    .split('#', 1)[0]
    .replace(DIRECTION_MARKS, '')
    .replace(SPACES, ' ')
    .trim()
    .replace(/^: ?/, '')
    .normalize('NFC');
  return title === '' || title.length > MAX_TITLE_LENGTH || ILLEGAL.test(title) ? null : title;
}

/**
 * Returns the titles that `title` may stand for, most likely first. Beyond ASCII, JavaScript's upper case differs from
 * MediaWiki's (ß, Georgian), so the title as written comes first.
 */
export function listSpellings(title: string, site: Site): string[] {
  if (!site.capitalised || title < 'a') return [title];
  const first = String.fromCodePoint(title.codePointAt(0) ?? 32);
  const capital = first === 'i' && /^(tr|az|kaa)$/.test(site.language) ? 'İ' : first.toUpperCase();
  if (capital === first || capital.length !== first.length) return [title];
  const capitalised = capital + title.slice(first.length);
  return first < '\x80' ? [capitalised] : [title, capitalised];
}

/** The languages that MediaWiki converts between scripts. */
const VARIANT_LANGUAGES = 'ban|crh|gan|iu|kk|ku|mni|sh|shi|sr|tg|tly|uz|wuu|zgh|zh';
const VARIANT_LANGUAGE = new RegExp(`^(${VARIANT_LANGUAGES})$`);
/** Such wikis also serve `/zh-cn/Title`. But `/zh/wiki/Title` is a wiki farm's wiki in that language. */
const VARIANT_PATH = new RegExp(`^/(${VARIANT_LANGUAGES})(-[a-z]+)*/(?!wiki/|index\\.php|api\\.php|$)`);

/** Whether the wiki also finds a title in its language's other script. philo lacks the conversion tables. */
export const convertsScripts = ({ language }: Site): boolean => VARIANT_LANGUAGE.test(language);

const addTalkNamespace = (name: string): string[] => [name, `${name} talk`];
const CORE_NAMESPACES = ['Media', 'Special', 'Talk'].concat(
  ['User', 'Project', 'File', 'Image', 'MediaWiki', 'Template', 'Help', 'Category'].flatMap(addTalkNamespace),
);
const WIKIPEDIA_NAMESPACES = ['Portal', 'Draft', 'Module', 'TimedText'].flatMap(addTalkNamespace);

/**
 * Returns the English namespace names that the wiki at `url` can be assumed to have. `Wikipedia:` is among them on
 * any host: it is the project namespace of every copy of a Wikipedia, and an interwiki prefix elsewhere.
 */
export function listStandardNamespaces(url: URL): string[] {
  const project = isWikimedia(url) ? /(\w+)\.org\.?$/.exec(url.hostname)?.[1] : undefined;
  const names = [...CORE_NAMESPACES, ...addTalkNamespace('Wikipedia')];
  return project ? names.concat(project === 'wikipedia' ? WIKIPEDIA_NAMESPACES : addTalkNamespace(project)) : names;
}

const namespaceSets = new WeakMap<readonly string[], Set<string>>();
const toNamespaceSet = (names: readonly string[]) =>
  new Set(names.map((name) => name.replaceAll('_', ' ').toLowerCase()));

export function isInOtherNamespace(title: string, namespaces: readonly string[]): boolean {
  const colonIndex = title.indexOf(':');
  if (colonIndex < 1) return false;
  const prefix = title.slice(0, colonIndex).trim().toLowerCase();
  return namespaceSets.getOrInsertComputed(namespaces, toNamespaceSet).has(prefix);
}

/** Encodes a title exactly as MediaWiki does, so that walks and censuses have the same URL keys. */
export function titleToUrl(title: string, { articleUrl }: Pick<Site, 'articleUrl'>): string {
  let path = title.replaceAll(' ', '_');
  if (/[^\w;@$!*(),/~:.-]/.test(path))
    path = encodeURI(path).replace(/[#&'+=?]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const index = articleUrl.indexOf('$1');
  return articleUrl.slice(0, index) + path + articleUrl.slice(index + 2);
}

/** Returns the title that a URL names on this wiki, or null if it leads elsewhere. */
export function urlToTitle(href: string, { articleUrl }: Pick<Site, 'articleUrl'>): string | null {
  if (href.startsWith('./')) return normalizeTitle(decodePercentEscapes(href.slice(2).split('?', 1)[0]));
  const url = URL.parse(href, articleUrl);
  if (!url) return null;
  const pattern = new URL(articleUrl);
  if (getDesktopHost(url) !== getDesktopHost(pattern)) return null;
  const titleParameter = url.searchParams.get('title');
  if (titleParameter !== null) return normalizeTitle(titleParameter);
  const isInQuery = pattern.search.includes('$1');
  const [prefix, suffix] = (pattern.pathname + (isInQuery ? pattern.search : '')).split('$1');
  const pathname = prefix === '/wiki/' ? url.pathname.replace(VARIANT_PATH, prefix) : url.pathname;
  const path = pathname + (isInQuery ? url.search : '');
  if (suffix === undefined || !path.startsWith(prefix)) return null;
  const end = path.endsWith(suffix) ? path.length - suffix.length : undefined;
  return normalizeTitle(decodePercentEscapes(path.slice(prefix.length, end)));
}

/** Infers a wiki's `articleUrl` from the URL of one of its articles. */
export function inferArticleUrl(href: string): string {
  const url = new URL(href);
  if (url.searchParams.has('title')) return `${url.origin}${url.pathname}?title=$1`;
  const path = url.pathname.replace(VARIANT_PATH, '/wiki/');
  const prefix = /^.*?\/(?:wiki|index\.php|title)\/(?!index\.php)|^.*\//.exec(path)?.[0] ?? '/';
  const suffix = isWikimedia(url) ? '' : (/\.html?$/.exec(path)?.[0] ?? '');
  return `${url.origin}${prefix}$1${suffix}`;
}

/** Returns user input as a URL, with `//` in front if it has no scheme, or null if it is not a URL. */
export function parseInputUrl(input: string): string | null {
  const text = input.trim();
  if (/^(https?:)?\/\//i.test(text)) return text;
  return /^[\w.-]+\.[a-z]+(:\d+)?\/(wiki\/|(w\/)?index\.php)/i.test(text) ? `//${text}` : null;
}

/** Like `parseInputUrl`, for a caller that has no wiki to take the scheme from. The default is https. */
export const parseAbsoluteInputUrl = (input: string): URL | null =>
  URL.parse(parseInputUrl(input)?.replace(/^\/\//, 'https://') ?? '');

/** Returns the title that user input names, as a title or a URL, or null if it cannot be a page of this wiki. */
export function parseInputTitle(input: string, site: Site): string | null {
  const url = parseInputUrl(input);
  return url === null ? normalizeTitle(decodePercentEscapes(input.trim())) : urlToTitle(url, site);
}

/** Returns the titles that user input may stand for; none if it cannot be a page of this wiki. */
export function listInputSpellings(input: string, site: Site): string[] {
  const title = parseInputTitle(input, site);
  return title === null ? [] : listSpellings(title, site);
}
