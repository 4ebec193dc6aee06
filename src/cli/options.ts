import { InvalidArgumentError, Option } from 'commander';
import { parseRule, type Rule } from '../rule/terms.js';
import { askForContact } from './contact.js';
import { printLines, printNotice } from './print/output.js';

const RULE_HELP = 'strict, loose, parentheses, italics or nth=N; combine them with commas';

/** `--rule` for a command that takes it several times. */
export const createRuleListOption = (): Option =>
  new Option('--rule <rule>', `${RULE_HELP}; repeat it to compare rules`).argParser((text, rules: Rule[] = []) => [
    ...rules,
    parseRule(text),
  ]);

/** Options that several commands share, declared once. */

export interface Flags {
  db?: string;
  wiki?: string;
  target?: string;
  rule?: Rule;
  contact?: string;
  rate?: number;
  maxAge?: number;
  at?: string;
  timeout?: number;
  limit?: number;
  allPages?: boolean;
  listed?: boolean;
  from?: string;
  column?: string;
  json?: boolean;
  csv?: boolean;
}

function createNumberParser(accepts: (value: number) => boolean, expected: string): (text: string) => number {
  return (text) => {
    const value = /^\d+(\.\d*)?$|^\.\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (Number.isNaN(value) || !accepts(value)) throw new InvalidArgumentError(`Give ${expected}.`);
    return value;
  };
}

export const createIntegerParser = (min: number, max = 1e9): ((text: string) => number) =>
  createNumberParser(
    (value) => Number.isInteger(value) && value >= min && value <= max,
    `a whole number from ${min} to ${max}`,
  );
export const parsePositiveNumber = createNumberParser(
  (value) => value > 0 && value <= 1e6,
  'a number above 0, up to a million',
);
export const parseNonNegativeNumber = createNumberParser((value) => value <= 1e6, 'a number from 0 to a million');

export function parseNonEmpty(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return text;
}

export const sharedOptions = {
  wiki: (): Option =>
    new Option('--wiki <wiki>', 'a language code, a URL, a dump or ZIM file, or "sample"').argParser(parseNonEmpty),
  db: (): Option => new Option('--db <file>', 'the database (default: in data/)').argParser(parseNonEmpty),
  target: (): Option =>
    new Option('--target <title>', "the article to reach (default: the file's, or Philosophy)").argParser(
      parseNonEmpty,
    ),
  rule: (): Option => new Option('--rule <rule>', RULE_HELP).argParser(parseRule),
  contact: (): Option => new Option('--contact <text>', 'your email or URL, for the User-Agent').env('PHILO_CONTACT'),
  rate: (): Option => new Option('--rate <n>', 'read fewer than n pages a second').argParser(parsePositiveNumber),
  maxAge: (): Option =>
    new Option('--max-age <hours>', 'read older links again (default: 24)').argParser(parseNonNegativeNumber),
  at: (): Option => new Option('--at <date>', "the file's last measurement at or before this day or time, in UTC"),
  asOf: (): Option => new Option('--at <date>', 'the wiki as it stood on this day or at this time, in UTC'),
  quick: (): Option => new Option('--quick', 'read leads as wikitext, 50 in a request').hideHelp(),
  noQuick: (): Option => new Option('--no-quick', 'read every page as rendered, rather than leads in batches'),
  limit: (): Option => new Option('--limit <n>', 'how many to list').argParser(createIntegerParser(1)),
  allPages: (): Option => new Option('--all-pages', 'count every known page, not just the starts').conflicts('listed'),
  listed: (): Option => new Option('--listed', 'count the starts given with walk --from'),
  from: (): Option =>
    new Option('--from <file>', 'count only the titles or URLs in this list or table (- for stdin)').conflicts([
      'listed',
      'allPages',
    ]),
  column: (): Option =>
    new Option('--column <name>', 'the column of --from that holds the titles').argParser(parseNonEmpty),
  timeout: (): Option =>
    new Option('--timeout <seconds>', 'for a whole request (default: 20)').argParser(parsePositiveNumber),
  allowPrivate: (): Option => new Option('--allow-private', 'also reach localhost and private addresses'),
  json: (): Option => new Option('--json', 'print JSON'),
  csv: (): Option => new Option('--csv', 'print CSV').conflicts('json'),
};

export type SharedOptionName = keyof typeof sharedOptions;
export const LIVE: SharedOptionName[] = ['wiki', 'db', 'target', 'rule', 'contact', 'rate'];
export const OFFLINE: SharedOptionName[] = ['db', 'wiki', 'target', 'rule', 'at', 'allPages', 'listed'];

interface LibraryOptions {
  maxAgeHours?: number;
  timeoutSeconds?: number;
  basis?: 'all-pages' | 'listed';
  onNotice: (message: string) => void;
  askForContact: () => Promise<string | undefined>;
}

/** A command's flags as the library's options. */
export function toOptions<CommandFlags extends Flags>(flags: CommandFlags): CommandFlags & LibraryOptions {
  const basis = (flags.allPages && 'all-pages') || (flags.listed && 'listed') || undefined;
  return {
    ...flags,
    contact: flags.contact?.trim() || undefined,
    maxAgeHours: flags.maxAge,
    timeoutSeconds: flags.timeout,
    basis,
    onNotice: printNotice,
    askForContact,
  };
}

/** For a report on a file. It opens with its caption, which goes to stderr if a program is to read the output. */
export function toReportOptions<CommandFlags extends Flags>(
  flags: CommandFlags,
): CommandFlags & LibraryOptions & { onCaption(caption: string): void } {
  return {
    ...toOptions(flags),
    onCaption: flags.json || flags.csv ? printNotice : (caption) => printLines([caption, '']),
  };
}
