import { UsageError } from '../../errors.js';
import type { ResultSet, SqlParameters, SqlValue } from '../../store/query.js';
import { collectValues } from '../analysis-options.js';
import { createCommand } from '../command.js';
import { type Flags, toOptions } from '../options.js';
import { printStream } from '../print/output.js';
import { formatColumns } from '../print/text.js';

export const query = createCommand('query', {
  summary: 'Run SQL on a database, read-only.',
  examples: [
    'philo query "SELECT * FROM traffic ORDER BY walks DESC LIMIT 10"',
    'philo query "SELECT * FROM walks" --csv',
    'philo query "SELECT step, title FROM paths WHERE start = :start" --param start=Cat',
    'philo query "SELECT url, reason FROM links" --db data/audit.sqlite',
  ],
  options: ['db', 'wiki', 'rule', 'at', 'json', 'csv'],
})
  .argument('<sql>', 'one SELECT statement')
  .option('--param <value>', 'NAME=VALUE for :NAME, or a VALUE for the next ?; repeat it for several', collectValues)
  .action(async (sql: string, { param = [], ...flags }: Flags & { param?: string[] }) => {
    const [{ streamQueryText }, { serializeCsv, serializeJson }, { LINKS_FORMAT }] = await Promise.all([
      import('../../research/query.js'),
      import('../../research/serialize.js'),
      import('../../linkcheck/store.js'),
    ]);
    const serialize = (flags.json && serializeJson) || (flags.csv && serializeCsv) || serializeTable;
    const options = { ...toOptions(flags), params: parseParameters(param, sql) };
    await printStream(streamQueryText(sql, serialize, options, LINKS_FORMAT));
  });

/** An argument is named only if `sql` has a placeholder of that name, so that `E=mc2` can be the value for a `?`. */
function parseParameters(args: string[], sql: string): SqlParameters {
  const placeholders = new Set(sql.match(/(?<=[:@$?])[\p{L}\d_]+/gu));
  const parsedArgs = args.map((arg) => {
    const [, name, value] = /^[:@$]?([^=]+)=(.*)$/s.exec(arg) ?? [];
    return placeholders.has(name) ? { name, value: parseValue(value) } : { name: null, value: parseValue(arg) };
  });
  if (parsedArgs.every(({ name }) => name === null)) return parsedArgs.map(({ value }) => value);
  const parameters = new Map<string, SqlValue>();
  for (const [index, { name, value }] of parsedArgs.entries()) {
    if (name === null) throw new UsageError(`--param ${args[index]} names no placeholder of the query.`);
    if (parameters.has(name)) throw new UsageError(`--param sets "${name}" twice.`);
    parameters.set(name, value);
  }
  return Object.fromEntries(parameters);
}

/** Only a number in its shortest form becomes a number, so `007` and `1.50` stay text. */
const parseValue = (text: string): SqlValue =>
  Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;

function* serializeTable({ columns, rows }: ResultSet): Generator<string> {
  const layout = { isNumber: (cell: SqlValue) => typeof cell === 'number', hasHeading: true };
  for (const line of formatColumns<SqlValue>(Iterator.concat([columns], rows), layout)) yield `${line}\n`;
}
