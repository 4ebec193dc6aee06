import * as v from 'valibot';
import type { PageProperties } from '../../rule/page-properties.js';
import type { MissReason } from '../../titles/destination.js';
import { decodePercentEscapes } from '../../urls.js';
import { type Api, type ApiParameters, FlagSchema, listSchema, OptionalString } from './api.js';

export const MAX_TITLES_PER_REQUEST = 50;

const MappingsSchema = listSchema(
  v.pipe(
    v.object({ from: v.string(), to: v.string(), tointerwiki: OptionalString, fromencoded: FlagSchema }),
    v.transform((mapping) =>
      mapping.fromencoded ? { ...mapping, from: decodePercentEscapes(mapping.from) } : mapping,
    ),
  ),
);
const RevisionSchema = v.object({
  revid: v.number(),
  parentid: v.optional(v.number()),
  timestamp: OptionalString,
  user: OptionalString,
  comment: OptionalString,
  sha1: OptionalString,
  slots: v.optional(v.object({ main: v.object({ content: OptionalString }) })),
});
export const PagePropsSchema = v.fallback(
  v.object({ disambiguation: FlagSchema, wikibase_item: OptionalString, 'wikibase-shortdesc': OptionalString }),
  { disambiguation: false },
);
const PageSchema = v.object({
  title: v.optional(v.string(), ''),
  ns: v.optional(v.number()),
  missing: FlagSchema,
  invalid: FlagSchema,
  special: FlagSchema,
  redirect: FlagSchema,
  lastrevid: v.optional(v.number()),
  touched: OptionalString,
  description: OptionalString,
  revisions: listSchema(RevisionSchema),
  pageprops: PagePropsSchema,
});
/** The result of a query for `titles` or `revids`. */
export const PagesSchema = v.object({
  normalized: MappingsSchema,
  converted: MappingsSchema,
  redirects: MappingsSchema,
  interwiki: listSchema(v.object({ title: v.string() })),
  pages: listSchema(PageSchema),
});

export type ApiRevision = v.InferOutput<typeof RevisionSchema>;
export type ApiPage = v.InferOutput<typeof PageSchema>;
type ApiPages = v.InferOutput<typeof PagesSchema>;

/** Where a title leads, after redirects. `unanswered` means that the response omitted the title. */
export type TitleLookup = { page: ApiPage } | { miss: MissReason } | { unanswered: true };

/** The query parameters that request the fields which `toPageProperties` reads. */
export const PROPERTY_PARAMETERS = {
  prop: 'pageprops|description',
  ppprop: 'disambiguation|wikibase_item|wikibase-shortdesc',
};

export const toPageProperties = ({
  pageprops,
  description,
}: Pick<ApiPage, 'pageprops' | 'description'>): PageProperties => ({
  disambiguation: pageprops.disambiguation,
  description: description || pageprops['wikibase-shortdesc'] || null,
  wikidataId: pageprops.wikibase_item ?? null,
});

/** Queries `titles` in batches of 50, and merges the responses. `onProgress` gets the number of titles completed. */
export async function queryTitles(
  api: Api,
  titles: readonly string[],
  parameters: ApiParameters,
  onProgress?: (completedCount: number) => void,
): Promise<ApiPages> {
  const merged: ApiPages = { normalized: [], converted: [], redirects: [], interwiki: [], pages: [] };
  for (let offset = 0; offset < titles.length; offset += MAX_TITLES_PER_REQUEST) {
    onProgress?.(offset);
    const batch = titles.slice(offset, offset + MAX_TITLES_PER_REQUEST).join('|');
    for await (const result of api.queryAll({ titles: batch, ...parameters }, PagesSchema)) {
      for (const key of ['normalized', 'converted', 'redirects'] as const) merged[key].push(...result[key]);
      merged.interwiki.push(...result.interwiki);
      merged.pages.push(...result.pages);
    }
  }
  return merged;
}

/** Resolves each title to an article, through normalization and redirects. */
export async function lookUpTitles(
  api: Api,
  titles: readonly string[],
  parameters: ApiParameters,
  onProgress?: (completedCount: number) => void,
): Promise<Map<string, TitleLookup>> {
  const result = await queryTitles(api, titles, { redirects: '1', converttitles: '1', ...parameters }, onProgress);
  const resolve = createTitleResolver(result);
  const lookUp = (title: string): TitleLookup => {
    const lookup = resolve(title);
    if (!('page' in lookup)) return lookup;
    if (lookup.page.ns) return { miss: 'other namespace' };
    return lookup.page.missing || lookup.page.invalid ? { miss: 'red link' } : lookup;
  };
  return new Map(titles.map((title) => [title, lookUp(title)]));
}

/** Returns a function that maps a requested title to its page in `result`. That may be missing, or in any namespace. */
export function createTitleResolver(result: ApiPages): (title: string) => TitleLookup {
  const mappings = [...result.normalized, ...result.converted, ...result.redirects];
  const targets = new Map(mappings.map(({ from, to }) => [from, to]));
  const interwikiTitles = new Set([
    ...mappings.filter(({ tointerwiki }) => tointerwiki).map(({ from }) => from),
    ...result.interwiki.map(({ title }) => title),
  ]);
  const pages = new Map<string, ApiPage>();
  // Each part of a continued response lists every page, but has each revision only once.
  for (const page of result.pages) {
    const previous = pages.get(page.title);
    pages.set(page.title, previous ? { ...previous, revisions: [...previous.revisions, ...page.revisions] } : page);
  }
  return (requested) => {
    const visited = new Set<string>();
    for (let title = requested; !visited.has(title);) {
      if (interwikiTitles.has(title)) return { miss: 'other wiki' };
      visited.add(title);
      const [target, page] = [targets.get(title), pages.get(title)];
      if (target === undefined) return page ? { page } : { unanswered: true };
      title = target;
    }
    return { miss: 'redirect loop' };
  };
}
