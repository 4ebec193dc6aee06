import { isHttp, resolveLink } from '../sites.js';
import { hasAnchor } from './anchors.js';
import type { ParsedPage } from './page-links.js';
import { type CrawlScope, getUrlPattern } from './scope.js';
import type { Sitemap } from './sitemap.js';
import type { CrawlEntry, CrawlState, Route, StoredLink } from './state.js';
import type { StaticSite } from './static-site.js';

export interface LinkOptions {
  fragments?: boolean;
  /** Keep the text of each link that is not ok, for `linkTexts` in the report. */
  linkTexts?: boolean;
}

/** Called for each new URL. Returns its entry, unless it is only counted. `url` is null if it is invalid. */
type OnNewUrl = (route: Route, url: URL | null) => CrawlEntry | undefined;

/** One page's links to one target. */
interface TargetLinks {
  text: string;
  fragments: string[];
  texts: string[];
}

function toLink([{ id }, { text, fragments, texts }]: [CrawlEntry, TargetLinks]): StoredLink {
  // The empty last line makes even a single fragment a new string, and not a slice that keeps its page in memory.
  if (fragments.length > 0) return [id, text, [...fragments, ''].join('\n'), texts.join('\n')];
  return text ? [id, text] : id;
}

/** Resolves the links of pages and sitemaps, and records the referrers of each in the crawl's state. */
export class LinkRecorder {
  constructor(
    private readonly state: CrawlState,
    private readonly scope: CrawlScope,
    private readonly staticSite: StaticSite | undefined,
    private readonly options: LinkOptions,
    private readonly onNewUrl: OnNewUrl,
  ) {}

  addPage(from: CrawlEntry, { base, links, getLinkText }: ParsedPage): void {
    const pattern = getUrlPattern(from.url);
    const createRoute = (url: string): Route => {
      return { url, depth: from.depth + 1, series: getUrlPattern(url) === pattern ? from.series + 1 : 1 };
    };
    const getText = this.options.linkTexts ? getLinkText : undefined;
    // An index may have thousands of links to a few pages, and those need parsing only once.
    const targets = new Map<string, CrawlEntry | null>();
    const linksByTarget = new Map<CrawlEntry, TargetLinks>();
    links.forEach((link, index) => {
      const fragmentOffset = link.indexOf('#') + 1;
      const baseHref = fragmentOffset > 0 ? link.slice(0, fragmentOffset) : link;
      let target = targets.get(baseHref);
      if (target === undefined) {
        target = this.resolveEntry(baseHref, base, createRoute) ?? null;
        targets.set(baseHref, target);
      }
      if (!target) return;
      const targetLinks = linksByTarget.getOrInsertComputed(target, () => ({ text: '', fragments: [], texts: [] }));
      if (getText && target.verdict !== 'ok') targetLinks.text ||= getText(index);
      const fragment = fragmentOffset > 0 && this.options.fragments ? link.slice(fragmentOffset).trimEnd() : '';
      if (!mayBeMissing(target, fragment)) return;
      targetLinks.fragments.push(fragment.replace(/[\t\r\n]/g, ''));
      if (getText) targetLinks.texts.push(getText(index));
    });
    this.state.apply(['links', from.id, Array.from(linksByTarget, toLink)]);
  }

  /** The pages that a sitemap lists are at depth 0, like the start. */
  addSitemap(from: CrawlEntry, { isIndex, links }: Sitemap): void {
    const base = new URL(from.url);
    const createRoute = (url: string): Route => ({ url, depth: 0, series: 1, required: isIndex });
    const listed = links.filter((link) => isIndex || this.scope.isWithin(resolveLink(link, base) ?? base));
    const ids = listed.flatMap((link) => this.resolveEntry(link, base, createRoute, isIndex)?.id ?? []);
    this.state.apply(['links', from.id, [...new Set(ids)]]);
  }

  private resolveEntry(
    link: string,
    base: URL,
    createRoute: (url: string) => Route,
    isRequired = false,
  ): CrawlEntry | undefined {
    // Most links are to known pages, in normalized form, so they need no parsing.
    const exact = this.state.get(link[0] === '/' && link[1] !== '/' ? base.origin + link : link);
    if (exact) return exact;
    const resolved = resolveLink(link, base);
    if (resolved && !isHttp(resolved)) return undefined;
    const url = resolved && this.staticSite?.contains(resolved) ? this.staticSite.resolveUrl(resolved) : resolved;
    const href = url?.href ?? structuredClone(link.trim());
    const known = this.state.get(href);
    if (known) return known;
    return url && !isRequired && this.scope.isIgnoredExternal(url) ? undefined : this.onNewUrl(createRoute(href), url);
  }
}

/** Whether a fragment may yet turn out to name no anchor. A skipped page may be read on resuming. */
function mayBeMissing({ anchors, verdict, redirectsTo }: CrawlEntry, fragment: string): boolean {
  if (fragment === '') return false;
  return anchors
    ? !hasAnchor(anchors, fragment)
    : verdict === null || verdict === 'skipped' || redirectsTo !== undefined;
}
