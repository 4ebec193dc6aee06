import { formatCount, formatDuration, formatInteger, formatPercent } from '../../format.js';
import type { Gap, History, HistoryEvent, LinkChange, SeriesPoint } from '../../graph/timeline.js';
import { describeCoverage, describeEdit } from '../../graph/timeline-text.js';
import type { PageHistory } from '../../history/page-history.js';
import { formatLinkTarget, formatLoopChanges } from './diff.js';
import { addHeading, getTerminalWidth, joinSections } from './text.js';

const CHART_ROWS = 8;
const AXIS_WIDTH = '100% ┤'.length;
const BLOCKS = ' ▁▂▃▄▅▆▇█';
const MAX_GAP_LINES = 5;
const INDENT = '    ';

const formatDay = (time: string): string => time.slice(0, 10);
const formatMinute = (time: string): string => time.slice(0, 16).replace('T', ' ');
const getSecondsBetween = (from: string, to: string): number => (Date.parse(to) - Date.parse(from)) / 1000;
const formatSpan = ({ since, until }: Pick<History, 'since' | 'until'>): string =>
  `${formatDay(since)} to ${formatDay(until)}, UTC`;

/** `standingLabel` describes a change that no other has followed. */
export function formatChange(change: LinkChange | HistoryEvent, standingLabel = 'still stands'): string[] {
  const { time, title, from, to, redirect, until } = change;
  const lasted = until === null ? standingLabel : `lasted ${formatDuration(getSecondsBetween(time, until))}`;
  const event = 'before' in change ? change : undefined;
  const details = [
    [event && `${formatPercent(event.before)} → ${formatPercent(event.after)}`, lasted].filter(Boolean).join(', '),
    ...(event ? formatLoopChanges(event) : []),
    ...describeEdit(change),
  ];
  return [
    `${formatMinute(time)}  ${title}${redirect ? ' (redirect)' : ''}: ${formatLinkTarget(from)} → ${formatLinkTarget(to)}`,
    ...details.flatMap((line) => (line ? INDENT + line : [])),
  ];
}

/** Each column is the mean share of its time. Under it, a mark shows where a lasting change falls. */
function formatChart({ series, events, since, until }: History): string[] {
  const width = getTerminalWidth() - AXIS_WIDTH - 2;
  const getColumn = (time: string): number =>
    (width * getSecondsBetween(since, time)) / getSecondsBetween(since, until);
  const means = new Array<number>(width).fill(0);
  series.forEach(({ time, share }: SeriesPoint, index) => {
    const [from, to] = [getColumn(time), Math.min(getColumn(series[index + 1]?.time ?? until), width)];
    for (let column = Math.floor(from); column < to; column++)
      means[column] += share * (Math.min(to, column + 1) - Math.max(from, column));
  });
  const rows = Array.from({ length: CHART_ROWS }, (_, row) => {
    const countEighths = (mean: number): number => Math.round((mean * CHART_ROWS - (CHART_ROWS - 1 - row)) * 8);
    const label = row % 2 === 0 ? `${100 - (row * 100) / CHART_ROWS}% ┤` : '│';
    return (
      label.padStart(AXIS_WIDTH) + means.map((mean) => BLOCKS[Math.max(Math.min(countEighths(mean), 8), 0)]).join('')
    ).trimEnd();
  });
  const marked = new Set(events.flatMap(({ time, brief }) => (brief ? [] : Math.floor(getColumn(time)))));
  const axis = means.map((_, column) => (marked.has(column) ? '┴' : '─')).join('');
  return [
    ...rows,
    '0% └'.padStart(AXIS_WIDTH) + axis,
    ' '.repeat(AXIS_WIDTH) + formatDay(since) + formatDay(until).padStart(width - 10),
  ];
}

function formatBriefEvents(events: readonly HistoryEvent[]): string[] {
  const brief = events.filter(({ brief }) => brief);
  if (brief.length === 0) return [];
  const lowestShare = formatPercent(brief.reduce((min, { after }) => Math.min(min, after), 1));
  return [
    `${formatCount(brief.length, 'brief edit')} moved it, for under an hour each, to ${lowestShare} at the lowest (--json lists them).`,
  ];
}

function formatGaps(gaps: readonly (Gap & { share?: number })[], end: string): string[] {
  const getSeconds = ({ time, until }: Gap): number => getSecondsBetween(time, until ?? end);
  const getWeight = (gap: (typeof gaps)[0]): number => getSeconds(gap) * (gap.share ?? 1);
  const lines = [...gaps]
    .sort((a, b) => getWeight(b) - getWeight(a))
    .slice(0, MAX_GAP_LINES)
    .map((gap) => {
      const walks = gap.share === undefined ? '' : `, ${formatPercent(gap.share)} of the walks`;
      return `  ${formatMinute(gap.time)}  ${gap.title}, for ${formatDuration(getSeconds(gap))}${walks}: ${gap.reason}`;
    });
  const more =
    gaps.length > MAX_GAP_LINES
      ? [`  … and ${formatInteger(gaps.length - MAX_GAP_LINES)} more (--json lists them)`]
      : [];
  return addHeading("Gaps: times when a page's link can't be known, so that its nearest known link is used", [
    ...lines,
    ...more,
  ]);
}

export const formatHistoryHeading = (history: History): string => `${history.caption} · ${formatSpan(history)}`;

export function formatHistory(history: History): string[] {
  const { target, series, events, gaps, minShare, since, until, followed, pending } = history;
  const heading = [formatHistoryHeading(history)];
  if (series.length === 0 || (pending.length > 0 && followed === 0))
    return joinSections(heading, describeCoverage(history));
  const [first, last] = [series[0], series[series.length - 1]].map(({ share }) => formatPercent(share));
  const began = series[0].time === since ? '' : ` on ${formatDay(series[0].time)}, when the first start was created,`;
  const trend = first === last && !began ? `began and ended at ${last}` : `went from ${first}${began} to ${last}`;
  const lasting = events.filter(({ brief }) => !brief);
  const by = minShare === 0 ? '' : ` by ${minShare} point${minShare === 1 ? '' : 's'} or more`;
  return joinSections(
    heading,
    [`${pending.length > 0 ? 'By the pages followed so far, the' : 'The'} share that reaches ${target} ${trend}.`],
    formatChart(history),
    [
      lasting.length === 0
        ? `No lasting change moved it${by}.`
        : `${formatCount(lasting.length, 'lasting change')} moved it${by}:`,
    ],
    ...lasting.map((event) => formatChange(event)),
    formatBriefEvents(events),
    formatGaps(gaps, until),
    describeCoverage(history),
  );
}

export function formatPageHistory(history: PageHistory): string[] {
  const { title, rule, since, until, first, changes, gaps } = history;
  const when = first.time === since ? `On ${formatDay(since)}` : `When it began, on ${formatDay(first.time)},`;
  const link = first.redirect
    ? `it was a redirect to ${formatLinkTarget(first.to)}`
    : `its first link was ${formatLinkTarget(first.to)}`;
  const unchanged = gaps.length === 0 ? ' That has not changed.' : ' No change is known.';
  return joinSections(
    [`${title} · ${rule} rule · ${formatSpan(history)}`],
    [`${when} ${link}.${changes.length > 0 ? '' : unchanged}`],
    ...changes.map((change) => formatChange(change)),
    formatGaps(gaps, until),
  );
}
