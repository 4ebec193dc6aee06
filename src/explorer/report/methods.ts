import { formatTime } from '../../dates.js';
import { formatCount, formatFileSize, formatInteger, formatPercent } from '../../format.js';
import { formatWikiLabel } from '../../graph/caption.js';
import { formatRange, formatShare, isShareUncertain } from '../../graph/headline.js';
import type { Confirmation } from '../../graph/link-graph.js';
import type { Stats } from '../../graph/summary.js';
import type { History } from '../../graph/timeline.js';
import { HISTORY_LIMITS } from '../../graph/timeline-text.js';
import { VERSION } from '../../package.js';
import { decodeRule, formatOrdinal } from '../../rule/terms.js';
import type { SourceFile } from '../../store/census-sources.js';
import { listHistoryCaveats } from '../figures/figures.js';
import { sanitizeXmlText } from '../figures/text.js';
import type { Overview } from '../view/overview.js';
import { getPublicName } from './pack.js';

export interface MeasurementSummary {
  stats: Stats;
  overview: Overview;
  credit: string;
  /** The files that a census was read from. Null for a walk file. */
  sourceFiles: SourceFile[] | null;
  confirmation: Confirmation | null;
  history: History | null;
  /** The titles of its starts. Null for a census. */
  starts: string[] | null;
}

/** The files of the first measurement have no number; those of the second end in -2, and so on. */
const addNumber = (name: string, index: number): string => (index === 0 ? name : `${name}-${index + 1}`);
export const getStartsFileName = (index: number): string => `${addNumber('starts', index)}.txt`;
const getDatabaseName = (index: number): string => `${addNumber('results', index)}.sqlite`;

const isLiveWiki = ({ wiki }: Stats): boolean => /^https?:/.test(wiki);
const formatCodeBlock = (lines: readonly string[]): string => lines.map((line) => `    ${line}`).join('\n');
const formatList = (items: readonly string[]): string => items.map((item) => `- ${item}`).join('\n');

/** Titles and names come from a wiki, and must stay text in Markdown. */
const escapeMarkdown = (text: string): string => sanitizeXmlText(text).replace(/[\\`*_[\]<>#|&~]/g, '\\$&');

const quoteForShell = (word: string): string =>
  /^[\w./:,=-]+$/.test(word) ? word : `'${sanitizeXmlText(word).replaceAll("'", "'\\''")}'`;

/** Describes how the figures were measured, as Markdown for a writer to quote. It names no person and no directory. */
export function formatMethods(summaries: readonly MeasurementSummary[]): string {
  const [first, ...others] = summaries;
  const comparison = [
    ...others.flatMap((other, index) => [
      `## Compared with: ${escapeMarkdown(other.overview.caption)}`,
      ...describeMeasurement(other, index + 1),
    ]),
    '## To repeat the comparison',
    formatCodeBlock([formatReportCommand([...summaries.keys()], first.stats)]),
  ];
  return `${[
    '# Methods',
    ...describeMeasurement(first, 0),
    ...(others.length > 0 ? comparison : []),
    '## Credit',
    ...new Set(summaries.map(({ credit }) => escapeMarkdown(credit))),
    "An article's history names its contributors. Keep the credit when you publish any part of this report.",
    `This report was written by philo ${VERSION}.`,
  ].join('\n\n')}\n`;
}

