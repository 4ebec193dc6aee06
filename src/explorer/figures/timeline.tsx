import { scaleLinear, scaleUtc } from 'd3-scale';
import type { JSX } from 'preact';
import { formatInteger, formatPercent } from '../../format.js';
import type { History, HistoryEvent, SeriesPoint } from '../../graph/timeline.js';
import { describeCause } from '../../graph/timeline-text.js';
import { getEventKey } from '../view/timeline.js';
import { Axes, type AxesProps, LABEL_SIZE, PLOT_TOP } from './axes.js';
import { type Drawing, type FigureActions, getButtonProps, MIN_TOUCH_SIZE } from './drawing.js';
import {
  type Color,
  estimateWidth,
  formatLink,
  getTextHeight,
  isolateBidi,
  roundCoordinate,
  Text,
  toCssColor,
  wrapText,
} from './text.js';

const NAMED_EVENT_COUNT = 5;
const MAX_NAMED_STANDING = 3;
const HOUR_MS = 3_600_000;
const LEFT = 42;
const KEY_ROW_HEIGHT = 18;

/** The markers, in the order of the key. */
const MARKERS = {
  fall: { color: 'loop', label: 'The share fell' },
  rise: { color: 'primary', label: 'The share rose' },
  unknown: { color: 'neutral', label: 'Cause unknown' },
  redirect: { color: 'text', label: 'Edit of a redirect' },
  measurement: { color: 'text', label: 'Measurement' },
} satisfies Record<string, { color: Color; label: string }>;

const getEventKind = ({ cause, before, after }: HistoryEvent) =>
  cause === 'unknown' ? 'unknown' : after < before ? 'fall' : 'rise';

const getMagnitude = ({ before, after }: HistoryEvent): number => Math.abs(after - before);

export const describeLinkChange = ({ title, redirect, from, to }: HistoryEvent): string =>
  `${redirect ? 'The redirect ' : ''}${isolateBidi(title)} led to ${formatLink(to)} instead of ${formatLink(from)}`;

export const formatEvent = (event: HistoryEvent): string =>
  `${event.time.slice(0, 10)}: ${describeLinkChange(event)} (${formatPercent(event.before)} to ${formatPercent(event.after)}${event.brief ? ', brief' : ''})`;

/** Like `formatEvent`, with the cause and the editor. */
export const formatEventWithCause = (event: HistoryEvent): string =>
  `${formatEvent(event)}. ${describeCause({ ...event, user: event.user && isolateBidi(event.user) })}.`;

/**
 * Selects the events that a printed figure names, oldest first: the changes that still stand, the largest lasting ones,
 * and for each repair among them the fall that it undid.
 */
export function selectNamedEvents(events: readonly HistoryEvent[]): HistoryEvent[] {
  const largestFirst = events.filter(({ brief }) => !brief).sort((a, b) => getMagnitude(b) - getMagnitude(a));
  const latestStanding = findStandingEvent(events);
  const largestStanding = largestFirst.filter(({ until }) => until === null).slice(0, MAX_NAMED_STANDING);
  const named = new Set<HistoryEvent>();
  const addWithFall = (event: HistoryEvent): void => {
    named.add(event);
    if (event.after < event.before) return;
    const earlier = events.slice(0, events.indexOf(event));
    const falls = earlier.filter(({ before, after, brief }) => after < before && !brief);
    // A repair need not be on the page that caused the fall, nor in a loop with it.
    const fall = falls.findLast(({ title }) => title === event.title || event.oldLoop?.includes(title)) ?? falls.at(-1);
    if (fall) named.add(fall);
  };
  for (const event of [...largestStanding, ...(latestStanding ? [latestStanding] : [])]) addWithFall(event);
  for (const [rank, event] of largestFirst.entries())
    if (rank === 0 || named.size < NAMED_EVENT_COUNT) addWithFall(event);
  return events.filter((event) => named.has(event));
}

