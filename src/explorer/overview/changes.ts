import type { HistoryEvent, LinkChange } from '../../graph/timeline.js';
import { formatOrdinal, type Rule } from '../../rule/terms.js';

const MAX_BRIEF_CHANGES = 1;

/** Returns the parts of a sentence on `change`. `renderTitle` gives the part for each title. */
export function describeChange<Part>(
  { title, from, to, redirect }: LinkChange,
  rule: Rule,
  renderTitle: (title: string) => Part,
): (string | Part)[] {
  const page = renderTitle(title);
  if (to === null) return [page, ' stopped leading to ', from ? renderTitle(from) : 'an article', ', and led nowhere.'];
  if (from === null) return [page, ' began to lead to ', renderTitle(to), '. It had led nowhere.'];
  const subject = redirect ? 'The redirect ' : `The ${formatOrdinal(rule)} link of `;
  return [subject, page, ' changed from ', renderTitle(from), ' to ', renderTitle(to), '.'];
}

/**
 * Newest first. A brief change stands for its revert too, and their number is limited, so that vandalism does not
 * displace the lasting changes.
 */
export function selectLatestEvents(events: readonly HistoryEvent[], limit: number): HistoryEvent[] {
  const pendingReverts = new Set<string>();
  const withoutReverts = events.filter(({ title, time, until, from, to, brief }) => {
    if (!brief) return true;
    if (pendingReverts.delete(`${title}|${time}|${to}`)) return false;
    pendingReverts.add(`${title}|${until}|${from}`);
    return true;
  });
  let briefCount = 0;
  return withoutReverts
    .reverse()
    .filter(({ brief }) => !brief || ++briefCount <= MAX_BRIEF_CHANGES)
    .slice(0, limit);
}
