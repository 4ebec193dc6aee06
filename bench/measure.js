import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

export const PHILO = resolve('dist/philo.cjs');
/** Generated inputs are kept here between runs. */
export const BENCH_DIRECTORY = join(tmpdir(), 'philo-bench');
mkdirSync(BENCH_DIRECTORY, { recursive: true });

export function getFreshPath(name) {
  const path = join(BENCH_DIRECTORY, name);
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
  return path;
}

/** Reads a file into the system's cache, so that the disk is no part of the time. */
export function preloadFile(path) {
  execFileSync('cat', [path], { stdio: 'ignore' });
  return path;
}

export const isInstalled = (program) => !spawnSync(program, ['--help']).error;

/** Runs a program. For Node programs it also returns the CPU time and the peak memory. */
export async function measureProgram(program, args, { env, quiet = false } = {}) {
  const startTime = performance.now();
  const usage = program === process.execPath ? ['--require', resolve('bench/usage.cjs')] : [];
  // A file, because some programs exit before a pipe has taken their output.
  const output = quiet ? devNull : getFreshPath('stdout');
  const descriptor = openSync(output, 'w');
  const child = spawn(program, [...usage, ...args], {
    stdio: ['ignore', descriptor, 'pipe', 'pipe'],
    env: { ...process.env, ...env },
  });
  closeSync(descriptor);
  const [[code], stderr, usageJson] = await Promise.all([
    once(child, 'close'),
    text(child.stdio[2]),
    text(child.stdio[3]),
  ]);
  const seconds = (performance.now() - startTime) / 1000;
  return { code, stdout: readFileSync(output, 'utf8'), stderr, seconds, ...JSON.parse(usageJson || '{}') };
}

export const measureNode = (args, options) => measureProgram(process.execPath, args, options);

export async function measurePhilo(args, { program = PHILO, expectedCode = 0, ...options } = {}) {
  const result = await measureNode([program, ...args], options);
  if (result.code !== expectedCode && args[0] !== 'crawl')
    throw new Error(`philo ${args.join(' ')} failed: ${result.stderr}`);
  return result;
}

export const getMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function measureMedian(runCount, run) {
  const seconds = [];
  for (let i = 0; i < runCount; i++) seconds.push((await run()).seconds);
  return getMedian(seconds);
}

/** Prints a line, with its numbers to three digits. */
export function printReport(parts, ...values) {
  console.log(
    String.raw(
      { raw: parts },
      ...values.map((value) =>
        typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(3)) : value,
      ),
    ),
  );
}

/** The same numbers from 0 to 1 on every run. */
export function createSeededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return ((Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) ^ (mixed >>> 13)) >>> 0) / 2 ** 32;
  };
}
