// The exported types of the wire format as they were released, each compared with today's. It is only compiled.

import type * as now from 'toolgate';

/** A type with every key required, and with any text where it names some, since codes may be added. */
type Fields<T> = T extends string
  ? string
  : T extends object
    ? { [Key in keyof T]-?: Fields<NonNullable<T[Key]>> }
    : T;
/** It compiles if each released value is still a value, and each released field is still there with its type. */
type Kept<Then extends Now, Now, _ extends Fields<Then>> = Then;
type KnownEvent = Extract<now.Event, { event: Event['event'] }>;

export type Checks = [
  Kept<AgentStatus, now.AgentStatus, Fields<now.AgentStatus>>,
  Kept<Annotations, now.Annotations, Fields<now.Annotations>>,
  Kept<Answer, now.Answer, Fields<now.Answer>>,
  Kept<Approval, now.Approval, Fields<now.Approval>>,
  Kept<Budget, now.Budget, Fields<now.Budget>>,
  Kept<Call, now.Call, Fields<now.Call>>,
  Kept<Code, now.Code, Fields<now.Code>>,
  Kept<Commit, now.Commit, Fields<now.Commit>>,
  Kept<Context, now.Context, Fields<now.Context>>,
  Kept<Decision, now.Decision, Fields<now.Decision>>,
  Kept<Diagnostic, now.Diagnostic, Fields<now.Diagnostic>>,
  Kept<Effect, now.Effect, Fields<now.Effect>>,
  Kept<ErrorCode, now.ErrorCode, Fields<now.ErrorCode>>,
  Kept<ErrorDetail, now.ErrorDetail, Fields<now.ErrorDetail>>,
  Kept<Event, now.Event, Fields<KnownEvent>>,
  Kept<Explanation, now.Explanation, Fields<now.Explanation>>,
  Kept<Failure, now.Failure, Fields<now.Failure>>,
  Kept<Grant, now.Grant, Fields<now.Grant>>,
  Kept<GuardQuery, now.GuardQuery, Fields<now.GuardQuery>>,
  Kept<GuardResult, now.GuardResult, Fields<now.GuardResult>>,
  Kept<Limit, now.Limit, Fields<now.Limit>>,
  Kept<Location, now.Location, Fields<now.Location>>,
  Kept<LogEntry, now.LogEntry, Fields<now.LogEntry>>,
  Kept<Notice, now.Notice, Fields<now.Notice>>,
  Kept<Pending, now.Pending, Fields<now.Pending>>,
  Kept<Profile, now.Profile, Fields<now.Profile>>,
  Kept<Receipt, now.Receipt, Fields<now.Receipt>>,
  Kept<Risk, now.Risk, Fields<now.Risk>>,
  Kept<ShellTool, now.ShellTool, Fields<now.ShellTool>>,
  Kept<Stage, now.Stage, Fields<now.Stage>>,
  Kept<StageReport, now.StageReport, Fields<now.StageReport>>,
  Kept<Status, now.Status, Fields<now.Status>>,
  Kept<TestReport, now.TestReport, Fields<now.TestReport>>,
  Kept<Totals, now.Totals, Fields<now.Totals>>,
  Kept<TraceReport, now.TraceReport, Fields<now.TraceReport>>,
  Kept<TraceRow, now.TraceRow, Fields<now.TraceRow>>,
  Kept<Usage, now.Usage, Fields<now.Usage>>,
  Kept<Verdict, now.Verdict, Fields<now.Verdict>>,
];

type AgentStatus = {
  id: string;
  parent?: string;
  depth: number;
  totals: Totals;
  budget: Budget;
  left: Budget;
  stop_reason?: Code;
};
type Amount = number;
type Annotations = { read_only?: boolean; destructive?: boolean; open_world?: boolean };
type Answer = Decision | Receipt;
type Approval = {
  auto_approve: boolean;
  risk_threshold: Risk;
  tool_overrides: { [key in string]: boolean };
  timeout?: Duration;
};
type Budget = { cost?: Amount; tokens?: number };
type Calibration = {
  false_stop_rate: number;
  good_runs: number;
  current: Runs;
  recommended: Runs;
  safeguards: Array<Curve>;
};
type Call = {
  id: string;
  tool: string;
  args?: Record<string, unknown>;
  server?: string;
  cwd?: string;
  links?: { [key in string]: string };
  globs?: { [key in string]: Array<string> };
  facts?: Record<string, unknown>;
  risk?: Risk;
  requires_approval?: boolean;
  is_write?: boolean;
  annotations?: Annotations;
  defer_risk?: boolean;
  claim?: boolean;
};
type CallResult = {
  id: string;
  output?: unknown;
  digest?: string;
  failed?: boolean;
  unconfirmed?: boolean;
  cost?: Amount;
  cancelled?: boolean;
};
type Candidate = { value: number; reached: Runs; stopped: Runs; calls_saved: number };
type Code =
  | 'repeat_call_limit'
  | 'cycle_limit'
  | 'stall_limit'
  | 'polling_limit'
  | 'duration_limit'
  | 'per_turn_input_exceeded'
  | 'spawn_limit'
  | 'depth_limit'
  | 'agent_limit'
  | 'explanation_required'
  | 'one_call_per_turn'
  | 'explanation_missing'
  | 'invalid_arguments'
  | 'deny_rule'
  | 'ask_rule'
  | 'unresolved'
  | 'usage_limit'
  | 'protected'
  | 'denylist'
  | 'allowlist'
  | 'call_limit'
  | 'cost_limit'
  | 'token_limit'
  | 'write_approval'
  | 'apply_approval'
  | 'auto_approve'
  | 'tool_override'
  | 'allow_rule'
  | 'grant'
  | 'requires_approval'
  | 'risk_threshold'
  | 'below_threshold'
  | 'approved'
  | 'refused'
  | 'expired'
  | 'no_approver'
  | 'already_started'
  | 'within_limits'
  | 'gate_error';
