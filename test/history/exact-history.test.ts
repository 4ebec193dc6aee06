import { expect, onTestFinished, test, vi } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { DynamicGraph } from '../../src/graph/dynamic-graph.js';
import { createSeededRandom } from '../../src/graph/random.js';
import { history, walk } from '../../src/index.js';
import { createTempFile } from '../support/helpers.js';

const getTitle = (index) => (index === 0 ? 'Philosophy' : `Page ${index}`);

/** Replays a dump in which every page is edited once, and counts the work. */
async function countHistoryWork(pageCount) {
  const random = createSeededRandom(1);
  const createText = (linkCount) => `It is [[${getTitle(Math.floor(random() * linkCount))}]].`;
  const pages = Array.from({ length: pageCount }, (_, index) => ({
    title: getTitle(index),
    earlier: [{ id: index + 1, text: createText(index), timestamp: '2019-01-01T00:00:00Z' }],
    id: pageCount + index + 1,
    // Only a link to a later page can close a loop.
    text: createText(index % 20 === 0 ? pageCount : index),
    timestamp: new Date(Date.UTC(2021, 1, 1) + random() * 1e10).toISOString(),
  }));
  const options = { wiki: createTempFile('dump.xml', dumpXml(pages)), db: createTempFile() };
  const { stats } = await walk({ ...options, count: pageCount });
  const getTraffic = vi.spyOn(DynamicGraph.prototype, 'getTraffic').mockClear();
  onTestFinished(() => getTraffic.mockRestore());
  const onProgress = vi.fn();
  const { series, kept } = await history({ ...options, since: '2021-01-01', minShare: 0, onProgress });
  expect([series.at(-1).share, kept]).toEqual([stats.share, 0]);
  return { readCount: onProgress.mock.lastCall[0].done, trafficQueryCount: getTraffic.mock.calls.length };
}

test('the work of an exact history is nearly linear in the number of starts', async () => {
  const [small, large] = [await countHistoryWork(200), await countHistoryWork(800)];
  // A revision whose only link is skipped is read a second time.
  expect(large.readCount).toBeLessThan(1.01 * 2 * 800);
  // Quadratic work would make this ratio 16. Paths grow with the logarithm of the page count.
  expect(large.trafficQueryCount / small.trafficQueryCount).toBeLessThan(6);
});