function describeMeasurement(summary: MeasurementSummary, index: number): string[] {
  const heading = index === 0 ? '##' : '###';
  const { stats, overview, history, sourceFiles } = summary;
  const version = stats.measurement?.version;
  const fields = Object.entries({
    Wiki: `${escapeMarkdown(formatWikiLabel(stats))}.`,
    Source:
      stats.wiki !== 'sample' && sourceFiles?.length ? `${sourceFiles.map(describeSourceFile).join('; ')}.` : null,
    Dates: describeDates(stats),
    Sample: describeSample(stats),
    [`Rule (${stats.rule})`]: describeRule(stats),
    Interval: describeInterval(stats),
    Timeline: history && describeTimeline(history, stats),
    Software: `philo${version ? ` ${version}` : ', of a version that the file does not record'}.`,
  });
  const caveats = [...overview.caveats, ...describeConfirmation(summary)];
  const timelineLimits = history ? [...listHistoryCaveats(history), ...HISTORY_LIMITS] : [];
  return [
    `${heading} Result`,
    describeResult(stats),
    `${heading} What was measured`,
    formatList(fields.flatMap(([name, text]) => (text ? `**${name}:** ${text}` : []))),
    `${heading} What was not sure or unfinished`,
    formatList(caveats.map(escapeMarkdown)) || 'Every walk finished, and no link was in doubt.',
    ...(history ? [`${heading} Limits of the timeline`, formatList(timelineLimits.map(escapeMarkdown))] : []),
    `${heading} To repeat it`,
    formatCodeBlock(sourceFiles ? listCensusCommands(summary, sourceFiles, index) : listWalkCommands(summary, index)),
  ];
}

