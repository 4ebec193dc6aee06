import { GraphAnalysis } from '../../graph/analysis.js';
import { UNKNOWN } from '../../graph/outcomes.js';
import type { LivePage } from '../view/live-pages.js';
import type { TimelineSource } from '../view/timeline.js';
import { type View, ViewBuilder } from '../view/view-builder.js';
import type { ViewState } from '../view/view-state.js';
import { type InlineData, type PackedPage, type PackedTimeline, type TitleEntry, unpackGraph } from './data.js';

/** Reads a report whose data is all inside index.html. */
export class InlineReader {
  private readonly analysis: GraphAnalysis;
  private readonly entries: TitleEntry[];
  private cached?: { livePageCount: number; builder: ViewBuilder };

  constructor(private readonly data: InlineData) {
    const { pages, starts, redirects, target } = data;
    this.analysis = new GraphAnalysis(unpackGraph(data, pages, Uint8Array.from(starts), redirects), target);
    const entries = [...redirects, ...pages.map(([title], id): TitleEntry => [title, id])];
    this.entries = entries.filter(([title]) => this.hasPage(title));
  }

  getView(state: ViewState, columns: number, livePages: readonly LivePage[]): View {
    const { analysis, data } = this;
    if (this.cached?.livePageCount !== livePages.length) {
      const timeline = data.timeline && unpackTimeline(data, data.timeline);
      const getFallback = (page: number): number => data.pages[page][4] ?? UNKNOWN;
      const builder = new ViewBuilder({ analysis, site: data.site, timeline, livePages, getFallback });
      this.cached = { livePageCount: livePages.length, builder };
    }
    return this.cached.builder.build(state, columns);
  }

  hasPage(title: string): boolean {
    return this.analysis.graph.findPageId(title) !== undefined;
  }

  /** All titles are in memory, so all are compared. */
  listTitlesNear(): TitleEntry[] {
    return this.entries;
  }

  countWalks(title: string): number {
    return this.hasPage(title) ? this.analysis.traffic[this.analysis.requireId(title)] : 0;
  }
}

function unpackTimeline(data: InlineData, { history, titles, changes }: PackedTimeline): TimelineSource {
  return {
    history,
    getGraphAfter(event) {
      const pages = [...data.pages, ...titles.map((title): PackedPage => [title, UNKNOWN, 0, event.time])];
      const starts = Uint8Array.from(pages, (_, page) => data.starts[page] ?? 0);
      for (const [page, next, start] of changes.slice(0, history.events.indexOf(event) + 1).flat()) {
        const [title, , ...rest] = pages[page];
        pages[page] = [title, next, ...rest];
        starts[page] = start;
      }
      return unpackGraph({ ...data, origin: { ...data.origin, asOf: event.time } }, pages, starts, data.redirects);
    },
  };
}
