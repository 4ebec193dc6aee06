import { listSpellings, type Site } from '../../titles/titles.js';
import { type Behaviour, getBehaviour, getKnownTemplates } from './known-templates/index.js';
import type { KnownTemplates } from './known-templates/lists.js';

/** What a template's name says about it. */
export interface TemplateIdentity {
  /** As the wiki spells it, without `Template:`. For a parser function, the part before the colon. */
  name: string;
  /** Undefined if the template is not in the lists. */
  behaviour: Behaviour | undefined;
  /** Whether the name has a colon, as a parser function's does. */
  mayBeFunction: boolean;
}

const MAX_CACHE_SIZE = 20_000;

/** A few thousand names make up most calls on a wiki. A census passes an equal but new `Site` for each batch. */
let cache: { site: Site; known: KnownTemplates; identities: Map<string, TemplateIdentity | null> } | undefined;

/** Identifies a name as it is written in a call. Returns null if MediaWiki would call no template by it. */
export function identifyTemplate(rawName: string, site: Site): TemplateIdentity | null {
  if (cache?.site !== site) {
    const identities = cache && JSON.stringify(cache.site) === JSON.stringify(site) ? cache.identities : new Map();
    cache = { site, known: getKnownTemplates(site), identities };
  }
  const { identities, known } = cache;
  let identity = identities.get(rawName);
  if (identity === undefined) {
    if (identities.size >= MAX_CACHE_SIZE) identities.clear();
    // A slice of a page would keep the whole page in memory.
    const key = [...rawName].join('');
    identity = parseName(key, site, known);
    identities.set(key, identity);
  }
  return identity;
}

function parseName(rawName: string, site: Site, known: KnownTemplates): TemplateIdentity | null {
  const title = rawName
    .replace(/[ _]+/g, ' ')
    .trim()
    .replace(/^(template|modèle|vorlage|шаблон) ?: ?/i, '');
  if (title === '' || /^[^:]*\n|^(subst|msgnw):/i.test(title)) return null;
  const name = /^(#(?!invoke)[^:]+|[\p{Lu} ]+|formatnum)(?=:)/u.exec(title)?.[0] ?? title;
  // Only the first letter of a name is case-insensitive: in Russian, `НП` is an infobox and `нп` writes a link.
  const spellings = site.capitalised ? [capitalise(title, site), title[0].toLowerCase() + title.slice(1)] : [title];
  return {
    name: capitalise(name, site),
    behaviour: getBehaviour(spellings, known),
    mayBeFunction: title.includes(':'),
  };
}

/** MediaWiki never capitalises Georgian. */
const capitalise = (name: string, site: Site): string =>
  /^\p{sc=Georgian}/u.test(name) ? name : (listSpellings(name, site).at(-1) ?? name);
