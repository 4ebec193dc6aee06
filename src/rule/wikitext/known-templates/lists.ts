/**
 * What one language's Wikipedia does with its common templates. Each list holds names as regular expressions, separated
 * by a comma and a space. Names are case-sensitive after their first letter. The first list that has a name decides.
 */
export interface KnownTemplates {
  /** These put links into the prose, so they are never assumed to be boxes. */
  links?: string;
  /** Infoboxes, hatnotes, notices and templates that render as nothing. None opens a box that another must close. */
  boxes?: string;
  /** Footnotes, clean-up tags and pronunciations: they are inside a sentence, but are not prose. */
  notes?: string;
  /**
   * Templates that render text, listed under a pattern of that text. `{2}` is the second argument, and `{1|3}` the first
   * of the two that is given. `{!}` stands for links of the template's own. Other arguments may add links
   * at `{*}`, or else at the end.
   */
  shows?: Record<string, string>;
}
