import type { Database, FileFormat } from './database.js';
import { TO_FORMAT_2 } from './migrations/format-2.js';
import { TO_FORMAT_3 } from './migrations/format-3.js';

const MIGRATIONS = [TO_FORMAT_2, TO_FORMAT_3];

const isCensus = (db: Database): boolean => db.prepare('SELECT kind FROM about').pluck().get() === 'census';

/** The format of walk and census files. A change to their schema needs another migration. */
export const FORMAT: FileFormat = {
  description: "one of philo's walk or census files",
  applicationId: 0x7068696c,
  version: MIGRATIONS.length + 1,
  migrations: MIGRATIONS.map((sql) => (db) => db.exec(isCensus(db) ? sql.census : sql.walk)),
};
