// toolgate/langchain: the gate for LangChain's `createAgent`.

import * as sdk from 'langchain';
import {
  type AgentMiddleware,
  AIMessage,
  type BaseMessage,
  HumanMessage,
  type ToolApprovalRequest,
  type ToolCallRequest,
  ToolMessage,
} from 'langchain';
import { DeniedError, messageOf } from '../errors.js';
import type { Call, Decision, Pending } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import type { Outcome, Resolution } from '../session/types.js';
import { randomId } from '../system.js';
import { argsOf, type ModelCall, parseEdit } from './call.js';
import { Gate, type Ruling } from './gate.js';
import { chargeFor, nameOfModel } from './langchain/replies.js';
import {
  checkArgs,
  isCallInCall,
  NESTED_CALL,
  nameOfTool,
  type QueuedTool,
  runnerOf,
  type ToolSurroundings,
} from './langchain/tools.js';
import { Turns } from './langchain/turns.js';
import type { OptionsFor } from './langchain/types.js';
import type { GateOptions } from './options.js';
import { isNews, type OutcomeOptions, untoldOutcomes } from './outcomes.js';
import { type QueuedAnswer, type QueuedOutcome, runApproved, runQueued } from './queued.js';
import { type CallStatus, statusOf } from './status.js';
import type { QueuedTools } from './stored-call.js';
import type { Scope } from './subagent.js';
import { requireVersion } from './version.js';
import { GO_ON, noSuchTool, notRun, reasonsOf, UNANSWERED } from './wording.js';

export { type SideCalls, sideCalls } from './langchain/side-calls.js';
export type { InputsOf, NameOf } from './langchain/types.js';
export * from './shared.js';
export type { OptionsFor, QueuedTool, ToolSurroundings };

/** The value of the gate's interrupts: LangChain's own for one call, with the gate's ask. */
export interface ApprovalRequest extends ToolApprovalRequest {
  ask: Decision;
  /** What was wrong with the edit that last answered this request. */
  error?: string;
}

/**
 * What the gate made of a reply. It is kept in the message, and so in the checkpoint: a resumed
 * node starts over, and has to know which request it paused for.
 */
interface Remarks {
  explains: boolean;
  rulings: [id: string, ruling: Ruling][];
}

type ToolCall = ToolCallRequest['toolCall'];

const NAME = 'toolgate';
const SUPPORTED = { name: 'langchain', since: '1.2.39' };

/**
 * Middleware that puts an agent behind the gate. List it after any that adds tools or changes calls.
 *
 * ```ts
 * const agent = createAgent({ model, tools, checkpointer, middleware: [gate(session)] });
 * ```
 *
 * As `gate<typeof tools>`, it checks the names and arguments in `options.tools`.
 *
 * It turns a tool's error into a result, so list it before middleware that retries tools. Middleware that
 * retries the model, or falls back on another, may be on either side. If that comes first, a stop ends the
 * run only after its tries.
 *
 * Arguments with `type: 'tool_call'` are refused, because LangChain would run the tool on the `args` inside
 * them. Arguments are compared as the model wrote them, so a repeat of a queued call that spells out a
 * default makes a request of its own.
 *
 * @throws {ToolgateError} `bad_argument` for a version of `langchain` that is too old.
 */
