import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// The tests in test/shared need real data and MediaWiki, so only .ci/run asks for them.
const shared = process.env.PHILO_SHARED !== undefined;

export default defineConfig({
  test: {
    include: [shared ? 'test/shared/*.test.ts' : 'test/**/*.test.ts'],
    exclude: shared ? [] : ['test/shared/**'],
    setupFiles: ['test/support/setup.js'],
    // The tests start the command hundreds of times.
    env: { NODE_COMPILE_CACHE: resolve('node_modules/.cache/compile') },
    testTimeout: shared ? 600_000 : 60_000,
    hookTimeout: shared ? 900_000 : 60_000,
    // A worker imports src and its libraries once, instead of once for each file, which takes 2 seconds.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    fileParallelism: !shared,
    // Many tests wait for a socket or a child process, so the default of one worker fewer than cores leaves cores idle.
    maxWorkers: availableParallelism() + 1,
  },
});