function describeResult(stats: Stats): string {
  const { walks, unfinished, reached, loop, deadEnd, share, mean, median, longest } = stats;
  if (walks === 0) return 'No walk has finished.';
  const target = escapeMarkdown(stats.target);
  const isUncertain = isShareUncertain(stats);
  return [
    isUncertain &&
      `${formatShare(stats)} of ${formatCount(walks + unfinished, 'walk')} reach ${target}. This is a range because ${formatInteger(unfinished)} of them did not finish.`,
    `Of ${formatCount(walks, 'finished walk')}, ${formatInteger(reached)}${isUncertain ? '' : ` (${formatPercent(share)})`} reached ${target}, ${formatInteger(loop)} ended in a loop and ${formatInteger(deadEnd)} at a dead end.`,
    mean !== null &&
      `Those that arrived took ${mean.toFixed(1)} clicks on average; the median was ${median}, and the longest ${formatInteger(longest ?? 0)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function describeSourceFile({ path, size, url }: SourceFile): string {
  const origin = url === null ? '' : `, downloaded from ${getPublicName(url).split('?')[0]}`;
  return escapeMarkdown(`${getPublicName(path)}${size === null ? '' : ` (${formatFileSize(size)})`}${origin}`);
}

function describeDates(stats: Stats): string {
  const { asOf, dates, wiki } = stats;
  if (asOf) return `the wiki as it stood on ${formatTime(asOf)}, from its revisions.`;
  if (!dates) return 'no link has been read.';
  const [first, last] = dates.map(formatTime);
  // Only the date of a dump or ZIM file has no time of day.
  if (!dates[0].includes('T')) return `a dump of ${first}.`;
  const span = first === last ? `on ${first}` : `from ${first} to ${last}`;
  if (isLiveWiki(stats) || wiki === 'sample') return `the links were read ${span}.`;
  return `the links are as old as the file ${escapeMarkdown(getPublicName(wiki))}, which was read ${span}.`;
}

function describeRule({ rule, target }: Stats): string {
  const { parentheses, italics, nth } = decodeRule(rule);
  const excluded = [!parentheses && 'in parentheses', !italics && 'in italics'].filter(Boolean).join(' or ');
  return [
    `a walk follows the ${formatOrdinal(rule)} link in an article's prose that leads to another existing article.`,
    nth > 1 && 'Several links to one article count once.',
    excluded ? `Links ${excluded} do not count.` : 'Links in parentheses and in italics count too.',
    'Hatnotes, infoboxes, tables, captions and footnotes are not prose. A redirect costs no click.',
    `A walk ends at ${escapeMarkdown(target)}, in a loop, or at a dead end: an article with no such link.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function describeTimeline(
  { since, until, reconstructed, measurement, measurements, caption }: History,
  stats: Stats,
): string {
  const formatSpan = (from: string, to: string): string => `from ${from.slice(0, 10)} to ${to.slice(0, 10)}`;
  const points = `${formatCount(measurements.length, 'stored measurement')}`;
  if (!reconstructed) return `${points}, ${formatSpan(since, until)}, and the edits that were found between them.`;
  const starts =
    measurement === stats.measurement?.id
      ? 'the same starts'
      : `the starts of an earlier measurement (${escapeMarkdown(caption)})`;
  return `${starts}, ${formatSpan(reconstructed.since, reconstructed.until)}, with each link as the article's revisions had it. It also shows ${points}.`;
}

function describeSample({ basis, walks, unfinished, articles }: Stats): string {
  const starts = formatCount(walks + unfinished, 'article');
  return {
    random: `${starts}, drawn at random${articles ? ` from ${formatInteger(articles)}` : ''}.`,
    listed: `${starts} from a list.`,
    'all-pages': `all ${starts} that the walks passed through.`,
    census: `none: each of the ${starts} in the dump is a start.`,
  }[basis];
}

function describeInterval({ interval, articles }: Stats): string {
  if (!interval) return 'none, since the starts are not a random sample.';
  const correction = articles ? ', with the finite population correction' : '';
  return `${formatRange(interval)} (Wilson, 95%${correction}). It covers the sampling error, not later edits: one edit to a busy article can move the share by far more.`;
}

function describeConfirmation({ stats: { wikitext }, confirmation, sourceFiles }: MeasurementSummary): string[] {
  // A ZIM file has no wikitext to check.
  if (confirmation && sourceFiles && !wikitext)
    return [
      `Redirects that the source file lacks were looked up on the wiki on ${confirmation.confirmed_at.slice(0, 10)}, so they are newer than the file.`,
    ];
  const { sampled = 0, agreed = 0 } = wikitext?.confirmation ?? {};
  if (sampled === 0) return [];
  return [
    `Of ${formatCount(sampled, 'link')} from wikitext checked at random, ${formatInteger(agreed)} agreed with the rendered page.`,
  ];
}

const formatReportCommand = (indexes: readonly number[], { basis }: Stats): string =>
  `philo report ${indexes.map((index) => `--db ${getDatabaseName(index)}`).join(' ')}${basis === 'all-pages' ? ' --all-pages' : ''}`;

const formatCommonFlags = ({ rule, target, targetKnown, asOf }: Stats): string =>
  `--rule ${rule}${targetKnown ? ` --target ${quoteForShell(target)}` : ''}${asOf ? ` --at ${asOf}` : ''}`;

function listCensusCommands({ stats, confirmation }: MeasurementSummary, files: SourceFile[], index: number): string[] {
  const db = getDatabaseName(index);
  const names = stats.wiki === 'sample' ? ['sample'] : files.map(({ path }) => quoteForShell(getPublicName(path)));
  return [
    ...(names.length > 0 ? [] : [`# DUMP is the wiki's dump, or ZIM file, of ${stats.dates?.[0]}.`]),
    `philo census ${names.join(' ') || 'DUMP'} ${formatCommonFlags(stats)} --db ${db}`,
    ...(confirmation ? [`philo confirm --db ${db}`] : []),
    formatReportCommand([index], stats),
  ];
}

function listWalkCommands({ stats, history }: MeasurementSummary, index: number): string[] {
  const db = getDatabaseName(index);
  const { wiki, asOf, dates, basis, walks, unfinished } = stats;
  const walk = `philo walk --wiki ${quoteForShell(getPublicName(wiki))} ${formatCommonFlags(stats)}`;
  const walkListed = `${walk} --from ${getStartsFileName(index)}`;
  const sizeFlag = `${basis === 'random' ? '--count' : '--seen'} ${walks + unfinished}`;
  // A live wiki has been edited since.
  const atFlag = isLiveWiki(stats) && !asOf && dates ? ` --at ${dates[1]}` : '';
  const sameStarts = [
    `# That is a new measurement. This walks the same starts again${atFlag ? ', on the wiki as it stood then' : ''}:`,
    `${walkListed}${atFlag} --db same-${db}`,
  ];
  return [
    ...(isLiveWiki(stats) ? ['# Add --contact with your email address, or philo goes slowly.'] : []),
    `${basis === 'listed' ? walkListed : `${walk} ${sizeFlag}`} --db ${db}`,
    ...(history?.reconstructed
      ? [`philo history --db ${db} --since ${history.reconstructed.since} --min-share ${history.minShare}`]
      : []),
    formatReportCommand([index], stats),
    ...(basis !== 'listed' || atFlag ? sameStarts : []),
  ];
}
