import type { JSX } from 'preact';
import { formatCount, formatInteger } from '../../format.js';
import type { RiverNode } from '../view/river.js';
import { type Drawing, getButtonProps, MIN_TOUCH_SIZE } from './drawing.js';
import {
  BACK_EDGE_GAP,
  groupChildrenBySide,
  isBold,
  layOutRiver,
  NOTE_SIZE,
  type PositionedNode,
  type Row,
  sumEdgeWidths,
  TITLE_SIZE,
} from './river-layout.js';
import { estimateWidth, getTextHeight, roundCoordinate, Text, toCssColor } from './text.js';

const MIN_EDGE_WIDTH = 2;
const CORNER_RADIUS = 22;
/** From the top of a row down to its nodes' markers. */
const MARKER_OFFSET = 14;

export interface RiverActions {
  /** The page in the panel. */
  selected: string;
  /** The one page at which Tab stops. */
  tabStop: string;
  select(page: RiverNode): void;
}

interface Point {
  x: number;
  y: number;
}

/** The drawing is `width` wide, or wider if the labels need more. */
export function drawRiver(pages: readonly RiverNode[], width: number, actions?: RiverActions): Drawing {
  const { nodes, rows, ...size } = layOutRiver(pages, width);
  const edges = nodes.flatMap((parent) => routeEdges(parent, rows));
  const inReadingOrder = nodes.toSorted((a, b) => a.row - b.row || a.column - b.column);
  const getStroke = ({ color, edgeWidth }: PositionedNode) => ({
    stroke: toCssColor(color),
    'stroke-width': roundCoordinate(Math.max(edgeWidth, MIN_EDGE_WIDTH)),
  });
  const content = (
    <>
      <g fill="none" opacity={0.38}>
        {edges.map(({ child, path }) => !child.page.isLive && <path d={path} {...getStroke(child)} />)}
        {nodes
          .filter(({ page, children }) => page.hiddenCount > 0 && children.length === 0)
          .map((node) => (
            <path
              class="stub"
              d={`M${roundCoordinate(node.x)},${rows[node.row].top + MARKER_OFFSET}v28`}
              stroke-dasharray="9 3 5 3 3 3 2"
              {...getStroke(node)}
            />
          ))}
      </g>
      <g fill="none" stroke={toCssColor('highlight')} stroke-width={2.5}>
        {edges
          .filter(({ child: { page } }) => page.highlightCount > 0 || page.isHypothetical || page.isLive)
          .map(({ child, centerPath }) => (
            <path d={centerPath} stroke-dasharray={getDashes(child.page)} />
          ))}
      </g>
      {inReadingOrder.map(
        (node) =>
          node.page.rootKind === 'loop' && <BackEdge root={node} leaf={nodes[node.page.next ?? 0]} rows={rows} />,
      )}
      <g>
        {inReadingOrder.map((node) => (
          <Node key={node.page.title} node={node} row={rows[node.row]} actions={actions} />
        ))}
      </g>
    </>
  );
  return { ...size, content };
}

/** A made-up link is dashed, and a link that was read live is dotted. */
const getDashes = ({ isHypothetical, isLive }: RiverNode): string | undefined =>
  isHypothetical ? '7 4' : isLive ? '2.5 3' : undefined;

/** Edges lie side by side where they join their parent, together as wide as the walks that they carry. */
function routeEdges(
  parent: PositionedNode,
  rows: Row[],
): { child: PositionedNode; path: string; centerPath: string }[] {
  const [left, right] = groupChildrenBySide(parent);
  const { top, bottom } = rows[parent.row];
  const halfWidth = Math.min(sumEdgeWidths(parent.children), parent.edgeWidth) / 2;
  return parent.children.map((child) => {
    const direction = Math.sign(child.x - parent.x);
    const side = direction < 0 ? left : right;
    const inset = direction === 0 ? 0 : sumEdgeWidths(side.slice(0, side.indexOf(child))) + child.edgeWidth / 2;
    const shift = parent.page.inLoop && child.page.inLoop ? 0 : (sumEdgeWidths(left) - sumEdgeWidths(right)) / 2;
    const endX = parent.x + (direction === 0 ? shift : direction * (halfWidth - inset));
    const start = { x: child.x, y: rows[child.row].top + MARKER_OFFSET };
    const [path, centerPath] = [endX, parent.x].map((x) =>
      buildElbowPath(start, bottom + 2 + inset, { x, y: top + MARKER_OFFSET }),
    );
    return { child, path, centerPath };
  });
}

