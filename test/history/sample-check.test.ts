import { describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { formatHistory } from '../../src/cli/print/history.js';
import { history } from '../../src/history/history.js';
import { walk } from '../../src/index.js';
import { formatDay, SINCE_DATE } from '../support/edited-star.js';
import { createTempFile } from '../support/helpers.js';
import { startHistoryWiki } from '../support/history-wiki.js';

describe('forty hubs of 2.5% each that leave a loop', () => {
  const hubs = Array.from({ length: 40 }, (_, index) => `Hub ${index}`);
  const starts = Array.from({ length: 200 }, (_, index) => `Start ${index}`);
  const links = {
    Philosophy: null,
    Pit: 'Well',
    Well: 'Pit',
    ...Object.fromEntries(starts.map((start, index) => [start, hubs[index % 40]])),
  };
  const walkWiki = async (changedHubs) => {
    const hubLinks = Object.fromEntries(hubs.map((hub) => [hub, changedHubs.includes(hub) ? 'Pit' : 'Philosophy']));
    const { wiki, options } = await startHistoryWiki({ ...links, ...hubLinks }, { starts });
    for (const hub of changedHubs) wiki.edit(hub, 'Philosophy', formatDay(1));
    await walk({ ...options, count: 200 });
    return { ...options, since: SINCE_DATE };
  };

  test.each([40, 6])('on a live wiki, a sample reveals that %i of them did', async (count) => {
    const report = await history(await walkWiki(hubs.slice(0, count)));
    expect(report.series.map(({ share }) => share)).toEqual([1 - count / 40, 1]);
    expect(report.sampleCheck).toMatchObject({ starts: 30, difference: 0, followedShare: 1 });
    expect(formatHistory(report).at(-1)).toMatch(/^Measured error on 2021-01-01: 0.0 points \(±8.5\)/);
  });

  test('on a dump, every page is followed', async () => {
    const toText = (link) => `It is [[${link ?? 'nothing'}]].`;
    const earlier = [{ text: toText('Pit'), timestamp: '2026-01-01T00:00:00Z' }];
    const pages = [
      ...Object.entries(links).map(([title, link]) => ({
        title,
        text: toText(link),
        timestamp: '2026-01-01T00:00:00Z',
      })),
      ...hubs.map((title) => ({ title, text: toText('Philosophy'), timestamp: '2026-06-01T00:00:00Z', earlier })),
    ];
    const options = { wiki: createTempFile('dump.xml', dumpXml(pages)), db: createTempFile() };
    await walk({ ...options, count: 300 });
    const report = await history(options);
    expect(report).toMatchObject({ series: [{ share: 1 / 243 }, { share: 241 / 243 }], kept: 0, sampleCheck: null });
  });
});
