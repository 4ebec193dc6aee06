/** The longest `Retry-After` that philo waits for. A host that asks for more gets no further requests. */
export const MAX_PAUSE_MS = 10 * 60_000;

/** The status and headers of a response. Header names are in lower case. */
export interface ResponseHead {
  url: URL;
  status: number;
  headers: Record<string, string | undefined>;
  /** Set for plain http through a proxy, where the proxy's own responses look like the host's. */
  mayBeFromProxy?: boolean;
}

export const isSuccess = ({ status }: ResponseHead): boolean => status >= 200 && status < 300;

/** The `Location` of a redirect. Its bytes arrive as Latin-1, but browsers decode this header as UTF-8. */
export function getRedirectLocation({ status, headers: { location } }: ResponseHead): string | undefined {
  if (location === undefined || ![301, 302, 303, 307, 308].includes(status)) return undefined;
  return location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Parses `Retry-After`, which is seconds or a date. A date is relative to the `Date` header, or else to `now`. */
export function getRetryAfterMs({ headers }: ResponseHead, now: number): number | undefined {
  const value = headers['retry-after']?.trim() ?? '';
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;
  const delayMs = parseHttpDate(value) - (parseHttpDate(headers.date ?? '') || now);
  return Number.isNaN(delayMs) ? undefined : Math.max(delayMs, 0);
}

/** The asctime format has no time zone but means GMT. `Date.parse` alone would accept even "-1". */
function parseHttpDate(text: string): number {
  return /\d:\d\d/.test(text) ? Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text) : Number.NaN;
}
