import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from 'cheerio';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { history } from '../../src/history/history.js';
import { pageHistory } from '../../src/history/page-history.js';
import { watch } from '../../src/history/watch.js';
import { census, refresh, walk, why } from '../../src/index.js';
import { CONTACT, computeNaiveOutcomes, createSkippingClock, createTempFile, queryRows } from '../support/helpers.js';
import { startMediaWiki } from '../support/mediawiki.js';

const MOVE = 'Mover moved page [[Awareness]] to [[Consciousness]]';
const createLead = (link) => `{{Lead|${link}}}\n\nIt lies near [[Pit]].`;
const HIDDEN = 'Rude, and about [[Pit]].';

/** Each page's revisions: the month of 2021, the text, and a summary. */
const PAGES = {
  'Template:Lead': [[1, 'It is a kind of [[{{{1}}}]].']],
  Philosophy: [[1, 'It is thinking.']],
  Pit: [[1, 'It is a hole.']],
  Cat: [[1, 'It is an [[animal]].']],
  Animal: [
    [1, 'It has [[awareness]].'],
    [4, 'It has [[consciousness]].'],
  ],
  Consciousness: [
    [1, 'It is [[known]].'],
    [3, 'It is [[known]].', MOVE],
    [9, HIDDEN],
    [10, 'It is [[known]], mostly.'],
  ],
  Awareness: [
    [3, '#REDIRECT [[Consciousness]]', MOVE],
    [5, 'It is now a [[pit]].'],
  ],
  Known: [
    [1, '#REDIRECT [[Knowledge]]'],
    [6, '#REDIRECT [[Animal]]'],
    [7, '#REDIRECT [[Knowledge]]'],
  ],
  Knowledge: [
    [1, createLead('Philosophy')],
    [2, createLead('Cat')],
    [3, `${createLead('Cat')}\n\nMore.`],
    [4, createLead('Philosophy')],
    [11, 'It is [[lore]], or [[philosophy]].'],
  ],
  Lore: [[12, 'It is a [[pit]].']],
};
const MONTHS = Array.from({ length: 12 }, (_, index) => index + 1);
const formatDate = (month, day) => `2021-${String(month).padStart(2, '0')}-${day}`;
const getTitleIn = (month, title) => (title === 'Consciousness' && month < 3 ? 'Awareness' : title);

let [wiki, directory, dump] = [];
/** For each month, each article's first link by MediaWiki's rendering of its revision of then. */
const truth = {};

async function callApi(parameters) {
  const body = new URLSearchParams({ format: 'json', formatversion: '2', token: '+\\', ...parameters });
  const response = await (await fetch(wiki.api, { method: 'POST', body })).json();
  expect(response.error).toBeUndefined();
  return response;
}

