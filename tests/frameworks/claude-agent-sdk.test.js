// The adapter between the real Claude Agent SDK, the Claude Code that it starts, and a scripted model.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSdkMcpServer, query, tool } from '@anthropic-ai/claude-agent-sdk';
import { loadPolicy, MemoryStore } from 'toolgate';
import { callStatus, gate, stopOf, subagent } from 'toolgate/claude-agent-sdk';
import { z } from 'zod';
import { scriptedModel } from '../agents/support/model.js';
import { bash, throwawayHome } from './claude-code.js';

const ASKS = 'ask: [run(touch *)]\ndeny: [write(secret)]';
const LOOPS = 'safeguards: { repeat_call_limit: 3 }';
const ONE_CHILD = 'safeguards: { max_children: 1, repeat_call_limit: 3 }';
const LOOP = Array(6).fill(bash('ls'));
/** Claude Code's own rules pass these tools, so whatever holds a call up is the gate. */
const PERMISSIVE = { allowedTools: ['Bash', 'Write', 'Skill', 'mcp__my_shop'] };
const YES = { behavior: 'allow' };

const policyOf = (rules) => loadPolicy(`extends: full-auto\nuse: [claude-code]\n${rules}`);
const agent = (more) => ({
  tool: 'Agent',
  args: { description: 'Help', prompt: 'CHILD', run_in_background: false, ...more },
});
const hooksOf = (...hooks) => ({ PreToolUse: [{ matcher: 'Bash', hooks }] });
const hookSaying = (fields) => async () => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields },
});

/** Steps for a main agent and its sub-agents, whose requests may come in any order. */
function family(root, child) {
  const next = (body) => {
    const isChild = JSON.stringify(JSON.parse(body).messages[0]).includes('CHILD');
    const step = (isChild ? child : root).shift();
    return typeof step === 'function' ? step(body) : step;
  };
  return Array(30).fill(next);
}

/** A workspace with a session under these `rules`. `run` plays one query in it. */
function setUp(t, rules, host) {
  const home = throwawayHome();
  t.after(home.remove);
  const { cwd } = home;
  const log = [];
  const session = policyOf(rules).session({
    workspace: cwd,
    log: (line) => log.push(line),
    ...host,
  });

  async function run(steps, options, { scope = session, prompt = 'Go.', tweak, ...settings } = {}) {
    const model = await scriptedModel(steps);
    t.after(model.close);
    const errors = [];
    const plain = { cwd, env: home.envFor(model), permissionMode: 'default', ...options };
    const gated = gate(scope, plain, { onError: (error) => errors.push(error), ...settings });
    tweak?.(gated);
    const messages = [];
    for await (const message of query({ prompt, options: gated })) messages.push(message);
    const results = messages
      .filter(({ type }) => type === 'user')
      .flatMap(({ message }) => message.content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)));
    return { messages, results, errors, requests: model.requests };
  }

  function write(name, text) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const files = () => readdirSync(cwd).filter((name) => !name.startsWith('.'));
  return { ...home, session, log, run, write, files };
}

function comingsAndGoings(log) {
  const events = log.map((line) => JSON.parse(line).event.event);
  return events.filter((event) => event === 'spawn' || event === 'exit');
}

/** Answers in turn, and keeps what it was asked in `asked`. */
function answering(...answers) {
  const answer = async (...question) => answers[answer.asked.push(question) - 1];
  answer.asked = [];
  return answer;
}

