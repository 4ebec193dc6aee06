import { formatCount, formatInteger } from '../../format.js';
import { MAX_COLUMNS, type RiverNode } from '../view/river.js';
import { MIN_TOUCH_SIZE } from './drawing.js';
import { type GridNode, layOutGrid } from './river-grid.js';
import { type Color, estimateLongestWord, getTextHeight, wrapText, wrapTitle } from './text.js';

/** All lengths are in pixels. */

const PREFERRED_COLUMN_WIDTH = 164;
const MIN_COLUMN_WIDTH = 140;
const MAX_COLUMN_WIDTH = 250;
const MAX_EDGE_WIDTH = 36;
const MARGIN = 8;
/** The horizontal padding of a label, both sides together. */
const LABEL_PADDING = 14;
/** The space beside and above a loop for its back edge. */
export const BACK_EDGE_GAP = 16;
export const TITLE_SIZE = 14;
export const NOTE_SIZE = 12;

const ROOT_NOTES = { target: '', loop: '', 'dead end': 'dead end', unread: 'not read further', cut: 'goes on' };

export interface PositionedNode extends GridNode {
  children: PositionedNode[];
  x: number;
  edgeWidth: number;
  /** Half the width of its marker. */
  radius: number;
  color: Color;
  titleLines: string[];
  noteLines: string[];
  labelWidth: number;
}

export interface Row {
  top: number;
  /** Labels end here. Edges turn sideways only below it, so they never cross a label. */
  bottom: number;
}

export const getColumnCount = (width: number): number =>
  Math.max(2, Math.min(Math.floor((width - 2 * MARGIN) / PREFERRED_COLUMN_WIDTH), MAX_COLUMNS));

export const isBold = ({ rootKind, inLoop }: RiverNode): boolean => inLoop || rootKind !== null;

export const sumEdgeWidths = (nodes: readonly PositionedNode[]): number =>
  nodes.reduce((sum, { edgeWidth }) => sum + edgeWidth, 0);

/** Returns the children to the left of a node and those to its right, each with the outermost first. */
export const groupChildrenBySide = ({ x, children }: PositionedNode): PositionedNode[][] => [
  children.filter((child) => child.x < x),
  children.filter((child) => child.x > x).reverse(),
];

/** The nodes keep the order of `pages`. The result is wider than `minWidth` if the labels need more. */
export function layOutRiver(pages: readonly RiverNode[], minWidth: number) {
  const nodes = createNodes(pages);
  const nodesByRow = Map.groupBy(
    nodes.toSorted((a, b) => a.row - b.row || a.column - b.column),
    ({ row }) => row,
  );
  const getRightNeighbor = (node: PositionedNode): PositionedNode | undefined =>
    nodesByRow.get(node.row)?.find(({ column }) => column > node.column);

  let columnWidth = MAX_COLUMN_WIDTH;
  let contentWidth = assignX(nodes, columnWidth, getRightNeighbor);
  while (contentWidth > minWidth && columnWidth > MIN_COLUMN_WIDTH) {
    columnWidth -= 5;
    contentWidth = assignX(nodes, columnWidth, getRightNeighbor);
  }
  const width = Math.max(minWidth, Math.ceil(contentWidth));
  for (const node of nodes) node.x += (width - contentWidth) / 2;
  for (const node of nodes) {
    const neighbor = getRightNeighbor(node);
    node.labelWidth = (neighbor ? neighbor.x - getLeftExtent(neighbor) : width) - node.x - node.radius - LABEL_PADDING;
    node.titleLines = wrapTitle(node.page.title, node.labelWidth, TITLE_SIZE, isBold(node.page));
    node.noteLines = wrapText(formatNote(node.page), node.labelWidth, NOTE_SIZE);
  }
  const rows = layOutRows(
    [...nodesByRow.values()],
    pages.some(({ rootKind }) => rootKind === 'loop'),
  );
  return { nodes, rows, width, height: (rows.at(-1)?.bottom ?? 0) + MARGIN };
}

function createNodes(pages: readonly RiverNode[]): PositionedNode[] {
  const maxWalks = Math.max(1, ...pages.map(({ walks }) => walks));
  const getColor = ({ parent, rootKind, inLoop }: RiverNode): Color => {
    if (inLoop) return 'loop';
    if (parent !== null) return getColor(pages[parent]);
    return rootKind === 'target' ? 'primary' : 'neutral';
  };
  // The grid's nodes are extended in place, so that their children are positioned nodes too.
  return layOutGrid(pages).map((node) => {
    const edgeWidth = (node.page.walks / maxWalks) * MAX_EDGE_WIDTH;
    return Object.assign(node, { edgeWidth, radius: Math.max(edgeWidth / 2, 4), color: getColor(node.page) });
  }) as PositionedNode[];
}

const getLeftExtent = ({ radius, page }: PositionedNode): number => radius + (page.inLoop ? BACK_EDGE_GAP : 0);

/** Spaces the columns `columnWidth` apart, or further where a word would not fit. Returns the total width. */
function assignX(
  nodes: readonly PositionedNode[],
  columnWidth: number,
  getRightNeighbor: (node: PositionedNode) => PositionedNode | undefined,
): number {
  const columnCount = Math.max(0, ...nodes.map(({ column }) => column)) + 1;
  const inset = Math.max(0, ...nodes.filter(({ column }) => column === 0).map(getLeftExtent));
  // The entry after the last column is the right edge.
  const minXs = [MARGIN + inset, ...Array<number>(columnCount).fill(0)];
  for (let column = 0; column < columnCount; column++) {
    minXs[column + 1] = Math.max(minXs[column + 1], minXs[column] + columnWidth);
    for (const node of nodes.filter((candidate) => candidate.column === column)) {
      node.x = minXs[column];
      const neighbor = getRightNeighbor(node);
      const wordWidth = estimateLongestWord(node.page.title, TITLE_SIZE, isBold(node.page));
      const labelEnd = node.x + node.radius + LABEL_PADDING + Math.ceil(wordWidth) + 1;
      const index = neighbor?.column ?? columnCount;
      minXs[index] = Math.max(minXs[index], labelEnd + (neighbor ? getLeftExtent(neighbor) : 0));
    }
  }
  return minXs[columnCount];
}

function formatNote({ walks, hiddenCount, rootKind, inLoop, isHypothetical, isLive }: RiverNode): string {
  return [
    (walks > 0 || !isLive) && formatCount(walks, 'walk'),
    isLive && 'read live',
    inLoop && rootKind !== 'cut' ? 'in a loop' : ROOT_NOTES[rootKind ?? 'target'],
    isHypothetical && 'made-up link',
    hiddenCount > 0 && `+${formatInteger(hiddenCount)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function layOutRows(nodesByRow: readonly PositionedNode[][], hasBackEdge: boolean): Row[] {
  let top = MARGIN + (hasBackEdge ? BACK_EDGE_GAP : 0);
  return nodesByRow.map((nodes) => {
    const labelHeights = nodes.map(
      ({ titleLines, noteLines }) => getTextHeight(titleLines, TITLE_SIZE) + getTextHeight(noteLines, NOTE_SIZE) + 8,
    );
    const row = { top, bottom: top + Math.max(MIN_TOUCH_SIZE, ...labelHeights) };
    const gaps = nodes.flatMap(groupChildrenBySide).map((side) => (side.length > 0 ? sumEdgeWidths(side) + 10 : 0));
    top = row.bottom + Math.ceil(Math.max(...gaps));
    return row;
  });
}
