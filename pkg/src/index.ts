/// <reference lib="esnext.disposable" preserve="true" />

export { ApprovalGate, type ApprovalGateOptions, type GateDecision } from './approval-gate.js';
export { DeniedError, ToolgateError } from './errors.js';
export type {
  AgentStatus,
  Annotations,
  Answer,
  Approval,
  Budget,
  Call,
  Code,
  Commit,
  Context,
  Decision,
  Diagnostic,
  Effect,
  ErrorCode,
  ErrorDetail,
  Event,
  Explanation,
  Failure,
  Grant,
  GuardQuery,
  Limit,
  Location,
  LogEntry,
  Notice,
  Pending,
  Profile,
  Receipt,
  Risk,
  ShellTool,
  Stage,
  StageReport,
  Status,
  TestReport,
  Totals,
  TraceReport,
  TraceRow,
  Usage,
  Verdict,
} from './generated/protocol.js';
export { GuardResult } from './guard.js';
export {
  checkPolicy,
  checkPolicyFile,
  loadPolicy,
  loadPolicyFile,
  type Policy,
  policySchema,
  shippedPolicies,
} from './policy.js';
export { Registry } from './registry.js';
export type { BaseSession } from './session/base.js';
export type { Session } from './session/local.js';
export type { StoredSession } from './session/stored.js';
export type {
  AnswerTo,
  Approver,
  CallOptions,
  CallToExplain,
  HostOptions,
  LogOptions,
  NoticeRecord,
  Outcome,
  Resolution,
  SessionOptions,
  ToolCall,
} from './session/types.js';
export type { FileLayer, Layer, LoadOptions, PolicyInput } from './source.js';
export { MemoryStore } from './store/memory.js';
export type { PendingFilter, SessionRecord, Step, Store, StoredPending } from './store/store.js';
export { type Streams, terminalApprover } from './terminal.js';
export { TraceReader, type TraceReaderOptions } from './trace.js';
