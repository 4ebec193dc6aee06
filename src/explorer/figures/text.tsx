import type { JSX } from 'preact';
import { isUnspaced } from '../../titles/fuzzy-search.js';

/** Lays out text without a browser, so widths are estimated. The estimates are slightly too wide for these fonts. */

export const FONT = '"Helvetica Neue", Arial, "Liberation Sans", "Noto Sans", sans-serif';
const LINE_HEIGHT = 1.25;

/** In ems. The first matching pattern applies. */
const CHARACTER_WIDTHS: [RegExp, number][] = [
  [/[\p{Mn}\p{Cf}]/u, 0],
  [/[ ijlI.,:;'’!|·]/, 0.29],
  [/[tfr()[\]/-]/, 0.41],
  [/[mwMW%…ЖМШЩЫЮФжмшщыюф]/, 0.93],
  [/[\p{Script=Arabic}\p{Script=Hebrew}]/u, 0.58],
  [/\p{Lu}/u, 0.72],
  [/[\p{Script=Latin} -~–]/u, 0.6],
  [/[\p{Script=Cyrillic}\p{Script=Greek}]/u, 0.64],
];
const BOLD_FACTOR = 1.08;

const INVALID_XML_CHARACTERS = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

export const sanitizeXmlText = (text: string): string => text.replace(INVALID_XML_CHARACTERS, ' ');

export function estimateWidth(text: string, size: number, bold = false): number {
  const ems = [...text].reduce(
    (sum, character) => sum + (CHARACTER_WIDTHS.find(([pattern]) => pattern.test(character))?.[1] ?? 1.02),
    0,
  );
  return ems * size * (bold ? BOLD_FACTOR : 1);
}

/** Keeps a right-to-left title from reordering the text around it. */
export const isolateBidi = (title: string): string => `\u2068${title}\u2069`;

export const formatLink = (title: string | null): string => (title === null ? 'nothing' : isolateBidi(title));

const splitWords = (text: string): string[] => text.split(/(?<=[ /–-])/);

const segmentText = (text: string, granularity: 'word' | 'grapheme'): string[] =>
  Array.from(new Intl.Segmenter(undefined, { granularity }).segment(text), ({ segment }) => segment);

/** Line break positions, best first: between titles, at spaces, between words of scripts without spaces, anywhere. */
const SPLITTERS: ((text: string) => string[])[] = [
  (text) => text.match(/\S*\u2068[^\u2069]*\u2069\S*\s*|\S+\s*/g) ?? [],
  splitWords,
  (text) => segmentText(text, 'word'),
  (text) => segmentText(text, 'grapheme'),
];

/** The minimum width at which `wrapText` breaks no word. Scripts without spaces can break anywhere. */
export function estimateLongestWord(text: string, size: number, bold = false): number {
  const words = splitWords(text).filter((word) => !isUnspaced(word));
  return Math.max(0, ...words.map((word) => estimateWidth(word.trimEnd(), size, bold)));
}

/** Breaks `text` into lines of at most `width`, without truncating it. */
export function wrapText(text: string, width: number, size: number, bold = false): string[] {
  const fits = (line: string): boolean => estimateWidth(line.trimEnd(), size, bold) <= width;
  const splitToFit = (part: string, level: number): string[] =>
    fits(part) || level === SPLITTERS.length
      ? [part]
      : SPLITTERS[level](part).flatMap((token) => splitToFit(token, level + 1));
  const lines: string[] = [];
  for (const token of splitToFit(sanitizeXmlText(text), 0)) {
    if (lines.length > 0 && fits(lines[lines.length - 1] + token)) lines[lines.length - 1] += token;
    else lines.push(token);
  }
  return lines.map((line) => line.trimEnd());
}

const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** Like `wrapText`. Each line of a right-to-left title keeps that direction, even one with only digits and brackets. */
export function wrapTitle(title: string, width: number, size: number, bold = false): string[] {
  const lines = wrapText(title, width, size, bold);
  return RIGHT_TO_LEFT.test(title) ? lines.map((line) => `\u2067${line}\u2069`) : lines;
}

export const getTextHeight = (lines: readonly string[], size: number): number =>
  Math.ceil(lines.length * size * LINE_HEIGHT);

export type Color = 'surface' | 'text' | 'muted' | 'border' | 'primary' | 'loop' | 'neutral' | 'highlight';

/** The page's style sheet defines each color, for the light and the dark theme. */
export const toCssColor = (color: Color): string => `var(--${color})`;

interface TextProps {
  lines: readonly string[];
  x: number;
  /** The top of the first line. */
  y: number;
  size: number;
  color?: Color;
  bold?: boolean;
  anchor?: 'middle' | 'end';
  class?: string;
}

export function Text({ lines, x, y, size, color = 'text', bold, anchor, class: name }: TextProps): JSX.Element {
  return (
    <g class={name} font-size={size} font-weight={bold ? 700 : undefined} fill={toCssColor(color)} text-anchor={anchor}>
      {lines.map((line, index) => (
        <text x={roundCoordinate(x)} y={roundCoordinate(y + size * (index * LINE_HEIGHT + 0.95))}>
          {line}
        </text>
      ))}
    </g>
  );
}

export const roundCoordinate = (value: number): number => Math.round(value * 10) / 10;
