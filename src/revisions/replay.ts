import { DynamicGraph } from '../graph/dynamic-graph.js';
import {
  appendPoint,
  type History,
  type HistoryEvent,
  type LinkChange,
  type LinkInterval,
  reachesPercent,
} from '../graph/timeline.js';
import { getKeyTime, type KeyRange, MAX_KEY, type RevisionKey } from '../sources/revision.js';
import type { MeasuredGraph } from '../store/measured-links.js';
import { getGap } from './changes.js';

/** A page's merged intervals, and the changes between them by key. */
export interface PageTimeline {
  intervals: LinkInterval[];
  changes: ReadonlyMap<RevisionKey, LinkChange>;
}

/** A page that walks have passed through. */
export interface PageUsage {
  /** The greatest share of the walks at any one time. */
  peakShare: number;
  /** When it carried the share that makes a page busy, oldest first. */
  busyRanges: KeyRange[];
}

export interface Replay extends Pick<History, 'series' | 'events' | 'gaps'> {
  usage: Map<string, PageUsage>;
}

/** The nodes at which walks end. No title looks like these. */
const [REACHED, UNREAD, IN_GAP] = ['<reached>', '<unread>', '<in gap>'];

/** The walks of a file's starts at one time. A page that has no timeline keeps its measured link. */
export class WalkState {
  readonly graph = new DynamicGraph<string>();
  /** The same graph, cut at the pages whose link can't be known. */
  private readonly gapGraph?: DynamicGraph<string>;
  private readonly current = new Map<string, LinkInterval>();
  private readonly activeStarts = new Set<string>();

  /** It begins at each timeline's first interval. */
  constructor(
    private readonly measured: MeasuredGraph,
    private readonly timelines: ReadonlyMap<string, PageTimeline>,
  ) {
    const titles = new Set([measured.target, ...measured.links.keys(), ...timelines.keys()]);
    for (const { link } of measured.links.values()) if (link) titles.add(link);
    for (const [title, { intervals }] of timelines) {
      this.current.set(title, intervals[0]);
      for (const { link, next, unknown } of intervals) {
        if (link) titles.add(link).add(next ?? link);
        if (unknown !== null) this.gapGraph ??= new DynamicGraph();
      }
    }
    for (const title of titles) this.updateLink(title);
    for (const title of measured.starts) this.setStartActive(title, this.isArticle(title));
  }

  get startCount(): number {
    return this.activeStarts.size;
  }

  get finishedCount(): number {
    return this.startCount - this.graph.getTraffic(UNREAD);
  }

  get reachedCount(): number {
    return this.graph.getTraffic(REACHED);
  }

  get gapCount(): number {
    return this.gapGraph?.getTraffic(IN_GAP) ?? 0;
  }

  isArticle(title: string): boolean {
    return (
      (this.current.get(title)?.kind ?? (this.measured.links.get(title)?.isRedirect ? 'redirect' : 'article')) ===
      'article'
    );
  }

  reachesTarget(title: string): boolean {
    return this.graph.getEnd(title) === REACHED;
  }

  /** The articles of the loop that a page is on. */
  getLoop(title: string): string[] | null {
    return this.graph.getLoop(title)?.filter((member) => this.isArticle(member)) ?? null;
  }

  setInterval(title: string, interval: LinkInterval): void {
    const previousTarget = this.getTargetArticle();
    this.current.set(title, interval);
    for (const changed of [title, previousTarget, this.getTargetArticle()]) if (changed) this.updateLink(changed);
  }

  /** A start counts only while it is an article. Any other title is ignored. */
  setStartActive(title: string, isActive: boolean): void {
    if (!this.measured.starts.has(title) || this.activeStarts.has(title) === isActive) return;
    this.activeStarts[isActive ? 'add' : 'delete'](title);
    for (const graph of [this.graph, this.gapGraph]) graph?.addWalks(title, isActive ? 1 : -1);
  }

  private getTargetArticle(): string | null {
    const interval = this.current.get(this.measured.target);
    return !interval || interval.kind === 'article' ? this.measured.target : interval.next;
  }

  private updateLink(title: string): void {
    const link = title === this.getTargetArticle() ? REACHED : this.getLink(title);
    this.graph.setLink(title, link);
    this.gapGraph?.setLink(title, link !== REACHED && this.current.get(title)?.unknown ? IN_GAP : link);
  }

  private getLink(title: string): string | null {
    const interval = this.current.get(title);
    if (!interval) return (this.measured.links.get(title) ?? { link: UNREAD }).link;
    // Only pages that keep their measured link can lead to an absent page. If that is a redirect now, they go on.
    const last = this.timelines.get(title)?.intervals.at(-1);
    const { kind, link, unknown } = interval.kind === 'absent' && last?.kind === 'redirect' ? last : interval;
    return link ?? (kind === 'article' && unknown === null ? null : UNREAD);
  }
}

