// Loaded into each measured program, to report what it used.
const { existsSync, readFileSync, writeSync } = require('node:fs');

/** On Linux, `maxRSS` starts at the parent's size, which is large after it has generated an input. */
function getPeakKilobytes() {
  if (!existsSync('/proc/self/status')) return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}

if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => {
    const { userCPUTime, systemCPUTime } = process.resourceUsage();
    const mainThread = process.threadCpuUsage();
    writeSync(
      3,
      JSON.stringify({
        cpu: (userCPUTime + systemCPUTime) / 1e6,
        mainThreadCpu: (mainThread.user + mainThread.system) / 1e6,
        megabytes: getPeakKilobytes() / 1024,
      }),
    );
  });
}
