import { formatTime } from '../../dates.js';
import { formatCount, formatInteger, formatPercent } from '../../format.js';
import { formatCaption } from '../../graph/caption.js';
import type { ChangedLink, Diff } from '../../graph/compare.js';
import { isShareUncertain } from '../../graph/headline.js';
import type { Stats } from '../../graph/summary.js';
import type { LinkChange } from '../../graph/timeline.js';
import { describeEdit } from '../../graph/timeline-text.js';
import { formatLoop } from './stats.js';
import { addHeading, formatTable, joinSections } from './text.js';

const MAX_LOOP_MEMBERS = 8;

export function formatBeforeAndAfter(before: Stats, after: Stats, labels = ['before', 'after']): string[] {
  const createRow = (label: string, formatCell: (stats: Stats) => string): string[] => [
    formatCell(before),
    formatCell(after),
    label,
  ];
  const createCountRow = (label: string, field: 'reached' | 'loop' | 'deadEnd' | 'unfinished'): string[] =>
    createRow(label, (stats) => {
      const total = stats.walks + (showsUnfinished ? stats.unfinished : 0);
      return `${formatInteger(stats[field])} (${formatPercent(total && stats[field] / total)})`;
    });
  const showsUnfinished = isShareUncertain(before) || before.unfinished !== after.unfinished;
  return formatTable([
    [...labels, ''],
    createCountRow(`reach ${after.target}`, 'reached'),
    createCountRow('end in a loop', 'loop'),
    createCountRow('end at a dead end', 'deadEnd'),
    ...(showsUnfinished ? [createCountRow('have an unknown outcome', 'unfinished')] : []),
    createRow('mean clicks', ({ mean }) => mean?.toFixed(1) ?? '-'),
    createRow('median clicks', ({ median }) => String(median ?? '-')),
  ]);
}

export const formatLinkTarget = (title: string | null): string => title ?? '(no link)';

export function formatLoopChanges({ oldLoop, newLoop }: Pick<ChangedLink, 'oldLoop' | 'newLoop'>): string[] {
  const formatChange = (verb: string, members: string[] | null): string[] =>
    members ? [`${verb} the loop ${formatLoop({ members }, MAX_LOOP_MEMBERS)}`] : [];
  return [...formatChange('Broke', oldLoop), ...formatChange('Made', newLoop)];
}

type Change = ChangedLink & { edit?: LinkChange | null };

const spansRevisions = ({ edit, oldRevision, newRevision }: Change): boolean =>
  !edit && oldRevision !== newRevision && oldRevision !== null && newRevision !== null;

function formatChangeRows(change: Change, isSameRule: boolean): string[][] {
  const { flipped, walks, title, oldLink, newLink, oldRevision, newRevision, edit } = change;
  const range = spansRevisions(change) ? ` (revision ${oldRevision} → ${newRevision})` : '';
  const suffix = edit ? ` (${formatTime(edit.time)})` : range;
  const details = [...(isSameRule ? formatLoopChanges(change) : []), ...(edit ? describeEdit(edit) : [])];
  return [
    [
      formatInteger(flipped),
      formatInteger(walks),
      `${title}: ${formatLinkTarget(oldLink)} → ${formatLinkTarget(newLink)}${suffix}`,
    ],
    ...details.map((line) => ['', '', `  ${line}`]),
  ];
}

/** Under two rules, links differ without anything having changed. */
function chooseWording({ before, after, changedLinks }: Diff): {
  sides: string[];
  share: string;
  links: string;
  columns: string;
} {
  const [from, to] = [formatPercent(before.share), formatPercent(after.share)];
  if (before.rule === after.rule) {
    const links = changedLinks === 0 ? 'No link changed' : `${formatCount(changedLinks, 'link')} changed`;
    return { sides: ['before', 'after'], share: `went from ${from} to ${to}`, links, columns: 'old link → new link' };
  }
  return {
    sides: [before.rule, after.rule],
    share: `is ${from} under the ${before.rule} rule, and ${to} under the ${after.rule} one`,
    links: `The two rules give ${changedLinks === 0 ? 'no page' : formatCount(changedLinks, 'page')} different links`,
    columns: `${before.rule} link → ${after.rule} link`,
  };
}

export function formatDiff(diff: Diff & { changes: Change[] }): string[] {
  const { shared, leftOut, before, after, flips, changedLinks, changes } = diff;
  const leftOutLines =
    leftOut === 0
      ? []
      : [`Not compared: ${formatCount(leftOut, 'walk')} missing or unfinished in the second measurement.`];
  const isSameRule = before.rule === after.rule;
  const { sides, share, links, columns } = chooseWording(diff);
  const formatLabel = (side: string): string => `${side[0].toUpperCase()}${side.slice(1)}:`.padEnd('Before: '.length);
  const flipRows = flips.map(({ from, to, walks }) => [formatInteger(walks), `${from} → ${to}`.replaceAll('_', ' ')]);
  const rows = formatTable([
    ['flipped', 'walks', `page: ${columns}`],
    ...changes.flatMap((change) => formatChangeRows(change, isSameRule)),
  ]);
  const rangeNote = isSameRule
    ? 'A range of revisions may span several edits. "philo history TITLE" names the one that changed the link.'
    : 'Where two revisions are shown, the page was edited between the measurements, so the edit and not the rule may be the cause.';
  return joinSections(
    [formatLabel(sides[0]) + formatCaption(before), formatLabel(sides[1]) + formatCaption(after)],
    [
      shared === 0 ? 'No walk is left to compare.' : `On ${formatCount(shared, 'shared start')}, the share ${share}.`,
      ...leftOutLines,
    ],
    shared === 0 ? [] : formatBeforeAndAfter(before, after, sides),
    changedLinks === 0
      ? [`${links}.`]
      : [`${links}${changedLinks > changes.length ? `; the top ${changes.length}` : ''}`, ...rows],
    changes.some(spansRevisions) ? [rangeNote] : [],
    addHeading('Outcomes that flipped', formatTable(flipRows)),
  );
}
