import { once } from 'node:events';
import { fstatSync, writeFileSync } from 'node:fs';
import { styleText } from 'node:util';
import { getErrorMessage, PhiloError } from '../../errors.js';
import { replaceControlCharacters } from './text.js';

const CHUNK_LENGTH = 2 ** 16;
const PROGRESS_INTERVAL_MS = { terminal: 100, log: 10_000 };
const BAR_WIDTH = 20;

let isBarShown = false;
let lastProgressTime = performance.now();

function clearProgress(): void {
  if (isBarShown) process.stderr.write('\r\x1b[K');
  isBarShown = false;
}

export const createOutputError = (cause: unknown): PhiloError =>
  new PhiloError(`Can't write the output: ${getErrorMessage(cause)}.`, { code: 'output', cause });

/** All results go through here. Returns false if stdout has to drain. Throws a PhiloError if a file takes only part. */
export function writeStdout(text: string): boolean {
  clearProgress();
  const { fd, isTTY } = process.stdout;
  if (!fstatSync(fd).isFile()) return process.stdout.write(isTTY ? replaceControlCharacters(text) : text);
  try {
    // On a file, process.stdout ignores a partial write, as at a full disk.
    writeFileSync(fd, text);
    return true;
  } catch (error) {
    throw createOutputError(error);
  }
}

export function printLines(lines: readonly string[]): void {
  writeStdout(lines.length > 0 ? `${replaceControlCharacters(lines.join('\n'))}\n` : '');
}

export function printResult<Result>(
  result: Result,
  json: boolean | undefined,
  toLines: (result: Result) => string[],
): void {
  if (json) writeStdout(`${JSON.stringify(result, null, 2)}\n`);
  else printLines(toLines(result));
}

/** Writes no faster than the reader reads, so that memory stays constant. */
export async function printStream(chunks: Iterable<string>): Promise<void> {
  let buffer = '';
  for (const chunk of chunks) {
    buffer += chunk;
    if (buffer.length < CHUNK_LENGTH) continue;
    if (!writeStdout(buffer)) await once(process.stdout, 'drain');
    buffer = '';
  }
  writeStdout(buffer);
}

const colorize = (color: 'dim' | 'red' | 'cyan', text: string): string =>
  process.stderr.isTTY && process.stderr.hasColors() ? styleText(color, text, { validateStream: false }) : text;

export function printNotice(message: string, color: 'dim' | 'red' = 'dim'): void {
  clearProgress();
  process.stderr.write(`${colorize(color, replaceControlCharacters(message))}\n`);
}

/** The library names an option as `maxAgeHours`; a user of the command knows it as --max-age. */
export const formatFlag = (optionName: string): string =>
  `--${optionName.replace(/(Hours|Seconds|Days)$/, '').replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** The message of an error, and on the next line its hint. */
export const formatError = (error: PhiloError): string =>
  [error.message, error.formatHint(formatFlag)].filter(Boolean).join('\n');

export const printError = (error: PhiloError): void => printNotice(formatError(error), 'red');

/** A bar on a terminal; elsewhere, a line every 10 seconds. */
export function printProgress(fraction: number | null, describe: () => string, force = false): void {
  const { isTTY, columns } = process.stderr;
  if (!force && performance.now() - lastProgressTime < PROGRESS_INTERVAL_MS[isTTY ? 'terminal' : 'log']) return;
  lastProgressTime = performance.now();
  const filledWidth = Math.round(Math.min(fraction ?? 0, 1) * BAR_WIDTH);
  const bar =
    fraction === null || columns < 80 ? '' : `${'█'.repeat(filledWidth)}${'░'.repeat(BAR_WIDTH - filledWidth)} `;
  const text = describe().slice(0, isTTY ? (columns || 80) - bar.length - 1 : undefined);
  process.stderr.write(isTTY ? `\r\x1b[K${colorize('cyan', bar)}${text}` : `${text}\n`);
  isBarShown = isTTY;
}
