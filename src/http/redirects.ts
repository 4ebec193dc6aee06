/** The outcome of one request in a redirect chain: the `Location` to follow, or the final result. */
export type RedirectStep<Result> = { location: string } | { result: Result };

export interface BadRedirect {
  fault: 'invalid' | 'not http' | 'too many';
  location: string;
}

/** Calls `request` for each URL of a redirect chain, so that each passes the rate limiter of its own host. */
export async function followRedirects<Result>(
  start: URL,
  maxRedirects: number,
  request: (url: URL) => Promise<RedirectStep<Result>>,
): Promise<{ result: Result } | BadRedirect> {
  for (let url = start, redirectCount = 0; ; redirectCount++) {
    const step = await request(url);
    if ('result' in step) return step;
    const next = URL.parse(step.location, url.href);
    if (!next) return { fault: 'invalid', ...step };
    if (next.protocol !== 'http:' && next.protocol !== 'https:') return { fault: 'not http', location: next.href };
    if (redirectCount === maxRedirects) return { fault: 'too many', ...step };
    next.hash = '';
    url = next;
  }
}