/** Runs up to the height `y`, sideways, and up again. A small offset is one curve. */
function buildElbowPath(from: Point, y: number, to: Point): string {
  const direction = Math.sign(to.x - from.x);
  const [firstRadius, secondRadius] = [Math.min(CORNER_RADIUS, from.y - y), CORNER_RADIUS / 2];
  const middle = (from.y + y - secondRadius) / 2;
  const path =
    Math.abs(to.x - from.x) < CORNER_RADIUS
      ? `M${from.x},${from.y}C${from.x},${middle} ${to.x},${middle} ${to.x},${y - secondRadius}V${to.y}`
      : `M${from.x},${from.y}V${y + firstRadius}Q${from.x},${y} ${from.x + direction * CORNER_RADIUS},${y}` +
        `H${to.x - direction * secondRadius}Q${to.x},${y} ${to.x},${y - secondRadius}V${to.y}`;
  return path.replace(/\d+\.\d+/g, (number) => String(roundCoordinate(Number(number))));
}

/** The link from a loop's topmost member back to its lowest. */
function BackEdge({ root, leaf, rows }: { root: PositionedNode; leaf: PositionedNode; rows: Row[] }): JSX.Element {
  const { page } = root;
  const [fromY, toY] = [root, leaf].map(({ row }) => rows[row].top + MARKER_OFFSET);
  const [x, tipX] = [root.x, root.x - root.radius].map(roundCoordinate);
  const [left, top] = [tipX - BACK_EDGE_GAP + 2, fromY - MARKER_OFFSET - BACK_EDGE_GAP + 6];
  const color = toCssColor(page.highlightCount > 0 || page.isHypothetical ? 'highlight' : 'loop');
  return (
    <g class="back-edge">
      <path
        d={`M${x},${fromY}V${top + 8}q0,-8 -8,-8H${left + 8}q-8,0 -8,8V${toY - 6}q0,6 6,6h2`}
        fill="none"
        stroke={color}
        stroke-width={2.5}
        stroke-dasharray={getDashes(page)}
      />
      <path d={`M${tipX},${toY}l-8,-5v10z`} fill={color} />
    </g>
  );
}

function Node({ node, row, actions }: { node: PositionedNode; row: Row; actions?: RiverActions }): JSX.Element {
  const { page, titleLines, noteLines, labelWidth } = node;
  const radius = roundCoordinate(node.radius);
  const isHighlighted = page.highlightCount > 0;
  const color = toCssColor(isHighlighted ? 'highlight' : node.color);
  const lineWidths = [
    ...titleLines.map((line) => estimateWidth(line, TITLE_SIZE, isBold(page))),
    ...noteLines.map((line) => estimateWidth(line, NOTE_SIZE)),
  ];
  const hidden = page.hiddenCount > 0 ? `, ${formatInteger(page.hiddenCount)} more to unfold` : '';
  const description = `${page.title}, ${page.isLive ? 'read live' : formatCount(page.walks, 'walk')}${hidden}`;
  const buttonProps = actions && {
    ...getButtonProps(description, () => actions.select(page)),
    tabindex: actions.tabStop === page.title ? 0 : -1,
    'aria-current': actions.selected === page.title,
    'data-title': page.title,
    'data-highlight-count': page.highlightCount,
  };
  return (
    <g class="page" transform={`translate(${roundCoordinate(node.x)},${row.top})`} {...buttonProps}>
      {actions && <title>{description}</title>}
      {actions && (
        <rect
          class="hit-area"
          x={-radius - 4}
          width={2 * radius + 16 + Math.min(labelWidth, Math.max(MIN_TOUCH_SIZE, ...lineWidths))}
          height={row.bottom - row.top}
          rx={6}
          fill="none"
        />
      )}
      {page.isLive ? (
        <circle class="live" cy={MARKER_OFFSET} r={4} fill={toCssColor('surface')} stroke={color} stroke-width={2} />
      ) : (
        <rect x={-radius} y={MARKER_OFFSET - 3} width={2 * radius} height={6} rx={3} fill={color} />
      )}
      <Text
        class="label"
        lines={titleLines}
        x={radius + 7}
        y={4}
        size={TITLE_SIZE}
        color={isHighlighted ? 'highlight' : 'text'}
        bold={isBold(page)}
      />
      <Text
        class="note"
        lines={noteLines}
        x={radius + 7}
        y={4 + getTextHeight(titleLines, TITLE_SIZE)}
        size={NOTE_SIZE}
        color="muted"
      />
    </g>
  );
}
