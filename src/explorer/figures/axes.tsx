import type { ScaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import { estimateWidth, roundCoordinate, Text, toCssColor } from './text.js';

export const LABEL_SIZE = 12;
/** The y coordinate of a plot's top, below the title of its y axis. */
export const PLOT_TOP = 28;

export interface AxesProps {
  y: ScaleLinear<number, number>;
  yTicks: { value: number; label: string }[];
  xTicks: { x: number; label: string }[];
  yTitle: string;
  left: number;
  width: number;
}

export function Axes({ y, yTicks, xTicks, yTitle, left, width }: AxesProps): JSX.Element {
  const clampLabel = (x: number, label: string): number => Math.min(x, width - estimateWidth(label, LABEL_SIZE) / 2);
  return (
    <g>
      <Text lines={[yTitle]} x={0} y={0} size={LABEL_SIZE} color="muted" />
      {yTicks.map(({ value, label }) => (
        <>
          <path
            d={`M${left},${roundCoordinate(y(value))}H${width}`}
            stroke={toCssColor(value === 0 ? 'muted' : 'border')}
          />
          <Text lines={[label]} x={left - 6} y={y(value) - 7} size={LABEL_SIZE} color="muted" anchor="end" />
        </>
      ))}
      {xTicks.map(({ x, label }) => (
        <>
          <path d={`M${roundCoordinate(x)},${y(0)}v4`} stroke={toCssColor('muted')} />
          <Text lines={[label]} x={clampLabel(x, label)} y={y(0) + 6} size={LABEL_SIZE} color="muted" anchor="middle" />
        </>
      ))}
    </g>
  );
}
