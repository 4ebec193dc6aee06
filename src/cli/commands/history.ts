import { Option } from 'commander';
import { UsageError } from '../../errors.js';
import { formatCount, formatInteger } from '../../format.js';
import { describeCoverage } from '../../graph/timeline-text.js';
import type { HistoryProgress } from '../../history/span.js';
import { createCommand, createInterruptSignal, EXIT } from '../command.js';
import { type Flags, LIVE, parseNonNegativeNumber, toOptions } from '../options.js';
import { printCsv } from '../print/csv.js';
import { formatHistory, formatHistoryHeading, formatPageHistory } from '../print/history.js';
import { printNotice, printProgress, printResult } from '../print/output.js';
import { createTimeEstimator } from '../print/time-left.js';
import { createWalkProgressPrinter } from '../print/walk-progress.js';

interface HistoryFlags extends Flags {
  since?: string;
  minShare?: number;
}

export const createMinShareOption = (): Option =>
  new Option(
    '--min-share <percent>',
    'show edits that move the share by this many points, and follow pages with as many of the walks (default: 5)',
  ).argParser(parseNonNegativeNumber);

export const history = createCommand('history', {
  summary: "The share over time and the edits that moved it, or one page's first links.",
  examples: ['philo history --wiki sample', 'philo history --since 2024-01-01', 'philo history Awareness'],
  options: [...LIVE, 'maxAge', 'json', 'csv'],
})
  .argument('[title...]', 'a title, with or without quotes, or a URL; without one, the walk file')
  .option('--since <date>', 'a day or a time, in UTC (default: a year ago)')
  .addOption(createMinShareOption())
  .action((words: string[], flags: HistoryFlags) =>
    words.length === 0 ? printFileHistory(flags) : printPageHistory(words.join(' '), flags),
  );

async function printFileHistory(flags: HistoryFlags): Promise<void> {
  const signal = createInterruptSignal();
  const { history } = await import('../../history/history.js');
  const report = await history({
    ...toOptions(flags),
    signal,
    onProgress: createProgressPrinter(),
    onWalkProgress: createWalkProgressPrinter(),
  });
  if (flags.csv) {
    printNotice([formatHistoryHeading(report), ...describeCoverage(report)].join('\n'));
    await printCsv(report.series, {
      time: ({ time }) => time,
      share: ({ share }) => share,
      unknown: ({ unknown }) => unknown,
    });
  } else printResult(report, flags.json, formatHistory);
  signal.throwIfAborted();
  if (report.failure === null) return;
  printNotice(`${report.failure}\nRun the same command to continue.`, 'red');
  process.exitCode = EXIT.failed;
}

async function printPageHistory(title: string, flags: HistoryFlags): Promise<void> {
  if (flags.minShare !== undefined || flags.target !== undefined)
    throw new UsageError("--min-share and --target are for a walk file's history. Leave them out, or the title.");
  const signal = createInterruptSignal();
  const { pageHistory } = await import('../../history/page-history.js');
  const report = await pageHistory(title, { ...toOptions(flags), signal, onProgress: createProgressPrinter() });
  if (!flags.csv) return printResult(report, flags.json, formatPageHistory);
  printNotice(formatPageHistory(report)[0]);
  await printCsv(report.changes, {
    time: ({ time }) => time,
    from: ({ from }) => from,
    to: ({ to }) => to,
    until: ({ until }) => until,
    edited: ({ edited }) => edited,
    revision: ({ revision }) => revision,
    user: ({ user }) => user,
    summary: ({ summary }) => summary,
    diff_url: ({ diffUrl }) => diffUrl,
    cause: ({ cause }) => cause,
  });
}

function createProgressPrinter(): (state: HistoryProgress) => void {
  const estimateTimeLeft = createTimeEstimator();
  return ({ done, total, titles, fraction }) => {
    const timeLeft = estimateTimeLeft(fraction).replace('·', '· at least');
    printProgress(
      fraction,
      () =>
        `${formatInteger(done)}/${formatInteger(total)} revisions read · ${formatCount(titles, 'title')}${timeLeft}`,
    );
  };
}
