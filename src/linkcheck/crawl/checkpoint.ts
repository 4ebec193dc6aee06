import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { getErrorMessage, type OptionFormatter, UsageError } from '../../errors.js';
import { type Clock, getTimestamp } from '../../http/clock.js';
import { LinkStore, MAX_RESUME_DAYS } from '../store.js';
import type { CrawlerOptions } from './crawler.js';
import type { CrawlState, StateChange } from './state.js';

const DEFAULT_FILE = 'data/crawl.sqlite';
const SAVE_INTERVAL_MS = 250;
/** Another crawl may be creating or removing the file just then, so one failure proves nothing. */
const MAX_CONSECUTIVE_FAILURES = 4;

/** The options that determine what a crawl records of each page. */
type StoredOptions = Pick<CrawlerOptions, 'assets' | 'fragments' | 'external' | 'within' | 'accept'>;

export interface CheckpointOptions extends StoredOptions {
  /** Resume the stopped crawl of this start, if there is one. */
  resume?: boolean;
  /** Where an unfinished crawl is kept. Default `data/crawl.sqlite`, which is removed once it holds nothing. */
  db?: string;
  onNotice?: (message: string) => void;
}

/** Saves a crawl's changes as it goes, so that it can be resumed however it ends. If saving fails, the crawl continues. */
export class Checkpoint {
  private readonly path: string;
  private readonly startedAt: string;
  private readonly timer: NodeJS.Timeout;
  private shouldRemoveDirectory: boolean;
  private store?: LinkStore;
  private id?: number;
  private savedSteps = 0;
  private unsaved: string[] = [];
  private failures: unknown[] = [];

  /** With `resume`, fills the state. Throws if that can't be done, or if the file that the user named can't be used. */
  constructor(
    private readonly start: string,
    private readonly state: CrawlState,
    private readonly clock: Clock,
    private readonly options: CheckpointOptions,
  ) {
    this.path = options.db ?? DEFAULT_FILE;
    this.startedAt = getTimestamp(clock);
    this.shouldRemoveDirectory = !existsSync(dirname(this.path));
    if (options.db !== undefined || (options.resume && existsSync(this.path)))
      this.store = new LinkStore(this.path, 'shared');
    try {
      if (options.resume) this.restore();
    } catch (error) {
      this.store?.close();
      throw error;
    }
    state.onChange = (change) => this.unsaved.push(JSON.stringify(change));
    this.timer = setInterval(() => this.save(), SAVE_INTERVAL_MS).unref();
  }

  /** Ends an unfinished crawl. Returns the error message if it could not be saved. */
  saveAndClose(): string | undefined {
    this.save();
    this.stopSaving();
    this.store?.close();
    return this.failures.length > 0 ? getErrorMessage(this.failures.at(-1)) : undefined;
  }

  /** Ends a finished crawl. One that is complete also replaces the earlier, stopped crawls of its start. */
  discard(isComplete: boolean): void {
    this.stopSaving();
    if (!existsSync(this.path)) return;
    try {
      this.store ??= new LinkStore(this.path, 'shared');
      this.store.deleteCrawl(this.id, isComplete ? this.start : undefined, this.startedAt);
      const isNeeded = this.options.db !== undefined || !this.store.isEmpty();
      this.store.close();
      if (isNeeded) return;
      rmSync(this.path);
      if (this.shouldRemoveDirectory) rmdirSync(dirname(this.path));
    } catch {
      // The file is in use or read-only, or the directory holds other files. The crawl's result stands.
      this.store?.close();
    }
  }

  private restore(): void {
    const { start, path, options } = this;
    const stopped = this.store?.findStoppedCrawl(start, this.startedAt);
    if (!stopped) {
      options.onNotice?.(
        `${path} holds no crawl of ${start} that stopped in the last ${MAX_RESUME_DAYS} days. Starting a new one.`,
      );
      return;
    }
    const findMismatch = (option: OptionFormatter): string | undefined =>
      listRestrictions(JSON.parse(stopped.options), option).find(
        (restriction) => !listRestrictions(options, option).includes(restriction),
      );
    if (findMismatch(String))
      throw new UsageError('The stopped crawl had other options.', {
        hint: (option) => `It ran ${findMismatch(option)}. Run it that way again, or omit ${option('resume')}.`,
      });
    for (const step of stopped.steps) {
      for (const change of JSON.parse(step) as StateChange[]) this.state.apply(change);
      this.savedSteps++;
    }
    this.id = stopped.id;
    this.shouldRemoveDirectory = true;
  }

  private save(): void {
    if (this.unsaved.length === 0) return;
    const { assets, fragments, external, within, accept } = this.options;
    const crawl = {
      id: this.id,
      start: this.start,
      options: JSON.stringify({ assets, fragments, external, within, accept }),
    };
    try {
      this.store ??= new LinkStore(this.path, 'shared');
      this.id = this.store.addStep(crawl, this.savedSteps, `[${this.unsaved.join()}]`, getTimestamp(this.clock));
      this.savedSteps++;
      [this.unsaved, this.failures] = [[], []];
    } catch (error) {
      if (this.failures.push(error) === MAX_CONSECUTIVE_FAILURES) this.stopSaving();
    }
  }

  private stopSaving(): void {
    clearInterval(this.timer);
    this.state.onChange = undefined;
    this.unsaved = [];
  }
}

/** What these options exclude. A resumed crawl does not read pages again, so it can't lift a restriction. */
function listRestrictions(
  { assets, fragments, external, within, accept = [] }: StoredOptions,
  option: OptionFormatter,
): string[] {
  return [
    !assets && `without ${option('assets')}`,
    !fragments && `without ${option('fragments')}`,
    external === false && 'without external links',
    within && `with ${option('within')} ${within}`,
    ...accept.map((status) => `with ${option('accept')} ${status}`),
  ].filter((restriction) => typeof restriction === 'string');
}
