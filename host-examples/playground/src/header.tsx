import { useState } from 'preact/hooks';
import logo from './logo.svg';
import node from './snippets/agent.js?raw';
import rust from './snippets/agent.rs?raw';
import { draft, type Fields, snapshot } from './state/draft';
import { linkTo, onScreen } from './state/link';
import { FILE } from './state/policy';
import { store } from './state/storage';
import { Copyable, Dialog } from './ui/dialog';
import { Icon } from './ui/icon';

export function Header() {
  const [link, setLink] = useState<{ address: string; holds: string }>();
  const [showsCode, setShowsCode] = useState(false);
  const share = async () => {
    const fields = onScreen(snapshot());
    setLink({ address: await linkTo(fields), holds: contentsOf(fields) });
  };
  return (
    <header class="top">
      <img src={logo} alt="" width="28" height="28" />
      <h1>
        toolgate <span>playground</span>
      </h1>
      <p>See what a policy does before an agent finds out.</p>
      <div class="row push">
        <button
          type="button"
          class="quiet"
          aria-label="Switch between light and dark"
          onClick={switchTheme}
        >
          <Icon name="theme" />
        </button>
        <button type="button" onClick={download}>
          <Icon name="download" />
          <span class="wide">Download</span>
        </button>
        <button type="button" onClick={() => setShowsCode(true)}>
          <Icon name="code" />
          <span class="wide">Use in code</span>
        </button>
        <button type="button" class="primary" onClick={share}>
          <Icon name="link" />
          <span class="wide">Share</span>
        </button>
      </div>
      {link && (
        <Dialog title="Share this policy" onClose={() => setLink(undefined)}>
          <p class="muted">
            The link holds {link.holds}, and anyone who has it can read that. It holds nothing else
            that you typed or opened, and nothing is uploaded.
          </p>
          <Copyable name="Link" text={link.address} rows={4} />
        </Dialog>
      )}
      {showsCode && (
        <Dialog title="Use this policy" onClose={() => setShowsCode(false)}>
          <p class="muted">
            Download <code>{FILE}</code> into your project. Every host runs the module that this
            page runs.
          </p>
          <Copyable name="Node" text={node} />
          <Copyable name="Rust" text={rust} />
        </Dialog>
      )}
    </header>
  );
}

function contentsOf({ mode, scenario }: Partial<Fields>): string {
  if (mode) return 'the policy and the call on screen';
  return scenario ? 'the policy and the choice of scenario' : 'the policy';
}

function download(): void {
  const href = URL.createObjectURL(new Blob([draft.policy.value], { type: 'application/yaml' }));
  Object.assign(document.createElement('a'), { href, download: FILE }).click();
  URL.revokeObjectURL(href);
}

/** public/start.js applies the stored choice, before the first paint. */
function switchTheme(): void {
  const page = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const current = page.dataset.theme === 'system' ? system : page.dataset.theme;
  const next = current === 'dark' ? 'light' : 'dark';
  // Switching back to the system's theme goes back to following it.
  page.dataset.theme = next === system ? 'system' : next;
  store('theme', page.dataset.theme);
}
