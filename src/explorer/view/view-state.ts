import { normalizeTitle } from '../../titles/titles.js';

/** What the reader has selected. The page's URL holds all of it, so that any view can be shared. */
export interface ViewState {
  /** Pages whose paths are highlighted. */
  lit: string[];
  /** Expanded pages. Each occurrence of a page shows a few more of its predecessors. */
  open: string[];
  /** The page in the panel. */
  page: string;
  /** The path length whose walks are listed. */
  clicks: string;
  /** What if `edit` led to `to`? Without `to`: what if its link were removed? */
  edit: string;
  to: string;
  /** The key of the edit in the timeline just after which the wiki is shown. */
  after: string;
}

export const INITIAL_STATE: ViewState = { lit: [], open: [], page: '', clicks: '', edit: '', to: '', after: '' };

export function parseViewState(query: URLSearchParams): ViewState {
  const [page, clicks, edit, to, after] = ['page', 'clicks', 'edit', 'to', 'after'].map(
    (name) => query.get(name) ?? '',
  );
  // A URL that is written by hand may have underscores in its titles, as the wiki's URLs do.
  const normalize = (title: string): string => normalizeTitle(title) ?? title;
  const [lit, open] = ['lit', 'open'].map((name) => query.getAll(name).map(normalize));
  return { lit, open, page: normalize(page), clicks, edit: normalize(edit), to: normalize(to), after };
}

export const toQuery = (state: ViewState): URLSearchParams =>
  new URLSearchParams(
    Object.entries(state).flatMap(([name, value]: [string, string | string[]]) =>
      [value].flat().flatMap((item) => (item === '' ? [] : [[name, item]])),
    ),
  );

export const describeMissingTitle = (title: string): string => `These results have no page “${title}”.`;
