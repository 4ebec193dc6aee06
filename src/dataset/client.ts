import { UsageError } from '../errors.js';
import { type ClientOptions, HttpClient } from '../http/client.js';
import { createHostUsage } from '../http/usage.js';
import { SharedRecord } from '../store/shared-record.js';

/**
 * Creates the HTTP client for one command or server. It shares a wiki's rate limits with the user's other philo
 * processes. The caller closes it. Throws a UsageError for an invalid `contact` or `rate`.
 */
export function openClient(options: ClientOptions): HttpClient {
  if (options.rate !== undefined && !(options.rate > 0)) throw new UsageError('The rate must be above 0.');
  const onUnshared = (reason: string): void =>
    options.onNotice?.(`${reason} Other philo processes can't share the rate limits, so run only one at a time.`);
  return new HttpClient(options, new SharedRecord('requests', createHostUsage, onUnshared));
}
