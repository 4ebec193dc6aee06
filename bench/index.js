// `npm run bench` runs the usual benchmarks; `npm run bench -- census scale` runs those named.
const DEFAULT_NAMES = ['start', 'walk', 'census', 'crawl'];

for (const name of process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_NAMES) {
  if (![...DEFAULT_NAMES, 'baseline', 'scale', 'scale-zim', 'scale-diff', 'report'].includes(name))
    throw new Error(`There is no benchmark "${name}"`);
  console.log(`\n# ${name}`);
  await import(`./${name}.js`);
}
