import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { PolicyEngine } from '@google/gemini-cli-core/dist/src/policy/policy-engine.js';
import { loadPoliciesFromToml } from '@google/gemini-cli-core/dist/src/policy/toml-loader.js';
import { debugLogger } from '@google/gemini-cli-core/dist/src/utils/debugLogger.js';
import { loadPolicy } from 'toolgate';
import { traces } from '../../calibration/corpus.js';
import { interleave, report } from '../timing.js';

const BATCH = 500;

const file = `${traces}/shell-commands.jsonl.gz`;
if (!existsSync(file)) {
  console.log(`\nSKIPPED: real shell commands. There is no ${file}; set TOOLGATE_TRACES.`);
  process.exit();
}
const lines = gunzipSync(readFileSync(file)).toString().trimEnd().split('\n').map(JSON.parse);

/** `cautious` with a shell, in a live session for each workspace. */
function toolgate() {
  const policy = loadPolicy('{ extends: cautious, tools: { bash: { runs: command } } }');
  const workspaces = [...new Set(lines.map((line) => line.workspace))];
  const sessions = new Map(workspaces.map((it) => [it, policy.session()]));
  for (const [workspace, session] of sessions) session.handle({ event: 'start', workspace });
  let serial = 0;
  return ({ command, workspace }) =>
    sessions
      .get(workspace)
      .handle({ event: 'call', id: `call_${serial++}`, tool: 'bash', args: { command } });
}

/** Its own default policies, with its debugging output switched off. */
async function gemini() {
  for (const level of ['log', 'debug']) debugLogger[level] = () => {};
  const folder = import.meta.resolve('@google/gemini-cli-core/dist/src/policy/policies');
  const { rules } = await loadPoliciesFromToml([fileURLToPath(folder)], () => 1);
  const engine = new PolicyEngine({ rules });
  return ({ command }) => engine.check({ name: 'run_shell_command', args: { command } });
}

/** Times each command of the next batch. */
function batches(decide) {
  let next = 0;
  return async () => {
    const times = [];
    for (let count = 0; count < BATCH; count++) {
      const line = lines[next++ % lines.length];
      const start = performance.now();
      const answer = decide(line);
      const { decision } = answer instanceof Promise ? await answer : answer;
      times.push((performance.now() - start) * 1000);
      // A session that was stopped would answer without judging.
      assert.match(decision, /^(allow|ask|ask_user|deny)$/, JSON.stringify(line.command));
    }
    return times;
  };
}

const contenders = { toolgate: batches(toolgate()), 'Gemini CLI': batches(await gemini()) };
const times = await interleave(contenders, {
  rounds: Math.floor(lines.length / BATCH),
  warmUp: 10,
});
const flat = Object.entries(times).map(([name, rounds]) => [name, rounds.flat()]);
report('A real shell command in Node, in µs', Object.fromEntries(flat));
