// Writes MediaWiki's XML export format, for the sample, the tests and the benchmarks.

const escapeXml = (text) =>
  text.replace(/[&<>"]/g, (character) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' })[character]);

const NAMESPACES = { 6: 'File', 10: 'Template', 12: 'Help', 14: 'Category' };

export function dumpHeader({ name = 'Test wiki', base = 'https://wiki.invalid/wiki/Main_Page' } = {}) {
  const namespaces = Object.entries(NAMESPACES).map(([key, title]) => `<namespace key="${key}">${title}</namespace>`);
  return `<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">
  <siteinfo>
    <sitename>${name}</sitename>
    <base>${base}</base>
    <case>first-letter</case>
    <namespaces><namespace key="0" />${namespaces.join('')}</namespaces>
  </siteinfo>
`;
}

/** With a `text` of null, the revision is hidden, and so are its editor and summary. */
function dumpRevision({
  id,
  redirect,
  text = `#REDIRECT [[${redirect}]]`,
  sha1 = '',
  timestamp = '2027-01-01T00:00:00Z',
  user = 'Philo',
  comment,
}) {
  const formatElement = (name, content, attributes = '') =>
    text === null ? `<${name} deleted="deleted" />` : `<${name}${attributes}>${content}</${name}>`;
  const contributor = formatElement('contributor', `<username>${escapeXml(user)}</username><id>1</id>`);
  return `    <revision>
      <id>${id}</id>
      <timestamp>${timestamp}</timestamp>
      ${contributor}${comment === undefined ? '' : formatElement('comment', escapeXml(comment))}
      <model>wikitext</model>
      <format>text/x-wiki</format>
      ${formatElement('text', escapeXml(text ?? ''), ' xml:space="preserve"')}
      <sha1>${sha1}</sha1>
    </revision>
`;
}

/** A page with its newest revision, and any `earlier` ones, oldest first. */
export function dumpPage({ title, earlier = [], ...newest }) {
  const { id, redirect } = newest;
  const namespace = Object.keys(NAMESPACES).find((key) => title.startsWith(`${NAMESPACES[key]}:`)) ?? 0;
  return `  <page>
    <title>${escapeXml(title)}</title>
    <ns>${namespace}</ns>
    <id>${id}</id>${redirect ? `\n    <redirect title="${escapeXml(redirect)}" />` : ''}
${[...earlier, newest].map(dumpRevision).join('')}  </page>
`;
}

export const DUMP_FOOTER = '</mediawiki>\n';

export const dumpXml = (pages, header) =>
  dumpHeader(header) + pages.map((page, index) => dumpPage({ id: index + 1, ...page })).join('') + DUMP_FOOTER;
