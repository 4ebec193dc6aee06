import type { PhiloError } from '../../errors.js';
import { formatCount, formatDuration } from '../../format.js';
import type { Hop, Path } from '../../research/path-sources.js';
import { createCommand, createInterruptSignal, EXIT } from '../command.js';
import { type Flags, LIVE, toOptions } from '../options.js';
import { formatLinkTarget } from '../print/diff.js';
import { printError, printLines, printResult } from '../print/output.js';
import { formatLoop } from '../print/stats.js';

export const path = createCommand('path', {
  summary: "Show one article's path, hop by hop.",
  examples: [
    'philo path "Red dwarf" de.wikipedia.org/wiki/Katze',
    'philo path Cat --explain --wiki sample',
    'philo Cat --wiki sample',
  ],
  options: [...LIVE, 'maxAge', 'asOf', 'json'],
})
  .argument('[title...]', 'titles or URLs (default: a random article)')
  .option('--explain', "show each page's sentence, with its link marked")
  .action(async (words: string[], flags: Flags) => {
    const signal = createInterruptSignal();
    const { findPathsForWords } = await import('../../research/path.js');
    const printer = flags.json ? {} : createPathPrinter();
    let missCount = 0;
    const onMiss = (error: PhiloError): void => {
      missCount++;
      process.exitCode = EXIT.failed;
      printError(error);
    };
    const paths = await findPathsForWords(words, { ...toOptions(flags), ...printer, onMiss, signal });
    const result = paths.length + missCount > 1 ? paths : paths.at(0);
    if (result) printResult(result, flags.json, () => []);
  });

function createPathPrinter(): { onHop(hop: Hop): void; onPath(path: Path): void } {
  let previous: Hop | undefined;
  return {
    onHop(hop) {
      if (hop.step === 0 && previous) printLines(['']);
      if (!hop.beyond)
        printLines([formatHop(hop, hop.step === 0 ? null : (previous?.redirect ?? null)), ...formatSentence(hop)]);
      previous = hop;
    },
    onPath: (path) => printLines(formatEnding(path)),
  };
}

function formatHop(hop: Hop, via: string | null): string {
  const notes = [
    via && `via the redirect "${via}"`,
    hop.disambiguation && 'disambiguation page',
    !hop.sure && 'link not sure',
  ].filter(Boolean);
  return `${String(hop.step).padStart(3)}  ${hop.title}${notes.length > 0 ? `  (${notes.join('; ')})` : ''}`;
}

function formatSentence({ sentence, linkRange, next }: Hop): string[] {
  if (sentence === undefined || next === null) return [];
  if (!sentence || !linkRange) return ['       (The text that philo read has a different link.)'];
  const [start, end] = linkRange;
  return [`       ${sentence.slice(0, start)}[[${sentence.slice(start, end)}]]${sentence.slice(end)}`];
}

function formatEnding(path: Path): string[] {
  const { hops, target, redirectedFrom, distance, loop, complete, outcome, missingTitle } = path;
  const last = hops[hops.length - 1];
  const loopText = formatLoop({ members: loop });
  const ending = {
    reached: `Reaches ${target} in ${formatCount(distance ?? 0, 'click')}.`,
    loop: `Never reaches ${target}: it ends in a loop${complete ? `, ${loopText}` : ''}.`,
    dead_end: `Never reaches ${target}: ${complete ? `"${last.title}" has no link that counts` : 'it comes to a dead end'}.`,
    unknown: `The rest of the path is not known${missingTitle ? `: "${last.title}" links to "${missingTitle}", which the census lacks` : ''}.`,
  }[outcome ?? 'unknown'];
  return [
    !complete && last.title !== target && '  …',
    redirectedFrom && `"${redirectedFrom}" is a redirect to "${hops[0].title}".`,
    ending,
    distance === 0 && loop.length > 0 && `Its own links lead on to a loop: ${loopText}.`,
    ...[...hops, ...path.beyond].map(formatDifference),
    !path.snapshot && formatAge(hops),
  ].filter((line) => typeof line === 'string');
}

const formatDifference = ({ title, next, inFile }: Hop): string | null =>
  inFile &&
  `Differs from the file: ${title} leads to ${formatLinkTarget(next)}, but led to ${formatLinkTarget(inFile.next)} when it was read on ${inFile.readAt.slice(0, 10)}.`;

function formatAge(hops: readonly Hop[]): string | null {
  const times = hops.filter(({ remembered }) => remembered).map(({ readAt }) => Date.parse(readAt));
  if (times.length === 0) return null;
  const age = formatDuration(Math.max(Date.now() - Math.min(...times), 0) / 1000);
  return `${times.length === hops.length ? 'The' : 'Some'} links are from the file, read up to ${age} ago. To read them again, add --max-age 0.`;
}
