import { formatTime, parseDate } from '../dates.js';
import { UsageError } from '../errors.js';
import { DEFAULT_RULE, decodeRule, type Rule } from '../rule/terms.js';
import { WRONG_FILE } from '../store/errors.js';
import { getWalkKind, type Metadata } from '../store/metadata.js';
import { ResultsFile } from '../store/results-file.js';
import { WritableFile } from '../store/writable-file.js';
import { PageLoader } from '../traversal/page-loader.js';
import type { PageSource } from '../traversal/page-source.js';
import { ResponseCache } from '../traversal/response-cache.js';
import { checkFileMatches, createOtherWikiError, type ReadOptions } from './options.js';
import { findResultsPath, getRulePath, getWalkPath, readMetadata } from './paths.js';
import { checkSameTarget, chooseTarget } from './targets.js';
import { Wiki, type WikiOptions } from './wiki.js';

export type WriteIntent = 'walk' | 'update' | 'confirm';

/** A locked file with its wiki's open source. */
export interface WritableDataset extends Disposable {
  file: WritableFile;
  wiki: Wiki;
  /** The wiki at the file's date. */
  source: PageSource;
  /** The wiki's clock, by which the file's times are recorded. */
  clock: { now(): number };
  /** Holds the target's page, if that was read to open the file. */
  loader: PageLoader;
  /** Set if fetched pages are kept for later use: under another rule, or because they precede an Nth link. */
  responseCache?: ResponseCache;
}

export interface WritableDatasetOptions extends ReadOptions, WikiOptions {
  /** Awaited once the source is open, before any file is created or changed. */
  onSource?: (source: PageSource) => Promise<void>;
}

/** No file is created or changed unless the wiki, the rule and the target match. */
export async function openWritableDataset(
  options: WritableDatasetOptions,
  intent: WriteIntent,
  sharedWiki?: Wiki,
): Promise<WritableDataset> {
  return (await openDatasets(options, intent, [], sharedWiki))[0];
}

/** Opens a walk file for each of several `rules`, over one source, or else the one file that the options mean. */
export const openWalkDatasets = (options: WritableDatasetOptions, rules: readonly Rule[]) =>
  openDatasets(options, 'walk', rules.length > 1 ? rules : []);

async function openDatasets(
  options: WritableDatasetOptions,
  intent: WriteIntent,
  rules: readonly Rule[],
  sharedWiki?: Wiki,
): Promise<WritableDataset[] & Disposable> {
  using resources = new DisposableStack();
  const at = intent === 'walk' && options.at !== undefined ? parseDate(options.at, 'end') : undefined;
  const existingPath =
    intent === 'walk' ? undefined : findResultsPath(options, intent === 'update' ? 'live' : undefined);
  // This reports a missing file.
  if (existingPath !== undefined) ResultsFile.open(existingPath).close();
  const locate = (wikiId?: string) =>
    locateFiles(existingPath ?? getWalkPath(options, at, wikiId), options, rules, intent, at);
  const likelyModel = locate().model;
  const wiki = sharedWiki ?? resources.use(new Wiki(options, likelyModel));
  const asOf = at ?? (likelyModel?.kind === 'as-of' ? likelyModel.asOf : null);
  const source = await wiki.getSourceAt(asOf);
  await options.onSource?.(source);

  // Only the open source knows which wiki a URL other than its API's means.
  const { files, model } = locate(source.id);
  const clock = (await source.getClock?.()) ?? wiki.clock;
  const responseCache = files.length > 1 || decodeRule(files[0].rule).nth > 1 ? new ResponseCache() : undefined;
  const loader = new PageLoader(source, { clock, responseCache });
  const targetOptions = { ...options, target: options.target ?? model?.target };
  const common = { wiki: source.id, address: wiki.spec.id, scope: source.scope ?? null, site: source.site };
  const checkedFiles = await Array.fromAsync(files, async ({ path, rule, metadata }): Promise<[string, Metadata]> => {
    if (!metadata)
      return [
        path,
        { ...common, ...getWalkKind(asOf), rule, target: await chooseTarget(source, loader, targetOptions) },
      ];
    // A census may be confirmed against a mirror of its wiki.
    if (metadata.kind === 'census') return [path, metadata];
    if (metadata.wiki !== source.id) throw createOtherWikiError(path, metadata);
    await checkSameTarget(path, metadata, source, loader, targetOptions);
    return [path, metadata];
  });
  const lockedFiles = checkedFiles.map(([path, metadata]) =>
    resources.use(WritableFile.acquire(path, metadata, options.onNotice)),
  );
  const openResources = resources.move();
  const shared = { wiki, source, clock, loader, responseCache, [Symbol.dispose]: () => openResources.dispose() };
  return Object.assign(
    lockedFiles.map((file) => ({ ...shared, file })),
    { [Symbol.dispose]: shared[Symbol.dispose] },
  );
}

/** Returns each rule's file, and the metadata from which new files take their wiki, date and target. */
function locateFiles(basePath: string, options: ReadOptions, rules: readonly Rule[], intent: WriteIntent, at?: string) {
  const hasSeveralRules = rules.length > 0;
  const isPathFixed = !hasSeveralRules && (intent !== 'walk' || options.db !== undefined);
  const files = (hasSeveralRules ? rules : [options.rule]).map((rule) => {
    const path = isPathFixed || rule === undefined ? basePath : getRulePath(basePath, rule, hasSeveralRules);
    const metadata = readMetadata(path);
    if (metadata) checkKind(path, metadata, intent, at);
    if (metadata) checkFileMatches(path, metadata, { rule });
    return { path, rule: rule ?? metadata?.rule ?? DEFAULT_RULE, metadata };
  });
  const model =
    files.find(({ metadata }) => metadata)?.metadata ?? (hasSeveralRules ? readMetadata(basePath) : undefined);
  return { files, model };
}

function checkKind(path: string, { kind, asOf }: Metadata, intent: WriteIntent, at: string | undefined): void {
  const isAllowed = {
    walk: kind !== 'census' && (at === undefined || at === asOf),
    update: kind === 'live',
    confirm: kind !== 'as-of',
  }[intent];
  if (isAllowed) return;
  const content = {
    live: 'holds the wiki as it is, not as of an earlier date',
    'as-of': `holds the wiki as of ${formatTime(asOf ?? '')}, and stays at that date`,
    census: 'is a census, a snapshot that takes no new walks',
  }[kind];
  throw new UsageError(`${path} ${content}.`, WRONG_FILE);
}
