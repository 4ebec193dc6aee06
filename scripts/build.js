// Builds the library, the command and the sample. On a fresh clone it installs the tools first.
import { execSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { buildSample } from './sample.js';

// An outer npm passes on its settings, such as --global, which must not carry over.
const INSTALL = 'npm ci --include=dev --ignore-scripts --global=false --location=project --prefix=. --dry-run=false';
if (!existsSync('node_modules/typescript')) execSync(INSTALL, { stdio: ['ignore', 2, 2] });

rmSync('dist', { recursive: true, force: true });
if (spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] }).status !== 0)
  process.exit(1);
const { build } = await import('rolldown');
const libraries = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);
// These load faster from the bundle, and `require` would wrap the default export of the last two.
const BUNDLED = ['commander', 'd3-dsv', 'env-paths', 'p-queue'];
// CommonJS starts in half the time of ES modules. It is split, so that a command parses only the code that it may run.
await build({
  input: 'dist/cli/main.js',
  platform: 'node',
  external: libraries.filter((name) => !BUNDLED.includes(name)).map((name) => new RegExp(`^${name}($|/)`)),
  output: {
    dir: 'dist',
    format: 'cjs',
    entryFileNames: 'philo.cjs',
    chunkFileNames: 'chunks/[name].cjs',
    codeSplitting: {
      groups: [
        { name: 'main', tags: ['$initial'] },
        { name: 'results', test: /dist.(store|graph)./, minShareCount: 6 },
      ],
    },
    comments: false,
    // Lines and the names of functions stay, for a readable stack trace.
    minify: { mangle: { toplevel: false }, codegen: { removeWhitespace: false } },
  },
});
await build({
  input: 'src/explorer/page/main.tsx',
  output: { dir: 'dist/explorer/page', format: 'iife', minify: true },
});
for (const path of ['page/index.html', 'page/style.css', 'overview/style.css'])
  cpSync(`src/explorer/${path}`, `dist/explorer/${path}`);
chmodSync('dist/philo.cjs', 0o755);
buildSample();
