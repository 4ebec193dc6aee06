import { runConcurrently } from '../concurrency.js';
import { type LinkChange, type LinkInterval, reachesPercent } from '../graph/timeline.js';
import { type KeyRange, MAX_KEY } from '../sources/revision.js';
import { listChangedTitles, listObservations, loadMeasuredGraph, type MeasuredGraph } from '../store/measured-links.js';
import type { ResultsFile } from '../store/results-file.js';
import { applyObservations, listChanges, mergeIntervals } from './changes.js';
import { createPresentCursor } from './cursor.js';
import { LinkHistory } from './link-history.js';
import { type PageTimeline, type Replay, replayTimelines } from './replay.js';
import type { RevisionCache } from './revision-cache.js';
import { listUsersOfEditedTemplates } from './shared-templates.js';

const PAGE_CONCURRENCY = 50;
/** This many of an edited template's users are followed, to see whether the edit changed their links. */
const PROBE_PAGE_COUNT = 3;

/** Which pages to follow. Percentages are of the walks. */
export interface FollowOptions {
  /** Follow a page while it carries this much. */
  busyPercent: number;
  /** Follow a page throughout if a measurement has found its link changed, and it ever carries this much. */
  changedPercent: number;
  /** Follow these in any case. */
  titles?: readonly string[];
}

/**
 * The share of a file's walks over time. Old links make other pages busy, whose old links do the same, so pages are
 * followed in rounds. Which ones depends only on the file's measurements and on the wiki, not on what is cached.
 */
export class Timeline {
  readonly measured: MeasuredGraph;
  /** Of the followed pages, and of those outside the file, which keep their current link. */
  readonly pages = new Map<string, PageTimeline>();
  private readonly followedRanges = new Map<string, KeyRange[]>();
  private readonly unfinished = new Set<string>();
  private readonly changedTitles: Set<string>;
  private readonly links: LinkHistory;
  private readonly wholeRange: KeyRange;
  private templateUsers?: string[][];
  private cachedReplay?: Replay;

  constructor(
    private readonly file: ResultsFile,
    private readonly cache: RevisionCache,
    private options: FollowOptions,
  ) {
    this.measured = loadMeasuredGraph(file);
    this.changedTitles = listChangedTitles(file, cache.options.since);
    const { links } = this.measured;
    this.links = new LinkHistory(cache, {
      isFollowed: (title) => this.followedRanges.has(title),
      getStoredLink: (title) => links.get(title),
      findStoredPage: (title) => file.findPage(title),
      getLastStoredLink(title) {
        const observation = listObservations(file, title).at(-1);
        return links.get(title) ?? (observation && { isRedirect: false, link: observation.next });
      },
    });
    this.wholeRange = [this.links.startKey, MAX_KEY];
  }

  /** Reads pages until all that the options name have been followed. If it throws, `replay` has what is known so far. */
  async follow(busyPercent = this.options.busyPercent): Promise<void> {
    const { pages, followedRanges, unfinished } = this;
    if (busyPercent !== this.options.busyPercent) this.cachedReplay = undefined;
    this.options = { ...this.options, busyPercent };
    const readPage = async (title: string): Promise<void> => {
      const intervals = await this.readIntervals(title);
      pages.set(title, { intervals, changes: await listChanges(title, intervals, this.cache) });
      unfinished.delete(title);
      this.cachedReplay = undefined;
    };
    if (busyPercent > 0)
      this.templateUsers ??= await listUsersOfEditedTemplates(
        this.measured,
        this.replay().usage,
        this.cache,
        busyPercent,
      );
    for (let needed = this.listNeededRanges(); needed.size > 0; needed = this.listNeededRanges()) {
      for (const [title, ranges] of needed) {
        unfinished.add(title);
        if (ranges.length > 0) followedRanges.getOrInsert(title, []).push(...ranges);
      }
      // From now on, a link to one of these pages is resolved with that page's past.
      for (const [title, { intervals }] of pages)
        if (intervals.some(({ link, next }) => needed.has(link ?? '') || needed.has(next ?? ''))) unfinished.add(title);
      await runConcurrently([...unfinished], readPage, PAGE_CONCURRENCY, this.cache.options.signal);
    }
  }

