import { useLayoutEffect, useRef } from 'preact/hooks';
import { EXAMPLES } from '../examples';
import { assign, draft, exampleNamed, openExample, snapshot } from '../state/draft';
import { notice } from '../state/notice';
import { diagnostics, FILE } from '../state/policy';
import { count } from '../text';
import { Icon } from '../ui/icon';
import { Prose } from '../ui/prose';
import { Where } from '../ui/where';
import { mountEditor } from './view';

export function EditorPane() {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (holder.current ? mountEditor(holder.current) : undefined), []);
  return (
    <section class="pane editor" aria-labelledby="policy-title">
      <div class="bar">
        <h2 id="policy-title">{FILE}</h2>
        <select
          aria-label="Open an example"
          value=""
          onChange={({ currentTarget }) => {
            switchTo(currentTarget.value);
            currentTarget.value = '';
          }}
        >
          <option value="" disabled>
            Examples
          </option>
          {Object.entries(EXAMPLES).map(([name, { title }]) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
      </div>
      <div class="code" ref={holder} />
      <Problems />
    </section>
  );
}

function switchTo(name: string): void {
  const before = snapshot();
  const wasEdited = draft.policy.value !== exampleNamed(draft.example.value).policy;
  openExample(name);
  if (wasEdited)
    notice.value = { text: 'The example replaced your policy.', undo: () => assign(before) };
}

function Problems() {
  const found = diagnostics.value;
  const errors = found.filter(({ severity }) => severity === 'error').length;
  const warnings = found.length - errors;
  const tone = errors ? 'deny' : warnings ? 'ask' : 'allow';
  return (
    <section class="problems" aria-label="Problems">
      <p class="summary" data-tone={tone} role="status">
        <Icon name={errors ? 'deny' : warnings ? 'warning' : 'allow'} />
        {errors ? `Does not load: ${count(errors, 'error')}` : 'The policy loads'}
        {warnings > 0 && `, with ${count(warnings, 'warning')}`}
        <span class="keys">
          <kbd>Ctrl</kbd> <kbd>Space</kbd> completes
        </span>
      </p>
      {found.length > 0 && (
        <ul>
          {found.map(({ severity, message, hint, location }, index) => (
            <li key={index} data-severity={severity}>
              <Where location={location} />
              <span>
                <b>{severity}:</b> <Prose text={message} />
                {hint && (
                  <span class="hint">
                    <Prose text={hint} />
                  </span>
                )}
              </span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
