import { getErrorMessage, NoSuchArticle, PhiloError } from '../../errors.js';

/** The cause of a failure, and its hint unless that names an option, which a reader of the page can't set. */
export function formatError(error: unknown): string {
  if (error instanceof NoSuchArticle) return error.problem;
  const hint = error instanceof PhiloError && typeof error.rawHint === 'string' ? error.rawHint : '';
  return `${getErrorMessage(error)} ${hint}`.trim();
}
