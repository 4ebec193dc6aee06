/** Writes the name of a library option, such as `maxUrls`, as the users of one interface know it, such as --max-urls. */
export type OptionFormatter = (optionName: string) => string;

export const formatLibraryOption: OptionFormatter = (optionName) => `\`${optionName}\``;

/** The next step after a failure. A hint that names an option is a function, so that each interface can word it. */
export type Hint = string | ((option: OptionFormatter) => string);

export interface PhiloErrorOptions extends ErrorOptions {
  /** Identifies the kind of failure for programs, in snake case. */
  code?: string;
  hint?: Hint;
}

/** An expected failure, which needs no stack trace. `message` names the cause, and `hint` the next step. */
export class PhiloError extends Error {
  override name = 'PhiloError';
  readonly code: string;
  /** The hint as it was passed in, for an error that wraps this one. */
  readonly rawHint?: Hint;

  constructor(message: string, { code = 'failed', hint, ...options }: PhiloErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.rawHint = hint;
  }

  /** The next step, worded for a user of the library. */
  get hint(): string | undefined {
    return this.formatHint(formatLibraryOption);
  }

  formatHint(formatOption: OptionFormatter): string | undefined {
    return typeof this.rawHint === 'function' ? this.rawHint(formatOption) : this.rawHint;
  }
}

/** The options or arguments are invalid. */
export class UsageError extends PhiloError {
  override name = 'UsageError';

  constructor(message: string, options?: PhiloErrorOptions) {
    super(message, { code: 'usage', ...options });
  }
}

/** The `code` of a system or SQLite error, or ''. */
export function getErrorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The input names no article. `suggestions` are similar titles. */
export class NoSuchArticle extends PhiloError {
  override name = 'NoSuchArticle';

  constructor(
    readonly problem: string,
    readonly suggestions: readonly string[] = [],
    options?: PhiloErrorOptions,
  ) {
    const offer = suggestions.map((title) => `"${title}"`).join(', ');
    super(offer ? `${problem} Did you mean ${offer}?` : problem, { code: 'no_such_article', ...options });
  }
}
