import type { RequestOptions } from '../view/backend.js';

/** A task that shows no progress for this long is reported as slow. */
const SLOW_AFTER_MS = 1200;

export interface TaskContext extends RequestOptions {
  /** Replaces the task's label, and counts as progress. */
  setLabel(label: string): void;
}

export interface TaskOptions {
  /** Without it, the task is shown only while it is slow. */
  label?: string;
  slowMessage: string;
  onError(error: unknown): void;
}

/** Runs one cancellable task at a time, and tracks what the reader must be told about it. */
export class TaskRunner {
  /** Null while no task runs. `wait` is the cause of a delay. */
  status: { label: string; wait: string } | null = null;
  private controller = new AbortController();

  constructor(private readonly onChange: () => void) {}

  /** Cancels the running task, and starts `work`. `onError` is not called for a task that was cancelled. */
  async run({ label = '', slowMessage, onError }: TaskOptions, work: (context: TaskContext) => Promise<void>) {
    this.cancel();
    const { signal } = this.controller;
    const status = { label, wait: '' };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const setWait = (wait: string): void => {
      clearTimeout(timer);
      if (signal.aborted) return;
      if (wait === '') timer = setTimeout(setWait, SLOW_AFTER_MS, slowMessage);
      status.wait = wait;
      this.onChange();
    };
    const setLabel = (text: string): void => {
      status.label = text;
      setWait('');
    };
    this.status = status;
    setWait('');
    try {
      await work({ signal, setLabel, onWait: (message) => setWait(message ?? '') });
      if (!signal.aborted) this.cancel();
    } catch (error) {
      if (signal.aborted) return;
      this.cancel();
      onError(error);
    }
  }

  cancel(): void {
    this.controller.abort();
    this.controller = new AbortController();
    this.status = null;
    this.onChange();
  }
}
