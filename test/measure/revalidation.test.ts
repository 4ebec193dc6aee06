import { describe, expect, test } from 'vitest';
import { refresh, stats, walk } from '../../src/index.js';
import { createSkippingClock, createStarWiki, DAY, queryRows, readStoredLinks, setUpWiki } from '../support/helpers.js';

const HOUR = DAY / 24;

async function walkWithNotices(options) {
  const notices = [];
  const report = await walk({ ...options, onNotice: (message) => notices.push(message) });
  return { ...report, notices: notices.join('\n') };
}

/** An article whose wikitext has `template` before its link to `next`. */
const createTemplatedPage = (template, next) => ({
  links: [next],
  wikitext: `{{${template}}}\n'''It''' is [[${next}]].`,
});

describe('links younger than the maximum age', () => {
  test('a walk revalidates those that carry 1% of the walks, and says what changed and what it reused', async () => {
    const { wiki, options, clock } = await setUpWiki(...createStarWiki(400));
    await walk({ ...options, count: 300 });
    await clock.sleep(3 * HOUR);
    wiki.set('Hub', 'Via S0');
    wiki.requests.length = 0;
    const report = await walkWithNotices({ ...options, count: 1 });
    expect(report.stats).toMatchObject({ walks: 301, reached: 0 });
    expect(report.notices).toMatch(
      /from 100.0% to 0.0%.*Hub: Philosophy → Via S0.*59\d other links, read up to 3.0 h ago/s,
    );
    expect(wiki.requests.filter(({ url }) => /prop=info|^\/wiki\//.test(url)).length).toBeLessThan(10);
  });

  test('a stored page that only the new walks make busy is revalidated too', async () => {
    const [articles, { starts }] = createStarWiki(350);
    for (const title of starts.slice(300)) articles[title] = 'Via S7';
    const { wiki, options } = await setUpWiki(articles, { starts });
    await walk({ ...options, count: 300 });
    wiki.set('Via S7', null);
    expect(await walk({ ...options, count: 50 })).toMatchObject({ stats: { deadEnd: 51 }, moved: { changedLinks: 1 } });
  });

  test('a list is revalidated by its own traffic, whatever the random starts', async () => {
    const { wiki, options } = await setUpWiki(...createStarWiki(300));
    await walk(options);
    wiki.set('Via S7', null);
    expect((await walk({ ...options, titles: ['S7', 'S8'] })).stats).toMatchObject({ walks: 2, reached: 1 });
  });

  test('a retargeted redirect of a busy link also changes the other pages that use it', async () => {
    const [articles, draw] = createStarWiki(300);
    const redirected = { Hub: 'R', S5: 'R', R: { redirect: 'Philosophy' }, End: null };
    const { wiki, db, options } = await setUpWiki({ ...articles, ...redirected }, draw);
    await walk(options);
    wiki.set('R', { redirect: 'End' });
    await walk(options);
    expect(readStoredLinks(db)).toMatchObject({ Hub: 'End', S5: 'End' });
  });
});

describe('templates', () => {
  async function setUpTemplatedWiki(template, exceptions = {}) {
    const [articles, draw] = createStarWiki(300);
    for (const title of draw.starts) articles[title] = createTemplatedPage(template, `Via ${title}`);
    return setUpWiki({ ...articles, ...exceptions }, draw);
  }

  test.each(['kind=town', 'town'])(
    'a check of an unknown box does not cover the parameter in "%s"',
    async (argument) => {
      const exception = { ...createTemplatedPage(`Odd box|name=x|${argument}`, 'Hub'), links: ['Philosophy'] };
      const { db, options } = await setUpTemplatedWiki('Odd box|name=x|kind=', { S150: exception });
      await walk(options);
      expect(readStoredLinks(db).S150).toBe('Philosophy');
    },
  );

  test('a known box that is edited has its pages rendered, before the wiki marks them as touched', async () => {
    const { wiki, db, options, clock } = await setUpTemplatedWiki('Infobox lake');
    await walk(options);
    const [{ title }] = queryRows(db, "SELECT title FROM pages WHERE templates LIKE '%Infobox lake%'");
    await clock.sleep(HOUR);
    wiki.set('Template:Infobox lake', null);
    wiki.pages.get(title).links = ['Philosophy'];
    expect(await refresh(options)).toMatchObject({ changedLinks: 1, changes: [{ title, newLink: 'Philosophy' }] });
    expect(queryRows(db, 'SELECT cause FROM changes')).toEqual([{ cause: 'edit' }]);
  });

  test('a later walk does not trust a known box whose edit has changed a link', async () => {
    const [articles, draw] = createStarWiki(1200);
    const lakes = ['S1', 'S2', 'S3', 'S4', 'S700', 'S800', 'S900'];
    for (const title of lakes) articles[title] = createTemplatedPage('Infobox lake', 'Hub');
    const { wiki, options } = await setUpWiki(articles, draw);
    await walk({ ...options, count: 600 });
    wiki.set('Template:Infobox lake', null);
    for (const title of lakes) wiki.pages.get(title).links = [];
    for (const title of lakes) wiki.pages.get(title).touched = '2999-01-01T00:00:00Z';
    await refresh(options);
    expect((await walk({ ...options, count: 600 })).stats.deadEnd).toBe(lakes.length);
  });

  test('pages that are touched without an edit get a check of their known boxes', async () => {
    const { wiki, db, options } = await setUpTemplatedWiki('Infobox lake');
    await walk(options);
    for (const page of wiki.pages.values())
      if (page.wikitext) Object.assign(page, { links: ['Philosophy'], touched: '2999-01-01T00:00:00Z' });
    await refresh(options);
    expect(stats({ db }).histogram).toEqual({ 1: 300 });
  });

  test('a refresh of an unchanged wiki takes a request per 50 titles, and reads no page', async () => {
    const { wiki, options } = await setUpTemplatedWiki('Infobox lake');
    await walk(options);
    wiki.requests.length = 0;
    expect(await refresh(options)).toMatchObject({ changedLinks: 0, checked: 602, pagesRead: 0 });
    // The others are for the wiki's clock, the template and the target.
    expect(wiki.requests.length).toBeLessThanOrEqual(13 + 3);
  });
});

describe("a local clock that differs from the wiki's", () => {
  test('if it is fast, a refresh still finds a change that made no revision', async () => {
    const { wiki, options, clock } = await setUpWiki(...createStarWiki(3));
    const fastOptions = { ...options, clock: createSkippingClock(-1), quick: false };
    await walk(fastOptions);
    await clock.sleep(HOUR);
    for (const title of ['Hub', 'Philosophy'])
      Object.assign(wiki.pages.get(title), { links: [], touched: new Date(clock.now()).toISOString() });
    expect(await refresh(fastOptions)).toMatchObject({ changedLinks: 2, after: { share: 0 } });
  });

  test('if it is slow, links still expire', async () => {
    const { wiki, options, clock } = await setUpWiki(...createStarWiki(300));
    const slowOptions = { ...options, clock: createSkippingClock(5) };
    await walk(slowOptions);
    await clock.sleep(2 * DAY);
    wiki.set('S7', null);
    expect((await walk(slowOptions)).stats.deadEnd).toBe(1);
  });
});
