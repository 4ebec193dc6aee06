import { resolve } from 'node:path';
import { getWalkPath } from '../dataset/paths.js';
import { openWalkDatasets, type WritableDataset } from '../dataset/writable-dataset.js';
import { PhiloError, UsageError } from '../errors.js';
import { GraphAnalysis } from '../graph/analysis.js';
import type { Diff } from '../graph/compare.js';
import { computeStats, type Stats } from '../graph/summary.js';
import { warnIfRevisionIgnored } from '../revisions/revision-url.js';
import { parseRule, type Rule } from '../rule/terms.js';
import { Draws, listStartTitles } from '../store/draws.js';
import { ResultsFile } from '../store/results-file.js';
import type { PageSource } from '../traversal/page-source.js';
import { type MeasureOptions, Measurer } from './measurer.js';
import type { Failure } from './scheduler.js';
import { MAX_STARTS, Starts } from './starts.js';

const DEFAULT_COUNT = 500;

export interface WalkOptions extends MeasureOptions {
  /** How many new random starts to walk. Default 500. */
  count?: number;
  /** Walk random starts until the file has this many distinct pages. */
  seen?: number;
  /** Walk random starts until the 95% interval lies within this many percentage points of the share. */
  margin?: number;
  /** Determines the random starts of a dump, a ZIM file or the sample, and which links get a spot check. */
  seed?: number;
  /** Walk these titles or URLs instead. They are listed starts, and never count as random ones. */
  titles?: readonly string[];
  /** Walk the articles of this category of a live wiki instead, as listed starts. */
  category?: string;
  /** How many levels of subcategories to include. Default 0. */
  depth?: number;
  /** Walk the starts of this earlier file instead. */
  startsFrom?: string;
  /** A day or a time, in UTC: walk the wiki as it was then, into a file of its own. */
  at?: string;
}

/** Walks the same starts under each rule, into a file for each. */
export type MultiRuleWalkOptions = Omit<WalkOptions, 'rule'> & { rule: readonly Rule[] };

export interface WalkReport {
  /** The file that was written. */
  db: string;
  /** The figures of the file's random starts or, if starts were listed, of that list. */
  stats: Stats;
  /** Whether every requested start was walked to its end, and confirmed. */
  complete: boolean;
  /** False if links from wikitext could not all be checked against their rendered pages. */
  confirmed: boolean;
  /** Distinct pages. */
  pagesRead: number;
  /** The comparison with the file's last measurement, if its links were stale or had changed. */
  moved: Diff | null;
  /** Pages that could not be read. */
  failures: Failure[];
  /** Listed titles that are not articles. */
  missing: string[];
}

/** `repeated` are the random starts of other files. With `skipDraw`, they are the only random starts to add. */
type WalkRequest = WalkOptions & { repeated?: readonly string[]; skipDraw?: boolean };

/**
 * Walks from random articles, or from given ones, and stores a new measurement. Throws a UsageError if the options
 * don't match the file, and a PhiloError if the wiki or the file fails. A page that can't be read is only reported.
 */
export function walk(options: MultiRuleWalkOptions): Promise<WalkReport[]>;
export function walk(options?: WalkOptions): Promise<WalkReport>;
export async function walk({
  rule,
  ...options
}: WalkOptions | MultiRuleWalkOptions = {}): Promise<WalkReport | WalkReport[]> {
  const rules = [...new Set([rule ?? []].flat().map(parseRule))];
  if (Array.isArray(rule) && rules.length === 0) throw new UsageError('The list of rules is empty.');
  validateStartOptions(options);
  const request = inheritStarts({ ...options, rule: rules[0] }, rules.length > 1);
  warnIfRevisionIgnored(request.titles ?? [], request.onNotice);
  const onSource = async (source: PageSource): Promise<void> => {
    if (request.category !== undefined) request.titles = await listCategory(source, request.category, request.depth);
    // A live wiki throws, because it takes no seed for its random list.
    else if (request.seed !== undefined && !request.titles && !request.skipDraw)
      source.listRandomTitles(0, request.seed);
  };
  using datasets = await openWalkDatasets({ ...request, onSource }, rules);
  const reports = await walkDatasets(datasets, request);
  return Array.isArray(rule) ? reports : reports[0];
}

/** Walks the files in turn, and gives each one the random starts of the others. */
async function walkDatasets(datasets: readonly WritableDataset[], request: WalkRequest): Promise<WalkReport[]> {
  const listSharedStarts = (sources: readonly WritableDataset[]): string[] =>
    request.titles || datasets.length === 1
      ? []
      : [...new Set(sources.flatMap(({ file }) => listStartTitles(file).random))];
  const results = [];
  for (const [index, dataset] of datasets.entries()) {
    const repeated = index === 0 ? request.repeated : listSharedStarts(datasets.slice(0, index));
    // Each rule has its own share, and so may need more starts for a margin.
    const skipDraw = request.skipDraw || (index > 0 && request.margin === undefined);
    results.push(await walkDataset(dataset, { ...request, repeated, skipDraw }));
  }
  // If a later rule is interrupted or fails, the first file's run stays unfinished, so the same command resumes it.
  if (results.every(({ isSettled }) => isSettled)) for (const { starts } of results) starts.finishRun();
  const repeated = listSharedStarts(datasets);
  for (const [index, dataset] of datasets.entries()) {
    if (new Draws(dataset.file).listDrawnTitles().isSupersetOf(new Set(repeated))) continue;
    const { report, starts, isSettled } = await walkDataset(dataset, { ...request, repeated, skipDraw: true });
    if (isSettled) starts.finishRun();
    results[index].report = { ...report, pagesRead: report.pagesRead + results[index].report.pagesRead };
  }
  return results.map(({ report }) => report);
}

