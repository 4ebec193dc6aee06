import { openDataset } from '../../dataset/dataset.js';
import { GraphAnalysis } from '../../graph/analysis.js';
import { NO_TARGET } from '../../graph/outcomes.js';
import { computeStats, type Loop, rankLoops, type Stats } from '../../graph/summary.js';
import type { History } from '../../graph/timeline.js';
import { analyzeFile, type StudyOptions } from '../../research/analysis.js';
import { loadHistory } from '../../store/history.js';
import type { Site } from '../../titles/titles.js';
import { findLicence, formatCredit, type Licence } from '../view/credit.js';

/** What the overview shows of one results file. */
export interface OverviewEntry {
  /** The directory of its report, relative to the overview. */
  directory: string;
  name: string;
  /** The wiki's language code. */
  language: string;
  stats: Stats;
  /** The loop in which the most walks end if they continue past the target. */
  mainCycle?: Loop;
  /** Null if the file has none for these starts and this target. */
  history: History | null;
  credit: string;
  licence: Licence | null;
  /** Set if the last attempt to measure the wiki failed. */
  isStale?: boolean;
}

/** Reads the measurement that `options` select, with the changes of `options.minShare` points or more. */
export function readOverviewEntry(options: StudyOptions & { minShare?: number }, directory: string): OverviewEntry {
  using dataset = openDataset(options, 'read');
  const { file } = dataset;
  const { site, target } = file.metadata;
  const analysis = analyzeFile(file, options);
  const stats = computeStats(analysis);
  return {
    directory,
    name: formatWikiName(stats.wiki, site),
    language: site.language,
    stats,
    mainCycle: rankLoops(new GraphAnalysis(analysis.graph, analysis.target, NO_TARGET), 1)[0],
    history: stats.basis === 'random' && analysis.target === target ? loadHistory(file, options.minShare) : null,
    credit: formatCredit(analysis.graph.origin, site),
    licence: findLicence(stats.wikiName, site),
  };
}

/** The editions of a Wikimedia project share one name, so they are named by their language: "Dutch Wikipedia". */
function formatWikiName(wiki: string, { name, language, articleUrl }: Site): string {
  if (wiki === 'sample') return 'Sample wiki';
  const [, edition, project] = /^https?:\/\/([a-z-]+)\.(wik(?!imedia|idata)[a-z]+)\.org\//.exec(articleUrl) ?? [];
  const languageName = edition === 'simple' ? 'Simple English' : getLanguageName(language);
  if (!project) return languageName && language !== 'en' ? `${name} (${languageName})` : name;
  return `${languageName ?? edition} ${project[0].toUpperCase()}${project.slice(1)}`;
}

function getLanguageName(code: string): string | undefined {
  try {
    return new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(code);
  } catch {
    // Some of MediaWiki's codes are not valid language tags.
    return undefined;
  }
}
