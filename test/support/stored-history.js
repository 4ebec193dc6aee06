import { loadHistory } from '../../src/store/history.js';
import { ResultsFile } from '../../src/store/results-file.js';

export function readHistory(db) {
  using file = ResultsFile.open(db);
  return loadHistory(file);
}
