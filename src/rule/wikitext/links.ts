import { decodeHTMLStrict } from 'entities/decode';
import { isInOtherNamespace, listSpellings, normalizeTitle, type Site } from '../../titles/titles.js';
import { decodePercentEscapes } from '../../urls.js';
import type { Link } from '../events.js';
import { getWikipediaCode, hasInterwikiPrefix, isWikipedia } from './wikipedia.js';

export const decodeEntities = (text: string): string => (text.includes('&') ? decodeHTMLStrict(text) : text);

const MEDIA = /\.(jpe?g|png|gif|svg|tiff?|webp|xcf|og[gva]|webm|mp[34]|midi?|wav|flac|opus|pdf|djvu|stl)\s*$/i;
const LANGUAGE = /^\s*(([a-z]{2,3}|simple)(-[a-z]+)* *:|[a-zA-Z]{2,3}:\S)/;

/** A dump's header has no aliases, such as `Bild`, so a file is also known by its extension. */
export function isFile(target: string): boolean {
  if (!target.includes(':')) return false;
  return (
    /^\s*(file|image)\s*:/i.test(target) || (/^\s*[\p{L}\p{M}][\p{L}\p{M} _]*:/u.test(target) && MEDIA.test(target))
  );
}

/** Categories and language links render as nothing. The reader cannot distinguish them from all other prefixes. */
export function mayBeInvisible(target: string, site: Site): boolean {
  if (!target.includes(':') || target.trimStart().startsWith(':')) return false;
  return LANGUAGE.test(target) || /^\s*category\s*:/i.test(target) || isInOtherNamespace(target, site.namespaces);
}

/** Returns the title in the target of a link or a redirect, or null if it is invalid. */
export function parseLinkTarget(target: string, site: Site): string | null {
  let title = normalizeTitle(decodeEntities(target.includes('%') ? decodePercentEscapes(target) : target));
  while (title?.includes(':') && isOwnInterwiki(title.slice(0, title.indexOf(':')), site))
    title = normalizeTitle(title.slice(title.indexOf(':') + 1));
  return title && listSpellings(title, site)[0];
}

/** Whether an interwiki prefix leads back to this wiki. On a Wikipedia the host decides: `en:` leaves Simple English. */
function isOwnInterwiki(prefix: string, site: Site): boolean {
  const interwiki = prefix.trim().toLowerCase();
  const code = getWikipediaCode(site);
  return interwiki === (code ?? site.language) || (interwiki === 'w' && code === 'en');
}

const isRelative = (target: string): boolean => target.includes('/') && /^ *(\/|\.\.\/)/.test(target);

/** Whether the meaning of a target depends on the wiki's settings, as with `/Subpage` and `en:Title`. */
export function dependsOnSettings(target: string, site: Site): boolean {
  if (isRelative(target)) return true;
  if (!target.includes(':') || getWikipediaCode(site)) return false;
  return isOwnInterwiki(target.replace(/^\s*:/, '').split(':', 1)[0], site);
}

/** Wikipedia's articles have no subpages. Most other wikis with such links do. */
function resolveSubpage(target: string, site: Site, self: string): string {
  if (!isRelative(target) || getWikipediaCode(site)) return target;
  const segments = target.split('#', 1)[0].trim().split('/');
  const parentCount = segments.filter((step) => step === '..').length;
  const base = self.split('/').slice(0, parentCount === 0 ? undefined : -parentCount);
  return [...base, ...segments.filter((step) => step !== '..' && step !== '')].join('/');
}

/** Returns the link to `target` on the page `self`, or null if no page can have that title. */
export function createLink(target: string, text: string, site: Site, self: string): Link | null {
  const title = target.trimStart().startsWith('#') ? self : parseLinkTarget(resolveSubpage(target, site, self), site);
  if (title === null) return null;
  const link: Link = { title, text, italic: false, miss: undefined };
  if (title === self) link.miss = 'same page';
  else if (isInOtherNamespace(title, site.namespaces)) link.miss = 'other namespace';
  else if (title.includes(':') && isWikipedia(site) && hasInterwikiPrefix(title, target)) link.miss = 'other wiki';
  return link;
}

/** Returns the plain links in a region that is not prose. */
export function findPlainLinks(wikitext: string, site: Site, self: string): Link[] {
  return [...wikitext.matchAll(/\[\[([^[\]|]+)(?:\|([^[\]]+))?\]\]/g)]
    .filter(([, target]) => !isFile(target))
    .flatMap(([, target, label = target.replace(/^:/, '')]) => {
      return createLink(target, decodeEntities(label.trim().replace(/''+|<[^<>]*>/g, '')), site, self) ?? [];
    });
}
