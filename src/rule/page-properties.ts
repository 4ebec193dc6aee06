import { decodeHTML } from 'entities/decode';

/** What a page says about itself. A value is null or absent if the source does not say. */
export interface PageProperties {
  disambiguation: boolean | null;
  description?: string | null;
  /** Such as `Q5891`. */
  wikidataId?: string | null;
}

/** Returns just the properties of `page`, and fills in those that it lacks from another reading of the same page. */
export const pickPageProperties = (page: PageProperties, other = page): Required<PageProperties> => ({
  disambiguation: page.disambiguation || other.disambiguation,
  description: page.description ?? other.description ?? null,
  wikidataId: page.wikidataId ?? other.wikidataId ?? null,
});

const SHORT_DESCRIPTION_ELEMENT = / class="shortdescription[ "][^<>]*>([^<]*)/;
/** Wikimedia's wikis put the Wikidata description into the page's JSON-LD. */
const JSON_LD_HEADLINE =
  /<script type="application\/ld\+json">[^<]*?"headline":("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")/u;
const WIKIDATA_ID = /"wgWikibaseItemId":\s*"(Q\d+)"/;
const DISAMBIGUATION_MARKER =
  /="(?:mw:PageProp\/disambiguation|(?<=\sid=")(?:_?disambig(?:box)?|homonymie|Vorlage_Begriffsklaerung))"/;
/** Parsoid marks every disambiguation page. The old parser does not, but the English Wikipedia's templates do. */
const MARKS_ALL_DISAMBIGUATIONS =
  /data-mw-parsoid-version=|property="mw:html(?::v|V)ersion"|rel="canonical" href="https:\/\/en\.wikipedia\.org\//;

/** Reads a whole rendered page. In a copy that strips boxes, such as a ZIM file, `disambiguation: false` proves nothing. */
export function readHtmlProperties(html: string): PageProperties {
  const shortDescription = SHORT_DESCRIPTION_ELEMENT.exec(html)?.[1];
  const description =
    shortDescription === undefined
      ? JSON.parse(JSON_LD_HEADLINE.exec(html)?.[1] ?? '""')
      : decodeHTML(shortDescription);
  return {
    description: normalizeDescription(description),
    wikidataId: WIKIDATA_ID.exec(html)?.[1] ?? null,
    disambiguation: DISAMBIGUATION_MARKER.test(html) || (MARKS_ALL_DISAMBIGUATIONS.test(html) ? false : null),
  };
}

/** Descriptions with markup in them need rendering, so they do not match. */
const SHORT_DESCRIPTION_CALL =
  /\{\{\s*(?:[Ss]hort[ _]description\s*\|(?:\s*1\s*=)?|SHORTDESC:)([^|={}[\]<>]*)(?:\|[^{}]*)?\}\}/;
/** The magic word, and the templates that hold it on the larger Wikipedias. */
const DISAMBIGUATION_CALL = new RegExp(
  String.raw`__DISAMBIG__|\{\{\s*(?:${[
    '[Dd]isambig(?:uation)?|[Dd]isamb|[Dd]ab|[Hh]ndis|[Gg]eodis|[A-Za-z][a-z -]{1,30} disambiguation(?<!talic disambiguation)',
    '[Bb]egriffsklärung|[Hh]omonymie|[Dd]isambigua|[Dd]esambiguación|[Dd]esambiguação|[Uu]jednoznacznienie',
    '[Нн]еоднозначность|[Мм]ногозначность|[Aa]imai',
  ].join('|')})\s*(?:\||\}\})`,
);
const UNPARSED_TEXT = /<!--.*?(?:-->|$)|<nowiki>.*?(?:<\/nowiki>|$)/gs;

/**
 * Reads wikitext, or any part of it: the description is usually on the first line, and a disambiguation template on
 * one of the last. An unknown template may mark a disambiguation page too, so `disambiguation` is never false.
 */
export function readWikitextProperties(wikitext: string): PageProperties {
  const text = wikitext.replace(UNPARSED_TEXT, '');
  const description = SHORT_DESCRIPTION_CALL.exec(text)?.[1];
  return {
    description: description ? normalizeDescription(decodeHTML(description)) : null,
    wikidataId: null,
    disambiguation: DISAMBIGUATION_CALL.test(text) || null,
  };
}

/** `none` is how an article says that its title needs no description. */
function normalizeDescription(text: string): string | null {
  const description = text.replace(/\s+/g, ' ').trim();
  return /^(none)?$/i.test(description) ? null : description;
}
