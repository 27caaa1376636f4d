/// <reference lib="esnext.disposable" preserve="true" />

export {
  type ApprovalCallback,
  ApprovalGate,
  type ApprovalGateOptions,
  type GateDecision,
} from './approval-gate.js';
export type {
  AllowDecision,
  AskDecision,
  DenyDecision,
  SessionDecision,
  ShadowDecision,
} from './decision.js';
export { DeniedError, ToolgateError } from './errors.js';
export type * as PolicyParts from './generated/policy.js';
export type {
  AgentStatus,
  Amount,
  Annotations,
  Answer,
  Approval,
  Budget,
  Calibration,
  Call,
  CallResult,
  Candidate,
  ChainOnly,
  ChainOnlyCause,
  Code,
  Commit,
  Comparison,
  Concern,
  Context,
  Coverage,
  Curve,
  Decision,
  DecisionCount,
  Diagnostic,
  Duration,
  Effect,
  EffectKind,
  ErrorCode,
  ErrorDetail,
  Event,
  Explanation,
  Failure,
  FullReport,
  Grant,
  GuardQuery,
  Guards,
  Layer as SourceLayer,
  Limit,
  Location,
  LogEntry,
  Mark,
  NewGrant,
  Notice,
  OtherDecision,
  Pending,
  Platform,
  PolicySource,
  Profile,
  ProfileChoice,
  Receipt,
  Remember,
  Replacement,
  Replay,
  Resolve,
  Response,
  Revoke,
  Risk,
  RunGroup,
  Runs,
  Safeguards,
  Severity,
  Shadow,
  ShellTool,
  Spawn,
  Stage,
  StageReport,
  Status,
  StoppedRun,
  Suggestion,
  Suggestions,
  TestReport,
  Tools,
  Totals,
  TraceNote,
  TraceOptions,
  TraceReport,
  TraceRow,
  TraceTask,
  Turn,
  Usage,
  Verdict,
  Verification,
  Workspace,
} from './generated/protocol.js';
export { GuardResult } from './guard.js';
export type { Input } from './lines.js';
export { type LogLine, parseLogLine } from './log-line.js';
export {
  checkPolicy,
  checkPolicyFile,
  loadPolicy,
  loadPolicyFile,
  type Policy,
  policySchema,
  shippedPolicies,
} from './policy.js';
export type { PolicyDocument, UnknownKeys, Widened } from './policy-document.js';
export { Registry } from './registry.js';
export type { BaseSession } from './session/base.js';
export type { Session } from './session/local.js';
export type { StoredSession } from './session/stored.js';
export type {
  AnswerTo,
  Approver,
  CallOptions,
  CallToExplain,
  Facts,
  HostOptions,
  LogOptions,
  NoticeRecord,
  Outcome,
  Resolution,
  SessionOptions,
  ToolCall,
} from './session/types.js';
export type {
  FileLayer,
  Layer,
  LoadOptions,
  PolicyInput,
  TypedLayer,
  TypedPolicyInput,
} from './source.js';
export { MemoryStore } from './store/memory.js';
export type { PendingFilter, SessionRecord, Step, Store, StoredPending } from './store/store.js';
export { type Streams, terminalApprover } from './terminal.js';
export { TraceReader, type TraceReaderOptions } from './trace.js';
