export interface WalkProgress {
  /** Stored links are revalidated (`checking`), then the starts are walked, then links from wikitext are verified. `confirm` may also resolve missing titles. */
  stage: 'checking' | 'walking' | 'confirming' | 'resolving';
  done: number;
  total: number;
  /** An estimate of the share of this stage's work that is done, from 0 to 1. Default: `done / total`. */
  fraction?: number;
  /** Distinct pages. */
  pagesRead: number;
  /** Walks that have reached a known page. */
  memoHits: number;
  target: string;
  /** Counts the finished walks, and those that reach the target. It runs a query, so call it only for display. */
  tally?(): { walks: number; reached: number };
}

export type ProgressCounts = Pick<WalkProgress, 'stage' | 'done' | 'total' | 'memoHits'>;

/** Paths merge, so the number of distinct pages grows like the number of finished walks to about this power. */
const PAGE_GROWTH_EXPONENT = 0.65;
/** The last walks read one page after another, which takes as long as this many more requests. */
const TAIL_REQUESTS = 20;

/** Counts the jobs of the current stage, and reports each change. */
export class ProgressTracker {
  private readonly state: ProgressCounts = { stage: 'walking', done: 0, total: 0, memoHits: 0 };

  constructor(private readonly onChange: (state: ProgressCounts) => void) {}

  get fraction(): number {
    return this.state.done / Math.max(this.state.total, 1);
  }

  beginStage(stage: WalkProgress['stage']): void {
    Object.assign(this.state, { stage, done: 0, total: 0 });
  }

  add({ done = 0, total = 0, memoHits = 0 }: Partial<ProgressCounts>): void {
    this.state.done += done;
    this.state.total += total;
    this.state.memoHits += memoHits;
    this.onChange(this.state);
  }
}

/**
 * Estimates how much of the walking stage is done. The count of finished walks is a poor measure, because short walks
 * end first. The time goes to requests for single pages, so this extrapolates their final count.
 */
export function estimateFraction(
  { stage, done, total }: ProgressCounts,
  requests: { started: number; finished: number },
  spotChecks: { started: number; total: number },
): number {
  if (stage !== 'walking' || done === 0) return done / Math.max(total, 1);
  const walkFraction = done / total;
  const walkRequests = Math.max(requests.started - spotChecks.started, 1);
  return Math.min(
    requests.finished / (walkRequests / walkFraction ** PAGE_GROWTH_EXPONENT + spotChecks.total + TAIL_REQUESTS),
    1,
  );
}
