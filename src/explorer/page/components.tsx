import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Drawing } from '../figures/drawing.js';
import type { Figure } from '../figures/figures.js';
import { toSvg } from '../figures/print.js';
import { FONT } from '../figures/text.js';
import type { ViewResponse } from '../view/backend.js';
import type { LinkSentence } from '../view/live-pages.js';
import type { Session } from './session.js';
import type { TaskRunner } from './task.js';

/** Small components that the page uses in several places. */

export interface ViewProps {
  session: Session;
  view: ViewResponse;
}

interface ButtonProps {
  onClick(): void;
  children: ComponentChildren;
  class?: string;
  label?: string;
}

export const Button = ({ onClick, children, class: name, label }: ButtonProps): JSX.Element => (
  <button type="button" class={name} aria-label={label} onClick={() => onClick()}>
    {children}
  </button>
);

export const Field = ({ name, children }: { name: string; children: ComponentChildren }): JSX.Element => (
  <>
    <dt>{name}</dt>
    <dd>{children}</dd>
  </>
);

/** A title that highlights its path when clicked. */
export const TitleButton = ({ title, session }: { title: string; session: Session }): JSX.Element => (
  <Button class="title-button" onClick={() => session.highlight(title)}>
    <bdi>{title}</bdi>
  </Button>
);

/** A link to the wiki. Renders nothing for a URL that does not resolve, such as the sample's. */
export function WikiLink({ url, children }: { url: string | null; children: string }): JSX.Element | null {
  if (url === null || !/^https?:\/\/(?![^/]*\.invalid\/)/.test(url)) return null;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** A sentence from the wiki, as text, with its link marked. */
export function Sentence({ sentence, linkRange }: LinkSentence): JSX.Element | null {
  if (sentence === null || linkRange === null) return null;
  return (
    <blockquote dir="auto">
      {sentence.slice(0, linkRange[0])}
      <mark>{sentence.slice(...linkRange)}</mark>
      {sentence.slice(linkRange[1])}
    </blockquote>
  );
}

/** The label of the running task, and the cause of its delay. */
export const TaskStatus = ({ runner: { status } }: { runner: TaskRunner }): JSX.Element | null =>
  status && (
    <p>
      {status.label} <strong class="wait">{status.wait}</strong>
    </p>
  );

/** Returns a function that renders the component again, for state that lives outside it. */
export function useForceUpdate(): () => void {
  const [, setRenderCount] = useState(0);
  return () => setRenderCount((count) => count + 1);
}

/** Tracks an element's width, which is 0 until the first layout. */
export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void => setWidth(Math.floor(element.current?.getBoundingClientRect().width ?? 0));
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, width];
}

export function SvgImage({
  drawing,
  label,
  zoom = 1,
}: {
  drawing: Drawing;
  label: string;
  zoom?: number;
}): JSX.Element {
  const { width, height, content } = drawing;
  return (
    <svg
      width={width * zoom}
      height={height * zoom}
      viewBox={`0 0 ${width} ${height}`}
      font-family={FONT}
      aria-label={label}
    >
      {content}
    </svg>
  );
}

export function SaveButton({ figure }: { figure: Figure }): JSX.Element {
  const save = (): void => {
    const href = URL.createObjectURL(new Blob([toSvg(figure)], { type: 'image/svg+xml' }));
    Object.assign(document.createElement('a'), { href, download: `philo-${figure.name}.svg` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  };
  return (
    <Button onClick={save} label={`Save ${figure.name.replace('-', ' ')} as SVG`}>
      SVG
    </Button>
  );
}
