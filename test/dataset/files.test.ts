import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { refresh, walk } from '../../src/index.js';
import { lockForWriting } from '../../src/store/lock.js';
import {
  createStarWiki,
  createTempDirectory,
  createTempFile,
  queryRows,
  readStoredLinks,
  runPhilo,
  setUpWiki,
} from '../support/helpers.js';
import { createDumpXml } from '../support/links-dump.js';

describe('which file', () => {
  test("two dumps of one name get two files, and neither gives the other's figures", async () => {
    const cwd = createTempDirectory();
    for (const [month, link] of Object.entries({ jan: 'Philosophy', feb: null })) {
      mkdirSync(join(cwd, month));
      writeFileSync(join(cwd, month, 'wiki.xml'), createDumpXml({ A: link, Philosophy: null }));
      expect((await runPhilo(['walk', '--wiki', `${month}/wiki.xml`], { cwd })).code).toBe(0);
    }
    const share = async (wiki) =>
      JSON.parse((await runPhilo(['stats', '--json', '--wiki', wiki], { cwd })).stdout).share;
    expect([await share('jan/wiki.xml'), await share('feb/wiki.xml')]).toEqual([1, 0.5]);
    for (const command of ['stats', 'top', 'loops', 'whatif', 'export']) {
      const wrong = await runPhilo([command, '--db', 'data/wiki.sqlite', '--wiki', 'feb/wiki.xml'], { cwd });
      expect(wrong).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/holds another wiki/) });
      const { stdout, stderr } = await runPhilo([command, '--db', 'data/wiki.sqlite'], { cwd });
      expect(command === 'export' ? stderr : stdout).toMatch(
        /^Test wiki \(wiki.xml\) · 2 random starts · strict rule · dump of /,
      );
    }
  });

  test("a refresh gives the dump's date to earlier measurements that lack it", async () => {
    const cwd = createTempDirectory();
    writeFileSync(join(cwd, 'wiki-20260901.xml'), createDumpXml({ A: 'Philosophy', Philosophy: null }));
    const options = { wiki: join(cwd, 'wiki-20260901.xml'), db: join(cwd, 'walks.sqlite') };
    await walk(options);
    new Sqlite(options.db).exec('UPDATE measurements SET source_date = NULL').close();
    await refresh(options);
    expect(queryRows(options.db, 'SELECT source_date FROM measurements')).toEqual(
      Array(2).fill({ source_date: '2026-09-01' }),
    );
  });

  test('another wiki on the same host has no results yet', async () => {
    const { wiki, flags } = await setUpWiki(...createStarWiki(2));
    const cwd = createTempDirectory();
    await runPhilo(['walk', ...flags.toSpliced(2, 2)], { cwd });
    expect((await runPhilo(['stats', '--wiki', wiki.origin], { cwd })).code).toBe(0);
    const other = await runPhilo(['stats', '--wiki', `${wiki.origin}/other/api.php`], { cwd });
    expect(other).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/no results/) });
  });
});

describe('beside other programs', () => {
  test('a long reader keeps no writer out, and goes on undisturbed', async () => {
    const { db, options } = await setUpWiki(...createStarWiki(6));
    await walk({ ...options, count: 3 });
    const reader = new Sqlite(db, { readonly: true });
    const reading = reader.prepare('SELECT title FROM starts').iterate();
    reading.next();
    await walk({ ...options, count: 3 });
    expect([...reading]).toHaveLength(2);
    reader.close();
    expect(Object.keys(readStoredLinks(db))).toHaveLength(14);
  });

  test('a lock is held until its file is gone', () => {
    const db = createTempFile();
    const unlock = lockForWriting(db);
    expect(() => lockForWriting(db)).toThrow(/Another philo/);
    const { close } = Sqlite.prototype;
    const spy = vi.spyOn(Sqlite.prototype, 'close').mockImplementation(function () {
      expect(existsSync(`${db}.lock`)).toBe(false);
      return close.call(this);
    });
    unlock();
    expect(spy).toHaveBeenCalledOnce();
    spy.mockRestore();
  });
});
