import { formatCount, formatInteger } from '../format.js';
import { isShareUncertain } from '../graph/headline.js';
import { loadStoredStats } from '../store/census-stats.js';
import { listUnknownLinks, type MissingTitle } from '../store/missing-titles.js';
import { ResultsFile } from '../store/results-file.js';
import type { Dump } from './output-path.js';

const MAX_TITLES_NAMED = 5;

export interface Unfinished {
  /** Whether the unfinished walks could move the share by more than a percentage point. */
  isSignificant: boolean;
  /** Names the titles at which most walks stop, and the cause. */
  message: string;
}

/** Explains why some walks of the census `db` have no outcome. Undefined if all have one. */
export function explainUnfinishedWalks(db: string, { leadsOnly }: Dump): Unfinished | undefined {
  using file = ResultsFile.open(db);
  const stats = loadStoredStats(file);
  if (!stats?.unfinished) return undefined;
  const { scope, asOf } = file.metadata;
  const summary = `${formatCount(stats.unfinished, 'walk')} of ${formatInteger(stats.walks + stats.unfinished)} could not be finished`;
  if (scope) {
    const message = `${summary}, because the ${scope} lacks a page on the way.`;
    return { isSignificant: false, message };
  }
  const { missingTitles, pagesWithoutText } = listUnknownLinks(file);
  const missingCause = leadsOnly
    ? "Kiwix's mini files leave out redirects to sections, but keep the links to them."
    : 'Its articles link to them, so they exist on the wiki.';
  const lines = [
    `${summary}.`,
    ...describeTitles(
      missingTitles,
      `The file lacks ${formatCount(missingTitles.length, 'linked title')}. ${missingCause}`,
    ),
    ...describeTitles(
      pagesWithoutText,
      `The file lacks the text of ${formatCount(pagesWithoutText.length, 'article')}.`,
    ),
  ];
  // The live wiki cannot show what a page was at an earlier time.
  if (asOf === null) lines.push(`To finish them from the wiki, run: philo confirm --db ${quoteArgument(db)}`);
  return { isSignificant: isShareUncertain(stats), message: lines.join('\n') };
}

const quoteArgument = (text: string): string =>
  /^[\w./:\\-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

function describeTitles(titles: readonly MissingTitle[], cause: string): string[] {
  const rows = titles.slice(0, MAX_TITLES_NAMED).filter(({ walkCount }) => walkCount > 0);
  if (rows.length === 0) return [];
  return [cause, ...rows.map(({ title, walkCount }) => `  "${title}" stops ${formatCount(walkCount, 'walk')}`)];
}
