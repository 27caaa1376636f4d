// The model calls that LangChain makes beside an agent's turns. No middleware is shown them, but a callback is.

import type { AIMessage } from 'langchain';
import { Gate } from '../gate.js';
import type { Scope } from '../subagent.js';
import { chargeFor } from './replies.js';

/** A handler for LangChain's `callbacks`. */
export interface SideCalls {
  name: string;
  awaitHandlers: boolean;
  raiseError: boolean;
  handleChatModelStart(...start: unknown[]): void;
  handleLLMError(error: unknown, run: string): void;
  handleLLMEnd(result: { generations: object[][] }, run: string): Promise<void>;
}

/** The node of an agent's graph that makes its turns. */
const TURN_NODE = 'model_request';

/**
 * Charges the model calls that middleware and tools make by themselves, as for a summary.
 *
 * ```ts
 * await agent.invoke(input, { callbacks: [sideCalls(session)] });
 * ```
 *
 * A call that your own `wrapModelCall` makes is charged only if it has `metadata: { lc_source: 'a name' }`.
 * A side call is not one of the agent's turns, and does not count as an explanation.
 */
export function sideCalls(scope: Scope): SideCalls {
  const gate = new Gate(scope);
  /** The model of each call that is under way. */
  const models = new Map<unknown, string | undefined>();
  return {
    name: 'toolgate',
    // The agent's next turn has to be judged with this counted.
    awaitHandlers: true,
    raiseError: true,

    handleChatModelStart(_model, _messages, run, _parent, _params, _tags, metadata) {
      const { langgraph_node, lc_source, ls_model_name } = Object(metadata);
      // LangChain's own middleware names itself, also where it calls a model within a turn.
      if (langgraph_node !== TURN_NODE || lc_source) models.set(run, ls_model_name);
    },

    handleLLMError: (_error, run) => void models.delete(run),

    async handleLLMEnd({ generations }, run) {
      const model = models.get(run);
      if (!models.delete(run)) return;
      const reply: AIMessage | undefined = Object(generations[0]?.[0]).message;
      if (reply) await gate.replies.send({ ...chargeFor(reply, model), aside: true });
    },
  };
}