  replay(): Replay {
    const { busyPercent } = this.options;
    this.cachedReplay ??= replayTimelines(this.measured, this.pages, { startKey: this.links.startKey, busyPercent });
    return this.cachedReplay;
  }

  /** Oldest first. Empty for a page that has not been followed. */
  listChanges(title: string): LinkChange[] {
    return [...(this.pages.get(title)?.changes.values() ?? [])];
  }

  getCoverage(): { followed: number; kept: number; pending: string[] } {
    const isFollowed = (title: string): boolean => this.followedRanges.has(title) && this.pages.has(title);
    return {
      followed: [...this.followedRanges.keys()].filter(isFollowed).length,
      kept: [...this.replay().usage.keys()].filter((title) => !isFollowed(title)).length,
      pending: [...new Set([...this.unfinished, ...this.listNeededRanges().keys()])],
    };
  }

  /**
   * Many pages are busy for minutes only, through some vandal's link. So a page is read first for the ranges in which
   * it was busy. The rest is read only if it did not have its current link throughout those.
   */
  private async readIntervals(title: string): Promise<LinkInterval[]> {
    const { links, cache, wholeRange } = this;
    const ranges = this.followedRanges.get(title) ?? [];
    if (!ranges.some((range) => containsRange(range, wholeRange))) {
      const origin = { from: links.startKey, cause: 'unknown', edited: null } as const;
      const readCurrent = () => links.getState(title, createPresentCursor());
      if (ranges.length === 0) return [{ ...origin, ...(await readCurrent()) }];
      const [current, ...parts] = await Promise.all([
        this.measured.links.get(title) ?? readCurrent(),
        ...ranges.map((range) => links.listIntervals(title, range)),
      ]);
      const [interval, ...others] = mergeIntervals(parts.flat());
      const isSteady = others.length === 0 && interval.kind !== 'absent' && interval.unknown === null;
      if (isSteady && interval.link === current.link) return [{ ...interval, ...origin }];
    }
    const intervals = await links.listIntervals(title);
    // A dump's pages were read long after the time that they show.
    const observations = cache.options.history.getEndTime ? [] : listObservations(this.file, title);
    return mergeIntervals(await applyObservations(intervals, observations, links));
  }

  private listTemplateUsersToFollow(): string[] {
    const hasTemplateChange = (title: string) => this.listChanges(title).some(({ cause }) => cause === 'template');
    return (this.templateUsers ?? []).flatMap((users) => {
      const probes = users.slice(0, PROBE_PAGE_COUNT);
      return probes.some(hasTemplateChange) ? users : probes;
    });
  }

  /** The ranges that have yet to be followed, busiest page first. A page with none needs only its current link. */
  private listNeededRanges(): Map<string, KeyRange[]> {
    const { pages, measured, followedRanges, wholeRange, options } = this;
    const leadsNowhere = ({ kind, link }: LinkInterval): boolean => kind !== 'article' && link === null;
    const usage = [...this.replay().usage].sort(
      ([a, first], [b, second]) => second.peakShare - first.peakShare || (a < b ? -1 : 1),
    );
    const needed = new Map(
      usage.map(([title, { peakShare, busyRanges }]) => {
        const link = pages.get(title)?.intervals.at(-1)?.link ?? measured.links.get(title)?.link;
        const isCutOff = pages.get(link ?? '')?.intervals.some(leadsNowhere);
        const isChanged = this.changedTitles.has(title) && reachesPercent(peakShare, options.changedPercent);
        return [title, isCutOff || isChanged ? [wholeRange] : busyRanges];
      }),
    );
    for (const title of [...(options.titles ?? []), ...this.listTemplateUsersToFollow()])
      needed.set(title, [wholeRange]);
    for (const [title, ranges] of needed) {
      const newRanges = ranges.filter((range) => !followedRanges.get(title)?.some((old) => containsRange(old, range)));
      if (newRanges.length === 0 && (pages.has(title) || measured.links.has(title))) needed.delete(title);
      else needed.set(title, newRanges);
    }
    return needed;
  }
}

const containsRange = (outer: KeyRange, inner: KeyRange): boolean => outer[0] <= inner[0] && inner[1] <= outer[1];
