import * as v from 'valibot';
import { type Hint, PhiloError, UsageError } from '../../errors.js';
import { formatCount, formatInteger } from '../../format.js';
import { parseInputTitle, type Site } from '../../titles/titles.js';
import type { CategoryOptions } from '../../traversal/page-source.js';
import { type Api, listSchema } from './api.js';
import { type ApiPage, createTitleResolver, queryTitles } from './lookup.js';
import { listTitles } from './suggestions.js';

const CATEGORY_NAMESPACE = 14;
/** Each category takes a request, so this many take 25 minutes at Wikimedia's rate. */
const MAX_CATEGORIES = 5000;
const MEMBERS = { list: 'categorymembers', cmnamespace: `0|${CATEGORY_NAMESPACE}`, cmlimit: '500' };
const MembersSchema = v.object({ categorymembers: listSchema(v.object({ title: v.string(), ns: v.number() })) });

/** Implements `PageSource.listCategory`, by a breadth-first search. */
export async function listCategory(
  api: Api,
  site: Site,
  name: string,
  { depth = 0, maxTitles, onProgress }: CategoryOptions,
): Promise<string[]> {
  const root = await findCategory(api, site, name);
  const articles = new Set<string>();
  // A Map iterates over entries that are added meanwhile, and has each key once, which ends cycles.
  const depths = new Map([[root.title, 0]]);
  const subcategories = new Set<string>();
  for (const [cmtitle, categoryDepth] of depths) {
    for await (const { categorymembers } of api.queryAll({ ...MEMBERS, cmtitle }, MembersSchema)) {
      for (const { title, ns } of categorymembers) {
        (ns === 0 ? articles : subcategories).add(title);
        if (ns !== 0 && categoryDepth < depth) depths.getOrInsert(title, categoryDepth + 1);
      }
      checkLimit(root, articles.size, maxTitles, 'articles');
      checkLimit(root, depths.size, MAX_CATEGORIES, 'subcategories');
      onProgress?.(articles.size);
    }
  }
  if (articles.size > 0) return [...articles];
  // A category can have members without having a page.
  if (root.missing && subcategories.size === 0) throw await createMissingError(api, root);
  const scope = depth === 0 ? '' : `, down to ${formatCount(depth, 'level')} of subcategories`;
  const hint: Hint = (option) => `To include more subcategories, raise ${option('depth')}.`;
  throw new PhiloError(`"${root.title}" has no articles${scope}.`, {
    code: 'empty_category',
    hint: subcategories.isSubsetOf(depths) ? undefined : hint,
  });
}

/** `name` may be a URL, and may have the namespace's prefix in the wiki's language. */
async function findCategory(api: Api, site: Site, name: string): Promise<ApiPage> {
  const title = parseInputTitle(name, site);
  const candidates = title === null ? [] : [title, `Category:${title}`];
  const resolve = createTitleResolver(await queryTitles(api, candidates, { redirects: '1', converttitles: '1' }));
  for (const lookup of candidates.map(resolve))
    if ('page' in lookup && lookup.page.ns === CATEGORY_NAMESPACE) return lookup.page;
  throw new UsageError(`"${name}" is not a valid name or URL for a category of this wiki.`);
}

function checkLimit({ title }: ApiPage, count: number, limit: number, noun: string): void {
  if (count <= limit) return;
  throw new UsageError(`"${title}" has more than ${formatInteger(limit)} ${noun}, which is the limit.`, {
    hint: (option) => `Choose a smaller category or a lower ${option('depth')}.`,
  });
}

async function createMissingError(api: Api, { title }: ApiPage): Promise<PhiloError> {
  const search = { list: 'prefixsearch', pssearch: title, psnamespace: String(CATEGORY_NAMESPACE), pslimit: '5' };
  const similarTitles = await listTitles(api, search);
  return new PhiloError(`The wiki has no category "${title}".`, {
    code: 'no_such_category',
    hint: similarTitles.length > 0 ? `Did you mean "${similarTitles.join('", "')}"?` : 'Check its spelling and case.',
  });
}
