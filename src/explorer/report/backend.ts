import { parseInputTitle } from '../../titles/titles.js';
import { createMemoryIndex, suggestArticles, type TitleIndex } from '../../titles/user-input.js';
import { type Backend, findTitle, MAX_COMPLETIONS } from '../view/backend.js';
import type { LivePage } from '../view/live-pages.js';

import type { ReportData } from './data.js';
import { InlineReader } from './inline-reader.js';
import { type DataLoader, SplitReader } from './split-reader.js';
import { createWikiClient } from './wiki-client.js';

/** Serves the page from a report's data, in the browser. */
export function createReportBackend(data: ReportData, load: DataLoader): Backend {
  const { site, apiUrl } = data;
  const reader = data.kind === 'inline' ? new InlineReader(data) : new SplitReader(data, load);
  const livePages: LivePage[] = [];

  async function loadIndex(input: string): Promise<TitleIndex> {
    const entries = await reader.listTitlesNear(parseInputTitle(input, site) ?? input);
    const articles = new Map(entries.map(([title, to]) => [title, typeof to === 'string' ? to : title]));
    for (const { title } of livePages) articles.set(title, title);
    return createMemoryIndex(site, articles, (title) => reader.countWalks(title));
  }

  const hasPage = async (title: string): Promise<boolean> =>
    livePages.some((page) => page.title === title) || reader.hasPage(title);

  return {
    slowMessage: 'A data file of this report is slow to load.',
    wiki: apiUrl === null ? undefined : createWikiClient({ ...data, apiUrl }, livePages, hasPage),
    getView: async (state, columns) => ({
      ...(await reader.getView(state, columns, [...livePages])),
      canFollow: apiUrl !== null,
    }),
    suggestTitles: async (input) => suggestArticles(input, await loadIndex(input), MAX_COMPLETIONS),
    findTitle: async (input) => findTitle(input, await loadIndex(input)),
  };
}
