import { dumpXml } from '../../scripts/dump-xml.js';

export const createDumpXml = (links) =>
  dumpXml(Object.entries(links).map(([title, to]) => ({ title, text: to ? `[[${to}]]` : '' })));
