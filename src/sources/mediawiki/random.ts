import * as v from 'valibot';
import type { Api, ApiParameters } from './api.js';

const MAX_BATCH_SIZE = 500;
const RandomSchema = v.object({ random: v.array(v.object({ title: v.string() })) });

/** Yields articles in random order. One continued list repeats no title, whereas separate lists may overlap. */
export async function* listRandomTitles(api: Api, expectedCount: number): AsyncGenerator<string> {
  let remaining = expectedCount;
  for (let continuation: ApiParameters | undefined = {}; continuation;) {
    const rnlimit = String(remaining > 0 ? Math.min(remaining, MAX_BATCH_SIZE) : MAX_BATCH_SIZE);
    const parameters: ApiParameters = { list: 'random', rnnamespace: '0', rnlimit, ...continuation };
    const response = await api.query(parameters, RandomSchema);
    for (const { title } of response.query.random) yield title;
    remaining -= response.query.random.length;
    continuation = response.continuation;
  }
}
