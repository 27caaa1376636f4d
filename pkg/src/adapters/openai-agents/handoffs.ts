// A handoff is a tool call, but the SDK can neither pause nor refuse one. One that may not happen
// is turned back to the agent that made it.

import type { Agent, Handoff } from '@openai/agents';
import { outputOf } from '../../session/run.js';
import { attempt, randomId } from '../../system.js';
import { type Args, argsOf } from '../call.js';
import type { Gate } from '../gate.js';

export function gatedHandoff(gate: Gate, from: Agent, handoff: Handoff): Handoff {
  const { inputFilter } = handoff;
  let isRefused = false;
  return handoff.clone({
    async onInvokeHandoff(context, input) {
      const args = argsOf(attempt(() => JSON.parse(input || '{}')) ?? input);
      let next = from;
      const work = async (approved: Args) => {
        next = await handoff.onInvokeHandoff(
          context,
          approved === args ? input : JSON.stringify(approved),
        );
      };
      const call = { id: randomId(), tool: handoff.toolName, args };
      const outcome = await gate.handOff(call, work);
      isRefused = outcome.status === 'denied';
      if (!isRefused) outputOf(outcome);
      return next;
    },
    // The filter is for the agent that takes over. One that stays needs its history.
    inputFilter: inputFilter && ((history) => (isRefused ? history : inputFilter(history))),
  });
}
