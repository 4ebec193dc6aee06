// How long the small offline commands take, against an empty Node program.
import { getFreshPath, measureMedian, measureNode, measurePhilo, printReport } from './measure.js';

const db = getFreshPath('sample.sqlite');
await measurePhilo(['walk', '--wiki', 'sample', '--db', db]);
const empty = await measureMedian(21, () => measureNode(['-e', '']));
for (const command of [
  ['stats'],
  ['top'],
  ['loops'],
  ['whatif'],
  ['path', 'Science'],
  ['query', 'SELECT * FROM loops'],
  ['export'],
]) {
  const seconds = await measureMedian(21, () => measurePhilo([...command, '--db', db]));
  printReport`${command[0]}: ${seconds * 1000} ms, ${seconds / empty} times an empty Node program`;
}
