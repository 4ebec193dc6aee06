import { decodePercentEscapes } from '../../urls.js';

/** The top of the page, text fragments such as `#:~:text=word`, and what scripts read: `#/route`, `#!route`, `#tab=2`, `#L7`. */
const ALWAYS_VALID_FRAGMENT = /^(top)?$|:~:|^[/!?]|=|^L\d+(-L?\d+)?$/i;

/** Browsers try a fragment as written, then decoded. GitHub and similar sites prefix the ids in user content. */
export function hasAnchor(anchors: ReadonlySet<string>, fragment: string): boolean {
  if (anchors.has(fragment) || ALWAYS_VALID_FRAGMENT.test(fragment)) return true;
  const decoded = decodePercentEscapes(fragment);
  return anchors.has(decoded) || anchors.has(`user-content-${decoded}`);
}
