import { useLayoutEffect, useRef } from 'preact/hooks';
import { diagnostics } from '../state/policy';
import { count } from '../text';
import { Icon } from '../ui/icon';
import { Prose } from '../ui/prose';
import { Where } from '../ui/where';
import { Toolbar } from './toolbar';
import { mountEditor } from './view';

export function EditorPane() {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (holder.current ? mountEditor(holder.current) : undefined), []);
  return (
    <section class="pane editor" aria-labelledby="policy-title">
      <Toolbar />
      <div class="code" ref={holder} />
      <Problems />
    </section>
  );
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
