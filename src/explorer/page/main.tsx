import { render } from 'preact';
import { getErrorMessage } from '../../errors.js';
import { App } from './app.js';
import { openReport } from './report-files.js';
import { serverBackend } from './server-backend.js';

const root = document.getElementById('app') ?? document.body;
const data = document.getElementById('data')?.textContent;

(data ? openReport(data) : Promise.resolve(serverBackend)).then(
  (backend) => render(<App backend={backend} />, root),
  (error: unknown) => render(<p class="error">This report can’t be read: {getErrorMessage(error)}</p>, root),
);
