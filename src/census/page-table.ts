import { prefetch } from '../prefetch.js';
import type { Rule } from '../rule/terms.js';
import type { PageSink, RereadLinks } from '../sources/dump-scan.js';
import type { Lines } from '../sources/lines.js';
import {
  getRequiredArticleCount,
  LINK_TRUNCATED,
  type LinkSettings,
  NO_ARTICLE,
  type PageBatch,
} from '../sources/page-batch.js';
import type { LinkCoverage } from '../sources/xml/parts.js';
import { createSharedArray, LineList, NumberList, TitleInterner } from './lists.js';

/** In `definitions`: no page has this title. */
const ABSENT = 0;
const UNRESOLVED = -1;
/** A destination: the title leads to a page that is not an article, or into a redirect loop. */
export const NO_DESTINATION = -2;
/** The destination of a title that leads to the absent title `id`. The function is its own inverse. */
export const encodeAbsentTitle = (id: number): number => -3 - id;

/** The links of row n are those from `starts[n]` to `starts[n + 1]`. */
export interface LinkList {
  starts: Uint32Array;
  titleIds: Int32Array;
  flags: Int32Array;
}

/** The contents of a PageTable once all pages are added, in shared memory. */
export interface ResolvedPages {
  titles: Lines;
  /** By title id: where it leads through any redirects. A page id, NO_DESTINATION, or `encodeAbsentTitle(id)`. */
  destinations: Int32Array;
  /** By title id: negative for a redirect. */
  definitions: Int32Array;
  /** By page id: its row, which is the index into the remaining members. */
  rows: Int32Array;
  titleIds: Int32Array;
  details: Lines;
  revisions: Float64Array;
  hasText: Uint8Array;
  /** One for each rule, and then any prose links. */
  linkLists: LinkList[];
  /** Links with these titles may have meant another page. */
  ambiguousTitleIds: ReadonlySet<number>;
}

class GrowingLinkList {
  readonly starts = new NumberList(Uint32Array);
  readonly titleIds = new NumberList(Int32Array);
  readonly flags = new NumberList(Int32Array);

  constructor() {
    this.starts.push(0);
  }

  /** Replaces the links of the last row. */
  setLastRow(titleIds: ArrayLike<number>, flags: ArrayLike<number>, start: number, end: number): void {
    const offset = this.starts.values[this.starts.length - 2] - start;
    const [ownIds, ownFlags] = [this.titleIds.resize(offset + end), this.flags.resize(offset + end)];
    for (let index = start; index < end; index++) {
      ownIds[offset + index] = titleIds[index];
      ownFlags[offset + index] = flags[index];
    }
    this.starts.values[this.starts.length - 1] = offset + end;
  }
}

/** Collects every article, redirect and candidate of a wiki. Each article is a row; a later row replaces one of the same title. */
export class PageTable implements PageSink {
  addedCount = 0;
  duplicateCount = 0;
  private lastAddedId = -1;
  /** The result of `listCurrentRows`, until pages are added. */
  private currentRows?: Int32Array;
  private readonly rules: readonly Rule[];
  private readonly titles = new TitleInterner();
  private readonly noArticleId = this.titles.internTitle(NO_ARTICLE);
  private readonly ambiguousTitleIds = new Set<number>();
  /** By title id: ABSENT, an article's row plus 1, or the bitwise complement of a redirect target's id. */
  private readonly definitions = new NumberList(Int32Array);
  private readonly titleIds = new NumberList(Int32Array);
  private readonly details = new LineList();
  private readonly revisions = new NumberList(Float64Array);
  private readonly hasText = new NumberList(Uint8Array);
  private readonly linkLists: GrowingLinkList[];

  constructor({ rules, links = false }: LinkSettings) {
    this.rules = rules;
    this.linkLists = Array.from({ length: rules.length + Number(links) }, () => new GrowingLinkList());
  }

