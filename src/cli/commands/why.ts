import { formatOrdinal } from '../../rule/terms.js';
import type { Explanation } from '../../traversal/explanation.js';
import { createCommand, createInterruptSignal } from '../command.js';
import { type Flags, LIVE, toOptions } from '../options.js';
import { printResult } from '../print/output.js';
import { addHeading, formatTable, joinSections } from '../print/text.js';

/** An infobox may hold hundreds of links. */
const MAX_LINKS_PER_REASON = 5;

export const why = createCommand('why', {
  summary: 'Read a page, and show how its link was chosen.',
  examples: ['philo why "Red dwarf"', 'philo why Cat --wiki sample --rule loose'],
  options: [...LIVE, 'asOf', 'json'],
})
  .argument('<title...>', 'a title, with or without quotes, or a URL')
  .action(async (words: string[], flags: Flags) => {
    const signal = createInterruptSignal();
    const { why } = await import('../../research/why.js');
    printResult(await why(words.join(' '), { ...toOptions(flags), signal }), flags.json, formatExplanation);
  });

function formatExplanation({
  title,
  rule,
  sentence,
  link,
  leadOnly,
  passedOver,
  permalink,
  revision,
}: Explanation): string[] {
  const redirectNote = link && link.title !== link.article ? ` (through "${link.title}")` : '';
  const caveat =
    link?.sure === false ? ' Not sure: it was read from wikitext, where a template may hide an earlier link.' : '';
  return joinSections(
    [
      link
        ? `${title} → ${link.article}${redirectNote}`
        : `${title} is a dead end: it has no ${formatOrdinal(rule)} link that counts under the ${rule} rule.`,
    ],
    link
      ? [`  ${sentence}`, '', `The ${formatOrdinal(rule)} link under the ${rule} rule is "${link.text}".${caveat}`]
      : [],
    !link && leadOnly ? ['Not sure: the source has only its lead, and a link may come further down.'] : [],
    addHeading('Passed over', formatTable(createSkippedLinkRows(passedOver), 2)),
    permalink || revision ? [`This revision: ${permalink ?? revision}`] : [],
  );
}

function createSkippedLinkRows(passedOver: Explanation['passedOver']): string[][] {
  const runs: { reason: string; titles: string[] }[] = [];
  for (const { reason, title } of passedOver) {
    if (runs.at(-1)?.reason !== reason) runs.push({ reason, titles: [] });
    runs[runs.length - 1].titles.push(title);
  }
  return runs.flatMap(({ reason, titles }) => {
    const omittedCount = titles.length - MAX_LINKS_PER_REASON;
    const shown =
      omittedCount > 1
        ? [...titles.slice(0, MAX_LINKS_PER_REASON), `… and ${omittedCount} more (--json lists them)`]
        : titles;
    return shown.map((title) => [reason, title]);
  });
}
