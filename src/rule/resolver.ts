import type { Destination } from '../titles/destination.js';
import type { SkipReason } from './events.js';
import { decodeRule, type Rule } from './terms.js';

/**
 * Decides which of a page's candidates is its link: the one to the Nth distinct article other than the page itself.
 * `Id` is a title, or a page index in a census.
 */
export class LinkResolver<Id> {
  private readonly earlierArticles: Id[] = [];
  private readonly nth: number;

  constructor(
    private readonly self: Id,
    rule: Rule,
  ) {
    this.nth = decodeRule(rule).nth;
  }

  /**
   * Takes the destination of the next candidate. Returns why that is skipped, or undefined if it is chosen.
   * The next one to be chosen after it is the fallback, which takes over if the chosen link is unlinked.
   */
  checkNext(destination: Destination<Id>): SkipReason | undefined {
    if ('miss' in destination) return destination.miss;
    if (destination.article === this.self) return 'same page';
    if (this.earlierArticles.includes(destination.article)) return 'repeated article';
    if (this.earlierArticles.length + 1 === this.nth) return undefined;
    this.earlierArticles.push(destination.article);
    return 'earlier article';
  }
}

export interface ChosenLink<Link, Id> {
  link: Link;
  article: Id;
}

export interface ResolveOptions<Link, Id> {
  /** The page that has the links. */
  self: Id;
  rule: Rule;
  locate: (link: Link) => Destination<Id> | Promise<Destination<Id>>;
  onSkip?: (link: Link, reason: SkipReason) => void;
}

/** Looks up candidates in turn until one is chosen. Returns null for a dead end. */
export async function resolveLink<Link, Id>(
  candidates: Iterable<Link>,
  { self, rule, locate, onSkip }: ResolveOptions<Link, Id>,
): Promise<ChosenLink<Link, Id> | null> {
  const resolver = new LinkResolver(self, rule);
  for (const link of candidates) {
    const destination = await locate(link);
    const reason = resolver.checkNext(destination);
    if (reason) onSkip?.(link, reason);
    else if ('article' in destination) return { link, article: destination.article };
  }
  return null;
}
