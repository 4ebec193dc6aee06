import { formatCount, formatFileSize, formatInteger } from '../../format.js';
import type { Rule } from '../../rule/terms.js';
import type { ScanProgress } from '../../sources/dump-scan.js';
import { createBinWidthOption } from '../analysis-options.js';
import { createCommand, createInterruptSignal, EXIT } from '../command.js';
import { createRuleListOption, type Flags, toOptions } from '../options.js';
import { printNotice, printProgress, printResult } from '../print/output.js';
import { formatStats, formatStatsComparison } from '../print/stats.js';
import { createTimeEstimator } from '../print/time-left.js';

type CensusFlags = Omit<Flags, 'rule'> & { rule?: Rule[]; yes?: boolean; binWidth?: number };

export const census = createCommand('census', {
  summary: 'Follow the first link of every article of a wiki, from its dump or ZIM file.',
  examples: ['philo census simple', 'philo census wikipedia_en_all_nopic_2026-09.zim', 'philo census sample'],
  options: ['wiki', 'db', 'target', 'contact', 'json'],
})
  .argument(
    '<source...>',
    'a language code, to download its export; or the path or URL of a ZIM file, or of all parts of an XML dump; - for stdin',
  )
  .addOption(createRuleListOption())
  .option('--links', "also store each article's first 10 links, for the SQL view links")
  .option('--at <date>', 'the wiki as it stood then, from a dump with histories')
  .option('--mirror <url>', 'download from this copy of dumps.wikimedia.org')
  .option('--downloads <directory>', 'where to keep downloads (default: data/dumps)')
  .option('--yes', "don't ask before a large download")
  .option('--whole', 'treat the dump as the whole wiki, even if it looks like a piece')
  .addOption(createBinWidthOption())
  .action(async (sources: string[], { rule, yes, binWidth, json, ...flags }: CensusFlags) => {
    const signal = createInterruptSignal();
    const [{ census }, { stats }] = await Promise.all([
      import('../../census/census.js'),
      import('../../research/stats.js'),
    ]);
    const canPrompt = !yes && process.stdin.isTTY && process.stderr.isTTY;
    const options = {
      ...toOptions(flags),
      signal,
      onProgress: createProgressPrinter(),
      confirmDownload: canPrompt ? () => askToProceed(signal) : undefined,
    };
    const reports = rule ? await census(sources, { ...options, rule }) : [await census(sources, options)];
    const [{ articles, scope }] = reports;
    if (scope === 'piece') printNotice('If it is the whole wiki after all, add --whole.');
    printNotice(
      `Read ${formatCount(articles, 'article')}. The results are in ${reports.map(({ db }) => db).join(', ')}.`,
    );
    const results = reports.map(({ db }) => stats({ db, binWidth }));
    const comparison = results.map((result, index) => ({ db: reports[index].db, ...result }));
    if (reports.length > 1) printResult(comparison, json, formatStatsComparison);
    else printResult(results[0], json, formatStats);
    for (const { incomplete } of reports) if (incomplete) printNotice(incomplete, 'red');
    if (reports.some(({ incomplete }) => incomplete)) process.exitCode = EXIT.failed;
  });

async function askToProceed(signal: AbortSignal): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  process.stderr.write('Go ahead? [y/N] ');
  for await (const line of createInterface({ input: process.stdin, signal })) {
    process.stdin.pause();
    return /^\s*y/i.test(line);
  }
  return false;
}

function createProgressPrinter(): (progress: ScanProgress) => void {
  const estimators = new Map<string, ReturnType<typeof createTimeEstimator>>();
  let readingStart: { time: number; pages: number } | undefined;
  return ({ stage, bytes, totalBytes, pages }) => {
    if (stage === 'writing') return printProgress(1, () => 'Writing the database…', pages > 1_000_000);
    const fraction = totalBytes && bytes / totalBytes;
    const timeLeft = estimators.getOrInsertComputed(stage, () => createTimeEstimator())(fraction ?? 0);
    if (stage === 'reading') readingStart ??= { time: performance.now(), pages };
    printProgress(fraction, () => {
      if (stage === 'listing') return `Listing its titles${timeLeft}`;
      const size = `${formatFileSize(bytes)}${totalBytes ? ` of ${formatFileSize(totalBytes)}` : ''}`;
      if (stage !== 'reading' || !readingStart)
        return `${stage === 'checking' ? 'Checking' : 'Downloading'} ${size}${timeLeft}`;
      const rate = ((pages - readingStart.pages) * 1000) / (performance.now() - readingStart.time + 1);
      return `${size} · ${formatInteger(rate)} pages/s${timeLeft}`;
    });
  };
}
