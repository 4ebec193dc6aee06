import { renderToString } from 'preact-render-to-string';
import type { Figure } from './figures.js';
import { type Color, FONT, getTextHeight, sanitizeXmlText, Text, toCssColor, wrapText } from './text.js';

export const PRINT_WIDTH = 720;
const PADDING = 24;
/** A saved figure has no style sheet, and is always light. */
const PRINT_COLORS: Record<Color, string> = {
  surface: '#ffffff',
  text: '#1c2730',
  muted: '#55636e',
  border: '#dcd9d0',
  primary: '#1f74b5',
  loop: '#b8541a',
  neutral: '#6f7b85',
  highlight: '#c21e6e',
};

/** Renders a figure as a standalone SVG file, with its title, legend and notes. */
export function toSvg({ title, legend, notes, draw }: Figure): string {
  const drawing = draw(PRINT_WIDTH);
  const heading = wrapText(title, drawing.width, 22, true);
  const legendLines = wrapText(legend, drawing.width, 14);
  const noteLines = notes.flatMap((note) => wrapText(note, drawing.width, 12));
  const top = getTextHeight(heading, 22) + 4 + getTextHeight(legendLines, 14) + 16;
  const bottom = top + drawing.height + 14;
  const [width, height] = [drawing.width, bottom + getTextHeight(noteLines, 12)].map((size) =>
    Math.ceil(size + 2 * PADDING),
  );
  const svg = renderToString(
    <svg
      xmlns="http://www.w3.org/2000/svg"
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      font-family={FONT}
    >
      <title>{sanitizeXmlText(title)}</title>
      <rect width={width} height={height} fill={toCssColor('surface')} />
      <g transform={`translate(${PADDING},${PADDING})`}>
        <Text lines={heading} x={0} y={0} size={22} bold />
        <Text lines={legendLines} x={0} y={getTextHeight(heading, 22) + 4} size={14} color="muted" />
        <g transform={`translate(0,${top})`}>{drawing.content}</g>
        <Text lines={noteLines} x={0} y={bottom} size={12} color="muted" />
      </g>
    </svg>,
  );
  // Quotes in text are escaped, so this matches only attributes. librsvg and Illustrator don't support CSS variables.
  return `${svg.replace(/="var\(--(\w+)\)"/g, (_, color: Color) => `="${PRINT_COLORS[color]}"`)}\n`;
}
