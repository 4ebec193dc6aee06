import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatTime } from '../../dates.js';
import { formatCount, formatDuration, formatInteger, formatPercent } from '../../format.js';
import type { HistoryEvent } from '../../graph/timeline.js';
import { describeCause } from '../../graph/timeline-text.js';
import type { FigureActions } from '../figures/drawing.js';
import {
  buildBusiestFigure,
  buildLengthsFigure,
  buildLoopsFigure,
  buildOutcomesFigure,
  buildTimelineFigure,
  type Figure,
  INITIAL_LOOP_COUNT,
  listHistoryCaveats,
} from '../figures/figures.js';
import { formatBin } from '../figures/histogram.js';
import { formatLoop } from '../figures/rows.js';
import { describeLinkChange, findStandingEvent, formatEvent, formatEventWithCause } from '../figures/timeline.js';
import { formatEditSummary } from '../view/edit-summary.js';
import { getEventKey } from '../view/timeline.js';
import { Button, Field, SaveButton, SvgImage, TitleButton, useWidth, type ViewProps, WikiLink } from './components.js';

const LOOP_COUNT_STEP = 20;

interface CardProps {
  figure: Figure | null;
  actions?: FigureActions;
  /** Shown if there is no figure. */
  placeholder?: string;
  children?: ComponentChildren;
}

function Card({ figure, actions, placeholder, children }: CardProps): JSX.Element {
  const [container, width] = useWidth();
  return (
    <figure id={figure?.name} tabindex={-1}>
      {figure && (
        <figcaption>
          <div class="heading">
            <h2>{figure.title}</h2>
            <SaveButton figure={figure} />
          </div>
          <p class="muted">{figure.legend}</p>
        </figcaption>
      )}
      <div class="drawing" ref={container}>
        {figure ? (
          width > 0 && <SvgImage drawing={figure.draw(width, actions)} label={figure.title} />
        ) : (
          <p class="muted">{placeholder}</p>
        )}
      </div>
      {children}
    </figure>
  );
}

interface MenuProps {
  label: string;
  value: string;
  options: [value: string, text: string][];
  onSelect(value: string): void;
}

const Menu = ({ label, value, options, onSelect }: MenuProps): JSX.Element => (
  <select aria-label={label} value={value} onChange={({ currentTarget }) => onSelect(currentTarget.value)}>
    <option value="">{label}</option>
    {options.map(([value, text]) => (
      <option value={value}>{text}</option>
    ))}
  </select>
);

export const Outcomes = ({ view }: ViewProps): JSX.Element => (
  <Card figure={buildOutcomesFigure(view)} placeholder="No walk has finished yet." />
);

export function Charts({ session, view }: ViewProps): JSX.Element {
  const [loopLimit, setLoopLimit] = useState(INITIAL_LOOP_COUNT);
  const { loops } = view.overview;
  return (
    <div id="figures">
      <Lengths session={session} view={view} />
      <Card figure={buildBusiestFigure(view)} actions={session} placeholder="No walk passes another page." />
      <Card figure={buildLoopsFigure(view, loopLimit)} actions={session} placeholder="No walk ends in a loop.">
        {loopLimit < loops.length && (
          <Button onClick={() => setLoopLimit(loopLimit + LOOP_COUNT_STEP)}>More loops</Button>
        )}
      </Card>
    </div>
  );
}

function Lengths({ session, view }: ViewProps): JSX.Element {
  const { walkList, overview, state } = view;
  const bins = overview.lengths?.bins.filter(({ walks }) => walks > 0) ?? [];
  const placeholder =
    overview.reached > 0 ? 'A report of a large census has no path lengths for a what-if.' : 'No walk arrives.';
  return (
    <Card figure={buildLengthsFigure(view)} actions={session} placeholder={placeholder}>
      {bins.length > 0 && (
        <Menu
          label="List the walks of one length"
          value={state.clicks}
          options={bins.map((bin) => [String(bin.from), `${formatBin(bin)}: ${formatCount(bin.walks, 'walk')}`])}
          onSelect={session.listWalks}
        />
      )}
      {walkList && (
        <div id="walks">
          <h3>
            {`${formatCount(walkList.walks, 'walk')} of ${formatBin(walkList)}`}
            {walkList.walks > walkList.titles.length &&
              `; these are the ${formatInteger(walkList.titles.length)} busiest starts`}
          </h3>
          <ul>
            {walkList.titles.map((title) => (
              <li key={title}>
                <TitleButton title={title} session={session} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </Card>
  );
}

export function Timeline({ session, view }: ViewProps): JSX.Element | null {
  const { history, state, after } = view;
  if (!history) return null;
  const standing = findStandingEvent(history.events);
  return (
    <Card figure={buildTimelineFigure(view)} actions={session}>
      {history.events.length > 0 && (
        <Menu
          label="Pick an edit"
          value={state.after}
          options={history.events.map((event) => [getEventKey(event), formatEvent(event)])}
          onSelect={session.showEvent}
        />
      )}
      {after && <EventDetails event={after} />}
      {!after && standing && (
        <p id="standing">The latest change that still stands, on {formatEventWithCause(standing)}</p>
      )}
      <p class="muted">{[...listHistoryCaveats(history), history.caption].join(' ')}</p>
    </Card>
  );
}

function EventDetails({ event }: { event: HistoryEvent }): JSX.Element {
  const { time, until, before, after, summary, exact, diffUrl, newLoop, oldLoop } = event;
  const formatMembers = (members: string[]): string => formatLoop({ members, size: members.length });
  const seconds = until === null ? null : (Date.parse(until) - Date.parse(time)) / 1000;
  return (
    <dl id="edit">
      <Field name="Change">{describeLinkChange(event)}</Field>
      <Field name="Share">{`${formatPercent(before)} before, ${formatPercent(after)} after`}</Field>
      <Field name="When">
        {`${formatTime(time)}${exact ? '' : ' or earlier'}; ${seconds === null ? 'it still stands' : `it lasted ${formatDuration(seconds)}`}`}
      </Field>
      <Field name="Cause">
        {describeCause(event)} <WikiLink url={diffUrl}>See the edit</WikiLink>
      </Field>
      {summary && (
        <Field name="Summary">
          <bdi>{formatEditSummary(summary)}</bdi>
        </Field>
      )}
      {newLoop && <Field name="Loop made">{formatMembers(newLoop)}</Field>}
      {oldLoop && <Field name="Loop broken">{formatMembers(oldLoop)}</Field>}
    </dl>
  );
}
