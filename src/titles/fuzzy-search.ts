/** Letters that Unicode does not decompose into a base letter and an accent, and punctuation that keyboards lack. */
const REPLACEMENTS: Record<string, string> = {
  ...{ ł: 'l', ø: 'o', đ: 'd', ð: 'd', ħ: 'h', ı: 'i', ς: 'σ', ß: 'ss', æ: 'ae', œ: 'oe', þ: 'th' },
  ...{ '–': '-', '—': '-', '’': "'", ʻ: "'" },
};
/** No letter with case or an accent lies between this code point and the East Asian scripts. */
const MAX_FOLDED_CODE_POINT = 0x2dff;
/** A title's first letters may have only one typo, since two would match a large part of any index. */
const SINGLE_TYPO_PREFIX_LENGTH = 5;
const MAX_COMPLETIONS = 50;
export const MAX_SUGGESTIONS = 5;
/** Scripts in which titles have no spaces between their words. Korean joins the parts of compound nouns. */
const UNSPACED_SCRIPT =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;

/** Removes case and accents: "Łódź" and "LODZ" both give "lodz". */
export function foldText(text: string): string {
  const lowerCase = text.toLowerCase();
  if (!/[^ -~]/.test(lowerCase)) return lowerCase;
  const unaccented = lowerCase.normalize('NFD').replace(/[\u0300-\u036f]/g, '');
  return unaccented.normalize('NFC').replace(/[^ -~]/g, (letter) => REPLACEMENTS[letter] ?? letter);
}

/** Returns the words of a text, without the punctuation between them. */
export const splitWords = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Whether `text` is in a script without spaces, so that it can be a word anywhere in a title. */
export const isUnspaced = (text: string): boolean => UNSPACED_SCRIPT.test(text);

/**
 * Returns the `limit` titles that are most similar to `query`, ignoring case and accents, in the order of
 * `createMatchers`. Among equals, the greater weight comes first, and then the shorter title.
 */
export function findSimilarTitles(
  query: string,
  titles: Iterable<string>,
  limit = MAX_SUGGESTIONS,
  getWeight: (title: string) => number = () => 0,
): string[] {
  const matchers = createMatchers(foldText(query.trim()));
  const tiers = matchers.map(() => new Set<string>());
  for (const title of titles) {
    const folded = foldText(title);
    tiers[matchers.findIndex((matches) => matches(folded))]?.add(title);
  }
  const sortTier = (tier: Set<string>) =>
    [...tier]
      .map((title) => ({ title, weight: getWeight(title) }))
      .sort((a, b) => b.weight - a.weight || a.title.length - b.title.length || (a.title < b.title ? -1 : 1))
      .map(({ title }) => title);
  return tiers.values().flatMap(sortTier).take(limit).toArray();
}

/** Returns tests for a folded title, from the closest kind of match to the loosest. */
function createMatchers(query: string): ((title: string) => boolean)[] {
  if (query === '') return [];
  const queryTypos = TypoCounter.create(query);
  const terms = splitWords(query).map((word) => ({
    word,
    typos: TypoCounter.create(word),
    unspaced: isUnspaced(word),
  }));
  const hasWords = (title: string, matches: (titleWord: string, term: (typeof terms)[number]) => boolean): boolean => {
    const titleWords = splitWords(title);
    return terms.length > 0 && terms.every((term) => titleWords.some((titleWord) => matches(titleWord, term)));
  };
  const hasSubstrings = (title: string): boolean => terms.every(({ word }) => title.includes(word));
  return [
    (title) => title === query,
    (title) => title.startsWith(query),
    (title) =>
      hasSubstrings(title) && hasWords(title, (titleWord, { word, unspaced }) => unspaced || titleWord === word),
    (title) => queryTypos.append(title)?.count === 1,
    (title) => queryTypos.append(title)?.count === 2,
    (title) =>
      hasSubstrings(title) &&
      hasWords(title, (titleWord, { word, unspaced }) => unspaced || titleWord.startsWith(word)),
    (title) => hasWords(title, (titleWord, { typos }) => typos.append(titleWord)?.count !== undefined),
  ];
}

/** Returns the first title that is not less than `text`, in code point order, which is also UTF-8 byte order. */
export type SeekTitle = (text: string) => string | undefined;

/**
 * Searches a sorted index that is too large to scan, as if it were a trie. Returns the titles that equal `query`, begin
 * with it or have a typo, for `findSimilarTitles` to rank. With `maxTypos` 0, returns only the titles that differ in
 * case or accents. 2 is far slower than 1.
 */
