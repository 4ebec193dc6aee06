import { dumpXml } from '../../scripts/dump-xml.js';
import { census, stats } from '../../src/index.js';
import { createTempFile, readStoredLinks } from './helpers.js';

export const article = (title, ...links) => ({
  title,
  text: `'''${title}''' is ${links.map((link) => `[[${link}]]`).join(',\n')}.`,
});
export const SMALL = dumpXml([article('A & B', 'philosophy'), article('Philosophy', 'A & B'), article('Ça')]);
export const SMALL_LINKS = { 'A & B': 'Philosophy', Philosophy: 'A & B', Ça: null };
export const readCensusLinks = async (content, options) =>
  readStoredLinks((await census([createTempFile('dump.xml', content)], { db: createTempFile(), ...options })).db);

/** The stats of the file that a report names. */
export const readStats = ({ db }) => stats({ db });

/** The message and the hint of the error that `promise` must reject with. */
export const getFailureText = (promise) =>
  promise.then(
    () => Promise.reject(new Error('The promise was expected to reject.')),
    (error) => `${error.message} ${error.hint ?? ''}`,
  );
