import { formatCount, formatInteger, formatPercent } from '../../format.js';
import type { RankedPage } from '../../graph/analysis.js';
import { formatCaption } from '../../graph/caption.js';
import { formatRange, formatShare, formatShareQualifier, isShareUncertain } from '../../graph/headline.js';
import { binHistogram, formatBinLabel } from '../../graph/histogram.js';
import type { Stats } from '../../graph/summary.js';
import type { FileStats } from '../../research/stats.js';
import { addHeading, formatTable, getTerminalWidth, joinSections } from './text.js';

const MAX_MEMBERS_IN_LINE = 12;
const MAX_MEMBERS_IN_CELL = 3;
const MAX_BAR_WIDTH = 50;
const PARTIAL_BLOCKS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

export function formatStats(stats: Stats): string[] {
  const caption = [formatCaption(stats)];
  const [outcomes, histogram, endings] = [formatOutcomes(stats), formatHistogram(stats), formatEndings(stats)];
  return stats.walks > 0 && stats.share < 0.5 && !isShareUncertain(stats)
    ? joinSections(caption, [formatMainEnding(stats)], outcomes, endings, histogram, formatCaveats(stats))
    : joinSections(caption, outcomes, histogram, endings, formatCaveats(stats));
}

/** Each file's caption, and then a row of figures for each. */
export function formatStatsComparison(files: readonly FileStats[]): string[] {
  const captions = files.map((stats) => {
    const unfinished = stats.unfinished > 0 ? ` · ${formatCount(stats.unfinished, 'walk')} unfinished` : '';
    return `${stats.db}: ${formatCaption(stats)} · to ${stats.target}${stats.targetKnown ? '' : ' (not in the file)'}${unfinished}`;
  });
  const rows = files.map((stats) => formatStatsRow(stats, stats.db));
  return joinSections(captions, formatTable([createStatsHeader('file'), ...rows], 3));
}

export const createStatsHeader = (label: string): string[] => [
  'share',
  '95% interval',
  'median',
  label,
  'main gateway',
  'main loop',
];

/** The cells under `createStatsHeader`. The last three are text. */
export function formatStatsRow(stats: Stats, label: string): string[] {
  const {
    walks,
    interval,
    median,
    gateway,
    loops: [loop],
  } = stats;
  return [
    walks > 0 ? formatShare(stats) : '-',
    interval && !isShareUncertain(stats) ? formatRange(interval) : '-',
    String(median ?? '-'),
    label,
    gateway ? `${gateway.title} (${formatPercent(gateway.share)})` : '-',
    loop ? `${formatLoop(loop, MAX_MEMBERS_IN_CELL)} (${formatPercent(loop.share)})` : '-',
  ];
}

function formatQualifierSuffix(stats: Stats): string {
  const qualifier = formatShareQualifier(stats);
  return qualifier ? ` (${qualifier})` : '';
}

export const formatShareWithInterval = (stats: Stats): string => formatShare(stats) + formatQualifierSuffix(stats);

/** Formats a loop as `A → B → A`. `members` may be truncated, so the omitted ones are counted only if `size` is set. */
export function formatLoop(
  { members, size }: { members: readonly string[]; size?: number },
  maxMembers = members.length,
): string {
  // "1 more" is no shorter than the title that it would replace.
  const shown = (size ?? members.length) === maxMembers + 1 ? members : members.slice(0, maxMembers);
  const omittedCount = (size ?? members.length) - shown.length;
  const ellipsis = size ? `${formatInteger(omittedCount)} more` : '…';
  return [...shown, ...(omittedCount > 0 ? [ellipsis] : []), members[0]].join(' → ');
}

/** Formats pages that link to one another as `A → B → C`, leaving out the middle of a long chain. */
export function formatChain(titles: readonly string[], separator = ' → '): string {
  const omittedCount = titles.length - MAX_MEMBERS_IN_LINE;
  const shown =
    omittedCount > 1
      ? titles.toSpliced(MAX_MEMBERS_IN_LINE - 1, omittedCount, `${formatInteger(omittedCount)} more`)
      : titles;
  return shown.join(separator);
}

export const formatRankedPages = (pages: readonly Omit<RankedPage, 'url'>[]): string[] =>
  formatTable(pages.map(({ share, walks, title }) => [formatPercent(share), formatInteger(walks), title]));

