import type { PageRecord } from '../graph/page.js';
import { LinkResolver } from '../rule/resolver.js';
import type { Rule } from '../rule/terms.js';
import type { RedirectRow, ResultsFile } from '../store/results-file.js';
import type { Revalidation } from '../store/walk-events.js';
import { listSpellings } from '../titles/titles.js';
import type { PageSource, TitleStatus } from '../traversal/page-source.js';
import type { ProgressTracker } from './progress.js';

export interface RevalidationResult extends Revalidation {
  /** The outdated titles that are pages, as opposed to redirects. */
  outdatedPages: string[];
  /** Templates that precede a stored link, and were edited after it was read. */
  editedTemplates: string[];
  /** The number of titles that the wiki was asked about. */
  requestedCount: number;
}

export interface RevalidationOptions {
  checkedAt: string;
  /** Default: all pages of the file. */
  pages?: PageRecord[];
  progress?: ProgressTracker;
}

/** Asks the wiki, in batches, which stored pages and redirects are still current. It does not change the file. */
export async function findOutdatedTitles(
  file: ResultsFile,
  source: PageSource,
  options: RevalidationOptions,
): Promise<RevalidationResult> {
  const { checkedAt, progress, pages = Array.from(file.iterateRows(), (row) => file.toPage(row)) } = options;
  const isFull = options.pages === undefined;
  const normalize = (title: string): string => listSpellings(title, source.site)[0];
  const linkTitles = new Set(pages.flatMap(listLinkTitles).map(normalize));
  const redirects = file.listRedirects().filter(({ title }) => isFull || linkTitles.has(title));
  const entries = [...pages, ...redirects];

  const statuses = new Map<string, TitleStatus>();
  // A redirect's status is that of its target, which then needs no request of its own.
  const redirectTargets = new Set(redirects.map(({ page_title }) => page_title));
  const titles = new Set(entries.map(({ title }) => title)).union(linkTitles);
  let requestedCount = await loadStatuses(source, titles.difference(redirectTargets), statuses, progress);
  requestedCount += await loadStatuses(
    source,
    titles.difference(statuses).intersection(redirectTargets),
    statuses,
    progress,
  );
  const editTimes = await loadTemplateEditTimes(source, pages);

  const listEditedTemplates = ({ templates, readAt }: PageRecord): string[] =>
    (templates ?? []).filter((name) => editTimes.has(name) && !isBefore(editTimes.get(name), readAt));
  const isCurrent = (entry: PageRecord | RedirectRow): boolean =>
    'page_title' in entry
      ? getArticle(statuses.get(entry.title)) === entry.page_title
      : isUntouched(entry, statuses.get(entry.title)) &&
        listEditedTemplates(entry).length === 0 &&
        hasSameLink(entry, file.metadata.rule, (title) => statuses.get(normalize(title)));
  const editedTemplates = [...new Set(pages.flatMap(listEditedTemplates))];
  // Pages other than the checked ones may use the same template or redirect.
  if (!isFull && (editedTemplates.length > 0 || !redirects.every(isCurrent)))
    return findOutdatedTitles(file, source, { checkedAt, progress });
  const [current, outdated]: string[][] = [[], []];
  for (const entry of entries) (isCurrent(entry) ? current : outdated).push(entry.title);
  const outdatedPages = outdated.filter((title) => file.findPageId(title) !== undefined);
  return { checkedAt, current, outdated, outdatedPages, isFull, editedTemplates, requestedCount };
}

/** Adds to `statuses`, and returns the number of requested titles. A dump has no statuses, so nothing in it is current. */
async function loadStatuses(
  source: PageSource,
  titles: ReadonlySet<string>,
  statuses: Map<string, TitleStatus>,
  progress?: ProgressTracker,
): Promise<number> {
  if (!source.getStatuses) return 0;
  let reportedCount = 0;
  const report = (doneCount: number): void => {
    progress?.add({ done: doneCount - reportedCount });
    reportedCount = doneCount;
  };
  progress?.add({ total: titles.size });
  for (const [title, status] of await source.getStatuses([...titles], report)) {
    statuses.set(title, status);
    if ('article' in status) statuses.set(status.article, status);
  }
  report(titles.size);
  return titles.size;
}

async function loadTemplateEditTimes(source: PageSource, pages: readonly PageRecord[]): Promise<Map<string, string>> {
  const names = new Set(pages.flatMap(({ templates }) => templates ?? []));
  const revisions = (await source.getTemplateRevisions?.([...names])) ?? [];
  return new Map([...revisions].flatMap(([name, revision]) => (revision ? [[name, revision.editedAt]] : [])));
}

const listLinkTitles = ({ passedOver, linkTitle }: PageRecord): string[] => (passedOver ?? []).concat(linkTitle ?? []);

const getArticle = (status: TitleStatus | undefined): string | undefined =>
  status && 'article' in status ? status.article : undefined;

/** The wiki truncates its times to the second. False if `wikiTime` is unknown. */
const isBefore = (wikiTime: string | null | undefined, readAt: string): boolean =>
  Date.parse(wikiTime ?? '') + 1000 <= Date.parse(readAt);

/** A template edit changes a page's `touched`, but not its revision. */
function isUntouched({ title, revision, readAt }: PageRecord, status: TitleStatus | undefined): boolean {
  if (!status || 'miss' in status || status.article !== title) return false;
  return (revision === null || status.revision === revision) && isBefore(status.touched, readAt);
}

/** Whether the rule, applied to the page's stored candidates as they resolve now, gives the stored link. */
function hasSameLink(page: PageRecord, rule: Rule, getStatus: (title: string) => TitleStatus | undefined): boolean {
  if (page.passedOver === null) return false;
  const resolver = new LinkResolver(page.title, rule);
  for (const title of listLinkTitles(page)) {
    const status = getStatus(title);
    if (!status) return false;
    if (resolver.checkNext(status) === undefined) return title === page.linkTitle && getArticle(status) === page.next;
  }
  return page.next === null;
}
