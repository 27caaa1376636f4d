// Lights the rule that decided.

import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';
import { signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import type { Location, Verdict } from 'toolgate/slim';
import { rangeOf } from './places';

export interface Light {
  location: Location;
  verdict: Verdict;
}

export const light = signal<Light>();

/** Lights a place for as long as the component is shown. */
export function useLight(location?: Location, verdict?: Verdict): void {
  useLayoutEffect(() => {
    light.value = location && verdict && { location, verdict };
    return () => {
      light.value = undefined;
    };
  }, [location, verdict]);
}

/** `null` puts the light out. CodeMirror would drop an effect whose value is undefined. */
export const setLight = StateEffect.define<Light | null>();

export const lighting = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { effects, changes, newDoc }) {
    const effect = effects.find((it) => it.is(setLight));
    if (!effect) return decorations.map(changes);
    if (!effect.value) return Decoration.none;
    const { location, verdict }: Light = effect.value;
    const { from, to } = rangeOf(newDoc, location);
    const line = Decoration.line({ class: 'lit-line', attributes: { 'data-tone': verdict } });
    const marks = from < to ? [Decoration.mark({ class: 'lit' }).range(from, to)] : [];
    return Decoration.set([line.range(newDoc.lineAt(from).from), ...marks]);
  },
  provide: (field) => EditorView.decorations.from(field),
});
