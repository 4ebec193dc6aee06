import { expect, test } from 'vitest';
import { paths, refresh, stats, walk, why } from '../../src/index.js';
import { createStarWiki, queryRows, readStoredLinks, setUpWiki } from '../support/helpers.js';
import { reply } from '../support/server.js';

const listRenderedTitles = (db) =>
  queryRows(db, "SELECT title FROM pages WHERE markup = 'html'").map(({ title }) => title);

test('a walk reads in batches, renders what is not sure, and checks the busy pages and 50 others', async () => {
  const [articles, draw] = createStarWiki(400);
  const { wiki, db, options } = await setUpWiki(
    { ...articles, S5: { links: ['Hub'], wikitext: "'''S''' {{x}} [[S6]]" } },
    draw,
  );
  await walk({ ...options, count: 400 });
  const { 'Via S5': _, ...expected } = { ...articles, S5: 'Hub' };
  expect(readStoredLinks(db)).toEqual(expected);
  expect(wiki.requests.length).toBeLessThan(160);
  expect(listRenderedTitles(db)).toEqual(expect.arrayContaining(['Hub', 'S5']));
  expect(stats({ db }).wikitext.confirmation).toMatchObject({ sampled: 50, agreed: 50 });
});

test('a refresh spot-checks only the pages that it reads again', async () => {
  const { wiki, options, clock } = await setUpWiki(...createStarWiki(400));
  await clock.sleep(2000);
  await walk({ ...options, count: 400 });
  await clock.sleep(2000);
  wiki.set('S7', 'Via S7');
  const requestCount = wiki.pageRequests().length;
  await refresh(options);
  expect(
    wiki
      .pageRequests()
      .slice(requestCount)
      .filter((title) => title !== 'Philosophy'),
  ).toEqual(['S7']);
});

test('a template that writes the lead is found on one page, and all pages with it are rendered', async () => {
  const [articles, draw] = createStarWiki(400);
  const createTemplatedPage = (name, link, next) => ({
    links: [link],
    wikitext: `{{${name}}}\n'''It''' is [[${next}]].`,
  });
  for (let i = 0; i < 20; i++) articles[`S${i}`] = createTemplatedPage('Town lead', 'Philosophy', `Via S${i}`);
  for (let i = 20; i < 400; i++) articles[`S${i}`] = createTemplatedPage('Odd box', `Via S${i}`, `Via S${i}`);
  const { wiki, db, options } = await setUpWiki(articles, draw);
  await walk({ ...options, count: 400 });
  expect(stats({ db }).histogram).toEqual({ 1: 20, 3: 380 });
  expect(wiki.requests.length).toBeLessThan(200);
});

test('a wrong link with no known cause has every page rendered', async () => {
  const [articles, draw] = createStarWiki(150);
  const createMisleadingPage = (link) => ({ links: [link], wikitext: "'''It''' is [[S1]]." });
  const { db, options } = await setUpWiki(
    { ...articles, Hub: createMisleadingPage('Philosophy'), S140: createMisleadingPage('Hub') },
    draw,
  );
  await walk(options);
  expect(readStoredLinks(db)).toMatchObject({ Hub: 'Philosophy', S140: 'Hub' });
  expect(stats({ db })).toMatchObject({ reached: 150, wikitext: null });
});

test('a page that was only touched keeps its rendered link, and no edit is made up', async () => {
  const [articles, draw] = createStarWiki(300);
  const { wiki, db, options } = await setUpWiki(
    { ...articles, S7: { links: [], wikitext: "'''It''' is [[Hub]]." } },
    draw,
  );
  await walk({ ...options, quick: false });
  for (const page of wiki.pages.values()) page.touched = '2999-01-01T00:00:00Z';
  expect(await refresh({ ...options, quick: true })).toMatchObject({ changedLinks: 0 });
  expect(queryRows(db, 'SELECT * FROM changes')).toEqual([]);
});

test('a broken API only shifts the work to the pages', async () => {
  const { wiki, db, options } = await setUpWiki(...createStarWiki(30));
  wiki.intercept = ({ url }, response) => url.includes('titles=') && reply(response, 500);
  await walk(options);
  expect(stats({ db })).toMatchObject({ reached: 30, wikitext: null });
});

test('path and why answer from rendered pages, even where the file is fresh', async () => {
  const { wiki, db, options } = await setUpWiki(...createStarWiki(300));
  await walk(options);
  const [{ title }] = queryRows(db, "SELECT title FROM pages WHERE markup = 'wikitext'");
  wiki.pages.get(title).links = ['Philosophy'];
  expect(await paths([title], options)).toMatchObject([{ distance: 1 }]);
  expect(await why(title, options)).toMatchObject({ markup: 'html', link: { article: 'Philosophy' } });
});
