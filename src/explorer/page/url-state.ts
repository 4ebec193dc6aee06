import { parseViewState, toQuery, type ViewState } from '../view/view-state.js';

/** Some hosts drop the query when they redirect `index.html`. A fragment survives that, so it may hold the state too. */
export function readUrlState(): ViewState {
  const query = location.hash.includes('=') ? location.hash.slice(1) : location.search;
  return parseViewState(new URLSearchParams(query));
}

/** Like `readUrlState`. If such a redirect has dropped a frame's query, it is still in the frame's `src`. */
export function readInitialState(): ViewState {
  const source = location.search || location.hash ? null : window.frameElement?.getAttribute('src');
  return source ? parseViewState(new URL(source, location.href).searchParams) : readUrlState();
}

/** In a frame it always replaces, because new entries would take over the Back button of the embedding page. */
export function writeUrlState(state: ViewState, method: 'pushState' | 'replaceState'): void {
  const query = `${toQuery(state)}`;
  try {
    history[window.top === window ? method : 'replaceState'](null, '', query ? `?${query}` : location.pathname);
  } catch {
    // A sandboxed frame may not change its URL. The page works without that.
  }
}
