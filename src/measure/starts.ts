import { NoSuchArticle, PhiloError } from '../errors.js';
import { formatCount, formatDuration, formatInteger } from '../format.js';
import { computeNextRoundSize } from '../graph/statistics.js';
import type { Run } from '../store/draws.js';
import { listInputSpellings } from '../titles/titles.js';
import { resolveInputOnSource } from '../titles/user-input.js';
import type { Measurer } from './measurer.js';

/** An upper estimate of the new pages that a walk adds, until the first round has measured it. */
const PAGES_PER_WALK = 10;
/** The time that a margin takes is estimated after this many walks. */
const WALKS_BEFORE_ESTIMATE = 200;
/** Each search for a listed title in another case costs a few API requests. */
const MAX_TITLE_SEARCHES = 100;
export const MAX_STARTS = 1_000_000;

export interface StartsOptions {
  seed?: number;
  onNotice?: (message: string) => void;
}

/** Adds starts to a measurement, and walks them. */
export class Starts {
  /** The run of the last random starts. Until it is finished, the same request resumes it. */
  run?: Run;
  /** The listed titles that are not articles. */
  missingTitles: string[] = [];
  private randomTitles?: AsyncIterator<string>;
  private drawnTitles?: Set<string>;
  /** Set once the wiki has no more articles to draw. */
  private isExhausted = false;

  constructor(
    private readonly measurer: Measurer,
    private readonly options: StartsOptions,
  ) {}

  /** Draws `count` new starts or, with a seed, as many as it takes to have `count` from that seed. */
  async drawCount(count: number): Promise<void> {
    const { draws, scheduler } = this.measurer;
    const { seed, onNotice } = this.options;
    const run = await this.resumeRun();
    // A page that fails in every run must not block further draws.
    const isBlocked = run && !scheduler.hasNewFailures && draws.countUnfinished(run) > 0;
    if (seed === undefined && run?.kind === 'random' && run.asked === count && !isBlocked) return;
    const seededCount = seed === undefined ? 0 : await this.countSeededStarts(seed);
    const newCount = Math.max(count - seededCount, 0);
    if (seededCount > 0)
      onNotice?.(
        `The file already has ${formatCount(seededCount, 'start')} from seed ${seed}, so ${formatInteger(newCount)} will be added.`,
      );
    await this.fillRun(this.beginRun('random', newCount, await this.takeRandomTitles(newCount)));
  }

  /** Draws until the file has `pageCount` pages, but no more than `maxStarts` starts. */
  drawUntilSeen(pageCount: number, maxStarts = MAX_STARTS): Promise<void> {
    const { draws, dataset } = this.measurer;
    let previous: { pages: number; starts: number } | undefined;
    let remainingStarts = maxStarts;
    return this.drawInRounds(pageCount, () => {
      const current = { pages: dataset.file.countPages(), starts: draws.countStarts() };
      const measuredRate = previous && (current.pages - previous.pages) / Math.max(current.starts - previous.starts, 1);
      previous = current;
      // Overestimating the rate approaches `pageCount` from below, because a drawn start is never dropped.
      const pagesPerWalk = measuredRate === undefined ? PAGES_PER_WALK : Math.max(measuredRate * 1.5, 1);
      const size = Math.min(Math.ceil((pageCount - current.pages) / pagesPerWalk), remainingStarts);
      remainingStarts -= size;
      return size;
    });
  }

  /** Draws until the 95% interval lies within `points` percentage points of the share. */
  drawUntilMargin(points: number): Promise<void> {
    const { draws, dataset } = this.measurer;
    const margin = points / 100;
    const initial = { time: dataset.clock.now(), walks: draws.countOutcomes('random').walks };
    let hasEstimated = false;
    return this.drawInRounds(0, () => {
      const { walks, reached } = draws.countOutcomes('random');
      // More starts can't narrow the range that unfinished walks leave.
      if (draws.countUnfinished() > margin * draws.countStarts()) return 0;
      const size = computeNextRoundSize(reached, walks, margin, dataset.source.articleCount ?? null);
      if (walks + size > MAX_STARTS)
        throw new PhiloError(`A margin of ${points} takes over a million walks.`, {
          hint: 'Run "philo census" instead.',
        });
      if (walks === initial.walks) return Math.min(size, WALKS_BEFORE_ESTIMATE);
      if (size > 0 && !hasEstimated) {
        const seconds = (((dataset.clock.now() - initial.time) / (walks - initial.walks)) * size) / 1000;
        this.options.onNotice?.(
          `That margin takes about ${formatInteger(walks + size)} walks. At this pace the rest take ${formatDuration(Math.max(seconds, 1))}.`,
        );
        hasEstimated = true;
      }
      return size;
    });
  }

  /** Adds the random starts of another file. */
  async repeatTitles(titles: readonly string[]): Promise<void> {
    const { draws, scheduler } = this.measurer;
    this.run = draws.findUnfinishedRun();
    if (this.run?.kind !== 'repeat') await this.resumeRun();
    const run = this.run?.kind === 'repeat' ? this.run : this.beginRun('repeat', titles.length);
    draws.addRandom(run, [...new Set(titles).difference(draws.listDrawnTitles())]);
    await scheduler.walk();
    const { size } = new Set(titles.flatMap((title) => draws.findStartArticle(title, 'starts') ?? []));
    if (size === 0)
      throw new PhiloError(`None of the ${formatCount(titles.length, 'start')} is an article of this wiki now.`);
    if (size < titles.length)
      this.options.onNotice?.(`${titles.length - size} of the starts have been deleted or merged since.`);
  }

