import { once } from 'node:events';
import { createCommand, createInterruptSignal, EXIT } from '../command.js';
import { askForContact } from '../contact.js';
import { createIntegerParser, type Flags, OFFLINE, toOptions } from '../options.js';
import { printNotice, printResult } from '../print/output.js';

export const serve = createCommand('serve', {
  summary: 'Explore a walk or census file in a browser.',
  examples: ['philo serve', 'philo serve --db data/en.sqlite --port 8080 --contact you@example.org'],
  options: [...OFFLINE, 'contact', 'rate', 'json'],
})
  .option('--port <n>', 'the port on 127.0.0.1 (default: 7445)', createIntegerParser(0, 65535))
  .action(async (flags: Flags & { port?: number }) => {
    const { serve } = await import('../../explorer/server.js');
    const signal = createInterruptSignal();
    // A prompt would suspend a server that runs in the background.
    const { url, close } = await serve({
      ...toOptions(flags),
      askForContact: () => askForContact({ canPrompt: false }),
      signal,
    });
    printResult({ url }, flags.json, () => [url]);
    printNotice('Open that address in a browser. Ctrl-C stops the explorer.');
    if (!signal.aborted) await once(signal, 'abort');
    close();
    process.exitCode = EXIT.interrupted;
  });
