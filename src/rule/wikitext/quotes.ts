/** A run of apostrophes, and what it toggles. */
export interface Quotes {
  type: 'quotes';
  italic: boolean;
  bold: boolean;
  /** Whether it follows a word of one letter, as in l'''amour''. */
  afterLetter: boolean;
  afterSpace: boolean;
}

/** Parses the run of `length` apostrophes at `offset`. Of four, the first is a real apostrophe. */
export const parseQuotes = (text: string, offset: number, length: number): Quotes => ({
  type: 'quotes',
  italic: length === 2 || length >= 5,
  bold: length >= 3,
  afterLetter:
    length === 4
      ? text[offset - 1] === ' '
      : text[offset - 2] === ' ' && text[offset - 1] > ' ' && text[offset - 1] <= '~',
  afterSpace: length !== 4 && text[offset - 1] === ' ',
});

export function getOpenQuotes(runs: readonly Quotes[]): { italic: boolean; bold: boolean } {
  const open = { italic: false, bold: false };
  for (const run of runs) {
    open.italic = open.italic !== run.italic;
    open.bold = open.bold !== run.bold;
  }
  return open;
}

/**
 * If a line leaves both bold and italics open, MediaWiki reads one bold run as an apostrophe and an italic run.
 * Mutates that run. Returns false if the result depends on text that the reader does not see, such as a template's.
 */
export function balanceQuotes(runs: readonly Quotes[], mayHaveHiddenRuns: boolean): boolean {
  const { italic, bold } = getOpenQuotes(runs);
  if (!italic || !bold) return !mayHaveHiddenRuns || (!italic && !bold);
  const bolds = runs.filter((run) => !run.italic);
  const chosen = bolds.find((run) => run.afterLetter) ?? bolds.find((run) => !run.afterSpace) ?? bolds[0];
  if (chosen) Object.assign(chosen, { italic: true, bold: false });
  return (bolds.length <= 1 && !mayHaveHiddenRuns) || chosen?.afterLetter === true;
}
