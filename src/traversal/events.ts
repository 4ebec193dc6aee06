import type { PageRecord } from '../graph/page.js';

/** What a walker reports. It stores nothing itself. */
export type WalkEvent =
  /** `isRepair` is set if the page replaces a link that was misread from wikitext, as opposed to an edit. */
  | { kind: 'article'; page: PageRecord; isRepair?: boolean }
  /** A page whose candidate is not resolved yet. If it is stored, a killed walk need not fetch the page again. */
  | { kind: 'draft'; page: PageRecord }
  | { kind: 'redirect'; title: string; to: string; readAt: string }
  /** The title leads to no article. */
  | { kind: 'missing'; title: string }
  /** Wikitext links after any of `templates` are no longer sure. Null means all wikitext links. */
  | { kind: 'distrust'; templates: readonly string[] | null };
