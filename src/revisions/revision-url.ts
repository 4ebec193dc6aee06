import { formatTime } from '../dates.js';
import { NoSuchArticle } from '../errors.js';
import { requireHistory } from '../sources/history.js';
import { findMoves, getTimeBeforeSecond, toRevisionKey } from '../sources/revision.js';
import { parseAbsoluteInputUrl } from '../titles/titles.js';
import type { PageSource } from '../traversal/page-source.js';
import type { TitledRevision } from '../traversal/wiki-history.js';
import { decodePercentEscapes, getDesktopHost } from '../urls.js';

const SPECIAL_PAGE = /[^/:]+:(?:Perma(?:nent)?_?Link|(?:Mobile)?Diff|Redirect\/revision)\/(\d+)(?:\/(\w+))?$/i;

/** A revision, or the one before or after it, or its page's newest. */
interface RevisionReference {
  url: URL;
  id: number;
  relation: 'itself' | 'prev' | 'next' | 'newest';
}

/** The source is opened only if it is needed. */
interface LazySource {
  getSource(): Promise<PageSource>;
}

/** The revision that a URL names. For a diff, it is the one on the right. */
function parseRevisionUrl(input: string): RevisionReference | undefined {
  const url = parseAbsoluteInputUrl(input);
  if (!url) return undefined;
  const getParameter = (name: string): string | undefined => url.searchParams.get(name) ?? undefined;
  const [, oldid = getParameter('oldid'), diff = getParameter('diff')] =
    SPECIAL_PAGE.exec(getParameter('title') ?? decodePercentEscapes(url.pathname)) ?? [];
  if (Number(diff) > 0) return { url, id: Number(diff), relation: 'itself' };
  const id = Number(oldid);
  if (!(id > 0)) return undefined;
  if (diff !== undefined) return { url, id, relation: diff === 'prev' ? 'itself' : diff === 'next' ? diff : 'newest' };
  const direction = getParameter('direction');
  return { url, id, relation: direction === 'next' || direction === 'prev' ? direction : 'itself' };
}

/** For a command that works on one date, and so can take only the page from the URL of a revision. */
export function warnIfRevisionIgnored(inputs: readonly string[], onNotice?: (message: string) => void): void {
  const url = inputs.find(parseRevisionUrl);
  if (url) onNotice?.(`Only the page is taken from a URL such as "${url}", and not its revision.`);
}

/** Looks up the revision that `input` names, if it names one. Throws NoSuchArticle if the wiki has no such revision. */
export async function resolveRevisionUrl(
  input: string,
  wiki: LazySource,
): Promise<(TitledRevision & { titleThen: string }) | undefined> {
  const reference = parseRevisionUrl(input);
  if (!reference) return undefined;
  const { url, id, relation } = reference;
  const source = await wiki.getSource();
  const wikiUrls = [source.site.articleUrl, source.id].flatMap((text) => URL.parse(text) ?? []);
  if (!wikiUrls.some((wikiUrl) => getDesktopHost(wikiUrl) === getDesktopHost(url)))
    throw new NoSuchArticle(`"${input}" names a revision of another wiki.`);
  const history = await requireHistory(source);
  const named = await history.getRevision(id);
  if (!named) throw new NoSuchArticle(`The wiki has no revision ${id}. If its page was deleted, it can't be read.`);
  const { title } = named;
  const revisions = await history.listRevisions(title, getTimeBeforeSecond(named.time));
  const index = revisions.findIndex((revision) => revision.id === id);
  const indexes = { itself: index, prev: index - 1, next: index + 1, newest: revisions.length - 1 };
  const revision = revisions[indexes[relation]] ?? named;
  const laterMove = findMoves(title, revisions).find(({ key }) => key > toRevisionKey(revision));
  return { ...revision, title, titleThen: laterMove?.from ?? title };
}

/** Returns `input` and `options` unchanged or, for the URL of a revision, its page in the wiki just after that edit. */
export async function applyRevisionUrl<Options extends { onNotice?: (message: string) => void }>(
  input: string,
  wiki: LazySource,
  options: Options,
): Promise<[title: string, options: Options & { at?: string; revision?: number }]> {
  const revision = await resolveRevisionUrl(input, wiki);
  if (!revision) return [input, options];
  const { id, time, titleThen } = revision;
  options.onNotice?.(`That URL names revision ${id} of "${titleThen}", so this is the wiki as of ${formatTime(time)}.`);
  return [titleThen, { ...options, at: time, revision: id }];
}
