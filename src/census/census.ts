import type { FileOptions } from '../dataset/options.js';
import { getDefaultPath, getRulePath, readMetadata } from '../dataset/paths.js';
import { parseDate } from '../dates.js';
import { PhiloError, UsageError } from '../errors.js';
import type { Scope } from '../graph/link-graph.js';
import { DEFAULT_RULE, parseRule, type Rule } from '../rule/terms.js';
import { detectFormat } from '../sources/dump-format.js';
import { type ScanOptions, sumSizes } from '../sources/dump-scan.js';
import { parseWiki } from '../sources/spec.js';
import { WorkerPool } from '../sources/worker-pool.js';
import { inferSite } from '../sources/xml/header.js';
import { readExistingCensus } from '../store/census-file.js';
import { WRONG_FILE } from '../store/errors.js';
import { lockForWriting } from '../store/lock.js';
import type { Site } from '../titles/titles.js';
import type { DownloadOptions } from './download.js';
import { openInputs } from './inputs.js';
import { chooseOutput, type Dump, detectScope, getWikiId } from './output-path.js';
import { PageTable } from './page-table.js';
import { listTargetTitleIds, requireTarget, saveCensus } from './save.js';
import { explainUnfinishedWalks } from './unfinished.js';

export interface CensusOptions extends Omit<FileOptions, 'directory'>, DownloadOptions, Pick<ScanOptions, 'signal'> {
  /** Which wiki it is, if the dump has no header. */
  wiki?: string;
  target?: string;
  /** Also store each article's first 10 prose links, for the view `links`. */
  links?: boolean;
  /** Treat the dump as its whole wiki, even if it looks like a piece or is smaller than the census that it replaces. */
  whole?: boolean;
}

export type MultiRuleCensusOptions = Omit<CensusOptions, 'rule'> & { rule: readonly Rule[] };

export interface CensusReport {
  /** The file that was written. */
  db: string;
  articles: number;
  /** Set if the input held less than its whole wiki. */
  scope: Scope | null;
  /**
   * Set if the input should hold a whole wiki, but unfinished walks could move the share by more than a percentage
   * point. It names the missing titles and the cause.
   */
  incomplete: string | null;
}

/** `db` is undefined for the default path, which depends on the dump. */
type Request = { rule: Rule; db?: string };
type SharedOptions = Omit<CensusOptions, 'rule'>;

/**
 * Finds the first link of every article of a wiki, and writes them to a new file, or to one for each rule in a list.
 * `inputs` are one of: the parts of an XML dump, or their directory; a ZIM file; `-` for stdin; `sample`; the URLs of
 * such files; or a Wikimedia wiki such as `simple`, whose latest export is then downloaded.
 * Throws a UsageError or a PhiloError. If the target does not exist, or `db` holds a larger census, the new census is
 * still written, and the error names its file.
 */
export function census(inputs: readonly string[], options?: CensusOptions): Promise<CensusReport>;
export function census(inputs: readonly string[], options: MultiRuleCensusOptions): Promise<CensusReport[]>;
export async function census(
  inputs: readonly string[],
  { rule, ...options }: CensusOptions | MultiRuleCensusOptions = {},
): Promise<CensusReport | CensusReport[]> {
  const at = options.at === undefined ? undefined : parseDate(options.at, 'end');
  const requests = listRequests(rule, options.db);
  const dump = await scanInputs(inputs, requests, { ...options, at });
  const reports = await saveAll(dump, requests, { ...options, at });
  return Array.isArray(rule) ? reports : reports[0];
}

/** Also checks the output files, so that a mistake shows before an hour of reading. */
function listRequests(rule: Rule | readonly Rule[] | undefined, db?: string): Request[] {
  const fileRule = db === undefined ? undefined : readMetadata(db)?.rule;
  const rules = [...new Set([rule ?? fileRule ?? DEFAULT_RULE].flat().map(parseRule))];
  if (rules.length === 0) throw new UsageError('The list of rules is empty.');
  return rules.map((rule) => {
    const path = db !== undefined && rules.length > 1 ? getRulePath(db, rule, true) : db;
    lockForWriting(path ?? getDefaultPath('census', () => false))();
    if (path !== undefined) readExistingCensus(path, { rule });
    return { rule, db: path };
  });
}

