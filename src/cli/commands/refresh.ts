import { formatCount } from '../../format.js';
import { createCommand, createInterruptSignal, EXIT } from '../command.js';
import { createIntegerParser, type Flags, LIVE, toOptions } from '../options.js';
import { formatDiff } from '../print/diff.js';
import { printNotice, printResult } from '../print/output.js';
import { createWalkProgressPrinter, printFailures } from '../print/walk-progress.js';

export const refresh = createCommand('refresh', {
  summary: 'Read again what has changed on the wiki, and name the edits that did it.',
  examples: ['philo refresh --db data/en.sqlite --contact you@example.org'],
  options: [...LIVE, 'quick', 'noQuick', 'listed', 'allPages', 'limit', 'json'],
})
  .option('--seed <n>', 'repeat the spot checks', createIntegerParser(0))
  .action(async (flags: Flags) => {
    const signal = createInterruptSignal();
    const { refresh } = await import('../../measure/refresh.js');
    const report = await refresh({ ...toOptions(flags), signal, onProgress: createWalkProgressPrinter() });
    printNotice(
      `Asked about ${formatCount(report.checked, 'title')}, and read ${formatCount(report.pagesRead, 'page')}.`,
    );
    printResult(report, flags.json, formatDiff);
    printFailures(report.failures);
    if (!report.complete) process.exitCode = EXIT.failed;
  });
