import {
  computeOutcomes,
  DEAD_END,
  decodeOutcome,
  getLoopIndex,
  NO_TARGET,
  type Outcome,
  type Outcomes,
  UNKNOWN,
} from '../graph/outcomes.js';
import type { PageRow } from './pages.js';
import type { ResultsFile } from './results-file.js';

/** `outcome`, `distance` and `loop_url`. */
export type OutcomeColumns = [Outcome | null, number | null, string | null];

/** Returns a function for the columns that follow from the links. A loop's URL is the least of its members' URLs. */
export function createOutcomeColumnGetter(
  { outcomeCodes, loops }: Outcomes,
  getUrl: (page: number) => string,
): (page: number) => OutcomeColumns {
  const loopUrls: string[] = [];
  const getLoopUrl = (loop: number): string => {
    loopUrls[loop] ??= loops[loop].map(getUrl).sort()[0];
    return loopUrls[loop];
  };
  return (page) => {
    const loop = getLoopIndex(outcomeCodes[page]);
    return [
      decodeOutcome(outcomeCodes[page]),
      outcomeCodes[page] >= 0 ? outcomeCodes[page] : null,
      loop < 0 ? null : getLoopUrl(loop),
    ];
  };
}

export function updateOutcomeColumns(file: ResultsFile, id: number, columns: OutcomeColumns): void {
  file.prepare('UPDATE pages SET outcome = ?, distance = ?, loop_url = ? WHERE id = ?').run(...columns, id);
}

type AffectedRow = Pick<PageRow, 'id' | 'url' | 'next_url' | 'outcome' | 'distance' | 'loop_url'>;

/** Recomputes the columns of the pages that lead to `urls`. That also takes the pages downstream of them. */
export function updateUpstreamOutcomes(file: ResultsFile, urls: Iterable<string>): void {
  const rows = file
    .prepare<AffectedRow>(
      `WITH RECURSIVE
         upstream (url) AS (
           SELECT value FROM json_each(?) UNION SELECT pages.url FROM upstream JOIN pages ON next_url = upstream.url),
         affected (url) AS (SELECT url FROM upstream UNION SELECT next_url FROM affected JOIN pages USING (url))
       SELECT id, url, next_url, outcome, distance, loop_url FROM affected CROSS JOIN pages USING (url)`,
    )
    .all(JSON.stringify([...urls]));
  const indexes = new Map(rows.map(({ url }, index) => [url, index]));
  const next = Int32Array.from(rows, ({ next_url: url }) => (url === null ? DEAD_END : (indexes.get(url) ?? UNKNOWN)));
  const outcomes = computeOutcomes(next, indexes.get(file.resolveTitle(file.metadata.target)?.url ?? '') ?? NO_TARGET);
  const getColumns = createOutcomeColumnGetter(outcomes, (index) => rows[index].url);
  rows.forEach((row, index) => {
    const [outcome, distance, loop] = getColumns(index);
    if (outcome !== row.outcome || distance !== row.distance || loop !== row.loop_url)
      updateOutcomeColumns(file, row.id, [outcome, distance, loop]);
  });
}