/** Returns the latest lasting change that no later one has replaced. */
export const findStandingEvent = (events: readonly HistoryEvent[]): HistoryEvent | undefined =>
  events.findLast(({ until, brief }) => until === null && !brief);

/** Without `actions` it is for print: the main events are numbered, and described below the plot. */
export function drawTimeline(history: History, width: number, selectedKey: string, actions?: FigureActions): Drawing {
  const { series, until, events, measurements } = history;
  const baseline = actions ? 150 : 260;
  const x = scaleUtc([new Date(series[0].time), new Date(until)], [LEFT + 8, width - 12]);
  const y = scaleLinear([0, 1], [baseline, PLOT_TOP]);
  const toX = (time: string): number => roundCoordinate(x(new Date(time)));
  const toY = (share: number): number => roundCoordinate(y(share));
  const translate = (time: string, share: number): string => `translate(${toX(time)},${toY(share)})`;
  const buildStepPath = ([first, ...rest]: SeriesPoint[]): string =>
    `M${toX(first.time)},${toY(first.share)}${rest.map(({ time, share }) => `H${toX(time)}V${toY(share)}`).join('')}H${toX(until)}`;
  const lastingPath = buildStepPath(series.filter((_, index) => isLasting(series, index, history)));

  const isSelected = (event: HistoryEvent): boolean => actions !== undefined && getEventKey(event) === selectedKey;
  const named = actions ? [] : selectNamedEvents(events);
  // Later markers cover earlier ones.
  const getPriority = (event: HistoryEvent): number =>
    Number(isSelected(event) || named.includes(event)) + getMagnitude(event);
  const marked = events
    .filter((event) => !event.brief || getPriority(event) > 1)
    .sort((a, b) => getPriority(a) - getPriority(b));
  const kinds = new Set<string>([...marked.map(getEventKind), ...measurements.map(() => 'measurement')]);
  if (marked.some(({ redirect }) => redirect)) kinds.add('redirect');
  const key = drawKey(kinds, width);
  const descriptions = named.flatMap((event, index) => {
    const standing = event.until === null ? ' This change still stands.' : '';
    return wrapText(`${index + 1}. ${formatEventWithCause(event)}${standing}`, width, LABEL_SIZE + 1);
  });

  const color = toCssColor('primary');
  const yTicks = (actions ? [0, 0.5, 1] : y.ticks(5)).map((value) => ({
    value,
    label: `${formatInteger(value * 100)}%`,
  }));
  const [keyTop, descriptionsTop] = [baseline + 28, baseline + 36 + key.height];
  const content = (
    <>
      <Axes
        {...{ y, yTicks, width }}
        left={LEFT}
        xTicks={formatTimeTicks(x.ticks(width / 130), x)}
        yTitle="Share of walks that arrive"
      />
      <path d={`${lastingPath}V${baseline}H${toX(series[0].time)}z`} fill={color} opacity={0.12} />
      <path d={buildStepPath(series)} fill="none" stroke={color} stroke-width={0.75} opacity={0.35} />
      <path class="series" d={lastingPath} fill="none" stroke={color} stroke-width={2} stroke-linejoin="round" />
      {measurements.map(({ time, share }) => (
        <g class="measurement" transform={translate(time, share)}>
          <title>{`Measured on ${time.slice(0, 10)}: ${formatPercent(share)}`}</title>
          <Marker shape="measurement" color="text" radius={measurements.length > 60 ? 1.5 : 3} />
        </g>
      ))}
      {marked.map((event) => {
        const number = named.indexOf(event) + 1;
        const buttonProps = actions && getButtonProps(formatEvent(event), () => actions.showEvent(getEventKey(event)));
        return (
          <g
            key={getEventKey(event)}
            class="edit"
            transform={translate(event.time, event.after)}
            {...(buttonProps && { ...buttonProps, tabindex: -1 })}
          >
            {actions && <title>{formatEventWithCause(event)}</title>}
            {actions && <circle r={MIN_TOUCH_SIZE / 4} fill="none" />}
            <Marker
              shape={event.redirect ? 'redirect' : 'edit'}
              color={isSelected(event) ? 'highlight' : MARKERS[getEventKind(event)].color}
              radius={number > 0 ? 9 : isSelected(event) ? 7 : 4.5}
            />
            {number > 0 && (
              <Text lines={[String(number)]} x={0} y={-7} size={LABEL_SIZE} color="surface" bold anchor="middle" />
            )}
          </g>
        );
      })}
      <g class="key" transform={`translate(0,${keyTop})`}>
        {key.content}
      </g>
      <Text lines={descriptions} x={0} y={descriptionsTop} size={LABEL_SIZE + 1} />
    </>
  );
  const height = named.length > 0 ? descriptionsTop + getTextHeight(descriptions, LABEL_SIZE + 1) : keyTop + key.height;
  return { width, height, content };
}

