import { Option } from 'commander';
import { createIntegerParser, parseNonEmpty } from './options.js';

export const createWhereOption = (): Option =>
  new Option('--where <sql>', 'count only the starts whose row in the table "pages" matches').argParser(parseNonEmpty);

export const createBinWidthOption = (): Option =>
  new Option('--bin-width <n>', 'the number of path lengths in each bin of the histogram').argParser(
    createIntegerParser(1),
  );

export const collectValues = (value: string, previous: string[] = []): string[] => [...previous, value];
