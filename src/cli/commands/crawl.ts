import { InvalidArgumentError, Option } from 'commander';
import { getErrorMessage, UsageError } from '../../errors.js';
import type { CrawlReport } from '../../linkcheck/crawl/crawl.js';
import type { CrawledUrl } from '../../linkcheck/crawl/report.js';
import { createCommand, createInterruptSignal, EXIT, failUntilComplete } from '../command.js';
import { createIntegerParser, type Flags, parsePositiveNumber, toOptions } from '../options.js';
import { formatCrawl, formatMarkdown, formatUrl, type ListOptions } from '../print/crawl.js';
import { formatFlag, printLines, printNotice, printStream } from '../print/output.js';

interface CrawlFlags extends Flags, ListOptions {
  csv?: boolean;
  markdown?: boolean;
  header?: string[];
  exclude?: RegExp[];
  excludeFrom?: string[];
}

const collect = (text: string, previous: string[] = []): string[] => [...previous, text];

export const crawl = createCommand('crawl', {
  summary: 'Check every link of a site or a built directory.',
  examples: [
    'philo crawl http://localhost:8000',
    'philo crawl ./site --fragments --assets --quiet',
    'philo crawl https://example.org --no-external --csv > urls.csv',
  ],
  options: ['db', 'contact', 'timeout', 'allowPrivate', 'json', 'csv'],
})
  .argument('[start]', "a page's or a sitemap's URL, a directory or an HTML file", 'http://localhost:8000')
  .option('--assets', 'also check images, scripts, media and CSS url()')
  .option('--fragments', 'also check that the anchor of each #fragment exists')
  .option('--no-external', 'leave out links to other sites')
  .option('--within <path>', 'read only the pages under this path, such as /docs/')
  .option('--accept <codes>', 'statuses that count as ok, such as 403,500-504', addStatuses)
  .option('--header <line>', '"Name: value", sent only to the start page\'s origin; repeatable', collect)
  .option('--concurrency <n>', 'concurrent requests to the site (default: 8)', createIntegerParser(1, 256))
  .option('--rate <n>', 'requests a second to each host (default: no limit)', parsePositiveNumber)
  .option('--max-urls <n>', 'request at most n URLs (default: 100000)', createIntegerParser(1, 5e6))
  .option('--max-depth <n>', 'go no more than n clicks from the start', createIntegerParser(0))
  .option(
    '--max-series <n>',
    'follow at most n numbered pages in a row, as in a calendar (default: 500)',
    createIntegerParser(1),
  )
  .option('--exclude <pattern>', 'skip URLs that match this regular expression; repeatable', addPattern)
  .option('--exclude-from <file>', 'such patterns, one on each line; repeatable', collect)
  .option('--ignore-robots', 'do not obey robots.txt')
  .option('--resume', 'continue a crawl that was stopped or killed')
  .option('--redirects', 'also list the permanent redirects')
  .addOption(new Option('--quiet', 'print only the failures').conflicts(['json', 'csv']))
  .addOption(new Option('--markdown', 'print a summary in Markdown').conflicts(['json', 'csv']))
  .action(async (start: string, flags: CrawlFlags) => {
    const signal = createInterruptSignal();
    const { crawl } = await import('../../linkcheck/crawl/crawl.js');
    const { json, csv, quiet, markdown } = flags;
    const fromFiles = await Promise.all((flags.excludeFrom ?? []).map(readPatterns));
    // The notice on how to resume is printed after the report, where it stays visible.
    const deferredNotices: string[] = [];
    const options = {
      ...toOptions(flags),
      signal,
      formatOption: formatFlag,
      exclude: [...(flags.exclude ?? []), ...fromFiles.flat()],
      headers: parseHeaders(flags.header),
      linkTexts: quiet || markdown,
      onUrl: json || csv || quiet || markdown ? undefined : (row: CrawledUrl) => printLines([formatUrl(row)]),
      onNotice: (message: string): void => (signal.aborted ? void deferredNotices.push(message) : printNotice(message)),
    };
    const report = await failUntilComplete(() => crawl(start, options));
    if (!report.passed) process.exitCode = report.stopped ? EXIT.interrupted : EXIT.failed;
    if (csv) await printCsv(report);
    else if (json) await printStream(serializeReport(report));
    else printLines((markdown ? formatMarkdown : formatCrawl)(report, flags));
    for (const cause of report.incomplete) printNotice(cause, 'red');
    for (const message of deferredNotices) printNotice(message);
  });

function addPattern(source: string, previous: RegExp[] = []): RegExp[] {
  try {
    return [...previous, new RegExp(source)];
  } catch (error) {
    throw new InvalidArgumentError(`${getErrorMessage(error)}.`);
  }
}

async function readPatterns(path: string): Promise<RegExp[]> {
  const { readUserFile } = await import('../../user-file.js');
  const lines = readUserFile(path).split(/\r\n?|\n/);
  return lines.flatMap((line, index) => {
    try {
      return /^\s*(#|$)/.test(line) ? [] : new RegExp(line.trim());
    } catch (error) {
      throw new UsageError(`${path}, line ${index + 1}: ${getErrorMessage(error)}.`);
    }
  });
}

function addStatuses(list: string, previous: number[] = []): number[] {
  const added = list.split(',').flatMap((item) => {
    const [, first, last = first] = /^\s*([1-9]\d\d)(?:-(\d{3}))?\s*$/.exec(item) ?? [];
    if (!first || last < first) throw new InvalidArgumentError('Give statuses or ranges, such as 403,500-504.');
    return Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => Number(first) + index);
  });
  return [...previous, ...added];
}

/** A line without a colon gets an empty name, which the library refuses. Commander's own error would print the secret. */
function parseHeaders(lines: readonly string[] = []): Record<string, string> {
  const headers = new Map<string, string>();
  for (const line of lines) {
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(colon, 0)).trim().toLowerCase();
    const previous = headers.has(name) ? headers.get(name) + (name === 'cookie' ? '; ' : ', ') : '';
    headers.set(name, previous + line.slice(colon + 1).trim());
  }
  return Object.fromEntries(headers);
}

async function printCsv({ urls }: CrawlReport): Promise<void> {
  const { serializeCsv } = await import('../../research/serialize.js');
  const rows = urls.map((row) => [row.url, row.status, row.verdict, row.reason, row.referrers.join(' ')]);
  await printStream(serializeCsv({ columns: ['url', 'status', 'verdict', 'reason', 'referrers'], rows }));
}

/** A row at a time, because the whole text of a large site would double the memory. */
function* serializeReport({ urls, ...rest }: CrawlReport): Generator<string> {
  yield '{"urls":[';
  for (const [index, row] of urls.entries()) yield `${index > 0 ? ',' : ''}\n${JSON.stringify(row)}`;
  yield `\n],${JSON.stringify(rest).slice(1)}\n`;
}
