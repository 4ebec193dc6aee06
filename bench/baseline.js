// The default census against another build of philo, whose `dist/philo.cjs` the variable PHILO_BASELINE names.
import { statSync } from 'node:fs';
import {
  ARTICLE_COUNT,
  generateHugeDump,
  generatePlainDump,
  generateRealisticDump,
  generateRealisticZim,
  REDIRECT_COUNT,
} from './dumps.js';
import { getFreshPath, getMedian, measurePhilo, PHILO, preloadFile, printReport } from './measure.js';

const { PHILO_BASELINE } = process.env;
if (!PHILO_BASELINE) throw new Error('Set PHILO_BASELINE to the dist/philo.cjs of the build to compare with.');

async function measureCensus(program, dump) {
  const db = getFreshPath('census.sqlite');
  const usage = await measurePhilo(['census', preloadFile(dump), '--db', db], { program });
  return { ...usage, bytes: statSync(db).size };
}

async function compareBuilds(label, dump, roundCount) {
  const rounds = [];
  for (let round = 0; round < roundCount; round++) {
    const results = new Map();
    // The order alternates, so that a change in the machine's speed affects both builds alike.
    for (const program of round % 2 ? [PHILO, PHILO_BASELINE] : [PHILO_BASELINE, PHILO])
      results.set(program, await measureCensus(program, dump));
    rounds.push(results);
  }
  const listRatios = (name) => rounds.map((results) => results.get(PHILO)[name] / results.get(PHILO_BASELINE)[name]);
  const [time, cpu, memory, disk] = ['seconds', 'cpu', 'megabytes', 'bytes'].map(listRatios);
  printReport`${label}: ${getMedian(time)} times as long (${Math.min(...time)} to ${Math.max(...time)}); CPU ${getMedian(cpu)}, memory ${getMedian(memory)}, disk ${getMedian(disk)}`;
}

await compareBuilds('bzip2 dump', generateRealisticDump(56_000), 7);
await compareBuilds('plain XML', generatePlainDump(56_000), 11);
await compareBuilds('short articles', generateHugeDump(ARTICLE_COUNT / 10, REDIRECT_COUNT / 10, 100_000), 7);
await compareBuilds('ZIM file', generateRealisticZim(300_000), 5);
