import { formatCount, formatInteger } from '../../format.js';
import type { CrawlReport } from '../../linkcheck/crawl/crawl.js';
import type { CrawledUrl } from '../../linkcheck/crawl/report.js';
import { formatSkipped, toSingleLine } from './links.js';
import { addHeading, formatTable, joinSections } from './text.js';

export interface ListOptions {
  /** List only the failures. */
  quiet?: boolean;
  /** List the permanent redirects too. */
  redirects?: boolean;
}

/** CI systems cap the size of a summary. */
const MARKDOWN_LIMITS = { urls: 200, referrers: 5 };

function formatNote({ status, verdict, reason }: CrawledUrl): string {
  const note = [verdict !== 'ok' && verdict, reason !== `HTTP ${status}` && reason].filter(Boolean).join(': ');
  return note && `  (${note})`;
}

export const formatUrl = (row: CrawledUrl, quote = toSingleLine): string =>
  `${row.status ?? '---'} ${quote(row.url)}${row.redirectsTo ? ` → ${quote(row.redirectsTo)}` : ''}${formatNote(row)}`;

function formatReferrers(row: CrawledUrl, quote: typeof toSingleLine, limit = Infinity): string[] {
  const lines = row.referrers.slice(0, limit).map((page, index) => {
    const text = row.linkTexts?.[index];
    return `from ${quote(page)}${text ? `  ${quote(`"${text}"`)}` : ''}`;
  });
  const omittedCount = row.referrerCount - lines.length;
  return omittedCount > 0 ? [...lines, `from ${formatCount(omittedCount, 'more page')}`] : lines;
}

function groupUrls({ urls }: CrawlReport, { quiet, redirects }: ListOptions): [heading: string, rows: CrawledUrl[]][] {
  const isPermanentRedirect = ({ verdict, status }: CrawledUrl): boolean =>
    verdict === 'ok' && (status === 301 || status === 308);
  return [
    ['Broken', urls.filter(({ verdict }) => verdict === 'broken')],
    ['Unverified: these may work in a browser', quiet ? [] : urls.filter(({ verdict }) => verdict === 'unverified')],
    ['Permanent redirects', redirects ? urls.filter(isPermanentRedirect) : []],
  ];
}

export function formatCrawl(report: CrawlReport, options: ListOptions): string[] {
  const lists = groupUrls(report, options).map(([heading, rows]) => {
    const formatRow = (row: CrawledUrl): string[] => [
      `  ${formatUrl(row)}`,
      ...formatReferrers(row, toSingleLine, row.verdict === 'unverified' ? 1 : Infinity).map((line) => `      ${line}`),
    ];
    return addHeading(heading, rows.flatMap(formatRow));
  });
  if (options.quiet) return joinSections(...lists);
  const totals = Object.entries(report.totals);
  const rows = totals.map(([status, count]) => [formatInteger(count), status === 'none' ? 'no status' : status]);
  rows.push([formatInteger(totals.reduce((sum, [, count]) => sum + count, 0)), 'total']);
  return [
    '',
    ...joinSections(...lists, formatSkipped(report.urls, report.unlisted), addHeading('Totals', formatTable(rows))),
  ];
}

/** A code span, in which a site's text is not read as markup. */
function toCodeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((max, run) => (run.length > max.length ? run : max), '');
  const inner = toSingleLine(text);
  return longest ? `${longest}\` ${inner} \`${longest}` : `\`${inner}\``;
}

export function formatMarkdown(report: CrawlReport, options: ListOptions): string[] {
  const { urls, passed, stopped, incomplete } = report;
  const lists = groupUrls(report, options).map(([heading, rows]) => {
    const lines = rows
      .slice(0, MARKDOWN_LIMITS.urls)
      .flatMap((row) => [
        `- ${formatUrl(row, toCodeSpan)}`,
        ...formatReferrers(row, toCodeSpan, MARKDOWN_LIMITS.referrers).map((line) => `  - ${line}`),
      ]);
    const omittedCount = rows.length - MARKDOWN_LIMITS.urls;
    return addHeading(
      `### ${heading}\n`,
      omittedCount > 0 ? [...lines, `- and ${formatInteger(omittedCount)} more`] : lines,
    );
  });
  const counts = ['ok', 'broken', 'unverified', 'skipped'].map(
    (expected) => `${formatInteger(urls.filter(({ verdict }) => verdict === expected).length)} ${expected}`,
  );
  const causes = stopped ? ['The crawl was stopped.'] : incomplete;
  return joinSections(
    [`## Link check ${passed ? 'passed' : 'failed'}`],
    [`${counts.join(', ')}.`],
    addHeading(
      '### Not everything was checked\n',
      causes.map((cause) => `- ${toCodeSpan(cause)}`),
    ),
    ...lists,
  );
}
