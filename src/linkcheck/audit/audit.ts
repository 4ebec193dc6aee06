import { openClient } from '../../dataset/client.js';
import { UsageError } from '../../errors.js';
import type { ClientOptions, HttpClient } from '../../http/client.js';
import { getTimestamp } from '../../http/clock.js';
import { Connection } from '../../sources/mediawiki/connection.js';
import { discoverWiki, type LiveWiki } from '../../sources/mediawiki/discover.js';
import { isWebLink, listExternalLinks, type PageLinks } from '../../sources/mediawiki/external-links.js';
import { parseWiki } from '../../sources/spec.js';
import { resolveLink } from '../sites.js';
import { type LinkRow, LinkStore } from '../store.js';
import { Auditor } from './auditor.js';
import { readDumpFile, serializeDump } from './dump-file.js';
import { collectFindings, type Findings, writeResults } from './report.js';
import { replaceFile, requireWritable } from './result-files.js';

const DEFAULT_RECHECK_DAYS = 30;
const AUDIT_DEFAULTS = {
  /** Between two requests to one host. */
  waitSeconds: 10,
  db: 'data/audit.sqlite',
  dumpFile: 'dump.json',
  resultBrokenFile: 'result_broken.mediawiki',
  resultNohttpsFile: 'result_nohttps.mediawiki',
  resultUnverifiedFile: 'result_unverified.mediawiki',
};

export interface AuditOptions extends Partial<typeof AUDIT_DEFAULTS>, ClientOptions {
  /** A language code or a wiki's URL. */
  wiki?: string;
  /** Take the links from this file, not from the wiki's API. */
  fromDumpFile?: string;
  /** The namespaces whose pages are audited: names, numbers or `all`. Default: the articles. */
  namespaces?: readonly (string | number)[];
  /** Links that were ok are checked again after this many days. Default 30. */
  recheckAfterDays?: number;
  /** For an audit that must pass: unless `recheckAfterDays` is given, no verdict of an earlier run is used. */
  failOnBroken?: boolean;
  timeoutSeconds?: number;
  allowPrivate?: boolean;
  onPlan?: (plan: AuditPlan) => void;
  onProgress?: (checkedCount: number, total: number) => void;
}

export interface AuditPlan {
  links: number;
  unique: number;
  /** Links that have no verdict recent enough. */
  toCheck: number;
  /** Links whose verdict is taken from an earlier run. */
  remembered: number;
  expectedSeconds: number;
}

export interface AuditReport extends AuditPlan, Findings {
  /** The titles of the pages classified as translations, and how many links are not web links, such as `mailto:`. */
  leftOut: { translations: string[]; otherLinks: number };
  /** Whether at least one link is ok, and none is broken. */
  passed: boolean;
}

type ResolvedOptions = AuditOptions & typeof AUDIT_DEFAULTS & { liveWiki?: LiveWiki };

/**
 * Checks a wiki's external links, writes the lists of broken ones and of those that could use https, and returns the
 * findings. Throws a UsageError for bad options, and a PhiloError if the wiki or a file can't be used.
 */
export async function audit(options: AuditOptions): Promise<AuditReport> {
  const resolved: ResolvedOptions = {
    ...AUDIT_DEFAULTS,
    ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)),
  };
  const { fromDumpFile, dumpFile, db, resultBrokenFile, resultNohttpsFile, resultUnverifiedFile } = resolved;
  const results = [resultBrokenFile, resultNohttpsFile, resultUnverifiedFile];
  requireWritable(fromDumpFile ? results : [...results, dumpFile], fromDumpFile ? [fromDumpFile, db] : [db]);
  if (fromDumpFile && options.namespaces)
    throw new UsageError("A dump file can't be filtered by namespace.", {
      hint: (option) => `Give ${option('namespaces')} or ${option('fromDumpFile')}, not both.`,
    });
  using client = openClient(options);
  const dump = fromDumpFile === undefined ? undefined : { pages: readDumpFile(fromDumpFile), translations: [] };
  const wiki = options.wiki === undefined ? undefined : await findWiki(client, options.wiki);
  const source = dump ?? (wiki && (await listExternalLinks(wiki.api, options.namespaces ?? [0])));
  if (!source)
    throw new UsageError('There is no wiki to audit.', {
      hint: (option) => `Name the wiki with ${option('wiki')}, or a file of its links with ${option('fromDumpFile')}.`,
    });
  const pages = source.pages
    .map(([title, urls]): PageLinks[number] => [title, urls.filter(isWebLink)])
    .filter(([, urls]) => urls.length > 0);
  using store = new LinkStore(db, 'exclusive');
  if (!dump) replaceFile(dumpFile, serializeDump(pages));
  const report = await auditPages(pages, client, store, { ...resolved, liveWiki: wiki });
  const otherLinks = source.pages.reduce((sum, [, urls]) => sum + urls.length, 0) - report.links;
  const passed = report.counts.ok > 0 && report.counts.broken === 0;
  return { ...report, leftOut: { translations: source.translations, otherLinks }, passed };
}

