import { Command } from 'commander';
import { UsageError } from '../errors.js';
import { type SharedOptionName, sharedOptions } from './options.js';

interface CommandDescription {
  summary: string;
  examples: string[];
  options: SharedOptionName[];
}

export function createCommand(name: string, { summary, examples, options }: CommandDescription): Command {
  const command = new Command(name).description(summary);
  for (const optionName of options) command.addOption(sharedOptions[optionName]());
  return command.addHelpText(
    'after',
    `\nExample${examples.length > 1 ? 's' : ''}:\n${examples.map((line) => `  ${line}`).join('\n')}`,
  );
}

/** Commander keeps only the last value of an option. This makes the command fail instead, unless the option collects its values. */
export function refuseRepeatedOptions(command: Command): Command {
  const previousValues = new Map<string, unknown[]>();
  for (const option of command.options) {
    const name = option.attributeName();
    command.on(`option:${option.name()}`, () => {
      const values = [command.getOptionValue(name)].flat();
      if (previousValues.get(name)?.some((value) => !values.includes(value)))
        throw new UsageError(
          `${option.long} was given twice, and "philo ${command.name()}" takes only one value for it.`,
        );
      previousValues.set(name, values);
    });
  }
  return command;
}

export const EXIT = { failed: 1, usage: 2, alert: 3, interrupted: 130 } as const;

/** Keeps the exit code at 1 while `check` runs, so that a check that a closed pipe ends early does not count as passed. */
export async function failUntilComplete<Report>(check: () => Promise<Report>): Promise<Report> {
  process.exitCode = EXIT.failed;
  const report = await check();
  process.exitCode = 0;
  return report;
}

const interruption = new AbortController();

export const wasInterrupted = (): boolean => interruption.signal.aborted;

/** Returns a signal that Ctrl-C aborts, so that the command can save its work. A second Ctrl-C ends the process at once. */
export function createInterruptSignal(): AbortSignal {
  const stop = (): void => (wasInterrupted() ? process.exit(EXIT.interrupted) : interruption.abort());
  process.on('SIGINT', stop).on('SIGTERM', stop).on('SIGHUP', stop);
  return interruption.signal;
}
