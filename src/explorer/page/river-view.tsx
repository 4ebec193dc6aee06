import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { buildRiverFigure } from '../figures/figures.js';
import { drawRiver } from '../figures/river.js';
import { getColumnCount } from '../figures/river-layout.js';
import { collapseSubtree, type RiverNode } from '../view/river.js';
import { Button, SaveButton, SvgImage, useWidth } from './components.js';
import { listNodeElements, useScrollToSelection } from './scroll.js';
import type { Session } from './session.js';

const ZOOM_STEP = 1.25;
/** A mouse that moves further than this while its button is down is dragging, not clicking. */
const DRAG_THRESHOLD_PX = 5;
const ARROW_DIRECTIONS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The river at its full height, so that no path is cut off. It scrolls sideways if it is wider than its viewport. */
export function RiverView({ session }: { session: Session }): JSX.Element {
  const { view } = session;
  const [viewport, width] = useWidth();
  const [zoom, setZoom] = useState(1);
  const [focused, setFocused] = useState('');
  useLayoutEffect(() => {
    if (width > 0) session.setColumns(getColumnCount(width));
  }, [session, width]);
  useScrollToSelection(session, viewport);
  const dragHandlers = useDragHandlers(viewport);

  const nodes = view?.river.nodes ?? [];
  const { page: selected = '', open = [] } = view?.state ?? {};
  const select = ({ title, hiddenCount }: RiverNode): void => {
    // A second click on a page with nothing left to show collapses it.
    const rest = view && selected === title ? collapseSubtree(view.river, open, title) : open;
    setFocused(title);
    session.navigate({ page: title, open: hiddenCount > 0 ? [...open, title] : rest });
  };
  const tabStop = [focused, selected].find((title) => nodes.some((node) => node.title === title)) ?? nodes[0]?.title;
  const drawing = drawRiver(nodes, width, { selected, tabStop, select });
  const figure = view && buildRiverFigure(view);
  const onKeyDown = (event: KeyboardEvent): void => {
    const direction = ARROW_DIRECTIONS[event.key];
    if (!direction || !(event.target instanceof SVGGElement)) return;
    event.preventDefault();
    const next = findNearest(event.target, listNodeElements(viewport.current), direction);
    next?.focus();
    if (next) setFocused(next.dataset.title ?? '');
  };
  return (
    <section id="river" aria-label="The river of walks">
      <div class="tools">
        <p class="muted">
          Each article leads to the one above it. “+3” means that 3 more articles lead to it: press it to unfold them.
        </p>
        <Button onClick={() => setZoom(Math.min(zoom * ZOOM_STEP, 3))} label="Zoom in">
          +
        </Button>
        <Button onClick={() => setZoom(Math.max(zoom / ZOOM_STEP, 0.2))} label="Zoom out">
          −
        </Button>
        <Button onClick={() => setZoom(width / drawing.width)}>Fit</Button>
        {figure && <SaveButton figure={figure} />}
      </div>
      <div class="viewport" ref={viewport} role="toolbar" tabindex={-1} onKeyDown={onKeyDown} {...dragHandlers}>
        {nodes.length > 0 && <SvgImage drawing={drawing} zoom={zoom} label="Arrow keys move between pages" />}
        {view && nodes.length === 0 && <p class="muted">No walks to draw yet.</p>}
      </div>
    </section>
  );
}

/** Lets a mouse drag the river, as a finger can. */
function useDragHandlers(viewport: RefObject<HTMLElement | null>): Record<string, (event: PointerEvent) => void> {
  const distance = useRef(0);
  return {
    onPointerDown() {
      distance.current = 0;
    },
    onPointerMove({ buttons, pointerType, movementX, movementY }) {
      if (buttons !== 1 || pointerType !== 'mouse') return;
      distance.current += Math.hypot(movementX, movementY);
      viewport.current?.scrollBy(-movementX, 0);
      scrollBy(0, -movementY);
    },
    onClickCapture: (event) => distance.current > DRAG_THRESHOLD_PX && event.stopPropagation(),
  };
}

/** Returns the nearest of `candidates` in the direction [x, y] from `origin`. */
function findNearest(
  origin: SVGGElement,
  candidates: SVGGElement[],
  [x, y]: [number, number],
): SVGGElement | undefined {
  const from = origin.getScreenCTM();
  const getCost = (candidate: SVGGElement): number => {
    const to = candidate.getScreenCTM();
    const [dx, dy] = [(to?.e ?? 0) - (from?.e ?? 0), (to?.f ?? 0) - (from?.f ?? 0)];
    const forward = dx * x + dy * y;
    return forward > 1 ? forward + 4 * Math.abs(dx * y + dy * x) : Infinity;
  };
  return candidates.filter((candidate) => getCost(candidate) < Infinity).sort((a, b) => getCost(a) - getCost(b))[0];
}
