/** Returns an edit summary as plain text: each wikilink as its label, and a section marker as `Section:`. */
export const formatEditSummary = (summary: string): string =>
  summary
    .replace(/\[\[:?(?:[^[\]|]*\|)?([^[\]]+)\]\]/g, '$1')
    .replace(/\/\*(.*?)\*\/\s*/g, (_, section: string) => section.trim() && `${section.trim()}: `)
    .replace(/: $/, '');
