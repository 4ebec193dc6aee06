import { existsSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { OutputDirectory, writeDirectory } from '../../src/explorer/report/directory.js';
import { census, report } from '../../src/index.js';
import { createCensus } from '../support/explorer.js';
import { createSuiteDirectory, createTempDirectory, createTempFile, runPhilo, startPhilo } from '../support/helpers.js';

const readTree = (path) =>
  Object.fromEntries(
    readdirSync(path, { recursive: true, withFileTypes: true })
      .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
      .map(([name, isFile]) => [name.slice(path.length + 1), isFile ? readFileSync(name, 'utf8') : null]),
  );

test('a second run into one directory is refused, and the first completes', async () => {
  const [out, { db }] = [createTempDirectory(), await census(['sample'], { db: createTempFile() })];
  {
    using directory = new OutputDirectory(out);
    directory.write('index.html', 'First');
    expect(await runPhilo(['report', '--db', db, '--out', out])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Another philo is writing to .*\n.*--out/),
    });
    directory.commit();
  }
  expect(readTree(out)).toEqual({ '.philo-report': expect.any(String), 'index.html': 'First' });
});

describe('a report of a large census', () => {
  const db = join(createSuiteDirectory(), 'large.sqlite');

  beforeAll(async () => {
    const links = Object.fromEntries(Array.from({ length: 20_001 }, (_, index) => [`Page ${index}`, 'Philosophy']));
    await createCensus(db, { ...links, Philosophy: null });
  });

  test.each(['SIGINT', 'SIGTERM'])('%s leaves the last report as it was, and nothing else', async (signal) => {
    const out = createTempDirectory();
    writeDirectory(out, [['index.html', 'Last']]);
    const before = readTree(out);
    const { child, done } = startPhilo(['report', '--db', db, '--out', out]);
    const watcher = watch(
      out,
      (_, name) => name === '.philo-report.partial' && watcher.close() === undefined && child.kill(signal),
    );
    onTestFinished(() => watcher.close());
    expect((await done).code).toBe(130);
    expect(readTree(out)).toEqual(before);
  });
});

test('a failed run removes the directories that it created', () => {
  const root = createTempDirectory();
  expect(() => report({ db: createTempFile(), out: join(root, 'site', 'report') })).toThrow(/no results/);
  expect(readdirSync(root)).toEqual([]);
});

test('files in subdirectories are replaced and removed like the others, but edited ones stay', () => {
  const out = createTempDirectory();
  const names = ['index.html', 'en/index.html', 'en/philo-data/a.js', 'de/index.html', 'fr/index.html'];
  writeDirectory(
    out,
    names.map((name) => [name, 'Old']),
  );
  writeFileSync(join(out, 'fr/index.html'), 'Mine');
  expect(
    writeDirectory(out, [
      ['index.html', 'New'],
      ['en/philo-data/b.js', 'New'],
    ]),
  ).toEqual(['en/philo-data', 'index.html']);
  expect(readTree(out)).toEqual({
    '.philo-report': expect.any(String),
    'index.html': 'New',
    en: null,
    'en/philo-data': null,
    'en/philo-data/b.js': 'New',
    fr: null,
    'fr/index.html': 'Mine',
  });
});

test('a manifest that names a file outside the directory removes nothing', () => {
  const root = createTempDirectory();
  writeDirectory(root, [
    ['notes.txt', 'Mine'],
    ['report/other.txt', ''],
  ]);
  const [line] = readFileSync(join(root, '.philo-report'), 'utf8').split('\n');
  writeFileSync(join(root, 'report/.philo-report'), `../${line}\n`);
  writeDirectory(join(root, 'report'), [['index.html', '']]);
  expect(existsSync(join(root, 'notes.txt'))).toBe(true);
});
