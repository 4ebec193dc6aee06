import { formatTime } from '../../dates.js';
import { formatCount, formatInteger, formatPercent } from '../../format.js';
import { formatRange, formatShare, isShareUncertain } from '../../graph/headline.js';
import type { History } from '../../graph/timeline.js';
import { describeCoverage } from '../../graph/timeline-text.js';
import { formatOrdinal, type Rule } from '../../rule/terms.js';
import type { View, WhatIf } from '../view/view-builder.js';
import type { Drawing, FigureActions } from './drawing.js';
import { drawHistogram } from './histogram.js';
import { drawRiver } from './river.js';
import { type Bar, drawBars, drawRings } from './rows.js';
import { type Color, formatLink, isolateBidi } from './text.js';
import { drawTimeline } from './timeline.js';

/** A figure, with the text that it needs when published alone, and its data as a table. */
export interface Figure {
  /** The base name of its files. */
  name: string;
  title: string;
  /** How to read it. */
  legend: string;
  /** Caveats, the caption and the credit. */
  notes: string[];
  columns: string[];
  rows: (string | number | null)[][];
  draw(width: number, actions?: FigureActions): Drawing;
}

export const INITIAL_LOOP_COUNT = 5;

export const describeWalk = (rule: Rule): string =>
  `A walk starts at an article, and keeps clicking the ${formatOrdinal(rule)} link in the text.`;

export function formatHeadline({ overview, whatIf, after }: View): string {
  const [share, target] = [formatShare(overview), isolateBidi(overview.target)];
  if (overview.walks === 0 && !whatIf) return 'No walk has finished yet';
  if (!overview.targetKnown) return `These results have no ${target}`;
  if (whatIf && share === formatShare(whatIf.before)) return `${share} would still reach ${target}`;
  if (whatIf) return `${share} would reach ${target}, instead of ${formatShare(whatIf.before)}`;
  if (!after) return `${share} reach ${target}`;
  return `${share} reached ${target} after ${after.revision === null ? 'a change' : 'an edit'} of ${after.time.slice(0, 10)}`;
}

/** Returns the sentences that tell a past state or a what-if from the measurement. */
export function describeScenario({ whatIf, after, overview }: View): string[] {
  const { share } = whatIf?.before ?? overview;
  return [
    after &&
      `As the links were just after ${after.revision === null ? 'a change' : 'an edit'} to ${isolateBidi(after.edited ?? after.title)}, on ${formatTime(after.time)}.`,
    after &&
      formatPercent(after.after) !== formatPercent(share) &&
      `The timeline shows ${formatPercent(after.after)} here, because it was computed when the file had other starts or links.`,
    whatIf && `A what-if, not a measurement: ${describeWhatIf(whatIf)}`,
  ].filter((sentence) => typeof sentence === 'string');
}

function describeWhatIf({ page, oldLink, newLink, isRemoval, isNewLinkKnown }: WhatIf): string {
  if (!isRemoval) return `the link from ${isolateBidi(page)} to ${formatLink(newLink)} is made up.`;
  const removal = `the link from ${isolateBidi(page)} to ${formatLink(oldLink)} is removed`;
  if (!isNewLinkKnown)
    return `${removal}. These results don’t say where its next link leads, so its walks count as unfinished.`;
  return newLink === null
    ? `${removal}, and it has no other.`
    : `${removal}, so its next link, to ${isolateBidi(newLink)}, takes over.`;
}

function listNotes(view: View): string[] {
  const { after, history, overview, rule, credit } = view;
  const historyCaveats = after && history ? listHistoryCaveats(history) : [];
  return [
    describeWalk(rule),
    ...describeScenario(view),
    ...historyCaveats,
    ...overview.caveats,
    overview.caption,
    credit,
  ];
}

export function buildRiverFigure(view: View): Figure | null {
  const { river, state, overview, livePages, rule } = view;
  const { nodes } = river;
  if (nodes.length === 0) return null;
  const liveDays = [...new Set(livePages.map(({ readAt }) => readAt.slice(0, 10)))];
  const legend = [
    `Each article’s ${formatOrdinal(rule)} link leads to the one above it.`,
    `A band’s width shows how many of the ${formatCount(overview.walks + overview.unfinished, 'walk')} follow it.`,
    nodes.some(({ hiddenCount }) => hiddenCount > 0) &&
      'Not all branches are drawn: “+3” means that 3 more articles lead there, and a dashed end marks a band that continues.',
    state.lit.length > 0 && `The thin line is the path from ${state.lit.map(isolateBidi).join(' and from ')}.`,
    liveDays.length > 0 &&
      `Open circles and dotted lines were read live on ${liveDays.join(' and ')}, and are not part of the measurement.`,
  ];
  return {
    name: 'river',
    title: formatHeadline(view),
    legend: legend.filter(Boolean).join(' '),
    notes: listNotes(view),
    columns: ['title', 'leads_to', 'walks', 'in_loop', 'end'],
    rows: nodes.map(({ title, next, walks, inLoop, rootKind }) => {
      return [title, next === null ? null : nodes[next].title, walks, Number(inLoop), rootKind];
    }),
    draw: (width) => drawRiver(nodes, width),
  };
}

