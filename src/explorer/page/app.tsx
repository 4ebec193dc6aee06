import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { formatShareQualifier } from '../../graph/headline.js';
import { describeScenario, describeWalk, formatHeadline } from '../figures/figures.js';
import type { Backend } from '../view/backend.js';
import { INITIAL_STATE } from '../view/view-state.js';
import { Charts, Outcomes, Timeline } from './charts.js';
import { Button, useForceUpdate, type ViewProps } from './components.js';
import { Panel } from './panel.js';
import { RiverView } from './river-view.js';
import { Session } from './session.js';
import { TitleInput } from './title-input.js';
import { Toolbar } from './toolbar.js';

export function App({ backend }: { backend: Backend }): JSX.Element {
  const forceUpdate = useForceUpdate();
  const session = useMemo(() => new Session(backend, forceUpdate), [backend]);
  const { view, message, navigationCount } = session;
  const headline = view ? formatHeadline(view) : message ? 'This view can’t be shown' : 'Loading…';
  useLayoutEffect(() => {
    document.title = headline;
  }, [headline]);
  // The clicked element may be gone. Focus then moves to the result, and not to the top of the page.
  useLayoutEffect(() => {
    if (navigationCount === 0 || document.activeElement !== document.body) return;
    const result = document.querySelector<HTMLElement>('#panel') ?? document.querySelector('.page[tabindex="0"]');
    result?.focus({ preventScroll: true });
  }, [navigationCount]);
  return (
    <>
      <header>
        <Button
          class="brand plain"
          onClick={() => session.navigate(INITIAL_STATE)}
          label="philo: back to the first view"
        >
          philo
        </Button>
        <search id="search">
          <TitleInput session={session} label="Find an article" submitLabel="Trace" onSelect={session.highlight} />
        </search>
        <ThemeButton />
      </header>
      <main aria-busy={session.loader.status !== null}>
        <div id="headline">
          <h1>{headline}</h1>
          {view && <Notes session={session} view={view} />}
        </div>
        <Toolbar session={session} />
        {view && <Timeline session={session} view={view} />}
        <div class="layout">
          <RiverView session={session} />
          {/* The key resets the panel's state and scroll position for each page and each file. */}
          <aside key={`${view?.server?.sourceId} ${view?.state.page}`}>
            {view?.details && <Panel session={session} view={view} details={view.details} />}
            {view && <Outcomes session={session} view={view} />}
          </aside>
        </div>
        {view && <Charts session={session} view={view} />}
      </main>
      <footer class="muted">{view?.credit}</footer>
    </>
  );
}

function Notes({ session, view }: ViewProps): JSX.Element {
  const { overview } = view;
  const direct = session.backend.wiki?.direct;
  return (
    <>
      <p>{describeWalk(view.rule)}</p>
      <p class="changed">{describeScenario(view).join(' ') || null}</p>
      <p class="muted">{[formatShareQualifier(overview), overview.caption].filter(Boolean).join(' · ')}</p>
      {!overview.targetKnown && view.server && <p>Restart "philo serve" with --target to choose another target.</p>}
      <p class="muted">{overview.caveats.join(' ') || null}</p>
      {direct && (
        <p id="invitation">
          Type any article’s title above, or{' '}
          <Button onClick={() => session.search.followRandom(direct, session.highlight)}>
            {`follow a random article on ${direct.host}`}
          </Button>
        </p>
      )}
    </>
  );
}

/** Some frames deny access to storage. The theme then lasts only until the page is closed. */
function accessStorage(operation: (storage: Storage) => string | null | undefined): string | undefined {
  try {
    return operation(localStorage) ?? undefined;
  } catch {
    return undefined;
  }
}

function ThemeButton(): JSX.Element {
  const [theme, setTheme] = useState(() => accessStorage((storage) => storage.getItem('philo-theme')));
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme ?? '';
    if (theme) accessStorage((storage) => void storage.setItem('philo-theme', theme));
  }, [theme]);
  const isDark = (): boolean => (theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches);
  return (
    <Button onClick={() => setTheme(isDark() ? 'light' : 'dark')} label="Switch between light and dark">
      ◐
    </Button>
  );
}
