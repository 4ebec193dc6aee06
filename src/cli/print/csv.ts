import type { SqlValue } from '../../store/query.js';
import { printStream } from './output.js';

/** Prints a row for each item, under the columns' names. */
export async function printCsv<Item>(
  items: readonly Item[],
  columns: Record<string, (item: Item) => SqlValue | undefined>,
): Promise<void> {
  const { serializeCsv: asCsv } = await import('../../research/serialize.js');
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item) ?? null));
  await printStream(asCsv({ columns: Object.keys(columns), rows }));
}
