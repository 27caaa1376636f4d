// Which scenario is on, how much of it is shown, and what the visitor has answered.

import { batch, computed, signal } from '@preact/signals';
import { loadPolicy, type Profile, type Resolution } from 'toolgate/slim';
import { draft } from '../state/draft';
import { layerOf, loaded } from '../state/policy';
import { messageOf } from '../text';
import { perform, type Replies, type Run } from './host';
import { SCENARIOS } from './scenarios';

export const scenario = computed(
  () => SCENARIOS.find(({ name }) => name === draft.scenario.value) ?? SCENARIOS[0],
);
export const usesLayer = signal(true);
export const isPlaying = signal(false);
const position = signal(0);
const replies = signal<Replies>({});

export const run = computed((): Run & { profile?: Profile; problem?: string } => {
  const { layer, script } = scenario.value;
  const layers = [layerOf(loaded.value?.text ?? '')];
  if (layer && usesLayer.value) layers.push({ policy: layer, name: 'the scenario’s layer' });
  const answers = replies.value;
  try {
    const policy = loadPolicy(layers);
    try {
      return { ...perform(policy, script, answers), profile: policy.profile };
    } finally {
      policy.close();
    }
  } catch (error) {
    return { steps: [], problem: messageOf(error) };
  }
});

export const shown = computed(() => run.value.steps.slice(0, position.value));
export const isAtEnd = computed(() => position.value >= run.value.steps.length);

/** Shows more steps. Once at the end it stays there, whatever an edit then adds to the run. */
export function advance(steps = 1): void {
  const next = shown.value.length + steps;
  const { steps: all, awaits } = run.value;
  const isOver = next >= all.length && !awaits;
  position.value = isOver ? Number.POSITIVE_INFINITY : Math.min(next, all.length);
  if (isOver) isPlaying.value = false;
}

export function reply(resolution: Resolution): void {
  const { awaits, steps } = run.value;
  if (!awaits) return;
  batch(() => {
    position.value = steps.length;
    replies.value = { ...replies.value, [awaits]: resolution };
    advance();
  });
}

export function restart(): void {
  batch(() => {
    position.value = 0;
    replies.value = {};
    isPlaying.value = false;
  });
}

export function choose(name: string): void {
  batch(() => {
    draft.scenario.value = name;
    usesLayer.value = true;
    restart();
  });
}