function findWiki(client: HttpClient, input: string): Promise<LiveWiki> {
  const spec = parseWiki(input);
  if (spec.kind !== 'live')
    throw new UsageError('An audit needs a live wiki.', {
      hint: (option) => `Give a language code or a wiki's URL with ${option('wiki')}.`,
    });
  return discoverWiki(new Connection(client), client.extractCredentials(spec.url));
}

/** Links that differ only in fragment have one key. */
const getLinkKey = (link: string): string => resolveLink(link.startsWith('//') ? `https:${link}` : link)?.href ?? link;

async function auditPages(
  pages: PageLinks,
  client: HttpClient,
  store: LinkStore,
  resolved: ResolvedOptions,
): Promise<AuditPlan & Findings> {
  const now = getTimestamp(client.clock);
  const startedAt = store.beginAudit(now);
  // The stopped run may have just sent a request.
  if (startedAt < now) await client.clock.sleep(resolved.waitSeconds * 1000, client.signal);
  const links = pages.flatMap(([title, urls]) => urls.map((url) => ({ title, key: getLinkKey(url) })));
  const titles = new Map<string, Set<string>>();
  for (const { title, key } of links) titles.getOrInsert(key, new Set()).add(title);
  const unique = [...titles.keys()];
  const plan = await checkLinks(links.length, unique, startedAt, client, store, resolved);
  const rows = new Map(unique.flatMap((key) => store.findLink(key) ?? []).map((row) => [row.url, row]));
  writeResults(pages, (link) => rows.get(getLinkKey(link)), startedAt, resolved);
  const findings = collectFindings([...rows.values()], titles, startedAt, store.getLastAuditEnd());
  store.finishAudit(getTimestamp(client.clock));
  return { ...plan, ...findings };
}

async function checkLinks(
  linkCount: number,
  unique: readonly string[],
  startedAt: string,
  client: HttpClient,
  store: LinkStore,
  resolved: ResolvedOptions,
): Promise<AuditPlan> {
  const { failOnBroken, recheckAfterDays } = resolved;
  const canReuse = !failOnBroken || recheckAfterDays !== undefined;
  const minCheckTime = client.clock.now() - (recheckAfterDays ?? DEFAULT_RECHECK_DAYS) * 86_400_000;
  const isReusable = (row: LinkRow | undefined): boolean =>
    canReuse &&
    row !== undefined &&
    row.verdict !== 'skipped' &&
    (row.checked_at >= startedAt || (row.verdict === 'ok' && Date.parse(row.checked_at) > minCheckTime));
  const due = new Set(unique.filter((key) => !isReusable(store.findLink(key))));
  const httpsDue = unique.filter((key) => !due.has(key) && store.findLink(key)?.https === null);
  let checkedCount = 0;
  const auditor = new Auditor(client, store, {
    ...resolved,
    wiki: resolved.liveWiki,
    onChecked: () => resolved.onProgress?.(++checkedCount, due.size),
  });
  const plan = {
    links: linkCount,
    unique: unique.length,
    toCheck: due.size,
    remembered: unique.length - due.size,
    expectedSeconds: auditor.prepare([...due], httpsDue),
  };
  resolved.onPlan?.(plan);
  await auditor.run();
  return plan;
}
