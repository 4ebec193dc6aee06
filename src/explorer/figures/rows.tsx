import type { JSX } from 'preact';
import { formatCount, formatInteger, formatPercent } from '../../format.js';
import type { Overview } from '../view/overview.js';
import { type Drawing, type FigureActions, getButtonProps, MIN_TOUCH_SIZE } from './drawing.js';
import {
  type Color,
  estimateWidth,
  getTextHeight,
  isolateBidi,
  roundCoordinate,
  Text,
  toCssColor,
  wrapText,
  wrapTitle,
} from './text.js';

/** Figures that are lists: bars, and the rings of loops. */

const SIZE = 14;
const SMALL_SIZE = 12;
const BAR_HEIGHT = 13;
const RING_SIZE = 76;
const MAX_NAMED_MEMBERS = 12;

interface Row {
  height: number;
  content: JSX.Element;
  label: string;
  onClick?: () => void;
}

function stackRows(rows: readonly Row[], width: number): Drawing {
  let height = 0;
  const groups = rows.map((row) => {
    const top = height;
    height += row.height;
    return (
      <g class="row" transform={`translate(0,${top})`} {...getButtonProps(row.label, row.onClick)}>
        {row.onClick && <rect class="hit-area" width={width} height={row.height} rx={6} fill="none" />}
        {row.content}
      </g>
    );
  });
  return { width, height, content: <g>{groups}</g> };
}

export interface Bar {
  label: string;
  /** Shown in small type below the label. */
  detail?: string;
  walks: number;
  share: number;
  /** Replaces the formatted `share`. */
  shareText?: string;
  color: Color;
  interval?: [number, number] | null;
}

/** Each label is above its bar, where it has the full width. The full length of a bar is 100%. */
export function drawBars(bars: readonly Bar[], width: number, actions?: FigureActions): Drawing {
  const formatValue = ({ share, shareText = formatPercent(share), walks }: Bar): string =>
    `${shareText} (${formatInteger(walks)})`;
  const length = width - Math.max(...bars.map((bar) => estimateWidth(formatValue(bar), SIZE))) - 8;
  const toX = (share: number): number => roundCoordinate(share * length);
  const buildRow = (bar: Bar): Row => {
    const { label, detail, share, interval } = bar;
    const onClick = actions && (() => actions.highlight(label));
    const [lines, details] = [wrapTitle(label, width, SIZE), detail ? wrapText(detail, width, SMALL_SIZE) : []];
    const y = 3 + getTextHeight(lines, SIZE) + getTextHeight(details, SMALL_SIZE) + 2;
    const content = (
      <>
        <Text class="label" lines={lines} x={0} y={3} size={SIZE} />
        <Text lines={details} x={0} y={3 + getTextHeight(lines, SIZE)} size={SMALL_SIZE} color="muted" />
        <rect y={y} width={toX(1)} height={BAR_HEIGHT} rx={2} fill={toCssColor('border')} opacity={0.5} />
        <rect
          y={y}
          width={share > 0 ? Math.max(toX(share), 1) : 0}
          height={BAR_HEIGHT}
          rx={2}
          fill={toCssColor(bar.color)}
        />
        {interval && (
          <path
            d={`M${toX(interval[0])},${y - 2}v${BAR_HEIGHT + 4}m0,${-BAR_HEIGHT / 2 - 2}H${toX(interval[1])}m0,${-BAR_HEIGHT / 2 - 2}v${BAR_HEIGHT + 4}`}
            fill="none"
            stroke={toCssColor('text')}
            stroke-width={1.5}
          />
        )}
        <Text class="value" lines={[formatValue(bar)]} x={width} y={y - 2} size={SIZE} anchor="end" />
      </>
    );
    return {
      height: Math.max(MIN_TOUCH_SIZE, y + BAR_HEIGHT + 8),
      content,
      label: `${label}: ${formatValue(bar)}`,
      onClick,
    };
  };
  return stackRows(bars.map(buildRow), width);
}

/** A loop's members in the order of their links, and back to the first. */
export function formatLoop({ members, size }: Pick<Overview['loops'][number], 'members' | 'size'>): string {
  const named = members.slice(0, MAX_NAMED_MEMBERS).map(isolateBidi);
  return [...named, ...(size > named.length ? [`${formatInteger(size - named.length)} more`] : []), named[0]].join(
    ' → ',
  );
}

/** A ring's thickness is proportional to the walks that end in its loop. It has a dot for each member. */
export function drawRings(loops: Overview['loops'], width: number, actions?: FigureActions): Drawing {
  const [radius, left] = [RING_SIZE / 2 - 7, RING_SIZE + 12];
  const buildRow = (loop: Overview['loops'][number]): Row => {
    const lines = wrapText(formatLoop(loop), width - left, SIZE);
    const size = `${formatCount(loop.walks, 'walk')}, ${formatCount(loop.size, 'page')}`;
    const textHeight = getTextHeight(lines, SIZE) + getTextHeight([size], SMALL_SIZE);
    const height = Math.max(RING_SIZE, textHeight) + 10;
    const y = (height - textHeight) / 2;
    const thickness = roundCoordinate(1.5 + (loop.walks / loops[0].walks) * 11);
    const angles = loop.members.map((_, index) => (index / loop.members.length) * 2 * Math.PI);
    const content = (
      <>
        <g transform={`translate(${RING_SIZE / 2},${height / 2})`} fill={toCssColor('loop')}>
          <circle r={radius} fill="none" stroke={toCssColor('loop')} stroke-width={thickness} opacity={0.38} />
          {angles.map((angle) => (
            <circle
              cx={roundCoordinate(radius * Math.sin(angle))}
              cy={roundCoordinate(-radius * Math.cos(angle))}
              r={3.5}
            />
          ))}
          <Text class="value" lines={[formatPercent(loop.share)]} x={0} y={-7} size={SMALL_SIZE} bold anchor="middle" />
        </g>
        <Text class="label" lines={lines} x={left} y={y} size={SIZE} />
        <Text lines={[size]} x={left} y={y + getTextHeight(lines, SIZE)} size={SMALL_SIZE} color="muted" />
      </>
    );
    const onClick = actions && (() => actions.highlight(loop.members[0]));
    return { height, content, label: `${formatLoop(loop)}: ${size}`, onClick };
  };
  return stackRows(loops.map(buildRow), width);
}