/** The beginning of a page's interval. */
interface Step {
  title: string;
  timeline: PageTimeline;
  index: number;
}

/**
 * Applies the timelines' changes to the walks, in order. Every change that moves the share is an event. A page is busy
 * while it carries `busyPercent` of the walks.
 */
export function replayTimelines(
  measured: MeasuredGraph,
  timelines: ReadonlyMap<string, PageTimeline>,
  { startKey, busyPercent }: { startKey: RevisionKey; busyPercent: number },
): Replay {
  const state = new WalkState(measured, timelines);
  const { series, events, gaps, usage }: Replay = { series: [], events: [], gaps: [], usage: new Map() };
  const openGaps = new Map<string, History['gaps'][number] | undefined>();

  function recordTraffic(title: string, key: RevisionKey): void {
    const walkCount = state.graph.getTraffic(title);
    if ([REACHED, UNREAD].includes(title) || (walkCount === 0 && !usage.has(title))) return;
    const share = walkCount / measured.starts.size;
    const page = usage.getOrInsertComputed(title, () => ({ peakShare: 0, busyRanges: [] }));
    page.peakShare = Math.max(page.peakShare, share);
    const [lastRange, isBusy] = [page.busyRanges.at(-1), reachesPercent(share, busyPercent)];
    if (lastRange?.[1] !== MAX_KEY && isBusy) page.busyRanges.push([key, MAX_KEY]);
    if (lastRange?.[1] === MAX_KEY && !isBusy) lastRange[1] = key;
    const gap = openGaps.get(title);
    if (gap && walkCount > 0) gap.share = Math.max(gap.share, walkCount / state.startCount);
  }

  for (const [key, steps] of listSteps(timelines, startKey)) {
    const event = key === startKey ? undefined : applySteps(state, key, steps);
    if (event) events.push(event);
    const touched = state.graph.takeTouched();
    for (const { title, timeline, index } of steps) {
      const gap = getGap(title, timeline.intervals, index);
      openGaps.set(title, gap && gaps[gaps.push({ ...gap, share: 0 }) - 1]);
      touched.add(title);
    }
    for (const title of touched) recordTraffic(title, key);
    const { startCount, finishedCount, reachedCount, gapCount } = state;
    const [time, last] = [getKeyTime(key), series.at(-1)];
    // Without a finished walk there is no share: no point before the first, and an unknown one after it.
    if (finishedCount > 0)
      appendPoint(series, { time, share: reachedCount / finishedCount, unknown: gapCount / startCount });
    else if (last) appendPoint(series, { time, share: last.share, unknown: 1 });
  }
  return { series, events, gaps: gaps.filter(({ share }) => share > 0), usage };
}

/** The steps at each key, oldest first. */
function listSteps(timelines: ReadonlyMap<string, PageTimeline>, startKey: RevisionKey): [RevisionKey, Step[]][] {
  const steps = new Map<RevisionKey, Step[]>([[startKey, []]]);
  const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);
  for (const [title, timeline] of [...timelines].sort(byKey))
    for (const [index, { from }] of timeline.intervals.entries())
      steps.getOrInsert(from, []).push({ title, timeline, index });
  return [...steps].sort(byKey);
}

/** Returns the event, if the steps changed the outcome of walks. A start that appears or disappears is no such change. */
function applySteps(state: WalkState, key: RevisionKey, steps: readonly Step[]): HistoryEvent | undefined {
  const changes = steps.flatMap(({ timeline }) => timeline.changes.get(key) ?? []);
  const oldLoops = changes.map(({ title }) => state.getLoop(title));
  for (const { title, timeline, index } of steps)
    if (timeline.intervals[index].kind !== 'article') state.setStartActive(title, false);
  const { reachedCount: oldReached, finishedCount: oldFinished } = state;
  for (const { title, timeline, index } of steps) state.setInterval(title, timeline.intervals[index]);
  const { reachedCount: newReached, finishedCount: newFinished } = state;
  for (const { title } of steps) state.setStartActive(title, state.isArticle(title));
  if (changes.length === 0 || oldReached * newFinished === newReached * oldFinished) return undefined;

  // One edit may change many pages' links. The event is that of the edited page, or else of the busiest.
  const getWeight = ({ title, edited }: LinkChange): number =>
    title === edited ? Infinity : state.graph.getTraffic(title);
  const change = changes.reduce((best, other) => (getWeight(other) > getWeight(best) ? other : best));
  const { reachedCount, finishedCount } = state;
  return {
    ...change,
    before: (reachedCount - newReached + oldReached) / (finishedCount - newFinished + oldFinished),
    after: reachedCount / finishedCount,
    newLoop: state.getLoop(change.title),
    oldLoop: oldLoops[changes.indexOf(change)],
  };
}
