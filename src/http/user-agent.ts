import { UsageError } from '../errors.js';
import { VERSION } from '../package.js';

const CONTACT = /[^\s@]+@[^\s@]+\.\w|https?:\/\/\S|User:\S/;
/** The contact formats that Wikimedia's gateway recognizes. It misses some real addresses, such as one at 163.com. */
const WIKIMEDIA_CONTACT =
  /[\w.+-]@[\w-]*[a-z][\w-]*\.[a-z]{2}|https?:\/\/[\w/.%-]|\([a-z\d]+:[a-z\d-]+; User:[\w\s.()-]+\)|\[\[User:[\w\s.()-]+\]\]/i;

/** Wikimedia's format: `name/version (contact) library/version`. */
export function formatUserAgent(contact: string | undefined, library: string): string {
  if (!contact) return `philo-bot/${VERSION} ${library}`;
  if (!CONTACT.test(contact) || /\p{Cc}/u.test(contact) || contact.length > 200) {
    throw new UsageError('The contact must be your email address, or a URL with its https://, on one line.');
  }
  const ascii = contact.replace(/^\((.*)\)$/, '$1').replace(/[^ -~]+/g, encodeURIComponent);
  return `philo-bot/${VERSION} (${ascii}) ${library}`;
}

export const hasWikimediaContact = (userAgent: string): boolean => WIKIMEDIA_CONTACT.test(userAgent);
