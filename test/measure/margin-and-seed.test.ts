import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '../../src/graph/random.js';
import { computeNextRoundSize, computeWilsonInterval } from '../../src/graph/statistics.js';
import { stats, walk } from '../../src/index.js';
import { createStarWiki, createTempFile, queryRows, runPhilo, setUpWiki } from '../support/helpers.js';

const getMargin = ({ share, interval: [low, high] }) => Math.max(share - low, high - share);
const listDrawnTitles = (db) =>
  queryRows(db, 'SELECT title FROM starts ORDER BY run, position').map(({ title }) => title);

describe('walking to a margin', () => {
  const TRIALS = 2000;

  test.each([
    [0.5, 0.02, null],
    [0.95, 0.01, null],
    [0.97, 0.02, null],
    [0.99, 0.01, null],
    [0.88, 0.02, 600],
    [0.95, 0.01, 5000],
  ])('keeps the coverage for a share of %d, a margin of %d and %s articles', (share, margin, articles) => {
    const random = createSeededRandom(7);
    let covered = 0;
    for (let trial = 0; trial < TRIALS; trial++) {
      let [reached, walks] = [0, 0];
      for (
        let remainingCount = 1;
        remainingCount > 0 && walks !== articles;
        remainingCount = remainingCount - 1 || computeNextRoundSize(reached, walks, margin, articles)
      ) {
        // Starts are drawn without replacement.
        if (random() < (articles ? (share * articles - reached) / (articles - walks) : share)) reached++;
        walks++;
      }
      const interval = computeWilsonInterval(reached, walks, articles);
      expect(getMargin({ share: reached / walks, interval })).toBeLessThanOrEqual(margin);
      covered += Number(interval[0] <= share && share <= interval[1]);
    }
    // Three standard errors of the simulation are 1.5 points.
    expect(covered / TRIALS).toBeGreaterThan(0.935);
    expect(covered / TRIALS).toBeLessThan(0.97);
  });

  test('stops within the margin, says early what it takes, and does no more a second time', async () => {
    const notices = [];
    const options = { wiki: 'sample', db: createTempFile(), seed: 1, onNotice: (message) => notices.push(message) };
    expect((await walk({ ...options, margin: 2 })).complete).toBe(true);
    const first = stats({ db: options.db });
    expect(getMargin(first)).toBeLessThanOrEqual(0.02);
    expect(first.walks).toBeLessThan(500);
    expect(notices).toEqual([expect.stringMatching(/takes about [34]\d\d walks. At this pace the rest take \d+ s/)]);
    await walk({ ...options, margin: 2 });
    expect(stats({ db: options.db }).walks).toBe(first.walks);
    await walk({ ...options, margin: 1 });
    expect(getMargin(stats({ db: options.db }))).toBeLessThanOrEqual(0.01);
  });

  test('on a file that has walks, the time estimate still comes before the bulk of the work', async () => {
    const [articles, { starts }] = createStarWiki(900);
    for (const title of starts.filter((_, index) => index % 2)) articles[title] = null;
    const { db, options } = await setUpWiki(articles, { starts });
    await walk({ ...options, count: 200 });
    const drawSizesAtNotice = [];
    await walk({
      ...options,
      margin: 3.5,
      onNotice: (text) => /margin/.test(text) && drawSizesAtNotice.push(listDrawnTitles(db).length),
    });
    expect(drawSizesAtNotice).toEqual([400]);
    expect(getMargin(stats({ db }))).toBeLessThanOrEqual(0.035);
  });

  test('a margin out of reach is refused quickly, and so is one with a count', async () => {
    const { options } = await setUpWiki(...createStarWiki(300));
    await expect(walk({ ...options, margin: 0.0001 })).rejects.toThrow(/over a million walks/);
    expect((await runPhilo(['walk', '--wiki', 'sample', '--margin', '1', '--count', '5'])).code).toBe(2);
  });
});

describe("the interval allows for the wiki's size", () => {
  test('all of the sample gives an exact share, and most of it a narrower interval', async () => {
    const options = { wiki: 'sample', db: createTempFile() };
    await walk({ ...options, count: 500 });
    const partial = stats({ db: options.db });
    expect(getMargin(partial)).toBeLessThan(
      getMargin({ ...partial, interval: computeWilsonInterval(partial.reached, 500) }) / 2,
    );
    await walk({ ...options, count: 112 });
    const complete = stats({ db: options.db });
    expect([complete.walks, complete.interval]).toEqual([612, [complete.share, complete.share]]);
  });

  test('a live wiki has a size once it has run out', async () => {
    const { db, options } = await setUpWiki(...createStarWiki(20));
    await walk({ ...options, count: 10 });
    expect(stats({ db }).interval).toEqual(computeWilsonInterval(10, 10));
    await walk({ ...options, margin: 1 });
    expect(stats({ db })).toMatchObject({ walks: 20, interval: [1, 1] });
  });
});

describe('a seed', () => {
  const drawTitles = async (seed, count, db = createTempFile()) =>
    listDrawnTitles((await walk({ wiki: 'sample', db, seed, count })).db);

  test('repeats a draw, also in the same file, and a larger count carries it on', async () => {
    const db = createTempFile();
    const first = await drawTitles(0, 30, db);
    expect(await drawTitles(0, 30)).toEqual(first);
    expect(await drawTitles(2, 30)).not.toEqual(first);
    expect(await drawTitles(0, 30, db)).toEqual(first);
    expect(await drawTitles(0, 50, db)).toEqual(await drawTitles(0, 50));
  });

  test('adds its full count to the starts of another seed, once', async () => {
    const db = createTempFile();
    await drawTitles(1, 200, db);
    expect(await drawTitles(2, 150, db)).toHaveLength(350);
    const notices = [];
    await walk({ wiki: 'sample', db, seed: 2, count: 160, onNotice: (message) => notices.push(message) });
    expect(notices).toEqual(['The file already has 150 starts from seed 2, so 10 will be added.']);
    expect(await drawTitles(1, 200, db)).toHaveLength(360);
  });

  test('determines the spot checks', async () => {
    const [articles, { starts }] = createStarWiki(300);
    const listSpotChecks = async (seed) => {
      const { wiki, options } = await setUpWiki(articles);
      await walk({ ...options, titles: starts, seed });
      return new Set(wiki.pageRequests());
    };
    const titles = await listSpotChecks(1);
    // A few pages are rendered for other reasons, which depend on timing.
    expect(titles.intersection(await listSpotChecks(1)).size).toBeGreaterThan(45);
    expect(titles.intersection(await listSpotChecks(2)).size).toBeLessThan(25);
  });

  test('is refused for the random starts of a live wiki', async () => {
    const { flags } = await setUpWiki(...createStarWiki(3));
    expect(await runPhilo(['walk', '--seed', '1', ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/takes no seed.*--starts-from/s),
    });
  });
});
