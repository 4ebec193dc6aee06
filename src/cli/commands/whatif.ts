import { formatInteger } from '../../format.js';
import { formatRange, formatShare, isShareUncertain } from '../../graph/headline.js';
import type { WeakLink } from '../../research/weak-links.js';
import type { WhatIf } from '../../research/whatif.js';
import { createCommand, EXIT } from '../command.js';
import { type Flags, OFFLINE, toReportOptions } from '../options.js';
import { formatBeforeAndAfter, formatLinkTarget } from '../print/diff.js';
import { printResult } from '../print/output.js';
import { formatChain, formatShareWithInterval } from '../print/stats.js';
import { formatTable, joinSections } from '../print/text.js';

export const whatif = createCommand('whatif', {
  summary: 'Show the stats if one link were changed or removed, or rank the links that matter most.',
  examples: ['philo whatif Knowledge Science', 'philo whatif Knowledge', 'philo whatif'],
  options: [...OFFLINE, 'contact', 'rate', 'limit', 'json'],
})
  .argument('[page]', 'the page whose link changes')
  .argument('[new-link]', 'where it would lead (default: the link is removed, and the next one takes over)')
  .action(async (page: string | undefined, newLink: string | undefined, flags: Flags) => {
    const onFailure = (): void => {
      process.exitCode = EXIT.failed;
    };
    const options = { ...toReportOptions(flags), onFailure };
    if (page === undefined) {
      const { weakLinksFetching } = await import('../../research/weak-links.js');
      return printResult(await weakLinksFetching({ ...options, chains: !flags.json }), flags.json, formatWeakLinks);
    }
    const { whatIfFetching } = await import('../../research/whatif.js');
    const result = await whatIfFetching(page, newLink, options);
    printResult(result, flags.json, () => formatWhatIf(result, newLink === undefined));
  });

function formatWhatIf(result: WhatIf, isRemoval: boolean): string[] {
  const { page, oldLink, newLink, before, after } = result;
  const condition = isRemoval
    ? `If the link from ${page} to ${oldLink} were removed, ${describeFallback(result)}, and`
    : `If ${page} led to ${newLink} instead of ${formatLinkTarget(oldLink)},`;
  const range = after.unfinished > before.unfinished ? after.possible : null;
  const change =
    range || isShareUncertain(before) || isShareUncertain(after)
      ? `the share would be ${range ? formatRange(range) : formatShare(after)} instead of ${formatShare(before)}.`
      : `the share would go from ${formatShare(before)} to ${formatShareWithInterval(after)}.`;
  return joinSections([condition, change], formatBeforeAndAfter(before, after));
}

function describeFallback({ page, newLink, newLinkKnown }: WhatIf): string {
  if (!newLinkKnown) return 'a link that is not known would take over';
  return newLink === null ? `${page} would be a dead end` : `its next link, to ${newLink}, would take over`;
}

function formatWeakLinks(links: WeakLink[]): string[] {
  if (links.length === 0) return ['No walk follows a link to reach the target, so no link can be ranked.'];
  const rows = links.map((entry) => {
    const { walks, lost, shareWithout, possible, chain = [entry] } = entry;
    return [
      formatInteger(walks),
      lost === null ? `0 to ${formatInteger(walks)}` : formatInteger(lost),
      shareWithout === null ? formatRange(possible ?? [0, 1]) : formatShare({ share: shareWithout, possible }),
      formatChain([entry.title, ...chain.map(({ link }) => link)]),
      formatChain(
        chain.map(({ fallback, fallbackKnown }) => (fallbackKnown ? formatLinkTarget(fallback) : '(unknown)')),
        ' | ',
      ),
    ];
  });
  return [
    'Links by the walks that would no longer reach the target if the link were removed and its fallback took over',
    ...formatTable([['walks', 'lost', 'share without', 'link', 'fallback'], ...rows], 2),
  ];
}
