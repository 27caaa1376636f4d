import type { Sample } from '../examples';
import { assign, draft, exampleNamed, trySample } from '../state/draft';
import type { Loaded } from '../state/policy';
import { Icon } from '../ui/icon';
import { attempt } from './attempt';

const MODES = { command: 'Shell command', tool: 'Tool and arguments' };

export function typedCall(): Sample {
  const { mode, command, tool, args } = draft;
  return mode.value === 'tool'
    ? { tool: tool.value, args: args.value }
    : { command: command.value };
}

/** Binds a field to the draft, and keeps phones from correcting code. */
function bound(name: 'command' | 'tool' | 'args') {
  return {
    value: draft[name].value,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      assign({ [name]: currentTarget.value }),
    spellcheck: false,
    autocapitalize: 'off',
    autocomplete: 'off',
  } as const;
}

export function CallForm({ policy }: Pick<Loaded, 'policy'>) {
  const isCommand = 'command' in typedCall();
  return (
    <div class="stack tight">
      <div class="row spread">
        <h3 class="lead">The agent wants to run…</h3>
        <fieldset class="segments" aria-label="Kind of call">
          {Object.entries(MODES).map(([mode, label]) => (
            <label key={mode}>
              <input
                type="radio"
                name="mode"
                checked={isCommand === (mode === 'command')}
                onChange={() => assign({ mode })}
              />
              {label}
            </label>
          ))}
        </fieldset>
      </div>
      {isCommand ? (
        <div class="prompt">
          <textarea
            aria-label="Command"
            placeholder="Type any command"
            rows={1}
            {...bound('command')}
          />
        </div>
      ) : (
        <div class="tool-fields">
          <input
            type="text"
            aria-label="Tool"
            placeholder="tool, or server/tool"
            {...bound('tool')}
          />
          <textarea
            aria-label="Arguments"
            placeholder="Arguments, as JSON"
            rows={1}
            {...bound('args')}
          />
        </div>
      )}
      {isCommand && !policy.shell && (
        <p class="muted">
          This policy describes no shell, so the line is not looked into. Add{' '}
          <code>{'bash: { runs: command }'}</code> under <code>tools</code>.
        </p>
      )}
      <ul class="samples" aria-label="Calls to try">
        {exampleNamed(draft.example.value).samples.map((sample) => {
          const text = 'command' in sample ? sample.command : `${sample.tool} ${sample.args}`;
          const outcome = attempt(policy, sample);
          const verdict = 'decision' in outcome ? outcome.decision.decision : undefined;
          return (
            <li key={text}>
              <button
                type="button"
                data-decision={verdict}
                data-tone={verdict}
                onClick={() => trySample(sample)}
              >
                {verdict && <Icon name={verdict} />}
                {text}
                <span class="unseen"> ({verdict})</span>
              </button>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
