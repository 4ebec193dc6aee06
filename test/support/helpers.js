import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { afterAll, onTestFinished } from 'vitest';
import { startServer } from './server.js';
import { startWiki } from './wiki.js';

export const CONTACT = 'tests@example.org';
/** The built command for a shell, with the guard against connections beyond loopback. */
export const PHILO_COMMAND = [
  process.execPath,
  '--require',
  resolve('test/support/loopback-only.cjs'),
  resolve('dist/philo.cjs'),
]
  .map((word) => `'${word}'`)
  .join(' ');

export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'philo-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** A directory that lasts for a whole test file. */
export function createSuiteDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'philo-'));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function createTempFile(name = 'test.sqlite', content = undefined) {
  const path = join(createTempDirectory(), name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

const closeAfterTest = (server) => {
  onTestFinished(server.close);
  return server;
};
export const startTestServer = async (handler, options) => closeAfterTest(await startServer(handler, options));

export const DAY = 86_400_000;

/** A clock that skips every wait, and counts it. */
export function createSkippingClock(daysAgo = 0) {
  let skippedMs = -daysAgo * DAY;
  const now = () => Date.now() + skippedMs;
  return {
    now,
    async sleep(ms) {
      const until = now() + ms;
      await yieldToEventLoop();
      skippedMs += Math.max(until - now(), 0);
    },
  };
}

/** A wiki, and the library's options for a new file of it. */
export async function setUpWiki(articles, { daysAgo, ...wikiOptions } = {}) {
  const clock = createSkippingClock(daysAgo);
  const wiki = closeAfterTest(await startWiki(articles, { clock, ...wikiOptions }));
  const db = createTempFile();
  const flags = ['--wiki', wiki.api, '--db', db, '--rate', '1000', '--contact', CONTACT];
  return { wiki, db, clock, flags, options: { wiki: wiki.api, db, contact: CONTACT, clock } };
}

/** Starts the built command. `done` gives its exit code and output. */
export function startPhilo(args, { cwd = createTempDirectory(), env = {}, input, before = '' } = {}) {
  const child = spawn('/bin/sh', ['-c', `${before} exec ${PHILO_COMMAND} "$@"`, 'sh', ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  child.stdin.on('error', () => {}).end(input);
  const completion = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  onTestFinished(() => child.kill('SIGKILL'));
  return { child, done: completion.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
}

export const runPhilo = (args, options) => startPhilo(args, options).done;

export function queryRows(path, sql) {
  const db = new Sqlite(path, { readonly: true });
  try {
    return db.prepare(sql).all();
  } finally {
    db.close();
  }
}

/** Each stored page's title and the title that it links to. */
export function readStoredLinks(path) {
  const rows = queryRows(path, 'SELECT p.title, n.title AS next FROM pages p LEFT JOIN pages n ON n.url = p.next_url');
  return Object.fromEntries(rows.map(({ title, next }) => [title, next]));
}

export function readStoredOutcomes(path) {
  const rows = queryRows(path, 'SELECT title, outcome, distance FROM pages');
  return Object.fromEntries(rows.map(({ title, ...outcome }) => [title, outcome]));
}

/** The naive, slow way to follow links, against which the real one is checked. */
export function computeNaiveOutcomes(links, target = 'Philosophy') {
  const getOutcome = (start) => {
    const seen = [];
    for (let title = start; title !== target; title = links[title]) {
      if (title === null) return { outcome: 'dead_end', distance: null };
      if (seen.includes(title)) return { outcome: 'loop', distance: null };
      seen.push(title);
    }
    return { outcome: 'reached', distance: seen.length };
  };
  return Object.fromEntries(Object.keys(links).map((title) => [title, getOutcome(title)]));
}

/** `count` starts, S0 and on, that reach Philosophy through a page of their own and a hub. */
export function createStarWiki(count) {
  const starts = Array.from({ length: count }, (_, i) => `S${i}`);
  const articles = { Philosophy: 'Hub', Hub: 'Philosophy' };
  for (const title of starts) Object.assign(articles, { [title]: `Via ${title}`, [`Via ${title}`]: 'Hub' });
  return [articles, { starts }];
}

/** A resolver for which every name is this machine, except those under .invalid. */
export function lookUpLoopback(name, { all }, done) {
  const missing = name.endsWith('.invalid') && Object.assign(new Error(`No ${name}`), { code: 'ENOTFOUND' });
  setImmediate(() => done(missing || null, all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4));
}

/** A wiki with a path to the target, a loop with two entries, and a dead end. */
export const SMALL_WIKI = {
  A: 'B',
  B: 'Philosophy',
  Philosophy: 'B',
  Art: 'Artist',
  Artist: 'Craft',
  Craft: 'Artist',
  Smith: 'Craft',
  End: null,
};

/** The headers with which Wikimedia's CDN marks a response that its cache did not have. */
export const CDN_MISS = { 'x-cache-status': 'miss', 'server-timing': 'cache;desc="miss"' };
