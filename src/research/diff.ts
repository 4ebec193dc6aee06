import { openDataset } from '../dataset/dataset.js';
import { UsageError } from '../errors.js';
import { compareAnalyses, type Diff } from '../graph/compare.js';
import { analyzeFile, type StudyOptions } from './analysis.js';

export type DiffOptions = Pick<StudyOptions, 'target'> & { limit?: number };

/** Compares two files on the starts that they share. Throws a UsageError if they share none, or differ in target. */
export function diff(oldPath: string, newPath: string, { target, limit }: DiffOptions = {}): Diff {
  using oldDataset = openDataset({ db: oldPath }, 'read');
  using newDataset = openDataset({ db: newPath }, 'read');
  const [before, after] = [oldDataset, newDataset].map(({ file }) => analyzeFile(file, { target }));
  if (before.target !== after.target && after.graph.findPageId(before.target) !== after.outcomes.target)
    throw new UsageError(`The files have different targets, "${before.target}" and "${after.target}".`, {
      hint: (option) => `Choose one with ${option('target')}.`,
    });
  const result = compareAnalyses(before, after, limit);
  if (result.shared > 0 || before.counts.walks === 0) return result;
  throw new UsageError('The files share no finished walk.', {
    hint: (option) => `Walk the same starts again with ${option('startsFrom')}.`,
  });
}
