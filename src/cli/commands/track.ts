import { join } from 'node:path';
import { formatInteger } from '../../format.js';
import type { HistoryEvent } from '../../graph/timeline.js';
import { createCommand, createInterruptSignal, EXIT, failUntilComplete } from '../command.js';
import { createIntegerParser, type Flags, parseNonEmpty, toOptions } from '../options.js';
import { formatChange } from '../print/history.js';
import {
  createOutputError,
  formatError,
  printLines,
  printNotice,
  printProgress,
  writeStdout,
} from '../print/output.js';
import { createMinShareOption } from './history.js';

interface TrackFlags extends Flags {
  data?: string;
  verbose?: boolean;
}

export const track = createCommand('track', {
  summary: 'Measure several wikis, and keep a site and a feed of them up to date.',
  examples: ['philo track sample', 'philo track en de fr --out site --contact you@example.org    # daily, from cron'],
  options: ['target', 'rule', 'contact', 'rate'],
})
  .argument('<wiki...>', 'language codes, URLs, dump files, or "sample"')
  .option('--count <n>', "random starts, drawn in a wiki's first run (default: 500)", createIntegerParser(1, 1e6))
  .option('--out <directory>', 'where to write the site (default: site)', parseNonEmpty)
  .option('--data <directory>', 'where the databases are kept (default: data)', parseNonEmpty)
  .addOption(createMinShareOption())
  .option('--since <date>', 'fill in the past back to this day or time, in UTC')
  .option('--base-url <url>', "the site's public URL, for absolute links in the feed")
  .option('--json', 'print each new change as a line of JSON')
  .option('--verbose', 'print progress and notices even if stderr is not a terminal')
  .action(async (wikis: string[], flags: TrackFlags) => {
    const signal = createInterruptSignal();
    const { track } = await import('../../track/track.js');
    // cron mails whatever is printed, on stderr too.
    const isVerbose = flags.verbose || process.stderr.isTTY;
    const report = await failUntilComplete(() =>
      track(wikis, {
        ...toOptions(flags),
        directory: flags.data,
        signal,
        onNotice: isVerbose ? printNotice : undefined,
        onProgress: ({ stage, done, total }, wiki) =>
          isVerbose && printProgress(null, () => `${wiki}: ${stage} ${formatInteger(done)}/${formatInteger(total)}`),
        onFailure: (error, wiki) => printNotice(`${wiki}: ${formatError(error)}`, 'red'),
        onAlert: (event, wiki) => printAlert(event, wiki, flags),
      }),
    );
    if (isVerbose) printNotice(`Wrote ${join(report.out, 'index.html')}.`);
    if (report.wikis.some(({ error }) => error)) process.exitCode = EXIT.failed;
    else if (report.wikis.some(({ alerts }) => alerts.length > 0)) process.exitCode = EXIT.alert;
  });

/** Resolves once stdout has taken the text, so that a closed pipe loses no alert. */
function printAlert(event: HistoryEvent, wiki: string, { json }: TrackFlags): Promise<void> {
  const [heading, ...details] = formatChange(event, '');
  if (json) writeStdout(`${JSON.stringify({ wiki, ...event })}\n`);
  else printLines([`${wiki}  ${heading}`, ...details, '']);
  return new Promise((resolve, reject) =>
    process.stdout.write('', (error) => (error ? reject(createOutputError(error)) : resolve())),
  );
}
