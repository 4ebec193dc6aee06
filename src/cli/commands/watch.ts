import { InvalidArgumentError } from 'commander';
import type { HistoryEvent } from '../../graph/timeline.js';
import { createCommand, createInterruptSignal } from '../command.js';
import { type Flags, toOptions } from '../options.js';
import { formatChange } from '../print/history.js';
import { printLines, writeStdout } from '../print/output.js';
import { createMinShareOption } from './history.js';

const EXIT_ALERT = 3;
const SECONDS_PER_UNIT = { s: 1, m: 60, h: 3600, d: 86_400 };

function parseDuration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([smhd])$/.exec(text.trim().toLowerCase()) ?? [];
  if (amount === undefined) throw new InvalidArgumentError('Give a time such as 30s, 5m or 2h.');
  return Number(amount) * SECONDS_PER_UNIT[unit as keyof typeof SECONDS_PER_UNIT];
}

export const watch = createCommand('watch', {
  summary: 'Say nothing until an edit moves the share.',
  examples: ['philo watch --every 10m', 'philo watch --once --db data/en.sqlite    # for cron'],
  options: ['wiki', 'db', 'rule', 'contact', 'rate'],
})
  .option('--every <time>', 'how often to check, such as 30s, 5m or 2h (default: 5m)', parseDuration)
  .option('--once', 'check once; exit with 3 if an edit was printed')
  .addOption(createMinShareOption())
  .option('--json', 'print each event as a line of JSON')
  .action(async (flags: Flags & { every?: number; once?: boolean; minShare?: number }) => {
    const signal = createInterruptSignal();
    const { watch } = await import('../../history/watch.js');
    const onEvent = (event: HistoryEvent): void =>
      flags.json ? void writeStdout(`${JSON.stringify(event)}\n`) : printLines([...formatChange(event, ''), '']);
    const events = await watch({ ...toOptions(flags), everySeconds: flags.every, signal, onEvent });
    if (events.length > 0) process.exitCode = EXIT_ALERT;
  });
