import { NoSuchArticle } from '../../errors.js';
import { decodeRule, type Rule } from '../../rule/terms.js';
import { isolateBidi } from '../figures/text.js';
import type { Backend, DirectWikiClient, ViewResponse } from '../view/backend.js';
import type { ViewState } from '../view/view-state.js';
import { formatError } from './format-error.js';
import type { TaskContext, TaskRunner } from './task.js';

export interface MessageButton {
  label: string;
  onClick(): void;
}

export interface StatusMessage {
  text: string;
  isError?: boolean;
  /** Shown after the text. */
  buttons?: MessageButton[];
}

/** Receives a title that the current view can show. */
export type OnSelect = (title: string) => void;

interface SearchHost {
  backend: Backend;
  view: ViewResponse | null;
  setMessage(message: StatusMessage | null): void;
  navigate(change: Partial<ViewState>): void;
  load(): Promise<void>;
}

const quote = (text: string): string => `“${isolateBidi(text)}”`;

/** Turns the reader's input into a page: from the results, or else from the wiki. A new search cancels the last. */
export class Search {
  constructor(
    private readonly session: SearchHost,
    readonly runner: TaskRunner,
  ) {}

  /** The wiki's name for the reader. */
  get wikiName(): string {
    return this.session.backend.wiki?.direct?.host ?? 'the wiki';
  }

  find(input: string, onSelect: OnSelect): void {
    const { backend, view, setMessage } = this.session;
    const direct = backend.wiki?.direct;
    const followButton = {
      label: `Follow ${quote(input)} on ${this.wikiName}`,
      onClick: () => this.follow(input, onSelect),
    };
    const onError = (error: unknown): void => {
      if (!(error instanceof NoSuchArticle && view?.canFollow))
        this.showError(error, onSelect, () => this.find(input, onSelect));
      // A report makes no request to the wiki until the reader presses a button that names it.
      else if (direct)
        this.showError(error, onSelect, undefined, [followButton, this.createSearchButton(direct, input, onSelect)]);
      else this.follow(input, onSelect, error.suggestions);
    };
    setMessage(null);
    void this.runner.run({ slowMessage: backend.slowMessage, onError }, async ({ signal }) => {
      const { title, isExact } = await backend.findTitle(input);
      signal.throwIfAborted();
      onSelect(title);
      if (!isExact)
        setMessage({
          text: `Taking ${quote(input)} as ${quote(title)}.`,
          buttons: view?.canFollow ? [followButton] : [],
        });
    });
  }

  /** Reads a page and its path from the wiki, and shows each hop as it arrives. `storedTitles` are offered meanwhile. */
  follow(input: string, onSelect: OnSelect, storedTitles: readonly string[] = []): void {
    this.requestWiki(quote(input), onSelect, (context) => this.readPath(input, onSelect, context), storedTitles);
  }

  followRandom(direct: DirectWikiClient, onSelect: OnSelect): void {
    this.requestWiki('a random article', onSelect, async (context) =>
      this.readPath(await direct.getRandomTitle(context), onSelect, context),
    );
  }

  /** Reads the link that comes after the one that `rule` chooses on the page `title`, and its path. */
  followFallback(title: string, rule: Rule, onSelect: OnSelect): void {
    this.requestWiki(`the next link of ${quote(title)}`, onSelect, async (context) => {
      const filters = rule.split(',').filter((term) => !term.startsWith('nth='));
      const nextRule = [...filters, `nth=${decodeRule(rule).nth + 1}`].join();
      const link = (await this.session.backend.wiki?.explainLink(title, context, nextRule))?.link;
      context.signal.throwIfAborted();
      if (link) await this.readPath(link.article, onSelect, context);
      else
        this.session.setMessage({
          text: `${quote(title)} has no further link. It would be a dead end, so the lower figure holds.`,
        });
    });
  }

