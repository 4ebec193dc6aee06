import type { JSX } from 'preact';
import { formatCount } from '../../format.js';
import { formatLink, isolateBidi } from '../figures/text.js';
import type { DirectWikiClient } from '../view/backend.js';
import type { PageDetails } from '../view/page-details.js';
import { Button, Sentence, TitleButton, type ViewProps } from './components.js';
import type { TaskContext } from './task.js';
import { WikiRequest } from './wiki-request.js';

export function PathList({ session, view, details }: ViewProps & { details: PageDetails }): JSX.Element {
  const { path, loopStartIndex, isTruncated, unreadTitle, outcome } = details;
  const { search, backend } = session;
  const direct = backend.wiki?.direct;
  const loop = loopStartIndex === null ? [] : path.slice(loopStartIndex);
  const livePages = new Map(view.livePages.map((page) => [page.title, page]));
  const firstStored = path.find((title) => !livePages.has(title) && (outcome !== 'reached' || title !== path.at(-1)));
  const walkOn = (title: string): void =>
    // If the page has been moved since, the stored link no longer joins it, so it gets a path of its own.
    search.follow(title, (article) => (article === title ? session.navigate({}) : session.highlight(article)));
  return (
    <>
      <ol id="path" start={0} aria-label="Its path">
        {path.map((title) => {
          const livePage = livePages.get(title);
          return (
            <li key={title} class={loop.includes(title) ? 'in-loop' : undefined}>
              <TitleButton title={title} session={session} />
              {livePage && <span class="badge">read live</span>}
              {view.whatIf?.page === title && <span class="badge">made-up link</span>}
              {livePage && <Sentence {...livePage} />}
            </li>
          );
        })}
      </ol>
      <p id="ending">
        {loop.length > 0 && `The loop: ${[...loop, loop[0]].map(isolateBidi).join(' → ')}.`}
        {isTruncated && `It goes on. These are its first ${path.length} pages.`}
        {!isTruncated && outcome === 'dead_end' && `${isolateBidi(path[path.length - 1])} has no link that counts.`}
        {unreadTitle !== null && `It leads on to ${isolateBidi(unreadTitle)}, which has not been read. `}
        {unreadTitle !== null && view.canFollow && !search.runner.status && (
          <Button
            onClick={() => walkOn(unreadTitle)}
          >{`Walk on from there${direct ? `, on ${direct.host}` : ''}`}</Button>
        )}
      </p>
      {direct && firstStored !== undefined && !view.whatIf && (
        <WikiRequest
          key={`${firstStored} ${view.state.after}`}
          id="check"
          label={`Check the stored links on ${direct.host}`}
          wikiName={direct.host}
          request={(context) => checkStoredPath(direct, details, path.indexOf(firstStored), context)}
        />
      )}
    </>
  );
}

/** Compares the path of `details`, from `startIndex` on, with today's wiki. */
async function checkStoredPath(
  direct: DirectWikiClient,
  { path, loopStartIndex, outcome, unreadTitle }: PageDetails,
  startIndex: number,
  context: TaskContext,
): Promise<JSX.Element> {
  const storedLinks = new Map<string, string | null>();
  for (let index = startIndex; index < path.length - 1; index++) storedLinks.set(path[index], path[index + 1]);
  const lastLink = loopStartIndex === null ? unreadTitle : path[loopStartIndex];
  if (lastLink !== null || outcome === 'dead_end') storedLinks.set(path[path.length - 1], lastLink);

  const hops = [];
  for await (const hop of direct.readPath(path[startIndex], context)) {
    hops.push(hop);
    context.setLabel(`Read ${formatCount(hops.length, 'page')}…`);
  }
  const changed = hops.find(({ title, next }) => storedLinks.has(title) && storedLinks.get(title) !== next);
  if (!changed && hops[0].title === path[startIndex])
    return <p>{`Unchanged: today’s wiki has the same ${formatCount(storedLinks.size, 'link')}.`}</p>;
  const change = changed
    ? `${isolateBidi(changed.title)} leads to ${formatLink(changed.next)} today, not to ${formatLink(storedLinks.get(changed.title) ?? null)}.`
    : `${isolateBidi(path[startIndex])} is a redirect to ${isolateBidi(hops[0].title)} today.`;
  const last = hops[hops.length - 1];
  const ending = { reached: '', loop: ` → ${formatLink(last.next)}, a loop`, dead_end: ', a dead end' };
  return (
    <>
      <p class="changed">{change}</p>
      <p>{`Today’s path: ${hops.map(({ title }) => isolateBidi(title)).join(' → ')}${ending[last.outcome ?? 'reached']}.`}</p>
      <p class="muted">The figures on this page stay as they were measured.</p>
    </>
  );
}
