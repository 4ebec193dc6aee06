/** The pages of one walk, up to the target, an end, or the last page before a repeat. */
export function tracePath(next, start, target) {
  const path = new Set();
  for (let page = start; page >= 0 && !path.has(page); page = next[page]) {
    path.add(page);
    if (page === target) break;
  }
  return [...path];
}
