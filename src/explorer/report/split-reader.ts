import { foldText } from '../../titles/fuzzy-search.js';
import { listSpellings } from '../../titles/titles.js';
import type { LivePage } from '../view/live-pages.js';
import { buildOverview, type WalkList } from '../view/overview.js';
import { MAX_LISTED_PREDECESSORS } from '../view/page-details.js';
import { EXPANSION_SIZE, MAX_COLUMNS, MAX_HOPS } from '../view/river.js';
import { type View, ViewBuilder } from '../view/view-builder.js';
import type { ViewState } from '../view/view-state.js';
import { type CensusPage, type CensusRow, type DataFile, type SplitData, type TitleEntry, unpackRow } from './data.js';
import { analyzeSubgraph } from './subgraph.js';

/** Loads one of a report's data files. */
export type DataLoader = <Content>(name: string) => Promise<DataFile<Content>>;

/** Reads a census that is split into data files. For each view it loads and analyzes only the pages that it needs. */
export class SplitReader {
  private readonly core: Map<number, CensusPage>;
  /** The pages seen so far, so that a click on one needs no file of titles. */
  private readonly numbersByTitle = new Map<string, number>();

  constructor(
    private readonly data: SplitData,
    private readonly loadFile: DataLoader,
  ) {
    this.core = new Map(data.core.map(([number, row]) => [number, unpackRow(row)]));
    for (const [number, { title }] of this.core) this.numbersByTitle.set(title, number);
  }

  async getView(requested: ViewState, columns: number, livePages: readonly LivePage[]): Promise<View> {
    const { overview } = this.data;
    const { loaded, redirects, canEdit } = await this.loadSubgraph(requested, livePages);
    const source = analyzeSubgraph(this.data, loaded, redirects);
    const builder = new ViewBuilder({ ...source, livePages });
    const view = builder.build(canEdit ? requested : { ...requested, edit: '', to: '' }, columns);
    if (!canEdit) view.problems.push(`A report can try an edit only on paths of up to ${MAX_HOPS} clicks.`);
    if (view.whatIf) {
      const loopCount = overview.loopCount + view.overview.loopCount - buildOverview(source.analysis).loopCount;
      return { ...view, overview: { ...view.overview, caveats: overview.caveats, loopCount, lengths: null } };
    }
    const hasBin = overview.lengths?.bins.some(({ from }) => String(from) === requested.clicks);
    const walkList = hasBin ? await this.load<WalkList>(`clicks-${requested.clicks}`) : null;
    return { ...view, overview, walkList, state: { ...view.state, clicks: hasBin ? requested.clicks : '' } };
  }

  async hasPage(title: string): Promise<boolean> {
    return (await this.findNumber(title)) !== undefined;
  }

  /** The pages seen so far, and the titles that sort next to `text`. */
  async listTitlesNear(text: string): Promise<TitleEntry[]> {
    const index = this.findTitleFile(text);
    // Titles that begin with the text may continue in the next file.
    const indexes = this.data.firstKeys[index + 1]?.startsWith(foldText(text)) ? [index, index + 1] : [index];
    const files = await Promise.all(indexes.map((fileIndex) => this.load<TitleEntry[]>(`titles-${fileIndex}`)));
    return [...this.numbersByTitle, ...files.flat()];
  }

  countWalks(title: string): number {
    return this.core.get(this.numbersByTitle.get(title) ?? -1)?.inflow ?? 0;
  }

  /** `canEdit` is false if a path of the what-if is too long to load. */
  private async loadSubgraph({ edit, to, page, lit, open }: ViewState, livePages: readonly LivePage[]) {
    const loaded = new Map(this.core);
    const redirects: TitleEntry[] = [];
    const addPage = async (title: string, maxPredecessors = 0): Promise<boolean> => {
      const number = await this.findNumber(title);
      if (number === undefined) return true;
      const { title: article, firstPredecessor, predecessorCount } = await this.loadPage(number);
      redirects.push([title, article]);
      const end = firstPredecessor + Math.min(predecessorCount, maxPredecessors);
      for (let from = firstPredecessor; from < end; from++) loaded.set(from, await this.loadPage(from));
      return this.loadPath(number, loaded);
    };
    const addFallback = async (title: string): Promise<boolean> => {
      const number = await this.findNumber(title);
      return number === undefined || this.loadPath((await this.loadPage(number)).fallback, loaded);
    };
    const countVisiblePredecessors = (title: string): number =>
      MAX_COLUMNS + lit.length + open.filter((other) => other === title).length * EXPANSION_SIZE;
    const [hasEditedPath, hasNewPath] = await Promise.all([
      addPage(edit),
      to === '' ? addFallback(edit) : addPage(to),
      addPage(page, MAX_LISTED_PREDECESSORS + 1),
      ...lit.map((title) => addPage(title)),
      ...open.map((title) => addPage(title, countVisiblePredecessors(title))),
      ...livePages.map(({ next }) => addPage(next ?? '')),
    ]);
    return { loaded, redirects, canEdit: hasEditedPath && hasNewPath };
  }

  /** Adds a path's pages to `loaded`. Returns false if it is too long. */
  private async loadPath(start: number, loaded: Map<number, CensusPage>): Promise<boolean> {
    const seen = new Set<number>();
    for (let number = start; number >= 0 && !seen.has(number);) {
      if (seen.size > MAX_HOPS) return false;
      const page = await this.loadPage(number);
      seen.add(number);
      loaded.set(number, page);
      number = page.title === this.data.target ? -1 : page.next;
    }
    return true;
  }

  private async loadPage(number: number): Promise<CensusPage> {
    const { pagesPerFile } = this.data;
    const page =
      this.core.get(number) ??
      unpackRow((await this.load<CensusRow[]>(`pages-${Math.floor(number / pagesPerFile)}`))[number % pagesPerFile]);
    this.numbersByTitle.set(page.title, number);
    return page;
  }

  /** Returns the number of the page that has this title or redirect. */
  private async findNumber(title: string): Promise<number | undefined> {
    const lookUp = async (text: string): Promise<TitleEntry[1] | undefined> => {
      if (this.numbersByTitle.has(text)) return this.numbersByTitle.get(text);
      const entries = new Map(await this.load<TitleEntry[]>(`titles-${this.findTitleFile(text)}`));
      return [text, ...listSpellings(text, this.data.site)].flatMap((spelling) => entries.get(spelling) ?? [])[0];
    };
    const to = title === '' ? undefined : await lookUp(title);
    const number = typeof to === 'string' ? await lookUp(to) : to;
    return typeof number === 'number' ? number : undefined;
  }

  private async load<Content>(name: string): Promise<Content> {
    const { reportId, content } = await this.loadFile<Content>(name);
    if (reportId !== this.data.reportId)
      throw new Error('This report has been replaced by a newer one. Reload the page.');
    return content;
  }

  /** Returns the index of the file of titles into which `text` sorts. */
  private findTitleFile(text: string): number {
    const key = foldText(text);
    return this.data.firstKeys.findLastIndex((firstKey) => !sortsAfter(firstKey, key));
  }
}

/** Compares by code point, as SQLite does. JavaScript's `>` puts emoji before full-width letters. */
function sortsAfter(text: string, other: string): boolean {
  let index = 0;
  while (index < text.length && text[index] === other[index]) index++;
  return (text.codePointAt(index) ?? -1) > (other.codePointAt(index) ?? -1);
}
