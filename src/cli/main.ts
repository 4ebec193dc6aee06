#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { getErrorCode, PhiloError, UsageError } from '../errors.js';
import { VERSION } from '../package.js';
import { findSimilarTitles } from '../titles/fuzzy-search.js';
import { EXIT, refuseRepeatedOptions, wasInterrupted } from './command.js';
import { commands } from './commands/index.js';
import { createOutputError, printError, printNotice, writeStdout } from './print/output.js';

const program = new Command('philo')
  .description('Follow the first link of Wikipedia articles, and see how many lead to Philosophy.')
  .usage('<command> [options]\n       philo <title>')
  .version(VERSION)
  .commandsGroup('Help:')
  .helpCommand(true)
  .addHelpText(
    'after',
    '\nExamples:\n  philo Banana\n  philo walk --wiki sample\n  philo walk --count 500 --contact you@example.org',
  )
  .configureOutput({ writeOut: writeStdout, outputError: (text) => printNotice(text.trim(), 'red') })
  .exitOverride();
for (const command of commands) program.addCommand(refuseRepeatedOptions(command).copyInheritedSettings(program));

// When a reader such as `head` closes the pipe, the command ends with the exit code that it has so far.
process.stdout.on('error', (error) => {
  if (getErrorCode(error) !== 'EPIPE') printError(createOutputError(error));
  process.exit(getErrorCode(error) === 'EPIPE' ? process.exitCode : EXIT.failed);
});
process.stderr.on('error', () => {});

/** Prints the error, and returns the exit code. */
function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  if (wasInterrupted()) {
    printNotice('Stopped. Nothing stored is lost; the same command resumes the job.');
    return EXIT.interrupted;
  }
  if (!(error instanceof PhiloError)) throw error;
  printError(error);
  return error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

/**
 * `philo Banana` means `philo path Banana`. A word in lower case that is close to a command is refused instead, so that
 * `philo stast` asks no wiki. A capital marks a title, as in `philo Math`.
 */
function addDefaultCommand(args: string[]): string[] {
  const [first] = args;
  const names = [...commands.map((command) => command.name()), 'help'];
  if (first === undefined || first.startsWith('-') || names.includes(first)) return args;
  const [similarName] = /^[a-z]+$/.test(first) ? findSimilarTitles(first, names) : [];
  if (similarName === undefined) return ['path', ...args];
  throw new UsageError(`There is no command "${first}". Did you mean "${similarName}"?`, {
    hint: `For the article, run: philo path ${first}`,
  });
}

async function run(): Promise<void> {
  await program.parseAsync(addDefaultCommand(process.argv.slice(2)), { from: 'user' });
}

run().catch((error: unknown) => {
  process.exitCode = reportError(error);
});
