import * as v from 'valibot';
import type { FileOptions } from '../dataset/options.js';
import type { WikiOptions } from '../dataset/wiki.js';
import type { ClientOptions } from '../http/client.js';
import type { MeasureOptions } from '../measure/measurer.js';
import type { StudyOptions } from '../research/analysis.js';
import { parseRule } from '../rule/terms.js';
import type { OptionSchemas } from './validation.js';

/** The schemas of values and options that several library functions share. */

export const flag = v.boolean();
export const callback = v.function();
export const text = v.pipe(v.string(), v.regex(/\S/, 'It is empty'));
export const strings = v.array(v.string());
export const nonNegativeNumber = v.pipe(v.number(), v.finite(), v.minValue(0));
export const positiveNumber = v.pipe(nonNegativeNumber, v.gtValue(0));
export const nonNegativeInteger = v.pipe(v.number(), v.integer(), v.minValue(0));
export const positiveInteger = v.pipe(nonNegativeInteger, v.minValue(1));
export const limit = v.union([positiveInteger, v.literal(Number.POSITIVE_INFINITY)]);
export const basis = v.picklist(['all-pages', 'listed']);
const rule = v.pipe(
  v.string(),
  v.transform((terms) => parseRule(terms)),
);
export const rules = v.union([rule, v.pipe(v.array(rule), v.minLength(1))]);

/** Every function takes these, so that a program can pass the same ones to each. */
export const COMMON = {
  contact: v.string(),
  rate: positiveNumber,
  signal: v.instance(AbortSignal),
  clock: v.custom((clock) => v.is(v.object({ now: callback, sleep: callback }), clock), 'It is no clock'),
  lookup: callback,
  onNotice: callback,
  onWait: callback,
  onProgress: callback,
} satisfies OptionSchemas<ClientOptions & { onProgress: unknown }>;

export const FILE = { ...COMMON, db: text, directory: text, wiki: text, rule } satisfies OptionSchemas<FileOptions>;

export const WIKI = {
  ...FILE,
  target: text,
  maxAgeHours: v.pipe(v.number(), v.minValue(0)),
  askForContact: callback,
} satisfies OptionSchemas<WikiOptions>;

export const MEASURE = {
  ...WIKI,
  quick: flag,
  seed: v.pipe(v.number(), v.integer()),
} satisfies OptionSchemas<MeasureOptions>;

export const STUDY = {
  ...FILE,
  at: text,
  target: text,
  basis,
  titles: strings,
  where: text,
  onMissing: callback,
  onCaption: callback,
} satisfies OptionSchemas<StudyOptions>;
