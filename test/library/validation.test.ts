import { expect, test } from 'vitest';
import * as philo from '../../src/index.js';
import { createTempFile } from '../support/helpers.js';

const { stats, top, UsageError, walk, whatIf } = philo;

/** The arguments before the options. No call gets as far as using them. */
const ARGUMENTS = {
  census: [['sample']],
  crawl: ['http://127.0.0.1:1/'],
  diff: ['a.sqlite', 'b.sqlite'],
  extractLinks: [''],
  firstLink: [''],
  pageHistory: ['Cat'],
  paths: [['Cat']],
  query: ['SELECT 1'],
  statsBy: ['1'],
  statsOfFiles: [[]],
  track: [['sample']],
  whatIf: ['Cat'],
  whatIfFetching: ['Cat', 'Dog'],
  why: ['Cat'],
};
const ASYNC_NAMES =
  /^(walk|refresh|confirm|census|history|pageHistory|watch|track|paths|why|serve|audit|crawl|\w+Fetching)$/;
const functions = Object.entries(philo).filter(([name]) => /^[a-z]/.test(name));

test.each(functions)('%s refuses an unknown option and a bad value', async (name, libraryFunction) => {
  for (const options of [{ from: ['Cat'] }, { rule: 'Stict' }, { db: 5 }]) {
    const call = () => libraryFunction(...(ARGUMENTS[name] ?? []), options);
    if (ASYNC_NAMES.test(name)) await expect(call()).rejects.toThrow(UsageError);
    else expect(call).toThrow(UsageError);
  }
});

test.each([
  [() => stats({ traget: 'Cat' }), 'stats() has no option "traget".', 'Did you mean "target"?'],
  [() => top({ limit: -1 }), expect.stringMatching(/^The option "limit" has a bad value.*-1/), undefined],
  [() => stats({ basis: 'all' }), expect.stringMatching(/"all-pages" \| "listed"/), undefined],
  [() => stats('a.sqlite'), 'The options of stats() must be an object.', undefined],
  [() => whatIf(5), expect.stringMatching(/^The argument "page"/), undefined],
])('the error names the option and the cause (%#)', (call, message, hint) => {
  expect(call).toThrow(expect.objectContaining({ code: 'usage', message, hint }));
});

test('a rule in another spelling is the same rule, and an undefined option is left out', async () => {
  const { db } = await walk({ wiki: 'sample', db: createTempFile(), count: 5, rule: 'italics,parentheses' });
  expect(stats({ db, rule: 'loose', target: undefined, contact: 'a@example.org' })).toMatchObject({
    rule: 'loose',
    walks: 5,
  });
});
