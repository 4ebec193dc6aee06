import * as v from 'valibot';
import { UsageError } from '../../errors.js';
import { type Api, listSchema, NamespacesSchema, OptionalString } from './api.js';

/** Titles, each with the external links on its page. */
export type PageLinks = [title: string, urls: string[]][];

const LinkSchema = v.object({ url: OptionalString, '*': OptionalString });
const PageLinksSchema = v.object({
  pages: listSchema(v.object({ title: v.string(), extlinks: listSchema(LinkSchema) })),
});
const SiteInfoSchema = v.object({
  languages: listSchema(v.object({ code: v.string() })),
  namespaces: NamespacesSchema,
});
const ALL_PAGES = { generator: 'allpages', gapfilterredir: 'nonredirects', gaplimit: '500' };

/** ArchWiki names a translation "Title (Language)". */
const ARCH_LANGUAGES = new Set(
  `العربية,বাংলা,Bosanski,Български,Català,Čeština,Česky,Dansk,Deutsch,Ελληνικά,Español,Esperanto,فارسی,Suomi,Français,עברית,
Hrvatski,Magyar,Bahasa Indonesia,Italiano,日本語,한국어,Lietuvių,Lietuviškai,Norsk Bokmål,Nederlands,Polski,Português,
Română,Русский,Slovenčina,Slovenský,Српски,Svenska,ไทย,Türkçe,Українська,Tiếng Việt,粵語,文言文,简体中文,正體中文`.split(
    /,\n?/,
  ),
);

/** These are English words too, as in "Grammar (Esperanto)", so they are no evidence of that scheme. */
const AMBIGUOUS_LANGUAGES = / \((Esperanto|Magyar)\)/;
/** A wiki follows ArchWiki's scheme if at least this share of its pages are translations with such a name. */
const MIN_ARCH_SHARE = 0.02;

export const isWebLink = (url: string): boolean => /^(https?:)?\/\//i.test(url);

/** MediaWiki sorts titles by code point. With this key, a surrogate pair sorts after every other UTF-16 unit. */
const toSortKey = (title: string): string => title.replace(/[\u{10000}-\u{10ffff}]/gu, '\uffff$&');

/**
 * Returns the external links of every page that is neither a redirect nor a translation, sorted by title, and the
 * titles of the translations. `namespaces` are names, numbers or `all`. Throws a UsageError for an unknown one.
 */
export async function listExternalLinks(
  api: Api,
  namespaces: readonly (string | number)[],
): Promise<{ pages: PageLinks; translations: string[] }> {
  const { query: site } = await api.query({ meta: 'siteinfo', siprop: 'languages|namespaces' }, SiteInfoSchema);
  const urlsByTitle = new Map<string, Set<string>>();
  for (const id of new Set(namespaces.flatMap((name) => findNamespaceIds(String(name), site)))) {
    const parameters = { ...ALL_PAGES, gapnamespace: String(id), prop: 'extlinks', ellimit: '500' };
    for await (const { pages } of api.queryAll(parameters, PageLinksSchema)) {
      for (const { title, extlinks } of pages) {
        // One page's links may span several responses.
        const urls = urlsByTitle.getOrInsert(title, new Set());
        for (const link of extlinks) urls.add(link.url ?? link['*'] ?? '');
      }
    }
  }
  const titles = new Set([...urlsByTitle.keys()].sort((a, b) => (toSortKey(a) < toSortKey(b) ? -1 : 1)));
  const translations = findTranslations(titles, new Set(site.languages.map(({ code }) => code)));
  for (const title of translations) titles.delete(title);
  return { pages: [...titles].map((title) => [title, [...(urlsByTitle.get(title) ?? [])]]), translations };
}

function findNamespaceIds(input: string, site: v.InferOutput<typeof SiteInfoSchema>): number[] {
  const normalizeName = (name: unknown): string => String(name).replaceAll('_', ' ').trim().toLowerCase();
  const requested = normalizeName(input);
  if (requested === '0' || requested === 'main') return [0];
  // Special and Media, whose ids are negative, have no pages.
  const namespaces = site.namespaces.filter(({ id }) => id >= 0);
  const matches = namespaces.filter(
    (namespace) => requested === 'all' || Object.values(namespace).map(normalizeName).includes(requested),
  );
  if (matches.length > 0) return matches.map(({ id }) => id);
  const names = namespaces.map((namespace) => namespace.name || namespace['*'] || 'main');
  throw new UsageError(`The wiki has no namespace "${input}". It has: ${names.join(', ')}.`);
}

/** Finds `Title/fr` and, on a wiki that follows ArchWiki's scheme, `Title (Français)`, where `Title` exists. */
function findTranslations(titles: ReadonlySet<string>, languageCodes: ReadonlySet<string>): string[] {
  const isSubpageStyle = (title: string): boolean => {
    const index = title.lastIndexOf('/');
    return index > 0 && languageCodes.has(title.slice(index + 1)) && titles.has(title.slice(0, index));
  };
  const isArchStyle = (title: string): boolean => {
    const original = title.replace(/ \(([^()]+)\)(?=\/|$)/g, (match, name: string) =>
      ARCH_LANGUAGES.has(name) ? '' : match,
    );
    return original !== title && titles.has(original);
  };
  const evidence = [...titles].filter((title) => isArchStyle(title) && !AMBIGUOUS_LANGUAGES.test(title));
  const hasArchScheme = evidence.length >= MIN_ARCH_SHARE * titles.size;
  return [...titles].filter((title) => isSubpageStyle(title) || (hasArchScheme && isArchStyle(title)));
}
