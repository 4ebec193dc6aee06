import type { PageLinks } from '../../sources/mediawiki/external-links.js';
import type { LinkRow } from '../store.js';
import type { Verdict } from '../verdicts.js';
import { formatResults, replaceFile } from './result-files.js';

export interface ResultFiles {
  resultBrokenFile: string;
  resultNohttpsFile: string;
  resultUnverifiedFile: string;
}

export interface AuditedLink {
  url: string;
  verdict: Verdict;
  reason: string | null;
  detail: string | null;
  /** Set if an earlier run found it broken too. */
  brokenSince: string | null;
  /** The titles of the pages that have it. */
  pages: string[];
}

export interface Findings {
  counts: Record<Verdict | 'httpsAvailable', number>;
  /** Every link that is not ok. */
  problems: AuditedLink[];
  /** What has broken, and what works again, since the last finished audit. Null if there was none. */
  changes: { since: string; broke: AuditedLink[]; healed: AuditedLink[] } | null;
}

export function writeResults(
  pages: PageLinks,
  findRow: (link: string) => LinkRow | undefined,
  startedAt: string,
  files: ResultFiles,
): void {
  const write = (path: string, getNote: (row: LinkRow) => string | null): void => {
    const getLinkNote = (link: string): string | null => {
      const row = findRow(link);
      return row ? getNote(row) : null;
    };
    replaceFile(path, formatResults(pages, getLinkNote));
  };
  const formatSince = ({ broken_since: time }: LinkRow): string =>
    time && time.slice(0, 10) < startedAt.slice(0, 10) ? ` (broken since ${time.slice(0, 10)})` : '';
  write(files.resultBrokenFile, (row) => (row.verdict === 'broken' ? row.reason + formatSince(row) : null));
  write(files.resultUnverifiedFile, (row) => (row.verdict === 'unverified' ? row.reason : null));
  write(files.resultNohttpsFile, (row) => row.https);
}

/** `since` is when the previous audit ended. */
export function collectFindings(
  rows: readonly LinkRow[],
  titlesByUrl: ReadonlyMap<string, Iterable<string>>,
  startedAt: string,
  since: string | null,
): Findings {
  const counts = { ok: 0, broken: 0, unverified: 0, skipped: 0, httpsAvailable: 0 };
  for (const { verdict, https } of rows) {
    counts[verdict]++;
    if (https) counts.httpsAvailable++;
  }
  const listLinks = (predicate: (row: LinkRow) => boolean): AuditedLink[] =>
    rows.filter(predicate).map(({ url, verdict, reason, detail, broken_since: time }) => {
      const pages = [...(titlesByUrl.get(url) ?? [])];
      return { url, verdict, reason, detail, brokenSince: time && time < startedAt ? time : null, pages };
    });
  const changes = since && {
    since,
    broke: listLinks((row) => row.verdict === 'broken' && (row.broken_since ?? '') > since),
    healed: listLinks((row) => row.verdict === 'ok' && (row.healed_at ?? '') > since),
  };
  return { counts, problems: listLinks(({ verdict }) => verdict !== 'ok'), changes: changes || null };
}
