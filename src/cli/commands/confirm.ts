import { formatCount, formatInteger, formatPercent } from '../../format.js';
import type { ConfirmReport } from '../../measure/confirm.js';
import { createCommand, createInterruptSignal, EXIT } from '../command.js';
import { createIntegerParser, type Flags, LIVE, toOptions } from '../options.js';
import { formatLinkTarget } from '../print/diff.js';
import { printResult } from '../print/output.js';
import { addHeading, joinSections } from '../print/text.js';
import { createWalkProgressPrinter, printFailures } from '../print/walk-progress.js';

const MAX_UNRESOLVED_SHOWN = 20;

export const confirm = createCommand('confirm', {
  summary: 'Check links from wikitext, or finish the census of a ZIM file.',
  examples: ['philo confirm --db data/en-census-2026-09-01.sqlite --contact you@example.org'],
  options: [...LIVE, 'json'],
})
  .option('--seed <n>', 'spot-check the same pages each time', createIntegerParser(0))
  .action(async (flags: Flags & { seed?: number }) => {
    const signal = createInterruptSignal();
    const { confirm } = await import('../../measure/confirm.js');
    const report = await confirm({ ...toOptions(flags), signal, onProgress: createWalkProgressPrinter() });
    printResult(report, flags.json, formatReport);
    printFailures(report.failures);
    if (!report.complete) process.exitCode = EXIT.failed;
  });

function formatReport(report: ConfirmReport): string[] {
  const { checked, sampled, agreed, agreement, repairs, unconfirmable, resolved, unresolved } = report;
  const summary = [
    resolved > 0 &&
      `Resolved ${formatCount(resolved, 'missing title')} on the wiki. These redirects are of ${report.confirmed_at.slice(0, 10)}, which is later than the file.`,
    checked + sampled > 0 && `Checked ${formatCount(checked, 'page')} that carry 1% of the walks or more.`,
    agreement !== null &&
      `Of ${formatCount(sampled, 'other')}, picked at random, ${agreed} agreed: ${formatPercent(agreement)} agreement.`,
  ].filter((line) => line !== false);
  const unresolvedLines = unresolved
    .slice(0, MAX_UNRESOLVED_SHOWN)
    .map(({ title, walks, reason }) => `  ${title}: stops ${formatCount(walks, 'walk')}; ${reason}`);
  const omittedCount = unresolved.length - unresolvedLines.length;
  if (omittedCount > 0) unresolvedLines.push(`  … and ${formatInteger(omittedCount)} more, which --json lists`);
  const lines = joinSections(
    summary,
    addHeading(
      'Repaired',
      repairs.map(({ title, was, is }) => `  ${title}: ${formatLinkTarget(was)} → ${formatLinkTarget(is)}`),
    ),
    addHeading(
      'Unconfirmable, because the text has changed since',
      unconfirmable.length === 0 ? [] : [`  ${unconfirmable.join(' · ')}`],
    ),
    addHeading('Missing titles that stay unknown', unresolvedLines),
  );
  return lines.length > 0 || report.failures.length > 0 ? lines : ['Every link was read from a rendered page already.'];
}