async function scanInputs(names: readonly string[], requests: Request[], options: SharedOptions): Promise<Dump> {
  const namedSite = parseSite(options.wiki);
  await using inputs = await openInputs(names, options);
  await using pool = new WorkerPool();
  const { files, completeness } = inputs;
  const checkSite = (site: Site): void => {
    const wiki = getWikiId(site);
    if (namedSite && new URL(namedSite.articleUrl).hostname !== new URL(site.articleUrl).hostname)
      throw new UsageError(`The dump is of another wiki, ${wiki}.`, {
        hint: (option) => `Leave out ${option('wiki')}.`,
      });
    for (const { db, rule } of requests) {
      const existing = db === undefined ? undefined : readExistingCensus(db, { rule, wiki });
      if (existing?.scope === null && completeness.is === 'piece' && !options.whole)
        throw new PhiloError(`${db} holds a whole census, and this is a piece: ${completeness.reason}.`, WRONG_FILE);
    }
  };
  await files[0].waitForDownload?.();
  const paths = files.map(({ path }) => path);
  const format = detectFormat(paths);
  format.checkInputs(paths, options.at);
  const settings = { ...options, rules: requests.map(({ rule }) => rule) };
  const table = new PageTable(settings);
  const result = await format.scan(files, { ...settings, site: namedSite, sink: table, pool, checkSite });
  return { ...result, files, completeness, table, articleCount: table.countArticles() };
}

function parseSite(wiki: string | undefined): Site | undefined {
  if (wiki === undefined) return undefined;
  const spec = parseWiki(wiki);
  if (spec.kind === 'live') return inferSite(spec.url);
  throw new UsageError(`"${wiki}" is a file, not a wiki.`, {
    hint: (option) => `For a census, ${option('wiki')} is a language code or the wiki's URL.`,
  });
}

/** Writes every file before it throws for a conflict or a missing target, so that no work is lost. */
async function saveAll(dump: Dump, requests: Request[], options: SharedOptions): Promise<CensusReport[]> {
  const { at, whole, target, onNotice } = options;
  if (dump.articleCount === 0) throw new PhiloError(`The dump holds no articles${at ? ' of that time' : ''}.`);
  const date = at ?? dump.date;
  const { scope, notice } = detectScope(dump, { ...requests[0], date, whole });
  const totalBytes = sumSizes(dump.files);
  options.onProgress?.({ stage: 'writing', bytes: totalBytes ?? 0, totalBytes, pages: dump.table.addedCount });
  const outputs = requests.map((request) => {
    const output = chooseOutput(dump, scope, { ...request, date, whole });
    return { ...request, ...output, targetTitleIds: listTargetTitleIds(dump, [target, output.existing?.target]) };
  });
  const pages = dump.table.resolve();
  const proseLinks = pages.linkLists[requests.length];
  for (const [index, output] of outputs.entries()) {
    const candidates = pages.linkLists[index];
    await saveCensus(dump, pages, { ...options, ...output, scope, asOf: at, candidates, proseLinks });
  }
  if (notice) onNotice?.(notice);
  if (date.slice(0, 10) > dump.date)
    onNotice?.(`The dump has no revision after ${dump.date}. If it was made then, it lacks the later edits.`);
  const conflicts = outputs.flatMap(({ conflict }) => conflict ?? []);
  if (conflicts.length > 0) throw new PhiloError(conflicts.join('\n'));
  if (target !== undefined) requireTarget(outputs[0].db, target);
  return outputs.map(({ db }) => {
    const unfinished = explainUnfinishedWalks(db, dump);
    if (unfinished && !unfinished.isSignificant) onNotice?.(unfinished.message);
    return {
      db,
      articles: dump.articleCount,
      scope,
      incomplete: unfinished?.isSignificant ? unfinished.message : null,
    };
  });
}
