import type { ComponentChildren, JSX } from 'preact';
import { formatDuration, formatPercent } from '../../format.js';
import { formatCaption } from '../../graph/caption.js';
import { formatShare, formatShareQualifier } from '../../graph/headline.js';
import type { Loop } from '../../graph/summary.js';
import type { HistoryEvent } from '../../graph/timeline.js';
import { describeCause } from '../../graph/timeline-text.js';
import type { Rule } from '../../rule/terms.js';
import { isolateBidi } from '../figures/text.js';
import { formatEditSummary } from '../view/edit-summary.js';
import { describeChange, selectLatestEvents } from './changes.js';
import type { OverviewEntry } from './entry.js';
import { formatDay, type TimeRange, Trend } from './trend.js';

const MAX_LOOP_TITLES = 12;
/** A loop or dead end is named if it keeps this share of the walks from the target. */
const MIN_SINK_SHARE = 0.2;

export const getReportUrl = ({ directory }: OverviewEntry): string => `${encodeURIComponent(directory)}/index.html`;

/** A diff's URL comes from the wiki, which must not be able to link to a script. */
export const getDiffUrl = ({ diffUrl }: HistoryEvent): string | undefined =>
  diffUrl && /^https?:\/\//.test(diffUrl) ? diffUrl : undefined;

interface WikiCardProps {
  entry: OverviewEntry;
  range: TimeRange;
  maxChanges: number;
}

export function WikiCard({ entry, range, maxChanges }: WikiCardProps): JSX.Element {
  const { directory, name, language, stats, history, isStale } = entry;
  const hasTrend =
    history && Date.parse(history.until) - Date.parse(history.series[0].time) > (range[1] - range[0]) / 200;
  const events = history?.events ?? [];
  return (
    <section id={directory}>
      <h2>
        <a href={getReportUrl(entry)}>
          <bdi>{name}</bdi>
        </a>
      </h2>
      {isStale && (
        <p class="stale">
          Stale: the last update failed. This figure is from {formatDay(stats.measurement?.time ?? 0)}.
        </p>
      )}
      <div>
        <p class="headline">
          <strong>{formatShare(stats)}</strong> reach <bdi lang={language}>{stats.target}</bdi>
        </p>
        <p class="muted">{formatShareQualifier(stats)}</p>
        {hasTrend && <Trend history={history} range={range} />}
        {hasTrend && events.length > 0 && (
          <p class="muted">
            Dots mark lasting changes.{events.some(({ brief }) => brief) && ' A spike is an edit that was soon undone.'}
          </p>
        )}
        {history && !hasTrend && <p class="muted">The record is too short for a trend.</p>}
        <Endings entry={entry} />
      </div>
      <div>
        {history && <h3>Latest changes</h3>}
        {history && events.length === 0 && (
          <p class="muted">
            No change of {history.minShare} or more percentage points since {formatDay(history.since)}.
          </p>
        )}
        <ol>
          {selectLatestEvents(events, maxChanges).map((event) => (
            <Change event={event} language={language} rule={stats.rule} />
          ))}
        </ol>
      </div>
      <footer>
        <a href={getReportUrl(entry)}>Follow any article in the full report</a>
        <p class="muted">{formatCaption({ ...stats, wikiName: isolateBidi(stats.wikiName) })}</p>
      </footer>
    </section>
  );
}

/** The main cycle, and the loop or dead end that keeps the most walks from the target if that is a different one. */
function Endings({ entry: { stats, mainCycle, language } }: { entry: OverviewEntry }): JSX.Element {
  const [loop, deadEnd] = [stats.loops[0], stats.deadEnds[0]].map((sink) => sink?.share >= MIN_SINK_SHARE);
  const isMainCycleSink = loop && mainCycle?.members.includes(stats.loops[0].members[0]);
  const target = <bdi lang={language}>{stats.target}</bdi>;
  return (
    <>
      {mainCycle && (
        <Cycle loop={mainCycle} language={language} heading="Main cycle" isSink={isMainCycleSink}>
          {formatPercent(mainCycle.share)} of the walks end here
          {isMainCycleSink && stats.loops[0].walks === mainCycle.walks && <>, and never reach {target}</>}
        </Cycle>
      )}
      {loop && !isMainCycleSink && (
        <Cycle loop={stats.loops[0]} language={language} heading="Another cycle" isSink>
          {formatPercent(stats.loops[0].share)} of the walks end here, and never reach {target}
        </Cycle>
      )}
      {deadEnd && (
        <>
          <h3>Dead end</h3>
          <p>
            {formatPercent(stats.deadEnds[0].share)} of the walks stop at{' '}
            <bdi lang={language}>{stats.deadEnds[0].title}</bdi>, which has no link that counts.
          </p>
        </>
      )}
    </>
  );
}

interface CycleProps {
  loop: Loop;
  language: string;
  heading: string;
  isSink?: boolean;
  children: ComponentChildren;
}

function Cycle({ loop: { members, size }, language, heading, isSink, children }: CycleProps): JSX.Element {
  return (
    <>
      <h3>
        {heading} <span class="muted">{children}</span>
      </h3>
      <p class={isSink ? 'cycle sink' : 'cycle'}>
        {members.slice(0, MAX_LOOP_TITLES).map((title) => (
          <>
            <bdi lang={language}>{title}</bdi>
            {'\u00a0→ '}
          </>
        ))}
        {size > MAX_LOOP_TITLES && `${size - MAX_LOOP_TITLES}\u00a0more\u00a0→ `}
        back&nbsp;to&nbsp;<bdi lang={language}>{members[0]}</bdi>
      </p>
    </>
  );
}

function Change({ event, language, rule }: { event: HistoryEvent; language: string; rule: Rule }): JSX.Element {
  const { time, until, title, before, after, summary, brief } = event;
  const diffUrl = getDiffUrl(event);
  const renderTitle = (text: string): JSX.Element => <bdi lang={language}>{text}</bdi>;
  const seconds = until && (Date.parse(until) - Date.parse(time)) / 1000;
  const user = event.user && isolateBidi(event.user);
  const edited = event.edited === title ? title : event.edited && isolateBidi(event.edited);
  return (
    <li>
      <p>
        <b class={after < before ? 'fall' : 'rise'}>
          {formatPercent(before)} → {formatPercent(after)}
        </b>{' '}
        <time class="muted" dateTime={time}>
          {formatDay(time)}
          {seconds ? `, lasted ${formatDuration(seconds)}` : brief && ', a revert'}
        </time>
      </p>
      <p>{describeChange(event, rule, renderTitle)}</p>
      <p class="muted">
        {describeCause({ ...event, user, edited })}
        {diffUrl && (
          <>
            &nbsp;(<a href={diffUrl}>diff</a>)
          </>
        )}
        {summary && (
          <>
            {' '}
            <q dir="auto" lang={language}>
              {formatEditSummary(summary)}
            </q>
          </>
        )}
      </p>
    </li>
  );
}
