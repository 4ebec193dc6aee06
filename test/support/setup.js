import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { beforeEach } from 'vitest';
import './loopback-only.cjs';

fc.configureGlobal({ seed: 20270102 });
delete process.env.PHILO_CONTACT;
// Each command would parse these certificates at start-up.
delete process.env.NODE_EXTRA_CA_CERTS;

// No test may see the user's contact, or share limits with another test.
beforeEach(() => {
  const home = mkdtempSync(join(tmpdir(), 'philo-home-'));
  Object.assign(process.env, {
    HOME: home,
    XDG_CACHE_HOME: join(home, 'cache'),
    XDG_CONFIG_HOME: join(home, 'config'),
  });
  return () => rmSync(home, { recursive: true, force: true });
});
