import type { PageProperties } from '../rule/page-properties.js';

/** What a link was read from: the page as rendered, or its source. */
export type Markup = 'html' | 'wikitext';

/** A link in a page's prose. */
export interface PageLink {
  /** Its position among the page's prose links, from 1. */
  position: number;
  /** The title as written. */
  title: string;
  inParentheses: boolean;
  italic: boolean;
  sure: boolean;
  /** The article that it leads to, or null if it has not been resolved. */
  target: string | null;
}

/** One page as it was read, with the link that the rule chose. */
export interface PageRecord extends PageProperties {
  title: string;
  /** The chosen link as written, before redirects. */
  linkTitle: string | null;
  /** The article that it leads to. */
  next: string | null;
  /** Earlier links that led to no other article. Null if they were not recorded. */
  passedOver: readonly string[] | null;
  /** For wikitext, the templates before the link. */
  templates: readonly string[] | null;
  /** The first 10 prose links, and always the chosen one. Null or absent if they were not recorded. */
  links?: readonly PageLink[] | null;
  revision: number | null;
  readAt: string;
  markup: Markup;
  sure: boolean;
}

export interface Page extends PageRecord {
  url: string;
}
