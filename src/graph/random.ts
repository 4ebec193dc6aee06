/** A SplitMix32 generator of numbers from 0 to 1. */
export function createSeededRandom(seed: number): () => number {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const firstMix = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const secondMix = Math.imul(firstMix ^ (firstMix >>> 15), 0x735a2d97);
    return ((secondMix ^ (secondMix >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** The integers below `size` in random order: a lazy Fisher-Yates shuffle, whose memory grows only with the number consumed. */
export function* shuffleIndexes(size: number, random: () => number = Math.random): Generator<number, undefined> {
  const swapped = new Map<number, number>();
  for (let index = 0; index < size; index++) {
    const swapIndex = index + Math.floor(random() * (size - index));
    yield swapped.get(swapIndex) ?? swapIndex;
    swapped.set(swapIndex, swapped.get(index) ?? index);
    swapped.delete(index);
  }
}