  add({ articles, redirects, linkLists }: PageBatch, rereadLinks?: RereadLinks): void {
    const { titles } = this;
    this.currentRows = undefined;
    const [redirectIds, targetIds, articleIds, ...linkIds] = [
      redirects.titles,
      redirects.targets,
      articles.titles,
      ...linkLists.map((list) => list.titles),
    ].map((lines) => titles.internLines(lines));
    const definitions = this.definitions.resize(titles.length);
    for (const ids of [redirectIds, ...linkIds]) prefetch(definitions, ids);
    for (let index = 0; index < redirectIds.length; index++) {
      this.countPage(redirectIds[index]);
      definitions[redirectIds[index]] = ~targetIds[index];
    }
    const firstRow = this.titleIds.length;
    this.details.append(articles.details);
    this.titleIds.resize(firstRow + articleIds.length).set(articleIds, firstRow);
    this.revisions.resize(this.titleIds.length).set(articles.revisions, firstRow);
    this.hasText.resize(this.titleIds.length).set(articles.hasText, firstRow);
    for (let row = firstRow; row < this.titleIds.length; row++) {
      const id = articleIds[row - firstRow];
      this.countPage(id);
      if (!this.isOutdated(row, definitions[id])) definitions[id] = row + 1;
    }
    for (let index = 0; index < articleIds.length; index++) {
      this.linkLists.forEach((list, listIndex) => {
        const { ends, flags } = linkLists[listIndex];
        list.starts.push(0);
        list.setLastRow(linkIds[listIndex], flags, index === 0 ? 0 : ends[index - 1], ends[index]);
      });
      if (rereadLinks && this.isIncomplete(firstRow + index)) this.rereadLastRow(index, articleIds[index], rereadLinks);
    }
  }

  markAmbiguous(title: string): void {
    this.ambiguousTitleIds.add(this.titles.internTitle(title));
  }

  listIncompleteTitles(): string[] {
    const rows = this.listCurrentRows().filter((row) => this.isIncomplete(row));
    return Array.from(rows, (row) => this.titles.getLine(this.titleIds.values[row]));
  }

  countArticles(): number {
    return this.listCurrentRows().length;
  }

  /** Counts the first `linksPerArticle` candidates of each article, and those of them whose title has a page. */
  measureLinkCoverage(linksPerArticle: number): LinkCoverage {
    const [starts, titleIds] = [this.linkLists[0].starts.values, this.linkLists[0].titleIds.values];
    const [definitions, rows] = [this.definitions.values, this.listCurrentRows()];
    let [linkCount, presentCount] = [0, 0];
    for (let page = 0; page < rows.length; page++) {
      const [start, end] = [starts[rows[page]], starts[rows[page] + 1]];
      for (let index = start; index < Math.min(start + linksPerArticle, end); index++, linkCount++)
        presentCount += Number(definitions[titleIds[index]] !== ABSENT);
    }
    return { linkCount, presentCount };
  }

  /** The index of `title` in the arrays of `resolve` that are by title id. */
  getTitleId(title: string): number {
    return this.titles.internTitle(title);
  }

  /** Follows all redirects. No pages or titles may be added afterwards. */
  resolve(): ResolvedPages {
    this.titles.freeTable();
    const rows = this.listCurrentRows();
    const definitions = this.definitions.resize(this.titles.length);
    return {
      titles: this.titles.toLines(),
      destinations: this.computeDestinations(rows),
      definitions,
      rows,
      titleIds: this.titleIds.values,
      details: this.details.toLines(),
      revisions: this.revisions.values,
      hasText: this.hasText.values,
      linkLists: this.linkLists.map(({ starts, titleIds, flags }) => ({
        starts: starts.values,
        titleIds: titleIds.values,
        flags: flags.values,
      })),
      ambiguousTitleIds: this.ambiguousTitleIds,
    };
  }

