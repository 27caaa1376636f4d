// What each adapter exports besides its own.

export type { Args } from './call.js';
export type { GateOptions, ToolOptions } from './options.js';
export type { OutcomeOptions } from './outcomes.js';
export type { QueuedAnswer, QueuedOutcome } from './queued.js';
export { type CallStatus, callStatus } from './status.js';
export { type Scope, type Subagent, type SubagentOptions, stopOf, subagent } from './subagent.js';
export type { ArgsOf, FactsLookUp, OptionsByName, ToolOptionsFor } from './typed.js';
