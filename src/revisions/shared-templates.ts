import { reachesPercent } from '../graph/timeline.js';
import type { MeasuredGraph } from '../store/measured-links.js';
import type { PageUsage } from './replay.js';
import type { RevisionCache } from './revision-cache.js';
import { toTemplateTitle } from './template-expansion.js';
import { isAnyTemplateEdited } from './template-versions.js';

/**
 * One template can change the links of many quiet pages at once. For each template that was edited in the span, and
 * stands before the link on pages that together carry `busyPercent` of the walks, returns those pages, busiest first.
 */
export async function listUsersOfEditedTemplates(
  measured: MeasuredGraph,
  usage: ReadonlyMap<string, PageUsage>,
  cache: RevisionCache,
  busyPercent: number,
): Promise<string[][]> {
  const getShare = (title: string): number => usage.get(title)?.peakShare ?? 0;
  const usersByTemplate = new Map<string, string[]>();
  for (const title of [...usage.keys()].sort((a, b) => getShare(b) - getShare(a)))
    for (const name of measured.templates.get(title) ?? []) usersByTemplate.getOrInsert(name, []).push(title);

  const selectIfEdited = async ([name, users]: [string, string[]]): Promise<string[][]> => {
    const template = toTemplateTitle(name, cache.options.site);
    const totalShare = users.reduce((sum, title) => sum + getShare(title), 0);
    if (!template || !reachesPercent(totalShare, busyPercent)) return [];
    return (await isAnyTemplateEdited(cache, [template])) ? [users] : [];
  };
  return (await Promise.all(Array.from(usersByTemplate, selectIfEdited))).flat();
}
