import { UsageError } from '../errors.js';
import { formatCount } from '../format.js';
import { EXIT } from './command.js';
import { printNotice } from './print/output.js';

const MAX_TITLES_SHOWN = 10;

interface ListFlags {
  from?: string;
  column?: string;
}

/** Returns the titles in the file that `--from` names, or undefined without that flag. */
export async function readListedTitles({ from, column }: ListFlags): Promise<string[] | undefined> {
  if (from === undefined && column !== undefined) throw new UsageError('--column needs a table, given with --from.');
  if (from === undefined) return undefined;
  const { readTitleList } = await import('./title-list.js');
  return readTitleList(from, { column, onNotice: printNotice });
}

/** Returns the library's options for `--from`. Titles that the database lacks are reported, and fail the command. */
export async function readListOptions(flags: ListFlags): Promise<{ titles?: string[]; onMissing?: typeof onMissing }> {
  const titles = await readListedTitles(flags);
  return titles ? { titles, onMissing } : {};
}

function onMissing(titles: readonly string[], path: string): void {
  const shown = `"${titles.slice(0, MAX_TITLES_SHOWN).join('", "')}"${titles.length > MAX_TITLES_SHOWN ? ', …' : ''}`;
  printNotice(`Not counted, because ${path} lacks ${formatCount(titles.length, 'listed title')}: ${shown}.`, 'red');
  process.exitCode = EXIT.failed;
}
