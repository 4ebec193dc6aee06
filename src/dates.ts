import { UsageError } from './errors.js';

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)?\s*(Z|UTC|[+-]\d\d:?\d\d)?)?$/i;

/**
 * Converts a day or a time that a user typed to an ISO time. It is in UTC unless it names a zone. `edge` says which
 * end of a day, or of a second, is meant. Throws a UsageError for anything else.
 */
export function parseDate(input: string, edge: 'start' | 'end'): string {
  const [, day, minute, second = ':00', fraction, zone = 'Z'] = DATE.exec(input.trim()) ?? [];
  const isEnd = edge === 'end';
  const time = minute ? minute + second : isEnd ? '23:59:59' : '00:00:00';
  try {
    const iso = `${day}T${time}${fraction ?? (isEnd ? '.999' : '')}${/^[+-]/.test(zone) ? zone : 'Z'}`;
    return Temporal.Instant.from(iso).toString({ smallestUnit: 'millisecond' });
  } catch {
    const hint = 'Write a day such as 2026-09-01, or a time such as 2026-09-01T14:30.';
    throw new UsageError(`"${input}" is no date.`, { hint });
  }
}

/** An ISO time for people: the day alone if it is a day's end, or else to the second. */
export const formatTime = (time: string): string =>
  time.length <= 10 || time.includes('T23:59:59.999')
    ? time.slice(0, 10)
    : `${time.slice(0, 19).replace('T', ' ')} UTC`;

/** An ISO time for a file's name: the day alone if it is a day's end, or else to the second, without colons. */
export const formatTimeForFileName = (time: string): string =>
  time.replace(/T23:59:59\.999Z|\.\d+Z/, '').replaceAll(':', '');
