import { isUtf8 } from 'node:buffer';
import { isInOtherNamespace, listSpellings, normalizeTitle, type Site } from '../../titles/titles.js';
import { createCorruptError, InvalidDumpError } from '../dump-error.js';
import { parseRedirect } from '../history.js';
import { NO_ARTICLE } from '../page-batch.js';
import { inferSite } from './header.js';
import { type Tag, TagScanner } from './tags.js';
import { decodeWikitext, type Range, unescapeXml } from './text.js';

interface PageRevision {
  id: number | null;
  timestamp: string;
  sha1: string;
  /** The range of the escaped wikitext in the XML. Null if the dump lacks it. */
  text: Range | null;
  /** Whether its page has an earlier revision. */
  hasParent: boolean;
  /** The edit summary. It is read only for a scan as of a time. */
  comment: string;
}

export interface DumpPage {
  title: string;
  /** The target of a redirect; NO_ARTICLE if that is no article's title. */
  redirect: string | null;
  revision: PageRevision;
  /** Set if the page got its title after the time `at`, when the title meant something else. */
  renamed?: boolean;
}

/** Each language has a word of its own, as in `#WEITERLEITUNG [[Vogel]]`. A numbered list has more words or lines. */
const LOCALIZED_REDIRECT = /^\s*#[^[]*\[\[[^[\]]*\]\][ \t]*(?:$|\n(?!#)|\{\{|\[\[)/;
const EMPTY: Range = [0, 0];
const [SPACE, HASH, LESS_THAN] = Buffer.from(' #<');

/**
 * Finds each page of the article namespace in XML that holds complete pages, with its newest revision or else with the
 * one that was current at the time `at`.
 */
export class PageScanner {
  /** These three describe the pages scanned so far. */
  newestTimestamp = '';
  /** The wiki of each dump header. */
  readonly sites: Site[] = [];
  /** Whether a page had several revisions. */
  hasHistories = false;
  private readonly tags: TagScanner;
  /** Of the page being read. */
  private title?: string;
  private renamed = false;

  constructor(
    private readonly xml: Buffer,
    private readonly site: Site,
    private readonly at?: string,
  ) {
    this.tags = new TagScanner(xml);
  }

  *scanPages(): Generator<DumpPage, undefined> {
    for (let tag = this.tags.next(); tag; tag = this.tags.next()) {
      if (tag === 'revision') throw createCorruptError('a revision outside any page');
      if (tag === '/page') throw createCorruptError('a page with parts missing');
      const base = tag === 'base' && this.tags.readText().trim();
      if (base && URL.canParse(base)) this.sites.push(inferSite(new URL(base)));
      const page = tag === 'page' && this.readPage();
      if (page) yield page;
    }
  }

