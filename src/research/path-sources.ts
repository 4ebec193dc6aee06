import type { Wiki } from '../dataset/wiki.js';
import { NoSuchArticle, type PhiloError } from '../errors.js';
import { computeOutcomes, DEAD_END, decodeOutcome, NO_TARGET, type Outcome, UNKNOWN } from '../graph/outcomes.js';
import type { Page } from '../graph/page.js';
import type { PageRow } from '../store/pages.js';
import type { ResultsFile } from '../store/results-file.js';
import { findPageByInput, requirePage } from '../store/title-search.js';
import { listSpellings, parseInputTitle, type Site } from '../titles/titles.js';
import type { Explanation } from '../traversal/explanation.js';
import { WikiReader, type WikiReaderOptions } from './wiki-reader.js';

/** The longest path on English Wikipedia has a few hundred hops. */
const MAX_CENSUS_HOPS = 1000;

/** With the option `explain`, a hop up to the target has the `sentence` that contains its link, if that can be read. */
export interface Hop extends Partial<Pick<Explanation, 'sentence' | 'linkRange'>> {
  /** Clicks from the start. */
  step: number;
  title: string;
  url: string;
  /** The article that its link leads to. */
  next: string | null;
  /** The redirect that the link goes through, if any. */
  redirect: string | null;
  revision: number | null;
  readAt: string;
  /** Whether the link came from the file rather than the wiki. */
  remembered: boolean;
  /** The file's link for this page, and when it was read, if that differs from `next`. Always null with the option `at`. */
  inFile: { next: string | null; readAt: string } | null;
  /** False for a link from wikitext that a template may have changed. */
  sure: boolean;
  disambiguation: boolean;
  /** Whether the path has passed the target before this page. */
  beyond: boolean;
}

export interface Path {
  /** The title or URL as it was passed in. */
  asked: string;
  /** The start's title, if that is a redirect. */
  redirectedFrom: string | null;
  target: string;
  /** Null if the path leads to a page that has not been read. */
  outcome: Outcome | null;
  distance: number | null;
  /** From the start to the target, the dead end, or the last page before a repeat. */
  hops: Hop[];
  /** The hops after the target. */
  beyond: Hop[];
  /** The loop in which the links end, also after the target. */
  loop: string[];
  /** False if the links were not followed to their end: a page is missing, or there are over 1,000 hops. */
  complete: boolean;
  /** The title that the last hop links to, if the census lacks it. */
  missingTitle: string | null;
  /** Whether it comes from a census or from a walk of a past date, whose links never become stale. */
  snapshot: boolean;
}

export interface PathOptions extends WikiReaderOptions {
  /** Add each hop's sentence. This reads every page, even if the file has its link. */
  explain?: boolean;
  /** Called for each hop as it is read. The path restarts at step 0 if a page is moved or deleted meanwhile. */
  onHop?: (hop: Hop, asked: string) => void;
  onPath?: (path: Path) => void;
  /** Called, in place of throwing, for each title that is no article or whose path can't be read. */
  onMiss?: (error: PhiloError, asked: string) => void;
}

/** Where paths come from: a wiki, or a census. */
export interface PathSource {
  /** Whether a page has exactly this title. */
  hasTitle(input: string): Promise<boolean>;
  /** Throws NoSuchArticle unless `input` means an article. */
  requireArticle(input: string): Promise<unknown>;
  getRandomTitle(): Promise<string | undefined>;
  getPath(input: string): Promise<Path>;
}

export async function createWikiPathSource(
  wiki: Wiki,
  file: ResultsFile | null,
  options: PathOptions,
): Promise<PathSource> {
  const reader = await WikiReader.open(wiki, file, options, { keepArticles: options.explain });
  let target: Promise<string> | undefined;
  return {
    async hasTitle(input) {
      const title = parseInputTitle(input, reader.source.site);
      return title !== null && 'article' in (await reader.walker.find(title));
    },
    requireArticle: (input) => reader.resolveInput(input),
    async getRandomTitle() {
      for await (const title of reader.source.listRandomTitles(1)) return title;
      return undefined;
    },
    getPath(input) {
      target ??= reader.resolveTarget();
      return readWikiPath(reader, input, target, options);
    },
  };
}

async function readWikiPath(
  reader: WikiReader,
  input: string,
  targetPromise: Promise<string>,
  { at, onHop }: PathOptions,
): Promise<Path> {
  const { site } = reader.source;
  const file = at === undefined ? reader.file : null;
  const [target, start] = await Promise.all([targetPromise, reader.resolveInput(input)]);
  const hops: Hop[] = [];
  await reader.followPath(input, async (page, step) => {
    hops.length = step;
    const stored = file?.findPage(page.title);
    const inFile = stored && stored.next !== page.next ? { next: stored.next, readAt: stored.readAt } : null;
    const hop = { ...createHop(hops, page, target, site), remembered: reader.isFromFile(page), inFile };
    const article = hop.beyond ? undefined : reader.articles.get(page.title);
    if (article) addSentence(hop, await (await import('./explanation.js')).explainOnWiki(article, reader));
    hops.push(hop);
    onHop?.(hop, input);
  });
  return {
    ...buildPath(input, hops, target),
    redirectedFrom: findRedirect(start.title, hops[0].title, site),
    snapshot: file !== null && file.metadata.kind !== 'live',
  };
}

