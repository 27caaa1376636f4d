// Other detectors, written from their stated thresholds. Each tells whether it stops call `at` of a stretch.

const sameCall = (a, b) => a.what === b.what;
const sameOutput = (a, b) => a.output !== undefined && a.output === b.output;
const sameBoth = (a, b) => sameCall(a, b) && sameOutput(a, b);

/** Whether `holds` for each of the `count` calls that end at `last`. */
function streak(calls, last, count, holds) {
  for (let at = last; at > last - count; at--) if (at < 0 || !holds(calls[at], at)) return false;
  return true;
}

/** Whether a block of `period` calls has come `times` times in a row, ending at `last`. */
function repeats(calls, last, period, times, same) {
  const echoes = (call, at) => at >= period && same(call, calls[at - period]);
  return streak(calls, last, period * (times - 1), echoes);
}

export const peers = {
  'opencode: 3 identical calls': (calls, at) => repeats(calls, at, 1, 3, sameCall),
  'OpenHands: 4 identical calls and results': (calls, at) => repeats(calls, at - 1, 1, 4, sameBoth),
  'Gemini CLI: a cycle of 1 to 5 calls, 5 times': (calls, at) =>
    [1, 2, 3, 4, 5].some((period) => repeats(calls, at, period, 5, sameCall)),
};

const seen = (calls, same) => (call, at) => calls.slice(0, at).some((it) => same(it, call));

/** Those that were tried and left out. Each gives the length of a stretch's longest streak. */
export const rejected = {
  'Calls in a row that fail': (calls) => longest(calls, (call) => call.failed),
  'Calls in a row with the same output': (calls) =>
    longest(calls, (call, at) => at > 0 && sameOutput(call, calls[at - 1])),
  'Calls in a row with an output seen before': (calls) => longest(calls, seen(calls, sameOutput)),
  'Calls since the user last spoke': (calls) => longest(calls, () => true),
};

/** A streak counts only if a call follows it, for there to be something to stop. */
function longest(calls, holds) {
  let [most, length] = [0, 0];
  for (const [at, call] of calls.slice(0, -1).entries()) {
    length = holds(call, at) ? length + 1 : 0;
    most = Math.max(most, length);
  }
  return most;
}
