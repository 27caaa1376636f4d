import { Agent, RunState, run, setTracingDisabled, tool, Usage } from '@openai/agents';
import {
  assistantMessage,
  functionCall,
  modelResponder,
  ScriptedModel,
} from '@openai/agents/testing';
import * as adapter from 'toolgate/openai-agents';
import { z } from 'zod';

export { adapter };

setTracingDisabled(true);

/** The options of `answerQueued` that give this context, and where a tool then finds it. */
export const withContext = (context) => ({ context });
export const contextIn = (runContext) => runContext.context;

export function toolsOf(tools) {
  return Object.entries(tools).map(
    ([name, { run: execute, fields, flagged, child, mayDoNothing }]) => {
      if (child) return adapter.asSubagent(agentOf(child), { toolName: name, ...child.options });
      const parameters = z.object(fields);
      const errors = mayDoNothing && { errorFunction: adapter.errorFunction };
      return tool({
        name,
        description: name,
        parameters,
        execute,
        needsApproval: flagged,
        ...errors,
      });
    },
  );
}

export function agentOf({ name = 'agent', respond, tools }) {
  return new Agent({ name, model: modelOf(respond), tools: toolsOf(tools) });
}

export function modelOf(respond) {
  const step = modelResponder(({ request }) => {
    const { text, calls, usage } = respond(request.input.flatMap(entriesOf), request.tools);
    return {
      providerData: { model: 'mock' },
      usage: new Usage({
        inputTokens: usage.input,
        outputTokens: usage.output,
        inputTokensDetails: { cached_tokens: usage.cached },
      }),
      output: [
        ...(text || !calls.length ? [assistantMessage(text)] : []),
        ...calls.map(({ id, tool, args }) => functionCall(tool, args, { callId: id })),
      ],
    };
  });
  return new ScriptedModel(Array(50).fill(step));
}

export async function converse({ scope, respond, tools, options, stream, state, ...given }) {
  const { say, answers, context, news } = given;
  const agent = adapter.gate(scope, agentOf({ respond, tools }), options);
  const saved = state && (await RunState.fromString(agent, state));
  for (const item of say ? [] : saved.getInterruptions()) {
    const answer = answers[item.rawItem.callId];
    if (answer === true) saved.approve(item);
    else saved.reject(item, { message: answer });
  }
  const history = saved?.history ?? [];
  const told = say && news ? await adapter.outcomeMessages(scope, history, news) : [];
  const input = say ? [...history, ...told, { role: 'user', content: say }] : saved;
  const result = await run(agent, input, { stream, maxTurns: 50, context });
  if (stream) {
    for await (const _ of result);
    await result.completed;
  }
  const paused = result.interruptions.map((item) => item.rawItem.callId);
  return {
    text: paused.length ? '' : result.finalOutput,
    paused,
    history: result.history.flatMap(entriesOf),
    state: result.state.toString(),
    statusOf: (id) =>
      result.newItems.findLast((it) => it.rawItem.callId === id).customData?.toolgate,
  };
}

function entriesOf({ type, role, content, callId, name, output }) {
  if (type === 'function_call') return [{ call: callId, tool: name }];
  if (type === 'function_call_result') return [{ result: callId, text: output.text ?? output }];
  return [{ role, text: content[0]?.text ?? content }];
}
