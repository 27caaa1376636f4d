import { useLight } from '../editor/lighting';
import { causeOf } from '../editor/places';
import { addTo } from '../editor/view';
import { FILE, isStale, type Loaded } from '../state/policy';
import { visible } from '../text';
import { Badge } from '../ui/badge';
import { Icon } from '../ui/icon';
import { Prose } from '../ui/prose';
import { Where } from '../ui/where';
import { asTest, hasTest } from './as-test';
import { type Attempt, attempt } from './attempt';
import { Effects } from './effects';
import { CallForm, typedCall } from './form';
import { Stages } from './stages';

const MEANINGS = {
  allow: 'It runs, and nobody is asked.',
  ask: 'A person decides first.',
  deny: 'It does not run. The agent goes on.',
  stop: 'It does not run, and the agent halts.',
};

export function TryPanel({ policy, text }: Loaded) {
  const typed = typedCall();
  const isBlank = !('command' in typed ? typed.command : typed.tool).trim();
  const outcome = isBlank ? undefined : attempt(policy, typed);
  return (
    <div class="stack">
      <CallForm policy={policy} />
      {!outcome ? (
        <p class="empty">Type a call, or pick one above. It is judged, and never run.</p>
      ) : 'problem' in outcome ? (
        <p class="callout" data-tone="deny" role="alert">
          <Prose text={outcome.problem} />
        </p>
      ) : (
        <>
          <Ruling outcome={outcome} text={text} />
          <Effects {...outcome} />
          <Stages {...outcome} />
        </>
      )}
    </div>
  );
}

function Ruling({ outcome, text }: { outcome: Attempt; text: string }) {
  const { decision: verdict, code, reason, remember = [] } = outcome.decision;
  const cause = causeOf(text, outcome.decision, outcome.location);
  useLight(cause, verdict);

  const test = asTest(outcome);
  const isAdded = !isStale.value && hasTest(text, test);
  const addTest = () => {
    if (!isAdded) addTo('tests', [test]);
  };
  const rules = remember.map((pattern) => JSON.stringify(pattern));
  const allow = () => addTo('allow', rules);
  return (
    <section class="ruling" aria-label="Verdict" data-tone={verdict}>
      <div class="stack tight" role="status">
        <div class="row">
          <Badge verdict={verdict} />
          <b>{MEANINGS[verdict]}</b>
          <span class="mono muted push wide">{code}</span>
        </div>
        <p>
          <Prose text={reason} />
        </p>
      </div>
      <div class="row">
        {cause && (
          <p class="muted grow">
            {cause.file === FILE ? (
              <>
                Edit <Where location={cause} /> to change this verdict.
              </>
            ) : (
              <>
                Decided <Where location={cause} />.
              </>
            )}
          </p>
        )}
        {remember.length > 0 && (
          <button type="button" disabled={isStale.value} onClick={allow}>
            <Icon name="plus" />
            <span>
              Allow <span class="mono">{visible(remember.join(', '))}</span>
            </span>
          </button>
        )}
        <button type="button" disabled={isStale.value} aria-disabled={isAdded} onClick={addTest}>
          <Icon name={isAdded ? 'allow' : 'plus'} />
          {isAdded ? 'In the tests' : 'Add as a test'}
        </button>
      </div>
    </section>
  );
}
