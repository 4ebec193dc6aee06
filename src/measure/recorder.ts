import { applyWalkEvents } from '../store/walk-events.js';
import type { WritableFile } from '../store/writable-file.js';
import type { WalkEvent } from '../traversal/events.js';

/** A killed walk loses at most the events of this interval. */
const FLUSH_INTERVAL_MS = 250;

const needsVerification = (event: WalkEvent): boolean =>
  event.kind === 'distrust' || (event.kind === 'article' && event.page.markup === 'wikitext');

/** Buffers a walker's events, and stores them in one transaction per interval. */
export class Recorder {
  private readonly events: WalkEvent[] = [];
  private timer?: NodeJS.Timeout;
  private failure?: { error: unknown };
  private isClosed = false;

  constructor(
    private readonly file: WritableFile,
    private readonly getTimestamp: () => string,
    /** Whether the source has rendered pages, against which links from wikitext must be verified. */
    private readonly canVerify: boolean,
  ) {}

  /** Throws if an earlier write has failed. */
  readonly add = (event: WalkEvent): void => {
    if (this.failure) throw this.failure.error;
    if (this.isClosed) return;
    this.events.push(event);
    this.timer ??= setTimeout(() => this.tryFlush(), FLUSH_INTERVAL_MS);
  };

  flush(): void {
    this.tryFlush();
    if (this.failure) throw this.failure.error;
  }

  /** Stores the buffered events. Later ones, from walks that are still running, are ignored. */
  close(): void {
    this.tryFlush();
    this.isClosed = true;
  }

  private tryFlush(): void {
    const { file } = this;
    const events = this.events.splice(0);
    clearTimeout(this.timer);
    this.timer = undefined;
    if (events.length === 0 || this.failure) return;
    try {
      file.transaction(() => {
        applyWalkEvents(file, events);
        file.updateMeasurementTime(this.getTimestamp());
        if (this.canVerify && events.some(needsVerification)) file.updateMeasurement({ unconfirmed: 1 });
      });
    } catch (error) {
      this.failure = { error };
    }
  }
}
