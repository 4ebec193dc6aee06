import type { Site } from '../../titles/titles.js';
import type { PageEvent } from '../events.js';
import { type PrefixReader, readPrefixes } from '../prefixes.js';
import { removeComments } from './comments.js';
import { Layout } from './layout.js';
import { Tokenizer } from './tokenizer.js';

/**
 * Reads an article's wikitext, as a string or prefix by prefix. Comments are removed, the tokenizer splits the rest into
 * lines, and the layout turns those into events. Markup that is not modelled becomes an `ambiguity` event.
 */
export function* readWikitextEvents(
  wikitext: string | PrefixReader,
  site: Site,
  title: string,
): Generator<PageEvent, undefined> {
  const parse = (text: string, isComplete: boolean): Iterable<PageEvent[]> =>
    readEventsByLine(text, isComplete, site, title);
  for (const events of typeof wikitext === 'string' ? parse(wikitext, true) : readPrefixes(wikitext, parse)) {
    for (let index = 0; index < events.length; index++) yield events[index];
  }
}

function* readEventsByLine(
  text: string,
  isComplete: boolean,
  site: Site,
  title: string,
): Generator<PageEvent[], undefined> {
  const tokenizer = new Tokenizer(removeComments(text, isComplete), site, title);
  const layout = new Layout();
  for (let line = tokenizer.readLine(); line; line = tokenizer.readLine()) {
    if (!isComplete && tokenizer.hasUnclosed) return;
    yield layout.readLineEvents(line);
    if (line.rest) for (const tokens of line.rest) yield layout.readRestEvents(tokens);
  }
}
