// What each adapter exports besides its own.

export type { GateOptions, ToolOptions } from './gate.js';
export type { QueuedAnswer, QueuedOutcome } from './queued.js';
export { type Child, type Scope, type SubagentOptions, stopOf, subagent } from './subagent.js';
