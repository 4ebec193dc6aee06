import type { FigureActions } from '../figures/drawing.js';
import type { Backend, ViewResponse } from '../view/backend.js';
import { getEventKey } from '../view/timeline.js';
import { toQuery, type ViewState } from '../view/view-state.js';
import { formatError } from './format-error.js';
import { Search, type StatusMessage } from './search.js';
import { type TaskOptions, TaskRunner } from './task.js';
import { readInitialState, readUrlState, writeUrlState } from './url-state.js';

const POLL_INTERVAL_MS = 1500;

/** The page's state, and the actions that change it. Only the latest request for a view counts. */
export class Session implements FigureActions {
  view: ViewResponse | null = null;
  message: StatusMessage | null = null;
  /** Counts the views that follow an action of the reader, as opposed to a change of the file or the window. */
  navigationCount = 0;
  readonly loader: TaskRunner;
  readonly editChecker: TaskRunner;
  readonly search: Search;
  private readonly taskOptions: TaskOptions;
  private state = readInitialState();
  private columns = 0;
  private hasFailed = false;
  private hasNavigated = false;

  constructor(
    readonly backend: Backend,
    private readonly onChange: () => void,
  ) {
    this.loader = new TaskRunner(onChange);
    this.editChecker = new TaskRunner(onChange);
    this.taskOptions = { slowMessage: backend.slowMessage, onError: (error) => this.fail(formatError(error)) };
    this.search = new Search(this, new TaskRunner(onChange));
    addEventListener('popstate', () => this.setState(readUrlState()));
    if (backend.getVersion) setInterval(() => this.checkVersion(), POLL_INTERVAL_MS);
  }

  /** The river's width decides how many columns are requested. */
  readonly setColumns = (columns: number): void => {
    if (columns === this.columns) return;
    this.columns = columns;
    void this.load();
  };

  readonly navigate = (change: Partial<ViewState>): void => {
    const state = { ...this.state, ...change };
    if (`${toQuery(state)}` !== `${toQuery(this.state)}`) writeUrlState(state, 'pushState');
    this.setState(state);
  };

  /** Highlights a page's path and opens its panel. */
  readonly highlight = (title: string): void =>
    this.navigate({ lit: [...new Set([...this.state.lit, title])], page: title });

  readonly listWalks = (clicks: string): void => this.navigate({ clicks });

  readonly showEvent = (key: string): void => {
    const event = this.view?.history?.events.find((candidate) => getEventKey(candidate) === key);
    // The changed page is highlighted, unless it was no article then.
    const lit = event && !event.redirect ? [event.title] : [];
    this.navigate({ after: key, edit: '', to: '', open: [], page: '', lit });
  };

  readonly setMessage = (message: StatusMessage | null): void => {
    this.message = message;
    this.onChange();
  };

  /** Applies a what-if, which without `to` removes the link. If it is refused, the one in force stays. */
  tryEdit(edit: string, to = ''): void {
    // It has its own runner, since a path that is being followed reloads the view meanwhile.
    void this.editChecker.run(this.taskOptions, async ({ signal }) => {
      const { whatIf, problems } = await this.backend.getView({ ...this.state, edit, to }, this.columns);
      signal.throwIfAborted();
      if (whatIf) this.navigate({ edit, to });
      else this.setMessage({ text: problems.join(' '), isError: true });
    });
  }

  /** Gives up the view that is loading, and goes back to the one that is shown. */
  cancelLoad(): void {
    this.loader.cancel();
    if (!this.view) this.fail('Loading was cancelled.');
    this.state = this.view?.state ?? this.state;
    writeUrlState(this.state, 'replaceState');
  }

  load(): Promise<void> {
    return this.loader.run(this.taskOptions, async ({ signal }) => {
      const view = await this.backend.getView(this.state, this.columns);
      if (!signal.aborted) this.show(view);
    });
  }

  private setState(state: ViewState): void {
    this.state = state;
    this.message = null;
    this.hasNavigated = true;
    void this.load();
  }

  private show(view: ViewResponse): void {
    if (this.view && view.server?.sourceId !== this.view.server?.sourceId) {
      this.search.runner.cancel();
      this.message = null;
    }
    const requested = this.state;
    // A shared URL may name pages that its sender read live. It stays valid while the reader is offered to read them too.
    const isFollowable = view.canFollow && view.missingTitles.length > 0 && !view.after;
    this.view = view;
    this.state = view.state;
    if (!isFollowable) writeUrlState(view.state, 'replaceState');
    if (this.hasNavigated) this.navigationCount++;
    if (this.hasFailed) this.message = null;
    this.hasNavigated = this.hasFailed = false;
    if (view.problems.length === 0 || (isFollowable && this.search.runner.status)) return;
    const buttons = isFollowable ? [this.search.createRestoreButton(requested, view.missingTitles)] : [];
    this.message = { text: view.problems.join(' '), isError: true, buttons };
  }

  private fail(text: string): void {
    this.hasFailed = true;
    this.setMessage({ text, isError: true, buttons: [{ label: 'Try again', onClick: () => this.load() }] });
  }

  /** Picks up a walk that runs in another terminal, and a restart of the server. */
  private async checkVersion(): Promise<void> {
    if (document.hidden || this.loader.status) return;
    try {
      const version = await this.backend.getVersion?.();
      if (!this.loader.status && (version !== this.view?.server?.version || this.hasFailed)) await this.load();
    } catch (error) {
      this.fail(formatError(error));
    }
  }
}
