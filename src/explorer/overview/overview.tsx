import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { JSX } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { formatShare } from '../../graph/headline.js';
import { getPackagePath } from '../../package.js';
import { formatOrdinal } from '../../rule/terms.js';
import { isolateBidi, roundCoordinate } from '../figures/text.js';
import type { OverviewEntry } from './entry.js';
import { formatDay, type TimeRange } from './trend.js';
import { WikiCard } from './wiki-card.js';

export const OVERVIEW_TITLE = 'Where first links lead';

export interface OverviewOptions {
  /** Wikis that have no figure yet. */
  unmeasured?: readonly string[];
  /** Set if `feed.xml` and `summary.json` are published beside the page. `baseUrl` is the site's URL. */
  feed?: { baseUrl?: string };
}

/** A static page that shows several results files side by side, each with a link to its report. */
export function renderOverview(
  entries: readonly OverviewEntry[],
  { unmeasured = [], feed }: OverviewOptions = {},
): string {
  const [explorerStyle, ownStyle] = ['page', 'overview'].map((name) =>
    readFileSync(getPackagePath(`dist/explorer/${name}/style.css`), 'utf8'),
  );
  const style = `${/:root \{[^}]*\}/.exec(explorerStyle)}\n${ownStyle}`;
  const policy = `default-src 'none'; style-src 'sha256-${hash('sha256', style, 'base64')}'; img-src data:`;
  const times = entries
    .flatMap(({ history }) => (history ? [history.series[0].time, history.until] : []))
    .map(Date.parse);
  const range: TimeRange = [Math.min(...times), Math.max(...times)];
  const dates = entries.flatMap(({ stats }) => stats.asOf ?? stats.dates?.[1] ?? []).sort();
  const targets = [...new Set(entries.map(({ stats }) => stats.target))];
  const ordinals = [...new Set(entries.map(({ stats }) => formatOrdinal(stats.rule)))];
  const feedUrl = `${feed?.baseUrl ?? ''}feed.xml`;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <title>{OVERVIEW_TITLE}</title>
        <link rel="icon" href="data:," />
        {feed?.baseUrl && <link rel="canonical" href={feed.baseUrl} />}
        {feed && <link rel="alternate" type="application/atom+xml" href={feedUrl} title="Changes" />}
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <header>
          <h1>{OVERVIEW_TITLE}</h1>
          <p class="lead">
            Open an article, click the {ordinals.length === 1 ? ordinals[0] : 'first'} link in its text, and keep going.
            This page shows how many of these walks reach{' '}
            {targets.length === 1 ? <bdi>{targets[0]}</bdi> : 'each wiki’s target article'}, and which edits changed
            that.
          </p>
          <p class="muted">
            {dates.length > 0 && `As of ${formatDay(dates[dates.length - 1])}`}
            {feed && (
              <>
                {dates.length > 0 && ' · '}
                <a href={feedUrl}>Feed of changes</a> · <a href="summary.json">Data as JSON</a>
              </>
            )}
          </p>
        </header>
        <main>
          {entries.length > 1 && <Comparison entries={entries} />}
          {unmeasured.length > 0 && (
            <p class="stale">No figure yet, because the first measurement failed: {unmeasured.join(', ')}.</p>
          )}
          <div class="cards">
            {entries.map((entry) => (
              <WikiCard entry={entry} range={range} maxChanges={entries.length > 1 ? 3 : 4} />
            ))}
          </div>
        </main>
        <Credits entries={entries} />
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}

/** The wikis whose licence is known share one line for each licence. */
function Credits({ entries }: { entries: readonly OverviewEntry[] }): JSX.Element {
  const groups = Map.groupBy(entries, ({ licence, credit }) => licence?.url ?? credit);
  const formatNames = (group: OverviewEntry[]): string =>
    new Intl.ListFormat('en-GB').format(new Set(group.map(({ name }) => isolateBidi(name))));
  return (
    <footer class="muted">
      {Array.from(groups.values(), (group) => {
        const [{ licence, credit }] = group;
        if (!licence) return <p>{credit}</p>;
        return (
          <p>
            Source: the contributors to {formatNames(group)}, under <a href={licence.url}>{licence.name}</a>. First
            links counted by philo.
          </p>
        );
      })}
    </footer>
  );
}

function Comparison({ entries }: { entries: readonly OverviewEntry[] }): JSX.Element {
  const toPercent = (share: number): string => `${roundCoordinate(share * 100)}%`;
  const hasIntervals = entries.some(({ stats }) => stats.interval);
  return (
    <table>
      <caption>
        The share of walks that reach the target
        {hasIntervals && <span class="muted"> A line marks the 95% interval.</span>}
      </caption>
      {entries
        .toSorted((a, b) => b.stats.share - a.stats.share)
        .map(({ directory, name, language, stats, isStale }) => (
          <tr>
            <th scope="row">
              <a href={`#${encodeURIComponent(directory)}`}>
                <bdi>{name}</bdi>
              </a>{' '}
              <span class="muted">
                <bdi lang={language}>
                  {entries.filter((other) => other.name === name).length > 1 ? directory : stats.target}
                </bdi>
                {isStale && <span class="stale"> (stale)</span>}
              </span>
            </th>
            <td class="bar">
              <svg aria-hidden="true">
                <rect class="track" width="100%" height="100%" />
                <rect width={toPercent(stats.share)} height="100%" />
                {stats.interval && (
                  <line x1={toPercent(stats.interval[0])} x2={toPercent(stats.interval[1])} y1="50%" y2="50%" />
                )}
              </svg>
            </td>
            <td>{formatShare(stats)}</td>
          </tr>
        ))}
    </table>
  );
}
