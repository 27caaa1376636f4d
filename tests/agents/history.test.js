// `toolgate replay` on the logs that the real agents write, beside what their hooks decided on the same calls.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agents } from './support/agents.js';
import { drive, POLICY, withServer } from './support/drive.js';
import { FIXTURE, machine } from './support/machine.js';

const RULES = `
extends: developer
deny: [tool(my-db/drop-table), write(vendor/**)]
guards: { max_total_tokens: 1 }
`;

/** Steps that only this agent has, among them a sub-agent's call. */
const OWN_STEPS = {
  claude: (shell, box) => [
    { tool: 'Write', args: { file_path: box.path('work/vendor/a'), content: '' } },
    { tool: 'Agent', args: { description: 'a', prompt: 'a', run_in_background: false } },
    shell('touch vendor/child'),
    null,
  ],
  codex: () => [
    { tool: 'exec', args: 'await tools.exec_command({ cmd: "touch vendor/a", login: false })' },
    {
      tool: 'exec',
      args: 'for (const it of ["a", "b"]) await tools.exec_command({ cmd: "touch " + it, login: false })',
    },
    {
      tool: 'exec',
      args: `const cmd = "touch c"; "".replace(/'/g, "");
        for (const workdir of [".", "docs"]) await tools.exec_command({ cmd, workdir, login: false })`,
    },
  ],
  gemini: (shell, box) => [
    { tool: 'write_file', args: { file_path: box.path('work/vendor/a'), content: '' } },
    { tool: 'write_file', args: { file_path: box.path('work/a'), content: '' } },
    { tool: 'invoke_agent', args: { agent_name: 'generalist', prompt: 'Go on.' } },
    shell('touch vendor/child'),
  ],
};
const FLAGS = { codex: ['-c', 'features.code_mode=true'] };

function replayed(box) {
  const { replay, warnings, calls } = JSON.parse(box.toolgate('replay', '--json'));
  assert.deepEqual(warnings, []);
  const ofCalls = replay.decisions.filter(({ code }) => code !== 'within_limits');
  return {
    calls,
    verdicts: ofCalls.flatMap((it) => Array(it.count).fill(`${it.decision} ${it.code}`)),
  };
}

function decidedByHook(box) {
  const calls = box.log().filter(({ event }) => event.event === 'call');
  const once = new Map(calls.toReversed().map(({ event, answer }) => [event.id, answer]));
  return [...once.values()].map(({ decision, code }) => `${decision} ${code}`);
}

for (const name of Object.keys(OWN_STEPS)) {
  test(`a replay of ${name}'s own log decides as its hook did`, async (t) => {
    const box = machine(t, {
      [POLICY]: RULES,
      'work/.env': 'KEY=hidden',
      'work/vendor/keep': '',
      'work/docs/keep': '',
    });
    const { shell, permissive } = agents[name];
    const { prepare, call } = withServer(box, name, 'my-db', {
      command: process.execPath,
      args: [FIXTURE, 'with-files'],
    });
    const steps = [
      shell(`touch ${box.path('work/made')}`),
      shell('cat .env'),
      shell('touch ~/outside'),
      call('drop-table'),
      ...OWN_STEPS[name](shell, box),
    ];
    const flags = [...permissive, ...(FLAGS[name] ?? [])];
    await drive(box, name, steps, { prepare, flags, init: ['--only-gate'] });

    const { calls, verdicts } = replayed(box);
    assert.deepEqual(verdicts.toSorted(), decidedByHook(box).toSorted());
    assert.ok(calls >= 7 && verdicts.filter((it) => it === 'deny deny_rule').length >= 3, verdicts);
  });
}

test("a fork's log repeats its parent's calls, which count once", async (t) => {
  const box = machine(t, { [POLICY]: 'extends: developer' });
  const { shell, permissive } = agents.claude;
  await drive(box, 'claude', [shell('touch a'), shell('touch b')]);
  await drive(box, 'claude', [shell('touch c')], {
    flags: [...permissive, '--continue', '--fork-session'],
  });
  assert.equal(replayed(box).calls, 3);
});
