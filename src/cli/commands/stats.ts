import { UsageError } from '../../errors.js';
import { formatInteger } from '../../format.js';
import type { FileStats, GroupStats } from '../../research/stats.js';
import type { SqlValue } from '../../store/query.js';
import { collectValues, createBinWidthOption, createWhereOption } from '../analysis-options.js';
import { createCommand } from '../command.js';
import { readListOptions } from '../list-options.js';
import { type Flags, parseNonEmpty, toOptions, toReportOptions } from '../options.js';
import { printCsv } from '../print/csv.js';
import { printResult } from '../print/output.js';
import { createStatsHeader, formatLoop, formatStats, formatStatsComparison, formatStatsRow } from '../print/stats.js';
import { formatTable } from '../print/text.js';

export const stats = createCommand('stats', {
  summary: 'Show the share that reaches the target, path lengths, loops and dead ends.',
  examples: [
    'philo stats',
    'philo stats --db data/en.sqlite --target Science --json',
    `philo stats --by "title LIKE 'List of %'"`,
    'philo stats data/en.sqlite data/de.sqlite',
  ],
  options: ['wiki', 'target', 'rule', 'at', 'allPages', 'listed', 'from', 'column', 'json', 'csv'],
})
  .argument('[file...]', 'databases to show side by side')
  .option('--db <file>', 'the database (default: in data/); repeat it for several', collectValues)
  .addOption(createWhereOption())
  .option('--by <expression>', 'group the starts by this SQL expression over the table "pages"', parseNonEmpty)
  .addOption(createBinWidthOption().conflicts('csv'))
  .action(
    async (
      files: string[],
      { db = [], by, ...flags }: Omit<Flags, 'db'> & { db?: string[]; by?: string; binWidth?: number },
    ) => {
      if (files.length > 0 && db.length > 0) throw new UsageError('Name the files without --db.');
      const paths = [...files, ...db];
      const { statsBy, statsOfFiles } = await import('../../research/stats.js');
      const printsCaption = flags.csv || (by !== undefined && !flags.json);
      const options = {
        ...(printsCaption ? toReportOptions(flags) : toOptions(flags)),
        ...(await readListOptions(flags)),
      };
      if (by !== undefined) {
        if (paths.length > 1) throw new UsageError('--by groups the starts of one file.', { hint: 'Name only one.' });
        const groups = statsBy(by, { ...options, db: paths[0] });
        if (flags.csv) return printCsv(groups, { group: (stats) => stats.group, ...CSV_COLUMNS });
        return printResult(groups, flags.json, formatGroups);
      }
      const results = statsOfFiles(paths, options);
      if (flags.csv) return printCsv(results, CSV_COLUMNS);
      if (results.length > 1) return printResult(results, flags.json, formatStatsComparison);
      const { db: _, ...stats } = results[0];
      printResult(files.length > 0 ? results : stats, flags.json, () => formatStats(stats));
    },
  );

function formatGroups(groups: GroupStats[]): string[] {
  const rows = groups.map((stats) => [
    formatInteger(stats.walks + stats.unfinished),
    ...formatStatsRow(stats, String(stats.group ?? 'NULL')),
  ]);
  return formatTable([['starts', ...createStatsHeader('group')], ...rows], 3);
}

const CSV_COLUMNS: Record<string, (stats: FileStats) => SqlValue | undefined> = {
  db: (stats) => stats.db,
  wiki: (stats) => stats.wiki,
  rule: (stats) => stats.rule,
  target: (stats) => stats.target,
  basis: (stats) => stats.basis,
  date: (stats) => stats.asOf ?? stats.dates?.[1],
  unconfirmed: (stats) => Number(stats.unconfirmed),
  walks: (stats) => stats.walks,
  unfinished: (stats) => stats.unfinished,
  reached: (stats) => stats.reached,
  loop: (stats) => stats.loop,
  dead_end: (stats) => stats.deadEnd,
  share: (stats) => stats.share,
  low: (stats) => stats.interval?.[0],
  high: (stats) => stats.interval?.[1],
  mean: (stats) => stats.mean,
  median: (stats) => stats.median,
  p90: (stats) => stats.p90,
  longest: (stats) => stats.longest,
  gateway: (stats) => stats.gateway?.title,
  gateway_share: (stats) => stats.gateway?.share,
  main_loop: ({ loops: [loop] }) => loop && formatLoop(loop),
  main_loop_share: ({ loops: [loop] }) => loop?.share,
};
