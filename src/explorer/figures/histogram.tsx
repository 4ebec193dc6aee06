import { scaleLinear } from 'd3-scale';
import { formatCount, formatInteger } from '../../format.js';
import { type Bin, formatBinLabel } from '../../graph/histogram.js';
import { Axes, LABEL_SIZE, PLOT_TOP } from './axes.js';
import { type Drawing, type FigureActions, getButtonProps } from './drawing.js';
import { estimateWidth, getTextHeight, isolateBidi, roundCoordinate, Text, toCssColor, wrapText } from './text.js';

const BASELINE = 250;
const MAX_BAR_STEP = 90;
const MIN_TICK_SPACING = 70;

export function formatBin(bin: Bin): string {
  if (bin.openEnded) return `${formatInteger(bin.from)} clicks or more`;
  return bin.from === bin.to ? formatCount(bin.from, 'click') : `${formatBinLabel(bin)} clicks`;
}

/** The bars are too many and too small for Tab or touch, so the page puts a menu beside them. */
export function drawHistogram(
  bins: readonly Bin[],
  target: string,
  width: number,
  selected: string,
  actions?: FigureActions,
): Drawing {
  const xTitle = wrapText(`Clicks to ${isolateBidi(target)}`, width - 80, LABEL_SIZE);
  const y = scaleLinear([0, Math.max(...bins.map(({ walks }) => walks))], [BASELINE, PLOT_TOP]).nice(5);
  const yTicks = y.ticks(5).flatMap((value) => (Number.isInteger(value) ? { value, label: formatInteger(value) } : []));
  const left = Math.ceil(Math.max(...yTicks.map(({ label }) => estimateWidth(label, LABEL_SIZE)))) + 8;
  // The domain counts bins from a distance of 0, so that the ticks fall on round numbers.
  const offset = bins[0].from / (bins[0].to - bins[0].from + 1);
  const right = Math.min(width - 8, left + bins.length * MAX_BAR_STEP);
  const x = scaleLinear([offset - 0.5, offset + bins.length - 0.5], [left, right]);
  const step = x(1) - x(0);
  const xTicks = x
    .ticks(Math.min(bins.length, (width - left) / MIN_TICK_SPACING))
    .flatMap((tick) => (bins[tick - offset] ? { x: x(tick), label: formatBinLabel(bins[tick - offset]) } : []));
  const content = (
    <>
      <Axes {...{ y, yTicks, xTicks, left, width }} yTitle="Walks" />
      {bins.map((bin, index) => {
        if (bin.walks === 0) return null;
        const label = `${formatBin(bin)}: ${formatCount(bin.walks, 'walk')}`;
        const [center, height] = [x(offset + index), Math.max(BASELINE - y(bin.walks), 1)];
        const buttonProps = actions && getButtonProps(label, () => actions.listWalks(String(bin.from)));
        return (
          <g class="bar" {...(buttonProps && { ...buttonProps, tabindex: -1 })}>
            <title>{label}</title>
            {actions && (
              <rect
                class="hit-area"
                x={center - step / 2}
                y={PLOT_TOP}
                width={step}
                height={BASELINE - PLOT_TOP}
                fill="none"
              />
            )}
            <rect
              x={roundCoordinate(center - step * 0.42)}
              y={roundCoordinate(BASELINE - height)}
              width={roundCoordinate(step * 0.84)}
              height={roundCoordinate(height)}
              fill={toCssColor(actions && selected === String(bin.from) ? 'highlight' : 'primary')}
            />
          </g>
        );
      })}
      <Text lines={xTitle} x={(left + right) / 2} y={BASELINE + 26} size={LABEL_SIZE} color="muted" anchor="middle" />
    </>
  );
  return { width, height: BASELINE + 28 + getTextHeight(xTitle, LABEL_SIZE), content };
}
