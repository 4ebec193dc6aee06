import type { PageRecord } from '../graph/page.js';
import type { WalkEvent } from '../traversal/events.js';
import { findPreviousPage } from './measurements.js';
import { updateUpstreamOutcomes } from './outcomes.js';
import type { ResultsFile } from './results-file.js';

/**
 * Stores a walker's events, and updates outcomes and distances in the same transaction. A page whose link has become
 * invalid is deleted, so its walks are unfinished until it is read again.
 */
export function applyWalkEvents(file: ResultsFile, events: readonly WalkEvent[]): void {
  const readTitles = new Set(events.flatMap((event) => (event.kind === 'article' ? event.page.title : [])));
  const isSupersededDraft = (event: WalkEvent): boolean => event.kind === 'draft' && readTitles.has(event.page.title);
  updateLinks(file, () => events.flatMap((event) => (isSupersededDraft(event) ? [] : applyEvent(file, event))));
}

/** The titles of stored pages and redirects, as the wiki reported them at `checkedAt`. */
export interface Revalidation {
  checkedAt: string;
  /** False if only some of the file's pages were checked. */
  isFull: boolean;
  current: readonly string[];
  outdated: readonly string[];
}

/** Deletes the outdated pages and redirects, and renews the read time of the current ones. */
export function applyRevalidation(file: ResultsFile, { checkedAt, isFull, current, outdated }: Revalidation): void {
  const inList = 'title IN (SELECT value FROM json_each(?))';
  updateLinks(file, () => {
    for (const table of ['pages', 'redirects']) {
      file.prepare(`DELETE FROM ${table} WHERE ${inList}`).run(JSON.stringify(outdated));
      file.prepare(`UPDATE ${table} SET read_at = ? WHERE ${inList}`).run(checkedAt, JSON.stringify(current));
    }
    if (isFull) file.prepare('DELETE FROM drafts').run();
    return outdated.map((title) => file.getUrl(title));
  });
}

/** Runs `write`, which returns the URLs of the pages whose links it changed, and updates the outcomes upstream of them. */
function updateLinks(file: ResultsFile, write: () => string[]): void {
  const getTargetUrl = (): string => file.resolveTitle(file.metadata.target)?.url ?? '';
  file.transaction(() => {
    const previousTargetUrl = getTargetUrl();
    const changedUrls = new Set(write());
    if (getTargetUrl() !== previousTargetUrl) changedUrls.add(previousTargetUrl).add(getTargetUrl());
    if (changedUrls.size > 0) updateUpstreamOutcomes(file, changedUrls);
  });
}

/** Returns the URLs of the pages whose links changed. */
function applyEvent(file: ResultsFile, event: WalkEvent): string[] {
  if (event.kind === 'distrust') {
    markUnsure(file, event.templates);
    return [];
  }
  if (event.kind === 'draft') {
    file.insert('drafts', { title: event.page.title, reading: JSON.stringify(event.page) }, 'REPLACE');
    return [];
  }
  const { title } = event.kind === 'article' ? event.page : event;
  for (const table of ['failures', 'drafts']) file.prepare(`DELETE FROM ${table} WHERE title = ?`).run(title);
  if (event.kind !== 'article') return removeArticle(file, event);
  return upsertPage(file, event.page, event.isRepair ? 'repair' : 'edit') ? [file.getUrl(title)] : [];
}

/** Stores a page without updating outcomes, and logs a changed link with its `cause`. True if the link is new or changed. */
export function upsertPage(file: ResultsFile, page: PageRecord, cause: 'edit' | 'repair' = 'repair'): boolean {
  const { title, next, revision, readAt } = page;
  const [url, nextUrl] = [file.getUrl(title), next && file.getUrl(next)];
  const stored = file.findRowByUrl(url);
  // Revalidation deletes an outdated page before it is read again.
  const previous = stored ? file.toPage(stored) : findPreviousPage(file, title);
  if (previous && previous.next !== next) {
    file.insert('changes', {
      url,
      title,
      old_next_url: previous.next && file.getUrl(previous.next),
      new_next_url: nextUrl,
      old_revision: previous.revision,
      new_revision: revision,
      cause,
      noticed_at: readAt,
    });
  }
  file.putPage(page);
  file.prepare('DELETE FROM redirects WHERE title = ?').run(title);
  return stored?.next_url !== nextUrl;
}

/** Moves or removes the start with this title, and deletes the pages that depend on it. Returns their URLs. */
function removeArticle(file: ResultsFile, event: Extract<WalkEvent, { kind: 'redirect' | 'missing' }>): string[] {
  const { title } = event;
  const [url, to] = [file.getUrl(title), event.kind === 'redirect' ? event.to : null];
  for (const table of ['starts', 'listed']) {
    // If the redirect's target is a start already, the two starts merge.
    if (to)
      file.prepare(`UPDATE OR IGNORE ${table} SET url = ?, title = ? WHERE url = ?`).run(file.getUrl(to), to, url);
    file.prepare(`DELETE FROM ${table} WHERE url = ?`).run(url);
  }
  const deletePages = (condition: string, ...values: string[]): string[] =>
    file.prepare<string>(`DELETE FROM pages WHERE ${condition} RETURNING url`).pluck().all(values);
  const deletedUrls = deletePages('url = ? OR next_url = ?', url, url);
  const previousTo = file.findRedirect(title)?.page_title ?? null;
  if (previousTo === to) return deletedUrls;
  file.prepare('DELETE FROM redirects WHERE title = ?').run(title);
  if (event.kind === 'redirect') file.insert('redirects', { title, page_title: to, read_at: event.readAt });
  if (previousTo === null) return deletedUrls;
  return [...deletedUrls, ...deletePages('next_url = ? AND link_title IS NOT ?', file.getUrl(previousTo), previousTo)];
}

function markUnsure(file: ResultsFile, templates: readonly string[] | null): void {
  file
    .prepare(
      `UPDATE pages SET sure = 0 WHERE markup = 'wikitext' AND (@names IS NULL OR templates IS NULL
         OR EXISTS (SELECT 1 FROM json_each(templates) WHERE value IN (SELECT value FROM json_each(@names))))`,
    )
    .run({ names: templates && JSON.stringify(templates) });
}

/** Returns the templates that preceded a link which then changed without an edit of its page. */
export function listSuspectTemplates(file: ResultsFile): Set<string> {
  const sql = `SELECT value FROM changes JOIN past_pages USING (url), json_each(templates)
    WHERE old_revision = new_revision AND revision = old_revision`;
  return new Set(file.prepare<string>(sql).pluck().all());
}

export const countLinkChanges = (file: ResultsFile): number =>
  Number(file.prepare('SELECT count(*) FROM changes').pluck().get());
