import { PhiloError } from '../errors.js';
import type { PageLink, PageRecord } from '../graph/page.js';
import type { PageEvent } from '../rule/events.js';
import { pickPageProperties } from '../rule/page-properties.js';
import { resolveLink } from '../rule/resolver.js';
import { type Candidate, findCandidates, listStoredLinks, type OnSkip } from '../rule/rule.js';
import type { Rule } from '../rule/terms.js';
import type { Destination } from '../titles/destination.js';
import { type FetchedArticle, PageReadError } from './page-loader.js';
import { type Article, DataUnavailableError } from './page-source.js';

const MAX_DRAFTS = 3;

export interface LinkSearch {
  rule: Rule;
  find: (title: string) => Promise<Destination<string>>;
  /** The search ends without a link at the first candidate for which this is false. */
  accepts?: (candidate: Candidate) => boolean;
  /** Called before each candidate is resolved, with the record that results if it is chosen. */
  onDraft?: (draft: PageRecord) => void;
}

/** Applies the rule to an article. Returns its record, and the chosen candidate. Throws a PageReadError. */
export async function readFirstLink(
  { article, readAt }: FetchedArticle,
  { rule, find, accepts, onDraft }: LinkSearch,
): Promise<{ page: PageRecord; chosen?: Candidate }> {
  const { title, revision, markup, leadOnly } = article;
  const skippedTitles = new Set<string>();
  const targets = new Map<string, string>();
  const toRecord = (link: Candidate | undefined, next: string | null): PageRecord => ({
    title,
    linkTitle: link?.title ?? null,
    next,
    passedOver: [...skippedTitles],
    templates: link?.templates ?? null,
    links: listPageLinks(article, link, targets),
    revision,
    readAt,
    markup,
    sure: link?.sure ?? (markup === 'html' && !leadOnly),
    ...pickPageProperties(article),
  });
  const onFiltered: OnSkip = (link, reason) => reason === 'red link' && skippedTitles.add(link.title);
  function* listCandidates(): Generator<Candidate> {
    try {
      for (const candidate of findCandidates(omitNonProseLinks(article.events()), rule, onFiltered)) {
        if (accepts?.(candidate) === false) return;
        // Each draft parses the page again, and a page may have thousands of red links.
        if (skippedTitles.size < MAX_DRAFTS) onDraft?.(toRecord(candidate, null));
        yield candidate;
      }
    } catch (error) {
      throw error instanceof PhiloError ? new PageReadError(title, error) : error;
    }
  }
  const locate = async (link: Candidate): Promise<Destination<string>> => {
    const destination = await resolveCandidate(link, article, find);
    if ('article' in destination) targets.set(link.title, destination.article);
    return destination;
  };
  const onSkip = (link: Candidate) => skippedTitles.add(link.title);
  const choice = await resolveLink(listCandidates(), { self: title, rule, locate, onSkip });
  return { page: toRecord(choice?.link, choice?.article ?? null), chosen: choice?.link };
}

/** Null if the text after the chosen link can't be parsed, which does not make that link wrong. */
function listPageLinks(
  article: Article,
  chosen: Candidate | undefined,
  targets: Map<string, string>,
): PageLink[] | null {
  try {
    const links = listStoredLinks(article.events(), chosen?.position);
    return links.map(({ text: _, ...link }) => ({ ...link, target: targets.get(link.title) ?? null }));
  } catch (error) {
    if (error instanceof PhiloError) return null;
    throw error;
  }
}

/** Returns where a link leads. Throws a PageReadError if the source lacks that page and can't tell whether it exists. */
export async function resolveCandidate(
  link: Candidate,
  article: Article,
  find: LinkSearch['find'],
): Promise<Destination<string>> {
  const destination = await find(link.title);
  if (!article.absentIsUnknown || !('miss' in destination) || destination.miss !== 'red link') return destination;
  throw new PageReadError(article.title, new DataUnavailableError(`it links to "${link.title}", which the file lacks`));
}

/** Avoids parsing the links of boxes and other non-prose, which only `why` needs. */
export function* omitNonProseLinks(events: Iterable<PageEvent>): Generator<PageEvent> {
  for (const event of events) yield event.type === 'not-prose' ? { ...event, links: () => [] } : event;
}

/** Whether the rendered page shows that wikitext of the same revision was misread, as opposed to a change on the wiki. */
export function wasMisread(previous: PageRecord, current: PageRecord): boolean {
  if (previous.markup !== 'wikitext' || current.markup !== 'html' || previous.revision !== current.revision)
    return false;
  const skipsChosenLink = ({ passedOver }: PageRecord, { linkTitle }: PageRecord): boolean =>
    linkTitle !== null && (passedOver ?? []).includes(linkTitle);
  // If both records saw the same links, then the target of one of those links has changed.
  const sawSameLinks =
    previous.linkTitle === current.linkTitle ||
    skipsChosenLink(previous, current) ||
    skipsChosenLink(current, previous);
  return previous.next !== current.next && !sawSameLinks;
}