type Commit = {
  snapshot: string;
  entry: LogEntry;
  labels: Record<string, unknown>;
  pending: Array<Pending>;
};
type Comparison = { stricter: number; looser: number; changes: Array<TraceRow> };
type Concern = { code: Code; reason: string };
type Context = {
  id?: string;
  workspace?: string;
  cwd?: string;
  home?: string;
  platform?: Platform;
  case_sensitive?: boolean;
  interactive?: boolean;
  protected?: Array<string>;
  vars?: Record<string, unknown>;
  labels?: Record<string, unknown>;
  shadow?: boolean;
  match_retries?: boolean;
  tools_only?: boolean;
};
type Curve = {
  setting: string;
  current?: number;
  recommended?: number;
  peak: number;
  candidates: Array<Candidate>;
};
type Decision = {
  decision: Verdict;
  code: Code;
  reason: string;
  rule?: string;
  risk?: Risk;
  parts?: Array<Effect>;
  warning?: string;
  limit?: Limit;
  request?: string;
  also?: Array<Concern>;
  role?: string;
  expires_at?: number;
  remember?: Array<string>;
  args?: Record<string, unknown>;
  result?: string;
  tools?: Tools;
  hidden?: Array<string>;
  notice?: Notice;
  shadow?: boolean;
  would?: Verdict;
};
type DecisionCount = { decision: Verdict; code: Code; rule?: string; count: number };
type Diagnostic = { severity: Severity; message: string; hint?: string; location: Location };
type Duration = string;
type Effect = { kind: EffectKind; target?: string; risk: Risk; span?: [number, number] };
type EffectKind = 'tool' | 'run' | 'read' | 'write' | 'fetch' | 'mention';
type ErrorCode =
  | 'bad_policy'
  | 'missing_file'
  | 'bad_event'
  | 'unknown_agent'
  | 'duplicate_agent'
  | 'unknown_call'
  | 'unknown_request'
  | 'unknown_grant'
  | 'role_required'
  | 'key_reused'
  | 'bad_snapshot'
  | 'bad_trace'
  | 'bad_argument'
  | 'validation'
  | 'unknown_profile'
  | 'unknown_handle'
  | 'too_large'
  | 'out_of_memory'
  | 'trap'
  | 'store';
