import { DEFAULT_WIKI, parseWiki } from '../sources/spec.js';
import { parseAbsoluteInputUrl } from '../titles/titles.js';
import { getDesktopHost } from '../urls.js';
import type { FileOptions } from './options.js';

/**
 * Returns `options`, with `wiki` replaced if `input` is the URL of a page on another host. Options that name a database,
 * a dump or the sample are returned unchanged, so that they never cause a request.
 */
export function getOptionsForInput<Options extends FileOptions>(input: string, options: Options): Options {
  const url = parseAbsoluteInputUrl(input);
  if (!url || options.db !== undefined) return options;
  const spec = parseWiki(options.wiki ?? DEFAULT_WIKI);
  return spec.kind === 'live' && getDesktopHost(spec.url) !== getDesktopHost(url)
    ? { ...options, wiki: url.href }
    : options;
}
