import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The path of a file that ships with philo. */
export const getPackagePath = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const VERSION: string = JSON.parse(readFileSync(getPackagePath('package.json'), 'utf8')).version;
