import { execSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commands } from '../../src/cli/commands/index.js';
import { createTempDirectory, PHILO_COMMAND } from '../support/helpers.js';

const guide = readFileSync('docs/guide.md', 'utf8');
const jobs = guide.split('\n## ').slice(1);

const extractLines = (text, blocks) =>
  [...text.matchAll(blocks)].flatMap(([, block]) => block.trim().split('\n')).map((line) => line.trim());

/** Runs a job's offline commands, and returns what they print. */
const runJob = (job, cwd) =>
  [...job.matchAll(/Offline:\n\n```sh\n(.*?)```/gs)]
    .map(([, script]) => execSync(`set -e; philo() { ${PHILO_COMMAND} "$@"; }\n${script}`, { cwd, stdio: 'pipe' }))
    .join('');

const expectQuotedOutput = (job, output) => {
  const quoted = extractLines(job, /```text\n(.*?)```/gs);
  expect(quoted.length).toBeGreaterThan(0);
  for (const line of quoted) expect(output).toContain(line);
};

test.each(jobs.map((job) => [job.split('\n')[0], job]))(
  '"%s" runs alone, and prints what the guide quotes',
  (_, job) => {
    expectQuotedOutput(job, runJob(job, createTempDirectory()));
  },
);

test('the jobs run offline in one directory, print what the guide quotes, and leave the files that the guide names', () => {
  const cwd = createTempDirectory();
  expect(jobs).toHaveLength(4);
  for (const job of jobs) expectQuotedOutput(job, runJob(job, cwd));
  expect(readdirSync(join(cwd, 'figure')).join(' ')).toMatch(
    /^(?=.*index\.html)(?=.*methods\.md)(?=.*\.svg)(?=.*\.csv)/,
  );
  expect(readFileSync(join(cwd, 'pages.csv'), 'utf8').trim().split('\n')).toHaveLength(613);
});

test('the forms for Wikipedia use only commands and options that exist', () => {
  for (const [, name, rest] of guide.matchAll(/(?:^|`)philo (\w+)([^`\n]*)/gm)) {
    const flags = commands.find((command) => command.name() === name).options.map(({ long }) => long);
    expect(flags).toEqual(expect.arrayContaining(rest.match(/--[\w-]+/g) ?? []));
  }
});
