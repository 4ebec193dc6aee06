import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readFeed, readSummary } from '../support/feed.js';
import { CONTACT, createTempDirectory, createTempFile, PHILO_COMMAND } from '../support/helpers.js';
import { startTrackedWiki } from '../support/tracked-wiki.js';

const [, WORKFLOW] = /```yaml\n(.*?)```/s.exec(readFileSync('docs/track.md', 'utf8'));

test.skipIf(spawnSync('actionlint', ['-version']).error)('the workflow passes actionlint', () => {
  expect(spawnSync('actionlint', [createTempFile('track.yml', WORKFLOW)], { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });
});

/** A package whose commands are the built philo, and a `gh` that appends each issue to the file $ISSUES. */
function createToolPackage() {
  const directory = createTempDirectory();
  const files = {
    'package.json': JSON.stringify({ name: 'tools', version: '1.0.0', bin: { philo: 'philo', gh: 'gh' } }),
    philo: `#!/bin/sh\nexec ${PHILO_COMMAND} "$@"`,
    gh: '#!/bin/sh\ncat >> "$ISSUES"',
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  return directory;
}

test("the workflow's shell steps keep the databases and the alerts between fresh checkouts", async () => {
  const [{ wiki }, root] = [await startTrackedWiki(), createTempDirectory()];
  const [origin, prefix, issues] = ['origin.git', 'prefix', 'issues.txt'].map((name) => join(root, name));
  execFileSync('git', ['init', '--quiet', '--bare', origin]);
  const context = {
    'vars.PHILO_SOURCE': createToolPackage(),
    'secrets.PHILO_CONTACT': CONTACT,
    'steps.pages.outputs.base_url': 'https://example.org/philo',
  };
  const npmConfig = { npm_config_prefix: prefix, npm_config_offline: 'true' };

  /** Returns the checkout, and the names of the steps that failed. */
  async function runJob(ISSUES = issues) {
    const [cwd, GITHUB_OUTPUT, failedSteps] = [createTempDirectory(), createTempFile('output', ''), []];
    execFileSync('git', ['clone', '--quiet', origin, cwd], { stdio: 'ignore' });
    for (const { name, run, env = {} } of parse(WORKFLOW).jobs.track.steps) {
      if (!run || (name === 'Install philo' && existsSync(join(prefix, 'bin/philo')))) continue;
      context['steps.measure.outputs.status'] = /status=(\d+)/.exec(readFileSync(GITHUB_OUTPUT, 'utf8'))?.[1];
      const stepEnv = Object.entries(env).map(([key, expression]) => [key, context[expression.slice(4, -3)]]);
      const PATH = `${prefix}/bin:${process.env.PATH}`;
      await promisify(execFile)('bash', ['-eo', 'pipefail', '-c', run.replace('en de fr', `${wiki.api} --rate 1000`)], {
        cwd,
        env: { ...process.env, ...npmConfig, ...Object.fromEntries(stepEnv), PATH, GITHUB_OUTPUT, ISSUES },
      }).catch(() => failedSteps.push(name));
    }
    return { site: join(cwd, 'site'), failedSteps };
  }

  mkdirSync(prefix);
  expect((await runJob()).failedSteps).toEqual([]);
  wiki.edit('Hub', 'Trap');
  const changed = await runJob(join(root, 'missing/issues.txt'));
  expect(changed.failedSteps).toEqual(['Open an issue for new changes']);
  expect(readFeed(changed.site).entries[0].links[0].href).toMatch(/^https:\/\/example\.org\/philo\/127/);
  wiki.close();
  const stale = await runJob();
  expect(stale.failedSteps).toEqual(['Fail unless every wiki was measured']);
  expect(readSummary(stale.site)).toMatchObject([{ share: 0.2, stale: true }]);
  expect(readFileSync(issues, 'utf8').match(/^ {4}\S.*Hub: Philosophy → Trap/gm)).toHaveLength(1);
  const git = (...args) => execFileSync('git', args, { cwd: origin, encoding: 'latin1' });
  expect([git('show', 'philo-data:data/alerts.txt'), git('rev-list', '--count', 'philo-data')]).toEqual(['', '1\n']);
  expect(git('archive', 'philo-data')).not.toContain(CONTACT);
});