type ErrorDetail = {
  code: ErrorCode;
  message: string;
  diagnostics?: Array<Diagnostic>;
  file?: string;
};
type Event = { agent?: string; at?: number; key?: string } & (
  | ({ event: 'start' } & Context)
  | { event: 'step' }
  | { event: 'user' }
  | ({ event: 'turn' } & Turn)
  | ({ event: 'response' } & Response)
  | ({ event: 'call' } & Call)
  | ({ event: 'resolve' } & Resolve)
  | ({ event: 'result' } & CallResult)
  | ({ event: 'spawn' } & Spawn)
  | { event: 'exit' }
  | ({ event: 'grant' } & NewGrant)
  | ({ event: 'revoke' } & Revoke)
  | ({ event: 'budget' } & Budget)
  | ({ event: 'policy' } & Replacement)
);
type Explanation = {
  effects: Array<Effect>;
  stages: Array<StageReport>;
  decision: Decision;
  location?: Location;
};
type Failure = { error: ErrorDetail };
type Grant = { rule: string; expires_at?: number };
type GuardQuery = { tool: string; is_write?: boolean; cost_so_far?: number; calls_so_far?: number };
type GuardResult = { allowed: boolean; reason: string | null; requires_approval: boolean };
type Guards = {
  tool_denylist: Array<string>;
  tool_allowlist?: Array<string>;
  max_tool_calls_per_step?: number;
  max_total_cost?: Amount;
  max_total_tokens?: number;
  require_approval_for_writes: boolean;
  require_approval_for_apply: boolean;
};
type Layer = { name: string; untrusted?: boolean };
type Limit = { agent: string; setting: string; max: Amount; observed: Amount };
type Location = { file: string; line: number; column: number; length: number };
type LogEntry = { seq: number; hash: string; line: string };
type NewGrant = { rule: string; remember?: Remember };
type Notice = 'tools_withheld' | 'call_dropped' | 'tools_restored';
type OtherDecision = { decision: Verdict; code: Code; rule?: string };
type Pending = { request: string; agent: string; at: number; call: Call; ask: Decision };
type Platform = 'posix' | 'windows';
type PolicySource = { layers: Array<Layer>; files?: { [key in string]: string } };
type Profile = {
  name?: string;
  description?: string;
  built_in: boolean;
  digest: string;
  guards: Guards;
  approval: Approval;
  safeguards: Safeguards;
  explanation_required: boolean;
};
type Receipt = {
  ok: boolean;
  explained?: boolean;
  reminder?: string;
  warning?: string;
  totals?: Totals;
  stop_reason?: Code;
  limit?: Limit;
  resumed?: boolean;
  shadow?: boolean;
};
type Remember = 'session' | (string & {});
type Replacement = { text?: string; source?: PolicySource };
type Replay = {
  decisions: Array<DecisionCount>;
  stopped: Runs;
  calls_saved: number;
  stops: Array<StoppedRun>;
  groups: Array<RunGroup>;
};
type Resolve = {
  id?: string;
  request?: string;
  approve: boolean;
  args?: Record<string, unknown>;
  links?: { [key in string]: string };
  facts?: Record<string, unknown>;
  remember?: Remember;
  budget?: Budget;
  reason?: string;
  no_approver?: boolean;
  by?: string;
  role?: string;
};
type Response = { text?: string; model?: string; usage?: Usage; cost?: Amount };
type Revoke = { rule: string };
type Risk = 'low' | 'medium' | 'high' | 'critical';
type RunGroup = { name: string; runs: Runs; stopped: Runs; calls_saved: number };
type Runs = { total: number; solved: number; unsolved: number };
type Safeguards = {
  max_children?: number;
  max_depth_below?: number;
  max_agents?: number;
  max_duration?: Duration;
  repeat_call_limit?: number;
  cycle_limit?: number;
  stall_limit?: number;
  per_turn_input_max?: number;
};
type Severity = 'error' | 'warning';
type ShellTool = { tool: string; server?: string; argument: string };
type Spawn = { child: string; profile?: string | Record<string, unknown>; budget?: Budget };
type Stage =
  | 'safeguards'
  | 'explanation'
  | 'arguments'
  | 'rules'
  | 'limits'
  | 'protected'
  | 'guards'
  | 'approval';
type StageReport = {
  stage: Stage;
  decision: Verdict;
  code?: Code;
  reason?: string;
  rule?: string;
  location?: Location;
};
type Status = {
  id?: string;
  labels: Record<string, unknown>;
  policy: string;
  now: number;
  pending: Array<Pending>;
  grants: Array<Grant>;
  agents: Array<AgentStatus>;
  marks: Array<string>;
};
type StoppedRun = { at: TraceRow; solved?: boolean; calls_saved: number };
type Suggestion = { rules: Array<string>; prompts: number };
type Suggestions = { prompts: number; without_rule: number; allow: Array<Suggestion> };
type TestReport = { name: string; location: Location; failure?: string };
type Tools = 'all' | 'none';
type Totals = { calls: number; turns: number; tokens: number; cost: Amount };
type TraceNote = { file: string; line: number; message: string };
type TraceReport = {
  runs: Runs;
  events: number;
  calls: number;
  skipped: number;
  warnings: Array<TraceNote>;
  replay?: Replay;
  against?: Comparison;
  verification?: Verification;
  calibration?: Calibration;
  suggestions?: Suggestions;
};
type TraceRow = {
  run: string;
  file: string;
  line: number;
  agent?: string;
  tool?: string;
  summary: string;
  decision: Verdict;
  code: Code;
  rule?: string;
  against?: OtherDecision;
};
type Turn = { input_tokens?: number; input_chars?: number };
type Usage = { input_tokens?: number; output_tokens?: number; cached_tokens?: number };
type Verdict = 'allow' | 'ask' | 'deny' | 'stop';
type Verification = {
  reproduced: number;
  anchored: number;
  failed: number;
  faults: Array<TraceNote>;
};
