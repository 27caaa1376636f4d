import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from './icon';

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby="dialog-title" onClose={onClose}>
      <div class="row spread">
        <h2 id="dialog-title">{title}</h2>
        <button
          type="button"
          class="quiet"
          aria-label="Close"
          onClick={() => dialog.current?.close()}
        >
          <Icon name="deny" />
        </button>
      </div>
      {children}
    </dialog>
  );
}

/** Text to take away, with a button that copies it. */
export function Copyable({ name, text, rows }: { name: string; text: string; rows?: number }) {
  const [state, setState] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setState('Copied');
    } catch {
      field.current?.select();
      setState('The browser would not copy it. It is selected for you.');
    }
  };
  return (
    <div class="stack tight">
      <div class="row">
        <h3>{name}</h3>
        <span class="muted push" role="status">
          {state}
        </span>
        <button type="button" aria-label={`Copy ${name}`} onClick={copy}>
          <Icon name="copy" />
          Copy
        </button>
      </div>
      <textarea
        ref={field}
        class={rows ? 'snippet folded' : 'snippet'}
        aria-label={name}
        rows={rows ?? text.split('\n').length - 1}
        value={text.trimEnd()}
        readOnly
      />
    </div>
  );
}