export function gate<Tools extends readonly unknown[] = object[]>(
  scope: Scope,
  options?: NoInfer<OptionsFor<Tools>>,
): AgentMiddleware;
export function gate(scope: Scope, options?: GateOptions): AgentMiddleware {
  requireVersion(SUPPORTED, Reflect.has(sdk, 'MiddlewareError'));
  const gate = new Gate(scope, options);
  const turns = new Turns(gate);
  return sdk.createMiddleware({
    name: NAME,

    async wrapModelCall(request, handler) {
      const { tools, state, runtime } = request;
      gate.options.checkAgainst(tools.map(nameOfTool));
      const messages = withResults(request.messages);
      const turn = await turns.begin(state.messages, {
        input: [request.systemMessage.content, messages.map(readable)],
        // What middleware adds to a request is no person's word, so it must not lift a stop.
        fromUser: isFromUser(state.messages.at(-1)),
        answered: messages.filter(ToolMessage.isInstance).map((result) => result.tool_call_id),
      });
      const { explains, offers, note } = turn;
      const model = nameOfModel(request.model);
      const report = (reply: AIMessage) => {
        turns.end(state.messages);
        gate.replies.hold({ text: reply.text, ...chargeFor(reply, model) });
      };

      const isSent = !runtime.signal?.aborted;
      let response: AIMessage;
      try {
        response = await handler({
          ...request,
          messages: note ? [...messages, new HumanMessage(note)] : messages,
          tools: tools.filter((tool) => offers(nameOfTool(tool))),
          // Only null keeps the agent's own format from applying.
          ...(explains && { toolChoice: undefined, responseFormat: null as never }),
        });
      } catch (error) {
        // A reply that does not fit the response format comes inside the error.
        const { aiMessage } = Object(error);
        if (AIMessage.isInstance(aiMessage)) report(aiMessage);
        else if (isSent && runtime.signal?.aborted) await gate.cutShort(turn, model);
        await gate.replies.flush();
        throw error;
      }

      // A structured response comes as several messages, of which the first is the model's.
      const reply: AIMessage = Object(response).messages?.[0] ?? response;
      report(reply);
      const remarks: Remarks = { explains, rulings: [] };
      for (const call of reply.tool_calls ?? []) {
        call.id ??= randomId();
        if (!tools.some((tool) => tool.name === call.name)) continue;
        if (isCallInCall(call.args)) continue;
        const { context } = runtime;
        remarks.rulings.push([call.id, await gate.judge({ ...callOf(call), context })]);
      }
      // A reply with no call to carry it goes by itself.
      await gate.replies.flush();
      Object.assign(reply.response_metadata, { [NAME]: remarks });
      return response;
    },

    async wrapToolCall(request, handler) {
      const { toolCall } = request;
      if (isCallInCall(toolCall.args)) return failed(toolCall, notRun(NESTED_CALL));
      const ruling = await verdict(gate, request);
      if (ruling.action === 'refuse') return failed(toolCall, ruling.text, ruling.status);
      const outcome = await gate.run(
        callOf({ ...toolCall, args: ruling.args ?? toolCall.args }, request.tool),
        (args) => handler({ ...request, toolCall: { ...toolCall, args } }),
        // A message's ids differ from call to call, which would hide a loop.
        (result) =>
          ToolMessage.isInstance(result)
            ? { output: result.content, failed: result.status === 'error' }
            : { output: result.update },
      );
      if (outcome.status === 'done') return outcome.output;
      const error = outcome.status === 'failed' ? outcome.error : new DeniedError(outcome.decision);
      if (Object(error).is_bubble_up || request.runtime.signal?.aborted) throw error;
      // LangChain shows a tool's error to the model only while no middleware wraps the tools.
      const status = outcome.status === 'denied' ? statusOf(outcome.decision) : undefined;
      return failed(toolCall, messageOf(error), status);
    },

    afterAgent: {
      canJumpTo: ['model'],
      hook({ messages }) {
        turns.throwIfStopped(messages);
        if (!remarksOn(messages.at(-1))?.explains) return undefined;
        const onward = new HumanMessage({ content: GO_ON, additional_kwargs: { [NAME]: true } });
        return { messages: [...messages, onward], jumpTo: 'model' };
      },
    },
  });
}

async function verdict(gate: Gate, { toolCall, tool, state, runtime }: ToolCallRequest) {
  const call = { ...callOf(toolCall, tool), context: runtime.context };
  const remarks = remarksOn(state.messages.findLast(AIMessage.isInstance));
  const missing: Ruling = { action: 'refuse', text: noSuchTool(call.tool) };
  const ruling: Ruling =
    new Map(remarks?.rulings).get(call.id) ?? (tool ? { action: 'run' } : missing);
  if (ruling.action !== 'pause') return ruling;

  const { ask } = ruling;
  const question: ApprovalRequest = {
    type: 'tool_approval',
    tool_call_id: call.id,
    name: call.tool,
    args: call.args,
    description: reasonsOf(ask),
    ask,
  };
  const put = (value: ApprovalRequest) => resolutionOf(runtime.interrupt?.(value), call.tool);
  let answer = put(question);
  while (answer.args) {
    const [parsed] = await Promise.allSettled([parseEdit(call, answer.args)]);
    if (parsed.status === 'fulfilled') break;
    // The request has not been spent, so the run pauses for it again.
    answer = put({ ...question, error: messageOf(parsed.reason) });
  }
  return gate.resume(call, ask.request, answer);
}

/** Reads one of LangChain's decisions. Whatever is not understood refuses, and so does an edit to another tool. */
function resolutionOf(answer: unknown, tool: string): Resolution {
  const { type, message, remember, args, edited_action: edit } = Object(answer);
  if (type === 'approve' && isBlank(edit)) {
    // Whoever sends arguments has not approved the model's.
    return isBlank(args) ? { approve: true, remember } : { approve: true, remember, args };
  }
  const isEdit = (type === 'edit' || type === 'approve') && edit?.args;
  if (isEdit && (edit.name ?? tool) === tool) return { approve: true, args: edit.args };
  return { approve: false, reason: typeof message === 'string' ? message : undefined };
}

function isBlank(value: unknown): boolean {
  return Object.keys(Object(value)).length === 0;
}