/** `isSettled` is false if running the same request again may finish more of its walks. */
async function walkDataset(dataset: WritableDataset, request: WalkRequest) {
  using measurer = new Measurer(dataset, 'walk', request);
  const starts = new Starts(measurer, request);
  await measurer.revalidate();
  await measurer.walk(() => walkStarts(starts, request));
  // A corrected link changes the share, and with it the margin.
  while ((await measurer.verify()) && request.margin !== undefined)
    await measurer.walk(() => walkStarts(starts, { ...request, repeated: undefined }));
  const { status, failures, pagesRead, diff } = await measurer.finish();

  const { run, missingTitles: missing } = starts;
  const { draws } = measurer;
  const hasFailed = status === 'unconfirmed' || status === 'failed';
  // Only a plain count is about new starts alone. The other requests include the starts that the file has.
  const requestedRun = run?.kind === 'random' && request.seed === undefined ? run : undefined;
  const complete = run
    ? !hasFailed && draws.countUnfinished(requestedRun) === 0
    : status === 'complete' && missing.length === 0;
  const isSettled = !hasFailed && (status !== 'failed-again' || draws.countUnfinished(run) === 0);
  const stats = computeStats(new GraphAnalysis(measurer.loadGraphs()[0]));
  const confirmed = status !== 'unconfirmed';
  const report: WalkReport = {
    db: dataset.file.path,
    stats,
    complete,
    confirmed,
    pagesRead,
    moved: diff,
    failures,
    missing,
  };
  return { report, starts, isSettled };
}

async function walkStarts(
  starts: Starts,
  { titles, repeated, skipDraw, margin, seen, count }: WalkRequest,
): Promise<void> {
  if (titles) return starts.addListed(titles);
  if (repeated?.length) await starts.repeatTitles(repeated);
  if (skipDraw) return;
  if (margin !== undefined) return starts.drawUntilMargin(margin);
  return seen === undefined ? starts.drawCount(count ?? DEFAULT_COUNT) : starts.drawUntilSeen(seen, count);
}

function listCategory(source: PageSource, name: string, depth?: number): Promise<string[]> {
  if (source.listCategory) return source.listCategory(name, { depth, maxTitles: MAX_STARTS });
  throw new UsageError('Only a live wiki can list a category, and only as it is now.', {
    hint: 'Save the titles in a list, and walk that.',
  });
}

function validateStartOptions({ count, seen, margin, titles, category, depth, startsFrom, seed }: WalkOptions): void {
  if ([count ?? seen, margin, titles, category, startsFrom].filter((value) => value !== undefined).length > 1)
    throw new UsageError('The options choose the starts in more than one way.', {
      hint: (option) =>
        `Choose one way: ${option('count')} or ${option('seen')}, ${option('margin')}, a list of titles, ${option('category')}, or ${option('startsFrom')}.`,
    });
  if ([count, seen].some((value = 1) => !(Number.isInteger(value) && value >= 1 && value <= MAX_STARTS)))
    throw new UsageError('A walk takes a whole number from 1 to 1,000,000.', { hint: 'For more, run "philo census".' });
  if (Number(titles?.length) > MAX_STARTS)
    throw new UsageError('A walk takes at most 1,000,000 titles.', { hint: 'For more, run "philo census".' });
  if (margin !== undefined && !(margin > 0 && margin < 50))
    throw new UsageError('The margin is in percentage points, above 0 and below 50.');
  if (seed !== undefined && !Number.isInteger(seed)) throw new UsageError('The seed must be a whole number.');
  if (depth !== undefined && (category === undefined || !Number.isInteger(depth) || depth < 0))
    throw new UsageError('The depth is a whole number of levels of subcategories, and needs a category.');
}

/** For `startsFrom`, adds that file's starts, and its wiki, rule and target unless others are given. */
function inheritStarts(options: WalkOptions, hasSeveralRules: boolean): WalkRequest {
  const path = options.startsFrom;
  if (path === undefined) return options;
  using file = ResultsFile.open(path);
  const { metadata } = file;
  if (metadata.kind === 'census')
    throw new UsageError(`${path} is a census, which has no draw to repeat.`, { hint: 'Name a walk file.' });
  const { wiki = metadata.wiki, rule = metadata.rule, target = metadata.target } = options;
  const merged = { ...options, wiki, rule, target };
  const isSameKind = options.at === undefined && rule === metadata.rule && !hasSeveralRules;
  if (isSameKind && resolve(getWalkPath(merged)) === resolve(path))
    throw new UsageError(`The starts of ${path} would be walked into that same file.`, {
      hint: (option) => `Name a new file with ${option('db')}.`,
    });
  const { random, listed } = listStartTitles(file);
  if (random.length + listed.length === 0) throw new PhiloError(`${path} has no starts to repeat.`);
  return random.length > 0 ? { ...merged, repeated: random, skipDraw: true } : { ...merged, titles: listed };
}
