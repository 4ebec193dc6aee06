import type { RiverNode } from '../view/river.js';

/** A node on a grid. No two share a cell, so no two labels can overlap. */
export interface GridNode {
  page: RiverNode;
  column: number;
  row: number;
  /** From left to right. */
  children: GridNode[];
}

/** The outermost columns that a tree takes in each of its rows. */
interface Contour {
  left: number[];
  right: number[];
}

/** The leftmost column is 0. */
export function layOutGrid(pages: readonly RiverNode[]): GridNode[] {
  const gridNodes = pages.map((page): GridNode => ({ page, column: 0, row: 0, children: [] }));
  for (const node of gridNodes) if (node.page.parent !== null) gridNodes[node.page.parent].children.push(node);
  const roots = gridNodes.filter(({ page }) => page.parent === null);
  const { left } = arrangeSiblings(roots, false);
  const assignPosition = (node: GridNode, column: number, row: number): void => {
    node.column += column;
    node.row = row;
    for (const predecessor of node.children) assignPosition(predecessor, node.column, row + 1);
  };
  for (const root of roots) assignPosition(root, -Math.min(...left), 0);
  return gridNodes;
}

/** Sets the siblings' columns relative to their parent: the first is directly below it, and the others pack beside it. */
function arrangeSiblings(siblings: GridNode[], bothSides: boolean): Contour {
  const contour: Contour = { left: [], right: [] };
  for (const node of siblings) {
    node.children.sort((a, b) => Number(b.page.inLoop) - Number(a.page.inLoop) || b.page.walks - a.page.walks);
    // A loop's back edge runs down its left side, so its predecessors go to the right.
    const childContour = arrangeSiblings(node.children, !node.children[0]?.page.inLoop);
    const subtree = { left: [0, ...childContour.left], right: [0, ...childContour.right] };
    const rows = subtree.left.slice(0, contour.left.length).map((_, row) => row);
    const toRight = Math.max(0, ...rows.map((row) => contour.right[row] + 1 - subtree.left[row]));
    const toLeft = Math.min(0, ...rows.map((row) => contour.left[row] - 1 - subtree.right[row]));
    node.column = bothSides && -toLeft < toRight ? toLeft : toRight;
    subtree.left.forEach((left, row) => {
      contour.left[row] = Math.min(contour.left[row] ?? Infinity, left + node.column);
      contour.right[row] = Math.max(contour.right[row] ?? -Infinity, subtree.right[row] + node.column);
    });
  }
  siblings.sort((a, b) => a.column - b.column);
  return contour;
}
