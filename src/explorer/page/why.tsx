import type { JSX } from 'preact';
import { formatInteger } from '../../format.js';

import { formatOrdinal } from '../../rule/terms.js';
import { formatLink, isolateBidi } from '../figures/text.js';
import type { ExplanationResponse, WikiClient } from '../view/backend.js';
import type { PageDetails } from '../view/page-details.js';
import { Sentence, WikiLink } from './components.js';
import { WikiRequest } from './wiki-request.js';

/** An infobox may hold hundreds of links. */
const INITIAL_LINK_COUNT = 5;

interface WhyProps {
  details: PageDetails;
  /** Whether the view is of a time in the timeline. */
  isPast: boolean;
}

export function Why({ wiki, details, isPast }: WhyProps & { wiki: WikiClient }): JSX.Element {
  const host = wiki.direct?.host;
  return (
    <WikiRequest
      id="why"
      label={host ? `Why this link? Ask ${host}` : 'Why this link?'}
      wikiName={host ?? 'the wiki'}
      request={async (context) => (
        <Reasons explanation={await wiki.explainLink(details.title, context)} details={details} isPast={isPast} />
      )}
    />
  );
}

function Reasons({ explanation, details, isPast }: WhyProps & { explanation: ExplanationResponse }): JSX.Element {
  const { rule, notices = [], link, leadOnly, passedOver, permalink } = explanation;
  const change = describeChange(explanation, details, isPast);
  const via = link && link.title !== link.article ? `, through “${isolateBidi(link.title)}”` : '';
  return (
    <>
      {change && <p class="changed">{change}</p>}
      {notices.map((notice) => (
        <p class="changed">{notice}</p>
      ))}
      <Sentence {...explanation} />
      <p>
        {link
          ? `The ${formatOrdinal(rule)} link under the ${rule} rule is “${isolateBidi(link.text)}”. It leads to ${isolateBidi(link.article)}${via}.`
          : `It is a dead end: it has no ${formatOrdinal(rule)} link under the ${rule} rule.`}
        {link?.sure === false && ' Not sure: it was read from wikitext, where a template may hide an earlier link.'}
        {!link && leadOnly && ' Not sure: the source has only its lead, and a link may come further down.'}
      </p>
      {passedOver.length > 0 && <h3>Passed over</h3>}
      {[...Map.groupBy(passedOver, ({ reason }) => reason)].map(([reason, links]) => (
        <SkippedLinks reason={reason} titles={links.map(({ title }) => isolateBidi(title))} />
      ))}
      <WikiLink url={permalink}>This revision</WikiLink>
    </>
  );
}

function SkippedLinks({ reason, titles }: { reason: string; titles: string[] }): JSX.Element {
  return (
    <div class="skipped">
      <span class="muted">{reason}:</span> {titles.slice(0, INITIAL_LINK_COUNT).join(' · ')}
      {titles.length > INITIAL_LINK_COUNT && (
        <details>
          <summary>{formatInteger(titles.length - INITIAL_LINK_COUNT)} more</summary>
          {titles.slice(INITIAL_LINK_COUNT).join(' · ')}
        </details>
      )}
    </div>
  );
}

/** Says how the page that was just read differs from the stored one. Returns null if it does not. */
function describeChange(
  { title, link, revision }: ExplanationResponse,
  details: PageDetails,
  isPast: boolean,
): string | null {
  const { stored } = details;
  const [next, day] = [link?.article ?? null, stored.readAt.slice(0, 10)];
  if (title !== details.title) return `This title now leads to ${isolateBidi(title)}.`;
  if (isPast) return 'This is the page as it is now, not as it was then.';
  const isEdited = revision !== null && stored.revision !== null && revision !== stored.revision;
  if (next === stored.next) return isEdited ? `The page has been edited since ${day}, but its link is the same.` : null;
  return `${isEdited ? 'The page has changed' : 'This differs from the results'}: it leads to ${formatLink(next)} now, but led to ${formatLink(stored.next)} when it was read on ${day}.`;
}
