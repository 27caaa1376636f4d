// Timing and reporting. A contender is a function that runs one round and gives its figure.

import assert from 'node:assert/strict';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Gives each contender a round in turn, so that a busy moment falls on all alike. */
export async function interleave(contenders, { rounds, warmUp }) {
  const figures = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = -warmUp; round < rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      const figure = await contender();
      if (round >= 0) figures[name].push(figure);
    }
  }
  return figures;
}

/** A quick engine repeats its round for this long, or it would be timed only on cold caches. */
const TURN_MICROS = 100_000;

/** Microseconds for each request. A round with a wrong verdict ends the run. */
export function perRequest(name, round, expected, turn = TURN_MICROS) {
  return async () => {
    const times = [];
    for (let spent = 0; spent <= turn; spent += times.at(-1)) {
      const { verdicts, micros } = await round();
      assert.deepEqual(verdicts, expected, `${name} disagrees with the rules`);
      times.push(micros);
    }
    return median(times) / expected.length;
  };
}

/** A round of an engine in this process. */
export function local(decide, requests) {
  return () => {
    const start = performance.now();
    const verdicts = requests.map(decide);
    return { verdicts, micros: (performance.now() - start) * 1000 };
  };
}

/** The same, for an engine that answers with a promise. Each request waits for the one before it. */
export function awaited(decide, requests) {
  return async () => {
    const verdicts = [];
    const start = performance.now();
    for (const request of requests) verdicts.push(await decide(request));
    return { verdicts, micros: (performance.now() - start) * 1000 };
  };
}

const rounded = (value) => Number(value.toPrecision(3)).toLocaleString('en');

/** Prints the median of each list of figures, and the range of its middle half. */
export function report(title, figures) {
  console.log(`\n${title}`);
  for (const [name, values] of Object.entries(figures)) {
    const sorted = values.toSorted((a, b) => a - b);
    const [low, high] = [0.25, 0.75].map((share) => sorted[Math.floor(sorted.length * share)]);
    const range = values.length > 1 ? `  (${rounded(low)} to ${rounded(high)})` : '';
    console.log(`  ${name.padEnd(48)}${rounded(median(values)).padStart(8)}${range}`);
  }
}
