import { formatRuleForFileName, getDefaultPath } from '../dataset/paths.js';
import { formatCount, formatInteger } from '../format.js';
import type { Scope } from '../graph/link-graph.js';
import { DEFAULT_RULE, type Rule } from '../rule/terms.js';
import type { ScanResult } from '../sources/dump-scan.js';
import { getWikiName, SAMPLE } from '../sources/spec.js';
import { detectLowCoverage } from '../sources/xml/parts.js';
import { addFileSuffix, type ExistingCensus, formatDateSuffix, readExistingCensus } from '../store/census-file.js';
import type { Site } from '../titles/titles.js';
import type { Inputs } from './download.js';
import type { PageTable } from './page-table.js';

/** Decides whether a census covers its whole wiki, and so which file it may be written to. */

/** A wiki does not lose a larger share of its articles between two dumps. */
const MAX_SHRINKAGE = 0.1;

/** A scanned dump. */
export interface Dump extends ScanResult, Pick<Inputs, 'files' | 'completeness'> {
  table: PageTable;
  articleCount: number;
}

interface OutputRequest {
  rule: Rule;
  db?: string;
  /** The date of the wiki's state. */
  date: string;
  whole?: boolean;
}

/** What a census records as its wiki. */
export const getWikiId = ({ articleUrl }: Site): string =>
  articleUrl.startsWith('https://sample.invalid/') ? SAMPLE : articleUrl.replace('$1', '');

/** `notice` explains the result to the user. */
export function detectScope(dump: Dump, request: OutputRequest): { scope: Scope | null; notice?: string } {
  if (dump.selection !== null) {
    const notice = "This is a selection. Links that leave it are plain text, so its first links are not the wiki's.";
    return { scope: 'selection', notice };
  }
  if (request.whole || dump.absentIsUnknown) return { scope: null };
  const reason = findPieceEvidence(dump, request);
  if (reason) return { scope: 'piece', notice: `This is a piece of the wiki: ${reason}.` };
  const lastPart = dump.completeness.is === 'unknown' ? dump.completeness.lastPart : undefined;
  const notice = lastPart && `The last part read was ${lastPart}. If the set has more, this is not the whole wiki.`;
  return { scope: null, notice };
}

function findPieceEvidence(dump: Dump, request: OutputRequest): string | undefined {
  const { completeness } = dump;
  if (completeness.is !== 'unknown') return completeness.is === 'piece' ? completeness.reason : undefined;
  const coverage = detectLowCoverage((linksPerArticle) => dump.table.measureLinkCoverage(linksPerArticle));
  if (coverage) {
    const absentCount = formatInteger(coverage.linkCount - coverage.presentCount);
    return `${absentCount} of its articles' first ${formatCount(coverage.linkCount, 'link')} lead to pages that it lacks`;
  }
  if (completeness.lastPart === undefined && dump.files[0].size !== null) return undefined;
  const existing = readExistingCensus(getPath(dump, request), { rule: request.rule, wiki: getWikiId(dump.site) });
  if (existing?.date !== request.date || dump.articleCount >= existing.articleCount) return undefined;
  return `an earlier census of the same dump has ${formatCount(existing.articleCount, 'article')}`;
}

interface Output {
  db: string;
  /** The census in the requested file. */
  existing?: ExistingCensus;
  /** Set if `db` is not the requested file, because that holds a larger census. */
  conflict?: string;
}

export function chooseOutput(dump: Dump, scope: Scope | null, request: OutputRequest): Output {
  const { completeness, selection, articleCount } = dump;
  const partLabel = scope && completeness.is === 'piece' ? completeness.label : null;
  const db = getPath(dump, request, partLabel, selection ?? scope);
  const existing = readExistingCensus(db, { rule: request.rule, wiki: getWikiId(dump.site) });
  if (!existing || request.whole) return { db, existing };
  const narrowerScope = existing.scope ? null : scope;
  if (!narrowerScope && articleCount >= existing.articleCount * (1 - MAX_SHRINKAGE)) return { db, existing };
  const otherPath = addFileSuffix(db, narrowerScope ?? 'smaller');
  const conflict = `${db} holds a census of ${formatCount(existing.articleCount, 'article')}, which a ${scope ?? 'census'} of ${formatInteger(articleCount)} must not replace. The new one is in ${otherPath}.`;
  return { db: otherPath, existing, conflict };
}

function getPath({ site }: Dump, { db, rule, date }: OutputRequest, ...suffixes: (string | null)[]): string {
  if (db !== undefined) return db;
  const wiki = getWikiId(site);
  const wikiName = wiki === SAMPLE ? SAMPLE : getWikiName(new URL(wiki));
  const ruleName = rule === DEFAULT_RULE ? null : formatRuleForFileName(rule);
  const name = [wikiName, 'census', formatDateSuffix(date), ruleName, ...suffixes].filter(Boolean).join('-');
  return getDefaultPath(name.replace(/[^\w.-]+/g, '-'), (other) => other.kind === 'census' && other.wiki === wiki);
}