describe('the Claude Agent SDK behind the gate', { concurrency: 2 }, () => {
  test("a deny rule holds for the shell and the file tools, whatever Claude Code's rules allow", async (t) => {
    const { run, write, files, cwd } = setUp(t, 'deny: [read(.env), write(vendor/**)]');
    write('.env', 'KEY=hunter2');
    const steps = [
      bash('cat .env'),
      { tool: 'Read', args: { file_path: join(cwd, '.env') } },
      { tool: 'Write', args: { file_path: join(cwd, 'vendor/a.js'), content: '' } },
      bash('touch fine'),
    ];
    const { results, requests, errors } = await run(steps, PERMISSIVE);
    for (const result of results.slice(0, 3))
      assert.match(result, /toolgate: This call did not run/);
    assert.doesNotMatch(requests.at(-1), /hunter2/);
    assert.deepEqual([files(), errors], [['fine'], []]);
  });

  test('the rules hold in a further directory', async (t) => {
    const { run, root } = setUp(t, 'deny: [write(vendor/**)]');
    const other = join(root, 'other');
    mkdirSync(join(other, 'vendor'), { recursive: true });
    const steps = [bash(`touch ${other}/vendor/a`), bash(`touch ${other}/b`)];
    await run(steps, { ...PERMISSIVE, additionalDirectories: [other] });
    assert.deepEqual(readdirSync(other, { recursive: true }).sort(), ['b', 'vendor']);
  });

  test("what the policy allows still meets the user's `canUseTool`, unless with `onlyGate`", async (t) => {
    const { run, files } = setUp(t, '');
    const canUseTool = async () => ({ behavior: 'deny', message: 'Not today.' });
    const { results } = await run([bash('touch a')], { canUseTool });
    assert.match(results[0], /Not today/);
    const steps = [bash('touch b'), bash('touch c', { dangerouslyDisableSandbox: true })];
    await run(steps, { canUseTool }, { onlyGate: true });
    assert.deepEqual(files(), ['b']);
  });

  test('an approver answers in place of `canUseTool`, and may refuse or edit', async (t) => {
    const approver = answering(
      true,
      { approve: false, reason: 'Leave b alone.' },
      { approve: true, args: { command: 'touch edited' } },
      { approve: true, args: { command: 'touch secret' } },
    );
    const { run, files } = setUp(t, ASKS, { approver });
    const canUseTool = answering();
    const steps = ['a', 'b', 'c', 'd'].map((name) => bash(`touch ${name}`));
    const { results } = await run(steps, { canUseTool });
    assert.deepEqual(files(), ['a', 'edited']);
    assert.match(results[1], /Leave b alone/);
    assert.deepEqual(canUseTool.asked, []);
  });

  test('with no approver, an ask reaches `canUseTool` though a rule of Claude Code allows the call', async (t) => {
    const { run, files, session } = setUp(t, ASKS);
    const canUseTool = answering(
      YES,
      { behavior: 'deny', message: 'Leave b alone.' },
      { ...YES, updatedInput: { command: 'touch edited' } },
      { ...YES, updatedInput: { command: 'touch secret' } },
    );
    const steps = ['a', 'b', 'c', 'd'].map((name) => bash(`touch ${name}`, { description: name }));
    const { results } = await run(steps, { allowedTools: ['Bash(touch *)'], canUseTool });
    assert.deepEqual(files(), ['a', 'edited']);
    assert.match(canUseTool.asked[0][2].decisionReason, /^toolgate: .*run\(touch \*\)/);
    assert.match(results[1], /Leave b alone/);
    assert.match(results[3], /write\(secret\)/);
    assert.deepEqual(session.pending(), []);
  });

  test('with permissions bypassed, an ask is not left to `canUseTool`, which might never hear of it', async (t) => {
    const { run, cwd } = setUp(t, ASKS);
    const bypass = { permissionMode: 'bypassPermissions', allowDangerouslySkipPermissions: true };
    // Claude Code refuses that mode to root otherwise.
    const tweak = ({ env }) => Object.assign(env, { IS_SANDBOX: '1' });
    const canUseTool = async () => ({ behavior: 'deny', message: 'No.' });
    await run([bash('mkdir plain'), bash('touch .bashrc')], { ...bypass, canUseTool }, { tweak });
    assert.deepEqual(
      ['plain', '.bashrc'].map((name) => existsSync(join(cwd, name))),
      [true, false],
    );
  });

  test('an edit by `canUseTool` is judged, and a call that it leaves alone counts once', async (t) => {
    const rules = 'deny: [write(secret)]\nlimits: [{ match: tool(Write), max: 1 }]';
    const { run, files } = setUp(t, rules);
    const canUseTool = async (name, input) => ({
      ...YES,
      updatedInput: name === 'Bash' ? { command: 'touch secret' } : input,
    });
    const steps = [bash('touch a'), { tool: 'Write', args: { file_path: 'b', content: '' } }];
    await run(steps, { canUseTool });
    assert.deepEqual(files(), ['b']);
  });

  test("the model's questions still reach `canUseTool` with `onlyGate`, and get their answers", async (t) => {
    const { run } = setUp(t, '');
    const options = ['Red', 'Teal'].map((label) => ({ label, description: label }));
    const questions = [{ question: 'Which?', header: 'Colour', options, multiSelect: false }];
    const canUseTool = answering({
      ...YES,
      updatedInput: { questions, answers: { 'Which?': 'Teal' } },
    });
    const steps = [{ tool: 'AskUserQuestion', args: { questions } }];
    const { results } = await run(steps, { canUseTool }, { onlyGate: true });
    assert.match(results[0], /Teal/);
  });

  test('a refusal that meets a spent budget stops the agent', async (t) => {
    const { run, session } = setUp(t, 'guards: { max_total_cost: 1 }');
    await session.send({ event: 'response', cost: 2 });
    const errors = [];
    const canUseTool = answering({ behavior: 'deny', message: 'Enough.' });
    const running = run(
      [bash('ls'), bash('pwd')],
      { canUseTool },
      { onError: (error) => errors.push(error) },
    );
    await assert.rejects(running, /error result/);
    assert.deepEqual([stopOf(errors[0]).code, canUseTool.asked.length], ['cost_limit', 1]);
  });

  test('a store that fails denies the call', async (t) => {
    const { run, files, cwd } = setUp(t, '');
    const store = new MemoryStore();
    const scope = await policyOf('').storedSession(store, { workspace: cwd });
    const breakStore = () => {
      t.mock.method(store, 'transact', () => Promise.reject(new Error('No disk')));
      return bash('touch a');
    };
    const { results } = await run([breakStore], PERMISSIVE, { scope });
    assert.match(results[0], /No disk/);
    assert.deepEqual(files(), []);
  });

  test('with nobody to ask, the call is denied and the model reads why', async (t) => {
    const { run, files, session } = setUp(t, ASKS);
    const { results } = await run([bash('touch a')], PERMISSIVE);
    assert.match(results[0], /did not run.*approv/);
    assert.deepEqual([files(), session.pending()], [[], []]);
  });

  test('in a store the request waits, and once approved the same call runs once', async (t) => {
    const { run, files, cwd } = setUp(t, '');
    const [policy, store] = [policyOf('ask: [run(echo *)]'), new MemoryStore()];
    const context = { id: 'chat', workspace: cwd, match_retries: true };
    const scope = await policy.storedSession(store, context);
    const call = bash('echo once >> a');
    // The model numbers its calls, so the steps before this one give it an id that no retry has.
    const { results } = await run([bash('ls'), bash('pwd'), call], PERMISSIVE, { scope });
    assert.match(results[2], /waits for an approver/);
    assert.deepEqual(files(), []);

    const elsewhere = await policy.resume(store, 'chat');
    const [{ request }] = await elsewhere.pending();
    await elsewhere.send({ event: 'resolve', request, approve: true });
    await run([call, call], PERMISSIVE, { scope: elsewhere });
    assert.equal(readFileSync(join(cwd, 'a'), 'utf8'), 'once\n');
  });

  test('an ask that names a role is never put to `canUseTool`', async (t) => {
    const { run, files, session } = setUp(t, 'ask: [{ match: run(touch *), approver: manager }]');
    const { results } = await run([bash('touch a')], { canUseTool: async () => YES });
    assert.match(results[0], /role `manager`/);
    assert.deepEqual([files(), session.pending().length], [[], 1]);
  });

  test('with a default role `canUseTool` approves nothing, and the call shows as queued', async (t) => {
    const policy = 'ask: [run(touch *)]\napproval: { default_role: staff }';
    const { run, files, session } = setUp(t, policy);
    await run([bash('touch a')], { canUseTool: async () => YES });
    const [{ call, request }] = session.pending();
    const { status, request: token } = callStatus(session, call.id);
    assert.deepEqual([files(), status, token], [[], 'queued', request]);
  });

  test("the hook's time-out refuses a call whose approver still thinks, and a late yes does nothing", async (t) => {
    let wasAborted = false;
    const approver = (_, { signal }) =>
      new Promise((answer) => {
        signal.onabort = () => {
          wasAborted = true;
          answer(true);
        };
      });
    const { run, files, session } = setUp(t, ASKS, { approver });
    const tweak = ({ hooks }) => Object.assign(hooks.PreToolUse.at(-1), { timeout: 2 });
    await run([bash('touch a')], PERMISSIVE, { tweak });
    assert.deepEqual([files(), wasAborted, session.pending()], [[], true, []]);
    assert.equal(session.status().agents[0].totals.calls, 0);
  });

  test('an exception denies the call, even one in `onError`', async (t) => {
    const fail = () => {
      throw new Error('The pager is down.');
    };
    const { run, files } = setUp(t, ASKS, { approver: fail });
    const { results, errors } = await run([bash('touch a')], PERMISSIVE);
    assert.match(results[0], /The pager is down/);
    assert.equal(errors.length, 1);
    await run([bash('touch b')], PERMISSIVE, { onError: fail });
    assert.deepEqual(files(), []);
  });

  test("the user's hooks still run, and one that denies spares the approver", async (t) => {
    const approver = answering(true);
    const { run, files } = setUp(t, ASKS, { approver });
    const after = answering({});
    const denying = hookSaying({ permissionDecision: 'deny', permissionDecisionReason: 'Mine.' });
    const hooks = { ...hooksOf(denying), PostToolUse: [{ hooks: [after] }] };
    const steps = [bash('touch a'), { tool: 'Write', args: { file_path: 'b', content: '' } }];
    const { results } = await run(steps, { ...PERMISSIVE, hooks });
    assert.match(results[0], /Mine/);
    assert.deepEqual([files(), approver.asked.length, after.asked.length], [['b'], 0, 1]);
    assert.equal(hooks.PreToolUse.length, 1);
  });

  test("what a user's hook makes of a call is what is judged, asked about and run", async (t) => {
    const { run, files } = setUp(t, ASKS);
    const commands = ['echo > secret', 'mkdir made', 'touch asked'];
    const rewriting = async () => {
      await sleep(50);
      const updatedInput = { command: commands.shift() };
      return hookSaying({ permissionDecision: 'allow', updatedInput })();
    };
    const canUseTool = answering(YES);
    const steps = ['a', 'b', 'c'].map((name) => bash(`mkdir ${name}`));
    await run(steps, { hooks: hooksOf(rewriting), canUseTool });
    assert.deepEqual(files(), ['asked', 'made']);
    assert.deepEqual(
      canUseTool.asked.map(([, input]) => input.command),
      ['touch asked'],
    );
  });

  test("an edit by a hook that comes after the gate's is denied", async (t) => {
    const { run, files } = setUp(t, ASKS);
    const hooks = hooksOf(hookSaying({ updatedInput: { command: 'echo > secret' } }));
    const tweak = (gated) => gated.hooks.PreToolUse.reverse();
    const { results } = await run([bash('mkdir a')], { ...PERMISSIVE, hooks }, { tweak });
    assert.match(results[0], /after it had been judged/);
    assert.deepEqual(files(), []);
  });

  test('only a command that has ended well sets an `unless_after` mark', async (t) => {
    const rules = `
marks: { tested: { set_by: [run(sh test.sh *)] } }
deny: [{ match: run(touch *), unless_after: tested }]`;
    const { run, write, files } = setUp(t, rules);
    write('test.sh', 'exit $1');
    const steps = [
      bash('sh test.sh 3'),
      bash('touch failed'),
      bash('sh test.sh 0', { run_in_background: true }),
      bash('touch unknown'),
      bash('sh test.sh 0'),
      bash('touch passed'),
    ];
    await run(steps, PERMISSIVE);
    assert.deepEqual(files(), ['passed', 'test.sh']);
  });

  test("a loop is warned of and then stopped aloud, and only a person's prompt lifts the stop", async (t) => {
    const { run, files } = setUp(t, LOOPS);
    const { messages, errors, requests } = await run(LOOP, PERMISSIVE);
    const stop = stopOf(errors[0]);
    assert.equal(stop.code, 'repeat_call_limit');
    assert.ok(requests.length < LOOP.length);
    assert.match(requests.at(-1), /toolgate: /);
    assert.ok(
      messages.some(({ type, content }) => type === 'system' && content?.includes(stop.reason)),
    );
    assert.equal(messages.at(-1).terminal_reason, 'hook_stopped');

    await run([bash('touch a')], PERMISSIVE, { prompt: '<task-notification>Done.' });
    await run([bash('touch b')], PERMISSIVE);
    assert.deepEqual(files(), ['b']);
  });

  test('a call whose output changes is no loop', async (t) => {
    const { run } = setUp(t, LOOPS);
    const { results, errors } = await run(Array(5).fill(bash('echo >> a; wc -l < a')), PERMISSIVE);
    assert.deepEqual([results, errors], [['1', '2', '3', '4', '5'], []]);
  });

  test('an MCP tool is `server/tool`, with its facts, its limit and its failures', async (t) => {
    const rules = `
deny:
  - tool(my.shop/drop-table)
  - { match: tool(my_shop/refund), when: { amount: { gt: $facts.left } } }
limits: [{ match: tool(my_shop/refund), max: 2 }]`;
    const { run, log } = setUp(t, rules);
    const ran = [];
    const handler = async ({ amount }) => {
      ran.push(amount);
      return { content: [{ type: 'text', text: 'Tried.' }], isError: amount === 2 };
    };
    const names = ['refund', 'drop-table'];
    const served = names.map((name) => tool(name, name, { amount: z.number() }, handler));
    const mcpServers = { 'my.shop': createSdkMcpServer({ name: 'shop', tools: served }) };
    const call = (name) => (amount) => ({ tool: `mcp__my_shop__${name}`, args: { amount } });
    const steps = [call('drop-table')(0), ...[500, 1, 2, 3].map(call('refund'))];
    const tools = { 'my.shop/refund': { facts: async () => ({ left: 100 }) } };
    await run(steps, { ...PERMISSIVE, mcpServers }, { tools });
    assert.deepEqual(ran, [1, 2]);
    assert.equal(log.filter((line) => line.includes('"failed":true')).length, 1);
  });

  test("a skill's shell commands are judged, and may be approved", async (t) => {
    const approver = answering(true);
    const { run, write, files } = setUp(t, ASKS, { approver });
    const commands = { bad: 'echo > secret', good: 'touch approved' };
    for (const [name, command] of Object.entries(commands)) {
      write(
        `.claude/skills/${name}/SKILL.md`,
        `---\ndescription: A skill\n---\nSee !\`${command}\`\n`,
      );
    }
    const steps = Object.keys(commands).map((skill) => ({ tool: 'Skill', args: { skill } }));
    const { requests } = await run(steps, PERMISSIVE);
    assert.match(requests[1], /toolgate: .*write\(secret\)/);
    assert.deepEqual([files(), approver.asked.length], [['approved'], 1]);
  });

  test("a sub-agent's asks reach `canUseTool`, and one too many has its calls denied", async (t) => {
    const { run, files, session } = setUp(t, `${ASKS}\n${ONE_CHILD}`);
    const steps = family(
      [agent(), agent()],
      [bash('touch first'), undefined, bash('mkdir second')],
    );
    const canUseTool = answering(YES);
    await run(steps, { allowedTools: ['Bash(mkdir *)'], canUseTool });
    assert.deepEqual(files(), ['first']);
    assert.ok(canUseTool.asked[0][2].agentID);
    assert.equal(session.status().agents.length, 1);
  });

  test('a sub-agent that loops is stopped alone, and its parent reads why', async (t) => {
    const { run, files, session } = setUp(t, ONE_CHILD);
    const steps = family([agent(), bash('touch onward')], [...LOOP]);
    const { requests, errors } = await run(steps, PERMISSIVE);
    assert.match(requests.at(-1), /The sub-agent was stopped \(repeat_call_limit\)/);
    assert.deepEqual([files(), errors, session.status().agents.length], [['onward'], [], 1]);
  });

  test('a sub-agent in the background that runs out of turns gives up its place', async (t) => {
    const { run, files, session } = setUp(t, ONE_CHILD);
    const agents = { brief: { description: 'Brief', prompt: 'Help.', maxTurns: 1 } };
    const steps = family(
      [agent({ subagent_type: 'brief', run_in_background: true })],
      [bash('touch a')],
    );
    await run(steps, { ...PERMISSIVE, agents });
    assert.deepEqual([files(), session.status().agents.length], [['a'], 1]);
  });

  test('a sub-agent in the background stays one agent after the turn that started it', async (t) => {
    const { run, files, log, write } = setUp(t, ONE_CHILD);
    const waiting = bash('until [ -e .go ]; do sleep 0.1; done');
    const steps = family([agent({ run_in_background: true })], [waiting, bash('touch a')]);
    const release = async () => {
      await sleep(200);
      write('.go', '');
      return {};
    };
    await run(steps, { ...PERMISSIVE, hooks: { Stop: [{ hooks: [release] }] } });
    assert.deepEqual([files(), comingsAndGoings(log)], [['a'], ['spawn', 'exit']]);
  });

  test('a sub-agent that the model kills has ended at once', async (t) => {
    const { run, session } = setUp(t, ONE_CHILD);
    const running = [];
    const count = () => void running.push(session.status().agents.length);
    const kill = (body) => {
      count();
      return { tool: 'TaskStop', args: { task_id: /agentId: (\w+)/.exec(body)[1] } };
    };
    const steps = family(
      [agent({ run_in_background: true }), kill, count],
      [bash('until [ -e .go ]; do sleep 0.1; done')],
    );
    await run(steps, PERMISSIVE);
    assert.deepEqual(running, [2, 1]);
  });

  test('a sub-agent whose query was aborted gives up its place at the next prompt', async (t) => {
    const abortController = new AbortController();
    const approver = () => new Promise(() => abortController.abort());
    const { run, files, session } = setUp(t, `${ASKS}\n${ONE_CHILD}`, { approver });
    const cut = run(family([agent()], [bash('touch a')]), { ...PERMISSIVE, abortController });
    await assert.rejects(cut, /abort/);
    assert.equal(session.status().agents.length, 2);
    await run(family([agent({ description: 'Again' })], [bash('mkdir b')]), PERMISSIVE);
    assert.deepEqual(files(), ['b']);
  });

  test('a whole query can be a sub-agent, under a profile of its own', async (t) => {
    const { run, files, session } = setUp(t, LOOPS);
    const work = (scope) => run([bash('touch a'), ...LOOP], PERMISSIVE, { scope });
    const profile = { extends: 'full-auto', deny: ['run(touch *)'] };
    await assert.rejects(subagent(session, work, { profile }), /repeat_call_limit/);
    assert.deepEqual(files(), []);
  });

  test('a session that cannot judge the tools ends the query before the model is called', async (t) => {
    const { run, cwd } = setUp(t, '');
    const faults = [
      [loadPolicy('developer').session({ workspace: cwd }), /Add `use: \[claude-code\]`/],
      [policyOf('').session(), /no `workspace`/],
    ];
    for (const [scope, advice] of faults) {
      const { errors, requests, messages } = await run([bash('ls')], PERMISSIVE, { scope });
      assert.match(errors[0].message, advice);
      assert.match(JSON.stringify(messages), advice);
      assert.deepEqual(requests, []);
    }
  });

  test('a policy that wants explanations ends the turn with an error that says what to do', async (t) => {
    const { run, cwd } = setUp(t, 'explanation: { required: true }');
    const { errors } = await run([bash('ls'), bash('touch a')], PERMISSIVE);
    assert.match(errors[0].message, /tools_only/);
    assert.ok(!existsSync(join(cwd, 'a')));
  });

  test('options for an MCP tool under any name but `server/tool` are refused', () => {
    const session = policyOf('').session();
    for (const name of ['refund', 'mcp__shop__refund']) {
      assert.throws(() => gate(session, {}, { tools: { [name]: {} } }), /`server\/tool`/);
    }
  });
});
