import type { PageRecord } from '../graph/page.js';
import type { Candidate } from '../rule/rule.js';
import { listParameterNames } from '../rule/wikitext/templates.js';

/** `Name` or `Name|parameter`: one use of a template that a comparison with a rendered page can clear. */
export type TemplateKey = string;

const getTemplateName = (key: TemplateKey): string => key.split('|')[0];

/**
 * What one run has learned about templates by comparing links from wikitext with the rendered pages. An assumed box may
 * write prose, perhaps only when it is given some parameter, and then the link after it is wrong.
 */
export class TemplateChecks {
  private readonly pendingChecks = new Map<TemplateKey, Promise<unknown>>();
  /** Keys that preceded a correct link. */
  private readonly clearedKeys = new Set<TemplateKey>();
  private readonly distrustedNames = new Set<string>();
  private distrustsAll = false;

  /** `suspectNames` are known templates that need a check all the same. */
  constructor(private readonly suspectNames: ReadonlySet<string> = new Set()) {}

  /** Returns the keys of the templates before `link` that need a check, or with `includeAll`, of all of them. */
  listKeys(link: Candidate, includeAll: boolean): TemplateKey[] {
    return (link.templateCalls ?? [])
      .filter(({ name, isAssumedBox }) => includeAll || isAssumedBox || this.suspectNames.has(name))
      .flatMap((call) => [call.name, ...listParameterNames(call).map((parameter) => `${call.name}|${parameter}`)]);
  }

  /** Whether a link after these templates may be taken from wikitext. */
  isTrusted(names: readonly string[] = []): boolean {
    return !this.distrustsAll && !names.some((name) => this.distrustedNames.has(name));
  }

  distrust(names: readonly string[]): void {
    for (const name of names) this.distrustedNames.add(name);
  }

  /**
   * Waits for pending checks of `keys`. If one is still not cleared, it returns the result of `check`, which must render
   * the page and call `recordMatch` or `recordMismatch`.
   */
  async checkOnce<Result>(keys: readonly TemplateKey[], check: () => Promise<Result>): Promise<Result | undefined> {
    for (;;) {
      const unclearedKeys = this.filterUncleared(keys);
      if (unclearedKeys.length === 0 || !this.isTrusted(keys)) return undefined;
      const pendingChecks = unclearedKeys.map((key) => this.pendingChecks.get(key));
      if (pendingChecks.includes(undefined)) return this.trackCheck(unclearedKeys, check());
      await Promise.all(pendingChecks);
    }
  }

  recordMatch({ templates }: PageRecord, keys: readonly TemplateKey[]): void {
    for (const key of keys.concat(templates ?? [])) this.clearedKeys.add(key);
  }

  /** Distrusts and returns the templates that may be the cause. Null means that the cause is not a template. */
  recordMismatch({ templates }: PageRecord, keys: readonly TemplateKey[]): string[] | null {
    const names = templates ?? [];
    const suspects = [this.filterUncleared(keys), this.filterUncleared(names), names].find(({ length }) => length > 0);
    const causes = suspects ? [...new Set(suspects.map(getTemplateName))] : null;
    this.distrust(causes ?? []);
    this.distrustsAll ||= !causes;
    return causes;
  }

  private filterUncleared(keys: readonly TemplateKey[]): readonly TemplateKey[] {
    return keys.filter((key) => !this.clearedKeys.has(key));
  }

  /** If the check fails or is inconclusive, the next page with one of its keys is checked. */
  private trackCheck<Result>(keys: readonly TemplateKey[], result: Promise<Result>): Promise<Result> {
    const settled = Promise.allSettled([result]).then(() => keys.map((key) => this.pendingChecks.delete(key)));
    for (const key of keys) this.pendingChecks.set(key, settled);
    return result;
  }
}