  private countPage(id: number): void {
    this.addedCount++;
    // A very long history is split over files, so its page comes several times in succession.
    if (this.definitions.values[id] !== ABSENT && id !== this.lastAddedId) this.duplicateCount++;
    this.lastAddedId = id;
  }

  /** Whether the title's existing `definition` takes precedence over `row`. */
  private isOutdated(row: number, definition: number): boolean {
    const revisions = this.revisions.values;
    // A later part of a long history has no revision for a time before it starts.
    if (definition < 0) return revisions[row] === 0 && !this.hasText.values[row];
    return definition > 0 && revisions[definition - 1] > revisions[row];
  }

  /** Returns the title id of the article, other than `selfId`, that the title `id` is already known to lead to. */
  private identifyArticle(id: number, selfId: number): number | undefined {
    const definitions = this.definitions.values;
    const articleId = definitions[id] < 0 ? ~definitions[id] : id;
    return articleId !== selfId && definitions[articleId] > 0 ? articleId : undefined;
  }

  /** Whether, under some rule, the reader stopped before the row had sufficient candidates. */
  private isIncomplete(row: number): boolean {
    return this.rules.some((rule, listIndex) => {
      const { starts, titleIds, flags } = this.linkLists[listIndex];
      const [start, end] = [starts.values[row], starts.values[row + 1]];
      if (start === end || !(flags.values[end - 1] & LINK_TRUNCATED)) return false;
      const articleIds: number[] = [];
      for (let index = start; index < end; index++) {
        const articleId = this.identifyArticle(titleIds.values[index], this.titleIds.values[row]);
        if (articleId !== undefined && !articleIds.includes(articleId)) articleIds.push(articleId);
      }
      return articleIds.length < getRequiredArticleCount(rule);
    });
  }

  private rereadLastRow(indexInBatch: number, selfId: number, rereadLinks: RereadLinks): void {
    const intern = (title: string): number => this.titles.internTitle(title);
    const identify = (title: string) => this.identifyArticle(intern(title), selfId);
    rereadLinks(indexInBatch, this.titles.getLine(selfId), identify).forEach((entries, listIndex) => {
      const [titleIds, flags] = [entries.map(({ title }) => intern(title)), entries.map(({ flags }) => flags)];
      this.linkLists[listIndex].setLastRow(titleIds, flags, 0, entries.length);
    });
    this.definitions.resize(this.titles.length);
  }

  /** The rows that were not replaced. A row's index among them is its page id. */
  private listCurrentRows(): Int32Array {
    if (this.currentRows) return this.currentRows;
    const [definitions, titleIds] = [this.definitions.values, this.titleIds.values];
    const rows = createSharedArray(Int32Array, this.titleIds.length);
    let count = 0;
    for (let row = 0; row < rows.length; row++) if (definitions[titleIds[row]] === row + 1) rows[count++] = row;
    this.currentRows = rows.subarray(0, count);
    return this.currentRows;
  }

  private computeDestinations(rows: Int32Array): Int32Array {
    const [definitions, titleIds] = [this.definitions.values, this.titleIds.values];
    const destinations = createSharedArray(Int32Array, this.titles.length).fill(UNRESOLVED);
    destinations[this.noArticleId] = NO_DESTINATION;
    for (let page = 0; page < rows.length; page++) destinations[titleIds[rows[page]]] = page;
    const chain: number[] = [];
    for (let firstId = 0; firstId < destinations.length; firstId++) {
      let id = firstId;
      // Each redirect is marked as it is followed, so a redirect loop ends in NO_DESTINATION.
      while (destinations[id] === UNRESOLVED && definitions[id] !== ABSENT) {
        destinations[id] = NO_DESTINATION;
        chain.push(id);
        id = ~definitions[id];
      }
      if (destinations[id] === UNRESOLVED) destinations[id] = encodeAbsentTitle(id);
      for (let member = chain.pop(); member !== undefined; member = chain.pop())
        destinations[member] = destinations[id];
    }
    return destinations;
  }
}
