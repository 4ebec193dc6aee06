import { decodeHTML } from 'entities/decode';
import type { PageEvent } from '../../rule/events.js';
import { readHtmlEvents } from '../../rule/html.js';
import { isInOtherNamespace, normalizeTitle, urlToTitle } from '../../titles/titles.js';
import { decodePercentEscapes } from '../../urls.js';
import { NO_ARTICLE } from '../page-batch.js';
import { isHtml, ZimContainer, type ZimEntry, type ZimItem } from './container.js';
import {
  CONTENT_START,
  FOOTER_START,
  getParagraphs,
  PLACEHOLDER,
  parseFooterLink,
  parseRefreshHref,
  stripTableContents,
} from './markup.js';
import { readZimMetadata, type ZimMetadata } from './metadata.js';

type ZimPage =
  /** `html` is null if the file lacks the article's text. */
  | { kind: 'article'; title: string; html: string | null; revision: number | null }
  /** `to` is NO_ARTICLE for a page of another namespace, an image and the like. */
  | { kind: 'redirect'; to: string }
  /** An HTML entry that is neither, such as a selection's index page. */
  | { kind: 'unclassified' };

type ReadContent = (item: ZimItem) => Promise<Buffer>;

/** The wiki in a ZIM file, as Kiwix's mwoffliner writes it. */
export class ZimWiki {
  /** The indexes of the content namespace's first entry, and of the one after its last. */
  readonly range: [number, number];

  private constructor(
    readonly container: ZimContainer,
    readonly metadata: ZimMetadata,
  ) {
    this.range = container.getContentRange();
  }

  /** Throws an InvalidDumpError if the file is damaged, or holds no wiki. */
  static async open(path: string): Promise<ZimWiki> {
    const container = ZimContainer.open(path);
    try {
      return new ZimWiki(container, await readZimMetadata(container, path));
    } catch (error) {
      container.close();
      throw error;
    }
  }

  [Symbol.dispose](): void {
    this.container.close();
  }

  /** The wiki's title for an entry; null if no page can have it. `entry.title` is only the display title. */
  getTitle({ namespace, path, title }: ZimEntry): string | null {
    if (namespace !== this.container.contentNamespace) return null;
    // With spaces, most titles take the fast path of `normalizeTitle`.
    if (!this.metadata.hasHtmlPaths) return normalizeTitle(path.replaceAll('_', ' '));
    // These paths have lost their slashes, which a matching display title restores.
    const displayTitle = getPlainText(title);
    return normalizeTitle(this.getPath(displayTitle) === path ? displayTitle : path.replace(/\.html$/, ''));
  }

  getPath(title: string): string {
    return this.metadata.hasHtmlPaths ? `${title.replace(/[ /]/g, '_')}.html` : title.replaceAll(' ', '_');
  }

  find(title: string): ZimEntry | undefined {
    return this.container.find(this.container.contentNamespace, this.getPath(title));
  }

  /** Where an entry leads, as far as the directory shows. Undefined if that depends on its content. */
  getRedirectTarget(entry: ZimEntry): string | undefined {
    if ('redirect' in entry) return this.getTitle(this.container.readEntry(entry.redirect)) ?? NO_ARTICLE;
    const isOther = !isHtml(entry) || isInOtherNamespace(this.getTitle(entry) ?? '', this.metadata.site.namespaces);
    return isOther ? NO_ARTICLE : undefined;
  }

  /** `readContent` is for callers that read pages in random order. */
  async readPage(
    entry: ZimEntry,
    readContent: ReadContent = (item) => this.container.readContent(item),
  ): Promise<ZimPage> {
    const to = this.getRedirectTarget(entry);
    if (to !== undefined || !isHtml(entry)) return { kind: 'redirect', to: to ?? NO_ARTICLE };
    const title = this.getTitle(entry);
    if (title === null) return { kind: 'unclassified' };
    const html = (await readContent(entry)).toString();
    const contentStart = html.search(CONTENT_START);
    if (contentStart < 0) {
      if (html.includes(PLACEHOLDER)) return { kind: 'article', title, html: null, revision: null };
      const href = parseRefreshHref(html);
      return href ? { kind: 'redirect', to: this.resolveHref(href, entry) ?? NO_ARTICLE } : { kind: 'unclassified' };
    }
    if (/<body[^>]*[\s"]ns-[1-9]/.test(html.slice(0, contentStart))) return { kind: 'redirect', to: NO_ARTICLE };
    const original = entry.title && entry.title !== title && (await this.findOriginal(entry, html, readContent));
    if (original) return { kind: 'redirect', to: original };
    const footerStart = html.lastIndexOf(FOOTER_START);
    const revision = parseFooterLink(html)?.revision ?? null;
    return { kind: 'article', title, html: footerStart > contentStart ? html.slice(0, footerStart) : html, revision };
  }

  readEvents(html: string, entry: ZimEntry, withTables = false): Iterable<PageEvent> {
    return readHtmlEvents(withTables ? html : stripTableContents(html), {
      site: this.metadata.site,
      title: this.getTitle(entry),
      hrefToTitle: (href) => this.resolveHref(href, entry),
    });
  }

  /**
   * Some files store a redirect as a copy of its target, under the target's title. Two articles can also share a
   * display title, so only equal text shows a copy. Returns the title of the original.
   */
  private async findOriginal(entry: ZimItem, html: string, readContent: ReadContent): Promise<string | null> {
    const original = this.find(getPlainText(entry.title));
    if (!original || original.index === entry.index || !isHtml(original)) return null;
    if ((original.title || original.path) !== entry.title) return null;
    const paragraphs = getParagraphs(html);
    const isCopy = paragraphs && paragraphs === getParagraphs((await readContent(original)).toString());
    return isCopy ? this.getTitle(original) : null;
  }

  /** The title that a link on `page` names. An href is relative to the page's path, as in `../AC/DC#History`. */
  private resolveHref(href: string, page: ZimEntry): string | null {
    if (/^(\w+:)?\/\/|^(mailto|geo|tel):/.test(href)) return urlToTitle(href, this.metadata.site);
    const [, dots, rest] = /^((?:\.\.?\/)*)([^?#]*)/.exec(href) ?? ['', '', ''];
    const directories = page.path.split('/').slice(0, -1);
    const depth = href.startsWith('/') ? -1 : directories.length - (dots.match(/\.\./g)?.length ?? 0);
    // Above the root of the page's namespace, an href starts with a namespace, as in `../A/Title`.
    const [, namespace = page.namespace, relativePath = rest] = (depth < 0 && /^\/?([A-Z-])\/(.*)/s.exec(rest)) || [];
    if (namespace !== page.namespace) return null;
    const parent = directories.slice(0, Math.max(depth, 0)).join('/');
    // `parent` is also empty for the leading slash of a title such as `/dev/null`, which is not a directory.
    const path = (parent && `${parent}/`) + decodePercentEscapes(relativePath);
    const entry = this.metadata.hasHtmlPaths ? this.container.find(namespace, path) : undefined;
    return this.getTitle(entry ?? { ...page, path, title: '' });
  }
}

const getPlainText = (displayTitle: string): string => decodeHTML(displayTitle.replace(/<[^>]*>/g, ''));
