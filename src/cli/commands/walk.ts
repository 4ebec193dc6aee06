import { formatCount } from '../../format.js';
import { binHistogram } from '../../graph/histogram.js';
import type { Rule } from '../../rule/terms.js';
import { createBinWidthOption } from '../analysis-options.js';
import { createCommand, createInterruptSignal, EXIT } from '../command.js';
import { readListedTitles } from '../list-options.js';
import {
  createIntegerParser,
  createRuleListOption,
  type Flags,
  parseNonEmpty,
  parsePositiveNumber,
  toOptions,
} from '../options.js';
import { printNotice, printResult } from '../print/output.js';
import { formatStats, formatStatsComparison } from '../print/stats.js';
import { createWalkProgressPrinter, printFailures } from '../print/walk-progress.js';

type WalkFlags = Omit<Flags, 'rule'> & { rule?: Rule[]; binWidth?: number };

export const walk = createCommand('walk', {
  summary: 'Walk from random articles; store and summarise.',
  examples: [
    'philo walk --count 500 --contact you@example.org',
    'philo walk --wiki sample',
    'philo walk --wiki sample --rule strict --rule nth=2',
  ],
  options: ['wiki', 'db', 'target', 'contact', 'rate', 'quick', 'noQuick', 'maxAge', 'asOf', 'column', 'json'],
})
  .addOption(createRuleListOption())
  .option('--count <n>', 'how many new random starts (default: 500)', createIntegerParser(1, 1e6))
  .option(
    '--seen <n>',
    'walk until the file holds n different pages, starts and those on their paths',
    createIntegerParser(1, 1e6),
  )
  .option('--margin <points>', 'walk until the 95% interval is within so many points of the share', parsePositiveNumber)
  .option(
    '--seed <n>',
    'repeat the random starts of a dump, a ZIM file or the sample, and the spot checks',
    createIntegerParser(0),
  )
  .option('--from <file>', 'walk the titles or URLs in this list or table (- for stdin)')
  .option('--category <name>', 'walk the articles of this category', parseNonEmpty)
  .option('--depth <n>', 'include n levels of subcategories (default: 0)', createIntegerParser(0, 100))
  .option('--starts-from <file>', 'walk the starts of an earlier database again')
  .addOption(createBinWidthOption())
  .action(async ({ rule: rules = [], binWidth, ...flags }: WalkFlags) => {
    const { walk } = await import('../../measure/walk.js');
    const options = {
      ...toOptions(flags),
      titles: await readListedTitles(flags),
      signal: createInterruptSignal(),
      onProgress: createWalkProgressPrinter(),
    };
    const reports = rules.length > 0 ? await walk({ ...options, rule: rules }) : [await walk(options)];
    for (const { pagesRead, db } of reports)
      printNotice(`Read ${formatCount(pagesRead, 'page')}. The results are in ${db}.`);
    if (binWidth !== undefined) for (const { stats } of reports) stats.bins = binHistogram(stats, { binWidth });
    const results = reports.map(({ db, stats }) => ({ db, ...stats }));
    if (rules.length > 1) printResult(results, flags.json, formatStatsComparison);
    else printResult(reports[0].stats, flags.json, formatStats);
    const [{ missing }] = reports;
    if (missing.length > 0) printNotice(`Not articles, so not walked: "${missing.join('", "')}".`, 'red');
    printFailures(reports.flatMap(({ failures }) => failures));
    if (!reports.every(({ complete }) => complete)) process.exitCode = EXIT.failed;
  });
