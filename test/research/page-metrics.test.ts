import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readMetadata } from '../../src/dataset/paths.js';
import { exportRows, query, stats, walk } from '../../src/index.js';
import { repairCensus } from '../../src/store/census-repair.js';
import { WritableFile } from '../../src/store/writable-file.js';
import { queryRows, setUpWiki } from '../support/helpers.js';
import { arbitraryWiki, createCensusFile, createWalkFile } from '../support/research.js';

/** The rows of `page_metrics`, by following each path on its own. */
function computeNaiveMetrics(db, startTable) {
  const pages = queryRows(db, 'SELECT url, title, next_url FROM pages ORDER BY url');
  const links = new Map(pages.map(({ url, next_url }) => [url, next_url]));
  const tracePath = (start) => {
    const path = [];
    let url = start;
    for (; links.has(url) && !path.includes(url); url = links.get(url)) path.push(url);
    return {
      path,
      loop: path.includes(url) ? path.slice(path.indexOf(url)) : [],
      isKnown: url === null || links.has(url),
    };
  };
  const walks = queryRows(db, `SELECT url FROM ${startTable}`).map(({ url }) => tracePath(url));
  return pages.map(({ url, title }) => {
    const { path, loop, isKnown } = tracePath(url);
    return {
      url,
      title,
      in_degree: pages.filter(({ next_url }) => next_url === url).length,
      visits: walks.filter(({ path }) => path.includes(url)).length,
      funnel: walks.filter(({ loop }) => loop[0] === url).length,
      clicks_to_end: isKnown ? path.length - 1 : null,
      end_loop_url: loop.toSorted()[0] ?? null,
      end_loop_size: loop.length || null,
    };
  });
}

function checkMetrics(db, startTable) {
  const expected = computeNaiveMetrics(db, startTable);
  expect(queryRows(db, 'SELECT * FROM page_metrics ORDER BY url')).toEqual(expected);
  expect([...exportRows({ db })].sort((a, b) => (a.url < b.url ? -1 : 1))).toMatchObject(expected);
}

function checkTraffic(db) {
  expect(queryRows(db, 'SELECT * FROM traffic ORDER BY url')).toEqual(
    queryRows(db, 'SELECT url, title, count(*) AS walks FROM steps GROUP BY url'),
  );
}

test('page_metrics and export equal brute force', async () => {
  const check = async (articles) => {
    checkMetrics(await createCensusFile(articles), 'starts');
    checkMetrics(await createWalkFile(articles, { count: 3, seed: 1 }), 'starts');
    checkMetrics(await createWalkFile(articles, { titles: ['B', 'C'] }), 'listed');
  };
  await fc.assert(fc.asyncProperty(arbitraryWiki, check), { seed: 1, numRuns: 12 });
});

test('page_metrics and traffic equal brute force after each repair of a census', async () => {
  const titles = ['Philosophy', 'A', 'B', 'C', 'D'];
  const arbitraryRepair = fc.dictionary(fc.constantFrom(...titles), fc.constantFrom(...titles, 'Missing', null));
  const check = async (articles, repairs) => {
    const db = await createCensusFile(articles);
    for (const repair of repairs) {
      const links = Object.entries(repair).filter(([title, next]) => title !== next);
      {
        using file = WritableFile.acquire(db, readMetadata(db));
        repairCensus(
          file,
          links.map(([title, next]) => ({ ...file.findPage(title), next })),
        );
      }
      checkMetrics(db, 'starts');
      checkTraffic(db);
    }
  };
  const arbitraryRepairs = fc.array(arbitraryRepair, { minLength: 3, maxLength: 3 });
  await fc.assert(fc.asyncProperty(arbitraryWiki, arbitraryRepairs, check), { seed: 3, numRuns: 10 });
});

test('a path that leads to an unread page has no length', async () => {
  const { wiki, db, options } = await setUpWiki({ A: 'B', B: 'C', C: 'Broken', Broken: null, Philosophy: null });
  wiki.intercept = (request, response) => request.url === '/wiki/Broken' && response.writeHead(500).end();
  await walk({ ...options, titles: ['A'], quick: false });
  checkMetrics(db, 'listed');
  expect(query("SELECT clicks_to_end FROM page_metrics WHERE title = 'A'", { db })).toEqual([{ clicks_to_end: null }]);
});

test('walk_counts, shares and traffic agree with the walks', async () => {
  const check = async (articles) => {
    for (const db of [await createCensusFile(articles), await createWalkFile(articles)]) {
      const columns = 'run, outcome, distance, loop_url';
      expect(queryRows(db, `SELECT * FROM walk_counts ORDER BY ${columns}`)).toEqual(
        queryRows(db, `SELECT ${columns}, count(*) AS walks FROM walks GROUP BY ${columns}`),
      );
      checkTraffic(db);
      const { walks, share } = stats({ db });
      expect(queryRows(db, 'SELECT walks, share FROM shares')).toEqual([{ walks, share }]);
    }
  };
  await fc.assert(fc.asyncProperty(arbitraryWiki, check), { seed: 2, numRuns: 5 });
});
