import type { ChangeCause, HistoryEvent, LinkChange } from '../graph/timeline.js';
import type { ResultsFile } from './results-file.js';
import type { WritableFile } from './writable-file.js';

/** `history_events` has every event that was found. `watch_events` has those whose alert has been given. */
export type EventTable = 'history_events' | 'watch_events';

type EventRow = ReturnType<typeof toRow>;

const IS_SAME_EVENT = 'time = @time AND revision IS @revision';

function toRow(event: HistoryEvent) {
  const { time, title, edited, revision, user, summary, until, newLoop, oldLoop } = event;
  return {
    time,
    title,
    old_link: event.from,
    new_link: event.to,
    redirect: Number(event.redirect),
    /** Null in the rows of format 2. */
    cause: event.cause as ChangeCause | null,
    edited,
    revision,
    user,
    summary,
    diff_url: event.diffUrl,
    until,
    brief: Number(event.brief),
    exact: Number(event.exact),
    share_before: event.before,
    share_after: event.after,
    new_loop: newLoop && JSON.stringify(newLoop),
    old_loop: oldLoop && JSON.stringify(oldLoop),
  };
}

function toEvent(row: EventRow): HistoryEvent {
  const { old_link, new_link, diff_url, share_before, share_after, new_loop, old_loop, ...fields } = row;
  return {
    ...fields,
    from: old_link,
    to: new_link,
    redirect: row.redirect === 1,
    cause: row.cause ?? (row.revision === null ? 'unknown' : 'edit'),
    diffUrl: diff_url,
    brief: row.brief === 1,
    exact: row.exact === 1,
    before: share_before,
    after: share_after,
    newLoop: JSON.parse(new_loop ?? 'null'),
    oldLoop: JSON.parse(old_loop ?? 'null'),
  };
}

/** Oldest first. */
export const loadEvents = (file: ResultsFile, table: EventTable): HistoryEvent[] =>
  file.prepare<EventRow>(`SELECT * FROM ${table} ORDER BY time, revision NULLS LAST`).all().map(toEvent);

export const insertEvent = (file: WritableFile, table: EventTable, event: HistoryEvent): unknown =>
  file.insert(table, toRow(event));

/** Adds an event. One that is there already keeps its shares, so that what has been published stays the same. */
export function upsertEvent(file: WritableFile, table: EventTable, event: HistoryEvent): void {
  const update = file.prepare(`UPDATE ${table} SET brief = brief OR @brief WHERE ${IS_SAME_EVENT}`);
  if (update.run(toRow(event)).changes === 0) insertEvent(file, table, event);
}

/** Ends the events of a page that still stood when `change` was made. */
export function endEvents(file: WritableFile, { title, time, revision }: LinkChange): void {
  const isEarlier = '(time < @time OR time = @time AND revision < @revision)';
  const update = `UPDATE history_events SET until = @time WHERE title = @title AND until IS NULL AND ${isEarlier}`;
  file.prepare(update).run({ title, time, revision });
}

/** Overwrites an event's editor and summary, wherever the file has them. */
export function updateEditor(file: WritableFile, event: HistoryEvent): void {
  const update = 'SET user = @user, summary = @summary';
  const row = toRow(event);
  for (const table of ['history_events', 'watch_events'])
    file.prepare(`UPDATE ${table} ${update} WHERE ${IS_SAME_EVENT}`).run(row);
  file.prepare(`UPDATE revisions ${update} WHERE title = @edited AND time = @time AND id = @revision`).run(row);
}

/** The time up to which every alert has been given, and the titles that were looked up for that. */
export interface WatchState {
  until: string;
  titles: string[];
}

export function loadWatchState(file: ResultsFile): WatchState | undefined {
  const row = file.prepare<{ until: string; titles: string }>('SELECT * FROM watch').get();
  return row && { until: row.until, titles: JSON.parse(row.titles) };
}

export function saveWatchState(file: WritableFile, { until, titles }: WatchState): void {
  file.insert('watch', { rowid: 1, until, titles: JSON.stringify(titles) }, 'REPLACE');
}
