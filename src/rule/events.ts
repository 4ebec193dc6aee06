import type { MissReason } from '../titles/destination.js';

/** The events in which the HTML and wikitext readers describe a page to the rule. */

export type NonProseKind =
  | 'hatnote'
  | 'infobox'
  | 'table'
  | 'sidebar'
  | 'figure'
  | 'notice'
  | 'footnote'
  | 'clean-up tag'
  | 'coordinates'
  | 'pronunciation'
  | 'navigation'
  | 'hidden'
  | 'template';

export type SkipReason =
  | NonProseKind
  | MissReason
  | 'not prose'
  | 'parentheses'
  | 'italics'
  /** Under `nth=N`: the first link to one of the N - 1 articles before the chosen one, and any further link to it. */
  | 'earlier article'
  | 'repeated article';

export interface Link {
  /** The title as written, before redirects; for an external link, its URL. */
  title: string;
  text: string;
  /** Whether all of the link's own text is italic. */
  italic: boolean;
  /** Set when the markup alone shows that the link leads to no other article. */
  miss?: MissReason;
}

/**
 * What the wikitext reader cannot determine at some point of a page:
 * - `link`: whether there is a link here that it misses or misreads;
 * - `italic link`: the same, for an italic link only;
 * - `block`: whether the paragraph ends here, and with it any open parenthesis;
 * - `markup`: how MediaWiki parses the text from here on.
 */
export type Ambiguity = 'link' | 'italic link' | 'block' | 'markup';

/** One call of a template, parser function or magic word. */
export interface TemplateCall {
  /** As the wiki spells it, without the namespace: `Infobox person`. */
  name: string;
  /** The call's wikitext, with its braces. */
  source: string;
  /** Whether the template is unknown, and is assumed to be a box because it has its own line before the prose. */
  isAssumedBox: boolean;
}

/** The templates that precede a link in wikitext. */
export interface TemplateUse {
  templateCalls: readonly TemplateCall[];
  /** The distinct names of the calls. */
  templates: readonly string[];
  /** The distinct names of the calls that have `isAssumedBox`. */
  assumedBoxes: readonly string[];
}

export type PageEvent =
  | { type: 'text'; text: string }
  | { type: 'link'; link: Link; sure: boolean; before?: TemplateUse }
  | { type: 'italics'; on: boolean }
  /** A new block begins. Paragraphs and list items are prose. */
  | { type: 'block'; prose: boolean }
  /** A region that is not prose. Its links are lazy, since only `why` lists them. */
  | { type: 'not-prose'; kind: NonProseKind; links: () => Iterable<Link> }
  | { type: 'ambiguity'; scope: Ambiguity };