export function buildOutcomesFigure(view: View): Figure | null {
  const { overview } = view;
  const { walks, unfinished, reached, loop, deadEnd, target } = overview;
  if (walks === 0) return null;
  // Shares of the finished walks alone would contradict a headline that is a range.
  const isUncertain = isShareUncertain(overview);
  const [total, interval] = isUncertain ? [walks + unfinished, null] : [walks, overview.interval];
  const createBar = (label: string, count: number, color: Color): Bar => ({
    label,
    color,
    walks: count,
    share: count / total,
  });
  const bars = Object.entries({
    reached: { ...createBar(`Reach ${isolateBidi(target)}`, reached, 'primary'), interval },
    loop: createBar('End in a loop', loop, 'loop'),
    dead_end: createBar('End at a dead end', deadEnd, 'neutral'),
    ...(isUncertain && { unfinished: createBar('Unfinished', unfinished, 'muted') }),
  });
  return {
    name: 'outcomes',
    title: `Where ${formatOrdinal(view.rule)} links lead`,
    legend: `Of ${formatCount(total, isUncertain ? 'walk' : 'finished walk')}.${interval ? ` The line is the 95% interval, ${formatRange(interval)}.` : ''}`,
    notes: listNotes(view),
    columns: ['outcome', 'walks', 'share', 'low', 'high'],
    rows: bars.map(([outcome, bar]) => [outcome, bar.walks, bar.share, ...(bar.interval ?? [null, null])]),
    draw: (width) =>
      drawBars(
        bars.map(([, bar]) => bar),
        width,
      ),
  };
}

export function buildLengthsFigure(view: View): Figure | null {
  const { lengths, reached, walks, target } = view.overview;
  if (!lengths) return null;
  const { bins, mean, median, longest } = lengths;
  const tail = bins.at(-1)?.openEnded ? ` The last bar holds all walks of ${bins.at(-1)?.from} clicks or more.` : '';
  return {
    name: 'path-lengths',
    title: `How far it is to ${isolateBidi(target)}`,
    legend: `Only the walks that arrive: ${formatInteger(reached)} of ${formatInteger(walks)}. Mean ${mean?.toFixed(1)} clicks, median ${median}, longest ${formatInteger(longest ?? 0)}.${tail}`,
    notes: listNotes(view),
    columns: ['clicks', 'up_to', 'walks'],
    rows: bins.map(({ from, to, walks }) => [from, to, walks]),
    draw: (width, actions) => drawHistogram(bins, target, width, view.state.clicks, actions),
  };
}

export function buildBusiestFigure(view: View): Figure | null {
  const { top, walks, unfinished, target } = view.overview;
  if (top.length === 0 || walks === 0) return null;
  const bars = top.map(({ title, walks, share }): Bar => ({ label: title, walks, share, color: 'primary' }));
  return {
    name: 'busiest-pages',
    title: 'The busiest articles',
    legend: `The share of ${formatCount(walks + unfinished, 'walk')} that pass through each, whether or not they go on to ${isolateBidi(target)}.`,
    notes: listNotes(view),
    columns: ['title', 'walks', 'share'],
    rows: top.map(({ title, walks, share }) => [title, walks, share]),
    draw: (width, actions) => drawBars(bars, width, actions),
  };
}

export function buildLoopsFigure(view: View, limit = INITIAL_LOOP_COUNT): Figure | null {
  const { loops, loopCount, loop, walks, target } = view.overview;
  if (loops.length === 0) return null;
  const shown = loops.slice(0, limit);
  const limitNote = shown.length < loopCount ? ` These are the ${shown.length} largest.` : '';
  return {
    name: 'loops',
    title: `The loops that keep walks from ${isolateBidi(target)}`,
    legend: `${formatCount(loopCount, 'loop')} ${loopCount === 1 ? 'catches' : 'catch'} ${formatInteger(loop)} of ${formatCount(walks, 'walk')}.${limitNote} A ring is as thick as the walks that it catches, with a dot for each article.`,
    notes: listNotes(view),
    columns: ['members', 'size', 'walks', 'share'],
    rows: shown.map(({ members, size, walks, share }) => [members.join(' > '), size, walks, share]),
    draw: (width, actions) => drawRings(shown, width, actions),
  };
}

