import { formatInteger } from '../../format.js';
import type { Top } from '../../research/top.js';
import { createWhereOption } from '../analysis-options.js';
import { createCommand } from '../command.js';
import { readListOptions } from '../list-options.js';
import { type Flags, OFFLINE, toReportOptions } from '../options.js';
import { printCsv } from '../print/csv.js';
import { printResult } from '../print/output.js';
import { formatChain, formatRankedPages } from '../print/stats.js';
import { addHeading, formatTable, joinSections } from '../print/text.js';

export const top = createCommand('top', {
  summary: 'Rank pages by walks, gateways, funnels, first links and distance.',
  examples: ['philo top --limit 20', `philo top --where "description LIKE '%river%'"`],
  options: [...OFFLINE, 'from', 'column', 'limit', 'json', 'csv'],
})
  .addOption(createWhereOption())
  .action(async (flags: Flags) => {
    const { top } = await import('../../research/top.js');
    const result = top({
      ...toReportOptions(flags),
      chains: !flags.json && !flags.csv,
      ...(await readListOptions(flags)),
    });
    if (flags.csv) await printTopCsv(result);
    else printResult(result, flags.json, formatTop);
  });

function printTopCsv({ target: _, links, distance, ...byWalks }: Top): Promise<void> {
  const rankings = {
    ...byWalks,
    links: links.map((page) => ({ ...page, walks: page.links, share: null })),
    distance: distance.map((page) => ({ ...page, walks: page.distance, share: null })),
  };
  const rows = Object.entries(rankings).flatMap(([ranking, pages]) =>
    pages.map((page, index) => ({ ...page, ranking, rank: index + 1 })),
  );
  return printCsv(rows, {
    ranking: (row) => row.ranking,
    rank: (row) => row.rank,
    title: (row) => row.title,
    url: (row) => row.url,
    value: (row) => row.walks,
    share: (row) => row.share,
  });
}

function formatTop({ target, traffic, gateways, funnels, links, distance }: Top): string[] {
  const lines = joinSections(
    addHeading(
      'Most walks pass through',
      formatRankedPages(traffic.map((page) => ({ ...page, title: formatChain(page.chain ?? [page.title]) }))),
    ),
    addHeading(`Gateways: the last page before ${target}`, formatRankedPages(gateways)),
    addHeading('Funnels: where walks enter their loop, if they go on past the target', formatRankedPages(funnels)),
    addHeading('Most first links lead to', formatTable(links.map((page) => [formatInteger(page.links), page.title]))),
    addHeading(
      `Farthest from ${target}, in clicks`,
      formatTable(distance.map((page) => [formatInteger(page.distance), page.title])),
    ),
  );
  return lines.length > 0 ? lines : ['There are no walks to rank.'];
}
