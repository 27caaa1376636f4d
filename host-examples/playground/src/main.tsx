import { render } from 'preact';
import { App } from './app';
import { startEngine } from './engine';
import { followPolicy } from './state/policy';
import { restore } from './state/saving';
import { messageOf } from './text';
import { acceptDrops } from './trace/drop';

const root = document.getElementById('app') ?? document.body;
try {
  await Promise.all([startEngine(), restore()]);
  followPolicy();
  acceptDrops();
  render(<App />, root);
} catch (error) {
  render(
    <p class="empty" role="alert">
      The playground did not start: {messageOf(error)}
    </p>,
    root,
  );
}
