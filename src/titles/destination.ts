/** Why a link leads to no other article. */
export type MissReason = 'red link' | 'external' | 'other wiki' | 'other namespace' | 'same page' | 'redirect loop';

/** Where a title leads after redirects. `Id` is a title, or a page index in a census. */
export type Destination<Id> = { article: Id } | { miss: MissReason };
