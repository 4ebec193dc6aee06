import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { View } from '../view/view-builder.js';
import type { Session } from './session.js';

const PADDING_PX = 12;

export const listNodeElements = (viewport: Element | null): SVGGElement[] => [
  ...(viewport?.querySelectorAll<SVGGElement>('.page') ?? []),
];

/** Scrolls to what the reader asked for, by an action or in the URL: the nodes that it unfolded, or the selected one. */
export function useScrollToSelection(session: Session, viewport: RefObject<HTMLElement | null>): void {
  const { view, navigationCount } = session;
  const previous = useRef({ view: null as View | null, navigationCount });
  useLayoutEffect(() => {
    const last = previous.current;
    previous.current = { view, navigationCount };
    if (!viewport.current || !view) return;
    const hasNewLivePage = view.livePages.length > (last.view?.livePages.length ?? 0);
    if (!last.view || last.navigationCount !== navigationCount || hasNewLivePage)
      revealChange(viewport.current, last.view, view, hasNewLivePage);
  }, [view, navigationCount]);
}

function revealChange(viewport: HTMLElement, previous: View | null, view: View, hasNewLivePage: boolean): void {
  const { lit, open, page } = view.state;
  const elements = listNodeElements(viewport);
  const oldTitles = new Set(previous?.river.nodes.map(({ title }) => title));
  const isUnfolding = previous !== null && open.length > previous.state.open.length;
  const added = isUnfolding ? elements.filter(({ dataset }) => !oldTitles.has(dataset.title ?? '')) : [];
  const selected = elements.filter(({ dataset }) => dataset.title === (page || lit.at(-1)));
  // The first element is revealed last, so that it is visible if not all fit.
  const targets = added.length > 0 ? added.reverse() : selected;
  for (const element of targets.length > 0 ? targets : elements.slice(0, 1)) scrollHorizontally(viewport, element);

  // Picking a bar or an event selects no new page, and that figure must stay in view.
  const hasNewPage = previous
    ? page !== '' && (page !== previous.state.page || lit.length > previous.state.lit.length)
    : view.after === null;
  if (hasNewPage || isUnfolding || hasNewLivePage) for (const element of targets) scrollVertically(viewport, element);
}

function scrollHorizontally(viewport: Element, element: Element): void {
  const [inner, outer] = [element.getBoundingClientRect(), viewport.getBoundingClientRect()];
  viewport.scrollBy(Math.min(Math.max(inner.right - outer.right + 8, 0), inner.left - outer.left - 24), 0);
}

/** Unlike scrollIntoView, this never scrolls the page around a frame, and it avoids what is drawn over the river. */
function scrollVertically(viewport: Element, element: Element): void {
  const [toolbar, panel] = ['#toolbar', '#panel'].map((selector) => document.querySelector<HTMLElement>(selector));
  const getPosition = (overlay: HTMLElement | null): string | null => overlay && getComputedStyle(overlay).position;
  const top = (toolbar && getPosition(toolbar) === 'sticky' ? toolbar.offsetHeight : 0) + PADDING_PX;
  const bottom = (panel && getPosition(panel) === 'fixed' ? panel.offsetTop : innerHeight) - PADDING_PX;
  const box = element.getBoundingClientRect();
  if (box.top >= top && box.bottom <= bottom) return;
  // A path runs upwards from its page, so show as much as possible of the river above the element.
  scrollBy(0, Math.max(viewport.getBoundingClientRect().top - top, box.bottom - bottom));
}
