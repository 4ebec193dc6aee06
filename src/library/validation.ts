import { isAsyncFunction } from 'node:util/types';
import * as v from 'valibot';
import { UsageError } from '../errors.js';
import { findSimilarTitles } from '../titles/fuzzy-search.js';

/** A schema for every option in `Options`, so that the type checker reports an option that has none. */
export type OptionSchemas<Options> = Record<keyof Options, v.GenericSchema>;

type Schemas = Record<string, v.GenericSchema>;

/** The type of a function's last parameter. */
type OptionsOf<Implementation extends (...args: never[]) => unknown> =
  Required<Parameters<Implementation>> extends [...unknown[], infer Options] ? Options : never;

/**
 * Wraps a library function, so that a caller without type checks gets a UsageError for a bad value or an unknown option.
 * `parameters` are the arguments before the options, in order.
 */
export function addValidation<Implementation extends (...args: never[]) => unknown>(
  implementation: Implementation,
  parameters: Schemas,
  optionSchemas: Schemas & OptionSchemas<OptionsOf<Implementation>>,
): Implementation {
  const call = (...args: unknown[]): unknown => {
    const positionalArguments = Object.entries(parameters).map(([name, schema]) => {
      // The options may stand where an optional argument would.
      const isOmitted = v.is(schema, undefined) && isOptionsObject(args[0]);
      return parseValue(`The argument "${name}"`, schema, isOmitted ? undefined : args.shift());
    });
    const options = parseOptions(implementation.name, optionSchemas, args[0] ?? {});
    return Reflect.apply(implementation, undefined, [...positionalArguments, options]);
  };
  const wrapper = isAsyncFunction(implementation) ? async (...args: unknown[]) => call(...args) : call;
  return Object.defineProperty(wrapper, 'name', { value: implementation.name }) as unknown as Implementation;
}

const isOptionsObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parseOptions(functionName: string, schemas: Schemas, options: unknown): object {
  if (!isOptionsObject(options)) throw new UsageError(`The options of ${functionName}() must be an object.`);
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  const unknownName = entries.map(([name]) => name).find((name) => !Object.hasOwn(schemas, name));
  if (unknownName !== undefined) {
    const names = Object.keys(schemas).sort();
    const [similarName] = findSimilarTitles(unknownName, names);
    const hint = similarName ? `Did you mean "${similarName}"?` : `Its options are ${names.join(', ')}.`;
    throw new UsageError(`${functionName}() has no option "${unknownName}".`, { hint });
  }
  return Object.fromEntries(
    entries.map(([name, value]) => [name, parseValue(`The option "${name}"`, schemas[name], value)]),
  );
}

function parseValue(subject: string, schema: v.GenericSchema, value: unknown): unknown {
  const result = v.safeParse(schema, value);
  if (!result.success) throw new UsageError(`${subject} has a bad value. ${result.issues[0].message}.`);
  return result.output;
}
