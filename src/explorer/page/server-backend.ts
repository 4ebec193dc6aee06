import { NoSuchArticle } from '../../errors.js';

import type { Backend, ErrorResponse, ExplanationResponse, RequestOptions, StreamEvent } from '../view/backend.js';
import { toQuery } from '../view/view-state.js';

const STOPPED_MESSAGE = 'The explorer has stopped. Run "philo serve" again.';

const toError = ({ error, suggestions }: ErrorResponse): Error =>
  suggestions ? new NoSuchArticle(error, suggestions) : new Error(error);

async function request(route: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(`/api/${route}`, init).catch(() => {
    throw new Error(STOPPED_MESSAGE);
  });
  if (!response.ok) throw toError(await response.json().catch(() => ({ error: `HTTP ${response.status}` })));
  return response;
}

const getJson = async <Result>(route: string): Promise<Result> => (await request(route)).json();
const addText = (route: string, text: string): string => `${route}?${new URLSearchParams({ text })}`;

/** Yields the values of a response that is streamed as lines of JSON. */
async function* streamValues<Value>(route: string, { signal, onWait }: RequestOptions): AsyncGenerator<Value> {
  const { body } = await request(route, { method: 'POST', signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let buffer = ''; ;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) throw new Error(STOPPED_MESSAGE);
    const lines = (buffer + chunk.value).split('\n');
    buffer = lines.pop() ?? '';
    for (const event of lines.map((line): StreamEvent<Value> => JSON.parse(line))) {
      if ('error' in event) throw toError(event);
      if ('done' in event) return;
      if ('wait' in event) onWait(event.wait);
      else yield event.value;
    }
  }
}

export const serverBackend: Backend = {
  slowMessage: '"philo serve" is still working on this.',
  getView: (state, columns) => getJson(`view?${toQuery(state)}&columns=${columns}`),
  suggestTitles: (input) => getJson(addText('suggest', input)),
  findTitle: (input) => getJson(addText('find', input)),
  getVersion: () => getJson('version'),
  wiki: {
    followPath: (input, options) => streamValues(addText('walk', input), options),
    async explainLink(title, options, rule) {
      const route = `${addText('why', title)}${rule ? `&${new URLSearchParams({ rule })}` : ''}`;
      return (await Array.fromAsync(streamValues<ExplanationResponse>(route, options)))[0];
    },
  },
};
