import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from './server.js';

export const shared = (path) => resolve(process.env.PHILO_SHARED, path);

async function runMediaWiki(stateDirectory, settings, ...dumps) {
  const { origin, port, close: freePort } = await startServer(() => {});
  freePort();
  writeFileSync(join(stateDirectory, 'extra.php'), `<?php ${settings}`);
  const child = spawn('bash', [shared('tools/mediawiki.sh'), stateDirectory, String(port), ...dumps], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const api = `${origin}/w/api.php`;
  while (!(await fetch(api).catch(() => null))) {
    if (child.exitCode !== null) throw new Error('MediaWiki did not start');
    await sleep(500);
  }
  return { origin, api, close: async () => child.kill() && (await once(child, 'exit')) };
}

/** A real MediaWiki on a free port, with a dump imported. */
export async function startMediaWiki(dump, settings = '') {
  const stateDirectory = mkdtempSync(join(tmpdir(), 'philo-mediawiki-'));
  const wiki = await runMediaWiki(stateDirectory, settings, dump);
  const close = async () => {
    await wiki.close();
    rmSync(stateDirectory, { recursive: true, force: true, maxRetries: 5 });
  };
  return { ...wiki, close };
}

export const LATGALIAN_DUMP = 'data/dumps/ltgwiki-2017-whole.xml.gz';

/** The Latgalian Wikipedia, for reading only. Its import takes 3 minutes, so it is kept until the next `npm ci`. */
export async function startLatgalianWiki() {
  // As on Wikipedia, the prefixes of these languages make interwiki links.
  const settings = `$wgLanguageCode = 'ltg'; $wgMetaNamespace = 'Vikipedeja';
    foreach ( ResourceBundle::getLocales( '' ) as $code ) {
      if ( strlen( $code ) === 2 ) $wgInterwikiCache["wiki:$code"] = "0 https://$code.wikipedia.org/wiki/$1";
    }`;
  const stateDirectory = resolve('node_modules/.cache/latgalian');
  const importedMarker = join(stateDirectory, 'imported');
  if (existsSync(importedMarker)) return runMediaWiki(stateDirectory, settings);
  rmSync(stateDirectory, { recursive: true, force: true });
  mkdirSync(stateDirectory, { recursive: true });
  const wiki = await runMediaWiki(stateDirectory, settings, shared(LATGALIAN_DUMP));
  writeFileSync(importedMarker, '');
  return wiki;
}
