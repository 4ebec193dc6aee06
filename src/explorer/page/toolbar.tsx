import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatLink, isolateBidi } from '../figures/text.js';
import { Button, TaskStatus, TitleButton, type ViewProps } from './components.js';
import type { Session } from './session.js';
import type { TaskRunner } from './task.js';

/** The messages and the chips. They share one sticky block, so that neither can cover the other. */
export function Toolbar({ session }: { session: Session }): JSX.Element {
  const { view, message, loader, editChecker, search } = session;
  const element = useRef<HTMLDivElement>(null);
  // The panel is sticky too, and must stay below this block.
  useLayoutEffect(() => {
    document.body.style.setProperty('--toolbar-height', `${element.current?.offsetHeight}px`);
  });
  return (
    <div id="toolbar" ref={element}>
      <div id="status" role="status">
        <Progress runner={search.runner} onCancel={() => search.runner.cancel()} />
        <Progress runner={editChecker} onCancel={() => editChecker.cancel()} />
        <Progress runner={loader} onCancel={() => session.cancelLoad()} />
        {message && (
          <div class={message.isError ? 'message error' : 'message'}>
            <span>{message.text}</span>
            {message.buttons?.map(({ label, onClick }) => (
              <Button key={label} onClick={onClick}>
                <bdi>{label}</bdi>
              </Button>
            ))}
            <Button class="plain close" onClick={() => session.setMessage(null)} label="Close the message">
              ×
            </Button>
          </div>
        )}
      </div>
      {view && <Chips session={session} view={view} />}
    </div>
  );
}

function Progress({ runner, onCancel }: { runner: TaskRunner; onCancel(): void }): JSX.Element | null {
  if (!runner.status?.label && !runner.status?.wait) return null;
  return (
    <div class="progress">
      <TaskStatus runner={runner} />
      <Button onClick={onCancel}>Cancel</Button>
    </div>
  );
}

/** The event, the what-if and the highlighted paths, each with a button that removes it. */
function Chips({ session, view }: ViewProps): JSX.Element {
  const { state, after, whatIf } = view;
  const { lit, page } = state;
  const removeHighlight = (title: string): void =>
    session.navigate({ lit: lit.filter((other) => other !== title), page: page === title ? '' : page });
  return (
    <div id="chips">
      {after && (
        <Button class="chip" onClick={() => session.navigate({ after: '' })} label="Back to the measurement">
          {`As of ${after.time.slice(0, 10)} ×`}
        </Button>
      )}
      {whatIf && (
        <Button class="chip" onClick={() => session.navigate({ edit: '', to: '' })} label="Undo the what-if">
          {`What if ${isolateBidi(whatIf.page)} ${whatIf.isRemoval ? 'lost its link' : `→ ${formatLink(whatIf.newLink)}`} ×`}
        </Button>
      )}
      {lit.map((title) => (
        <Button key={title} class="chip" onClick={() => removeHighlight(title)} label={`Remove ${title}`}>
          {`${isolateBidi(title)} ×`}
        </Button>
      ))}
      {view.river.merge && (
        <span id="merge">
          <Merge session={session} view={view} />
        </span>
      )}
    </div>
  );
}

function Merge({ session, view }: ViewProps): JSX.Element | string {
  const { merge } = view.river;
  if (merge === 'never') return `These paths ${view.state.lit.length > 2 ? 'don’t all' : 'never'} merge.`;
  if (merge === 'unknown' || merge === null) return 'These paths don’t merge as far as they are shown.';
  const [text, titles] = 'page' in merge ? ['at', [merge.page]] : ['in a loop, which they enter at', merge.entries];
  return (
    <>
      The paths merge {text}{' '}
      {titles.flatMap((title, index) => [index > 0 && ' and ', <TitleButton title={title} session={session} />])}.
    </>
  );
}
