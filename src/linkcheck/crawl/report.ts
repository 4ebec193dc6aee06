import { formatCount, formatInteger } from '../../format.js';
import { createSkipped, type LinkStatus, type Verdict } from '../verdicts.js';
import { hasAnchor } from './anchors.js';
import type { CrawlScope } from './scope.js';
import type { CrawlStart } from './start.js';
import { addReferrer, type CrawlEntry, type CrawlState, type Referrers } from './state.js';

export interface CrawledUrl extends Referrers {
  url: string;
  /** Null without a response. */
  status: number | null;
  verdict: Verdict;
  reason: string | null;
  redirectsTo?: string;
}

const NO_SUCH_ANCHOR: LinkStatus = { verdict: 'broken', reason: 'no such anchor' };

export function toCrawledUrl(entry: CrawlEntry, start: CrawlStart): CrawledUrl {
  const { url, status, verdict, reason, redirectsTo } = entry;
  return {
    url: start.toDisplayUrl(url),
    status,
    verdict: verdict ?? 'skipped',
    reason: verdict ? reason : 'the crawl was stopped first',
    ...toReferrers(entry, start),
    ...(redirectsTo && { redirectsTo: start.toDisplayUrl(redirectsTo) }),
  };
}

function toReferrers({ referrers, referrerCount, linkTexts }: Referrers, start: CrawlStart): Referrers {
  return {
    referrers: start.staticSite ? referrers.map(start.toDisplayUrl) : referrers,
    referrerCount,
    ...(linkTexts && { linkTexts: referrers.map((_, index) => linkTexts[index] ?? '') }),
  };
}

/** A row for each fragment that names no anchor on the page where its link ends. It is broken, unless excluded. */
export function listMissingAnchors(state: CrawlState, start: CrawlStart, scope: CrawlScope): CrawledUrl[] {
  return state.entries.flatMap((entry) => {
    if (!entry.fragmentLinks?.length) return [];
    const chain = state.getRedirectChain(entry);
    const { anchors, status } = chain[chain.length - 1];
    if (!anchors || chain.some(({ replacesFragment }) => replacesFragment)) return [];
    return Array.from(groupMissingFragments(entry, anchors), ([fragment, referrers]): CrawledUrl => {
      const url = `${entry.url}#${fragment}`;
      const isExcluded = scope.isExcluded(url) || chain.some((step) => scope.isExcluded(step.url));
      const { verdict, reason } = isExcluded ? createSkipped('excluded') : NO_SUCH_ANCHOR;
      return { url: start.toDisplayUrl(url), status, verdict, reason, ...toReferrers(referrers, start) };
    });
  });
}

function groupMissingFragments(
  { fragmentLinks = [] }: CrawlEntry,
  anchors: ReadonlySet<string>,
): Map<string, Referrers> {
  const missing = new Map<string, Referrers>();
  for (const { from, fragments, texts } of fragmentLinks) {
    const textLines = texts.split('\n');
    for (const [fragment, text] of new Map(fragments.split('\n').map((line, index) => [line, textLines[index]]))) {
      if (hasAnchor(anchors, fragment)) continue;
      const referrers = missing.getOrInsertComputed(fragment, () => ({ referrers: [], referrerCount: 0 }));
      addReferrer(referrers, from, text);
    }
  }
  return missing;
}

/** A sentence for each reason why a finished crawl has not checked all that it was asked to. */
export function listIncompleteCauses(
  state: CrawlState,
  start: CrawlStart,
  scope: CrawlScope,
  within?: string,
): string[] {
  const { entries } = state;
  const unread = entries
    .filter(({ required }) => required)
    .flatMap((entry) => explainUnread(entry, state, start, scope));
  if (
    entries[0]?.required &&
    unread.length > 0 &&
    !state.getRedirectChain(entries[0]).some(({ readAs }) => readAs === 'sitemap')
  )
    return unread;
  const causes = [...unread, ...scope.capsReached];
  const unreadPages = entries.filter(({ readAs, url }) => readAs === 'failed' && !scope.isExcluded(url));
  if (unreadPages.length > 0) {
    const example = `${start.toDisplayUrl(unreadPages[0].url)} (${unreadPages[0].reason})`;
    const others = unreadPages.length > 1 ? ` and ${formatInteger(unreadPages.length - 1)} more` : '';
    causes.push(
      `The links of ${formatCount(unreadPages.length, 'unreadable page')} were not checked: ${example}${others}.`,
    );
  }
  if (causes.length > 0 || entries.some(({ readAs, url }) => readAs === 'page' && scope.isWithin(new URL(url))))
    return causes;
  const location = within ? `under ${scope.formatOption('within')} ${within}` : 'of this site';
  return [`${start.toDisplayUrl(start.url.href)} leads to no page ${location} that could be read.`];
}

function explainUnread(entry: CrawlEntry, state: CrawlState, start: CrawlStart, scope: CrawlScope): string[] {
  const end = state.getRedirectChain(entry).at(-1) ?? entry;
  const isStart = entry.id === 0;
  // A default cap has a sentence of its own.
  const isOutOfScope = end.reason === 'excluded' || end.isOutOfScope;
  if (end.readAs === 'sitemap' || (isStart ? end.readAs === 'page' : isOutOfScope)) return [];
  const subject = `The ${isStart ? 'start' : 'sitemap'} ${start.toDisplayUrl(entry.url)}`;
  if (isStart && !scope.isOnSite(new URL(end.url)))
    return [`${subject} redirects to another site. To check that site, crawl ${end.url}`];
  if (end.reason || (end.status ?? 0) >= 300)
    return [`${subject} could not be read: ${end.reason ?? `HTTP ${end.status}`}.`];
  return [`${subject} is ${isStart ? 'neither an HTML page nor' : 'not'} a complete XML sitemap.`];
}
