import { join } from 'node:path';
import { createCommand, createInterruptSignal } from '../command.js';
import { type Flags, OFFLINE, parseNonEmpty, toOptions } from '../options.js';
import { printNotice, printResult } from '../print/output.js';

export const report = createCommand('report', {
  summary: 'Write the explorer, its figures and its methods as files to publish.',
  examples: ['philo report', 'philo report --db data/en.sqlite --db data/de.sqlite --out site/philosophy'],
  options: [...OFFLINE.filter((name) => name !== 'db'), 'json'],
})
  .option(
    '--db <file>',
    'the database (default: in data/); repeat it for an overview of several, each with its own report',
    (path: string, earlier: string[] = []) => [...earlier, parseNonEmpty(path)],
  )
  .option('--out <directory>', 'where to write (default: report)', parseNonEmpty)
  .option('--offline', 'leave out the buttons that follow an article on the live wiki')
  .action(
    async ({
      db: [db, ...compare] = [],
      ...flags
    }: Omit<Flags, 'db'> & { db?: string[]; out?: string; offline?: boolean }) => {
      const { writeReportAsync } = await import('../../explorer/report/report.js');
      const options = { ...toOptions(flags), db, compare, onCaption: printNotice };
      printResult(await writeReportAsync(options, createInterruptSignal()), flags.json, ({ out, files }) =>
        files.map((name) => join(out, name)),
      );
    },
  );
