import type { Api } from './api.js';
import { type ApiRevision, MAX_TITLES_PER_REQUEST, PagesSchema } from './lookup.js';

export const METADATA = { prop: 'revisions', rvprop: 'ids|timestamp|user|comment|sha1' };
const CONTENT = { prop: 'revisions', rvprop: `${METADATA.rvprop}|content`, rvslots: 'main' };
/** The kinds of request by revision id. */
const BATCH_PARAMETERS = { metadata: METADATA, lead: { ...CONTENT, rvsection: '0' }, whole: CONTENT };
/** A response that takes over a second costs a pause of five, so requests are sized to take this long. */
const TARGET_DURATION_MS = 700;
/** A batch waits for at most this many other responses. */
const MAX_AWAITED_RESPONSES = 50;

type BatchKind = keyof typeof BATCH_PARAMETERS;
type TitledApiRevision = ApiRevision & { title: string };

interface PendingRevision extends PromiseWithResolvers<TitledApiRevision | undefined> {
  id: number;
  kind: BatchKind;
}

/** How many items to request, adapted to the time that the last response took. */
export class AdaptiveLimit {
  constructor(
    public value: number,
    private readonly max: number,
  ) {}

  update(itemCount: number, durationMs: number): void {
    if (itemCount < this.value && durationMs <= TARGET_DURATION_MS) return;
    const fitting = Math.floor((itemCount * TARGET_DURATION_MS) / durationMs);
    // If even a few items are slow, the pause is due anyway, and is best spent on a full request.
    this.value = fitting >= this.max / 10 ? Math.min(fitting, itemCount * 2, this.max) : this.max;
  }
}

const waitForNextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

/** Collects requests for revisions by id into batches. */
export class RevisionBatcher {
  private readonly batchLimit = new AdaptiveLimit(20, MAX_TITLES_PER_REQUEST);
  private pendingRevisions: PendingRevision[] = [];
  private isSendingBatches = false;
  private readonly pendingRequests = new Set<Promise<unknown>>();

  constructor(private readonly api: Api) {}

  waitForIdle(): Promise<void> {
    return this.waitWhile(() => this.pendingRequests.size > 0 || this.isSendingBatches);
  }

  /** Lets other requests complete first, since their responses may add to a batch. */
  private async waitWhile(condition: () => boolean): Promise<void> {
    await waitForNextTask();
    for (let responseCount = 0; responseCount < MAX_AWAITED_RESPONSES && condition(); responseCount++) {
      if (this.pendingRequests.size > 0) await Promise.race(this.pendingRequests);
      await waitForNextTask();
    }
  }

  /** Registers a request that batches wait for. */
  track<Result>(request: Promise<Result>): Promise<Result> {
    const settled: Promise<unknown> = Promise.allSettled([request]).then(() => this.pendingRequests.delete(settled));
    this.pendingRequests.add(settled);
    return request;
  }

  loadRevision(id: number, kind: BatchKind): Promise<TitledApiRevision | undefined> {
    const pending: PendingRevision = { id, kind, ...Promise.withResolvers() };
    this.pendingRevisions.push(pending);
    if (!this.isSendingBatches) void this.sendBatches();
    return pending.promise;
  }

  /** One batch at a time, so that each is full, and is sized by the one before it. */
  private async sendBatches(): Promise<void> {
    this.isSendingBatches = true;
    while (this.pendingRevisions.length > 0) {
      await this.waitWhile(() => this.pendingRequests.size > 0 && this.pendingRevisions.length < this.batchLimit.value);
      const { metadata = [], lead = [], whole = [] } = Object.groupBy(this.pendingRevisions, ({ kind }) => kind);
      // The smaller group of texts waits to grow. Any batch brings the metadata.
      const texts = whole.length > lead.length ? whole : lead;
      const kind = texts[0]?.kind ?? 'metadata';
      const batch = new Set(
        [...metadata, ...texts].slice(0, kind === 'metadata' ? MAX_TITLES_PER_REQUEST : this.batchLimit.value),
      );
      this.pendingRevisions = this.pendingRevisions.filter((pending) => !batch.has(pending));
      try {
        const revisions = await this.track(this.queryRevisions(new Set(batch.values().map(({ id }) => id)), kind));
        for (const { id, resolve } of batch) resolve(revisions.get(id));
      } catch (error) {
        for (const { reject } of [...batch, ...this.pendingRevisions.splice(0)]) reject(error);
      }
    }
    this.isSendingBatches = false;
  }

  private async queryRevisions(ids: ReadonlySet<number>, kind: BatchKind): Promise<Map<number, TitledApiRevision>> {
    const revisions = new Map<number, TitledApiRevision>();
    const parameters = { ...BATCH_PARAMETERS[kind], revids: [...ids].join('|') };
    for await (const { query, durationMs } of this.api.queryResponses(parameters, PagesSchema)) {
      for (const { title, revisions: part } of query.pages)
        for (const revision of part) revisions.set(revision.revid, { ...revision, title });
      if (kind !== 'metadata') this.batchLimit.update(ids.size, durationMs);
    }
    return revisions;
  }
}
