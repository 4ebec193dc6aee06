import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

// In order of preference. The headless shell has no browser UI, so a new page takes a third of the CPU time.
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** Chromium, from CHROMIUM or the PATH. */
export const browserPath =
  process.env.CHROMIUM ??
  NAMES.flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name))).find(
    existsSync,
  );

export async function launchBrowser() {
  if (!browserPath) return undefined;
  const { chromium } = await import('playwright-core');
  const offline = ['--disable-background-networking', '--disable-component-update', '--disable-quic', '--disable-sync'];
  return chromium.launch({
    executablePath: browserPath,
    args: [...offline, '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}
