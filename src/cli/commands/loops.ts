import { formatCount, formatInteger, formatPercent } from '../../format.js';
import type { Loop } from '../../graph/summary.js';
import { createWhereOption } from '../analysis-options.js';
import { createCommand } from '../command.js';
import { readListOptions } from '../list-options.js';
import { type Flags, OFFLINE, toReportOptions } from '../options.js';
import { printCsv } from '../print/csv.js';
import { printResult } from '../print/output.js';
import { formatLoop, formatRankedPages } from '../print/stats.js';

export const loops = createCommand('loops', {
  summary: 'List the loops, the share of walks that ends in each, and where they enter it.',
  examples: ['philo loops --limit 5', 'philo loops --all --limit 3'],
  options: [...OFFLINE, 'from', 'column', 'limit', 'json', 'csv'],
})
  .addOption(createWhereOption())
  .option('--all', 'ignore the target, and list every loop with the entries at each member')
  .action(async (flags: Flags & { all?: boolean }) => {
    const { loops } = await import('../../research/stats.js');
    const result = loops({ ...toReportOptions(flags), ...(await readListOptions(flags)) });
    if (flags.csv) return printLoopsCsv(result);
    printResult(result, flags.json, () =>
      result.length > 0
        ? result.flatMap((loop, index) => [
            ...(index > 0 ? [''] : []),
            formatLoopHeading(loop),
            ...(flags.all ? formatMembers(loop) : formatEntries(loop)),
          ])
        : ['No walk ends in a loop.'],
    );
  });

const printLoopsCsv = (loops: Loop[]): Promise<void> =>
  printCsv(loops, {
    members: (loop) => formatLoop(loop),
    size: (loop) => loop.size,
    walks: (loop) => loop.walks,
    share: (loop) => loop.share,
    main_entry: (loop) => loop.entries[0].title,
    main_entry_walks: (loop) => loop.entries[0].walks,
  });

const formatLoopHeading = ({ share, walks, size }: Loop): string =>
  `${formatPercent(share)} (${formatCount(walks, 'walk')}) end in a loop of ${formatCount(size, 'page')}`;

const formatEntries = (loop: Loop): string[] => [
  `  ${formatLoop(loop)}`,
  `  Entered at ${loop.entries.map(({ title, walks }) => `${title} (${formatInteger(walks)})`).join(', ')}`,
];

/** The loop, and a row for each member with the walks that enter there. */
function formatMembers(loop: Loop): string[] {
  const entries = new Map(loop.entries.map((entry) => [entry.title, entry]));
  const rows = loop.members.map((title) => ({ walks: 0, share: 0, ...entries.get(title), title: `enter at ${title}` }));
  return [`  ${formatLoop(loop)}`, ...formatRankedPages(rows)];
}
