/** URL helpers for every layer. */

const WIKIMEDIA_DOMAINS =
  /(^|\.)(wikipedia|wikimedia|wiktionary|wikibooks|wikinews|wikiquote|wikisource|wikiversity|wikivoyage|wikidata|wikifunctions|mediawiki)\.org\.?$/;

export const isWikimedia = (url: URL): boolean => WIKIMEDIA_DOMAINS.test(url.hostname);

const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Decodes what can be decoded: a lone `%`, as in `100%`, stands for itself. It also runs in a browser, which has no Buffer. */
export function decodePercentEscapes(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => UTF8.decode(Uint8Array.fromHex(run.replaceAll('%', ''))));
}

/** A URL without its user name and password. */
export const removeCredentials = (url: string): string => url.replace(/^(https?:\/\/)[^/?#]*@/i, '$1');

/** A host without the `m.` of Wikimedia's mobile sites. */
export function getDesktopHost(url: URL): string {
  return url.host.replace(/^([^.]+)\.m\./, '$1.');
}