  /** Adds titles or URLs as listed starts. */
  async addListed(inputs: readonly string[]): Promise<void> {
    const unknownInputs = await this.walkListed(inputs);
    const variants = await this.findCaseVariants(unknownInputs);
    await this.walkListed([...variants.values()]);
    this.missingTitles = unknownInputs.filter((input) => !variants.has(input));
  }

  finishRun(): void {
    if (this.run) this.measurer.draws.finishRun(this.run, this.measurer.getTimestamp());
  }

  /** Returns the inputs that are not articles. */
  private async walkListed(inputs: readonly string[]): Promise<string[]> {
    const { measurer } = this;
    const { draws, dataset, scheduler } = measurer;
    const parseTitle = (input: string): string | undefined => listInputSpellings(input, dataset.source.site)[0];
    const titles = inputs.flatMap((input) => parseTitle(input) ?? []);
    draws.addListed(titles);
    measurer.listedTitles = titles.concat(measurer.listedTitles ?? []);
    await scheduler.walk();
    const isMissing = (title?: string): boolean => !title || !draws.findStartArticle(title, 'listed');
    draws.removeListed(titles.filter(isMissing));
    return inputs.filter((input) => isMissing(parseTitle(input)));
  }

  /** Maps each input that differs from exactly one title in case or accents to that title. */
  private async findCaseVariants(inputs: readonly string[]): Promise<Map<string, string>> {
    const { dataset, scheduler } = this.measurer;
    const { onNotice } = this.options;
    const variants = new Map<string, string>();
    if (inputs.length > MAX_TITLE_SEARCHES)
      onNotice?.(`Only the first ${MAX_TITLE_SEARCHES} unknown titles are searched for in another case.`);
    for (const input of inputs.slice(0, MAX_TITLE_SEARCHES)) {
      try {
        variants.set(
          input,
          (await resolveInputOnSource(input, dataset.source, scheduler.walker.loader, onNotice)).title,
        );
      } catch (error) {
        if (!(error instanceof NoSuchArticle)) throw error;
      }
    }
    return variants;
  }

  /** Finishes the previous run, and begins another. */
  private beginRun(kind: Run['kind'], asked: number, titles: readonly string[] = []): Run {
    this.finishRun();
    this.run = this.measurer.draws.beginRun(kind, asked, titles, this.measurer.getTimestamp());
    return this.run;
  }

  /** Walks the starts of a run that an earlier command left unfinished, and returns that run. */
  private async resumeRun(): Promise<Run | undefined> {
    const { draws } = this.measurer;
    this.run = draws.findUnfinishedRun();
    if (!this.run) return undefined;
    this.options.onNotice?.(`Finishing the earlier draw of ${formatInteger(draws.countStarts(this.run))} first.`);
    await this.fillRun(this.run);
    return this.run;
  }

  private async drawInRounds(asked: number, getRoundSize: () => number): Promise<void> {
    const { draws, scheduler } = this.measurer;
    this.finishRun();
    await this.resumeRun();
    const run = this.beginRun('until', asked);
    // Replacing failed walks by new ones would bias the share.
    for (let size = getRoundSize(); size > 0 && !this.isExhausted && !scheduler.hasNewFailures; size = getRoundSize()) {
      draws.addRandom(run, await this.takeRandomTitles(size));
      await scheduler.walk();
    }
    this.recordExhaustion();
  }

  /** Walks a run's starts, and replaces those that have been deleted. */
  private async fillRun(run: Run): Promise<void> {
    const { draws, scheduler } = this.measurer;
    await scheduler.walk();
    while (run.kind === 'random' && draws.countStarts(run) < run.asked && !this.isExhausted) {
      draws.addRandom(run, await this.takeRandomTitles(run.asked - draws.countStarts(run)));
      await scheduler.walk();
    }
    this.recordExhaustion();
  }

  private recordExhaustion(): void {
    if (!this.isExhausted) return;
    const articles = this.measurer.draws.countStarts();
    this.options.onNotice?.(
      `The wiki has only ${formatCount(articles, 'article')} to draw, and the file now holds them all.`,
    );
    this.measurer.dataset.file.updateMeasurement({ articles });
  }

  /** A seed fixes an order of all articles. A run came from it if its titles lie in the prefix that the file has. */
  private async countSeededStarts(seed: number): Promise<number> {
    const { draws, dataset } = this.measurer;
    const drawnTitles = draws.listDrawnTitles();
    const prefix = new Set<string>();
    for await (const title of dataset.source.listRandomTitles(drawnTitles.size, seed)) {
      if (!drawnTitles.has(title)) break;
      prefix.add(title);
    }
    return draws
      .listRunTitles()
      .filter((titles) => prefix.isSupersetOf(new Set(titles)))
      .flat().length;
  }

  /** Returns up to `count` titles that are not starts yet, from one continued random list. */
  private async takeRandomTitles(count: number): Promise<string[]> {
    const { draws, dataset } = this.measurer;
    this.drawnTitles ??= draws.listDrawnTitles();
    const titles: string[] = [];
    while (titles.length < count && !this.isExhausted) {
      this.randomTitles ??= dataset.source.listRandomTitles(count, this.options.seed)[Symbol.asyncIterator]();
      const { done, value: title } = await this.randomTitles.next();
      this.isExhausted = done === true;
      if (done || this.drawnTitles.has(title)) continue;
      this.drawnTitles.add(title);
      titles.push(title);
    }
    return titles;
  }
}
