import { type Handler, Parser } from 'htmlparser2';
import { PhiloError } from '../errors.js';
import type { MissReason } from '../titles/destination.js';
import { isInOtherNamespace, type Site, urlToTitle } from '../titles/titles.js';
import { type Attributes, BLOCK_TAGS, classifyElement, isItalic, PROSE_TAGS } from './elements.js';
import type { Link, PageEvent } from './events.js';

/** The parser's time grows with the square of the depth. */
const MAX_DEPTH = 1000;
/** Callers usually stop at the first link, so the page is parsed this many characters at a time. */
const CHUNK_LENGTH = 512;
const CONTENT_MARKERS = [/\sid=["']?mw-content-text\b/, /\sid=["']?bodyContent\b/, /<body[\s>]/];

export interface HtmlContext {
  site: Pick<Site, 'articleUrl' | 'namespaces'>;
  /** The page's own title. */
  title: string | null;
  /** Replaces `urlToTitle`, for a copy of a wiki whose links are not the wiki's own URLs. */
  hrefToTitle?: (href: string) => string | null;
}

/** Reads a whole page, or only its content, from either of MediaWiki's parsers. */
export function* readHtmlEvents(html: string, context: HtmlContext): Generator<PageEvent, undefined> {
  const contentOffset = findContentElement(html);
  const handler = new EventHandler(context, contentOffset !== undefined);
  const parser = new Parser(handler);
  for (let offset = contentOffset ?? 0; offset < html.length && !handler.isDone; offset += CHUNK_LENGTH) {
    parser.write(html.slice(offset, offset + CHUNK_LENGTH));
    yield* handler.events.splice(0);
  }
  parser.end();
  yield* handler.events;
}

/** Returns the offset of the element that holds the article, so that the skin's menus are never parsed. */
function findContentElement(html: string): number | undefined {
  const offset = CONTENT_MARKERS.values()
    .map((marker) => html.search(marker))
    .find((index) => index >= 0);
  return offset === undefined ? undefined : Math.max(html.lastIndexOf('<', offset), 0);
}

interface Anchor {
  attributes: Attributes;
  text: string;
  hasUprightText: boolean;
}

/** The state inside an open element. */
interface Scope {
  prose: boolean;
  /** Inside an anchor, only the italics that begin within it count. */
  italic: boolean;
  /** The enclosing anchor, which collects the text. */
  anchor?: Anchor;
  /** The anchors of the enclosing element that is not prose. */
  nonProseAnchors?: Anchor[];
  onClose?: () => void;
}

/** Turns the parser's callbacks into page events. */
class EventHandler implements Partial<Handler> {
  readonly events: PageEvent[] = [];
  isDone = false;
  private scope: Scope = { prose: false, italic: false };
  private readonly outerScopes: Scope[] = [];

  constructor(
    private readonly context: HtmlContext,
    private readonly endsWithFirstElement: boolean,
  ) {}

  onopentag(name: string, attributes: Attributes): void {
    if (this.isDone) return;
    if (this.outerScopes.push(this.scope) > MAX_DEPTH)
      throw new PhiloError(`The page nests elements over ${MAX_DEPTH} deep.`, { code: 'nested_too_deep' });
    const outer = this.scope;
    this.scope = { ...outer, onClose: undefined };
    if (outer.anchor) {
      this.scope.italic ||= isItalic(name, attributes);
      if (name === 'style') this.scope.anchor = { ...outer.anchor };
      return;
    }
    if (!outer.nonProseAnchors) this.openNonProse(name, attributes);
    if (isAnchor(name, attributes)) this.openAnchor(attributes);
    else if (!this.scope.nonProseAnchors) this.openElement(name, attributes, outer);
  }

  ontext(text: string): void {
    const { anchor, italic, nonProseAnchors } = this.scope;
    if (anchor) {
      anchor.text += text;
      anchor.hasUprightText ||= !italic && text.trim() !== '';
    } else if (!nonProseAnchors && !this.isDone) this.events.push({ type: 'text', text });
  }

  onclosetag(): void {
    const outer = this.outerScopes.pop();
    if (!outer) return;
    this.scope.onClose?.();
    this.scope = outer;
    this.isDone = this.endsWithFirstElement && this.outerScopes.length === 0;
  }

  private openNonProse(name: string, attributes: Attributes): void {
    const kind = classifyElement(name, attributes);
    if (!kind) return;
    const anchors: Anchor[] = [];
    const links = () => anchors.filter(({ text }) => text.trim() !== '').map((anchor) => toLink(anchor, this.context));
    this.scope.nonProseAnchors = anchors;
    this.scope.onClose = () => this.events.push({ type: 'not-prose', kind, links });
  }

  private openAnchor(attributes: Attributes): void {
    const { scope } = this;
    const anchor = { attributes, text: '', hasUprightText: false };
    scope.anchor = anchor;
    scope.italic = isItalic('a', attributes);
    if (scope.nonProseAnchors) scope.nonProseAnchors.push(anchor);
    else scope.onClose = () => this.events.push({ type: 'link', link: toLink(anchor, this.context), sure: true });
  }

  private openElement(name: string, attributes: Attributes, outer: Scope): void {
    const { scope, events } = this;
    const isBlock = BLOCK_TAGS.has(name);
    const opensItalics = !outer.italic && isItalic(name, attributes);
    scope.prose = PROSE_TAGS.has(name) || (outer.prose && name !== 'pre');
    scope.italic ||= opensItalics;
    if (isBlock) events.push({ type: 'block', prose: scope.prose });
    if (opensItalics) events.push({ type: 'italics', on: true });
    scope.onClose = () => {
      if (opensItalics) events.push({ type: 'italics', on: false });
      if (isBlock) events.push({ type: 'block', prose: outer.prose });
    };
  }
}

const isAnchor = (name: string, attributes: Attributes): boolean =>
  name === 'a' && (attributes.href !== undefined || /selflink/.test(attributes.class ?? ''));

function toLink({ attributes, text, hasUprightText }: Anchor, context: HtmlContext): Link {
  const { href = '#' } = attributes;
  const { hrefToTitle = (url) => urlToTitle(url, context.site) } = context;
  const title = href.startsWith('#') ? context.title : hrefToTitle(href);
  const italic = !hasUprightText && text.trim() !== '';
  return { title: title ?? href, text, italic, miss: getMissReason(attributes, title, context) };
}

function getMissReason(attributes: Attributes, title: string | null, context: HtmlContext): MissReason | undefined {
  const tokens = `${attributes.class} ${attributes.rel}`.split(/\s+/);
  if (tokens.includes('extiw') || tokens.includes('mw:WikiLink/Interwiki')) return 'other wiki';
  if (title === null || tokens.includes('external') || tokens.includes('mw:ExtLink')) return 'external';
  if (isInOtherNamespace(title, context.site.namespaces) || tokens.includes('internal')) return 'other namespace';
  if (tokens.includes('new') || /[?&]redlink=1/.test(attributes.href ?? '')) return 'red link';
  return title === context.title ? 'same page' : undefined;
}
