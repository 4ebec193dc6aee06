import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test, vi } from 'vitest';
import { stats, walk } from '../../src/index.js';
import {
  createStarWiki,
  createTempDirectory,
  createTempFile,
  PHILO_COMMAND,
  queryRows,
  runPhilo,
  setUpWiki,
  startPhilo,
  startTestServer,
} from '../support/helpers.js';

const createSampleFile = async () => (await walk({ wiki: 'sample', db: createTempFile(), count: 1000 })).db;

test('results go to stdout and notices to stderr, and offline commands take the newest file', async () => {
  const cwd = createTempDirectory();
  const walked = await runPhilo(['walk', '--wiki', 'sample', '--count', '20'], { cwd });
  expect(walked).toMatchObject({ code: 0, stdout: expect.stringMatching(/not Wikipedia.*20 random starts/) });
  expect(readdirSync(join(cwd, 'data'))).toEqual(['sample.sqlite']);
  expect(await runPhilo(['stats'], { cwd })).toEqual({
    code: 0,
    stdout: walked.stdout,
    stderr: 'Reading data/sample.sqlite.\n',
  });
  expect((await runPhilo(['path', 'chicago', '--wiki', 'sample'], { cwd })).stdout).toMatch(
    /1 {2}United States {2}\(via the redirect "USA"/,
  );
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('after %s the same command finishes the draw, and draws no more', async (signal, code) => {
  const { wiki, db, flags } = await setUpWiki(...createStarWiki(90));
  wiki.intercept = ({ url }) => url.startsWith('/wiki/Via_S3');
  const command = ['walk', '--count', '60', '--no-quick', ...flags];
  const { child, done } = startPhilo(command);
  await vi.waitFor(() => expect(stats({ db }).walks).toBeGreaterThan(5), 30_000);
  expect(await runPhilo(command)).toMatchObject({ code: 1, stderr: expect.stringMatching(/Another philo is writing/) });
  child.kill(signal);
  expect((await done).code).toBe(code);
  wiki.intercept = undefined;
  expect((await runPhilo(command)).code).toBe(0);
  expect(stats({ db })).toMatchObject({ walks: 60, unfinished: 0 });
});

test('a full disk leaves a sound file, which the same command finishes', async () => {
  const db = createTempFile();
  const command = ['walk', '--wiki', 'sample', '--db', db];
  expect(await runPhilo(command, { before: 'ulimit -f 800;' })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Can't write .* disk is full/),
  });
  expect((await runPhilo(command)).code).toBe(0);
  expect(queryRows(db, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(stats({ db })).toMatchObject({ walks: 500, unfinished: 0 });
});

test('with no network it says so, says how to give a contact, and points to the sample', async () => {
  const server = await startTestServer(() => {});
  server.close();
  const cwd = createTempDirectory();
  expect(await runPhilo(['walk', '--wiki', server.origin], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/--contact.*Can't reach.*--wiki sample/s),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  ['--count', '0'],
  ['--count', '1.5'],
  ['--rate', '-1'],
  ['--rule', 'lax'],
  ['--max-age', 'x'],
  ['--nope'],
  ['--count', '5', '--from', '-'],
])('walk %s %s is wrong usage', async (...args) => {
  const cwd = createTempDirectory();
  expect(await runPhilo(['walk', '--wiki', 'sample', ...args], { cwd, input: 'Cat' })).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.not.stringMatching(/\n\s+at /),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  ['is not a database', (db) => writeFileSync(db, 'words '.repeat(999))],
  ['is damaged', (db) => writeFileSync(db, readFileSync(db).fill(7, 9000, 200_000))],
  ['is not one of philo', (db) => new Sqlite(db).exec('PRAGMA application_id = 0').close()],
  ['newer philo', (db) => new Sqlite(db).exec('PRAGMA user_version = 99').close()],
])('a file that %s is refused untouched', async (message, corrupt) => {
  const db = await createSampleFile();
  corrupt(db);
  const before = readFileSync(db);
  for (const command of [['stats'], ['walk', '--wiki', 'sample']]) {
    expect(await runPhilo([...command, '--db', db])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  }
  expect(readFileSync(db).equals(before)).toBe(true);
});

test('a walk that ends while a reader has the file open leaves all in that one file', async () => {
  const [db, copy] = [createTempFile(), createTempFile()];
  let reader;
  const onProgress = () => {
    reader ??= new Sqlite(db, { readonly: true });
    reader.prepare('SELECT 1 FROM pages').get();
  };
  await walk({ wiki: 'sample', db, count: 20, onProgress });
  execFileSync('cp', [db, copy]);
  reader.close();
  expect(stats({ db: copy }).walks).toBe(20);
});

test('what another program was writing when it was killed is rolled back', async () => {
  const db = await createSampleFile();
  const before = stats({ db });
  const corrupt = 'PRAGMA cache_size = 1; BEGIN; UPDATE pages SET next_url = NULL, sha1 = zeroblob(9999)';
  const script = `require('better-sqlite3')(process.argv[1]).exec('${corrupt}'); process.kill(process.pid, 'SIGKILL')`;
  spawnSync(process.execPath, ['-e', script, db]);
  expect(existsSync(`${db}-journal`)).toBe(true);
  expect(stats({ db })).toEqual(before);
});

test.each([
  ['a BOM, CRLF and empty rows', '\ufeffcat\r\n\r\n,,\r\n  Red_dwarf \r\n'],
  ['a comment on <meta charset>', '# <meta charset="shift_jis"> \u2013\nCat\nRed dwarf'],
  ['UTF-16', Buffer.from('\ufeffCat\r\nRed dwarf\r\n', 'utf16le')],
])('a title list may have %s', async (_, content) => {
  const { code, stdout } = await runPhilo([
    'walk',
    '--wiki',
    'sample',
    '--json',
    '--from',
    createTempFile('titles.txt', content),
  ]);
  expect([code, JSON.parse(stdout).reached]).toEqual([0, 2]);
});

test('stats loads neither axios nor cheerio', async () => {
  const spy = createTempFile('spy.cjs', 'process.on("exit", () => console.error(Object.keys(require.cache).join()))');
  const { stderr } = await runPhilo(['stats', '--db', await createSampleFile()], {
    env: { NODE_OPTIONS: `--require ${spy}` },
  });
  expect(stderr).toMatch(/better-sqlite3/);
  expect(stderr).not.toMatch(/axios|cheerio/);
});

test('a closed pipe is no error, and text cannot control the terminal', async () => {
  const db = await createSampleFile();
  const errors = createTempFile('errors');
  expect(
    execSync(`${PHILO_COMMAND} query "SELECT * FROM pages, starts" --db ${db} 2>${errors} | head -1`).toString(),
  ).toMatch(/^id /);
  expect(readFileSync(errors, 'utf8')).toBe('');
  expect((await runPhilo(['query', "SELECT char(27) || '[2J' AS t", '--db', db])).stdout).toContain('\ufffd[2J');
  expect(existsSync(`${db}.lock`)).toBe(false);
});
