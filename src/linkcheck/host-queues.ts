import PQueue from 'p-queue';

export type Job = () => Promise<void>;

/** A job costs p-queue over a kilobyte, so further jobs wait in an array. */
const MAX_QUEUE_SIZE = 500;

/** A queue of jobs for each host. Hosts run concurrently. Jobs may add jobs. */
export class HostQueues {
  private readonly queues = new Map<string, { queue: PQueue; backlog: Job[] }>();
  private readonly retries: [string, Job][] = [];
  private readonly nextRound: [string, Job][] = [];
  private readonly failureController = new AbortController();

  /** `getConcurrency` is called once for each host. */
  constructor(private readonly getConcurrency: (host: string) => number) {}

  add(host: string, job: Job): void {
    if (this.failureController.signal.aborted) return;
    const { queue, backlog } = this.queues.get(host) ?? this.createQueue(host);
    if (backlog.length > 0 || queue.size >= MAX_QUEUE_SIZE) backlog.push(job);
    else queue.add(job).catch(this.fail);
  }

  /** Adds a retry, which starts once all queues are empty. */
  addRetry(host: string, job: Job): void {
    this.retries.push([host, job]);
  }

  /** Adds a job that starts once all queues are empty and all retries are done. */
  addToNextRound(host: string, job: Job): void {
    this.nextRound.push([host, job]);
  }

  /** Waits until no job is left. At the first error, it drops the jobs that have not begun and rejects. */
  async drain(): Promise<void> {
    const { signal } = this.failureController;
    const failed = new Promise((resolve) => signal.addEventListener('abort', resolve));
    for (;;) {
      signal.throwIfAborted();
      const busy = Array.from(this.queues.values(), ({ queue }) => queue).filter(
        ({ size, pending }) => size + pending > 0,
      );
      const round = this.retries.length > 0 ? this.retries : this.nextRound;
      if (busy.length > 0) await Promise.race([failed, Promise.all(busy.map((queue) => queue.onIdle()))]);
      else if (round.length === 0) return;
      else for (const [host, job] of round.splice(0)) this.add(host, job);
    }
  }

  private createQueue(host: string): { queue: PQueue; backlog: Job[] } {
    const queue = new PQueue({ concurrency: this.getConcurrency(host) });
    const backlog: Job[] = [];
    queue.addEventListener('next', () => {
      if (queue.size === 0) for (const job of backlog.splice(0, MAX_QUEUE_SIZE)) queue.add(job).catch(this.fail);
    });
    this.queues.set(host, { queue, backlog });
    return { queue, backlog };
  }

  private readonly fail = (error: unknown): void => {
    this.failureController.abort(error);
    for (const { queue, backlog } of this.queues.values()) {
      backlog.length = 0;
      queue.clear();
    }
  };
}
