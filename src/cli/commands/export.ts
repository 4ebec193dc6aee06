import { Option } from 'commander';
import type { ExportFormat } from '../../research/export.js';
import { createCommand } from '../command.js';
import { createIntegerParser, type Flags, OFFLINE, toOptions } from '../options.js';
import { printNotice, printStream } from '../print/output.js';

export const exportCommand = createCommand('export', {
  summary: 'Write every page and link for pandas, R, Gephi or Graphviz.',
  examples: [
    'philo export --format csv > pages.csv',
    'philo export --format dot --min-walks 10 | dot -Tsvg > paths.svg',
  ],
  options: [...OFFLINE, 'json'],
})
  .addOption(
    new Option('--format <format>', 'what to write')
      .choices(['csv', 'json', 'graphml', 'dot'])
      .default('csv')
      .conflicts('json'),
  )
  .option('--min-walks <n>', 'leave out pages that fewer walks pass through', createIntegerParser(0))
  .action(async (flags: Flags & { format: ExportFormat; minWalks?: number }) => {
    const { exportPages } = await import('../../research/export.js');
    await printStream(
      exportPages({ ...toOptions(flags), onCaption: printNotice, format: flags.json ? 'json' : flags.format }),
    );
  });
