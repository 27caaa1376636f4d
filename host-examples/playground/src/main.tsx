// Until this has run, index.html shows the frame. public/start.js shows what is thrown here.

import { render } from 'preact';
import { App } from './app';
import { startEngine } from './engine';
import { followPolicy } from './state/policy';
import { restore, saveEdits } from './state/saving';
import { acceptDrops } from './trace/drop';

async function start(): Promise<void> {
  await startEngine();
  await restore();
  followPolicy();
  saveEdits();
  acceptDrops();
  const root = document.getElementById('app') ?? document.body;
  root.replaceChildren();
  render(<App />, root);
}

start().catch(reportError);
