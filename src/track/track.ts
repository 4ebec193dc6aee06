import { runConcurrently } from '../concurrency.js';
import { openClient } from '../dataset/client.js';
import { parseDate } from '../dates.js';
import { type PhiloError, UsageError } from '../errors.js';
import { OutputDirectory } from '../explorer/report/directory.js';
import type { HistoryEvent } from '../graph/timeline.js';
import { resolveMinShare } from '../history/span.js';
import { getTimestamp, systemClock } from '../http/clock.js';
import type { MeasureOptions } from '../measure/measurer.js';
import type { WalkProgress } from '../measure/progress.js';
import { parseWiki } from '../sources/spec.js';
import { renderSite } from './site.js';
import { updateWiki, type WikiUpdate } from './update.js';

const DEFAULT_OUTPUT_DIRECTORY = 'site';
/** Wikimedia's wikis share their rate limits. A few at once use these fully while one waits for a response. */
const WIKI_CONCURRENCY = 3;

export interface TrackOptions extends Omit<MeasureOptions, 'wiki' | 'db' | 'maxAgeHours' | 'onProgress'> {
  /** The number of random starts that a wiki's first run draws. Default 500. */
  count?: number;
  /** The site's directory. Default `site`. */
  out?: string;
  /** A change is published, and is an alert, if it moves the share by this many percentage points. Default 5. */
  minShare?: number;
  /** A day or a time, in UTC: fill in the share and its changes back to then. */
  since?: string;
  /** The URL at which the site is published. It makes the feed's links absolute. */
  baseUrl?: string;
  /** Called for each new change. Unless it returns or resolves, the next run reports the change again. */
  onAlert?: (event: HistoryEvent, wiki: string) => unknown;
  /** Called as soon as a wiki has failed. */
  onFailure?: (error: PhiloError, wiki: string) => void;
  onProgress?: (progress: WalkProgress, wiki: string) => void;
}

export interface TrackReport {
  out: string;
  /** In the order of the arguments. `db` is null if there is no file yet, and `alerts` are the new changes. */
  wikis: { wiki: string; db: string | null; error: PhiloError | null; alerts: HistoryEvent[] }[];
}

/**
 * Measures each wiki, publishes the site, and reports the new changes. A wiki that fails is listed with its error, and
 * keeps its last figure. Throws a UsageError for invalid options, and a PhiloError if the site can't be written.
 */
export async function track(wikis: readonly string[], options: TrackOptions = {}): Promise<TrackReport> {
  const { out = DEFAULT_OUTPUT_DIRECTORY, clock = systemClock, signal, onNotice, onProgress, onFailure } = options;
  const minShare = resolveMinShare(options);
  const baseUrl = options.baseUrl === undefined ? undefined : parseBaseUrl(options.baseUrl);
  const since = options.since === undefined ? undefined : parseDate(options.since, 'start');
  if (since && since >= getTimestamp(clock)) throw new UsageError(`${options.since} is not in the past.`);
  const specs = wikis.map(parseWiki);
  if (specs.length === 0) throw new UsageError('There is no wiki to track.');
  rejectDuplicates(specs.map(({ id }) => id));
  // An invalid contact is one usage error, not a failure of each wiki.
  openClient(options).close();
  // Its lock keeps a second run out from the start.
  using directory = new OutputDirectory(out);
  const needsContact = specs.some(({ kind }) => kind === 'live');
  const contact = options.contact ?? (needsContact ? await options.askForContact?.() : undefined);

  const updates: WikiUpdate[] = [];
  const updateInTurn = async (indexes: number[]): Promise<void> => {
    for (const index of indexes) {
      const { name } = specs[index];
      updates[index] = await updateWiki({
        ...options,
        ...{ wiki: wikis[index], minShare, since, contact, askForContact: undefined },
        onNotice: (message) => onNotice?.(`${name}: ${message}`),
        onProgress: (progress) => onProgress?.(progress, name),
      });
      if (updates[index].error) onFailure?.(updates[index].error, name);
    }
  };
  // Wikis of one name would race for one file name.
  const groups = Map.groupBy(specs.keys(), (index) => specs[index].name);
  await runConcurrently(groups.values(), updateInTurn, WIKI_CONCURRENCY, signal);
  rejectDuplicates(updates.flatMap(({ db }) => db ?? []));

  try {
    for (const [name, content] of renderSite(updates, { minShare, baseUrl, now: getTimestamp(clock) }))
      directory.write(name, content);
    directory.commit();
  } finally {
    for (const [index, { alerts }] of updates.entries()) {
      for (const event of alerts?.events ?? []) await options.onAlert?.(event, specs[index].name);
      alerts?.acknowledge();
    }
  }
  const toResult = ({ wiki, db, error, alerts }: WikiUpdate) => ({
    wiki,
    db: db ?? null,
    error: error ?? null,
    alerts: alerts?.events ?? [],
  });
  return { out, wikis: updates.map(toResult) };
}

function parseBaseUrl(input: string): string {
  const url = URL.parse(input);
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/(index\.html)?$|$/, '/');
  throw new UsageError(`"${input}" is not an http or https URL.`);
}

function rejectDuplicates(names: readonly string[]): void {
  const duplicate = names.find((name, index) => names.indexOf(name) < index);
  if (duplicate) throw new UsageError(`Two arguments name one wiki: ${duplicate}.`);
}
