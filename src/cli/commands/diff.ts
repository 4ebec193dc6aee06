import { createCommand } from '../command.js';
import type { Flags } from '../options.js';
import { formatDiff } from '../print/diff.js';
import { printResult } from '../print/output.js';

export const diff = createCommand('diff', {
  summary: 'Compare two databases on the starts that they share.',
  examples: ['philo diff january.sqlite february.sqlite'],
  options: ['target', 'limit', 'json'],
})
  .argument('<old>', 'the earlier database')
  .argument('<new>', 'the later database')
  .action(async (oldPath: string, newPath: string, flags: Flags) => {
    const { diff } = await import('../../research/diff.js');
    printResult(diff(oldPath, newPath, flags), flags.json, formatDiff);
  });
