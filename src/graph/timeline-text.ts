import { formatCount, formatInteger } from '../format.js';
import type { History, LinkChange } from './timeline.js';

/** Sentences about a history that the terminal, the explorer and the feed share. */

export const HISTORY_LIMITS = [
  "The text of a hidden revision or of a deleted page can't be read. The time in which a link depends on one is a gap.",
  "A Lua module can't be rendered in an old version. If one writes a page's link, the time before its last edit is a gap.",
  'The starts were drawn from the articles that exist now, so far back the share is that of the articles that survived.',
  'A change whose cause is not known is dated by when it was first seen, and names no editor.',
];

/** Names what caused a change, and who did. */
export function describeCause({ cause, title, edited, revision, user }: LinkChange): string {
  const editor = user?.replace(/\s+/g, ' ') ?? 'a hidden editor';
  if (cause === 'unknown') return 'The cause is not known';
  if (cause === 'deletion') return `${edited} was deleted by ${editor}`;
  if (cause === 'restoration') return `${edited} was restored by ${editor}`;
  return `Revision ${revision}${edited === title ? '' : ` of ${edited}`} by ${editor}`;
}

/** The cause of a change with its summary, the URL of its diff, and any doubt about its time. */
export function describeEdit(change: LinkChange): string[] {
  const { cause, summary, diffUrl, exact } = change;
  if (cause === 'unknown') return [`${describeCause(change)}. The change was made by this time, but may be older.`];
  const summaryText = summary === null ? ' (summary hidden)' : summary && `: "${summary.replace(/\s+/g, ' ').trim()}"`;
  return [
    describeCause(change) + summaryText,
    ...(diffUrl === null ? [] : [diffUrl]),
    ...(exact ? [] : ["The link just before this can't be read, so the change may be older."]),
  ];
}

/** Says which pages were followed, and what error that was measured to cause. */
export function describeCoverage({ reconstructed, followed, kept, minShare, pending, sampleCheck }: History): string[] {
  if (!reconstructed) return ['The line joins the stored measurements and the edits that were found between them.'];
  const pages = formatCount(followed, 'page');
  const others = kept === 0 ? '' : ` The other ${formatInteger(kept)} keep their current link.`;
  if (pending.length > 0)
    return [
      `Unfinished: ${pages} followed, and ${formatInteger(pending.length)} to go, "${pending[0]}" first.${others}`,
    ];
  if (kept === 0) return [`Followed all ${pages} that the walks ever passed.`];
  const coverage = `Followed ${pages}, including all that ever carried ${sampleCheck?.followedShare ?? minShare}% of the walks.${others}`;
  if (!sampleCheck) return [coverage];
  const { time, starts, difference, margin } = sampleCheck;
  const formatPoints = (share: number): string => (Math.abs(share) * 100).toFixed(1);
  const error = `${formatPoints(difference)} points${difference === 0 ? '' : difference > 0 ? ' too high' : ' too low'}`;
  return [
    coverage,
    `Measured error on ${time.slice(0, 10)}: ${error} (±${formatPoints(margin)}), from ${formatCount(starts, 'random start')} followed exactly.`,
  ];
}
