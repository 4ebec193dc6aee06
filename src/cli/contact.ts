import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getErrorMessage, UsageError } from '../errors.js';
import { printNotice } from './print/output.js';

const PROMPT = `Wikipedia asks robots for a contact, and with one the walk is five times as fast.
It is sent to the wiki with each request.
Your email address or user page (Enter for none): `;

async function getContactPath(): Promise<string> {
  const { default: envPaths } = await import('env-paths');
  return join(envPaths('philo', { suffix: '' }).config, 'contact.txt');
}

/** The contact in the user's configuration: '' if the user declined to give one, undefined if never asked. */
async function readSavedContact(): Promise<string | undefined> {
  const path = await getContactPath();
  if (!existsSync(path)) return undefined;
  const contact = (await import('../user-file.js')).readUserFile(path).trim();
  const problem = await findContactError(contact);
  if (problem) throw new UsageError(problem, { hint: `Correct or delete ${path}.` });
  return contact;
}

/** Returns the saved contact. On a terminal it prompts for one, once. Without a contact it says how to give one. */
export async function askForContact({ canPrompt = true } = {}): Promise<string | undefined> {
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY && process.stderr.isTTY;
  const contact = (await readSavedContact()) ?? (canPrompt && isTerminal ? await promptAndSave() : '');
  if (!contact)
    printNotice('Without a contact philo goes slowly. Give your email address with --contact or PHILO_CONTACT.');
  return contact || undefined;
}

async function promptAndSave(): Promise<string> {
  const path = await getContactPath();
  const contact = await promptForContact();
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${contact}\n`);
    printNotice(`Remembered in ${path}.`);
  } catch (error) {
    printNotice(`Can't remember that in ${path}: ${getErrorMessage(error)}.`);
  }
  return contact;
}

async function findContactError(contact: string): Promise<string | undefined> {
  try {
    (await import('../http/user-agent.js')).formatUserAgent(contact, '');
    return undefined;
  } catch (error) {
    return getErrorMessage(error);
  }
}

async function promptForContact(): Promise<string> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C or Ctrl-D is no input, so nothing is remembered. 130 is the exit code of an interrupted command.
  const exit = (): void => process.exit(130);
  terminal.once('close', exit);
  for (let prompt = PROMPT; ;) {
    const input = (await terminal.question(prompt)).trim();
    const problem = await findContactError(input);
    if (!problem) {
      terminal.off('close', exit).close();
      return input;
    }
    prompt = `${problem}\nYour contact (Enter for none): `;
  }
}
