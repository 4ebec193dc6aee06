import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { confirm, NoSuchArticle, paths, query, refresh, stats, walk, whatIfFetching, why } from '../../src/index.js';
import {
  computeNaiveOutcomes,
  createTempFile,
  DAY,
  queryRows,
  readStoredLinks,
  readStoredOutcomes,
  setUpWiki,
} from '../support/helpers.js';
import { selectSize } from '../support/sizes.js';

/** Random edits, commands and kills, checked against the three invariants of time and a naive reading of the wiki. */

const TITLES = ['Philosophy', ...'ABCDEFGHI'];
const title = fc.constantFrom(...TITLES);
const article = fc.array(title, { maxLength: 2 });
const edit = fc.record({
  title,
  to: fc.oneof(
    article,
    article,
    title.map((redirect) => ({ redirect })),
    fc.constant('deleted'),
  ),
});
const step = fc.record({
  /** Edits are followed by days in which nothing happens, so all that a file holds of the time before is old. */
  edits: fc.oneof(fc.constant([]), fc.array(edit, { minLength: 1, maxLength: 3 })),
  command: fc.constantFrom('walk', 'list', 'refresh', 'confirm', 'path', 'why', 'whatif'),
  title,
  quick: fc.boolean(),
  killAfterRequests: fc.option(fc.nat(8), { freq: 2 }),
});

function resolveArticle(pages, requestedTitle) {
  let name = requestedTitle;
  for (const seen = new Set(); pages.get(name)?.redirect; name = pages.get(name).redirect) {
    if (seen.has(name)) return null;
    seen.add(name);
  }
  return pages.has(name) ? name : null;
}

function computeExpectedLinks(pages) {
  const firstLink = (page) =>
    page.links.map((link) => resolveArticle(pages, link)).find((to) => to && to !== page.title);
  const articles = [...pages.values()].filter(({ redirect }) => !redirect);
  return Object.fromEntries(articles.map((page) => [page.title, firstLink(page) ?? null]));
}

const pickKeys = (keys, all) => Object.fromEntries(Object.keys(keys).map((key) => [key, all[key]]));
const readContent = ({ db, at }) =>
  [
    'SELECT title, next_url, outcome, distance, read_at FROM pages',
    'SELECT * FROM walks',
    'SELECT * FROM listed_walks',
  ].map((sql) => query(`${sql} ORDER BY url`, { db, at }));

async function checkReadCommand({ command, title }, options, pages) {
  const links = computeExpectedLinks(pages);
  const start = resolveArticle(pages, title);
  const commands = {
    path: async () => {
      const [{ outcome, distance }] = await paths([title], options);
      expect({ outcome, distance }).toEqual(
        computeNaiveOutcomes(links, resolveArticle(pages, 'Philosophy') ?? '')[start],
      );
    },
    why: async () => expect((await why(title, options)).link?.article ?? null).toBe(links[start]),
    // A what-if is about the file's measurement, so a stored page keeps its stored link.
    whatif: async () => {
      const storedLinks = readStoredLinks(options.db);
      const starts = queryRows(options.db, 'SELECT title FROM starts').map((row) => row.title);
      const page = Object.keys(storedLinks).find((name) => name !== title);
      const isInterrupted = !queryRows(options.db, 'SELECT complete FROM measurements ORDER BY id DESC')[0].complete;
      if (!(title in storedLinks) || !page || isInterrupted) return;
      const outcomes = computeNaiveOutcomes(
        { ...storedLinks, [page]: title },
        stats({ db: options.db }).targetArticle ?? '',
      );
      const { after } = await whatIfFetching(page, title, options);
      expect(after.reached).toBe(starts.filter((name) => outcomes[name]?.outcome === 'reached').length);
    },
  };
  if (start || command === 'whatif') await commands[command]();
  else await expect(commands[command]()).rejects.toThrow(NoSuchArticle);
}

/** Gives the file that the next command finds: after a kill, a copy of what was on disk at that moment. */
async function runWriteCommand({ command, title, quick, killAfterRequests }, options, wiki) {
  const [controller, copy] = [new AbortController(), createTempFile()];
  let remainingRequests = killAfterRequests ?? Infinity;
  wiki.intercept = () => {
    if (remainingRequests-- !== 0) return;
    for (const suffix of ['', '-wal'])
      if (existsSync(options.db + suffix)) copyFileSync(options.db + suffix, copy + suffix);
    controller.abort();
  };
  const commandOptions = { ...options, ...(command !== 'confirm' && { quick }), signal: controller.signal };
  const commands = {
    walk: () => walk({ ...commandOptions, count: 2 }),
    list: () => walk({ ...commandOptions, titles: [title] }),
    refresh: () => refresh(commandOptions),
    confirm: () => confirm(commandOptions),
  };
  await commands[command]().catch((error) => controller.signal.aborted || Promise.reject(error));
  wiki.intercept = undefined;
  return controller.signal.aborted ? copy : options.db;
}

function expectCurrentLinks({ db }, pages) {
  const [links, stored] = [computeExpectedLinks(pages), readStoredLinks(db)];
  expect(stored).toEqual(pickKeys(stored, links));
  expect(readStoredOutcomes(db)).toEqual(
    pickKeys(stored, computeNaiveOutcomes(links, resolveArticle(pages, 'Philosophy') ?? '')),
  );
  expect(stats({ db })).toMatchObject({ unfinished: 0, unconfirmed: false });
  const drawn = queryRows(db, 'SELECT title FROM draws WHERE run').map((row) => resolveArticle(pages, row.title));
  expect(queryRows(db, 'SELECT 1 FROM starts')).toHaveLength(new Set(drawn.filter(Boolean)).size);
}

test('looking never writes, a figure has one date, and nothing measured is lost', async () => {
  const checkScenario = async (articles, steps) => {
    const { wiki, options, clock } = await setUpWiki(
      Object.fromEntries(TITLES.map((name, at) => [name, articles[at]])),
    );
    const applyEdit = ({ title, to }) => (to === 'deleted' ? wiki.pages.delete(title) : wiki.set(title, to));
    const snapshots = [];
    const saveSnapshot = () =>
      snapshots.push({ at: new Date(clock.now()).toISOString(), content: readContent(options) });
    await walk({ ...options, count: 3 });
    saveSnapshot();
    for (const next of steps) {
      next.edits.forEach(applyEdit);
      await clock.sleep(next.edits.length > 0 ? 2 * DAY : 5000);
      const before = { db: options.db, bytes: readFileSync(options.db) };
      if (/path|why|whatif/.test(next.command)) {
        await checkReadCommand(next, options, wiki.pages);
        expect(readFileSync(options.db).equals(before.bytes)).toBe(true);
        continue;
      }
      options.db = await runWriteCommand(next, options, wiki);
      const [oldest, newest] = (stats({ db: options.db }).dates ?? [0, 0]).map((date) => +new Date(date));
      expect(newest - oldest).toBeLessThan(DAY);
      if (options.db === before.db) {
        expectCurrentLinks(options, wiki.pages);
        saveSnapshot();
      }
      for (const { at, content } of snapshots) expect(readContent({ db: options.db, at })).toEqual(content);
    }
    wiki.close();
  };
  const articles = fc.array(article, { minLength: TITLES.length, maxLength: TITLES.length });
  await fc.assert(fc.property(articles, fc.array(step, { minLength: 3, maxLength: 7 }), checkScenario), {
    numRuns: Number(process.env.PHILO_RUNS ?? selectSize(10, 25)),
    seed: process.env.PHILO_RUNS ? undefined : 1,
  });
});