export function createCensusPathSource(wiki: Wiki, file: ResultsFile, options: PathOptions): PathSource {
  const target =
    options.target === undefined
      ? (file.resolveTitle(file.metadata.target)?.title ?? file.metadata.target)
      : requirePage(file, options.target, options.onNotice).title;
  return {
    hasTitle: async (input) => findPageByInput(file, input) !== undefined,
    requireArticle: async (input) => requirePage(file, input),
    getRandomTitle: async () => file.getRandomRow()?.title,
    async getPath(input) {
      const path = readCensusPath(file, input, target, options);
      if (options.explain) await addCensusSentences(path.hops, wiki, file, options);
      for (const hop of [...path.hops, ...path.beyond]) options.onHop?.(hop, input);
      return path;
    },
  };
}

function readCensusPath(file: ResultsFile, input: string, target: string, options: PathOptions): Path {
  const { site } = file.metadata;
  const start = requirePage(file, input, options.onNotice);
  const hops: Hop[] = [];
  const visitedIds = new Set<number>();
  let lastRow = start;
  let row: PageRow | undefined = start;
  for (
    ;
    row && !visitedIds.has(row.id) && hops.length < MAX_CENSUS_HOPS;
    row = row.next_url === null ? undefined : file.findRowByUrl(row.next_url)
  ) {
    visitedIds.add(row.id);
    hops.push(createHop(hops, file.toPage(row), target, site));
    lastRow = row;
  }
  const path = {
    ...buildPath(input, hops, target, lastRow.outcome === null),
    redirectedFrom: findPageByInput(file, input) ? findRedirect(parseInputTitle(input, site), start.title, site) : null,
    missingTitle: row ? null : hops[hops.length - 1].next,
    snapshot: true,
  };
  // For its own target, the file also has the outcome of a path that is too long to list.
  return options.target === undefined ? { ...path, outcome: start.outcome, distance: start.distance } : path;
}

async function addCensusSentences(hops: Hop[], wiki: Wiki, file: ResultsFile, options: PathOptions): Promise<void> {
  const { explainFromCensusSource, explainOnWiki } = await import('./explanation.js');
  const explanations = await explainFromCensusSource(
    file,
    hops.map(({ title }) => title),
    options,
  );
  const reader = explanations ? null : await WikiReader.open(wiki, file, options);
  for (const hop of hops) {
    try {
      addSentence(
        hop,
        reader ? await explainOnWiki(await reader.readArticle(hop.title), reader) : explanations?.[hop.step],
      );
    } catch (error) {
      if (!(error instanceof NoSuchArticle)) throw error;
      addSentence(hop, undefined);
    }
  }
}

/** A sentence whose link is not the hop's would not explain the path, so it is left out. */
function addSentence(hop: Hop, explanation: Explanation | undefined): void {
  const isSameLink = explanation?.link?.article === hop.next;
  hop.sentence = isSameLink ? explanation.sentence : null;
  hop.linkRange = isSameLink ? explanation.linkRange : null;
}

function createHop(earlierHops: readonly Hop[], page: Page, target: string, site: Site): Hop {
  const { title, url, next, revision, readAt, sure, disambiguation } = page;
  const previous = earlierHops.at(-1);
  return {
    step: earlierHops.length,
    title,
    url,
    next,
    redirect: findRedirect(page.linkTitle, next, site),
    revision,
    readAt,
    remembered: true,
    inFile: null,
    sure,
    disambiguation: disambiguation === true,
    beyond: previous !== undefined && (previous.beyond || previous.title === target),
  };
}

/** `isEndUnknown` says that a last hop without a link is not a dead end, but a page whose text the source lacks. */
function buildPath(input: string, hops: Hop[], target: string, isEndUnknown = false): Path {
  const steps = new Map(hops.map(({ title, step }) => [title, step]));
  const endCode = isEndUnknown ? UNKNOWN : DEAD_END;
  const next = Int32Array.from(hops, (hop) => (hop.next === null ? endCode : (steps.get(hop.next) ?? UNKNOWN)));
  const [code] = computeOutcomes(next, steps.get(target) ?? NO_TARGET).outcomeCodes;
  const outcomesWithoutTarget = computeOutcomes(next, NO_TARGET);
  return {
    asked: input,
    redirectedFrom: null,
    target,
    outcome: decodeOutcome(code),
    distance: code >= 0 ? code : null,
    hops: hops.filter(({ beyond }) => !beyond),
    beyond: hops.filter(({ beyond }) => beyond),
    loop: outcomesWithoutTarget.loops.flat().map((step) => hops[step].title),
    complete: outcomesWithoutTarget.outcomeCodes[0] !== UNKNOWN,
    missingTitle: null,
    snapshot: false,
  };
}

/** The normalized `linkTitle` if it is a redirect to `article`; null if it is the article's own title. */
function findRedirect(linkTitle: string | null, article: string | null, site: Site): string | null {
  if (linkTitle === null || article === null) return null;
  const spellings = listSpellings(linkTitle, site);
  return spellings.includes(article) ? null : spellings[0];
}