function writeDump(name, hidesRevision) {
  let lastId = 0;
  const pages = Object.entries(PAGES).map(([title, revisions]) => {
    const earlier = revisions.map(([month, text, comment = '']) => ({
      ...{ id: ++lastId, timestamp: `${formatDate(month, 10)}T00:00:00Z`, user: `Editor ${month}`, comment },
      ...{ text: hidesRevision && text === HIDDEN ? null : text, redirect: /^#REDIRECT \[\[(.*)]]/.exec(text)?.[1] },
    }));
    return { title, ...earlier.pop(), earlier };
  });
  writeFileSync(join(directory, name), dumpXml(pages));
  return join(directory, name);
}

async function renderRevisions(title) {
  const parameters = { action: 'query', prop: 'revisions', titles: title, rvlimit: 'max', rvdir: 'newer' };
  const revisions = [];
  for (const [index, { revid }] of (await callApi(parameters)).query.pages[0].revisions.entries()) {
    const $ = load((await callApi({ action: 'parse', oldid: revid })).parse.text);
    const links = $('p a, .redirectText a')
      .toArray()
      .map(({ attribs }) => attribs.title);
    const [month, text] = PAGES[title][index];
    revisions.push({ revid, month, links, isRedirect: $('.redirectMsg').length > 0, isHidden: text === HIDDEN });
  }
  return revisions;
}

beforeAll(async () => {
  directory = mkdtempSync(join(tmpdir(), 'philo-'));
  dump = writeDump('public.xml', true);
  const rights = ['deleterevision', 'move', 'delete', 'noratelimit'].map(
    (right) => `$wgGroupPermissions['*']['${right}'] = true;`,
  );
  wiki = await startMediaWiki(writeDump('whole.xml', false), rights.join(''));
  const rendered = [];
  for (const title of Object.keys(PAGES).slice(1)) rendered.push([title, await renderRevisions(title)]);
  for (const month of MONTHS) {
    const current = rendered.map(([title, all]) => [
      getTitleIn(month, title),
      all.findLast((revision) => revision.month <= month),
    ]);
    const pages = new Map(current.filter(([, revision]) => revision));
    const resolveArticle = (title) =>
      pages.get(title)?.isRedirect ? pages.get(title).links[0] : pages.has(title) && title;
    const articles = [...pages].filter(([, { isRedirect }]) => !isRedirect);
    truth[month] = Object.fromEntries(
      articles.map(([title, { links }]) => [title, links.map(resolveArticle).find(Boolean) ?? null]),
    );
  }
  const { revid } = rendered.flatMap(([, all]) => all).find(({ isHidden }) => isHidden);
  await callApi({ action: 'revisiondelete', type: 'revision', ids: revid, hide: 'content|user|comment' });
  await callApi({ action: 'delete', title: 'Main Page' });
});
afterAll(async () => {
  await wiki.close();
  rmSync(directory, { recursive: true });
});

const createOptions = () => ({
  wiki: wiki.origin,
  db: createTempFile(),
  contact: CONTACT,
  clock: createSkippingClock(),
});
const readLinks = (db, where = '1') =>
  Object.fromEntries(
    queryRows(db, `SELECT title, next_url FROM pages WHERE ${where}`).map(({ title, next_url }) => [
      title,
      next_url?.split('/').at(-1) ?? null,
    ]),
  );
const omitTitles = (links, ...titles) =>
  Object.fromEntries(Object.entries(links).filter(([title]) => !titles.includes(title)));

test('history agrees with the rendering of every revision, except the hidden one, which it lists', async () => {
  const options = createOptions();
  await walk({ ...options, count: 50 });
  const { series, events, gaps } = await history({ ...options, since: formatDate(1, 15), minShare: 0 });
  for (const month of MONTHS) {
    const point = series.findLast(({ time }) => time <= formatDate(month, 20));
    const outcomes = Object.values(computeNaiveOutcomes(truth[month]));
    const share = outcomes.filter(({ outcome }) => outcome === 'reached').length / outcomes.length;
    expect(point, `month ${month}`).toMatchObject(month === 9 ? { unknown: 3 / 7 } : { share, unknown: 0 });
  }
  expect(events.map(({ time, title, edited, to, user }) => [time.slice(5, 7), title, edited, to, user])).toEqual([
    ['02', 'Knowledge', 'Knowledge', 'Cat', 'imported>Editor 2'],
    ['04', 'Knowledge', 'Knowledge', 'Philosophy', 'imported>Editor 4'],
    ['06', 'Known', 'Known', 'Animal', 'imported>Editor 6'],
    ['07', 'Known', 'Known', 'Knowledge', 'imported>Editor 7'],
    ['12', 'Knowledge', 'Lore', 'Lore', 'imported>Editor 12'],
  ]);
  expect(events[0].newLoop).toEqual(['Knowledge', 'Cat', 'Animal', 'Consciousness']);
  expect(gaps).toMatchObject([{ title: 'Consciousness', time: `${formatDate(9, 10)}T00:00:00.000Z` }]);
  expect(await (await fetch(events[0].diffUrl)).text()).toContain('Difference between revisions');
});

test.each(MONTHS)('a walk of month %i has the links of its renderings', async (month) => {
  for (const quick of [true, false]) {
    const { db, failures } = await walk({ ...createOptions(), at: formatDate(month, 20), count: 50, quick });
    const unknown = month === 9 ? ['Consciousness'] : [];
    expect(failures.map(({ title }) => title)).toEqual(unknown);
    // A link to a page that can't be read can't be resolved either.
    expect(readLinks(db)).toEqual(month === 9 ? omitTitles(truth[month], 'Consciousness', 'Animal') : truth[month]);
  }
});

test.each(MONTHS)('a census of month %i has those links, or marks them as not sure', async (month) => {
  const { db } = await census([dump], { db: createTempFile(), at: formatDate(month, 20) });
  // A census has today's titles.
  const readLinksThen = (where) =>
    Object.fromEntries(
      Object.entries(readLinks(db, where)).map((titles) => titles.map((title) => getTitleIn(month, title))),
    );
  expect(Object.keys(readLinksThen()).sort()).toEqual(Object.keys(truth[month]).sort());
  const unknown = Object.keys(readLinksThen('NOT sure'));
  expect(readLinksThen('sure')).toEqual(omitTitles(truth[month], ...unknown));
  expect(['Knowledge', 'Consciousness', 'Philosophy', 'Pit']).toEqual(expect.arrayContaining(unknown));
});

test('moves, deletions and edits made on the wiki itself are followed through its logs', async () => {
  // These edits are dated by the real clock.
  const options = { ...createOptions(), clock: undefined };
  await walk({ ...options, count: 50 });
  const applyChange = async (parameters) => {
    await sleep(1100);
    await callApi(parameters);
    return new Date().toISOString();
  };
  const firstMoveTime = await applyChange({ action: 'move', from: 'Animal', to: 'Beast' });
  await applyChange({ action: 'move', from: 'Beast', to: 'Animal' });
  await applyChange({ action: 'move', from: 'Animal', to: 'Creature' });
  await applyChange({ action: 'delete', title: 'Lore' });
  const { changes, gaps } = await pageHistory('Cat', { ...options, since: '2022-01-01' });
  expect([changes, gaps]).toEqual([[], []]);
  expect(await why('Cat', { ...options, at: firstMoveTime })).toMatchObject({ link: { article: 'Beast' } });
  await expect(why('Knowledge', { ...options, at: firstMoveTime })).rejects.toThrow('"Lore" was deleted');

  await refresh(options);
  await applyChange({ action: 'edit', title: 'Knowledge', text: createLead('Cat'), summary: 'A loop' });
  const edit = { title: 'Knowledge', to: 'Cat', user: '127.0.0.1', summary: 'A loop' };
  expect((await watch({ ...options, once: true })).at(-1)).toMatchObject(edit);
  const [change] = (await refresh(options)).changes;
  expect(change.edit).toMatchObject(edit);
  expect(await why(change.edit.diffUrl, options)).toMatchObject({ revision: change.edit.revision });
});
