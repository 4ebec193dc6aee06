import { resolve } from 'node:path';
import { NoSuchArticle, UsageError } from '../errors.js';
import type { Scope } from '../graph/link-graph.js';
import { computeOutcomes, NO_TARGET } from '../graph/outcomes.js';
import type { Rule } from '../rule/terms.js';
import { createLineReader } from '../sources/lines.js';
import { STDIN } from '../sources/xml/reader.js';
import { replaceCensusFile } from '../store/census-file.js';
import type { CensusMetadata } from '../store/metadata.js';
import { ResultsFile } from '../store/results-file.js';
import { requirePage } from '../store/title-search.js';
import { getDefaultTarget } from '../titles/default-target.js';
import { listInputSpellings } from '../titles/titles.js';
import { chooseLinks } from './choose-links.js';
import { copyToSharedArray, createSharedArray } from './lists.js';
import { type Dump, getWikiId } from './output-path.js';
import type { LinkList, ResolvedPages } from './page-table.js';
import type { CensusData } from './worker.js';
import { buildCensusFile } from './write.js';

interface SaveOptions {
  db: string;
  rule: Rule;
  scope: Scope | null;
  asOf?: string;
  /** The result of `listTargetTitleIds`. The first that leads to an article is the target. */
  targetTitleIds: number[];
  candidates: LinkList;
  proseLinks?: LinkList;
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
}

/** The title ids of each spelling of `targets`, which are as a user writes them, and then of the wiki's default target. */
export const listTargetTitleIds = ({ site, table }: Dump, targets: (string | undefined)[]): number[] =>
  [...targets, getDefaultTarget(site)]
    .flatMap((title) => (title ? listInputSpellings(title, site) : []))
    .map((title) => table.getTitleId(title));

/** Chooses each article's link under one rule, and writes the file `db`. */
export async function saveCensus(dump: Dump, pages: ResolvedPages, options: SaveOptions): Promise<void> {
  const { db, rule, scope, asOf = null, candidates, proseLinks, signal } = options;
  const { site, markup, files } = dump;
  const targetId = options.targetTitleIds.map((id) => pages.destinations[id]).find((page) => page >= 0) ?? NO_TARGET;
  const sources = files
    .filter(({ path }) => path !== STDIN)
    .map(({ path, size, url = null }) => ({ path: resolve(path), size, url }));
  const metadata: CensusMetadata = {
    kind: 'census',
    wiki: getWikiId(site),
    address: files.length === 1 ? (sources[0]?.path ?? null) : null,
    target:
      targetId < 0 ? getDefaultTarget(site) : createLineReader(pages.titles)(pages.titleIds[pages.rows[targetId]]),
    date: asOf ?? dump.date,
    scope,
    rule,
    site,
    asOf,
  };
  const links = chooseLinks(pages, candidates, rule, {
    ...dump,
    absentIsUnknown: dump.absentIsUnknown || scope !== null,
  });
  const outcomes = computeOutcomes(links.next, targetId);
  outcomes.outcomeCodes = copyToSharedArray(outcomes.outcomeCodes);
  outcomes.topologicalOrder = copyToSharedArray(outcomes.topologicalOrder);
  const titleHashes = createSharedArray(Int32Array, 2 * links.next.length);
  const data: CensusData = { ...links, metadata, markup, pages, candidates, proseLinks, outcomes, titleHashes };
  const census = { ...metadata, markup, hasLinks: proseLinks !== undefined };
  const archivePath = await replaceCensusFile(db, census, (directory) =>
    buildCensusFile(directory, data, sources, signal),
  );
  if (archivePath) options.onNotice?.(`The census that was in ${db} is now in ${archivePath}.`);
}

/** Throws a UsageError, with similar titles, unless the census `db` has the article `target`. */
export function requireTarget(db: string, target: string): void {
  using file = ResultsFile.open(db);
  try {
    requirePage(file, target);
  } catch (error) {
    if (!(error instanceof NoSuchArticle)) throw error;
    const { message } = new NoSuchArticle(`The dump has no article "${target}" to be the target.`, error.suggestions);
    throw new UsageError(`${message}\nThe census is kept in ${db}.`, {
      hint: (option) => `Ask about any page with "philo stats" and ${option('target')}.`,
    });
  }
}
