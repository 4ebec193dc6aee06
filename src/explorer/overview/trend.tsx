import { scaleUtc } from 'd3-scale';
import type { JSX } from 'preact';
import { formatPercent } from '../../format.js';
import type { History, SeriesPoint } from '../../graph/timeline.js';
import { roundCoordinate } from '../figures/text.js';

/** The line has at most this many steps, so that the page's size does not grow with the series. */
const COLUMN_COUNT = 500;
const MAX_MARKERS = 40;
const DAY_MS = 86_400_000;

/** The start and end of the time axis, in milliseconds since 1970. */
export type TimeRange = [start: number, end: number];

export const formatDay = (time: string | number): string =>
  new Date(time).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', year: 'numeric', timeZone: 'UTC' });

/** The share over time. Its coordinates are percentages, so that it fits any width without a script. */
export function Trend({ history, range }: { history: History; range: TimeRange }): JSX.Element {
  const { series, events, until } = history;
  const scale = scaleUtc(range, [0, COLUMN_COUNT]);
  const toColumn = (time: string): number => Math.round(scale(Date.parse(time)));
  const toPosition = (time: string, share: number) => ({
    cx: `${(toColumn(time) * 100) / COLUMN_COUNT}%`,
    cy: `${toY(share)}%`,
  });
  const [first, last] = [series[0], series[series.length - 1]];
  const line = `M${toColumn(first.time)},${toY(first.share)}${formatSteps(series, toColumn)}H${toColumn(until)}`;
  const formatTick = (time: number): string =>
    formatDay(time) + (range[1] - range[0] < DAY_MS ? `, ${new Date(time).toISOString().slice(11, 16)}` : '');
  const label = `From ${formatPercent(first.share)} on ${formatDay(first.time)} to ${formatPercent(last.share)} on ${formatDay(until)}`;
  return (
    <svg class="trend" role="img" aria-label={label}>
      {[0, 50, 100].map((percent) => (
        <>
          <line x2="100%" y1={`${100 - percent}%`} y2={`${100 - percent}%`} />
          <text x={-8} y={`${100 - percent}%`} dy={4} text-anchor="end">{`${percent}%`}</text>
        </>
      ))}
      <svg viewBox={`0 0 ${COLUMN_COUNT} 100`} preserveAspectRatio="none" aria-hidden="true">
        <path class="area" d={`${line}V100H${toColumn(first.time)}z`} />
        <path class="line" d={line} />
      </svg>
      {events
        .filter(({ brief }) => !brief)
        .slice(-MAX_MARKERS)
        .map(({ time, title, before, after }) => (
          <circle class={after < before ? 'fall' : 'rise'} r={3.5} {...toPosition(time, after)}>
            <title>{`${formatDay(time)}: ${title}, ${formatPercent(before)} to ${formatPercent(after)}`}</title>
          </circle>
        ))}
      <text y="100%" dy={18}>
        {formatTick(range[0])}
      </text>
      <text class="middle" x="50%" y="100%" dy={18} text-anchor="middle">
        {range[1] - range[0] > 4 * DAY_MS && formatDay((range[0] + range[1]) / 2)}
      </text>
      <text x="100%" y="100%" dy={18} text-anchor="end">
        {formatTick(range[1])}
      </text>
    </svg>
  );
}

const toY = (share: number): number => roundCoordinate(100 - share * 100);

/** One step for each column that has points. It spans their lowest and highest share, so that a brief change shows. */
function formatSteps(series: readonly SeriesPoint[], toColumn: (time: string) => number): string {
  const columns = Map.groupBy(series, ({ time }) => toColumn(time));
  const steps = Array.from(columns, ([column, points]) => {
    const ys = points.map(({ share }) => toY(share));
    const extremes = ys.length > 1 ? [Math.min(...ys), Math.max(...ys)] : [];
    return `H${column}V${[...extremes, ys.at(-1)].join('V')}`;
  });
  return steps.join('');
}
