import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commands } from '../../src/cli/commands/index.js';
import { census, query, walk } from '../../src/index.js';
import { createTempDirectory, createTempFile, PHILO_COMMAND, runPhilo } from '../support/helpers.js';

const readCodeBlock = (path, language, after = '') =>
  new RegExp(`${after}.*?\`\`\`${language}\n(.*?)\`\`\``, 's').exec(readFileSync(path, 'utf8'))[1];
const recipes = readCodeBlock('docs/database.md', 'sql')
  .split('\n')
  .filter((line) => line.startsWith('SELECT'));

test("the README's offline tour runs", () => {
  const cwd = createTempDirectory();
  const lines = readCodeBlock('README.md', 'sh', '## A tour, offline').trim().split('\n');
  for (const line of lines)
    expect(execSync(line.replace('philo', PHILO_COMMAND), { cwd, stdio: 'pipe' }).length, line).toBeGreaterThan(0);
});

test('the README shows what `npm start`, `path` and `history` print', async () => {
  const cwd = createTempDirectory();
  const start = JSON.parse(readFileSync('package.json', 'utf8')).scripts.start.split('philo.cjs ')[1].split(' ');
  for (const [args, after] of [
    [start, '`npm start` prints'],
    [['path', 'Biology', '--explain', '--wiki', 'sample'], '`philo path Biology'],
    [['history', '--wiki', 'sample'], '`philo history` draws'],
  ])
    expect((await runPhilo(args, { cwd })).stdout).toContain(readCodeBlock('README.md', 'text', after));
});

test("the library's example runs", () => {
  const cwd = createTempDirectory();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(process.cwd(), join(cwd, 'node_modules/philo'));
  writeFileSync(join(cwd, 'example.mjs'), readCodeBlock('docs/library.md', 'js'));
  expect(execSync('node example.mjs', { cwd }).toString()).toMatch(
    /^0\.\d+\nCat → Mammal → .* → Philosophy\n0\nMammal\n$/,
  );
});

test.for([
  ['walks', () => walk({ wiki: 'sample', db: createTempFile(), count: 999 })],
  ['a census', () => census(['sample'], { db: createTempFile() })],
])('each SQL recipe gives rows on %s, in philo and in the sqlite3 shell', async ([, make], { skip }) => {
  const { db } = await make();
  const counts = recipes.map((sql) => query(sql, { db }).length);
  expect(counts.length).toBeGreaterThanOrEqual(12);
  expect(counts).not.toContain(0);
  skip(Boolean(spawnSync('sqlite3', ['-version']).error), 'sqlite3 is not installed');
  expect(recipes.map((sql) => JSON.parse(execFileSync('sqlite3', ['-json', db, sql])).length)).toEqual(counts);
});

const manual = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => readFileSync(join('docs', name), 'utf8'))
  .join('');
const documentedFlags = new Set(manual.match(/--[a-z-]+/g));

test.each(commands.map((command) => [command.name(), command]))(
  '%s has an example, and its options are in the manual',
  async (name, command) => {
    expect((await runPhilo([name, '--help'])).stdout).toMatch(new RegExp(`Examples?:\n  philo ${name}`));
    expect(command.options.map(({ long }) => long).filter((flag) => !documentedFlags.has(flag))).toEqual([]);
  },
);

test('every link between the pages of the manual leads to a page and a heading', () => {
  const toAnchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const paths = ['README.md', 'CHANGELOG.md', ...globSync('docs/*.md')];
  const brokenLinks = paths.flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, name, anchor]) => {
      const linkedPath = name ? join(dirname(path), name) : path;
      const headings = existsSync(linkedPath) && (readFileSync(linkedPath, 'utf8').match(/(?<=^#+ ).*/gm) ?? []);
      return headings && (!anchor || headings.map(toAnchor).includes(anchor)) ? [] : `${path}: ${link}`;
    }),
  );
  expect(brokenLinks).toEqual([]);
});
