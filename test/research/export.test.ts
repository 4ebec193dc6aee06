import { csvParse } from 'd3-dsv';
import { describe, expect, test } from 'vitest';
import { exportPages, exportRows, top } from '../../src/index.js';
import { SMALL_WIKI } from '../support/helpers.js';
import { createCensusFile, FILE_KINDS } from '../support/research.js';

const exportJson = (options) => JSON.parse([...exportPages({ ...options, format: 'json' })].join(''));

describe.each(FILE_KINDS)('on %s', (_, createFile) => {
  test('export describes each whole path, past the target', async () => {
    const db = await createFile(SMALL_WIKI);
    const pages = exportJson({ db });
    const getMetrics = ({ title, in_degree, clicks_to_end, end_loop_url, end_loop_size, visits, funnel }) => [
      title,
      [in_degree, clicks_to_end, end_loop_url?.split('/').at(-1), end_loop_size, visits, funnel],
    ];
    expect(Object.fromEntries(pages.map(getMetrics))).toEqual({
      A: [0, 2, 'B', 2, 1, 0],
      B: [2, 1, 'B', 2, 3, 2],
      Philosophy: [1, 1, 'B', 2, 3, 1],
      Art: [0, 2, 'Artist', 2, 1, 0],
      Artist: [2, 1, 'Artist', 2, 4, 2],
      Craft: [2, 1, 'Artist', 2, 4, 2],
      Smith: [0, 2, 'Artist', 2, 1, 0],
      End: [0, 0, undefined, null, 1, 0],
    });
    for (const { title, walks } of top({ db }).funnels)
      expect(pages).toContainEqual(expect.objectContaining({ title, funnel: walks }));
    expect([...exportRows({ db })]).toEqual(pages);
    const csvRows = csvParse([...exportPages({ db, format: 'csv' })].join(''));
    expect([...csvRows].map(Object.entries)).toEqual(
      pages.map((page) => Object.entries(page).map(([column, value]) => [column, String(value ?? '')])),
    );
    expect(exportJson({ db, minWalks: 2 })).toEqual(pages.filter(({ walks }) => walks >= 2));
  });
});

test('GraphML holds no character that XML forbids', async () => {
  const db = await createCensusFile({ ...SMALL_WIKI, 'Odd\ufffe': 'A', 'Odd\uffff': 'A' });
  const graphml = [...exportPages({ db, format: 'graphml' })].join('');
  expect(graphml).not.toMatch(/[\ufffe\uffff]/);
  expect(graphml).toContain('Odd%EF%BF%BE');
});
