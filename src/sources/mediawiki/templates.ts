import { isInOtherNamespace, normalizeTitle, type Site } from '../../titles/titles.js';
import type { TemplateRevision } from '../../traversal/page-source.js';
import type { Api } from './api.js';
import { createTitleResolver, queryTitles } from './lookup.js';

const PARAMETERS = { prop: 'info|revisions', rvprop: 'ids|timestamp' };

/** Implements `PageSource.getTemplateRevisions`. */
export async function getTemplateRevisions(
  api: Api,
  site: Site,
  names: readonly string[],
): Promise<Map<string, TemplateRevision | null>> {
  const titles = new Map(names.map((name) => [name, toTemplateTitle(name, site)]));
  const validTitles = [...new Set(titles.values())].filter((title) => title !== null);
  const result = await queryTitles(api, validTitles, { ...PARAMETERS, redirects: '1' });
  // Changing a redirect's target changes the template, even if the new target is older.
  const redirectTitles = [...new Set(result.redirects.map(({ from }) => from))];
  const redirectPages = { ...(await queryTitles(api, redirectTitles, PARAMETERS)), normalized: result.normalized };
  const resolvers = [result, redirectPages].map(createTitleResolver);
  const getRevision = (title: string): TemplateRevision | null => {
    const [target, redirect] = resolvers
      .map((resolve) => resolve(title))
      .map((lookup) => 'page' in lookup && lookup.page);
    if (!target || target.revisions.length === 0) return null;
    const revisions = [...target.revisions, ...(redirect ? redirect.revisions : [])];
    const { revid, timestamp = 0 } = revisions.reduce((newest, other) => (other.revid > newest.revid ? other : newest));
    const editedAt = new Date(timestamp).toISOString();
    return { title: target.title, revision: revid, editedAt, touched: target.touched ?? null };
  };
  return new Map([...titles].map(([name, title]) => [name, title === null ? null : getRevision(title)]));
}

/** Returns the title of the page that `{{name}}` transcludes, or null for a parser function. */
function toTemplateTitle(name: string, site: Site): string | null {
  if (name.startsWith('#'))
    return /^#invoke:/i.test(name) ? normalizeTitle(name.replace(/^[^:]+:\s*/, 'Module:')) : null;
  const hasNamespace = name.startsWith(':') || isInOtherNamespace(name, site.namespaces);
  return normalizeTitle(hasNamespace ? name : `Template:${name}`);
}
