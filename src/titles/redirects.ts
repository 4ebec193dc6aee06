/** One step of a redirect chain. */
export interface Redirect<Id> {
  redirect: Id;
}

/** Returns the first result of `lookUp` that has no `redirect` member, or a miss if the chain is a loop. */
export async function followRedirects<Id, End extends object>(
  start: Id,
  lookUp: (id: Id) => Promise<Redirect<Id> | End>,
): Promise<End | { miss: 'redirect loop' }> {
  const visited = new Set<Id>();
  for (let id = start; !visited.has(id);) {
    visited.add(id);
    const lookup = await lookUp(id);
    if (!('redirect' in lookup)) return lookup;
    id = lookup.redirect;
  }
  return { miss: 'redirect loop' };
}