/** A point that holds for under an hour is drawn only as a faint spike, unless a measurement saw it. */
function isLasting(series: readonly SeriesPoint[], index: number, { measurements }: History): boolean {
  const [{ time }, next] = [series[index], series[index + 1]];
  if (index === 0 || !next || Date.parse(next.time) - Date.parse(time) > HOUR_MS) return true;
  return measurements.some((measurement) => measurement.time >= time && measurement.time < next.time);
}

function Marker({ shape, color, radius }: { shape: string; color: Color; radius: number }): JSX.Element {
  const [fill, stroke] = [toCssColor(color), toCssColor('surface')];
  if (shape === 'measurement') return <circle r={radius} fill={stroke} stroke={fill} stroke-width={1.25} />;
  if (shape !== 'redirect') return <circle r={radius} fill={fill} stroke={stroke} />;
  const half = roundCoordinate(radius * 1.35);
  return <path class="redirect" d={`M${-half},0L0,${-half}L${half},0L0,${half}z`} fill={fill} stroke={stroke} />;
}

/** Explains the markers in `kinds`, in as many rows as they need. */
function drawKey(kinds: ReadonlySet<string>, width: number): Drawing {
  let [x, y] = [0, 0];
  const items = Object.entries(MARKERS)
    .filter(([kind]) => kinds.has(kind))
    .map(([kind, { color, label }]) => {
      const itemWidth = Math.ceil(estimateWidth(label, LABEL_SIZE)) + 26;
      if (x > 0 && x + itemWidth > width) [x, y] = [0, y + KEY_ROW_HEIGHT];
      x += itemWidth;
      return (
        <g transform={`translate(${x - itemWidth + 6},${y + 7})`}>
          <Marker shape={kind} color={color} radius={kind === 'measurement' ? 3 : 4.5} />
          <Text lines={[label]} x={10} y={-7} size={LABEL_SIZE} color="muted" />
        </g>
      );
    });
  return { width, height: y + KEY_ROW_HEIGHT, content: <g>{items}</g> };
}

/** Labels each tick with only as much of the date as tells the ticks apart. */
function formatTimeTicks(ticks: Date[], x: (time: Date) => number): AxesProps['xTicks'] {
  const allEndWith = (suffix: string): boolean => ticks.every((tick) => tick.toISOString().endsWith(`${suffix}.000Z`));
  const year = { year: 'numeric' } as const;
  const formats: [string, Intl.DateTimeFormatOptions][] = [
    ['-01-01T00:00:00', year],
    ['-01T00:00:00', { ...year, month: 'short' }],
    ['T00:00:00', { ...year, month: 'short', day: 'numeric' }],
    [':00:00', { month: 'short', day: 'numeric', hour: 'numeric', minute: 'numeric' }],
  ];
  const format = formats.find(([suffix]) => allEndWith(suffix))?.[1] ?? { timeStyle: 'medium' };
  return ticks.map((tick) => ({ x: x(tick), label: tick.toLocaleString('en-GB', { ...format, timeZone: 'UTC' }) }));
}
