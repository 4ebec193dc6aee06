import type { TemplateCall, TemplateUse } from '../events.js';

const MAX_CALLS = 200;

/** Records a page's template calls in order. */
export class TemplateLog {
  hasAssumedBox = false;
  private readonly calls: TemplateCall[] = [];
  private snapshot: TemplateUse | undefined;

  /** Returns false if the log is full. */
  add(call: TemplateCall): boolean {
    if (this.calls.length >= MAX_CALLS) return false;
    this.calls.push(call);
    this.hasAssumedBox ||= call.isAssumedBox;
    this.snapshot = undefined;
    return true;
  }

  /** Returns the calls so far. Later calls do not change the result. */
  getSnapshot(): TemplateUse {
    this.snapshot ??= {
      templateCalls: this.calls.slice(),
      templates: listNames(this.calls),
      assumedBoxes: this.hasAssumedBox ? listNames(this.calls.filter((call) => call.isAssumedBox)) : [],
    };
    return this.snapshot;
  }
}

const listNames = (calls: readonly TemplateCall[]): string[] =>
  calls.map(({ name }) => name).filter((name, index, names) => names.indexOf(name) === index);
