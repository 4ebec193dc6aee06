import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { DynamicGraph } from '../../src/graph/dynamic-graph.js';

const NODES = [0, 1, 2, 3, 4, 5, 6];
const node = fc.constantFrom(...NODES);

test('traffic and loops equal those of walking every start, after each change', async () => {
  const changes = fc.array(fc.record({ id: node, link: fc.option(node), walkCount: fc.nat(2) }), { maxLength: 30 });
  const property = fc.property(changes, (steps) => {
    const graph = new DynamicGraph();
    const [links, starts] = [NODES.map(() => null), NODES.map(() => 0)];
    const tracePath = (start) => {
      const path = new Set([start]);
      for (const id of path) if (links[id] !== null) path.add(links[id]);
      return [...path];
    };
    const countTraffic = (id) =>
      NODES.reduce((sum, start) => sum + (tracePath(start).includes(id) ? starts[start] : 0), 0);
    for (const { id, link, walkCount } of steps) {
      const trafficBefore = NODES.map(countTraffic);
      [links[id], starts[id]] = [link, starts[id] + walkCount];
      graph.setLink(id, link);
      graph.addWalks(id, walkCount);
      const touched = graph.takeTouched();
      expect(NODES.map((other) => graph.getTraffic(other))).toEqual(NODES.map(countTraffic));
      expect(NODES.filter((other) => countTraffic(other) !== trafficBefore[other] && !touched.has(other))).toEqual([]);
      expect(graph.getLoop(id)).toEqual(links[tracePath(id).at(-1)] === id ? tracePath(id) : null);
    }
  });
  await fc.assert(property, { seed: 1 });
});
