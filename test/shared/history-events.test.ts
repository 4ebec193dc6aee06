import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { history, pageHistory, refresh, stats, walk, watch, why } from '../../src/index.js';
import { CONTACT, createTempFile, queryRows } from '../support/helpers.js';
import { startMediaWiki } from '../support/mediawiki.js';

const RIGHTS = ['deleterevision', 'move', 'delete', 'undelete', 'delete-redirect', 'noratelimit', 'purge'];
const HUB_TEXTS = {
  Inline: 'It is {{Inline kind}} near [[Side]].',
  Vandalized: 'It is {{Vandalized kind}} near [[Side]].',
  Nested: '{{Nested lead|noun=thing}}\n\nIt lies near [[Side]].',
  Boxed: '{{Infobox lake|name=Boxed}}\nIt is [[Philosophy]].',
  Scripted: 'It is {{#invoke:Kind|main}} near [[Side]].',
  Deleted: 'It is [[Philosophy]].',
  Overwritten: 'It is [[Overwritten alias]] or a [[Pit]].',
  Cleared: 'It is [[Cleared alias]] or a [[Pit]].',
  Hidden: 'It is [[Philosophy]].',
};
const toModule = (link) => `return { main = function() return '[[${link}]]' end }`;
const listStarts = (hub) => [1, 2, 3, 4].map((index) => `${hub} start ${index}`);
const PAGES = {
  Philosophy: 'It is thinking.',
  Pit: 'It is a hole.',
  Side: 'It is [[Philosophy]].',
  'Template:Inline kind': '[[Philosophy]]<noinclude>See [[Pit]].</noinclude>',
  'Template:Vandalized kind': '[[Philosophy]]',
  'Template:Nested lead': 'It is a {{{noun}}} of {{#if:{{{noun|}}}|{{Nested kind}}}}.',
  'Template:Nested kind': '[[{{{1|Philosophy}}}|love of wisdom]]',
  'Template:Infobox lake': '{| class="infobox"\n| {{{name}}} of [[Pit]]\n|}',
  ...Object.fromEntries(
    ['Overwritten', 'Cleared'].flatMap((hub) => [
      [`${hub} trunk`, 'It is [[Philosophy]].'],
      [`${hub} alias`, '#REDIRECT [[Side]]'],
    ]),
  ),
  ...HUB_TEXTS,
  ...Object.fromEntries(
    Object.keys(HUB_TEXTS).flatMap((hub) => listStarts(hub).map((start) => [start, `It is [[${hub}]].`])),
  ),
};

let wiki;
let directory;

/** Each change gets a second of its own, since that is the resolution of the wiki's timestamps. */
async function change(parameters) {
  await sleep(1050 - (Date.now() % 1000));
  const body = new URLSearchParams({ format: 'json', formatversion: '2', token: '+\\', ...parameters });
  const response = await (await fetch(wiki.api, { method: 'POST', body })).json();
  expect(response.error).toBeUndefined();
  return response;
}

/** Returns the new revision's id. Purging `hub` does what the wiki's job queue would. */
async function edit(title, text, hub = title) {
  const { edit } = await change({ action: 'edit', title, text, summary: `Changed ${title}` });
  await change({ action: 'purge', titles: hub });
  return edit.newrevid;
}

async function walkHub(hub) {
  const options = { wiki: wiki.origin, db: createTempFile(), contact: CONTACT };
  await walk({ ...options, titles: listStarts(hub) });
  return options;
}

const listShares = ({ series }) =>
  series.map(({ share }) => share).filter((share, index, all) => share !== all[index - 1]);
const since = '2022-01-01';

beforeAll(async () => {
  directory = mkdtempSync(join(tmpdir(), 'philo-'));
  const pages = Object.entries(PAGES).map(([title, text]) => ({ title, text, timestamp: '2021-01-01T00:00:00Z' }));
  writeFileSync(join(directory, 'dump.xml'), dumpXml(pages));
  const settings = RIGHTS.map((right) => `$wgGroupPermissions['*']['${right}'] = true;`);
  wiki = await startMediaWiki(join(directory, 'dump.xml'), settings.join(''));
});
afterAll(async () => {
  await wiki.close();
  rmSync(directory, { recursive: true });
});

