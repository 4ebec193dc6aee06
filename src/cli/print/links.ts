import { formatInteger } from '../../format.js';
import type { LinkStatus } from '../../linkcheck/verdicts.js';
import { addHeading, formatTable } from './text.js';

const HINTS = new Map([['private address', ' (--allow-private checks these)']]);

/** In a CI log, a line that begins with a site's text could be interpreted as a command. */
export const toSingleLine = (text: string): string => text.replace(/[\r\n]/g, ' ');

/** How many links were skipped for each reason. `unlisted` counts those without a row. */
export function formatSkipped(links: readonly Pick<LinkStatus, 'verdict' | 'reason'>[], unlisted = 0): string[] {
  const counts = new Map(unlisted > 0 ? [['links past a cap, not listed', unlisted]] : []);
  for (const { verdict, reason } of links) {
    if (verdict === 'skipped' && reason) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  const rows = [...counts].map(([reason, count]) => [formatInteger(count), reason + (HINTS.get(reason) ?? '')]);
  return addHeading('Skipped', formatTable(rows));
}
