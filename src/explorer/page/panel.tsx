import type { JSX } from 'preact';
import { formatTime } from '../../dates.js';
import { formatCount, formatInteger, formatPercent } from '../../format.js';
import { formatOrdinal } from '../../rule/terms.js';
import { formatHeadline } from '../figures/figures.js';
import { isolateBidi } from '../figures/text.js';
import type { PageDetails } from '../view/page-details.js';
import { collapseSubtree } from '../view/river.js';
import { Button, Field, TitleButton, type ViewProps, WikiLink } from './components.js';
import { PathList } from './path-list.js';
import { TitleInput } from './title-input.js';
import { Why } from './why.js';

type PanelProps = ViewProps & { details: PageDetails };

export function Panel({ session, view, details }: PanelProps): JSX.Element {
  const { title, url, inDegree, predecessors } = details;
  const { whatIf, state, after } = view;
  const { wiki } = session.backend;
  const collapsed = collapseSubtree(view.river, state.open, title);
  return (
    <section id="panel" aria-label={`About ${title}`} tabindex={-1}>
      <div class="heading">
        <h2>
          <bdi>{title}</bdi>
        </h2>
        <Button class="plain" onClick={() => session.navigate({ page: '' })} label="Close the panel">
          ×
        </Button>
      </div>
      <Fields session={session} view={view} details={details} />
      {wiki && <Why key={state.after} wiki={wiki} details={details} isPast={after !== null} />}
      <PathList session={session} view={view} details={details} />
      <div class="actions">
        <WikiLink url={url}>Open the article</WikiLink>
        {collapsed.length < state.open.length && (
          <Button onClick={() => session.navigate({ open: collapsed })}>Fold</Button>
        )}
        {!state.lit.includes(title) && <Button onClick={() => session.highlight(title)}>Highlight its path</Button>}
      </div>
      <WhatIfForm session={session} view={view} details={details} />
      {inDegree > 0 && (
        <h3>{`${formatCount(inDegree, 'known page')} ${inDegree === 1 ? 'leads' : 'lead'} here${inDegree > predecessors.length ? '; the busiest' : ''}`}</h3>
      )}
      <ul id="predecessors">
        {predecessors.map((predecessor) => (
          <li key={predecessor.title}>
            <TitleButton title={predecessor.title} session={session} />
            {whatIf?.page === predecessor.title && <span class="badge">made up</span>}
            <span class="muted">{formatInteger(predecessor.walks)}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function WhatIfForm({ session, view, details: { title, next } }: PanelProps): JSX.Element {
  const { search } = session;
  const whatIf = view.whatIf?.page === title ? view.whatIf : null;
  const onSelect = (to: string): void => session.tryEdit(title, to);
  return (
    <div class="what-if">
      <h3>What if it led elsewhere?</h3>
      <TitleInput session={session} label="New link" submitLabel="Try" onSelect={onSelect} />
      {next !== null && !whatIf?.isRemoval && <Button onClick={() => session.tryEdit(title)}>Remove its link</Button>}
      {whatIf && <p class="changed">{formatHeadline(view)}.</p>}
      {whatIf && !whatIf.isNewLinkKnown && view.canFollow && !view.after && (
        <Button
          onClick={() => search.followFallback(title, view.rule, onSelect)}
        >{`Read its next link on ${search.wikiName}`}</Button>
      )}
    </div>
  );
}

function Fields({ session, view, details }: PanelProps): JSX.Element {
  const { title, walks, share, next, stored, unreadTitle } = details;
  const { whatIf, after, rule } = view;
  const livePage = view.livePages.find((page) => page.title === title);
  const isEdited = whatIf?.page === title;
  return (
    <dl>
      <Field name="Path">{describeOutcome(details, view.overview.target)}</Field>
      {(!livePage || walks > 0) && (
        <Field name="Traffic">{`${formatCount(walks, 'walk')} (${formatPercent(share)})${whatIf ? ', in the what-if' : ''}`}</Field>
      )}
      {livePage ? (
        <Field name="Read">{`${formatTime(livePage.readAt)}, from the wiki; not in the results`}</Field>
      ) : (
        <Field name="As of">{formatTime(after?.time ?? stored.readAt)}</Field>
      )}
      <Field name={`${formatOrdinal(rule)} link`}>
        {next === null || next === unreadTitle ? (
          <bdi>{next ?? (isEdited && !whatIf.isNewLinkKnown ? 'unknown' : 'none')}</bdi>
        ) : (
          <TitleButton title={next} session={session} />
        )}
        {isEdited && <span class="badge">made up; really {isolateBidi(whatIf.oldLink ?? 'none')}</span>}
        {!isEdited && !stored.sure && ' (not sure)'}
      </Field>
    </dl>
  );
}

function describeOutcome({ outcome, distance, isTruncated }: PageDetails, target: string): string {
  return {
    reached: `${formatCount(distance ?? 0, 'click')} to ${isolateBidi(target)}`,
    loop: 'ends in a loop',
    dead_end: 'ends at a dead end',
    unknown: isTruncated ? 'too long to follow here' : 'not read to its end',
  }[outcome ?? 'unknown'];
}
