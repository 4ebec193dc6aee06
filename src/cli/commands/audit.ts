import { InvalidArgumentError } from 'commander';
import { formatCount, formatDuration, formatInteger, formatPercent } from '../../format.js';
import type { AuditPlan, AuditReport } from '../../linkcheck/audit/audit.js';
import type { AuditedLink } from '../../linkcheck/audit/report.js';
import { createCommand, createInterruptSignal, EXIT, failUntilComplete } from '../command.js';
import { type Flags, parseNonNegativeNumber, toOptions } from '../options.js';
import { formatSkipped, toSingleLine } from '../print/links.js';
import { printLines, printNotice, printProgress, printResult } from '../print/output.js';
import { addHeading, formatTable, joinSections } from '../print/text.js';

interface AuditFlags extends Flags {
  waitTime?: number;
  recheckAfter?: number;
  failOnBroken?: boolean;
}

const MAX_LISTED = 20;

export const audit = createCommand('audit', {
  summary: "Check a MediaWiki's external links.",
  examples: [
    'philo audit --wiki https://wiki.example.org --contact you@example.org',
    'philo audit --from-dump-file dump.json --wait-time 2',
  ],
  options: ['wiki', 'db', 'contact', 'timeout', 'allowPrivate', 'json'],
})
  .option('--from-dump-file <file>', 'take the links from this file, not from the API')
  .option('--namespaces <list>', 'names or numbers, such as main,Help; or all (default: main)', addNames)
  .option('--wait-time <seconds>', 'between two requests to one host (default: 10)', parseNonNegativeNumber)
  .option('--recheck-after <days>', 'check ok links again after this many days (default: 30)', parseNonNegativeNumber)
  .option('--dump-file <file>', 'where the links are saved (default: dump.json)')
  .option('--result-broken-file <file>', '(default: result_broken.mediawiki)')
  .option('--result-nohttps-file <file>', '(default: result_nohttps.mediawiki)')
  .option('--result-unverified-file <file>', '(default: result_unverified.mediawiki)')
  .option('--fail-on-broken', 'check every link again, and exit with 1 if one is broken or none is ok')
  .action(async (flags: AuditFlags) => {
    const signal = createInterruptSignal();
    const { audit } = await import('../../linkcheck/audit/audit.js');
    let endsAt = 0;
    const onPlan = (plan: AuditPlan): void => {
      endsAt = performance.now() + plan.expectedSeconds * 1000;
      if (flags.json) printNotice(formatPlan(plan));
      else printLines([formatPlan(plan), '']);
    };
    const onProgress = (checked: number, total: number): void =>
      printProgress(
        checked / total,
        () =>
          `${formatInteger(checked)}/${formatInteger(total)} links · about ${formatDuration(Math.max(endsAt - performance.now(), 0) / 1000)} left`,
      );
    const options = { ...toOptions(flags), waitSeconds: flags.waitTime, recheckAfterDays: flags.recheckAfter };
    const report = await failUntilComplete(() => audit({ ...options, signal, onPlan, onProgress }));
    printResult(report, flags.json, formatAudit);
    if (!flags.failOnBroken || report.passed) return;
    process.exitCode = EXIT.failed;
    if (report.counts.broken === 0) printNotice('No link could be checked, so the audit has not passed.', 'red');
  });

function addNames(text: string, previous: string[] = []): string[] {
  const names = text.split(',').filter((name) => name.trim() !== '');
  if (names.length === 0) throw new InvalidArgumentError('It is empty.');
  return [...previous, ...names];
}

function formatPlan({ links, unique, toCheck, expectedSeconds }: AuditPlan): string {
  const duplicates = formatPercent(links && 1 - unique / links);
  return `${formatCount(links, 'link')}, ${duplicates} duplicates, ${formatInteger(unique)} unique. ${formatInteger(toCheck)} to check; expected time ${formatDuration(expectedSeconds)}.`;
}

function formatAudit({ counts, problems, changes, remembered, leftOut }: AuditReport): string[] {
  const stillBroken = problems
    .flatMap(({ verdict, brokenSince, url }) =>
      verdict === 'broken' && brokenSince ? `  since ${brokenSince.slice(0, 10)}  ${url}` : [],
    )
    .sort();
  const { ok, broken, unverified, skipped, httpsAvailable } = counts;
  const rows: [number, string][] = [
    [ok, 'ok'],
    [broken, 'broken'],
    [unverified, 'unverified'],
    [skipped, 'skipped'],
    [httpsAvailable, 'with an https version'],
  ];
  const formatLink = ({ url, pages: [first, ...others] }: AuditedLink): string =>
    `  ${url}  on ${first}${others.length > 0 ? ` and ${formatCount(others.length, 'more page')}` : ''}`;
  const lastRun = `the last run (${changes?.since.slice(0, 10)})`;
  return joinSections(
    formatList(`Newly broken since ${lastRun}`, changes?.broke.map(formatLink)),
    formatList(`Working again since ${lastRun}`, changes?.healed.map(formatLink)),
    formatList('Broken before', stillBroken),
    formatSkipped(problems),
    formatTable(rows.map(([count, label]) => [formatInteger(count), label])),
    [
      `${formatCount(remembered, 'verdict')} remembered from earlier runs.`,
      `Left out: ${formatCount(leftOut.translations.length, 'translated page')}, ${formatCount(leftOut.otherLinks, 'non-web link')}, ${formatCount(skipped, 'skipped link')}.`,
    ],
  );
}

function formatList(heading: string, lines: readonly string[] = []): string[] {
  const suffix = lines.length > MAX_LISTED ? `: the first ${MAX_LISTED} of ${formatInteger(lines.length)}` : '';
  return addHeading(heading + suffix, lines.slice(0, MAX_LISTED).map(toSingleLine));
}
