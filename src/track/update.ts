import { existsSync } from 'node:fs';
import { getWalkPath } from '../dataset/paths.js';
import { PhiloError } from '../errors.js';
import { formatCount } from '../format.js';
import { history } from '../history/history.js';
import { findAlerts } from '../history/watch.js';
import type { MeasureOptions } from '../measure/measurer.js';
import { refresh } from '../measure/refresh.js';
import { walk } from '../measure/walk.js';
import { parseWiki, SAMPLE } from '../sources/spec.js';
import { findFirstDrawTime } from '../store/draws.js';
import { loadHistory } from '../store/history.js';
import { ResultsFile } from '../store/results-file.js';

export interface UpdateOptions extends MeasureOptions {
  wiki: string;
  count?: number;
  minShare: number;
  /** An ISO time. */
  since?: string;
}

export interface WikiUpdate {
  wiki: string;
  /** Undefined if the wiki has no readable file. */
  db?: string;
  /** The first failure. */
  error?: PhiloError;
  alerts?: Awaited<ReturnType<typeof findAlerts>>;
}

/** Measures one wiki, fills in its past, and finds its new changes. An expected failure is returned, not thrown. */
export async function updateWiki(options: UpdateOptions): Promise<WikiUpdate> {
  const update: WikiUpdate = { wiki: options.wiki };
  const attempt = async (step: () => Promise<unknown>): Promise<void> => {
    try {
      await step();
    } catch (error) {
      if (options.signal?.aborted || !(error instanceof PhiloError)) throw error;
      update.error ??= error;
    }
  };
  let isFirstRun = false;
  await attempt(() => {
    isFirstRun = !existsSync(getWalkPath(options));
    return measure(options);
  });
  await attempt(async () => {
    using file = ResultsFile.openIfExists(getWalkPath(options));
    update.db = file?.path;
  });
  // A page that can't be read must not suppress the alerts, but a wiki that is down gets no further requests.
  if (update.db === undefined || (update.error && update.error.code !== 'incomplete')) return update;
  const fileOptions = { ...options, db: update.db, onProgress: undefined };
  await attempt(() => fillInPast(fileOptions));
  // The first run only sets the baseline. The next one looks for edits from its first request on, so none is missed.
  if (parseWiki(options.wiki).kind === 'live' && !isFirstRun)
    await attempt(async () => (update.alerts = await findAlerts(fileOptions)));
  return update;
}

/** Draws the starts, or resumes that draw. Once it is finished, measures the same starts again. */
async function measure(options: UpdateOptions): Promise<void> {
  const drawnAt = readFile(getWalkPath(options), findFirstDrawTime);
  if (drawnAt) options.onNotice?.(`Measuring the starts that were drawn on ${drawnAt.slice(0, 10)}.`);
  const seed = isSample(options) ? 1 : undefined;
  const { complete, failures } = await (drawnAt ? refresh(options) : walk({ ...options, seed }));
  if (complete) return;
  const [first] = failures;
  const message = first
    ? `${formatCount(failures.length, 'page')} could not be read, such as "${first.title}": ${first.reason}`
    : 'The measurement could not be finished.';
  throw new PhiloError(message, { code: 'incomplete', hint: 'The next run tries again.' });
}

/** Reconstructs the share back to `since`, unless an earlier run has. The sample gets its whole made-up past. */
async function fillInPast(options: UpdateOptions & { db: string; onProgress: undefined }): Promise<void> {
  const { db, since } = options;
  if (since === undefined && !isSample(options)) return;
  const stored = readFile(db, loadHistory);
  const storedSince = stored?.pending.length === 0 ? stored.reconstructed?.since : undefined;
  if (storedSince && storedSince <= (since ?? storedSince)) return;
  const { failure } = await history(options);
  options.signal?.throwIfAborted();
  if (failure) throw new PhiloError(failure, { hint: 'The next run continues to fill in the past.' });
}

const isSample = ({ wiki }: UpdateOptions): boolean => parseWiki(wiki).id === SAMPLE;

function readFile<Result>(path: string, read: (file: ResultsFile) => Result): Result | undefined {
  using file = ResultsFile.openIfExists(path);
  return file ? read(file) : undefined;
}