export function searchTitleIndex(query: string, seek: SeekTitle, maxTypos = 1): string[] {
  const folded = foldText(query.trim());
  const results: string[] = [];
  const visitNode = (prefix: string, typos: TypoCounter, firstTitle: string): void => {
    if (firstTitle === prefix && typos.count !== undefined) results.push(prefix);
    if (typos.count === 0 && maxTypos > 0) results.push(...iterateCompletions(prefix, seek).take(MAX_COMPLETIONS));
    for (const [letter, title] of iterateChildren(prefix, firstTitle, typos.listAllowedLetters(), seek)) {
      const childTypos = typos.append(foldText(letter));
      if (childTypos) visitNode(prefix + letter, childTypos, title);
    }
  };
  const firstTitle = folded === '' ? undefined : seek('');
  if (firstTitle !== undefined) visitNode('', TypoCounter.create(folded, maxTypos), firstTitle);
  return results;
}

/** Yields each letter that follows `prefix` in some title, with the first such title. It seeks only to `allowedLetters`. */
function* iterateChildren(
  prefix: string,
  firstTitle: string,
  allowedLetters: string[] | undefined,
  seek: SeekTitle,
): Generator<[letter: string, title: string]> {
  const codePoints = allowedLetters?.flatMap(unfoldLetter);
  for (let title = firstTitle === prefix ? seek(`${prefix}\x01`) : firstTitle; title?.startsWith(prefix);) {
    const codePoint = title.codePointAt(prefix.length) ?? 0;
    yield [String.fromCodePoint(codePoint), title];
    const next = codePoints ? Math.min(...codePoints.filter((other) => other > codePoint)) : codePoint + 1;
    title = next > 0x10ffff ? undefined : seek(prefix + String.fromCodePoint(next));
  }
}

function* iterateCompletions(prefix: string, seek: SeekTitle): Generator<string> {
  for (let title = seek(prefix); title?.startsWith(prefix); title = seek(`${title}\x01`)) yield title;
}

let codePointsByLetter: Map<string, number[]> | undefined;

/** Returns the code points that fold to `letter`: for "e", also E, é, É and so on; for '', the combining accents. */
function unfoldLetter(letter: string): number[] {
  codePointsByLetter ??= Map.groupBy(Array(MAX_FOLDED_CODE_POINT + 1).keys(), (codePoint) =>
    foldText(String.fromCodePoint(codePoint)).charAt(0),
  );
  return codePointsByLetter.get(letter) ?? [letter, letter.toUpperCase()].map((form) => form.codePointAt(0) ?? 0);
}

/**
 * The Damerau-Levenshtein distance between a query and a title that is appended letter by letter. A query of three
 * letters may have one typo, and a query of eight may have two. Instances are immutable.
 */
class TypoCounter {
  private constructor(
    private readonly query: string,
    private readonly maxTypos: number,
    /** Entry n is the distance between the appended letters and the query's first n. */
    private readonly row: readonly number[],
    private readonly previousRow: readonly number[] = [],
    private readonly lastLetter = '',
  ) {}

  static create(query: string, maxTypos = 2): TypoCounter {
    const maxForLength = query.length < 3 ? 0 : query.length < 8 ? 1 : 2;
    return new TypoCounter(query, Math.min(maxTypos, maxForLength), [...Array(query.length + 1).keys()]);
  }

  /** The distance between the appended letters and the whole query; undefined if it is over `maxTypos`. */
  get count(): number | undefined {
    const count = this.row[this.query.length];
    return count <= this.maxTypos ? count : undefined;
  }

  /** Returns undefined once no title with this prefix can match. */
  append(letters: string): TypoCounter | undefined {
    let counter: TypoCounter | undefined = this;
    for (let index = 0; counter && index < letters.length; index++) counter = counter.appendLetter(letters[index]);
    return counter;
  }

  /** Returns the letters that may come next, with '' for a combining accent; undefined if any letter may. */
  listAllowedLetters(): string[] | undefined {
    if (this.append('\0')) return undefined;
    const getLetter = (index: number): string => [...this.query.slice(index, index + 2)][0] ?? '';
    return ['', ...this.row.flatMap((count, index) => (count <= this.maxTypos ? getLetter(index) : []))];
  }

  private appendLetter(letter: string): TypoCounter | undefined {
    const { query, maxTypos, row, previousRow, lastLetter } = this;
    const nextRow = [row[0] + 1];
    let minCount = nextRow[0];
    for (let i = 0; i < query.length; i++) {
      const transposed = letter === query[i - 1] && lastLetter === query[i] ? previousRow[i - 1] + 1 : maxTypos + 1;
      nextRow.push(Math.min(row[i] + Number(letter !== query[i]), row[i + 1] + 1, nextRow[i] + 1, transposed));
      minCount = Math.min(minCount, nextRow[i + 1]);
    }
    const allowedCount = nextRow[0] <= SINGLE_TYPO_PREFIX_LENGTH ? Math.min(maxTypos, 1) : maxTypos;
    return minCount > allowedCount ? undefined : new TypoCounter(query, maxTypos, nextRow, row, letter);
  }
}
