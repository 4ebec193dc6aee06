import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { Button, TaskStatus, useForceUpdate } from './components.js';
import { formatError } from './format-error.js';
import { type TaskContext, TaskRunner } from './task.js';

interface WikiRequestProps {
  id: string;
  label: string;
  wikiName: string;
  /** Makes the request, and returns what to show for its result. */
  request(context: TaskContext): Promise<ComponentChildren>;
}

/** A button that makes one request to the wiki, with its progress and then its result or failure. */
export function WikiRequest({ id, label, wikiName, request }: WikiRequestProps): JSX.Element {
  const forceUpdate = useForceUpdate();
  const runner = useMemo(() => new TaskRunner(forceUpdate), []);
  const [result, setResult] = useState<ComponentChildren>(null);
  useEffect(() => () => runner.cancel(), []);
  const start = (): void => {
    setResult(null);
    const onError = (error: unknown): void => setResult(<p class="error">{formatError(error)}</p>);
    void runner.run(
      { label: 'Reading…', slowMessage: `No response from ${wikiName} yet.`, onError },
      async (context) => {
        const content = await request(context);
        if (!context.signal.aborted) setResult(content);
      },
    );
  };
  return (
    <div id={id} class="wiki-request">
      <Button onClick={runner.status ? () => runner.cancel() : start}>{runner.status ? 'Cancel' : label}</Button>
      <div role="status">
        <TaskStatus runner={runner} />
        {result}
      </div>
    </div>
  );
}
