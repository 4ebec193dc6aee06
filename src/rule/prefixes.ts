/** Returns a prefix of a page's wikitext that is at least `length` long and ends with a line. */
export type PrefixReader = (length: number) => { text: string; isComplete: boolean; length: number };

/**
 * Parses ever longer prefixes of a page while the caller consumes items. The first link is nearly always in the first
 * prefix, and doubling keeps the worst case linear. The items of a prefix must be the first items of the complete text.
 */
export function* readPrefixes<Item>(
  readPrefix: PrefixReader,
  parsePrefix: (text: string, isComplete: boolean) => Iterable<Item>,
): Generator<Item, undefined> {
  let yieldedCount = 0;
  for (let minLength = 0; ;) {
    const { text, isComplete, length } = readPrefix(minLength);
    let itemCount = 0;
    for (const item of parsePrefix(text, isComplete)) {
      if (++itemCount <= yieldedCount) continue;
      yieldedCount = itemCount;
      yield item;
    }
    if (isComplete) return;
    minLength = length * 2;
  }
}