/** A user who speaks in place of answering leaves a paused call with no result, which no model accepts. */
function withResults(messages: BaseMessage[]): BaseMessage[] {
  const answered = new Set(messages.filter(ToolMessage.isInstance).map((it) => it.tool_call_id));
  return messages.flatMap((message) => {
    const calls = remarksOn(message) && AIMessage.isInstance(message) ? message.tool_calls : [];
    const open = calls?.filter(({ id = '' }) => !answered.has(id)) ?? [];
    return [message, ...open.map((call) => failed(call, UNANSWERED))];
  });
}

function remarksOn(message?: BaseMessage): Remarks | undefined {
  return AIMessage.isInstance(message) ? Object(message.response_metadata)[NAME] : undefined;
}

function callOf({ id = randomId(), name, args }: ToolCall, tool?: object): ModelCall {
  return { id, tool: name, args: argsOf(args), parse: (edit) => checkArgs(tool, edit) };
}

function readable(message: BaseMessage): unknown {
  return [message.content, AIMessage.isInstance(message) ? message.tool_calls : undefined];
}

/** Neither the gate's own words, nor a summary that stands in for the history. */
function isFromUser(message?: BaseMessage): boolean {
  if (!HumanMessage.isInstance(message)) return false;
  const { [NAME]: isOurs, lc_source } = message.additional_kwargs;
  return !isOurs && !isNews(message.content) && lc_source !== 'summarization';
}

function failed({ id = '', name }: ToolCall, content: string, why?: CallStatus): ToolMessage {
  const metadata = why && { response_metadata: { [NAME]: why } };
  return new ToolMessage({ tool_call_id: id, name, content, status: 'error', ...metadata });
}

/** The options that `gate` was given, and what an agent's run would give a tool. */
export interface QueuedOptions extends GateOptions, ToolSurroundings {}

/**
 * Answers a request that needs a role. If that approves it, the stored call runs, once.
 *
 * @throws {ToolgateError} `unknown_request` if it has been answered, `role_required` without the
 * role, and `bad_argument` for a bad edit, or for facts or a context that cannot be had.
 */
export function answerQueued<Tools extends readonly unknown[] = object[]>(
  session: BaseSession,
  tools: readonly QueuedTool[],
  answer: QueuedAnswer,
  options?: ToolSurroundings & NoInfer<OptionsFor<Tools>>,
): Promise<QueuedOutcome>;
export async function answerQueued(
  session: BaseSession,
  tools: readonly QueuedTool[],
  answer: QueuedAnswer,
  options: QueuedOptions = {},
): Promise<QueuedOutcome> {
  return runQueued(session, answer, queuedTools(tools, options), options);
}

/**
 * Runs a call that was approved and has not run, as `store.pending({ state: 'approved' })` lists it
 * after a crash. It is judged once more, and of several workers that try at once, one runs it.
 *
 * @throws {ToolgateError} `bad_argument` for a request that still waits, or as `answerQueued` does.
 */
export function finishQueued<Tools extends readonly unknown[] = object[]>(
  session: BaseSession,
  tools: readonly QueuedTool[],
  approved: Pending,
  options?: ToolSurroundings & NoInfer<OptionsFor<Tools>>,
): Promise<Outcome<unknown>>;
export async function finishQueued(
  session: BaseSession,
  tools: readonly QueuedTool[],
  approved: Pending,
  options: QueuedOptions = {},
): Promise<Outcome<unknown>> {
  return runApproved(session, approved, queuedTools(tools, options), options);
}

/**
 * A message that tells the model what has become of the calls that were queued in this history, or
 * none if the history has heard it all. Add it before the user's next message, and keep it.
 *
 * It tells of calls that ran, were edited, refused or denied, or expired. A history that has lost a queued
 * call's result, as to a summary, gets no news of it, and a session remembers only its latest 32 outcomes.
 * Unlike a person's message, this one does not lift a loop's stop.
 *
 * The history is the `messages` of the thread's state. Put the new message in your next input.
 */
export async function outcomeMessages(
  session: BaseSession,
  history: readonly BaseMessage[],
  options?: OutcomeOptions,
): Promise<HumanMessage[]> {
  const content = await untoldOutcomes(session, history, options);
  return content ? [new HumanMessage({ content, additional_kwargs: { [NAME]: true } })] : [];
}

function queuedTools(tools: readonly QueuedTool[], options: QueuedOptions): QueuedTools {
  const names = tools.map(({ name }) => name);
  const context = () => ({ given: options.context ?? options.config?.context, option: 'context' });
  const runner = (call: Call, context: unknown) => {
    const tool = tools.find(({ name }) => name === call.tool);
    return tool && runnerOf(tool, call.id, { ...options, context });
  };
  return { names, context, runner };
}