  private readPage(): DumpPage | null {
    const { tags } = this;
    this.title = undefined;
    this.renamed = false;
    let isArticle: boolean | undefined;
    /** Empty for the bare `<redirect />` of old dumps. */
    let redirect: string | undefined;
    let selected: PageRevision | undefined;
    for (let tag = this.readTagInPage(); tag !== '/page'; tag = this.readTagInPage()) {
      if (tag === 'title') this.title = this.readTitle();
      else if (tag === 'ns') isArticle = tags.readNumber() === 0;
      else if (tag === 'redirect') redirect = unescapeXml(/title=(["'])(.*?)\1/.exec(tags.readAttributes())?.[2] ?? '');
      else if (tag === 'revision') selected = this.selectRevision(this.readRevision(), selected);
    }
    if (this.title === undefined) throw createCorruptError('a page with parts missing');
    const title =
      (isArticle ?? !isInOtherNamespace(this.title, this.site.namespaces)) ? normalizeTitle(this.title) : null;
    if (title === null || !selected) return null;
    if (this.at !== undefined && !isAtOrBefore(selected, this.at)) return this.inferEarlierPage(title, selected);
    // The <redirect> element describes only the newest revision.
    return {
      title,
      redirect: this.getRedirectTarget(this.at ? undefined : redirect, selected),
      revision: selected,
      renamed: this.renamed,
    };
  }

  private selectRevision(revision: PageRevision, earlier: PageRevision | undefined): PageRevision {
    if (revision.timestamp > this.newestTimestamp) this.newestTimestamp = revision.timestamp;
    if (this.at && !isAtOrBefore(revision, this.at) && parseMoveTarget(revision.comment) === this.title)
      this.renamed = true;
    if (earlier) this.hasHistories = true;
    return !earlier || isPreferred(revision, earlier, this.at) ? revision : earlier;
  }

  /** Infers the page at the time `at`, if its `first` revision in the dump is later. Null if it did not exist. */
  private inferEarlierPage(title: string, first: PageRevision): DumpPage | null {
    if (first.hasParent) return { title, redirect: null, revision: { ...first, id: null, sha1: '', text: null } };
    // A move transfers the revisions to the new title, and leaves a new redirect.
    const redirect = this.getRedirectTarget(undefined, first);
    const wasMoved = redirect && parseMoveTarget(first.comment) === redirect && first.comment.includes(`[[${title}]]`);
    return wasMoved ? { title, redirect, revision: first } : null;
  }

  /** A title in another encoding would be invalid, and its page would be dropped silently. */
  private readTitle(): string {
    const title = this.tags.readText();
    if (!title.includes('\ufffd') || isUtf8(this.xml)) return title;
    throw new InvalidDumpError(`is not in UTF-8, as the title "${title}" shows.`, 'Save it as UTF-8.');
  }

  private readRevision(): PageRevision {
    const { tags } = this;
    let tag = this.readTagInPage();
    // Later ids are its contributor's.
    const id = (tag === 'id' && tags.readNumber()) || null;
    let [timestamp, sha1, comment, hasParent] = ['', '', '', false];
    let text: PageRevision['text'] | undefined;
    for (; tag !== '/revision'; tag = this.readTagInPage()) {
      if (tag === 'timestamp') timestamp = tags.readText();
      else if (tag === 'sha1') sha1 = tags.readText();
      else if (tag === 'parentid') hasParent = tags.readNumber() > 0;
      else if (tag === 'comment' && this.at) comment = tags.readText();
      // Later texts belong to other slots.
      else if (tag === 'text' && text === undefined) text = this.readTextRange();
      else if (tag === 'revision' || tag === '/page' || tag === 'ns') throw this.createIncompleteError();
    }
    if (text === undefined) throw createCorruptError(`a revision of "${this.title}" has no text`);
    return { id, timestamp, sha1, text, hasParent, comment };
  }

  private readTextRange(): Range | null {
    const { tags } = this;
    if (tags.selfClosing) return getAbsentTextRange(tags.readAttributes());
    const text = tags.skipText();
    const content = text[0] === text[1] ? getAbsentTextRange(tags.readAttributes()) : text;
    if (tags.next() !== '/text') throw createCorruptError(`the text of "${this.title}" is incomplete`);
    return content;
  }

  private readTagInPage(): Tag {
    const tag = this.tags.next();
    if (!tag || tag === 'page' || tag === 'mediawiki' || tag === '/mediawiki') throw this.createIncompleteError();
    return tag;
  }

  private createIncompleteError(): InvalidDumpError {
    return createCorruptError(`the page "${this.title ?? ''}" is incomplete`);
  }

  private getRedirectTarget(element: string | undefined, { text }: PageRevision): string | null {
    if (element) return this.toRedirectTarget(normalizeTitle(element));
    const [start, end] = text ?? EMPTY;
    // In old and hand-made dumps, only the text names the target.
    const first = this.xml[start];
    if (first > SPACE && first !== HASH && first !== LESS_THAN) return element === undefined ? null : NO_ARTICLE;
    const prefix = decodeWikitext(this.xml, start, Math.min(end, start + 1000));
    const { word = '', to = '' } = parseRedirect(prefix, this.site) ?? {};
    const isRedirect =
      element !== undefined || /^#redirect/i.test(word) || (word !== '' && LOCALIZED_REDIRECT.test(prefix));
    if (!isRedirect) return null;
    return this.toRedirectTarget(to === '' ? null : (listSpellings(to, this.site).at(-1) ?? to));
  }

  private toRedirectTarget(title: string | null): string {
    return title === null || isInOtherNamespace(title, this.site.namespaces) ? NO_ARTICLE : title;
  }
}

/** MediaWiki omits a text if it is empty, if it is hidden or can't be loaded, and throughout a stub dump. */
export function getAbsentTextRange(attributes: string): Range | null {
  if (attributes.includes('bytes="0"')) return EMPTY;
  if (/\b(id|location)=/.test(attributes))
    throw new InvalidDumpError('is a stub dump, with no article text.', 'Use a pages-articles dump.');
  return /\b(bytes|deleted)=/.test(attributes) ? null : EMPTY;
}

/** In any language, the summary of a move links the old title and then the new one. Returns the new one. */
export const parseMoveTarget = (summary: string): string | undefined =>
  /\[\[[^[\]]+\]\][^[]*\[\[([^[\]]+)\]\]/.exec(summary)?.[1];

type RevisionKey = Pick<PageRevision, 'id' | 'timestamp'>;

/** Dump timestamps have a resolution of one second. */
const isAtOrBefore = ({ timestamp }: RevisionKey, time: string): boolean => timestamp.slice(0, 19) <= time.slice(0, 19);

/** Whether to read `a` rather than `b`: the newest revision up to the time `at` or, if there is none, the oldest. */
export function isPreferred(a: RevisionKey, b: RevisionKey, at?: string): boolean {
  const isNewer = a.timestamp === b.timestamp ? (a.id ?? 0) >= (b.id ?? 0) : a.timestamp > b.timestamp;
  return at === undefined || isAtOrBefore(isNewer ? a : b, at) ? isNewer : !isNewer;
}
