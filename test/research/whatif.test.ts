import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { stats, walk, weakLinks, weakLinksFetching, whatIf, whatIfFetching } from '../../src/index.js';
import { runPhilo, setUpWiki } from '../support/helpers.js';
import { arbitraryWiki, createCensusFile, createWalkFile, FILE_KINDS } from '../support/research.js';

const BIOLOGY = {
  Cat: 'Biology',
  Biology: ['Science', 'Nature'],
  Science: 'Philosophy',
  Nature: 'Universe',
  Universe: 'Philosophy',
  Philosophy: null,
};

/** The index of the link that the rule chooses, or -1. */
function findChosenIndex(title, links, nth) {
  const articles = links.map((link) => (link === 'Alias' ? 'A' : link));
  const distinctArticles = [...new Set(articles)].filter((article) => article !== title && article !== 'Red');
  return articles.indexOf(distinctArticles[nth - 1]);
}

const pickFigures = ({ reached, loop, deadEnd, unfinished, histogram }) => ({
  reached,
  loop,
  deadEnd,
  unfinished,
  histogram,
});

test.each([
  [1, 'strict'],
  [2, 'nth=2'],
])('whatif PAGE and the ranking equal really unlinking link %i and taking a new census', async (nth, rule) => {
  const check = async (articles) => {
    const files = [await createCensusFile(articles, { rule }), await createWalkFile(articles, { rule })];
    const rankings = [weakLinks({ db: files[0] }), await weakLinksFetching({ db: files[1] })];
    for (const [title, links] of Object.entries(articles).filter(([, links]) => Array.isArray(links))) {
      const index = findChosenIndex(title, links, nth);
      if (index < 0) continue;
      const expected = stats({
        db: await createCensusFile({ ...articles, [title]: links.toSpliced(index, 1) }, { rule }),
      });
      expect(pickFigures(whatIf(title, { db: files[0] }).after)).toEqual(pickFigures(expected));
      const { before, after } = await whatIfFetching(title, { db: files[1] });
      expect(pickFigures(after)).toEqual(pickFigures(expected));
      const lost = before.reached - expected.reached;
      for (const ranking of rankings) {
        const entry = ranking.find((link) => link.title === title);
        if (entry || lost > 0) expect(entry).toMatchObject({ lost, shareWithout: expected.share });
      }
    }
  };
  await fc.assert(fc.asyncProperty(arbitraryWiki, check), { seed: nth, numRuns: 5 });
});

describe.each(FILE_KINDS)('on %s', (_, createFile) => {
  test('the next link takes over', async () => {
    const db = await createFile(BIOLOGY);
    const result = JSON.parse((await runPhilo(['whatif', 'Biology', '--db', db, '--json'])).stdout);
    expect(result).toMatchObject({ oldLink: 'Science', newLink: 'Nature', before: { share: 1 }, after: { share: 1 } });
    const { stdout } = await runPhilo(['whatif', '--db', db]);
    expect(stdout).toMatch(/ 3 +3 +50\.0% +Science → Philosophy +\(no link\)\n/);
    expect(stdout).toMatch(/ 2 +0 +100\.0% +Biology → Science +Nature\n/);
    expect(() => whatIf('Philosophy', { db })).toThrow('no link to remove');
  });
});

describe('on a walk file that lacks the fallback', () => {
  const setUpWalk = async () => {
    const setup = await setUpWiki(BIOLOGY);
    await walk({ ...setup.options, titles: ['Cat'], quick: false });
    return setup;
  };

  test('offline, the result is a range', async () => {
    const { db } = await setUpWalk();
    expect(whatIf('Biology', { db })).toMatchObject({ newLinkKnown: false, after: { possible: [0, 1] } });
    expect(weakLinks({ db })).toContainEqual(
      expect.objectContaining({ title: 'Biology', lost: null, shareWithout: null, possible: [0, 1] }),
    );
  });

  test('only what is missing is read, and the file is unchanged', async () => {
    const { wiki, db, options } = await setUpWalk();
    const [bytes, requestCount] = [readFileSync(db), wiki.pageRequests().length];
    expect(await whatIfFetching('Biology', options)).toMatchObject({ newLink: 'Nature', after: { share: 1, mean: 4 } });
    expect(wiki.pageRequests().slice(requestCount)).toEqual(['Nature', 'Universe']);
    expect(await weakLinksFetching(options)).toContainEqual(
      expect.objectContaining({ title: 'Biology', fallback: 'Nature', lost: 0 }),
    );
    expect(readFileSync(db).equals(bytes)).toBe(true);
  });

  test('a page that cannot be read gives a range, and a notice with the cause', async () => {
    const { wiki, options } = await setUpWalk();
    wiki.intercept = (request, response) => request.url === '/wiki/Universe' && response.writeHead(500).end();
    const notices = [];
    const onFailure = vi.fn();
    const { after } = await whatIfFetching('Biology', {
      ...options,
      onFailure,
      onNotice: (notice) => notices.push(notice),
    });
    expect(onFailure).toHaveBeenCalledOnce();
    expect(after.possible).toEqual([0, 1]);
    expect(notices).toContainEqual(expect.stringContaining(`Can't read "Universe"`));
  });
});

test('a chain with equal traffic is one row, with each fallback', async () => {
  const db = await createWalkFile(
    { S: ['A', 'End'], A: 'B', B: ['Philosophy', 'S'], End: null, Philosophy: null },
    { titles: ['S'] },
  );
  expect((await runPhilo(['whatif', '--db', db])).stdout).toMatch(
    /0\.0% +S → A → B → Philosophy +End \| \(no link\) \| S\n$/,
  );
});
