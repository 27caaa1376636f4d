// The page's side of a replay. It runs again whenever the policy changes.

import { batch, computed, effect, signal } from '@preact/signals';
import { startEngine } from '../engine';
import { loaded } from '../state/policy';
import type { Input } from './input';
import type { Filter, FromWorker, Page, Summary, ToWorker } from './messages';

/** Milliseconds without an edit before a replay begins. */
const PAUSE = 250;
const EVERYTHING: Filter = { page: 0, text: '' };

export const input = signal<Input>();
export const filter = signal(EVERYTHING);
/** From 0 to 1, while a replay runs. */
export const progress = signal<number>();
export const summary = signal<Summary>();
export const page = signal<Page>();
export const problem = signal<string>();

const baseline = signal<string>();
export const isEdited = computed(() => baseline.value !== loaded.value?.text);

/** With no input, it closes the replay. */
export function openInput(chosen?: Input): void {
  batch(() => {
    input.value = chosen;
    summary.value = page.value = problem.value = progress.value = undefined;
    filter.value = EVERYTHING;
    rebase();
  });
}

/** Later edits are compared with the policy as it is now. */
export function rebase(): void {
  baseline.value = loaded.value?.text;
}

export function narrow(change: Partial<Filter>): void {
  filter.value = { ...filter.value, page: 0, ...change };
}

/** Lists every dangerous call, whatever was filtered before, and moves the keyboard to the list. */
export function showDangerous(): void {
  filter.value = { ...EVERYTHING, onlyDangerous: true };
  const control = document.getElementById('only-dangerous');
  control?.focus();
  control?.scrollIntoView();
}

let worker: Worker | undefined;
let [job, shownJob] = [0, 0];

function send(message: ToWorker): void {
  if (!worker) {
    worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }) => receive(data);
    worker.onerror = () => {
      worker?.terminate();
      worker = undefined;
      receive({ id: job, problem: 'The replay broke off. Open the files again.' });
    };
  }
  worker.postMessage(message);
}

function receive(message: FromWorker): void {
  if ('page' in message) {
    if (message.id === shownJob && summary.value) page.value = message.page;
  } else if (message.id === job) {
    shownJob = 'summary' in message ? job : shownJob;
    batch(() => {
      progress.value = 'progress' in message ? message.progress : undefined;
      problem.value = 'problem' in message ? message.problem : undefined;
      if (!('progress' in message))
        summary.value = 'summary' in message ? message.summary : undefined;
    });
  }
}

// A trace may be opened before any policy loads. The first that does is the one to compare with.
effect(() => {
  if (input.value && baseline.value === undefined) rebase();
});

effect(() => {
  const id = ++job;
  const policy = loaded.value?.text;
  if (!input.value || policy === undefined) {
    if (worker) send({ cancel: true });
    return;
  }
  const work = {
    id,
    input: input.value,
    policy,
    baseline: isEdited.value ? baseline.value : undefined,
  };
  progress.value = 0;
  const begin = async () => send({ job: { ...work, module: await startEngine() } });
  const timer = setTimeout(begin, summary.peek() ? PAUSE : 0);
  return () => clearTimeout(timer);
});

effect(() => {
  if (input.value) send({ filter: filter.value });
});

// A filter whose control has gone could never be switched off.
effect(() => {
  const { verdict, cause, onlyChanged, onlyDangerous } = filter.value;
  const { tallies = [], overview } = summary.value ?? {};
  if (cause && !tallies.some((it) => it.verdict === verdict && it.cause === cause)) {
    narrow({ verdict: undefined, cause: undefined });
  }
  if (onlyChanged && !isEdited.value) narrow({ onlyChanged: false });
  if (onlyDangerous && !overview?.dangerous) narrow({ onlyDangerous: false });
});
