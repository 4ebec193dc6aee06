// Checks the imports of src/, type imports included, against the layers in docs/architecture.md.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const architecture = readFileSync('docs/architecture.md', 'utf8');
const layers = [...architecture.matchAll(/^\| `(\w+)\/` \|/gm)].map(([, name]) => name);
const PORTABLE = /^(titles\/|rule\/|graph\/|traversal\/|sources\/mediawiki\/|browser\.ts)/;
const ENTRY_POINTS = ['index.ts', 'browser.ts'];
const NODE_ONLY_PACKAGE = /^(node:|axios|better-sqlite3|cheerio$|tinypool|env-paths|write-file-atomic|@hono)/;

/** Each is a pattern for what is imported, a pattern for the files that must not import it, and the reason. */
const RESTRICTIONS = [
  [/^(axios|node:https?$)/, /^(?!http\/|explorer\/server)/, 'only http/ makes requests'],
  [/^better-sqlite3/, /^(?!store\/|linkcheck\/store)/, 'only the two stores hold SQL'],
  [/^(titles|rule)\//, /^http\//, 'http/ knows no titles'],
  [/^http\//, /^(store|sources\/(xml|zim))\//, 'the store and the file sources know no HTTP'],
];

const files = readdirSync('src', { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => path.replaceAll('\\', '/'));

function listImports(file) {
  const pattern = /^(?:import|export) (type )?[^;']*?from '([^']+)'|import\('([^']+)'\)/gm;
  return [...readFileSync(`src/${file}`, 'utf8').matchAll(pattern)].map(([, type, fixed, dynamic]) => {
    const specifier = fixed ?? dynamic;
    const stem = posix.join(posix.dirname(file), specifier).replace(/\.js$/, '');
    const source = specifier.startsWith('.') && [`${stem}.ts`, `${stem}.tsx`].find((path) => files.includes(path));
    return { imported: source || specifier, isTypeOnly: type !== undefined };
  });
}

const importsByFile = new Map(files.map((file) => [file, listImports(file)]));

function reportError(message) {
  console.error(`${message}. See docs/architecture.md.`);
  process.exitCode = 1;
}

/** The files at the top of src/ serve every layer, so they come first. The entry points come last. */
function getLayerIndex(file) {
  if (ENTRY_POINTS.includes(file)) return layers.length;
  return file.includes('/') ? layers.indexOf(file.split('/')[0]) : -1;
}

function checkLayers(file) {
  if (file.includes('/') && getLayerIndex(file) < 0) reportError(`src/${file} is in no layer`);
  for (const { imported } of importsByFile.get(file)) {
    const pointsDown = importsByFile.has(imported) && getLayerIndex(imported) > getLayerIndex(file);
    const restriction = RESTRICTIONS.find(([what, where]) => what.test(imported) && where.test(file));
    const reason = pointsDown ? 'imports point up the list of layers' : restriction?.[2];
    if (reason) reportError(`src/${file} imports ${imported}, but ${reason}`);
  }
}

/** Depth-first search. Calls `onImport` with each import and the chain of files that leads to it. */
function traverseImports(chain, visited, onImport) {
  const file = chain.at(-1);
  if (visited.has(file)) return;
  visited.add(file);
  for (const entry of importsByFile.get(file) ?? [])
    if (onImport(entry, chain)) traverseImports([...chain, entry.imported], visited, onImport);
}

function checkCycle({ imported }, chain) {
  if (!chain.includes(imported)) return true;
  reportError(`Import cycle: ${[...chain.slice(chain.indexOf(imported)), imported].join(' → ')}`);
  return false;
}

function checkPortability({ imported, isTypeOnly }, chain) {
  // The page takes the types of the server's responses, which leave no code in its bundle.
  if (isTypeOnly && chain[0].startsWith('explorer/')) return false;
  if (NODE_ONLY_PACKAGE.test(imported)) reportError(`Portable code needs Node: ${[...chain, imported].join(' → ')}`);
  return true;
}

const [checkedForCycles, checkedForPortability] = [new Set(), new Set()];
for (const file of files) checkLayers(file);
for (const file of files) traverseImports([file], checkedForCycles, checkCycle);
const portableFiles = files.filter((file) => PORTABLE.test(file));
// The page comes last, because its check skips type imports.
for (const file of [...portableFiles, ...files.filter((path) => path.startsWith('explorer/page/'))])
  traverseImports([file], checkedForPortability, checkPortability);