export function buildTimelineFigure({ history, overview, credit, state, rule }: View): Figure | null {
  if (!history) return null;
  const { series, events, measurements, until, minShare } = history;
  const eventsByTime = new Map(events.map((event) => [event.time, event]));
  const measuredShares = new Map(measurements.map(({ time, share }) => [time, share]));
  // The series omits a measurement that changed nothing.
  const shares = new Map([...series.map(({ time, share }) => [time, share] as const), ...measuredShares]);
  const rows = [...shares]
    .sort(([a], [b]) => Date.parse(a) - Date.parse(b))
    .map(([time, share]) => {
      const {
        title = null,
        from = null,
        to = null,
        revision = null,
        cause = null,
        user = null,
      } = eventsByTime.get(time) ?? {};
      return [time, share, title, from, to, revision, cause, user, Number(measuredShares.has(time))];
    });
  const legend = [
    `From ${series[0].time.slice(0, 10)} to ${until.slice(0, 10)}.`,
    events.length > 0 &&
      `A filled marker is a change of a link${minShare > 0 ? ` that moved the share by at least ${minShare} ${minShare === 1 ? 'point' : 'points'}` : ''}.`,
    events.some(({ brief }) => brief) && 'Faint spikes were undone within an hour.',
  ];
  return {
    name: 'timeline',
    title: `The share that reaches ${isolateBidi(overview.target)}, over time`,
    legend: legend.filter(Boolean).join(' '),
    notes: [describeWalk(rule), ...listHistoryCaveats(history), history.caption, credit],
    columns: ['time', 'share', 'title', 'from', 'to', 'revision', 'cause', 'editor', 'measured'],
    rows,
    draw: (width, actions) => drawTimeline(history, width, state.after, actions),
  };
}

export function listHistoryCaveats(history: History): string[] {
  const unknown = history.series.reduce((max, point) => Math.max(max, point.unknown), 0);
  const gap = `At times, up to ${formatPercent(unknown)} of the walks passed an article whose link at that time can’t be known.`;
  return [...describeCoverage(history), ...(unknown > 0 ? [gap] : [])];
}

/** Every figure that a view has data for. */
export const buildFigures = (view: View): Figure[] =>
  [
    buildRiverFigure,
    buildOutcomesFigure,
    buildLengthsFigure,
    buildBusiestFigure,
    buildLoopsFigure,
    buildTimelineFigure,
  ].flatMap((buildFigure) => buildFigure(view) ?? []);

/** One bar for each measurement. */
export function buildComparisonFigure(
  summaries: readonly (Pick<View, 'overview' | 'credit'> & { stats: { rule: Rule } })[],
): Figure {
  const overviews = summaries.map(({ overview }) => overview);
  const bars = overviews.map((overview): Bar => {
    const { caption, target, reached, share, possible, caveats, lengths } = overview;
    const median = lengths ? [`Median clicks: ${lengths.median}.`] : [];
    const detail = [...median, ...caveats].join(' ');
    return {
      label: `To ${isolateBidi(target)} · ${caption}`,
      detail,
      walks: reached,
      share: possible && isShareUncertain(overview) ? possible[0] : share,
      shareText: formatShare(overview),
      interval: isShareUncertain(overview) ? possible : overview.interval,
      color: 'primary',
    };
  });
  return {
    name: 'comparison',
    title: 'The share of walks that arrive, compared',
    legend: `In brackets, the walks that arrive.${bars.some(({ interval }) => interval) ? ' A line is a 95% interval, or the range that unfinished walks leave open.' : ''}`,
    notes: [
      ...new Set([...summaries.map(({ stats }) => describeWalk(stats.rule)), ...summaries.map(({ credit }) => credit)]),
    ],
    columns: ['measurement', 'target', 'walks', 'unfinished', 'reached', 'share', 'low', 'high', 'median'],
    rows: overviews.map(({ caption, target, walks, unfinished, reached, share, interval, lengths }) => {
      return [
        caption,
        target,
        walks,
        unfinished,
        reached,
        share,
        ...(interval ?? [null, null]),
        lengths?.median ?? null,
      ];
    }),
    draw: (width) => drawBars(bars, width),
  };
}
