import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOutGrid } from '../../src/explorer/figures/river-grid.js';
import { layOutRiver } from '../../src/explorer/figures/river-layout.js';
import { estimateWidth, wrapText } from '../../src/explorer/figures/text.js';
import { unpackGraph } from '../../src/explorer/report/data.js';
import { buildRiver } from '../../src/explorer/view/river.js';
import { GraphAnalysis } from '../../src/graph/analysis.js';
import { tracePath } from '../support/graph.js';

const site = { articleUrl: 'https://wiki.invalid/wiki/$1' };
const analyses = fc.array(fc.integer({ min: -2, max: 39 }), { minLength: 40, maxLength: 40 }).map((links) => {
  const pages = links.map((to, page) => [`P${page}`, to === page ? -1 : to, 1, '']);
  return new GraphAnalysis(unpackGraph({ site, origin: {} }, pages, new Uint8Array(40).fill(1), []), 'P0');
});
const pageLists = fc.uniqueArray(fc.nat(39), { maxLength: 3 });

test('a river holds each highlighted path completely, with true counts, and no two pages share a cell', async () => {
  await fc.assert(
    fc.property(
      analyses,
      pageLists,
      pageLists,
      fc.integer({ min: 2, max: 8 }),
      (analysis, highlighted, expanded, columns) => {
        const { next, target } = analysis.outcomes;
        const { nodes: pages } = buildRiver(analysis, { columns, highlighted, expanded });
        const paths = [...next.keys()].map((start) => tracePath(next, start, target));
        const ids = pages.map(({ title }) => analysis.requireId(title));
        expect(ids).toEqual(expect.arrayContaining(highlighted.flatMap((start) => paths[start])));
        pages.forEach(({ walks, parent, rootKind }, index) => {
          expect(walks).toBe(paths.filter((path) => path.includes(ids[index])).length);
          if (rootKind === null) expect(ids[parent]).toBe(next[ids[index]]);
        });
        const gridNodes = layOutGrid(pages);
        expect(new Set(gridNodes.map(({ row, column }) => `${row},${column}`)).size).toBe(pages.length);
        if (expanded.length === 0 && highlighted.length === 0)
          expect(gridNodes.every(({ column }) => column < columns)).toBe(true);
      },
    ),
  );
});

test('where paths merge does not depend on their order', async () => {
  await fc.assert(
    fc.property(analyses, pageLists, (analysis, highlighted) => {
      const findMerge = (order) => buildRiver(analysis, { columns: 2, highlighted: order, expanded: [] }).merge;
      expect(findMerge(highlighted.toReversed())).toEqual(findMerge(highlighted));
    }),
  );
});

test.each([374, 720])('no word of a title is broken in a river of %i px', async (width) => {
  const words = ['Philosophy', 'Mathematics', 'Telecommunications', 'of', 'Art', 'Donaudampfschifffahrtsgesellschaft'];
  const titles = fc.array(fc.subarray(words, { minLength: 1, maxLength: 3 }), { minLength: 40, maxLength: 40 });
  await fc.assert(
    fc.property(analyses, pageLists, titles, (analysis, highlighted, wordLists) => {
      const { nodes } = buildRiver(analysis, { columns: 4, highlighted, expanded: [] });
      const named = nodes.map((node, index) => ({ ...node, title: wordLists[index].join(' ') }));
      for (const { page, titleLines } of layOutRiver(named, width).nodes) expect(titleLines.join(' ')).toBe(page.title);
    }),
    { numRuns: 30 },
  );
});

test('wrapping loses no letter, and every line fits', async () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom(...'aWi-(語カ語لغة😀') }), { maxLength: 8 });
  await fc.assert(
    fc.property(words, fc.integer({ min: 40, max: 300 }), (parts, width) => {
      const lines = wrapText(parts.join(' '), width, 14);
      expect(lines.join('').replaceAll(' ', '')).toBe(parts.join(''));
      for (const line of lines) expect(estimateWidth(line, 14)).toBeLessThanOrEqual(width);
    }),
  );
});
