import type { NonProseKind } from './events.js';

/** What HTML elements mean to the rule. Wikitext may contain them too, so both readers use this module. */

export type Attributes = Readonly<Record<string, string | undefined>>;

export const toWordSet = (list: string): Set<string> => new Set(list.split(/\s+/));

export const PROSE_TAGS = toWordSet('p li dd');
const ITALIC_TAGS = toWordSet('i em');
export const BLOCK_TAGS = toWordSet(
  'p li dd dt ul ol dl div section center blockquote pre table hr h1 h2 h3 h4 h5 h6 article main details summary',
);

function indexKindsByName(names: Partial<Record<NonProseKind, string>>): Map<string, NonProseKind> {
  const entries = Object.entries(names) as [NonProseKind, string][];
  return new Map(entries.flatMap(([kind, list]) => [...toWordSet(list)].map((name) => [name, kind] as const)));
}

const KINDS_BY_TAG = indexKindsByName({
  table: 'table',
  figure: 'figure figcaption figure-inline map audio video svg',
  sidebar: 'aside',
  navigation: 'nav footer form',
  hidden: 'style script noscript template math',
});

/** Classes and ids, as the templates of the larger Wikipedias spell them. */
const KINDS_BY_NAME = indexKindsByName({
  hatnote: `hatnote dablink rellink homonymie bandeau-section hauptartikel sieheauch nota-disambigua
    vorlage_begriffsklärungshinweis vorlage_weiterleitungshinweis vorlage_dieser_artikel uvodni-upozorneni`,
  infobox: 'infobox infocaseta sinottico taxobox portable-infobox',
  sidebar: `sidebar vertical-navbox side-box sistersitebox quotebox pullquote portalbox portal
    floatright floatleft float-right float-left stack mw-stack`,
  figure: 'thumb thumbinner thumbcaption gallery gallerybox image mw-file-description',
  notice: `ambox ombox tmbox dmbox mbox mbox-small metadata notice messagebox bandeau
    avviso stub asbox boilerplate error mw-message-box`,
  footnote: 'reference references reflist refbegin mw-ref mw-references mw-references-wrap citation',
  'clean-up tag': 'inline-template template-fact noprint',
  coordinates: 'coordinates geo-inline geo-inline-hidden geo-default geo-nondefault geo',
  pronunciation: 'ipa ipa-label api rt-commentedtext haudio ext-phonos audiolink',
  navigation: `navbox navbar navframe pathnavbox toc toccolours catlinks printfooter mw-editsection mw-indicators
    redirectmsg`,
  hidden: 'shortdescription mw-empty-elt mw-collapsed sr-only hidden',
});

const KINDS_BY_ROLE = indexKindsByName({ hatnote: 'note', navigation: 'navigation' });

/** These come in many variants, such as `infobox_v3`. */
const CLASS_FAMILIES = /^(infobox|navbox|sidebar|hatnote|bandeau|avviso|ambox)[-_]/;
/** Other ids are not used, because a heading's id is its text. */
const KNOWN_IDS = /^(coordinates|toc|catlinks|Vorlage_.*)$/;

const classifyByName = (name: string): NonProseKind | undefined =>
  KINDS_BY_NAME.get(name) ?? KINDS_BY_NAME.get(CLASS_FAMILIES.exec(name)?.[1] ?? '');

/** A hand-written box has no class, only a style. */
function classifyByStyle(tag: string, style: string): NonProseKind | undefined {
  if (/display\s*:\s*none|visibility\s*:\s*hidden/i.test(style)) return 'hidden';
  if (tag !== 'div') return undefined;
  if (/float\s*:\s*(left|right)/i.test(style)) return 'sidebar';
  return /border(-style)?\s*:[^;]{0,40}(solid|double|dashed|dotted)/i.test(style) ? 'notice' : undefined;
}

/** Returns the kind of an element that is not prose, or undefined for any other. */
export function classifyElement(tag: string, attributes: Attributes): NonProseKind | undefined {
  const { class: classes, id = '', role = '', style, typeof: type = '' } = attributes;
  const kindByClass = classes?.toLowerCase().split(/\s+/).map(classifyByName).find(Boolean);
  if (kindByClass) return kindByClass;
  if (attributes.hidden !== undefined) return 'hidden';
  if (/\bmw:(File|Image|Audio|Video)/.test(type)) return 'figure';
  const kindByMarkup =
    KINDS_BY_TAG.get(tag) ??
    KINDS_BY_ROLE.get(role) ??
    (KNOWN_IDS.test(id) ? KINDS_BY_NAME.get(id.toLowerCase()) : undefined);
  return kindByMarkup ?? (style ? classifyByStyle(tag, style) : undefined);
}

export function isItalic(tag: string, { style }: Attributes): boolean {
  return ITALIC_TAGS.has(tag) || (style !== undefined && /font-style\s*:\s*(italic|oblique)/i.test(style));
}