  /** A button that lists the wiki's own suggestions for `input`. */
  createSearchButton(direct: DirectWikiClient, input: string, onSelect: OnSelect): MessageButton {
    const listTitles = async (context: TaskContext): Promise<void> => {
      const titles = await direct.suggestTitles(input, context);
      context.signal.throwIfAborted();
      this.session.setMessage({
        text: titles.length > 0 ? `Follow one on ${direct.host}:` : `${direct.host} has no title like ${quote(input)}.`,
        buttons: titles.map((title) => ({ label: title, onClick: () => this.follow(title, onSelect) })),
      });
    };
    return {
      label: `Search ${direct.host} for ${quote(input)}`,
      onClick: () => this.requestWiki(`titles like ${quote(input)}`, onSelect, listTitles),
    };
  }

  /** A button that reads the `missingTitles` of a shared URL from the wiki, and then shows the URL's `state`. */
  createRestoreButton(state: ViewState, missingTitles: readonly string[]): MessageButton {
    const articles = new Map<string, string>();
    const resolve = (title: string): string => articles.get(title) ?? title;
    const showArticle = (title: string, article: string): void => {
      articles.set(title, article);
      const [page, edit, to] = [state.page, state.edit, state.to].map(resolve);
      this.session.navigate({ ...state, page, edit, to, lit: state.lit.map(resolve), open: state.open.map(resolve) });
    };
    const readPaths = async (context: TaskContext): Promise<void> => {
      for (const title of missingTitles) await this.readPath(title, (article) => showArticle(title, article), context);
    };
    return {
      label: `Follow ${missingTitles.length > 1 ? 'them' : 'it'} on ${this.wikiName}`,
      onClick: () =>
        this.requestWiki(
          missingTitles.map(quote).join(', '),
          (title) => showArticle(missingTitles[0], title),
          readPaths,
        ),
    };
  }

  private async readPath(input: string, onSelect: OnSelect, context: TaskContext): Promise<void> {
    const hops: string[] = [];
    for await (const title of this.session.backend.wiki?.followPath(input, context) ?? []) {
      context.signal.throwIfAborted();
      hops.push(isolateBidi(title));
      context.setLabel(
        `Following on ${this.wikiName}: ${hops.length > 3 ? '… → ' : ''}${hops.slice(-3).join(' → ')} …`,
      );
      if (hops.length === 1) onSelect(title);
      else void this.session.load();
    }
  }

  private requestWiki(
    subject: string,
    onSelect: OnSelect,
    work: (context: TaskContext) => Promise<void>,
    storedTitles: readonly string[] = [],
  ): void {
    const buttons = this.createTitleButtons(storedTitles, onSelect);
    this.session.setMessage(buttons.length > 0 ? { text: 'In these results:', buttons } : null);
    const retry = (): void => this.requestWiki(subject, onSelect, work, storedTitles);
    const options = {
      label: `Asking ${this.wikiName} for ${subject}…`,
      slowMessage: `No response from ${this.wikiName} yet.`,
      onError: (error: unknown) => this.showError(error, onSelect, retry, [], storedTitles),
    };
    void this.runner.run(options, work);
  }

  private showError(
    error: unknown,
    onSelect: OnSelect,
    retry?: () => void,
    wikiButtons: MessageButton[] = [],
    storedTitles: readonly string[] = [],
  ): void {
    const isMissing = error instanceof NoSuchArticle;
    const titles = [...new Set([...storedTitles, ...(isMissing ? error.suggestions : [])])];
    const retryButtons = retry && !isMissing ? [{ label: 'Try again', onClick: retry }] : [];
    this.session.setMessage({
      text: `${formatError(error)}${titles.length > 0 ? ' Did you mean:' : ''}`,
      isError: wikiButtons.length === 0,
      buttons: [...this.createTitleButtons(titles, onSelect), ...wikiButtons, ...retryButtons],
    });
  }

  private createTitleButtons(titles: readonly string[], onSelect: OnSelect): MessageButton[] {
    return titles.map((title) => ({ label: title, onClick: () => this.find(title, onSelect) }));
  }
}
