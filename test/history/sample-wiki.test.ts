import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { GraphAnalysis } from '../../src/graph/analysis.js';
import { history } from '../../src/history/history.js';
import { query, stats, walk } from '../../src/index.js';
import { loadGraph } from '../../src/store/graph.js';
import { loadHistory } from '../../src/store/history.js';
import { loadGraphAt } from '../../src/store/history-links.js';
import { ResultsFile } from '../../src/store/results-file.js';
import { getShareAt } from '../support/edited-star.js';
import { createTempDirectory, createTempFile, runPhilo } from '../support/helpers.js';

describe('the sample', () => {
  test('has no share before its first start existed, and --csv has its caption on stderr', async () => {
    const { stdout, stderr } = await runPhilo(['history', '--wiki', 'sample', '--since', '2020-01-01', '--csv']);
    expect(stdout).toMatch(/^time,share,unknown\r?\n2025-01-01T00:00:00.000Z,0\.8/);
    expect(stderr).toMatch(/random starts · strict rule · 2020-01-01 to /);
  });

  test('has a history without an earlier walk, which each graph of the past and each SQL recipe bears out', async () => {
    const cwd = createTempDirectory();
    const { code, stdout } = await runPhilo(['history', '--wiki', 'sample'], { cwd });
    expect([code, stdout]).toEqual([0, expect.stringContaining('Made the loop Knowledge → Science → Knowledge')]);
    expect(stdout).toMatch(/The share that reaches Philosophy began and ended at \d/);
    const db = join(cwd, 'data/sample.sqlite');
    using file = ResultsFile.open(db);
    for (const event of loadHistory(file).events) {
      const analysis = new GraphAnalysis(loadGraphAt(file, loadGraph(file), event));
      expect(analysis.toShare(analysis.counts.reached)).toBe(event.after);
    }
    const recipes = readFileSync('docs/history.md', 'utf8').match(/^SELECT.*/gm);
    expect(recipes.length).toBeGreaterThan(3);
    for (const sql of recipes) expect(query(sql, { db }).length, sql).toBeGreaterThan(0);
  });

  test('gives the same share by its history and by a walk of that day', async () => {
    const { db } = await walk({ wiki: 'sample', db: createTempFile(), count: 5000 });
    const report = await history({ db, minShare: 0 });
    for (const at of ['2026-03-20', '2026-06-15', '2026-10-01']) {
      const past = await walk({ wiki: 'sample', db: createTempFile(), count: 5000, at });
      expect(getShareAt(report, Date.parse(at))).toBe(stats({ db: past.db }).share);
    }
  });

  test.each([
    [['history'], 1, /Run "philo walk" first/],
    [['history', '--wiki', 'sample', '--since', '2030-01-01'], 2, /earlier --since/],
    [['history', '--wiki', 'sample', '--min-share', '101'], 2, /--min-share is a percentage/],
    [['history', 'None', 'such', '--wiki', 'sample'], 1, /no article "None such"/],
    [['watch', '--every', 'soon'], 2, /such as 30s/],
  ])('%j is refused with a clear message', async (args, code, message) => {
    expect(await runPhilo(args)).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
  });
});
