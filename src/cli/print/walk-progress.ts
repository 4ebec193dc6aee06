import { formatCount, formatInteger, formatPercent } from '../../format.js';
import type { WalkProgress } from '../../measure/progress.js';
import type { Failure } from '../../measure/scheduler.js';
import { printNotice, printProgress } from './output.js';
import { createTimeEstimator } from './time-left.js';

const MAX_FAILURES_SHOWN = 5;
const STAGE_LABELS: Record<WalkProgress['stage'], string> = {
  checking: 'stored links checked',
  walking: 'walks',
  confirming: 'links confirmed',
  resolving: 'missing titles looked up',
};

export function createWalkProgressPrinter(): (progress: WalkProgress) => void {
  let previous: WalkProgress | undefined;
  let estimateTimeLeft: (fraction: number) => string;
  return (progress) => {
    const { stage, done, total, pagesRead, target, tally, fraction = done / Math.max(total, 1) } = progress;
    const isNewStage = stage !== previous?.stage || done < previous.done;
    if (isNewStage) estimateTimeLeft = createTimeEstimator({ useAverageRate: true });
    previous = progress;
    const timeLeft = estimateTimeLeft(fraction);
    printProgress(fraction, () => {
      const { walks = 0, reached = 0 } = tally?.() ?? {};
      // Short walks end first, so the text says that this share is of the finished ones.
      const share =
        walks === 0 ? '' : ` · ${formatPercent(reached / walks)} of ${formatInteger(walks)} finished reach ${target}`;
      const pages = pagesRead === 0 ? '' : ` · ${formatCount(pagesRead, 'page')} read`;
      return `${formatInteger(done)}/${formatInteger(total)} ${STAGE_LABELS[stage]}${timeLeft}${share}${pages}`;
    });
  };
}

export function printFailures(failures: readonly Failure[]): void {
  const distinctFailures = [...new Map(failures.map((failure) => [failure.title, failure])).values()];
  if (distinctFailures.length === 0) return;
  const items = distinctFailures.slice(0, MAX_FAILURES_SHOWN).map(({ title, reason }) => `"${title}" (${reason})`);
  if (distinctFailures.length > items.length) items.push('…');
  const hint = failures.every(({ lasting }) => lasting) ? '' : '\nRun the same command to try again.';
  printNotice(`${formatCount(distinctFailures.length, 'page')} could not be read: ${items.join(', ')}.${hint}`, 'red');
}