describe('a template that writes a link', () => {
  test.each([
    ['Inline', 'Template:Inline kind', '[[Pit]]'],
    ['Nested', 'Template:Nested kind', '[[Pit|hole]]'],
    ['Boxed', 'Template:Infobox lake', '{{{name}}} is a [[Pit]].\n\n'],
  ])('%s: the edit of %s is the event, and not a later edit of the page', async (hub, template, text) => {
    const options = await walkHub(hub);
    const revision = await edit(template, text, hub);
    await edit(hub, `${HUB_TEXTS[hub]}\n\nAn innocent paragraph.`);
    const expected = { title: hub, from: 'Philosophy', to: 'Pit', cause: 'template', edited: template, revision };
    const event = { ...expected, user: '127.0.0.1', summary: `Changed ${template}`, before: 1, after: 0 };

    expect(await watch({ ...options, once: true })).toMatchObject([event]);
    expect((await pageHistory(hub, { ...options, db: undefined, since })).changes).toMatchObject([expected]);
    expect((await refresh(options)).changes).toMatchObject([{ edit: expected }]);
    const report = await history({ ...options, since });
    expect(report).toMatchObject({ events: [event], gaps: [] });
    expect(listShares(report)).toEqual([1, 0]);
    expect(await why(hub, { ...options, at: since })).toMatchObject({ link: { article: 'Philosophy' } });
  });

  test('a rendering that was stored while it was vandalized is not used after its repair', async () => {
    const options = await walkHub('Vandalized');
    const revisions = [await edit('Template:Vandalized kind', '[[Pit]]', 'Vandalized')];
    expect(listShares(await history({ ...options, since }))).toEqual([1, 0]);
    revisions.push(await edit('Template:Vandalized kind', '[[Philosophy]]', 'Vandalized'));
    const report = await history({ ...options, since });
    expect(listShares(report)).toEqual([1, 0, 1]);
    expect(report.events.map(({ revision }) => revision)).toEqual(revisions);
    expect(stats({ db: options.db }).share).toBe(1);
  });

  test("the time before a Lua module's edit is a gap, and the edit is the event", async () => {
    await edit('Module:Kind', toModule('Philosophy'), 'Scripted');
    const options = await walkHub('Scripted');
    const start = new Date().toISOString();
    const revision = await edit('Module:Kind', toModule('Pit'), 'Scripted');
    await edit('Scripted', `${HUB_TEXTS.Scripted}\n\nAn innocent paragraph.`);
    const event = { cause: 'template', edited: 'Module:Kind', revision, before: 1, after: 0, exact: false };
    expect(await watch({ ...options, once: true })).toMatchObject([event]);
    const { events, gaps } = await history({ ...options, since });
    expect(events.at(-1)).toMatchObject(event);
    expect(gaps.at(-1)).toMatchObject({ until: events.at(-1).time, reason: expect.stringContaining('Module:Kind') });
    await expect(why('Scripted', { ...options, at: start })).rejects.toThrow('Module:Kind');
  });
});

test('a hub that is deleted and restored makes two events', async () => {
  const options = await walkHub('Deleted');
  expect((await history({ ...options, since })).events).toEqual([]);
  await change({ action: 'delete', title: 'Deleted', reason: 'A mistake' });
  await change({ action: 'undelete', title: 'Deleted' });
  const events = [
    { cause: 'deletion', edited: 'Deleted', user: '127.0.0.1', summary: 'A mistake', before: 1, after: 0 },
    { cause: 'restoration', edited: 'Deleted', before: 0, after: 1 },
  ];
  expect(await watch({ ...options, once: true })).toMatchObject(events);
  expect(await history({ ...options, since })).toMatchObject({ events, gaps: [] });
});

test.each(['Overwritten', 'Cleared'])('%s: a move over a redirect changes no link', async (hub) => {
  const [from, to] = [`${hub} trunk`, `${hub} alias`];
  if (hub === 'Cleared') await change({ action: 'delete', title: to });
  await sleep(1000);
  // Only the form, and not the API, moves a page over a redirect that leads elsewhere.
  const form = { wpOldTitle: from, wpNewTitleNs: 0, wpNewTitleMain: to, wpEditToken: '+\\', wpMove: 1 };
  const body = new URLSearchParams({ ...form, ...(hub === 'Overwritten' && { wpDeleteAndMove: 1 }) });
  await fetch(`${wiki.origin}/w/index.php?title=Special:MovePage&action=submit`, { method: 'POST', body });
  const { query } = await change({ action: 'query', list: 'logevents', letitle: to, letype: 'delete' });
  expect(query.logevents).toMatchObject([{ action: hub === 'Cleared' ? 'delete' : 'delete_redir2' }]);

  const options = await walkHub(hub);
  const report = await history({ ...options, since });
  expect([report.events, listShares(report)]).toEqual([[], [1]]);
  expect((await pageHistory(hub, { ...options, since })).changes).toEqual([]);
});

test.each(['history', 'watch'])('%s erases an editor and a summary that the wiki has hidden since', async (command) => {
  await edit('Hidden', `It is [[Philosophy]], says ${command}.`);
  const options = await walkHub('Hidden');
  const { edit: result } = await change({ action: 'edit', title: 'Hidden', text: 'A [[Pit]].', summary: 'Slander' });
  await watch({ ...options, once: true });
  await history({ ...options, since });
  expect(readFileSync(options.db).includes('Slander')).toBe(true);
  await change({ action: 'revisiondelete', type: 'revision', ids: result.newrevid, hide: 'user|comment' });
  await (command === 'watch' ? watch({ ...options, once: true }) : history({ ...options, since }));
  const select = `SELECT user, summary FROM history_events WHERE revision = ${result.newrevid}`;
  expect(queryRows(options.db, select)).toEqual([{ user: null, summary: null }]);
  expect(readFileSync(options.db).includes('Slander')).toBe(false);
});
