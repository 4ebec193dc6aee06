import { getEventId, type HistoryEvent, type LinkChange } from '../graph/timeline.js';
import { loadEvents, updateEditor } from '../store/history-events.js';
import type { WritableFile } from '../store/writable-file.js';
import { findLogEntry } from './changes.js';
import type { RevisionCache } from './revision-cache.js';

/** Requests the editor and summary of `changes`, and of all stored events, again. What the wiki now hides is erased. */
export async function updateEditors(file: WritableFile, cache: RevisionCache, changes: LinkChange[]): Promise<void> {
  const allChanges = [...loadEvents(file, 'watch_events'), ...loadEvents(file, 'history_events'), ...changes];
  const oldNames = new Set<string>();
  const updateGroup = async (group: LinkChange[]): Promise<LinkChange[]> => {
    const editor = await requestEditor(cache, group[0]);
    const outdated = group.filter(({ user, summary }) => user !== editor.user || summary !== editor.summary);
    for (const { user } of outdated) if (user !== null && user !== editor.user) oldNames.add(user);
    return outdated.map((change) => Object.assign(change, editor));
  };
  const updated = await Promise.all(Map.groupBy(allChanges, getEventId).values().map(updateGroup));
  cache.options.store?.flush();
  if (oldNames.size > 0) await updateStoredRevisions(cache, [...oldNames]);
  file.transaction(() => {
    for (const event of updated.flat().filter(isEvent)) updateEditor(file, event);
  });
}

const isEvent = (change: LinkChange): change is HistoryEvent => 'before' in change;

async function requestEditor(
  cache: RevisionCache,
  { cause, revision, edited, time }: LinkChange,
): Promise<Pick<LinkChange, 'user' | 'summary'>> {
  if (edited === null) return { user: null, summary: null };
  const action =
    revision === null
      ? findLogEntry(await cache.logs.listEntries(edited, time), time, cause)
      : await cache.options.history.getRevision(revision);
  return { user: action?.user ?? null, summary: action?.comment ?? null };
}

/** Requests the stored revisions that contain one of `names` again: a wiki usually hides a name in all of them. */
async function updateStoredRevisions(cache: RevisionCache, names: readonly string[]): Promise<void> {
  const { history, store } = cache.options;
  if (!store) return;
  const requests = store.listTitles().flatMap((title) =>
    (store.loadTitle(title, '')?.revisions ?? [])
      .filter(({ user, comment }) => names.some((name) => user === name || comment?.includes(name)))
      .map(async (revision) => {
        const { user = null, comment = null } = (await history.getRevision(revision.id)) ?? {};
        store.saveRevision(title, { ...revision, user, comment });
      }),
  );
  await Promise.all(requests);
  store.flush();
}
