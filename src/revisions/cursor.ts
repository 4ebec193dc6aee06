import type { ChangeCause } from '../graph/timeline.js';
import { MAX_KEY, PRESENT_KEY, type RevisionKey } from '../sources/revision.js';

/** A point in the wiki's past. Every lookup narrows `end` to the key at which its result stops being valid. */
export class Cursor {
  /** What happens at `end`, and to which page. */
  cause: ChangeCause = 'unknown';
  edited: string | null = null;

  constructor(
    readonly key: RevisionKey,
    public end: RevisionKey = key,
  ) {}

  narrow(key: RevisionKey | undefined, edited: string, cause: ChangeCause = 'edit'): void {
    if (key === undefined || key <= this.key || key >= this.end) return;
    this.end = key;
    this.edited = edited;
    this.cause = cause;
  }
}

export const createPresentCursor = (): Cursor => new Cursor(PRESENT_KEY, MAX_KEY);
