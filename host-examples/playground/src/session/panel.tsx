import { useEffect } from 'preact/hooks';
import { useLight } from '../editor/lighting';
import { causeOf } from '../editor/places';
import type { Loaded } from '../state/policy';
import { Icon } from '../ui/icon';
import { Prose } from '../ui/prose';
import {
  advance,
  choose,
  isAtEnd,
  isPlaying,
  restart,
  run,
  scenario,
  shown,
  usesLayer,
} from './player';
import { SCENARIOS } from './scenarios';
import { Standing } from './standing';
import { Timeline } from './timeline';

/** Milliseconds a step: long enough to read one. */
const PACE = 650;

export function SessionPanel({ text }: Loaded) {
  const { profile, problem } = run.value;
  const last = shown.value.at(-1);
  useLight(last && causeOf(text, last.decision, last.location), last?.decision.decision);
  return (
    <div class="stack session">
      <Picker />
      <Controls />
      {problem && (
        <p class="callout" data-tone="deny" role="alert">
          The scenario cannot run under this policy. <Prose text={problem} />
        </p>
      )}
      {profile && (
        <div class="stage">
          <Timeline steps={shown.value} />
          <Standing step={last} profile={profile} />
        </div>
      )}
    </div>
  );
}

function Picker() {
  const { name: chosen, story, layer } = scenario.value;
  return (
    <div class="stack tight">
      <fieldset class="chips" aria-label="Scenario">
        {SCENARIOS.map(({ name, title }) => (
          <label key={name}>
            <input
              type="radio"
              name="scenario"
              checked={name === chosen}
              onChange={() => choose(name)}
            />
            {title}
          </label>
        ))}
      </fieldset>
      <p class="story">{story}</p>
      {layer && (
        <div class="layer">
          <label>
            <input
              type="checkbox"
              checked={usesLayer.value}
              onChange={({ currentTarget }) => {
                usesLayer.value = currentTarget.checked;
              }}
            />
            Layer this over your policy
          </label>
          <pre>{layer}</pre>
        </div>
      )}
    </div>
  );
}

function Controls() {
  const [playing, atEnd] = [isPlaying.value, isAtEnd.value];
  useEffect(() => {
    if (!playing) return;
    const timer = setInterval(advance, PACE);
    return () => clearInterval(timer);
  }, [playing]);
  const toggle = () => {
    if (!playing && atEnd && !run.value.awaits) restart();
    isPlaying.value = !playing;
    if (!playing) advance();
  };
  return (
    <div class="row">
      <button type="button" id="play" class="primary" onClick={toggle}>
        <Icon name={playing ? 'pause' : 'play'} />
        {playing ? 'Pause' : 'Play'}
      </button>
      <button type="button" aria-disabled={atEnd} onClick={() => advance()}>
        <Icon name="step" />
        Step
      </button>
      <button type="button" aria-disabled={atEnd} onClick={() => advance(run.value.steps.length)}>
        <Icon name="end" />
        <span class="wide">To the end</span>
      </button>
      <button type="button" class="quiet" onClick={restart}>
        <Icon name="restart" />
        <span class="wide">Restart</span>
      </button>
    </div>
  );
}
