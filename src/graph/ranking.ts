/** The indexes of the `limit` highest positive values, highest first. Ties go to the lower index. */
export function selectTopIndexes(
  values: ArrayLike<number>,
  limit: number,
  accept?: (index: number) => boolean,
): number[] {
  let candidates: number[] = [];
  let threshold = 0;
  const pruneCandidates = (): void => {
    candidates = candidates.sort((a, b) => values[b] - values[a] || a - b).slice(0, limit);
    if (candidates.length === limit) threshold = values[candidates[limit - 1]];
  };
  for (let index = 0; index < values.length; index++) {
    if (values[index] <= threshold || (accept && !accept(index))) continue;
    if (candidates.push(index) >= 2 * limit + 1000) pruneCandidates();
  }
  pruneCandidates();
  return candidates;
}

/** The `limit` items with the highest positive scores, highest first. Ties go to the earlier item. */
export const selectTopItems = <Item>(items: readonly Item[], limit: number, getScore: (item: Item) => number): Item[] =>
  selectTopIndexes(items.map(getScore), limit).map((index) => items[index]);
