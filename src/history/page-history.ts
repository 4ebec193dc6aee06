import { openDataset } from '../dataset/dataset.js';
import { getOptionsForInput } from '../dataset/input-options.js';
import type { WikiOptions } from '../dataset/wiki.js';
import type { Gap, LinkChange } from '../graph/timeline.js';
import { applyObservations, getGap, listChanges, mergeIntervals } from '../revisions/changes.js';
import { LinkHistory } from '../revisions/link-history.js';
import { RevisionCache } from '../revisions/revision-cache.js';
import { resolveRevisionUrl } from '../revisions/revision-url.js';
import { DEFAULT_RULE, parseRule, type Rule } from '../rule/terms.js';
import { getHistoryEnd, requireHistory } from '../sources/history.js';
import { getKeyTime } from '../sources/revision.js';
import { listObservations, type Observation } from '../store/measured-links.js';
import { titleToUrl } from '../titles/titles.js';
import { resolveInputOnSource } from '../titles/user-input.js';
import { PageLoader } from '../traversal/page-loader.js';
import { createProgressReporter, resolveSince, type SpanOptions } from './span.js';

export interface PageHistory {
  /** Its current title. Other pages go by their current titles too. */
  title: string;
  url: string;
  rule: Rule;
  since: string;
  until: string;
  /** Its link at `since` or, if it was created later, at that `time`. */
  first: { time: string; to: string | null; redirect: boolean };
  /** Both are oldest first. */
  changes: LinkChange[];
  gaps: Gap[];
}

/**
 * Each change of one page's first link, with the edit that made it. A redirect that has not changed stands for its
 * article. It writes nothing, and takes from a file its wiki, its rule and the links that it measured. Throws
 * NoSuchArticle, a UsageError if the source has no histories, or a PhiloError if the wiki fails.
 */
export async function pageHistory(input: string, inputOptions: WikiOptions & SpanOptions = {}): Promise<PageHistory> {
  const options = getOptionsForInput(input, inputOptions);
  const { signal, onNotice } = options;
  const requestedRule = options.rule === undefined ? undefined : parseRule(options.rule);
  using dataset = openDataset({ ...options, rule: undefined }, 'browse');
  const { file, wiki } = dataset;
  const source = await wiki.getSource();
  const { site } = source;
  const [history, until] = [await requireHistory(source), await getHistoryEnd(source)];
  const since = resolveSince(options, until);
  const rule = requestedRule ?? file?.metadata.rule ?? DEFAULT_RULE;
  const named = (await resolveRevisionUrl(input, wiki))?.title ?? input;
  const { title, article } = await resolveInputOnSource(
    named,
    source,
    new PageLoader(source, { clock: wiki.clock }),
    onNotice,
  );

  const onProgress = createProgressReporter(options);
  using cache = new RevisionCache({ history, site, rule, since, signal, onNotice, onProgress });
  const hasObservations = file?.metadata.kind === 'live' && file.metadata.rule === rule && !history.getEndTime;
  const readPage = (page: string) => readChanges(page, cache, hasObservations ? listObservations(file, page) : []);
  const own = await readPage(title);
  const isSteadyRedirect = title !== article && own.changes.length === 0;
  if (isSteadyRedirect) onNotice?.(`"${title}" is a redirect to "${article}".`);
  const shown = isSteadyRedirect ? article : title;
  const past = isSteadyRedirect ? await readPage(article) : own;
  return { title: shown, url: titleToUrl(shown, site), rule, since, until, ...past };
}

async function readChanges(
  title: string,
  cache: RevisionCache,
  observations: Observation[],
): Promise<Pick<PageHistory, 'first' | 'changes' | 'gaps'>> {
  const links = new LinkHistory(cache);
  const intervals = mergeIntervals(await applyObservations(await links.listIntervals(title), observations, links));
  const { from, next, kind } = intervals.find(({ kind }) => kind !== 'absent') ?? intervals[0];
  return {
    first: { time: getKeyTime(from), to: next, redirect: kind === 'redirect' },
    changes: [...(await listChanges(title, intervals, cache)).values()],
    gaps: intervals.flatMap((_, index) => getGap(title, intervals, index) ?? []),
  };
}