function formatOutcomes(stats: Stats): string[] {
  const { walks, unfinished, target, possible } = stats;
  const isUncertain = isShareUncertain(stats);
  const createRow = (count: number, label: string): string[] => [
    formatPercent(count / (isUncertain ? walks + unfinished : walks)),
    formatInteger(count),
    label,
  ];
  const otherRows = [createRow(stats.loop, 'end in a loop'), createRow(stats.deadEnd, 'end at a dead end')];
  if (isUncertain) {
    const rows = [
      createRow(stats.reached, `are known to reach ${target}`),
      ...otherRows,
      createRow(unfinished, 'are unfinished'),
    ];
    return [`${formatShare(stats)} reach ${target}${formatQualifierSuffix(stats)}`, ...formatTable(rows)];
  }
  if (walks === 0)
    return [stats.where === undefined ? 'No walk has finished yet.' : 'No start satisfies the condition.'];
  const lines = formatTable([createRow(stats.reached, `reach ${target}${formatQualifierSuffix(stats)}`), ...otherRows]);
  if (!possible) return lines;
  return [
    ...lines,
    `Unfinished and not counted: ${formatCount(unfinished, 'walk')}. With them the share could be ${formatRange(possible)}.`,
  ];
}

/** The opening sentence when most walks do not reach the target. */
function formatMainEnding({ walks, loop, deadEnd, loops, deadEnds }: Stats): string {
  const [count, ending, name, share] =
    deadEnd > loop
      ? [deadEnd, 'at a dead end', `"${deadEnds[0].title}"`, deadEnds[0].share]
      : [loop, 'in a loop', formatLoop(loops[0], MAX_MEMBERS_IN_CELL), loops[0].share];
  return `${formatPercent(count / walks)} of the walks end ${ending}, most often ${name} (${formatPercent(share)}).`;
}

function formatEndings(stats: Stats): string[] {
  const suffix = isShareUncertain(stats) ? ', as shares of the finished walks' : '';
  const loopRows = stats.loops.map((loop) => ({ ...loop, title: formatLoop(loop, MAX_MEMBERS_IN_LINE) }));
  const loops = addHeading(`Main loops${suffix}`, formatRankedPages(loopRows));
  const deadEnds = addHeading(`Main dead ends${suffix}`, formatRankedPages(stats.deadEnds));
  return stats.deadEnd > stats.loop ? joinSections(deadEnds, loops) : joinSections(loops, deadEnds);
}

function formatHistogram(stats: Stats): string[] {
  const { target, mean, median, p90, longest, bins = binHistogram(stats) } = stats;
  if (mean === null) return [];
  const maxWalks = Math.max(...bins.map(({ walks }) => walks));
  const labels = formatTable(
    bins.map((bin) => [formatBinLabel(bin), formatInteger(bin.walks)]),
    0,
  );
  const barWidth = Math.min(getTerminalWidth() - labels[0].length - 3, MAX_BAR_WIDTH);
  const bars = bins.map(({ walks }, index) => {
    const eighths = Math.ceil((walks / maxWalks) * barWidth * 8);
    return `${labels[index]}  ${'█'.repeat(eighths >> 3)}${PARTIAL_BLOCKS[eighths % 8]}`.trimEnd();
  });
  return [
    `Clicks to ${target}: mean ${mean.toFixed(1)}, median ${median}, 90th percentile ${p90}, longest ${longest}`,
    ...bars,
  ];
}

function formatCaveats(stats: Stats): string[] {
  const { basis, target, targetArticle, targetKnown, unconfirmed, walks, leadOnlyDeadEnds } = stats;
  return [
    unconfirmed &&
      'Unconfirmed: links from wikitext have not all been checked against rendered pages, so the share may be wrong.',
    targetKnown &&
      targetArticle !== target &&
      `"${target}" is a redirect to "${targetArticle}", so walks are measured to that article.`,
    !targetKnown &&
      walks > 0 &&
      `The file has no article "${target}". Pass --target to choose another; "philo top" shows likely ones.`,
    basis === 'all-pages' &&
      'The known pages are not a random sample: on real wikis they understate path length by 11 to 17%.',
    basis === 'listed' && 'Listed starts are not a random sample, so the share does not describe the whole wiki.',
    leadOnlyDeadEnds > 0 &&
      `Not sure: ${formatCount(leadOnlyDeadEnds, 'dead end')}. The source has only leads, and a link may come further down.`,
    ...formatWikitextCaveats(stats),
  ].filter((line) => typeof line === 'string');
}

function formatWikitextCaveats({ wikitext, wiki }: Stats): string[] {
  // The sample has no rendered pages from which its links could differ.
  if (!wikitext || wiki === 'sample') return [];
  const { affectedShare, busiestNotSure, confirmation } = wikitext;
  const spotCheck = confirmation?.sampled
    ? [`Of ${confirmation.sampled} links checked at random, ${confirmation.agreed} agreed with the rendered page.`]
    : [];
  if (affectedShare === 0) return spotCheck;
  return [
    ...spotCheck,
    `${formatPercent(affectedShare)} of the walks could end elsewhere: they pass a page on which a template may hide a link.`,
    ...addHeading('The busiest of these pages ("philo confirm" checks them):', formatRankedPages(busiestNotSure)),
  ];
}
