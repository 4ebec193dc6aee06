import type { JSX } from 'preact';

/** Part of an SVG image, with its top left corner at 0, 0. */
export interface Drawing {
  width: number;
  height: number;
  content: JSX.Element;
}

/** Click handlers for the parts of a figure. A figure for print has none. */
export interface FigureActions {
  /** Highlights a page's path. */
  highlight(title: string): void;
  /** Lists the walks of one histogram bin. */
  listWalks(clicks: string): void;
  /** Shows the wiki just after a timeline event. */
  showEvent(key: string): void;
}

/** Returns the attributes that make an SVG element a button for mouse and keyboard, or none without `onClick`. */
export function getButtonProps(label: string, onClick: (() => void) | undefined): Record<string, unknown> {
  if (!onClick) return {};
  return {
    role: 'button',
    tabindex: 0,
    'aria-label': label,
    'pointer-events': 'all',
    // The first click of a double click may have moved another part under the pointer.
    onClick: ({ detail }: MouseEvent) => detail < 2 && onClick(),
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      onClick();
    },
  };
}

/** The minimum height of a touch target, in pixels. */
export const MIN_TOUCH_SIZE = 44;
